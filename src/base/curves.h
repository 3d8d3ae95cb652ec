// Functions of one number that GLSL has and C lacks.
#pragma once

#include "base/maths.h"

// `from` may be above `to`.
static inline double smoothstep(double from, double to, double value)
{
    double t = CLAMP((value - from) / (to - from), 0.0, 1.0);
    return t * t * (3 - 2 * t);
}

// 0 for what is not finite.
static inline float fract(double value)
{
    return isfinite(value) ? (float)(value - floor(value)) : 0;
}
