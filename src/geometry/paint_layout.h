// Layers, and the paint that they and decals put on a surface, as shaders read them.
#ifndef MYRIAD_GEOMETRY_PAINT_LAYOUT_H
#define MYRIAD_GEOMETRY_PAINT_LAYOUT_H

#include "base/shared.h"

SHARED_STRUCT(stored_paint) {
    vec3 color;
    float metallic, roughness, normal_scale;
    uint32_t color_image, finish_image, normal_image; // NO_INDEX for none
    uint32_t red_image;                               // a layer's height, or a decal's mask
};

#define STACK_LAYERS 8u
#define PATTERN_PERIOD 128 // repeats of a texture or cells of noise, after which all of a pattern repeats

// From a place in the scene to one in a pattern, in periods: (high + low) * (place - origin) + phase. `high` has few
// enough bits for exact products.
SHARED_STRUCT(pattern_scale) {
    float high, low;
    vec3 phase;
};

// Holds between `low` and `high`, and fades over 1 / sharpness around each.
SHARED_STRUCT(layer_rule) {
    float low, high, sharpness;
};

#define PROJECT_TRIPLANAR 0u
#define PROJECT_TOP 1u
#define PROJECT_UV 2u

SHARED_STRUCT(stored_layer) {
    uint32_t mask;              // as myr_layer_mask
    layer_rule slope, altitude; // in degrees, and from the scene's origin
    pattern_scale patches;      // 0 for none
    float patch_share, opacity, height_blend, tint;
    uint32_t projection, hides_tiling;
    pattern_scale tiles;
    stored_paint paint;
};

SHARED_STRUCT(layer_stack) {
    uint32_t count, by_weight;
    uint32_t mask_images[2];
    vec2 mask_corner, mask_scale; // from the scene's origin; a scale of 0 takes the mesh's coordinates
    stored_layer layers[STACK_LAYERS];
};

#endif
