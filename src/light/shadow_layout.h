// What shaders know of the sun's shadow maps.
#ifndef MYRIAD_LIGHT_SHADOW_LAYOUT_H
#define MYRIAD_LIGHT_SHADOW_LAYOUT_H

#include "base/shared.h"

#define CASCADE_LIMIT 5u
#define SHADOW_SIDE 2048u
#define SHADOW_ERROR 1.0F // texels by which a caster's level of detail may be off
#define NO_CASTER 1e30F

SHARED_STRUCT(shadow_cascade) {
    // From a position relative to the eye to the map's column, its row and the depth along the light, all in texels.
    vec4 rows[3];
};

SHARED_STRUCT(shadow_values) {
    uint64_t maps;
    shadow_cascade cascades[CASCADE_LIMIT];
    uint32_t cascade_count, padding;
};

SHARED_STRUCT(shadow_parameters) {
    uint32_t cascade;
    float texels_per_depth, texels_at_depth_zero;
};

#endif
