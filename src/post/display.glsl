// From linear radiance to what a display shows.
#include "base/color.glsl"
#include "post/display.h"

const float NEUTRAL_REFLECTANCE = 0.04, NEUTRAL_KNEE = 0.8 - NEUTRAL_REFLECTANCE, NEUTRAL_DESATURATION = 0.15;

// Khronos PBR Neutral: colours stay true up to a knee, and highlights roll off towards white.
vec3 tonemap_neutral(vec3 color)
{
    const float reflectance = NEUTRAL_REFLECTANCE, knee = NEUTRAL_KNEE, desaturation = NEUTRAL_DESATURATION;
    float darkest = min(color.r, min(color.g, color.b));
    color -= darkest < 2 * reflectance ? darkest - darkest * darkest / (4 * reflectance) : reflectance;
    float peak = max(color.r, max(color.g, color.b));
    if (peak <= knee)
        return color;
    float compressed = 1 - (1 - knee) * (1 - knee) / (peak + 1 - 2 * knee);
    return mix(vec3(compressed), color * (compressed / peak), 1 / (desaturation * (peak - compressed) + 1));
}

// Narkowicz's fit of the ACES filmic curve.
vec3 tonemap_aces(vec3 color)
{
    return color * (2.51 * color + 0.03) / (color * (2.43 * color + 0.59) + 0.14);
}

// The result is linear, from 0 to 1.
vec3 tonemap(uint curve, vec3 color)
{
    color = clamp(color, 0.0, 1e6);
    if (curve == TONEMAP_NEUTRAL)
        color = tonemap_neutral(color);
    else if (curve == TONEMAP_ACES)
        color = tonemap_aces(color);
    else if (curve == TONEMAP_REINHARD)
        color /= 1 + color;
    return clamp(color, 0.0, 1.0);
}
