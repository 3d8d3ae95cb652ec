// Ambient occlusion.
#pragma once

#include "geometry/screen.h"
#include "light/occlusion_layout.h"

// Zero is ready for use.
typedef struct occlusion_state {
    uint32_t margin; // pixels that it reaches in the frame in progress; 0 while it is off
    bool wants_motion;
    occlusion_parameters parameters;
    gpu_buffer *texels, *earlier_texels;
    // The pictures that they hold whole, if those are temporal frames.
    uvec2 size, earlier_size;
} occlusion_state;

void occlusion_update(occlusion_state *occlusion, const frame_context *context, const drawable_scene *scene,
                      const myr_frame_desc *desc, bool is_needed);

// Sets the screen's occlusion, unless it is off.
bool declare_occlusion(occlusion_state *occlusion, screen *on, myr_error *error);
void occlusion_free(occlusion_state *occlusion, myr_device *device);
