// Decals, projected onto the G-buffer.
#pragma once

#include "geometry/screen.h"

// Zero is ready for use.
typedef struct decal_set {
    gpu_buffer *table; // a stored_decal for each of the scene's slots
    uint64_t revision;
    ARRAY(struct seen_decal) seen;
} decal_set;

bool decals_update(decal_set *decals, frame_context *context, const drawable_scene *scene, const myr_frame_desc *desc,
                   myr_error *error);
// Adds no pass if none is in view.
bool declare_decals(decal_set *decals, screen *on, myr_error *error);
void decals_free(decal_set *decals, myr_device *device);
