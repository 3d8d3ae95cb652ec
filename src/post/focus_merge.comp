// Lays the blurred layers over the sharp picture.
#version 460
#include "post/focus.glsl"

layout(constant_id = 0) const bool SHOWS_RADII = false;

// Texels whose radius is like `radius` count for more, unless that is 0.
blurry enlarge(uint layer, ivec2 pixel, float radius)
{
    ivec2 first = pixel - 1 >> 1;
    vec2 fraction = 0.75 - 0.5 * vec2(pixel & 1);
    blurry sum = NOTHING;
    for (int i = 0; i < 4; i++) {
        ivec2 corner = ivec2(i & 1, i >> 1);
        blurry it = blurry_at(blurred_layer(layer), first + corner);
        float unlike = radius > 0 ? (it.radius - radius) / (1 + radius / 4) : 0;
        add(sum, it, bilinear_weight(corner, fraction) / (1 + unlike * unlike));
    }
    return mean_of(sum);
}

// Gives the light that has spread to the pixel, and the share of its own that stays.
vec4 spread_light(ivec2 pixel, pixel_details details, out float sharp)
{
    float radius = details.least_confusion * parameters.max_radius;
    float excess = details.mean_confusion * parameters.max_radius - radius;
    blurry near = enlarge(LAYER_NEAR, pixel, 0), far = NOTHING;
    float clear = 1 - near.weight;
    sharp = radius < 0 ? min(1 - blurred_share(radius), clear) : (1 - blurred_share(radius)) * clear;
    float behind = radius < 0 ? clear - sharp : 0;
    if (radius > 0 || (excess > 0.1 && sharp > 0))
        far = enlarge(LAYER_FAR, pixel, sharp > 0 && excess > 0.1 ? parameters.max_radius : radius);
    // At an edge, the part of the pixel that sees past it is blurred.
    if (far.radius > radius + 2 && far.weight > 0)
        sharp *= 1 - min(excess / (far.radius - radius), 1.0);
    float veiled = smoothstep(VEIL_BEGINS, 0.5, near.weight) * smoothstep(3, 6, near.radius);
    behind = mix(behind, clear, veiled);
    sharp *= 1 - veiled;
    vec4 spread = near.light * near.weight + far.light * (clear - behind - sharp);
    return behind > 0 ? spread + enlarge(LAYER_BEHIND, pixel, 0).light * behind : spread;
}

void main()
{
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!holds(parameters.source.light, pixel))
        return;
    pixel_details details = details_at(parameters.source, pixel);
    vec4 light;
    if (SHOWS_RADII) {
        vec3 hue = details.least_confusion < 0 ? vec3(1, 0.55, 0.1) : vec3(0.15, 0.55, 1);
        light = vec4(srgb_to_linear(sqrt(abs(details.least_confusion)) * hue), 1);
    } else {
        float sharp;
        vec4 spread = spread_light(pixel, details, sharp);
        light = spread + light_at(parameters.source.light, pixel) * sharp;
        details.true_light = spread.rgb + details.true_light * sharp;
        // Light that has spread over the backdrop covers as much of it as its brightness needs.
        light.a = max(light.a, min(brightest(spread.rgb), 1.0));
    }
    store_pixel(parameters.target, pixel, light, details);
}
