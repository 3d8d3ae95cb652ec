#include "pack/thinning.h"

#include "base/wide.h"
#include "pack/color_mean.h"
#include "pack/grid.h"

#include <float.h>
#include <string.h>

_Static_assert(MAX_FLAKES % WIDE_LANES == 0, "centres are read in whole vectors");

#define MIN_AREA_SHARE 0.1F
// The least errors of a change, squared: a flake shows its shape when it is two pixels wide, and none moves far.
#define AREA_COST 0.25F
#define DISTANCE_COST 0.09F
// Leaves that swap places in a cloud show less than an outline that moves as far.
#define CLOUD_COST 0.25F
// Flakes side by side in a plane are tiles of a surface, where gaps would show.
#define TILE_COSINE 0.99F
#define TILE_COST 4.0F
#define NOWHERE ((vec3){INFINITY, 0, 0})

enum { MIN_FLAKES = 4, MAX_FLAKE_TRIANGLES = 8 };

static float square(float value)
{
    return value * value;
}

static vec4 mix_colors(vec4 a, vec4 b, float share)
{
    return (vec4){a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share, a.z + (b.z - a.z) * share,
                  a.w + (b.w - a.w) * share};
}

static void add_triangle(thinning *work, flake *owner, uint32_t triangle)
{
    const patch *source = work->source;
    float area = patch_triangle_area(source, triangle, work->grid_step) + 1e-6F;
    for (int i = 0; i < 3; i++) {
        const build_vertex *vertex = &source->vertices[source->indices[3 * triangle + i]];
        owner->area += area / 3;
        owner->color = mix_colors(owner->color, color_to_squares(vertex->color), MIN(area / 3 / owner->area, 1));
        owner->material = vertex->material;
    }
    owner->squared_error = MAX(owner->squared_error, square(source->witnesses[triangle].overhang / work->grid_step));
    if (area > owner->own_area) {
        owner->own_area = area;
        owner->largest = (uint16_t)triangle;
        owner->normal = vec3_from(dvec3_normalize(patch_triangle_normal(source, triangle)));
    }
}

static float find_flakes(thinning *work)
{
    float area = 0;
    for (uint32_t v = 0; v < work->source->vertex_count; v++) {
        const part *found = &work->table.parts[v];
        if (found->held || found->position_count < 3 || found->triangle_count > MAX_FLAKE_TRIANGLES)
            continue;
        work->numbers[v] = (uint16_t)work->count;
        work->flakes[work->count++] = (flake){.center = vec3_scale(found->center, 1 / work->grid_step),
                                              .radius = found->radius / work->grid_step,
                                              .label = (uint16_t)v,
                                              .triangle_count = found->triangle_count,
                                              .is_quad = found->triangle_count == 2 && found->position_count == 4};
        work->triangle_count += found->triangle_count;
        area += found->area;
    }
    return area;
}

static void set_center(thinning *work, size_t index, vec3 center)
{
    work->centers[0][index] = center.x;
    work->centers[1][index] = center.y;
    work->centers[2][index] = center.z;
}

void thinning_load(thinning *work, const patch *source, float grid_step)
{
    work->source = source;
    work->grid_step = grid_step;
    work->count = work->triangle_count = work->merges = 0;
    work->has_many_parts = !source->hints && label_parts(source, &work->table) >= MIN_FLAKES;
    if (!work->has_many_parts)
        return;
    measure_parts(source, grid_step, &work->table);
    memset(work->numbers, 0xff, source->vertex_count * sizeof *work->numbers);
    if (find_flakes(work) < MIN_AREA_SHARE * work->table.area || work->count < MIN_FLAKES) {
        work->count = work->triangle_count = 0;
        return;
    }
    for (uint32_t t = 0; t < source->triangle_count; t++)
        if (thinning_has_triangle(work, t))
            add_triangle(work, &work->flakes[work->numbers[work->table.labels[source->indices[3 * t]]]], t);
    for (flake *at = work->flakes; at < work->flakes + work->count; at++)
        at->own_area = at->is_quad ? at->own_area : at->area;
    for (uint32_t i = 0; i < DIVIDE_UP(work->count, WIDE_LANES) * WIDE_LANES; i++)
        set_center(work, i, i < work->count ? work->flakes[i].center : NOWHERE);
}

static float radius_at_area(const flake *grown, float area)
{
    return grown->radius * sqrtf(area / grown->own_area);
}

static float merged_squared_error(const flake *kept, const flake *gone, float squared_distance)
{
    float area = kept->area + gone->area, share = gone->area / area, radius = radius_at_area(kept, area);
    // Rims move by the change in radius, and the surface within by half as much on average.
    float of_kept = kept->squared_error + square((radius - radius_at_area(kept, kept->area)) / 2);
    float of_gone = gone->squared_error + square((radius - radius_at_area(gone, gone->area)) / 2);
    return (1 - share) * of_kept + share * of_gone + share * (1 - share) * squared_distance;
}

static float area_cost(const flake *kept, float area)
{
    return AREA_COST * area / (kept->triangle_count > 2 ? 2 : 1);
}

static float shape_cost(const flake *kept, float area)
{
    float growth = radius_at_area(kept, area) - kept->radius;
    return MAX(area_cost(kept, area), square(growth) / 2);
}

// May give any cost that is not below `enough`, if the true one is not.
static float merge_cost(const flake *kept, const flake *gone, float squared_distance, float enough)
{
    float area = kept->area + gone->area, share = gone->area / area;
    float moved =
        (1 - share) * kept->squared_error + share * gone->squared_error + share * (1 - share) * squared_distance;
    float cost = MAX(MAX(moved, DISTANCE_COST * squared_distance), area_cost(kept, area));
    if (cost >= enough)
        return cost;
    float error = merged_squared_error(kept, gone, squared_distance), shape = shape_cost(kept, area);
    return MAX(cost, MAX(error, shape));
}

static bool are_tiles(const flake *a, const flake *b)
{
    vec3 apart = vec3_sub(a->center, b->center);
    return fabsf(vec3_dot(a->normal, b->normal)) > TILE_COSINE &&
           square(vec3_dot(a->normal, apart)) < (1 - TILE_COSINE) * vec3_dot(apart, apart);
}

// A quad that is its own partner turns into a triangle.
static void find_partner(thinning *work, flake *kept)
{
    float least = kept->is_quad && !kept->changed ? shape_cost(kept, kept->area) : INFINITY;
    uint32_t own = (uint32_t)(kept - work->flakes), partner = own, nearest = own;
    float nearest_squared = INFINITY, reach = INFINITY; // squared: what is beyond it can be neither
    wide3 center = wide3_all(lanes_from(kept->center));
    // Those next in the list are near, which soon rules out most others.
    for (uint32_t seen = 0, first = own - own % WIDE_LANES; seen < work->count; seen += WIDE_LANES) {
        wide3 others = {wide_load(work->centers[0] + first), wide_load(work->centers[1] + first),
                        wide_load(work->centers[2] + first)};
        wide3 apart = wide3_sub(others, center);
        wide distances = wide3_dot(apart, apart);
        for (uint32_t near = wide_mask(wide_less(distances, wide_all(MIN(reach, FLT_MAX)))); near; near &= near - 1) {
            uint32_t other = first + __builtin_ctz(near);
            const flake *gone = &work->flakes[other];
            float squared = distances[other - first];
            if (other == own)
                continue;
            nearest = squared < nearest_squared ? other : nearest;
            nearest_squared = MIN(nearest_squared, squared);
            float cost = gone->material == kept->material ? merge_cost(kept, gone, squared, least) : INFINITY;
            partner = cost < least ? other : partner;
            least = MIN(least, cost);
            reach = MAX(nearest_squared, least / DISTANCE_COST);
        }
        first = first + WIDE_LANES < work->count ? first + WIDE_LANES : 0;
    }
    kept->cost = least * (are_tiles(kept, &work->flakes[nearest]) ? TILE_COST : CLOUD_COST);
    kept->partner = (uint16_t)partner;
    kept->searched_at = work->merges + 1;
}

// Others have only gone or grown since, so the partner is about the best there is while neither of the two changes.
static bool has_partner(const thinning *work, const flake *kept)
{
    return kept->searched_at > MAX(kept->changed_at, work->flakes[kept->partner].changed_at);
}

static void merge_with_partner(thinning *work, flake *kept)
{
    flake *gone = &work->flakes[kept->partner];
    if (kept->is_quad && !kept->changed) {
        kept->triangle_count--;
        work->triangle_count--;
    }
    kept->changed = true;
    kept->changed_at = gone->changed_at = ++work->merges;
    if (gone == kept)
        return;
    vec3 apart = vec3_sub(gone->center, kept->center);
    kept->squared_error = merged_squared_error(kept, gone, vec3_dot(apart, apart));
    kept->area += gone->area;
    kept->center = vec3_add(kept->center, vec3_scale(apart, gone->area / kept->area));
    kept->color = mix_colors(kept->color, gone->color, gone->area / kept->area);
    work->triangle_count -= gone->triangle_count;
    gone->triangle_count = 0;
    gone->cost = INFINITY;
    set_center(work, kept - work->flakes, kept->center);
    set_center(work, kept->partner, NOWHERE);
}

HOT_CLONES float thin_flakes(thinning *work, uint32_t triangle_count, float error_limit)
{
    float worst = 0, limit = square(error_limit / work->grid_step);
    // Costs start as lower bounds, and are brought up to date when their turn comes.
    for (float allowed = 0; allowed <= limit && allowed < INFINITY && work->triangle_count > triangle_count;) {
        float least = INFINITY;
        for (flake *at = work->flakes; at < work->flakes + work->count && work->triangle_count > triangle_count; at++) {
            if (at->cost <= allowed && !has_partner(work, at))
                find_partner(work, at);
            if (at->cost <= allowed) {
                worst = MAX(worst, at->cost);
                merge_with_partner(work, at);
                at->cost = CLOUD_COST * shape_cost(at, at->area);
            }
            least = MIN(least, at->cost);
        }
        allowed = MAX(least, allowed * 1.1F);
    }
    return sqrtf(worst) * work->grid_step;
}

static void extract_triangle(const thinning *work, const flake *owner, uint32_t triangle, patch *result)
{
    const patch *source = work->source;
    vec3 from = owner->is_quad ? patch_triangle_center(source, triangle) : work->table.parts[owner->label].center;
    vec3 to = vec3_scale(owner->center, work->grid_step);
    for (int i = 0; i < 3; i++) {
        build_vertex vertex = source->vertices[source->indices[3 * triangle + i]];
        if (owner->changed) {
            vec3 offset = vec3_scale(vec3_sub(vertex.position, from), sqrtf(owner->area / owner->own_area));
            vertex.position = grid_snap_within_range(vec3_add(to, offset), work->grid_step);
            vertex.color = color_from_squares(owner->color);
        }
        result->indices[3 * result->triangle_count + i] = patch_add_vertex(result, &vertex, 0);
    }
    result->witnesses[result->triangle_count++] =
        owner->changed ? (witness){.overhang = sqrtf(owner->squared_error) * work->grid_step}
                       : source->witnesses[triangle];
}

void thinning_extract(const thinning *work, patch *result)
{
    for (uint32_t t = 0; work->count > 0 && t < work->source->triangle_count; t++) {
        if (!thinning_has_triangle(work, t))
            continue;
        const flake *owner = &work->flakes[work->numbers[work->table.labels[work->source->indices[3 * t]]]];
        if (owner->triangle_count > 0 && (!owner->changed || !owner->is_quad || owner->largest == t))
            extract_triangle(work, owner, t, result);
    }
}
