// Samples are averaged after the tone curve, so that bright edges stay smooth. Where effects are still to come, the
// mean is taken back through the curve. Colours here are multiplied by their coverage.
#include "post/display.glsl"

layout(constant_id = 0) const uint TONE_CURVE = TONEMAP_NEUTRAL;

vec4 compress(vec4 light)
{
    return TONE_CURVE == TONEMAP_NONE ? light
                                      : vec4(tonemap(TONE_CURVE, light.rgb / max(light.a, 1e-6)) * light.a, light.a);
}

vec3 before_neutral(vec3 color)
{
    const float room = 1 - NEUTRAL_KNEE;
    float compressed = brightest(color);
    if (compressed > NEUTRAL_KNEE) {
        float peak = room * room / max(1 - compressed, 1e-5) + NEUTRAL_KNEE - room;
        color = max(1 + (color / compressed - 1) * (NEUTRAL_DESATURATION * (peak - compressed) + 1), 0.0) * peak;
    }
    float darkest = min(color.r, min(color.g, color.b));
    return color +
           (darkest < NEUTRAL_REFLECTANCE ? sqrt(4 * NEUTRAL_REFLECTANCE * darkest) - darkest : NEUTRAL_REFLECTANCE);
}

vec3 before_aces(vec3 color)
{
    vec3 a = 2.51 - 2.43 * color, b = 0.03 - 0.59 * color;
    return (sqrt(b * b + 4 * 0.14 * a * color) - b) / (2 * a);
}

// Light that the curve takes to `color`. That is `true_light` if it will do, as a flat curve has no precise inverse.
vec4 expand(vec4 color, vec3 true_light)
{
    if (TONE_CURVE == TONEMAP_NONE)
        return color;
    if (all(lessThanEqual(abs(compress(vec4(true_light, color.a)).rgb - color.rgb), 0.002 * color.rgb)))
        return vec4(true_light, color.a);
    vec3 plain = clamp(color.rgb / max(color.a, 1e-6), 0.0, 1.0);
    plain = TONE_CURVE == TONEMAP_NEUTRAL ? before_neutral(plain)
            : TONE_CURVE == TONEMAP_ACES  ? before_aces(plain)
                                          : plain / max(1 - plain, 1e-5);
    return vec4(max(plain, 0.0) * color.a, color.a);
}
