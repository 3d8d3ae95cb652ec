// What the host and the shaders of particles agree on.
//
// A particle is two vec4 in two arrays: its position and age, and its velocity and tag. Positions are measured from the
// emitter's anchor, and ages in steps. An emitter's slots form a ring, which births enter at one end and leave at the
// other once they and their descendants must be dead. A sub-emitter has a fixed run of slots for each of its parent's.
// So no slot depends on the timing of an atomic, and there is always one for a birth.
#ifndef MYRIAD_PARTICLES_LAYOUT_H
#define MYRIAD_PARTICLES_LAYOUT_H

#include "base/shared.h"
#include "compute/layout.h"

#ifdef VULKAN
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#endif

#define EMITTER_ITEMS 8u
#define AGE_TICKS 1024.0F   // in a step. Ages are whole ticks, so they add up exactly
#define NO_PARTICLE (-1.0F) // as an age
#define FOR_EVER 1e30F      // as a lifetime

#define TAG_ID 0x3fffffffu
#define TAG_HAS_HIT 0x40000000u
#define TAG_FIRST_HIT_NOW 0x80000000u

// As in myriad/particles.h.
#define EMIT_POINT 0u
#define EMIT_SPHERE 1u
#define EMIT_BOX 2u
#define EMIT_CONE 3u
#define EMIT_MESH 4u
#define ON_DEATH 0u
#define ON_COLLISION 1u
#define ON_LIFE 2u
#define BLEND_ADDITIVE 0u
#define BLEND_ALPHA 1u
#define BLEND_PREMULTIPLIED 2u

// Specialisation constant 0, so that an emitter pays only for what it has.
#define PARTICLES_STEP 0x1u
#define PARTICLES_DRAW 0x2u
#define PARTICLES_CHILD 0x4u
#define PARTICLES_MORTAL 0x8u
#define PARTICLES_NOISE 0x10u
#define PARTICLES_COLLIDE 0x20u
#define PARTICLES_SCENE_DEPTH 0x40u
#define PARTICLES_LIFE 0x80u
#define PARTICLES_LIT 0x100u
#define PARTICLES_FOGGED 0x200u
#define PARTICLES_SORTED 0x400u
#define PARTICLES_VARIED 0x800u // in size or tint
// These also shape the sprites.
#define SPRITES_TEXTURED 0x1000u
#define SPRITES_FLIP 0x2000u
#define SPRITES_TURN 0x4000u
#define SPRITES_SHADED 0x8000u
#define SPRITES_MEET_SURFACES 0x10000u
#define SPRITES_IN_AIR 0x20000u
#define SPRITE_FEATURES 0x3f000u

#define NOISE_PERIOD 256u // cells
#define COLLISION_MAP_SIDE 512u

SHARED_STRUCT(stored_attractor) {
    vec3 position;
    float strength, least, softening_squared;
};

SHARED_STRUCT(stored_vortex) {
    vec3 position, axis;
    float strength, pull, inverse_radius;
};

SHARED_STRUCT(stored_collider) {
    vec3 position, normal;
    float radius;
};

// A curve is the sum of ramps, each of which rises from 0 to `rise` after `start`.
SHARED_STRUCT(curve_ramp) {
    float start, inverse_span;
    vec4 rise;
};

SHARED_STRUCT(particle_lifetimes) {
    vec2 steps;
    uint32_t seed, dies_on_collision;
};

SHARED_STRUCT(emitter_values) {
    uint64_t triangles, collision_maps, species_colors;
    particle_lifetimes own, parent;
    float dt;
    uint32_t triangle_count;

    uint32_t shape, trigger, slots_per_parent;
    float trail_rate; // births a step
    vec3 axes[3], extent;
    float hollow, radius_power, twist, spread, inherit, orbit;
    vec2 speed;

    vec3 gravity, wind;
    float drag, noise, noise_frequency;
    uint32_t attractor_count, vortex_count, collider_count;
    stored_attractor attractors[EMITTER_ITEMS];
    stored_vortex vortices[EMITTER_ITEMS];
    stored_collider colliders[EMITTER_ITEMS];
    vec3 maps_center;
    float maps_reach, bounce, friction;

    vec3 anchor; // from the eye
    float near, exposure;
    float lag; // the share of a step by which the picture is behind the particles
    uint32_t blend, image, size_in_pixels, random_frame, is_shadowed, lamp_count;
    float frame_rate, frame_side; // the side in texels
    vec2 size, rotation, spin;
    float aspect, stretch, sharpness;
    vec4 color;
    vec3 tint;
    uint32_t size_ramp_count, color_ramp_count;
    curve_ramp size_ramps[EMITTER_ITEMS], color_ramps[EMITTER_ITEMS];
};

// One pass over an emitter's slots.
SHARED_STRUCT(particle_pass) {
    uint64_t places, motions, parent_places, parent_motions;
    uint64_t sprites;
    uint32_t first, count, capacity; // the ring's slots in use
    uint32_t old_count;              // of those, the ones that the step does not find empty
    // Of the births, the first `streamed` are spread over the step.
    uint32_t first_id, streamed;
    float first_age, age_gap;
    vec3 from, to; // where the emitter is at the step's ends
    float noise_time;
    uint32_t work;   // PARTICLES_STEP and PARTICLES_DRAW: one kernel for both gives the same bits either way
    uint32_t steps;  // several only if nothing is born or dies in them
    uint32_t rounds; // slots for each invocation
    uint32_t first_sprite, sprite_capacity;
    uint32_t has_keys;
};

// A sprite's `image` is an index in the texture table, then these.
#define NO_IMAGE 0xffffu
#define IMAGE_COLUMNS_SHIFT 16u // less 1, in 6 bits
#define IMAGE_ROWS_SHIFT 22u
#define IMAGE_IS_PREMULTIPLIED 0x10000000u
#define IMAGE_IN_AIR 0x20000000u

#define SPRITE_BYTES 64u
#define DIRECT_SIDE 16u     // pixels; an additive sprite that is larger goes to the tiles
#define SEGMENT_PAIRS 1024u // of a tile's list, for one group

// What the pass that finishes the layer does.
#define LAYER_IS_ORDERED 1u // tiles have left their segments' light
#define LAYER_IS_KEPT 2u
#define LAYER_IS_RECALLED 4u
#define LAYER_IS_TRACKED 8u // for temporal antialiasing
#define LAYER_HAS_BINS 16u
#define LAYER_HAS_PLANES 32u

SHARED_STRUCT(layer_parameters) {
    uint64_t sprites;
    uint64_t report, last_light; // only the layer's pass touches these
    uint32_t sprite_capacity, pair_capacity;
    uint32_t columns, tile_count;
    uvec2 kept_first, kept_size; // in the tile
};

#endif
