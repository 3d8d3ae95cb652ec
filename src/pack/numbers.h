// How every kind of cluster turns its numbers into integers and back.
#pragma once

#include "pack/bits.h"
#include "pack/prediction.h"

// A cluster's kind is stored above its attribute flags.
enum { KIND_SHIFT = 4 };

// Writes the grid's step, after moving the values to a coarser grid if they all lie on one.
static inline void put_grid(bit_writer *bits, channel *values, uint32_t dimensions, uint32_t count, float step)
{
    uint32_t used_bits = 0;
    for (uint32_t axis = 0; axis < dimensions; axis++)
        for (uint32_t v = 0; v < count; v++)
            used_bits |= values[axis][v];
    int shift = used_bits ? __builtin_ctz(used_bits) : 0;
    put_bits(bits, ilogbf(step) + shift - MIN_GRID_EXPONENT, EXPONENT_BITS);
    for (uint32_t axis = 0; shift > 0 && axis < dimensions; axis++)
        for (uint32_t v = 0; v < count; v++)
            values[axis][v] = (uint32_t)((int32_t)values[axis][v] >> shift);
}

// 0 if it is out of range.
static inline float get_grid_step(bit_reader *bits)
{
    int exponent = (int)get_bits(bits, EXPONENT_BITS) + MIN_GRID_EXPONENT;
    return exponent <= MAX_GRID_EXPONENT ? ldexpf(1, exponent) : 0;
}

static inline float grid_value(uint32_t index, float step)
{
    return (float)(int32_t)index * step;
}

// From `width` bits for each coordinate to 16.
static inline uint32_t widen_normal(uint32_t pair, uint32_t width)
{
    float scale = (float)INT16_MAX / (float)normal_range(width);
    return normal_pair((uint32_t)lrintf((float)(int16_t)pair * scale),
                       (uint32_t)lrintf((float)(int16_t)(pair >> 16) * scale));
}

// Red and blue are stored less green, which they mostly follow.
static inline uint32_t color_part(uint32_t color, int part)
{
    return (color >> 8 * part & 0xff) + (part % 2 ? 0 : 256 - (color >> 8 & 0xff));
}

static inline uint32_t join_color(uint32_t red, uint32_t green, uint32_t blue, uint32_t alpha)
{
    return ((red + green) & 0xff) | (green & 0xff) << 8 | ((blue + green) & 0xff) << 16 | alpha << 24;
}
