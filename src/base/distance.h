// Distances between a point and a box.
#pragma once

#include "base/maths.h"

// To its nearest point; 0 inside it.
static inline double distance_to_box(dvec3 point, box bounds)
{
    return dvec3_length(dvec3_sub(point, dvec3_min(dvec3_max(point, bounds.min), bounds.max)));
}

// To its farthest corner.
static inline double distance_across_box(dvec3 point, box bounds)
{
    return dvec3_length(dvec3_max(dvec3_sub(bounds.max, point), dvec3_sub(point, bounds.min)));
}
