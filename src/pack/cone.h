// The triangles that join a fan's rim to an apex, and how far points are from them.
#pragma once

#include "base/wide.h"
#include "pack/surface.h"

// In barycentric coordinates. Points on an edge are common, and rounding would put half of them outside.
#define INSIDE_MARGIN 1e-5F

// A match is the bits of a squared distance with a blade's number in the lowest, so that one minimum finds both.
enum { DISTANCE_BITS = INT32_MAX & -MAX_FAN, FAR_MATCH = 0x71000000 }; // 6e29

// Triangles with a corner at the origin. The rows give a point's barycentric coordinates and its height.
typedef struct blade_block {
    wide3 next, prior, normal, u_row, v_row, height_row;
    wide_bits tags; // the blade's number, with the sign bit if it is a sliver, which has no inside
} blade_block;

typedef struct cone {
    blade_block blocks[MAX_FAN / WIDE_LANES];
    lanes apex;
    uint32_t count, block_count, lost_count;
    blade blades[MAX_FAN + WIDE_LANES]; // padded
    uint16_t lost_tips[MAX_FAN];        // of the fan's blades that reach the apex, the third corners
} cone;

static inline float match_squared_distance(int32_t match)
{
    float squared;
    memcpy(&squared, &(int32_t){match & DISTANCE_BITS}, sizeof squared);
    return squared;
}

static inline uint32_t match_blade(int32_t match)
{
    return (uint32_t)match % MAX_FAN;
}

static inline void fill_block(const lanes *points, cone *made, uint32_t first)
{
    blade_block *block = &made->blocks[first / WIDE_LANES];
    wide3 origin = wide3_all(made->apex);
    wide3 next = block->next = wide3_sub(wide3_gather(points, BLADE_ROWS(made->blades + first, next)), origin);
    wide3 prior = block->prior = wide3_sub(wide3_gather(points, BLADE_ROWS(made->blades + first, prior)), origin);
    wide3 normal = block->normal = wide3_cross(next, prior);
    wide squared = wide3_dot(normal, normal), inverse = 1 / (squared + 1e-32F);
    wide_bits is_sliver = wide_less(squared, 1e-8F * wide3_dot(next, next) * wide3_dot(prior, prior) + 1e-28F);
    block->u_row = wide3_scale(wide3_cross(prior, normal), inverse);
    block->v_row = wide3_scale(wide3_cross(normal, next), inverse);
    block->height_row = wide3_scale(normal, wide_sqrt(inverse));
    block->tags = (LANE_NUMBERS + wide_bits_all((int32_t)first)) | (is_sliver & INT32_MIN);
}

// Leaves out the blades that reach `apex`.
static inline void make_cone(const surface *shape, const fan *around, uint32_t apex, cone *made)
{
    uint32_t count = 0, total = around->count;
    made->blades[0] = around->blades[0];
    for (uint32_t i = 0; i < total; i++) {
        const blade *at = &around->blades[i];
        uint32_t next = at->next ^ apex, prior = at->prior ^ apex;
        made->blades[count] = *at;
        made->lost_tips[i - count] = (uint16_t)(next ^ at->prior);
        count += next * prior != 0;
    }
    pad_blades(made->blades, count);
    made->apex = shape->points[apex];
    made->count = count;
    made->lost_count = total - count;
    made->block_count = DIVIDE_UP(count, WIDE_LANES);
    for (uint32_t first = 0; first < count; first += WIDE_LANES)
        fill_block(shape->points, made, first);
}

ALWAYS_INLINE wide row_times(const wide3 *rows, size_t lane, wide3 offsets)
{
    return wide3_dot((wide3){wide_all(rows->x[lane]), wide_all(rows->y[lane]), wide_all(rows->z[lane])}, offsets);
}

// For each of eight points, the nearest triangle that it lies over.
ALWAYS_INLINE wide_bits match_insides(const cone *to, wide3 offsets)
{
    wide_bits least = (wide_bits){0} + FAR_MATCH;
    for (size_t first = 0; first < to->count; first += WIDE_LANES) {
        const blade_block *block = &to->blocks[first / WIDE_LANES];
        for (size_t lane = 0, end = MIN(to->count - first, WIDE_LANES); lane < end; lane++) {
            wide u = row_times(&block->u_row, lane, offsets) + INSIDE_MARGIN;
            wide v = row_times(&block->v_row, lane, offsets) + INSIDE_MARGIN;
            wide height = row_times(&block->height_row, lane, offsets), rest = 1 + 3 * INSIDE_MARGIN - u - v;
            wide_bits outside = ((wide_bits)u | (wide_bits)v | (wide_bits)rest) & INT32_MIN;
            least = wide_unsigned_min(least, ((wide_bits)(height * height) & -MAX_FAN) | outside |
                                                 wide_bits_all(block->tags[lane]));
        }
    }
    return least;
}

ALWAYS_INLINE wide segment_distances(wide3 point, wide3 along)
{
    wide fraction = wide_clamp(wide3_dot(point, along) / (wide3_dot(along, along) + 1e-32F), 0, 1);
    wide3 offset = wide3_sub(point, wide3_scale(along, fraction));
    return wide3_dot(offset, offset);
}

// Lowers `match` to that of the triangle with the nearest edge.
static inline int32_t match_edges(const cone *to, lanes point, int32_t match)
{
    wide3 offset = wide3_all(point - to->apex);
    for (const blade_block *block = to->blocks; block < to->blocks + to->block_count; block++) {
        wide rim = segment_distances(wide3_sub(offset, block->next), wide3_sub(block->prior, block->next));
        wide spokes = wide_min(segment_distances(offset, block->next), segment_distances(offset, block->prior));
        int32_t own = wide_least_bits(((wide_bits)wide_min(rim, spokes) & DISTANCE_BITS) | (block->tags & INT32_MAX));
        match = MIN(match, own);
    }
    return match;
}

// Matches the listed points with triangles: the nearest, or one that is no farther than matters. Returns the greatest
// squared distance, or 0 if none exceeds `enough`. Both arrays are used in whole vectors, so the list must be padded.
static inline float cone_match(const cone *to, const lanes *points, const uint16_t *listed, uint32_t count,
                               float enough, int32_t *matches)
{
    float farthest = enough;
    for (uint32_t first = 0; first < count; first += WIDE_LANES) {
        wide3 offsets = wide3_sub(wide3_gather(points, (wide_rows){listed + first, 1}), wide3_all(to->apex));
        wide_bits found = match_insides(to, offsets);
        memcpy(matches + first, &found, sizeof found);
        wide_bits is_far = wide_less(wide_all(farthest), (wide)(found & DISTANCE_BITS));
        for (uint32_t far = wide_mask(is_far & ~wide_from_lane(count - first)); far; far &= far - 1) {
            uint32_t i = first + __builtin_ctz(far);
            if (match_squared_distance(matches[i]) > farthest)
                matches[i] = match_edges(to, points[listed[i]], matches[i]);
            farthest = MAX(farthest, match_squared_distance(matches[i]));
        }
    }
    return farthest > enough ? farthest : 0;
}
