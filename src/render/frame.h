// The deferred frame: from a visibility buffer to radiance.
#pragma once

#include "light/decals.h"
#include "light/occlusion.h"
#include "particles/draw.h"
#include "render/bake.h"
#include "render/settle.h"
#include "sky/sky.h"

// What lasts from one frame to the next. Zero is ready for use.
typedef struct deferred_frame {
    lighting lights;
    baker *baked;
    sky_state sky;
    decal_set decals;
    occlusion_state occlusion;
    particle_state particles;
    settling settled;
    myr_camera camera, previous_camera;
    bool has_camera; // from an earlier frame
} deferred_frame;

// Does the work that all of a picture's tiles and samples share, and completes the request for them.
bool deferred_prepare(deferred_frame *state, frame_context *context, const drawable_scene *scene,
                      const myr_frame_desc *desc, view_request *request, myr_error *error);

// Takes a screen that is filled in up to its geometry, and sets its radiance or what is shown in its place.
bool deferred_declare(deferred_frame *state, screen *on, myr_error *error);
void deferred_free(deferred_frame *state, myr_device *device);
