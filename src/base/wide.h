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

// Where a vector takes two registers, GCC would fill and shuffle it one number at a time, through memory. So these are
// written for each half, unless there is a clone for which whole vectors are quicker.
#if HAS_HOT_CLONES
ALWAYS_INLINE lane_bits wide_half(wide_bits a, int half)
{
    return half ? __builtin_shufflevector(a, a, 4, 5, 6, 7) : __builtin_shufflevector(a, a, 0, 1, 2, 3);
}

ALWAYS_INLINE wide wide_join(lanes low, lanes high)
{
    return __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7);
}

ALWAYS_INLINE wide_bits wide_bits_all(int32_t value)
{
    return value + (wide_bits){0};
}

// Without the sum, GCC would insert the value into one lane after another.
ALWAYS_INLINE wide wide_all(float value)
{
    return value + (wide){0};
}

#define LOW_LANE(lane) ((lane) % 4 + (lane) / 4 * WIDE_LANES)
// In each half, picks four of the eight lanes that `a` and `b` have there.
#define SHUFFLE_HALVES(a, b, i, j, k, l)                                                                               \
    __builtin_shufflevector(a, b, LOW_LANE(i), LOW_LANE(j), LOW_LANE(k), LOW_LANE(l), LOW_LANE(i) + 4,                 \
                            LOW_LANE(j) + 4, LOW_LANE(k) + 4, LOW_LANE(l) + 4)
#else
typedef union wide_halves {
    lanes halves[2];
    wide whole;
} wide_halves;

ALWAYS_INLINE lane_bits wide_half(wide_bits a, int half)
{
    return (lane_bits)(wide_halves){.whole = (wide)a}.halves[half];
}

ALWAYS_INLINE wide wide_join(lanes low, lanes high)
{
    return (wide_halves){{low, high}}.whole;
}

ALWAYS_INLINE wide_bits wide_bits_all(int32_t value)
{
    lane_bits half = {value, value, value, value};
    return (wide_bits)wide_join((lanes)half, (lanes)half);
}

// The sum turns -0 into 0 as the other one does, so that both give the same packs.
ALWAYS_INLINE wide wide_all(float value)
{
    lanes half = lanes_all(value + 0);
    return wide_join(half, half);
}

#define SHUFFLE_HALF(a, b, half, ...)                                                                                  \
    (lanes) __builtin_shufflevector(wide_half((wide_bits)(a), half), wide_half((wide_bits)(b), half), __VA_ARGS__)
#define SHUFFLE_HALVES(a, b, ...) wide_join(SHUFFLE_HALF(a, b, 0, __VA_ARGS__), SHUFFLE_HALF(a, b, 1, __VA_ARGS__))
#endif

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
    return (wide_bits_all((int32_t)first - 1) - LANE_NUMBERS) >> 31;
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
    wide xy_first = SHUFFLE_HALVES(from[0], from[1], 0, 4, 1, 5);
    wide xy_last = SHUFFLE_HALVES(from[2], from[3], 0, 4, 1, 5);
    wide zw_first = SHUFFLE_HALVES(from[0], from[1], 2, 6, 3, 7);
    wide zw_last = SHUFFLE_HALVES(from[2], from[3], 2, 6, 3, 7);
    to[0] = SHUFFLE_HALVES(xy_first, xy_last, 0, 1, 4, 5);
    to[1] = SHUFFLE_HALVES(xy_first, xy_last, 2, 3, 6, 7);
    to[2] = SHUFFLE_HALVES(zw_first, zw_last, 0, 1, 4, 5);
    to[3] = SHUFFLE_HALVES(zw_first, zw_last, 2, 3, 6, 7);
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
        wide_join(table[rows.first[i * rows.spacing] * stride], table[rows.first[(i + 4) * rows.spacing] * stride]);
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
