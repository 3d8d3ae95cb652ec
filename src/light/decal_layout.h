// What the decal pass shares with the host.
#ifndef MYRIAD_LIGHT_DECAL_LAYOUT_H
#define MYRIAD_LIGHT_DECAL_LAYOUT_H

#include "geometry/paint_layout.h"
#include "light/binning_layout.h"

// Changes only with the decal.
SHARED_STRUCT(stored_decal) {
    vec3 to_cube[3]; // rows, for an offset from its centre
    vec2 taper;
    vec3 facing;
    float faded_cosine, angle_sharpness, depth_sharpness;
    vec4 area; // a corner and a size
    float opacity, color_opacity, normal_opacity, finish_opacity, flatten;
    stored_paint paint;
};

// One that is in view.
SHARED_STRUCT(seen_decal) {
    bounded_item bounds;
    uint32_t slot;
    vec3 emissive; // times the exposure
};

#endif
