// What shaders know of the light from all around.
#ifndef MYRIAD_LIGHT_AMBIENT_LAYOUT_H
#define MYRIAD_LIGHT_AMBIENT_LAYOUT_H

#include "base/shared.h"

#define AMBIENT_ENVIRONMENT 1u

// Level i is the environment as a surface of roughness i / (levels - 1) reflects it. The last is also diffuse light.
#define ENVIRONMENT_LEVELS 7u

SHARED_STRUCT(ambient_values) {
    uint32_t environment_images[ENVIRONMENT_LEVELS];
    float environment_scale, environment_turns;
    float environment_rows; // of level 0
};

#endif
