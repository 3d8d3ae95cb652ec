// The GPU's copy of what moves in a scene, now and in this renderer's last frame.
#pragma once

#include "gpu/gpu.h"
#include "scene/drawable.h"

// Zero is the empty store, and a scene in which nothing moves leaves it so.
typedef struct motion_store {
    motion_view shared; // for geometry_view
    uint32_t features;  // for FEATURES_CONSTANT, in every pass that reads vertices or bounds
} motion_store;
