// Point and spot lamps on the GPU.
#pragma once

#include "geometry/screen.h"
#include "light/lamp_shadows.h"

// Zero is ready for use.
typedef struct lamp_set {
    lamp_values values;       // for the frame in progress
    uint32_t features;        // the specialisation constant of lamps.glsl
    gpu_buffer *stored, *lit; // the scene's own lamps, then those of its models
    uint32_t own_count, count;
    uint64_t revision, model_revision; // of what is stored
    bool has_directional;
    lamp_shadows shadows;
} lamp_set;

// Uploads what changed, and draws the shadow maps that the frame needs.
bool lamps_update(lamp_set *lamps, frame_context *context, const drawable_scene *scene, const myr_frame_desc *desc,
                  myr_error *error);

// Sets the screen's lamp tiles, if there are lamps.
bool declare_lamp_tiles(lamp_set *lamps, screen *on, myr_error *error);
void lamps_free(lamp_set *lamps, myr_device *device);
