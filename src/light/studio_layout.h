// What the studio's shaders share with the host.
#ifndef MYRIAD_LIGHT_STUDIO_LAYOUT_H
#define MYRIAD_LIGHT_STUDIO_LAYOUT_H

#include "base/shared.h"

// Towards the key light, in the camera's axes: x right, y up, z towards the viewer.
#define KEY_DIRECTION -0.58, 0.68, 0.45
#define KEY_RADIUS 0.2F // radians

// The backdrop with the floor on it, stretched over the picture.
#define BACKDROP_WIDTH 512u
#define BACKDROP_HEIGHT 384u

#define HEIGHT_MAP_SIDE 256u
#define FLOOR_PATTERN 3u // texels a side that sample in different directions, and are then averaged

// The floor under the scene. Its map is finest under the scene's box and reaches far beyond it. A texel holds the
// shares of the room's and the key's light that arrive, as two 16-bit fractions.
SHARED_STRUCT(studio_floor) {
    vec3 center;    // of the box's underside, from the eye
    uint32_t side;  // of the map
    vec2 half_size; // of the box, in x and z
    float height;   // of the box
    float reach;    // of the map, beyond the box
};

SHARED_STRUCT(floor_parameters) {
    studio_floor floor;
    vec3 to_key;
    // The ray through a place in the picture, from (-1, -1) to (1, 1), starts at the eye plus `across` times it if the
    // view is orthographic, and else leans that way.
    vec3 forward, across[2];
    uint32_t orthographic;
};

#endif
