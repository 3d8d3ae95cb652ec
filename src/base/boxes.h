// Making, growing and measuring boxes.
#pragma once

#include "base/maths.h"

// `extent` is half its size.
static inline box box_around(vec3 center, vec3 extent)
{
    return (box){dvec3_sub(dvec3_from(center), dvec3_from(extent)), dvec3_add(dvec3_from(center), dvec3_from(extent))};
}

// Around every sum of a point of one and a point of the other.
static inline box box_sum(box a, box b)
{
    return (box){dvec3_add(a.min, b.min), dvec3_add(a.max, b.max)};
}

static inline box box_widen(box a, double margin)
{
    return box_sum(a, (box){{-margin, -margin, -margin}, {margin, margin, margin}});
}

static inline double box_diagonal(box a)
{
    return dvec3_length(box_size(a));
}
