#include "pack/aggregate.h"

#include "base/boxes.h"
#include "base/lanes.h"
#include "pack/grid.h"

#define MIN_LOOSE_SHARE 0.1F // a few specks beside a solid surface cover nothing worth the error of growing them
#define MAX_PART_SHARE 0.3F  // anything larger is a body, not one of many
#define TOLERANCE 0.01F
#define MIN_SCALE 0.8F
#define MAX_SCALE 2.0F

enum { MASK_SIDE = 128, ROUNDS = 3 };

typedef uint64_t mask_row __attribute__((vector_size(MASK_SIDE / 8)));

typedef struct silhouette {
    mask_row rows[MASK_SIDE + 3]; // the last stay empty
    mask_row bits_below[MASK_SIDE + 1];
} silhouette;

// The axes of an icosahedron, which are spread evenly.
static const vec3 views[] = {{0, 0.5257F, 0.8507F},  {0, -0.5257F, 0.8507F}, {0.5257F, 0.8507F, 0},
                             {-0.5257F, 0.8507F, 0}, {0.8507F, 0, 0.5257F},  {0.8507F, 0, -0.5257F}};

typedef struct framing {
    vec3 center;
    float radius;
    float max_area; // of a part that counts
    float reach;
} framing;

static bool is_loose(const part *candidate, const framing *frame)
{
    return !candidate->held && candidate->area <= frame->max_area && candidate->radius > 0;
}

static vec3 scaled_position(vec3 position, const part *owner, const framing *frame, float scale)
{
    if (scale == 1 || !is_loose(owner, frame))
        return position;
    float most = frame->reach / owner->radius;
    return vec3_add(position, vec3_scale(vec3_sub(position, owner->center), CLAMP(scale - 1, -most, most)));
}

// The first pixel at or after each coordinate.
static lane_bits pixels_from(lanes coordinates)
{
    lanes inside = lanes_min(lanes_select(coordinates > 0, coordinates, lanes_all(0)), lanes_all(MASK_SIDE));
    return MASK_SIDE - __builtin_convertvector(MASK_SIDE - inside, lane_bits);
}

static float slope(vec2 from, vec2 to)
{
    return (to.x - from.x) / (to.y - from.y + 1e-9F);
}

// Takes four rows at a time, so that most triangles need no branch that depends on their size.
static void fill_triangle(silhouette *seen, vec2 a, vec2 b, vec2 c)
{
    vec2 low = a.y < b.y ? a : b, high = a.y < b.y ? b : a, middle = c.y < low.y ? low : c.y > high.y ? high : c;
    low = c.y < low.y ? c : low;
    high = c.y > high.y ? c : high;
    float whole = slope(low, high), lower = slope(low, middle), upper = slope(middle, high);
    lane_bits range = pixels_from((lanes){low.y, high.y});
    for (int row = range[0]; row < range[1]; row += 4) {
        lane_bits rows = (lane_bits){0, 1, 2, 3} + row, inside = rows < range[1];
        lanes y = __builtin_convertvector(rows, lanes);
        lanes slopes = lanes_select(y < middle.y, lanes_all(lower), lanes_all(upper));
        lane_bits one = pixels_from(low.x + whole * (y - low.y)) & inside;
        lane_bits other = pixels_from(middle.x + slopes * (y - middle.y)) & inside;
        for (int i = 0; i < 4; i++)
            seen->rows[row + i] |= seen->bits_below[one[i]] ^ seen->bits_below[other[i]];
    }
}

// The pixels that the small parts cover in all views, with the loose ones scaled.
HOT_CLONES static float measure_coverage(const patch *source, const part_table *table, const framing *frame,
                                         float scale)
{
    vec3 offsets[GROUP_VERTICES];
    for (uint32_t v = 0; v < source->vertex_count; v++)
        offsets[v] =
            vec3_sub(scaled_position(source->vertices[v].position, &table->parts[table->labels[v]], frame, scale),
                     frame->center);
    silhouette seen = {0};
    for (int i = 0; i < MASK_SIDE; i++)
        seen.bits_below[i + 1] =
            seen.bits_below[i] | (mask_row){(uint64_t)(i < 64) << i % 64, (uint64_t)(i >= 64) << i % 64};
    int covered = 0;
    for (const vec3 *view = views; view < views + COUNT_OF(views); view++) {
        vec3 across = vec3_normalize(vec3_cross(*view, (vec3){0.3F, 0.5F, 0.1F}));
        across = vec3_scale(across, MASK_SIDE / (2 * frame->radius));
        vec3 up = vec3_cross(*view, across);
        vec2 points[GROUP_VERTICES];
        for (uint32_t v = 0; v < source->vertex_count; v++)
            points[v] =
                (vec2){vec3_dot(offsets[v], across) + MASK_SIDE / 2.0F, vec3_dot(offsets[v], up) + MASK_SIDE / 2.0F};
        memset(seen.rows, 0, sizeof seen.rows);
        for (const uint32_t *at = source->indices; at < source->indices + 3 * source->triangle_count; at += 3)
            if (table->parts[table->labels[at[0]]].area <= frame->max_area)
                fill_triangle(&seen, points[at[0]], points[at[1]], points[at[2]]);
        for (int row = 0; row < MASK_SIDE; row++)
            covered += __builtin_popcountll(seen.rows[row][0]) + __builtin_popcountll(seen.rows[row][1]);
    }
    return (float)covered;
}

// An area that tells bodies from small parts both before and after simplifying: halfway across the gap between them.
static float body_threshold(const patch *source, const part_table *table)
{
    float limit = MAX_PART_SHARE * table->area, largest_small = 0, smallest_body = INFINITY;
    for (const part *at = table->parts; at < table->parts + source->vertex_count; at++)
        if (at->area > limit)
            smallest_body = MIN(smallest_body, at->area);
        else
            largest_small = MAX(largest_small, at->area);
    return (largest_small + smallest_body) / 2;
}

// False if too little is loose.
static bool frame_parts(const patch *source, const part_table *table, framing *frame)
{
    box bounds = EMPTY_BOX;
    float loose_area = 0;
    for (uint32_t v = 0; v < source->vertex_count; v++) {
        loose_area += is_loose(&table->parts[v], frame) ? table->parts[v].area : 0;
        if (table->parts[table->labels[v]].area <= frame->max_area)
            bounds = box_include(bounds, dvec3_from(source->vertices[v].position));
    }
    if (loose_area <= MIN_LOOSE_SHARE * table->area)
        return false;
    frame->center = vec3_from(box_center(bounds));
    frame->radius = (float)box_diagonal(bounds) / 2 + frame->reach;
    return true;
}

static float find_scale(const patch *changed, const part_table *table, const framing *frame, float wanted)
{
    // Too few pixels to judge by: the parts are so sparse that they cannot be seen.
    if (wanted < MASK_SIDE)
        return 1;
    float scale = 1;
    for (int round = 0; round < ROUNDS; round++) {
        float ratio = wanted / MAX(measure_coverage(changed, table, frame, scale), 1);
        if (fabsf(ratio - 1) < TOLERANCE)
            break;
        // Overlaps make coverage grow more slowly than area.
        scale = CLAMP(scale * sqrtf(ratio * sqrtf(sqrtf(ratio))), MIN_SCALE, MAX_SCALE);
    }
    return scale;
}

float preserve_coverage(patch *changed, const patch *old, const part_table *old_parts, float grid_step, float reach)
{
    framing frame = {.max_area = body_threshold(old, old_parts), .reach = reach};
    if (!frame_parts(old, old_parts, &frame))
        return 0;
    part_table table;
    label_parts(changed, &table);
    measure_parts(changed, grid_step, &table);
    float wanted = measure_coverage(old, old_parts, &frame, 1);
    float scale = find_scale(changed, &table, &frame, wanted), moves[GROUP_VERTICES], farthest = 0;
    for (uint32_t v = 0; v < changed->vertex_count; v++) {
        vec3 *position = &changed->vertices[v].position;
        vec3 moved = scaled_position(*position, &table.parts[table.labels[v]], &frame, scale);
        moved = grid_snap_within_range(moved, grid_step);
        moves[v] = vec3_length(vec3_sub(moved, *position));
        farthest = MAX(farthest, moves[v]);
        *position = moved;
    }
    for (uint32_t t = 0; t < changed->triangle_count; t++) {
        const uint32_t *corners = changed->indices + 3 * t;
        float *overhang = &changed->witnesses[t].overhang;
        float move = MAX(moves[corners[0]], MAX(moves[corners[1]], moves[corners[2]]));
        *overhang = MAX(*overhang, move);
    }
    return farthest;
}
