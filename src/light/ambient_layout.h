// What shaders know of the light from all around.
#ifndef MYRIAD_LIGHT_AMBIENT_LAYOUT_H
#define MYRIAD_LIGHT_AMBIENT_LAYOUT_H

#include "light/probe_layout.h"

#define AMBIENT_ENVIRONMENT 1u // a picture, which is the background and what mirrors show
#define AMBIENT_SKY 2u
#define AMBIENT_VOLUMES 4u
#define AMBIENT_PROBES 8u

SHARED_STRUCT(ambient_values) {
    radiance_map distant; // the environment or the sky
    vec2 turn;            // the cosine and sine of its rotation
    float intensity;
    uint32_t picture;
    float picture_scale, picture_rows;
    uint32_t volume_count, probe_count;
    baked_volume volumes[VOLUME_LIMIT]; // from the smallest
    baked_probe probes[PROBE_LIMIT];
};

#endif
