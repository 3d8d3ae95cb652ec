// The sky and the fog, as a scene keeps them and a renderer sees them.
#pragma once

#include "base/memory.h"

// Zero is none.
typedef struct scene_sky {
    uint64_t revision;
} scene_sky;

void scene_sky_free(scene_sky *sky);
