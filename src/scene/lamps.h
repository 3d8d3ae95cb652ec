// Point and spot lamps, as a scene keeps them and a renderer sees them.
#pragma once

#include "base/memory.h"

// Zero is none.
typedef struct scene_lamps {
    uint64_t revision;
} scene_lamps;

void scene_lamps_free(scene_lamps *lamps);

// Lamps that models bring along add to the studio. Others take its place.
bool lamps_replace_studio(const scene_lamps *lamps);
