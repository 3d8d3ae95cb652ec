// Eight floats at a time: one register in a function with HOT_CLONES, and two elsewhere.
//
// GCC compares such vectors one number at a time where they take two registers, so nothing here compares them whole.
// The clones would pass them in different ways, so a function that takes or returns one must be ALWAYS_INLINE.
#pragma once

#include "base/lanes.h"

#include <string.h>

enum { WIDE_LANES = 8 };

typedef float wide __attribute__((vector_size(4 * WIDE_LANES)));
typedef int32_t wide_bits __attribute__((vector_size(4 * WIDE_LANES)));

#define LANE_NUMBERS ((wide_bits){0, 1, 2, 3, 4, 5, 6, 7})

// Without the sum, GCC would insert the value into one lane after another.
ALWAYS_INLINE wide wide_all(float value)
{
    return value + (wide){0};
}

ALWAYS_INLINE wide wide_load(const float values[WIDE_LANES])
{
    wide loaded;
    memcpy(&loaded, values, sizeof loaded);
    return loaded;
}

// All ones in each lane whose sign bit is set.
ALWAYS_INLINE wide_bits wide_negative(wide a)
{
    return (wide_bits)a >> 31;
}

// One of the two must be finite: the sign of a NaN differs between processors.
ALWAYS_INLINE wide_bits wide_less(wide a, wide b)
{
    return wide_negative(a - b);
}

// All ones in the lanes from `first` on.
ALWAYS_INLINE wide_bits wide_from_lane(uint32_t first)
{
    return ((int32_t)first - 1 - LANE_NUMBERS) >> 31;
}

ALWAYS_INLINE wide wide_select(wide_bits chosen, wide a, wide b)
{
    return (wide)((chosen & (wide_bits)a) | (~chosen & (wide_bits)b));
}

// Byte `place` of each word, counting from the lowest.
ALWAYS_INLINE wide wide_from_bytes(wide_bits words, uint32_t place)
{
    return __builtin_convertvector(words >> 8 * place & 255, wide);
}

// The whole part of each number, which is not negative, moved up by `places` bits.
ALWAYS_INLINE wide_bits wide_to_field(wide a, uint32_t places)
{
    typedef uint32_t words __attribute__((vector_size(sizeof a)));
    return (wide_bits)((words) __builtin_convertvector(a, wide_bits) << places);
}

ALWAYS_INLINE wide wide_abs(wide a)
{
    return (wide)((wide_bits)a & INT32_MAX);
}

ALWAYS_INLINE wide wide_sqrt(wide a)
{
    wide roots;
    for (int i = 0; i < WIDE_LANES; i++)
        roots[i] = sqrtf(a[i]);
    return roots;
}

// `b` where either is not a number.
ALWAYS_INLINE wide wide_min(wide a, wide b)
{
    wide least;
    for (int i = 0; i < WIDE_LANES; i++)
        least[i] = MIN(a[i], b[i]);
    return least;
}

ALWAYS_INLINE wide wide_max(wide a, wide b)
{
    wide most;
    for (int i = 0; i < WIDE_LANES; i++)
        most[i] = MAX(a[i], b[i]);
    return most;
}

ALWAYS_INLINE wide_bits wide_unsigned_min(wide_bits a, wide_bits b)
{
    wide_bits least;
    for (int i = 0; i < WIDE_LANES; i++)
        least[i] = (int32_t)MIN((uint32_t)a[i], (uint32_t)b[i]);
    return least;
}

ALWAYS_INLINE wide wide_clamp(wide a, float low, float high)
{
    return wide_min(wide_max(a, wide_all(low)), wide_all(high));
}

ALWAYS_INLINE lane_bits wide_half(wide_bits a, int half)
{
    return half ? __builtin_shufflevector(a, a, 4, 5, 6, 7) : __builtin_shufflevector(a, a, 0, 1, 2, 3);
}

// Bit i is set if lane i is.
ALWAYS_INLINE uint32_t wide_mask(wide_bits a)
{
    return lanes_mask(wide_half(a, 0)) | lanes_mask(wide_half(a, 1)) << 4;
}

ALWAYS_INLINE bool wide_any(wide_bits a)
{
    return lanes_mask(wide_half(a, 0) | wide_half(a, 1));
}

ALWAYS_INLINE float wide_sum(wide a)
{
    return lanes_sum((lanes)wide_half((wide_bits)a, 0) + (lanes)wide_half((wide_bits)a, 1));
}

// Floats that are not negative have the order of their bits, with NaN last.
ALWAYS_INLINE int32_t wide_least_bits(wide_bits a)
{
    lane_bits least = lane_bits_min(wide_half(a, 0), wide_half(a, 1));
    least = lane_bits_min(least, __builtin_shufflevector(least, least, 2, 3, 0, 1));
    return lane_bits_min(least, __builtin_shufflevector(least, least, 1, 0, 3, 2))[0];
}

// Turns four vectors of four numbers into those of their first, second, third and last, in each half.
ALWAYS_INLINE void wide_transpose(const wide from[4], wide to[4])
{
    wide xy_first = __builtin_shufflevector(from[0], from[1], 0, 8, 1, 9, 4, 12, 5, 13);
    wide xy_last = __builtin_shufflevector(from[2], from[3], 0, 8, 1, 9, 4, 12, 5, 13);
    wide zw_first = __builtin_shufflevector(from[0], from[1], 2, 10, 3, 11, 6, 14, 7, 15);
    wide zw_last = __builtin_shufflevector(from[2], from[3], 2, 10, 3, 11, 6, 14, 7, 15);
    to[0] = __builtin_shufflevector(xy_first, xy_last, 0, 1, 8, 9, 4, 5, 12, 13);
    to[1] = __builtin_shufflevector(xy_first, xy_last, 2, 3, 10, 11, 6, 7, 14, 15);
    to[2] = __builtin_shufflevector(zw_first, zw_last, 0, 1, 8, 9, 4, 5, 12, 13);
    to[3] = __builtin_shufflevector(zw_first, zw_last, 2, 3, 10, 11, 6, 7, 14, 15);
}

// Eight row numbers, each `spacing` after the last, as they are in an array of structs.
typedef struct wide_rows {
    const uint16_t *first;
    size_t spacing;
} wide_rows;

#define CONSECUTIVE_ROWS ((wide_rows){(const uint16_t[]){0, 1, 2, 3, 4, 5, 6, 7}, 1})

// Lane i of `columns[c]` is number c of row i. The table's rows are `stride` apart.
ALWAYS_INLINE void wide_gather(const lanes *table, wide_rows rows, size_t stride, wide columns[4])
{
    wide pairs[4];
    UNROLL for (size_t i = 0; i < 4; i++) pairs[i] =
        __builtin_shufflevector(table[rows.first[i * rows.spacing] * stride],
                                table[rows.first[(i + 4) * rows.spacing] * stride], 0, 1, 2, 3, 4, 5, 6, 7);
    wide_transpose(pairs, columns);
}

// The reverse, to consecutive rows.
ALWAYS_INLINE void wide_scatter(const wide columns[4], lanes *table, size_t stride)
{
    wide pairs[4];
    wide_transpose(columns, pairs);
    UNROLL for (size_t i = 0; i < 4; i++)
    {
        table[i * stride] = (lanes)wide_half((wide_bits)pairs[i], 0);
        table[(i + 4) * stride] = (lanes)wide_half((wide_bits)pairs[i], 1);
    }
}

// Eight vectors, one to a lane.
typedef struct wide3 {
    wide x, y, z;
} wide3;

ALWAYS_INLINE wide3 wide3_all(lanes a)
{
    return (wide3){wide_all(a[0]), wide_all(a[1]), wide_all(a[2])};
}

ALWAYS_INLINE wide3 wide3_gather(const lanes *points, wide_rows rows)
{
    wide columns[4];
    wide_gather(points, rows, 1, columns);
    return (wide3){columns[0], columns[1], columns[2]};
}

ALWAYS_INLINE wide3 wide3_add(wide3 a, wide3 b)
{
    return (wide3){a.x + b.x, a.y + b.y, a.z + b.z};
}

ALWAYS_INLINE wide3 wide3_sub(wide3 a, wide3 b)
{
    return (wide3){a.x - b.x, a.y - b.y, a.z - b.z};
}

ALWAYS_INLINE wide3 wide3_scale(wide3 a, wide factor)
{
    return (wide3){a.x * factor, a.y * factor, a.z * factor};
}

ALWAYS_INLINE wide wide3_dot(wide3 a, wide3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

ALWAYS_INLINE wide3 wide3_cross(wide3 a, wide3 b)
{
    return (wide3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
