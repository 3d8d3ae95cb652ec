// The repeating patterns of patterns.c. Places are in periods.
#ifndef MYRIAD_SKY_NOISE_GLSL
#define MYRIAD_SKY_NOISE_GLSL
#include "sky/sky_values.glsl"

#include "gpu/textures.glsl"

// The image is the same for all invocations, which a GPU samples faster than sample_table_level's.
vec4 sample_pattern(uint image, vec2 uv, float level)
{
    return textureLod(sampler2D(table_images[image], table_samplers[WRAP_REPEAT]), uv, level);
}

// Rounded billows and smooth noise, both from 0 to 1.
vec2 noise_volume(vec3 place)
{
    float height = fract(place.y) * NOISE_SIDE, slice = min(floor(height), NOISE_SIDE - 1);
    float row = slice * (NOISE_SIDE + 1) + fract(place.z) * NOISE_SIDE + 0.5;
    vec4 slices = sample_pattern(sky.noise_image, vec2(place.x, row / (NOISE_SIDE * (NOISE_SIDE + 1))), 0);
    return mix(slices.xy, slices.zw, height - slice);
}

#endif
