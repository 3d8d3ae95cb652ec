// What moves, bends and fades instances, as the scene keeps it and shaders read it. An instance names an actor, which
// names a pose; number 0 of either does nothing.
#ifndef MYRIAD_SCENE_MOTION_LAYOUT_H
#define MYRIAD_SCENE_MOTION_LAYOUT_H

#include "import/deformation.h"

// The kinds of a pose. They are also bits of the geometry shaders' features.
#define FEATURE_SKINS 0x10000u
#define FEATURE_MORPHS 0x20000u
#define FEATURE_FRAMES 0x40000u
#define FEATURE_SWAY 0x80000u
#define FEATURE_FADING 0x100000u
#define FEATURES_FROM_TABLES (FEATURE_SKINS | FEATURE_MORPHS | FEATURE_FRAMES)
#define FEATURES_THAT_BEND (FEATURES_FROM_TABLES | FEATURE_SWAY)

// Loops are counted in integers, whose products wrap exactly, so that they stay smooth however late it is.
#define TICK_BITS 16 // a tick is 2^-16 seconds
#define RATE_BITS 24 // a rate is in 2^-24 laps a second

#define FADE_BAND 0.25F // the share of the fade distance over which opacity falls

// Instances share an actor until they move or keep their own time.
SHARED_STRUCT(actor) {
    uint32_t pose_index;
    uint32_t phase; // of a vertex animation at time 0, in 2^-32 laps
    int32_t rate;
    uint32_t padding;
};

// An actor in a renderer's last frame.
SHARED_STRUCT(actor_past) {
    vec4 shift[3]; // the transform then, less the transform now
    uint32_t pose_index, phase;
    int32_t rate;
    uint32_t frame; // it holds in this frame only, so what has stopped needs no upload
};

// The shape of one placed mesh, in the coordinates of its clusters.
SHARED_STRUCT(mesh_pose) {
    vec3 center; // of the box around it before the wind, to which shaders clamp its vertices
    uint32_t kinds;
    vec3 extent;
    float fade_distance;
    vec3 shift_center; // of the box around its vertices' displacements before the wind
    float reach;       // none is longer
    vec3 shift_extent;
    float stretch; // no error of simplification grows by more
    // Simplifying a flat part loses nothing until it bends. This times a group's squared radius estimates what it then
    // loses.
    float flex;
    uint32_t vertex_count, influence_sets, frame_count;
    uint32_t first_influence, first_delta; // in the tables of all models, laid end to end
    uint32_t first_row; // three for each joint, then (target, weight) for each morph target that has weight
    uint32_t joint_count, weight_count;
    uint32_t birth; // the revision of the poses at which it took on its present job
    int32_t sway_rate;
    float bend_share; // how far a gale moves the top, in heights of the model
    vec4 to_plant[3]; // to the model, measured in heights from the middle of its base
    vec3 root;        // that middle
    float bend, flutter;
    float sway_reach; // a gale moves no vertex farther
    uint32_t padding[2];
};

SHARED_STRUCT(motion_moment) {
    uint64_t poses, rows; // addresses
    uint64_t ticks;
    uint32_t pose_revision;
    float wind_strength;
    vec3 wind_direction;
    float gusts;
    vec4 waves[3]; // from a place to the phase, in laps, of gust fronts, eddies and a plant's own swing
};

#define MOMENT_NOW 0
#define MOMENT_BEFORE 1 // the renderer's last frame

SHARED_STRUCT(motion_view) {
    motion_moment moments[2];
    uint64_t actors, pasts, influences, deltas; // addresses
    vec3 viewer;                                // from whom fade distances are measured, in every view
    uint32_t frame;
    uint32_t has_changed; // since the last frame
    uint32_t padding[3];
};

#endif
