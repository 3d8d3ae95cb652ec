// What shaders know of baked light. Centres are relative to the eye.
#ifndef MYRIAD_LIGHT_PROBE_LAYOUT_H
#define MYRIAD_LIGHT_PROBE_LAYOUT_H

#include "light/prefilter_layout.h"

#define VOLUME_LIMIT 16u
#define PROBE_LIMIT 64u

// A node's record is eight uvec4. It begins with the terms of harmonics.glsl, two words each: the irradiance over pi,
// and the share of it that would be the sky's in a white furnace. The number of planes follows. The last three uvec4
// hold the planes that wall in what the node sees, as half floats: from the node, in the volume's axes and spacings.
#define HARMONIC_TERMS 9u
#define NODE_PLANES 6u
#define NODE_RECORD_ROWS 8u
#define FIRST_PLANE_ROW 5u

SHARED_STRUCT(baked_box) {
    vec3 center, half_size;
    vec2 turn; // the cosine and sine of its rotation
    float blend;
};

SHARED_STRUCT(baked_volume) {
    uint64_t records;
    baked_box bounds;
    vec3 cell;
    float spacing;
    uint32_t counts[3];
};

#define PROBE_SPHERE 1u
#define PROBE_DISTANT 2u

SHARED_STRUCT(baked_probe) {
    radiance_map map;
    baked_box bounds;
    vec3 offset;    // of its point of view from its centre
    uint32_t flags; // PROBE_
    uint32_t padding;
};

#endif
