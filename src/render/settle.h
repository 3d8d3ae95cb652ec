// Shading most pixels of a still only once. See geometry/settled_layout.h.
#pragma once

#include "geometry/screen.h"

// What the samples of a tile share. Zero is ready for use.
typedef struct settling {
    bool is_on;
    gpu_buffer *records, *list, *distances;
} settling;

// Decides whether the frame settles pixels, and if so widens the request's margin.
void settling_update(settling *state, myr_device *device, const myr_frame_desc *desc, view_request *request);

// Precedes the G-buffer. Sets the screen's distances and what it has settled.
bool declare_unsettled_pixels(settling *state, screen *on, myr_error *error);

// Follows the lighting, and gives the screen the radiance of every pixel.
void declare_settled_light(screen *on);
void settling_free(settling *state, myr_device *device);
