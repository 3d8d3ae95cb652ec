// Makes a level of the layers: the first from the picture, the others from what the one before did not take.
#version 460
#include "post/focus.glsl"

layout(constant_id = 0) const bool IS_FIRST = false;

shared uint largest[2];

void split_pixels(ivec2 texel, inout blurry sums[LAYER_COUNT])
{
    for (int i = 0; i < 4; i++) {
        ivec2 pixel = 2 * texel + ivec2(i & 1, i >> 1);
        pixel_details details = details_at(parameters.source, pixel);
        float radius = details.least_confusion * parameters.max_radius;
        blurry it = blurry(vec4(details.true_light, light_at(parameters.source.light, pixel).a), 0.25, abs(radius));
        float near = blurred_share(min(radius, 0.0));
        add(sums[LAYER_NEAR], it, near);
        add(sums[LAYER_FAR], it, blurred_share(max(radius, 0.0)));
        add(sums[LAYER_BEHIND], it, 1 - near);
    }
}

void hand_down(ivec2 texel, uint level, inout blurry sums[LAYER_COUNT])
{
    plane nears = layer_level(LAYER_NEAR, level), fars = layer_level(LAYER_FAR, level);
    plane behinds = layer_level(LAYER_BEHIND, level);
    for (int i = 0; i < 16; i++) {
        ivec2 offset = ivec2(i & 3, i >> 2) - 1, from = 2 * texel + offset;
        blurry near = blurry_at(nears, from), far = blurry_at(fars, from);
        float weight = tent_weight(offset), taken = level_share(level, near.radius);
        add(sums[LAYER_NEAR], near, weight * (1 - taken));
        add(sums[LAYER_FAR], far, weight * (1 - level_share(level, far.radius)));
        add(sums[LAYER_BEHIND], near, weight * taken);
        add(sums[LAYER_BEHIND], blurry_at(behinds, from), weight);
    }
}

void main()
{
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    uint level = parameters.level;
    if (gl_LocalInvocationIndex < 2)
        largest[gl_LocalInvocationIndex] = 0;
    barrier();
    if (holds(layer_level(0, level), texel)) {
        blurry sums[LAYER_COUNT] = {NOTHING, NOTHING, NOTHING};
        if (IS_FIRST)
            split_pixels(texel, sums);
        else
            hand_down(texel, level - 1, sums);
        for (uint layer = 0; layer < LAYER_COUNT; layer++) {
            blurry mean = mean_of(sums[layer]);
            store_blurry(layer_level(layer, level), texel, mean);
            if (layer != LAYER_BEHIND && mean.weight * level_share(level, mean.radius) > 1e-6)
                atomicMax(largest[layer], floatBitsToUint(mean.radius));
        }
    }
    barrier();
    if (gl_LocalInvocationIndex == 0)
        PAIR_AT(descend(parameters.reaches, level), ivec2(gl_WorkGroupID.xy)) = uvec2(largest[0], largest[1]);
}
