// Averaging vertex colours. Squares are near enough to linear light for a mean of similar colours.
#pragma once

#include "base/maths.h"

// Alpha is already linear.
static inline vec4 color_to_squares(uint32_t color)
{
    float red = (float)(color & 0xff), green = (float)(color >> 8 & 0xff), blue = (float)(color >> 16 & 0xff);
    return (vec4){red * red, green * green, blue * blue, (float)(color >> 24)};
}

static inline uint32_t color_from_squares(vec4 color)
{
    return (uint32_t)(lrintf(sqrtf(color.x)) | lrintf(sqrtf(color.y)) << 8 | lrintf(sqrtf(color.z)) << 16 |
                      lrintf(color.w) << 24);
}
