#include "pack/grid.h"

#include "pack/spatial.h"

#include <string.h>

#define MAX_COORDINATE 1e15F
#define FRAGMENTED_VERTICES 0.8 // for each triangle; a surface without seams has 0.5

enum {
    EDGE_SAMPLES = 1024,
    DENSE_TRIANGLES = 20000, // smaller meshes cost little to keep exact
    STEPS_PER_EDGE = 32,     // for the median edge; half as many for a short one
    EVEN_EDGE_RATIO = 16,    // a scan's long edges are within this of its median; a designed mesh's are not
    PIECE_TRIANGLES = 2000,  // the least, on average, in the meshes of a divided scan
    EVEN_PIECE_RATIO = 8,    // between their edges
    UV_STEPS_PER_ERROR = 4,
    UV_STEPS_PER_EDGE = 8,
    MIN_NORMAL_BITS = 9,
    EXACT_NORMAL_BITS = 14,
    CLOUD_POINTS = 4096, // fewer are dots, and not a surface
    CLOUD_NORMAL_BITS = 9,
    RANGE_BITS = 28, // leaves room in 32 bits for parts that grow
};

// The lengths of some edges as keys, without those of no length, and the mean turn of the normal along them.
static uint32_t sample_edges(const mesh *source, sort_point lengths[EDGE_SAMPLES], float *turn)
{
    uint32_t count = 0, seed = 0;
    for (uint32_t i = 0; i < MIN(source->triangle_count, (uint32_t)EDGE_SAMPLES); i++) {
        const uint32_t *corners = source->indices + 3 * ((uint64_t)random_next(&seed) * source->triangle_count >> 32);
        vec3 edge = vec3_sub(source->positions[corners[i % 3]], source->positions[corners[(i + 1) % 3]]);
        lengths[count] = (sort_point){.key = vec3_length(edge)};
        count += lengths[count].key > 0;
        *turn += vec3_length(vec3_sub(source->normals[corners[i % 3]], source->normals[corners[(i + 1) % 3]])) /
                 EDGE_SAMPLES;
    }
    return count;
}

static float largest_magnitude(const void *floats, size_t count)
{
    const float *values = floats;
    float largest[4] = {0}; // independent chains, which the compiler turns into one vector
    size_t i = 0;
    for (; i + 4 <= count; i += 4)
        for (int lane = 0; lane < 4; lane++)
            largest[lane] = MAX(largest[lane], fabsf(values[i + lane]));
    for (; i < count; i++)
        largest[0] = MAX(largest[0], fabsf(values[i]));
    return MAX(MAX(largest[0], largest[1]), MAX(largest[2], largest[3]));
}

// Likewise for the vertices that triangles use, to within a power of two, which is all that decides a step. A few
// corners are usually enough to show that no unused vertex stands out.
static float largest_in_use(const mesh *source, const void *floats, size_t dimensions)
{
    float of_all = largest_magnitude(floats, dimensions * source->vertex_count), largest = 0;
    if (source->kind == MESH_POINTS)
        return of_all;
    size_t corners = mesh_corner_count(source), stride = corners / EDGE_SAMPLES + 1;
    float enough = of_all > 0 ? ldexpf(1, ilogbf(of_all)) : 0;
    for (int pass = 0; pass < 2; pass++, stride = 1)
        for (size_t i = 0; i < corners && largest < enough; i += stride) {
            float own = largest_magnitude((const float *)floats + dimensions * source->indices[i], dimensions);
            largest = MAX(largest, own);
        }
    return largest < enough ? largest : of_all;
}

// The largest power of two up to `wanted`, unless numbers as large as `largest` would then overflow.
static float step_for(float wanted, float largest)
{
    float step = MAX(wanted, ldexpf(largest, -RANGE_BITS));
    return ldexpf(1, step > 0 ? MAX(ilogbf(step), MIN_GRID_EXPONENT) : 0);
}

// Rounding hides among a rough surface's own turns, but would ripple the highlights of a smooth one.
static uint32_t normal_bits_for(float turn)
{
    uint32_t bits = MIN_NORMAL_BITS;
    while (bits < EXACT_NORMAL_BITS && ldexpf(turn, (int)bits) < 32)
        bits++;
    return bits;
}

typedef struct survey {
    float largest; // coordinate
    float turn;
    float edge_step; // that its edges ask for
    bool even;
} survey;

static survey survey_mesh(const mesh *source)
{
    sort_point lengths[EDGE_SAMPLES];
    survey found = {.largest = largest_in_use(source, source->positions, 3), .edge_step = INFINITY};
    uint32_t count = sample_edges(source, lengths, &found.turn);
    if (count > 0) {
        uint32_t longest = count - 1 - count / 200, middle = count / 2;
        select_rank(lengths, count, longest);
        float long_edge = lengths[longest].key;
        select_rank(lengths, longest + 1, middle);
        float median = lengths[middle].key;
        select_rank(lengths, middle + 1, count / 10);
        found.edge_step = MIN(2 * lengths[count / 10].key, median) / STEPS_PER_EDGE;
        found.even = long_edge < EVEN_EDGE_RATIO * median;
    }
    return found;
}

static float position_step(float largest, float edge_step, bool scan)
{
    return step_for(MIN(ldexpf(largest, scan ? -12 : -23), edge_step), largest);
}

// Equal coordinates then mean the same place in every mesh.
static bool meshes_share_coordinates(const model *source)
{
    const placement *first = source->placements.items;
    for (const placement *at = first; at < first + source->placements.count; at++) {
        dvec3 apart = dvec3_sub(source->meshes.items[at->mesh].origin, source->meshes.items[first->mesh].origin);
        if (dvec3_dot(apart, apart) > 0 ||
            memcmp((const char *)&at->transform, (const char *)&first->transform, sizeof at->transform) != 0)
            return false;
    }
    return true;
}

float grid_shared_step(const model *source)
{
    size_t triangles = 0, count = source->meshes.count;
    for (size_t m = 0; m < count; m++)
        triangles += source->meshes.items[m].triangle_count;
    if (count < 2 || triangles < MAX(DENSE_TRIANGLES, count * PIECE_TRIANGLES) || !meshes_share_coordinates(source))
        return 0;
    float largest = 0, finest = INFINITY, coarsest = 0;
    for (size_t m = 0; m < count; m++) {
        survey found = survey_mesh(&source->meshes.items[m]);
        largest = MAX(largest, found.largest);
        finest = MIN(finest, found.edge_step);
        coarsest = MAX(coarsest, found.edge_step);
        if (!found.even || coarsest > EVEN_PIECE_RATIO * finest || largest > MAX_COORDINATE)
            return 0;
    }
    return position_step(largest, finest, true);
}

uint32_t mesh_attributes(const mesh *source)
{
    uint32_t attributes = (source->colors ? CLUSTER_HAS_COLOR : 0) | (source->source_vertices ? CLUSTER_HAS_SOURCE : 0);
    for (int set = 0; set < UV_SET_COUNT; set++)
        attributes |= source->uvs[set] ? CLUSTER_HAS_UV0 << set : 0;
    return attributes;
}

static bool check_coordinate(float largest, myr_error *error)
{
    return largest <= MAX_COORDINATE || FAIL(error, MYR_ERROR_LIMIT, "a mesh is larger than the limit of 1e15 units");
}

static bool check_uv(float largest, myr_error *error)
{
    return largest <= ldexpf(1, MAX_GRID_EXPONENT) ||
           FAIL(error, MYR_ERROR_LIMIT, "a texture coordinate is larger than the limit of 1e27");
}

bool grid_check_limits(const mesh *source, myr_error *error)
{
    bool fits = check_coordinate(largest_in_use(source, source->positions, 3), error);
    for (int set = 0; fits && set < UV_SET_COUNT; set++)
        fits = !source->uvs[set] || check_uv(largest_in_use(source, source->uvs[set], 2), error);
    return fits;
}

bool grid_choose(const mesh *source, bool alone, float shared_step, mesh_grid *grid, myr_error *error)
{
    survey found = survey_mesh(source);
    if (!check_coordinate(found.largest, error))
        return false;
    bool scan = shared_step > 0 || (alone && found.even && source->triangle_count >= DENSE_TRIANGLES);
    bool has_discs = source->kind == MESH_POINTS && source->vertex_count >= CLOUD_POINTS;
    // Each cluster of discs rounds to a step of its own, so a far-off stray should cost the others no precision.
    found.edge_step = has_discs ? 0 : found.edge_step;
    *grid = (mesh_grid){
        .attributes = mesh_attributes(source),
        .position_step = shared_step > 0 ? shared_step : position_step(found.largest, found.edge_step, scan),
        .normal_bits = scan        ? normal_bits_for(found.turn)
                       : has_discs ? CLOUD_NORMAL_BITS
                                   : EXACT_NORMAL_BITS,
        .is_scan = scan,
        .is_fragmented = scan && source->uvs[0] && source->vertex_count > FRAGMENTED_VERTICES * source->triangle_count,
        .kind = source->kind,
        .has_discs = has_discs};
    for (int set = 0; set < UV_SET_COUNT; set++) {
        if (!source->uvs[set])
            continue;
        float largest = largest_in_use(source, source->uvs[set], 2);
        grid->uv_steps[set] = step_for(ldexpf(MIN(2 * largest, 1), scan ? -14 : -20), largest);
        if (!check_uv(largest, error))
            return false;
    }
    return true;
}

// A scan's simplified triangles are drawn a few pixels wide, too small for ripples to show.
uint32_t grid_normal_bits(const mesh_grid *grid, uint32_t level)
{
    uint32_t halvings = level + (level > 0 && grid->is_fragmented);
    return grid->normal_bits - (grid->normal_bits < EXACT_NORMAL_BITS ? MIN(halvings, 2U) : 0);
}

// Rounding slides the texture by a small part of the cluster's error, and so of a pixel. Going by areas keeps the step
// fine where the mapping is squashed, as onto a palette or a gradient.
float grid_uv_step(const mesh_grid *grid, const build_cluster *source, int set)
{
    if (!grid->is_scan || source->level == 0)
        return grid->uv_steps[set];
    double area = 0, uv_area = 0;
    for (const uint8_t *at = source->corners; at < source->corners + 3 * source->triangle_count; at += 3) {
        const build_vertex *a = &source->vertices[at[0]], *b = &source->vertices[at[1]], *c = &source->vertices[at[2]];
        area += dvec3_length(dvec3_cross(dvec3_from(vec3_sub(b->position, a->position)),
                                         dvec3_from(vec3_sub(c->position, a->position))));
        uv_area += twice_uv_area(a->uvs[set], b->uvs[set], c->uvs[set]);
    }
    double by_error = area > 0 ? source->lod_error * sqrt(uv_area / area) / UV_STEPS_PER_ERROR : 0;
    double by_edge = sqrt(uv_area / source->triangle_count) / UV_STEPS_PER_EDGE;
    return step_for(MAX((float)MIN(by_error, by_edge), grid->uv_steps[set]), 0);
}
