// What shaders know of point and spot lamps.
#ifndef MYRIAD_LIGHT_LAMP_LAYOUT_H
#define MYRIAD_LIGHT_LAMP_LAYOUT_H

#include "light/binning_layout.h"

// The flags of LAMP_CONSTANT.
#define LAMPS_PRESENT 1u
#define LAMPS_SHADOWED 2u
#define LAMPS_DIRECTIONAL 4u

#define LAMP_GROUP_SIZE 64u

// Their product is in 65,536ths of a change, so the flicker has no seam where it wraps.
#define FLICKER_TICKS_PER_SECOND 1024u
#define FLICKER_RATE_STEPS 64u

#define LAMP_FACES 6u
#define LAMP_MAP_MARGIN 5.0F // texels around a face, for the filter and its bias
#define LAMP_MAP_ERROR 1.0F  // texels by which a caster's level of detail may be off
#define LAMP_MAP_SIDE_BITS 15u

// A lamp as it is shaded in one frame. A directional one is unbounded.
SHARED_STRUCT(lit_lamp) {
    bounded_item bounds;
    vec3 intensity;
    float cone_scale; // 1 over the difference between the cosines of the inner and the outer angle
    float source_radius;
    float softness;  // 1 squares the window at the end of its range
    uint32_t caster; // its place among the shadows, or NO_INDEX
    uint32_t padding;
};

// A lamp as it is uploaded. Its centre is in world coordinates, and its range for an exposure of 1 if it is soft.
SHARED_STRUCT(stored_lamp) {
    lit_lamp lit;
    vec3 fine_center; // what rounding took from the centre
    float flicker;
    uint32_t flicker_rate, seed;
    uint32_t padding[2];
};

SHARED_STRUCT(lamp_parameters) {
    vec3 eye, fine_eye;
    uint32_t count, ticks;
    float soft_range_scale;
};

// A cube about the world's axes, or for a narrow spot one face along its own.
SHARED_STRUCT(lamp_shadow) {
    // Where each map starts in the pool, in texels, plus the base-2 logarithm of its side in LAMP_MAP_SIDE_BITS; or 0.
    uint32_t maps[LAMP_FACES];
    float near;
    float tangent; // of the angle from a face's axis to its side
    vec3 right;    // of a lone face; zero for a cube
    uint32_t padding;
};

SHARED_STRUCT(lamp_values) {
    uint64_t items, shadows, maps;
};

#endif
