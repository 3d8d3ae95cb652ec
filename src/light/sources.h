// The distant lights of a frame: the scene's own, or those that a sky or the studio puts in their place.
#pragma once

#include "base/maths.h"
#include "gpu/gpu.h"
#include "myriad/light.h"

typedef struct light_sources {
    bool has_sun;
    myr_sun sun;       // its direction has unit length
    double sun_radius; // in radians
    // A sky, without its sun, as an equirectangular map laid out like an environment: a vec4 a texel. It replaces the
    // scene's environment, and passes that were added to the frame's graph may still have to write it.
    gpu_buffer *sky;
    uint32_t sky_width, sky_height;
    uint64_t sky_revision;
    uint32_t sky_resource; // its name in the graph, if they do
    bool is_studio;
    bool sun_is_key; // the sun only casts the shadows of the studio's key light
} light_sources;

static inline void use_sun(light_sources *sources, const myr_sun *sun)
{
    sources->has_sun = true;
    sources->sun = *sun;
    sources->sun_radius = sun->angular_diameter / 2 * RADIANS_PER_DEGREE;
    sources->sun_is_key = false;
}
