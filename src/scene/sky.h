// The sky and the fog, as a scene keeps them and a renderer sees them.
#pragma once

#include "base/memory.h"
#include "myriad/sky.h"

// Zero is none.
typedef struct scene_sky {
    bool has_sky, has_fog;
    myr_sky_desc sky;
    myr_fog_desc fog;
} scene_sky;

static inline double meters_above_level(const myr_sky_desc *sky, double y)
{
    return (y - sky->level) * sky->meters_per_unit;
}
