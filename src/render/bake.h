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
void baker_destroy(baker *state, myr_device *device);

// Whether there is something to bake and surfaces that glow, which then light the scene in place of the studio.
bool bake_replaces_studio(const drawable_scene *scene);
