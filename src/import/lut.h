// Tables that grade colours.
#pragma once

#include "base/maths.h"
#include "myriad/effects.h"

typedef struct lut_table {
    uint32_t size;  // entries along each axis; 0 if there is no such table
    vec3 low, high; // the colours that its first and last entries stand for
} lut_table;

// A colour goes through the curves, then through the cube.
struct myr_lut {
    lut_table curves, cube;
    vec3 *colors;  // the curves', then the cube's, with red changing fastest and blue slowest
    uint64_t hash; // of all the above
};

static inline size_t lut_color_count(const myr_lut *lut)
{
    return lut->curves.size + (size_t)lut->cube.size * lut->cube.size * lut->cube.size;
}
