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

void main()
{
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!holds(parameters.source.light, pixel))
        return;
    pixel_details details = details_at(parameters.source, pixel);
    float radius = confusion_radius(details.distance);
    vec4 light;
    if (SHOWS_RADII) {
        float share = sqrt(abs(radius) / parameters.lens.max_radius);
        light = vec4(srgb_to_linear(share * (radius < 0 ? vec3(1, 0.55, 0.1) : vec3(0.15, 0.55, 1))), 1);
    } else {
        blurry near = enlarge(LAYER_NEAR, pixel, 0);
        float clear = 1 - near.weight, sharp = 1 - blurred_share(radius);
        sharp = radius < 0 ? min(sharp, clear) : sharp * clear;
        vec4 spread = near.light * near.weight;
        if (clear > sharp)
            spread += enlarge(radius < 0 ? LAYER_BEHIND : LAYER_FAR, pixel, max(radius, 0.0)).light * (clear - sharp);
        vec4 kept = light_at(parameters.source.light, pixel) * sharp;
        light = spread + kept;
        details.gain = brightest(spread.rgb + kept.rgb * details.gain) / max(brightest(light.rgb), 1e-20);
        // Light that has spread over the backdrop covers as much of it as its brightness needs.
        light.a = max(light.a, min(brightest(spread.rgb), 1.0));
    }
    store_pixel(parameters.target, pixel, light, details);
}
