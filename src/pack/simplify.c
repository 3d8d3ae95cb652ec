// Half-edge collapses, cheapest first. Quadrics only propose them: each is measured before it is made, and waits its
// turn again if it is worse than it looked. That keeps the largest error low, which is the one that the cut obeys.
#include "pack/simplify.h"

#include "pack/aggregate.h"
#include "pack/appearance.h"
#include "pack/deviation.h"
#include "pack/thinning.h"

#define MAX_KEPT_SHARE 0.85F
#define ERROR_GROWTH 1.001F        // the least from level to level
#define MAX_GROWTH 0.6F            // of loose parts, as a share of the error
#define SHARED_NORMAL_COSINE 0.94F // 20 degrees
// Squared factors: a low guess at how far the largest distance exceeds the quadric's mean, and a cost for length that
// keeps triangles even where nothing else decides.
#define PEAK_FACTOR 1.8F
#define LENGTH_FACTOR 1e-5F
// A guess at the cost of shading between facets, from that of shape. More is quicker, but leaves larger errors.
#define FACET_SHADING_SHARE 0.3F

// The queue has a bucket for each leading 8 + 3 bits of a squared error from 2^-48 up: steps of 4% in the error.
enum { BUCKET_SHIFT = 20, FIRST_BUCKET = (127 - 48) << 3, BUCKET_COUNT = 56 << 3 };

// Levels from this one on, and the top of any mesh, have few enough triangles to afford moving their positions.
enum { CENTERED_LEVEL = 7 };

// A rank is a cost's bits with a candidate's number in the lowest, so that one minimum finds both.
enum { INFINITY_BITS = 0x7f800000, MAX_CANDIDATES = 2 * MAX_FAN };

typedef struct proposal {
    uint32_t target;
    float cost; // squared
} proposal;

struct simplifier {
    patch merged, result;
    surface shape;
    appearance look;
    deviation tracked;
    thinning loose;
    uint16_t buckets[BUCKET_COUNT], next_in_bucket[GROUP_VERTICES];
    uint16_t measured_targets[GROUP_VERTICES]; // the best of those measured, or NO_LINK
    float error;                               // the largest so far, in the surface's units
};

simplifier *simplifier_create(myr_error *error)
{
    simplifier *work;
    if (ALLOCATE(work, 1, error) && patch_create(&work->merged, GROUP_VERTICES, GROUP_TRIANGLES, error) &&
        patch_create(&work->result, GROUP_VERTICES, GROUP_TRIANGLES, error))
        return work;
    simplifier_destroy(work);
    return NULL;
}

void simplifier_destroy(simplifier *work)
{
    if (!work)
        return;
    patch_destroy(&work->merged);
    patch_destroy(&work->result);
    free(work);
}

static uint32_t bucket_of(float cost)
{
    int32_t bits;
    memcpy(&bits, &cost, sizeof bits);
    return CLAMP((bits >> BUCKET_SHIFT) - FIRST_BUCKET, 0, BUCKET_COUNT - 1);
}

static void enqueue(simplifier *work, uint32_t position, uint32_t bucket)
{
    work->next_in_bucket[position] = work->buckets[bucket];
    work->buckets[bucket] = (uint16_t)position;
}

// Shading fades out as an error where the step is only a few pixels: finer triangles would add little but noise.
ALWAYS_INLINE wide shading_costs(const simplifier *work, wide errors, wide squared_lengths)
{
    wide costs = wide_max(errors, wide_all(0)), caps = wide_all(work->look.shading_cap) * squared_lengths;
    return costs * caps / (costs + caps + 1e-30F);
}

// Of moving the hub to the next positions of `count` blades, up to eight.
ALWAYS_INLINE wide estimate(const simplifier *work, const fan *around, const blade *blades, uint32_t count)
{
    const surface *shape = &work->shape;
    uint32_t hub = around->hub;
    wide3 steps = wide3_sub(wide3_gather(shape->points, BLADE_ROWS(blades, next)), wide3_all(shape->points[hub]));
    wide squared_lengths = wide3_dot(steps, steps);
    wide of_shape = PEAK_FACTOR * appearance_shape_errors(&work->look, steps, hub);
    wide costs = of_shape + LENGTH_FACTOR * squared_lengths;
    if (appearance_has_one_wedge(&work->look, hub)) {
        wide errors = appearance_shading_errors(&work->look, steps, hub, BLADE_ROWS(blades, next_wedge));
        return costs + shading_costs(work, errors, squared_lengths);
    }
    if (appearance_is_faceted(&work->look, hub))
        return costs + FACET_SHADING_SHARE * of_shape;
    float errors[WIDE_LANES] = {0};
    for (uint32_t i = 0; i < MIN(count, WIDE_LANES); i++)
        errors[i] = appearance_shading_error(&work->look, shape, around, blades[i].next);
    return costs + shading_costs(work, wide_load(errors), squared_lengths);
}

// The fan's blades, and one more for each neighbour that is no blade's next, as on a border.
static uint32_t list_border_candidates(const surface *shape, const fan *around, blade *listed)
{
    uint32_t count = around->count;
    memcpy(listed, around->blades, count * sizeof *listed);
    for (const blade *at = around->blades; at < around->blades + around->count; at++) {
        bool is_listed = false;
        for (uint32_t i = 0; i < around->count; i++)
            is_listed |= around->blades[i].next == at->prior;
        listed[count] = (blade){.next = at->prior, .next_wedge = shape->wedges[corner_before(at->corner)]};
        count += !is_listed;
    }
    pad_blades(listed, count);
    return count;
}

static int32_t least_rank_elsewhere(const int32_t *ranks, const blade *candidates, uint32_t count, uint32_t position)
{
    int32_t least = INFINITY_BITS;
    for (uint32_t i = 0; i < count; i++)
        if (candidates[i].next != position)
            least = MIN(least, ranks[i]);
    return least;
}

// The two collapses of the hub that look cheapest.
static void propose(const simplifier *work, const fan *around, proposal best[2])
{
    blade on_border[MAX_CANDIDATES + WIDE_LANES];
    const blade *candidates = around->blades;
    uint32_t count = around->count;
    if (work->shape.on_border[around->hub]) {
        count = list_border_candidates(&work->shape, around, on_border);
        candidates = on_border;
    }
    int32_t least[2] = {INFINITY_BITS, INFINITY_BITS}, all_ranks[MAX_CANDIDATES];
    for (uint32_t first = 0; first < count; first += WIDE_LANES) {
        wide_bits costs = (wide_bits)estimate(work, around, candidates + first, count - first);
        wide_bits ranks = ((costs | wide_from_lane(count - first)) & INT32_MAX & -MAX_CANDIDATES) |
                          (LANE_NUMBERS + wide_bits_all((int32_t)first));
        memcpy(all_ranks + first, &ranks, sizeof ranks);
        int32_t own = wide_least_bits(ranks),
                next = wide_least_bits(ranks | ((ranks - wide_bits_all(own) - 1) >> 31 & INT32_MAX));
        least[1] = MIN(MIN(least[1], next), MAX(own, least[0]));
        least[0] = MIN(least[0], own);
    }
    // In a sheet with two sides, every neighbour is listed twice.
    uint32_t cheapest = candidates[(uint32_t)least[0] % MAX_CANDIDATES].next;
    if (candidates[(uint32_t)least[1] % MAX_CANDIDATES].next == cheapest)
        least[1] = least_rank_elsewhere(all_ranks, candidates, count, cheapest);
    for (int i = 0; i < 2; i++) {
        best[i].target = candidates[(uint32_t)least[i] % MAX_CANDIDATES].next;
        memcpy(&best[i].cost, &(int32_t){least[i] & -MAX_CANDIDATES}, sizeof best[i].cost);
    }
}

// Makes the collapse if its error is in `bucket` or below, or adds nothing to the group's. Otherwise returns that
// error, or perhaps infinity if it is no less than `rival`.
static float try_collapse(simplifier *work, const fan *around, uint32_t target, uint32_t bucket, float rival)
{
    lanes step = work->shape.points[target] - work->shape.points[around->hub];
    float shading = shading_costs(work, wide_all(appearance_shading_error(&work->look, &work->shape, around, target)),
                                  wide_all(lanes_dot(step, step)))[0];
    if (shading >= rival * rival)
        return INFINITY;
    float error = deviation_measure(&work->tracked, &work->shape, around, target, work->error, rival);
    error = sqrtf(MAX(error * error, shading));
    if (error == INFINITY || (error > work->error && bucket_of(error * error) > bucket))
        return error;
    work->error = MAX(work->error, error);
    deviation_collapse(&work->tracked, around);
    appearance_collapse(&work->look, &work->shape, around, target);
    surface_collapse(&work->shape, around, target);
    return 0;
}

static bool fan_reaches(const fan *around, uint32_t position)
{
    bool reaches = false;
    for (uint32_t i = 0; i < around->count; i++)
        reaches |= (around->blades[i].next == position) | (around->blades[i].prior == position);
    return reaches;
}

// Collapses the position, or puts it in a later bucket.
static void visit(simplifier *work, uint32_t position, uint32_t bucket)
{
    fan around;
    proposal best[2];
    if (!surface_gather(&work->shape, position, &around))
        return;
    if (work->measured_targets[position] != NO_LINK && fan_reaches(&around, work->measured_targets[position])) {
        best[0] = (proposal){work->measured_targets[position], 0};
        best[1] = (proposal){.cost = INFINITY};
    } else {
        propose(work, &around, best);
    }
    work->measured_targets[position] = NO_LINK;
    if (bucket_of(best[0].cost) > bucket) {
        enqueue(work, position, bucket_of(best[0].cost));
        return;
    }
    float least = INFINITY;
    for (int i = 0; i < 2 && best[i].cost < least * least; i++) {
        float error = try_collapse(work, &around, best[i].target, bucket, least);
        if (error == 0)
            return;
        if (error < least)
            work->measured_targets[position] = (uint16_t)best[i].target;
        least = MIN(least, error);
    }
    if (least < INFINITY)
        enqueue(work, position, bucket_of(least * least));
}

HOT_CLONES static void collapse_until(simplifier *work, uint32_t triangle_count, float error_limit)
{
    uint32_t last_bucket = bucket_of(error_limit * error_limit);
    memset(work->buckets, 0xff, sizeof work->buckets);
    for (uint32_t position = 0; position < work->shape.vertex_count; position++) {
        fan around;
        proposal best[2];
        work->measured_targets[position] = NO_LINK;
        if (work->merged.first_wedge[position] != position || work->merged.flags[position] ||
            !surface_gather(&work->shape, position, &around))
            continue;
        propose(work, &around, best);
        enqueue(work, position, bucket_of(best[0].cost));
    }
    for (uint32_t bucket = 0; bucket <= last_bucket && work->shape.alive_count > triangle_count;) {
        uint32_t position = work->buckets[bucket];
        if (position == NO_LINK) {
            bucket++;
            continue;
        }
        work->buckets[bucket] = work->next_in_bucket[position];
        visit(work, position, bucket);
    }
}

// A wedge whose chart does not reach its new position moves with the surface there, and shades like it unless a crease
// parts them.
static void adopt_position(const patch *source, uint32_t position, build_vertex *vertex)
{
    const build_vertex *nearest = &source->vertices[position];
    float best = -2;
    for (uint32_t wedge = position; wedge != NO_INDEX; wedge = source->next_wedge[wedge]) {
        float cosine = vec3_dot(source->vertices[wedge].normal, vertex->normal);
        nearest = cosine > best ? &source->vertices[wedge] : nearest;
        best = MAX(best, cosine);
    }
    vertex->normal = best > SHARED_NORMAL_COSINE ? nearest->normal : vertex->normal;
    vertex->source_vertex = nearest->source_vertex;
}

// Copies the triangles that are left, with their wedges where the collapses put them.
static void extract_result(simplifier *work)
{
    const surface *shape = &work->shape;
    patch *result = &work->result;
    uint16_t numbers[GROUP_VERTICES];
    memset(numbers, 0xff, shape->vertex_count * sizeof *numbers);
    uint32_t firsts[GROUP_VERTICES];
    memset(firsts, 0xff, shape->vertex_count * sizeof *firsts);
    patch_reset(result, work->loose.count > 0 ? shape->vertex_count : 0); // only flakes are looked up
    for (uint32_t t = 0; t < shape->triangle_count; t++) {
        if (!shape->alive[t])
            continue;
        for (uint32_t i = 0; i < 3; i++) {
            uint32_t wedge = shape->wedges[4 * t + i], position = shape->positions[4 * t + i];
            if (numbers[wedge] == NO_LINK) {
                build_vertex vertex = work->merged.vertices[wedge];
                vertex.position = work->merged.vertices[position].position;
                if (work->merged.first_wedge[wedge] != position)
                    adopt_position(&work->merged, position, &vertex);
                numbers[wedge] =
                    (uint16_t)patch_add_wedge(result, &firsts[position], &vertex, work->merged.flags[position]);
            }
            result->indices[3 * result->triangle_count + i] = numbers[wedge];
        }
        deviation_witness(&work->tracked, shape, t, &result->witnesses[result->triangle_count++]);
    }
}

// In whole clusters, where that is not far off.
static uint32_t target_triangles(uint32_t wanted)
{
    uint32_t whole = (wanted + CLUSTER_MAX_TRIANGLES / 2 - 1) / CLUSTER_MAX_TRIANGLES;
    return wanted < 3 * CLUSTER_MAX_TRIANGLES / 4 ? wanted : whole * CLUSTER_MAX_TRIANGLES;
}

static void set_flakes_aside(simplifier *work)
{
    surface *shape = &work->shape;
    for (uint32_t t = 0; work->loose.count > 0 && t < shape->triangle_count; t++)
        if (shape->alive[t] && thinning_has_triangle(&work->loose, t)) {
            shape->alive[t] = false;
            shape->alive_count--;
        }
}

// Of flakes and surfaces, those with more triangles are divided. The others go as far as that error allows.
static void reduce(simplifier *work, uint32_t divisor)
{
    surface *shape = &work->shape;
    thinning *loose = &work->loose;
    if (loose->triangle_count > shape->alive_count) {
        float error = thin_flakes(loose, loose->triangle_count / divisor, INFINITY) * shape->scale;
        work->error = MAX(work->error, error);
        collapse_until(work, 0, work->error);
    } else {
        collapse_until(work, target_triangles((work->merged.triangle_count - loose->triangle_count) / divisor),
                       INFINITY);
        thin_flakes(loose, 0, work->error / shape->scale);
    }
}

// Triangles between source points cut every corner, so a body would shrink from level to level.
static void center_positions(simplifier *work, float grid_step)
{
    surface *shape = &work->shape;
    for (uint32_t position = 0; position < shape->vertex_count; position++) {
        fan around;
        if (!work->merged.flags[position] && !shape->on_border[position] && surface_gather(shape, position, &around) &&
            deviation_center(&work->tracked, shape, &around, grid_step, work->error))
            work->merged.vertices[position].position =
                grid_snap_within_range(surface_position(shape, shape->points[position]), grid_step);
    }
}

// Triangles with coinciding corners draw nothing, but a group must simplify to something.
static const patch *keep_first_triangle(simplifier *work)
{
    patch *result = &work->result;
    patch_reset(result, 3);
    for (int i = 0; i < 3; i++)
        result->indices[i] = patch_add_vertex(result, &work->merged.vertices[work->merged.indices[i]], 0);
    result->witnesses[result->triangle_count++] = (witness){0};
    return result;
}

const patch *simplify_clusters(simplifier *work, build_cluster *const *clusters, uint32_t count, const mesh_grid *grid,
                               float *lod_error)
{
    patch *merged = &work->merged;
    surface *shape = &work->shape;
    float old_error = 0;
    merged->hints = work->result.hints = grid->hints;
    patch_reset(merged, count * CLUSTER_MAX_VERTICES);
    for (uint32_t i = 0; i < count; i++) {
        patch_add_cluster(merged, clusters[i]);
        old_error = MAX(old_error, clusters[i]->lod_error);
    }
    surface_load(shape, merged);
    if (shape->alive_count == 0 && merged->triangle_count > 1) {
        *lod_error = MAX(grid->position_step, old_error * ERROR_GROWTH);
        return keep_first_triangle(work);
    }
    thinning_load(&work->loose, merged, grid->position_step);
    set_flakes_aside(work);
    appearance_load(&work->look, shape, merged, grid->attributes);
    deviation_load(&work->tracked, shape, merged, clusters[0]->level);
    work->error = old_error * shape->scale;
    reduce(work, grid->is_fragmented && clusters[0]->level == 0 ? 4 : 2);
    uint32_t kept = shape->alive_count + work->loose.triangle_count;
    if (kept == 0 || (float)kept > MAX_KEPT_SHARE * (float)merged->triangle_count)
        return NULL;
    if (!grid->hints && (clusters[0]->level >= CENTERED_LEVEL || (count <= 2 && clusters[0]->level > 0)))
        center_positions(work, grid->position_step);
    extract_result(work);
    thinning_extract(&work->loose, &work->result);
    float error = work->error / shape->scale;
    if (work->loose.has_many_parts)
        error = hypotf(error, preserve_coverage(&work->result, merged, &work->loose.table, grid->position_step,
                                                MAX_GROWTH * error));
    // The source triangles were snapped to the grid.
    *lod_error = MAX(error + (old_error > 0 ? 0 : grid->position_step), old_error * ERROR_GROWTH);
    return &work->result;
}
