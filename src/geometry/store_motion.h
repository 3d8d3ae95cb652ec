// The GPU's copy of what moves in a scene, now and in this renderer's last frame.
#pragma once

#include "gpu/gpu.h"
#include "scene/drawable.h"

// Zero is the empty store, and a scene in which nothing moves leaves it so.
typedef struct motion_store {
    motion_view shared; // for geometry_view
    uint32_t features;  // for FEATURES_CONSTANT, in every pass that reads vertices or bounds
    gpu_buffer *actors, *pasts, *influences, *deltas;
    gpu_buffer *poses[2]; // each followed by its rows; they take turns
    uint32_t turn;
    uint64_t asset_revision;
    // As of the last frame.
    ARRAY(actor_state) seen;
    uint64_t revision;
    double seconds;
    myr_wind_desc wind;
} motion_store;

// Call once a frame: what it held becomes the past.
bool motion_store_update(motion_store *store, myr_device *device, const drawable_scene *scene, gpu_commands *commands,
                         myr_error *error);
void motion_store_free(motion_store *store, myr_device *device);
