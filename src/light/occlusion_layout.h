// What the passes of ambient occlusion share with the host. They work on texels, which stand for 2x2 pixels.
#ifndef MYRIAD_LIGHT_OCCLUSION_LAYOUT_H
#define MYRIAD_LIGHT_OCCLUSION_LAYOUT_H

#include "base/shared.h"

SHARED_STRUCT(occlusion_parameters) {
    uint64_t unsettled; // see unsettled_address
    uvec2 corner;       // which of its pixels a texel looks at
    uint32_t turn;      // varies the directions and the steps
    uint32_t slices, steps;
    float radius, radius_pixels; // in the scene's units, or in widths of a pixel; the other is 0
    float search_pixels;         // the longest step across the screen
    float strength;
    uint32_t has_history, padding;
};

#endif
