// Baking irradiance volumes and reflection probes.
//
// Each keeps what its rays met as surfels, so a change of light needs no new views. The work is a row of small steps:
// a still takes them all, and a frame that must not stall takes one.
#pragma once

#include "light/lighting.h"

// NULL while the scene has nothing to bake.
typedef struct baker baker;

// Follows lighting_update, and adds the baked light to `lights`.
bool bake_update(baker **kept, lighting *lights, frame_context *context, const drawable_scene *scene,
                 const myr_frame_desc *desc, myr_error *error);

// A temporal myr_sequence says when light is solved, so that no frame depends on where a run began.
typedef struct bake_script {
    bool relights;      // solves the light as it is now. Probes take it at once, and volumes by `pace`
    bool shows_at_once; // volumes too
    float pace;         // the share of the way to the last solution that volumes go first
} bake_script;

// The next update follows the script, and those after it change nothing. NULL ends this. `state` may be NULL.
void baker_follow(baker *state, const bake_script *script);
void baker_destroy(baker *state, myr_device *device);

// Whether there is something to bake and surfaces that glow, which then light the scene in place of the studio.
bool bake_replaces_studio(const drawable_scene *scene);
