// A scene's lights, as it keeps them and a renderer sees them.
#pragma once

#include "image/hdr.h"
#include "myriad/light.h"

#define MAX_BRIGHTNESS 1e9
#define MAX_SUN_DIAMETER 60

typedef struct scene_lights {
    hdr_image environment; // no pixels if there is none
    uint64_t environment_revision;
    double environment_intensity, environment_rotation;
    bool has_sun;
    myr_sun sun; // its direction has unit length
} scene_lights;
