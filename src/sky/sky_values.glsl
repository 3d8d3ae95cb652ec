// The frame's sky_values, and what all kinds of air have in common.
#ifndef MYRIAD_SKY_VALUES_GLSL
#define MYRIAD_SKY_VALUES_GLSL
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#include "base/color.glsl"
#include "base/maths.glsl"
#include "gpu/buffers.glsl"
#include "light/layout.h"
#include "sky/sky_layout.h"

layout(constant_id = SKY_CONSTANT) const uint SKY = 0;

layout(binding = SKY_VALUES_BINDING, scalar) restrict readonly buffer Sky
{
    sky_values sky;
};

// What lies between the eye and a point: the light that it adds, and the share that it lets through.
struct air_column {
    vec3 glow, clearness;
};

air_column join_air(air_column near, air_column far)
{
    return air_column(near.glow + near.clearness * far.glow, near.clearness * far.clearness);
}

// Henyey and Greenstein's phase function. `cosine` is 1 when looking at the light.
float scattering_phase(float cosine, float anisotropy)
{
    float spread = inversesqrt(1 + anisotropy * (anisotropy - 2 * cosine));
    return (1 - anisotropy * anisotropy) / (4 * PI) * spread * spread * spread;
}

#endif
