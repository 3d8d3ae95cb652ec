// Decals, as a scene keeps them and a renderer sees them.
#pragma once

#include "base/memory.h"

// Zero is none.
typedef struct scene_decals {
    uint64_t revision;
} scene_decals;

void scene_decals_free(scene_decals *decals);
