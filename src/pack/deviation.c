#include "pack/deviation.h"

#include "pack/cone.h"
#include "pack/grid.h"

#define FLIP_COSINE 0.2F
#define BEND_COSINE 0.7F
#define FAR 1e30F

// For the first levels, and then all others. Between samples the surfaces part further than at them, most of all
// while the triangles are nearly as small as the source's roughness. Later levels can afford more witnesses.
static const struct {
    float margin;
    uint32_t witness_points;
} sampling[] = {{1.7F, 2}, {1.7F, 2}, {1.55F, 3}, {1.45F, WITNESS_POINTS}, {1.35F, WITNESS_POINTS}};

// A source triangle has no witnesses, and offers the middles of its edges, which it shares with its neighbours.
static uint32_t load_samples(const surface *shape, const witness *known, uint32_t triangle, lanes *samples)
{
    uint32_t count = 0;
    for (; count < known->count; count++)
        samples[count] = surface_point(shape, known->points[count]);
    for (uint32_t corner = 4 * triangle; known->count == 0 && corner < 4 * triangle + 3; corner++) {
        uint32_t from = shape->positions[corner], to = shape->positions[corner_after(corner)];
        samples[count] = (shape->points[from] + shape->points[to]) * 0.5F;
        count += from < to;
    }
    return count;
}

HOT_CLONES void deviation_load(deviation *tracked, const surface *shape, const patch *source, uint32_t level)
{
    level = MIN(level, COUNT_OF(sampling) - 1);
    tracked->margin = sampling[level].margin;
    tracked->witness_points = sampling[level].witness_points;
    uint32_t start = shape->vertex_count;
    for (uint32_t t = 0; t < source->triangle_count; t++) {
        uint32_t count = load_samples(shape, &source->witnesses[t], t, tracked->samples + start);
        tracked->overhangs[t] = source->witnesses[t].overhang * shape->scale;
        tracked->first_sample[t] = count > 0 ? (uint16_t)start : NO_LINK;
        for (uint32_t i = 0; i < count; i++) {
            tracked->next_sample[start + i] = i + 1 < count ? (uint16_t)(start + i + 1) : NO_LINK;
            tracked->squared_distances[start + i] = 0;
        }
        start += count;
    }
}

// As cone_match, for the samples that move.
static inline float measure_moves(deviation *tracked, const cone *to, float enough)
{
    memset(tracked->moved + tracked->move_count, 0, WIDE_LANES * sizeof *tracked->moved);
    for (size_t first = 0; first < to->count; first += WIDE_LANES)
        for (size_t i = first; i < first + WIDE_LANES; i++)
            tracked->triangles[i] = to->blades[i].corner / 4;
    return cone_match(to, tracked->samples, tracked->moved, tracked->move_count, enough, tracked->matches);
}

// The hub and the samples of its triangles.
static void list_moves(deviation *tracked, const surface *shape, const fan *around)
{
    uint16_t *end = tracked->moved;
    tracked->samples[around->hub] = shape->points[around->hub];
    *end++ = (uint16_t)around->hub;
    for (const blade *at = around->blades; at < around->blades + around->count; at++)
        for (uint16_t sample = tracked->first_sample[at->corner / 4]; sample != NO_LINK;
             sample = tracked->next_sample[sample])
            *end++ = sample;
    tracked->move_count = (uint32_t)(end - tracked->moved);
}

// Whether all of the position's triangles go when the edge collapses.
static inline bool is_orphaned(const surface *shape, uint32_t position, uint32_t hub, uint32_t target)
{
    for (uint32_t corner = shape->first_corner[position]; corner != NO_LINK; corner = shape->next_corner[corner]) {
        uint32_t next = shape->positions[corner_after(corner)], prior = shape->positions[corner_before(corner)];
        if (shape->alive[corner / 4] && !((next == hub || prior == hub) && (next == target || prior == target)))
            return false;
    }
    return true;
}

// The tip of a flap goes with its last triangles, and so becomes a sample.
static void list_orphans(deviation *tracked, const surface *shape, uint32_t hub, uint32_t target, const cone *changed)
{
    uint32_t first = tracked->move_count;
    for (const uint16_t *tip = changed->lost_tips; tip < changed->lost_tips + changed->lost_count; tip++) {
        if (!is_orphaned(shape, *tip, hub, target))
            continue;
        uint32_t earlier = first;
        while (earlier < tracked->move_count && tracked->moved[earlier] != *tip)
            earlier++;
        if (earlier < tracked->move_count)
            continue;
        tracked->samples[*tip] = shape->points[*tip];
        tracked->moved[tracked->move_count++] = *tip;
    }
}

ALWAYS_INLINE wide_bits turned_past(wide3 a, wide3 b, float cosine)
{
    wide product = wide3_dot(a, b), squared = wide3_dot(a, a);
    return ~wide_less(cosine * cosine * squared * wide3_dot(b, b), product * wide_abs(product)) &
           wide_less(wide_all(1e-24F), squared);
}

static bool has_flip(const cone *changed, lanes old_apex)
{
    wide3 shift = wide3_all(old_apex - changed->apex);
    wide_bits flipped = {0};
    for (const blade_block *block = changed->blocks; block < changed->blocks + changed->block_count; block++)
        flipped |= turned_past(wide3_cross(wide3_sub(block->next, shift), wide3_sub(block->prior, shift)),
                               block->normal, FLIP_COSINE);
    return wide_any(flipped);
}

static bool has_bend(const cone *changed)
{
    const wide3 *normals = &changed->blocks[0].normal;
    wide3 first = wide3_all((lanes){normals->x[0], normals->y[0], normals->z[0], 0});
    wide_bits bent = {0};
    for (const blade_block *block = changed->blocks; block < changed->blocks + changed->block_count; block++)
        bent |= turned_past(block->normal, first, BEND_COSINE);
    return wide_any(bent);
}

// Points on the edges that a collapse makes.
typedef struct probes {
    lanes points[4 * MAX_FAN];
    uint16_t listed[4 * MAX_FAN + WIDE_LANES];
    uint32_t count;
} probes;

// The edge's middle, and its point nearest the vertex that goes.
static inline void probe_edge(probes *found, lanes hub, lanes from, lanes to)
{
    lanes along = to - from;
    float fraction = lanes_dot(hub - from, along) / (lanes_dot(along, along) + 1e-32F);
    for (uint32_t i = found->count; i < found->count + 2; i++) {
        found->points[i] = from + along * (i == found->count ? 0.5F : fraction);
        found->listed[i] = (uint16_t)i;
    }
    found->count += 1 + ((fraction > 0) & (fraction < 1));
}

static bool is_old_edge(const cone *changed, uint32_t end)
{
    bool found = false;
    for (uint32_t i = 0; i < changed->lost_count; i++)
        found |= changed->lost_tips[i] == end;
    return found;
}

// New triangles can bridge a notch in a border or a rim while every source point stays close to them. Elsewhere they
// are about as near to the source as it is to them.
static float measure_overhang(const deviation *tracked, const surface *shape, const fan *around, const cone *changed)
{
    float carried = 0;
    for (const blade *at = around->blades; at < around->blades + around->count; at++)
        carried = MAX(carried, tracked->overhangs[at->corner / 4]);
    bool border = shape->on_border[around->hub];
    if (!border && !has_bend(changed))
        return carried;
    probes edges;
    edges.count = 0;
    for (const blade *at = changed->blades; at < changed->blades + changed->count; at++) {
        if (!is_old_edge(changed, at->next))
            probe_edge(&edges, shape->points[around->hub], changed->apex, shape->points[at->next]);
        if (border && !is_old_edge(changed, at->prior))
            probe_edge(&edges, shape->points[around->hub], changed->apex, shape->points[at->prior]);
    }
    memset(edges.listed + edges.count, 0, WIDE_LANES * sizeof *edges.listed);
    cone old;
    make_cone(shape, around, around->hub, &old);
    // A hole closes in steps that add up; a rough surface moves to and fro.
    float kept = border ? carried : carried * 0.5F, slack = carried - kept;
    int32_t matches[COUNT_OF(edges.listed)];
    float squared = cone_match(&old, edges.points, edges.listed, edges.count, slack * slack, matches);
    return MAX(carried, sqrtf(squared) + kept);
}

// A position of the nearest triangle outside the fan, or NO_INDEX. Triangles that are close in the list are close in
// space, so the search widens only until it finds one.
static uint32_t nearest_survivor(const surface *shape, const fan *around)
{
    uint32_t best = NO_INDEX, hub = around->hub, middle = around->blades[0].corner / 4;
    float least = FAR;
    for (uint32_t reach = CLUSTER_MAX_TRIANGLES / 2; best == NO_INDEX && reach < 4 * GROUP_TRIANGLES; reach *= 4)
        for (uint32_t t = middle - MIN(middle, reach); t < MIN(middle + reach, shape->triangle_count); t++) {
            const uint16_t *positions = shape->positions + 4 * t;
            lanes offset = shape->points[positions[0]] - shape->points[hub];
            float squared = lanes_dot(offset, offset);
            if (squared < least && shape->alive[t] && positions[0] != hub && positions[1] != hub &&
                positions[2] != hub) {
                least = squared;
                best = positions[0];
            }
        }
    return best;
}

// When the whole fan goes, its samples go to the triangles that `position` keeps.
static bool make_surviving_cone(surface *shape, uint32_t position, uint32_t gone, cone *made)
{
    fan others;
    if (position == NO_INDEX || !surface_gather(shape, position, &others))
        return false;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < others.count; i++)
        if (others.blades[i].next != gone && others.blades[i].prior != gone)
            others.blades[kept++] = others.blades[i];
    others.count = kept;
    if (kept > 0)
        make_cone(shape, &others, position, made);
    return kept > 0;
}

HOT_CLONES float deviation_measure(deviation *tracked, surface *shape, const fan *around, uint32_t target, float enough,
                                   float too_far)
{
    cone changed;
    make_cone(shape, around, target, &changed);
    list_moves(tracked, shape, around);
    list_orphans(tracked, shape, around->hub, target, &changed);
    bool keeps_triangles = changed.count > 0;
    if (!keeps_triangles && !make_surviving_cone(shape, target, around->hub, &changed) &&
        !make_surviving_cone(shape, nearest_survivor(shape, around), around->hub, &changed))
        return INFINITY;
    // A triangle that turns over shows until the step is too small to see.
    lanes step = changed.apex - shape->points[around->hub];
    float error = keeps_triangles && has_flip(&changed, shape->points[around->hub]) ? sqrtf(lanes_dot(step, step)) : 0;
    if (error >= too_far)
        return INFINITY;
    enough /= tracked->margin;
    float distance = sqrtf(measure_moves(tracked, &changed, enough * enough));
    error = MAX(error, tracked->margin * distance);
    if (error >= too_far)
        return INFINITY;
    tracked->overhang = keeps_triangles ? measure_overhang(tracked, shape, around, &changed) : 0;
    return MAX(error, tracked->margin * tracked->overhang);
}

static void relink_samples(deviation *tracked, const fan *around)
{
    for (const blade *at = around->blades; at < around->blades + around->count; at++)
        tracked->first_sample[at->corner / 4] = NO_LINK;
    for (uint32_t i = 0; i < tracked->move_count; i++) {
        uint16_t sample = tracked->moved[i];
        uint16_t *first = &tracked->first_sample[tracked->triangles[match_blade(tracked->matches[i])]];
        tracked->squared_distances[sample] = match_squared_distance(tracked->matches[i]);
        tracked->next_sample[sample] = *first;
        *first = sample;
    }
}

void deviation_collapse(deviation *tracked, const fan *around)
{
    for (const blade *at = around->blades; at < around->blades + around->count; at++)
        tracked->overhangs[at->corner / 4] = tracked->overhang;
    relink_samples(tracked, around);
}

// The step along the fan's normal that best fits its samples, the far ones counting most.
static lanes centering_step(const deviation *tracked, const surface *shape, const fan *around)
{
    lanes hub = shape->points[around->hub], direction = {0};
    for (const blade *at = around->blades; at < around->blades + around->count; at++)
        direction += lanes_cross(shape->points[at->next] - hub, shape->points[at->prior] - hub);
    direction /= sqrtf(lanes_dot(direction, direction) + 1e-32F);
    float pull = 0, stiffness = 1e-32F;
    for (const blade *at = around->blades; at < around->blades + around->count; at++) {
        lanes next = shape->points[at->next] - hub, prior = shape->points[at->prior] - hub;
        lanes normal = lanes_cross(next, prior);
        float inverse = 1 / (lanes_dot(normal, normal) + 1e-24F);
        lanes away = lanes_cross(prior - next, normal) * inverse;
        normal *= sqrtf(inverse);
        for (uint32_t sample = tracked->first_sample[at->corner / 4]; sample != NO_LINK;
             sample = tracked->next_sample[sample]) {
            lanes offset = tracked->samples[sample] - hub;
            float height = lanes_dot(offset, normal), share = 1 - lanes_dot(offset, away);
            share = CLAMP(share, 0, 1);
            pull += height * height * height * share * lanes_dot(direction, normal);
            stiffness += height * height * share;
        }
    }
    return direction * (pull / stiffness);
}

HOT_CLONES bool deviation_center(deviation *tracked, surface *shape, const fan *around, float grid_step, float limit)
{
    lanes *hub = &shape->points[around->hub], old = *hub, step = centering_step(tracked, shape, around);
    if (tracked->margin * sqrtf(lanes_dot(step, step)) > limit)
        return false;
    cone changed;
    make_cone(shape, around, around->hub, &changed);
    // The old position stays among the samples.
    list_moves(tracked, shape, around);
    float before = measure_moves(tracked, &changed, 0);
    lanes moved = *hub = surface_point(shape, grid_snap_within_range(surface_position(shape, old + step), grid_step));
    make_cone(shape, around, around->hub, &changed);
    *hub = old;
    if (before == 0 || has_flip(&changed, old) || measure_moves(tracked, &changed, 0.9999F * before) > 0)
        return false;
    *hub = moved;
    relink_samples(tracked, around);
    return true;
}

// A score's bits over a place in a list, so that one maximum finds both.
static inline uint64_t rank_of(float score, uint32_t place)
{
    uint32_t bits;
    memcpy(&bits, &score, sizeof bits);
    return (uint64_t)bits << 32 | place;
}

// Each witness is the sample that is farthest both from the triangle and from those already chosen.
HOT_CLONES void deviation_witness(deviation *tracked, const surface *shape, uint32_t triangle, witness *found)
{
    witness_candidate *listed = tracked->candidates;
    uint32_t count = 0;
    uint64_t best = 0;
    for (uint32_t sample = tracked->first_sample[triangle]; sample != NO_LINK; sample = tracked->next_sample[sample]) {
        listed[count] = (witness_candidate){sample, tracked->squared_distances[sample] + 1e-16F, 1};
        best = MAX(best, rank_of(listed[count].weight, count));
        count++;
    }
    *found = (witness){.overhang = tracked->overhangs[triangle] / shape->scale};
    do {
        lanes chosen =
            count > 0 ? tracked->samples[listed[(uint32_t)best].sample] : shape->points[shape->positions[4 * triangle]];
        found->points[found->count++] = surface_position(shape, chosen);
        best = 0;
        for (uint32_t i = 0; found->count < tracked->witness_points && i < count; i++) {
            lanes apart = tracked->samples[listed[i].sample] - chosen;
            listed[i].squared_gap = MIN(listed[i].squared_gap, lanes_dot(apart, apart));
            best = MAX(best, rank_of(listed[i].weight * listed[i].squared_gap, i));
        }
    } while (best >> 32 != 0);
}
