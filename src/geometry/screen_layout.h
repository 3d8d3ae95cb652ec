// What the passes that work on a tile's pixels share with the host.
#ifndef MYRIAD_GEOMETRY_SCREEN_LAYOUT_H
#define MYRIAD_GEOMETRY_SCREEN_LAYOUT_H

#include "base/shared.h"

#define SCREEN_GROUP_SIDE 8u
#define NO_SURFACE 1e30F // as a distance

// The views, in the order of their names in screen.c.
#define SHOW_FINAL 0u
#define SHOW_ALBEDO 1u
#define SHOW_NORMAL 2u
#define SHOW_DEPTH 3u
#define SHOW_INSTANCES 4u
#define SHOW_CLUSTERS 5u
#define SHOW_TRIANGLES 6u
#define SHOW_LOD 7u
#define SHOW_METALLIC 8u
#define SHOW_ROUGHNESS 9u
#define SHOW_EMISSION 10u
#define SHOW_MOTION 11u
#define SHOW_MATERIAL_TILES 12u
#define SHOW_DECALS 13u
#define SHOW_OCCLUSION 14u
// These need the lights.
#define SHOW_LAMPS 15u
#define SHOW_SHADOW 16u
#define SHOW_CASCADES 17u
#define SHOW_IRRADIANCE 18u
#define SHOW_REFLECTIONS 19u
#define SHOW_LAYERS 20u
#define SHOW_SKY 21u
#define SHOW_CLOUDS 22u
#define SHOW_FOG 23u
// These need the whole lit frame.
#define SHOW_RADIANCE 24u
#define SHOW_FOCUS 25u
#define SHOW_BLOOM 26u
#define SHOW_PARTICLES 27u
#define SHOW_PARTICLE_TILES 28u

// How show_buffer reads an item.
#define ITEM_FLOAT 0u
#define ITEM_COUNT 1u // a word, as a heat map

SHARED_STRUCT(shown_buffer) {
    uint32_t item;   // ITEM_
    uint32_t shift;  // an item stands for 2^shift pixels a side
    uint32_t stride; // words from one item to the next
    float scale;     // brings the values to between 0 and 1
};

#endif
