// What the simplifier needs to know of how a deformable mesh moves.
#pragma once

#include "import/model.h"

// For one source vertex. The vectors are projections onto a few random directions, which keep distances roughly.
typedef struct motion_hint {
    vec4 joints;    // of its weights
    vec4 morphs;    // of its deltas, in mesh units
    uint32_t route; // a hash: vertices that start together and share it stay together
} motion_hint;

// Gives NULL for a rigid mesh. The caller frees them.
bool hints_create(const model *source, uint32_t mesh_index, motion_hint **hints, myr_error *error);
