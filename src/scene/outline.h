// How far a scene reaches in given directions, for framing it and standing it on a floor.
#pragma once

#include "scene/state.h"

enum { OUTLINE_SIDES = 4 };

typedef struct outline {
    dvec3 center;                    // reaches are measured from here
    dvec3 directions[OUTLINE_SIDES]; // of any length
    double reaches[OUTLINE_SIDES];   // the largest dot product of a point with each direction
} outline;

void outline_clear(outline *sides);

// Includes the ball of `radius` about `point`.
void outline_include(outline *sides, dvec3 point, double radius);

void outline_include_box(outline *sides, const myr_transform *transform, box bounds);

// Pulls reaches that cover the scene in to its surfaces, as far as a few pages of its coarse levels tell.
void outline_tighten(outline *sides, const myr_scene *scene);

// The lowest that the scene's surfaces come. The drawable's `bounds` reach lower if an instance is tilted or moves.
double outline_lowest(const myr_scene *scene, box bounds);
