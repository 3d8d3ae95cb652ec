// What shaders know of the sun's shadow maps.
#ifndef MYRIAD_LIGHT_SHADOW_LAYOUT_H
#define MYRIAD_LIGHT_SHADOW_LAYOUT_H

#include "base/shared.h"

#define CASCADE_LIMIT 5u

// The specialisation constant of shadow.glsl.
#define SHADOWS_CAST 1u
#define SHADOWS_SOFTEN 2u // with the distance from their casters

SHARED_STRUCT(shadow_cascade) {
    // From a position relative to the eye to the map's column, its row and the height towards the sun, all in texels.
    vec4 rows[3];
    uint64_t map;
    uint32_t side;
    float depth_per_texel; // from a height to what the map stores
    float top;             // the height above which there is no caster
    float widest_penumbra; // as a radius in texels
    float blend_from, end; // distances along the view, between which it gives way to the next
};

SHARED_STRUCT(shadow_values) {
    shadow_cascade cascades[CASCADE_LIMIT];
    vec3 forward; // of the view that they were planned for
    float start;  // of the first cascade, along it
    uint32_t cascade_count;
    float spread;    // the tangent of the sun's angular radius
    float lod_error; // of the casters, in texels
    uint32_t padding;
};

#endif
