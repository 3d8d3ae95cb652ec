// Decals, projected onto the G-buffer.
#pragma once

#include "geometry/screen.h"

// Zero is ready for use.
typedef struct decal_set {
    uint32_t count;
} decal_set;

bool decals_update(decal_set *decals, frame_context *context, const drawable_scene *scene, const myr_frame_desc *desc,
                   myr_error *error);
bool declare_decals(decal_set *decals, screen *on, myr_error *error);
void decals_free(decal_set *decals, myr_device *device);
