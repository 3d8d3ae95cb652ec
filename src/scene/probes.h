// Reflection probes and irradiance volumes, as a scene keeps them and a renderer sees them.
#pragma once

#include "base/memory.h"

// Zero is none.
typedef struct scene_probes {
    uint64_t revision;
} scene_probes;

void scene_probes_free(scene_probes *probes);
