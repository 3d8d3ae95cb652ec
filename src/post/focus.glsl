// The layers of depth of field. Each level blurs the light whose circle suits its texels and hands the rest down, so
// the work for a pixel does not grow with the blur, and no sample is random.
#include "post/planes.glsl"

PARAMETERS(focus_parameters);

// A mean of light. While it is a sum, `light` and `radius` are multiplied by `weight`.
struct blurry {
    vec4 light;
    float weight; // the share of the texel that is in the layer
    float radius; // in pixels
};

// What a near surface hides is guessed by blurring. What it only veils is blurred too, from this share of cover on, or
// it would be cut off at the surface's sharp outline.
const float VEIL_BEGINS = 0.2;

const blurry NOTHING = blurry(vec4(0), 0, 0);

void add(inout blurry sum, blurry mean, float share)
{
    float weight = mean.weight * share;
    sum = blurry(sum.light + mean.light * weight, sum.weight + weight, sum.radius + mean.radius * weight);
}

blurry mean_of(blurry sum)
{
    float scale = 1 / max(sum.weight, 1e-20);
    return blurry(sum.light * scale, sum.weight, sum.radius * scale);
}

void store_blurry(plane layer, ivec2 texel, blurry mean)
{
    vec3 shares = vec3(mean.light.a, sqrt(mean.weight), mean.radius / parameters.max_radius);
    uvec3 steps = uvec3(clamp(shares, 0.0, 1.0) * vec3(255, 4095, 4095) + 0.5);
    PAIR_AT(layer, texel) = uvec2(pack_shared_exponent(mean.light.rgb), steps.x | steps.y << 8 | steps.z << 20);
}

blurry blurry_at(plane layer, ivec2 texel)
{
    uvec2 words = PAIR_AT(layer, texel);
    vec3 shares = vec3(words.y & 255, words.y >> 8 & 4095, words.y >> 20) * (1 / vec3(255, 4095, 4095));
    return blurry(vec4(unpack_shared_exponent(words.x), shares.x), shares.y * shares.y,
                  shares.z * parameters.max_radius);
}

plane blurred_layer(uint layer)
{
    return halved(parameters.source.light, parameters.layers[layer]);
}

plane descend(plane level, uint steps)
{
    for (uint i = 0; i < steps; i++)
        level = next_level(level);
    return level;
}

plane layer_level(uint layer, uint level)
{
    plane blurred = blurred_layer(layer);
    return descend(moved_to(blurred, next_level(blurred).address), level);
}

// Halving and doubling blur as much as a radius of 2 does. Below that, a share of the light stays sharp.
float blurred_share(float radius)
{
    return min(radius * radius / 4, 1.0);
}

// Of the light with this radius that reaches a level, the share that is blurred there.
float level_share(uint level, float radius)
{
    float largest = parameters.kernel_radius * float(2u << level);
    return level + 1 == parameters.level_count ? 1 : clamp((1 - radius / largest) / BAND_OVERLAP, 0.0, 1.0);
}
