// Effects on the picture, as a scene keeps them and a renderer sees them.
#pragma once

#include "base/memory.h"

// Zero is none.
typedef struct scene_effects {
    uint64_t revision;
} scene_effects;

void scene_effects_free(scene_effects *effects);
