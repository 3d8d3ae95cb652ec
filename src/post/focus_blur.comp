// Spreads each texel of the layers over its circle, by gathering at half the picture's size.
#version 460
#include "base/maths.glsl"
#include "post/focus.glsl"

// In a level's texels, less the blur that filtering adds anyway.
float disc_radius(uint level, float radius)
{
    radius /= float(2u << level);
    return sqrt(max(radius * radius - 1.5, 0.25));
}

// The largest radius that the level blurs around `place`, which is in its texels; 0 if there is none.
float largest_around(uint layer, uint level, vec2 place)
{
    plane reaches = descend(parameters.reaches, level);
    const ivec2 group = ivec2(POST_GROUP_WIDTH, POST_GROUP_HEIGHT);
    ivec2 first = ivec2(max(place - parameters.kernel_radius, 0.0)) / group;
    ivec2 last = ivec2(place + parameters.kernel_radius) / group;
    uint largest = 0;
    for (int y = first.y; y <= last.y; y++)
        for (int x = first.x; x <= last.x; x++)
            largest = max(largest, PAIR_AT(reaches, ivec2(x, y))[layer]);
    return uintBitsToFloat(largest);
}

// The texels within `largest` of `place`, with their radii brought into `limits`.
blurry gather(uint layer, uint level, vec2 place, float largest, vec2 limits)
{
    plane texels = layer_level(layer, level);
    float reach = disc_radius(level, largest) + 0.5;
    blurry sum = NOTHING;
    place -= 0.5;
    for (float y = ceil(place.y - reach); y < place.y + reach; y++) {
        float rise = y - place.y, run = sqrt(max(reach * reach - rise * rise, 0.0));
        for (float x = ceil(place.x - run); x < place.x + run; x++) {
            blurry it = blurry_at(texels, ivec2(x, y));
            float radius = clamp(it.radius, limits.x, limits.y), disc = disc_radius(level, radius);
            float inside = clamp(disc + 0.5 - length(vec2(x - place.x, rise)), 0.0, 1.0);
            add(sum, it, inside * level_share(level, radius) / (PI * (disc * disc + 1.0 / 12)));
        }
    }
    return sum;
}

// `own` is the radius of the texel's own light in the layer. Near light spreads over everything, but far light over
// nothing that is sharper, as that stands before it. What lies behind near light is blurred just as much as that is.
blurry blur_layer(uint layer, ivec2 texel, float own)
{
    vec2 limits = vec2(layer == LAYER_BEHIND ? own : 0, layer == LAYER_NEAR ? parameters.max_radius : own);
    blurry sum = NOTHING;
    float left = 1;
    for (uint level = 0; level < parameters.level_count && left > 0; level++) {
        vec2 place = (vec2(texel) + 0.5) / float(1u << level);
        float taken = layer == LAYER_NEAR ? 0 : level_share(level, own), largest = taken > 0 ? own : 0;
        if (taken == 0 && layer != LAYER_BEHIND)
            largest = largest_around(layer, level, place);
        if (largest > 0)
            add(sum, mean_of(gather(layer, level, place, largest, limits)), left);
        left *= 1 - taken;
    }
    return mean_of(sum);
}

void main()
{
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (!holds(blurred_layer(0), texel))
        return;
    blurry near = NOTHING;
    for (uint layer = 0; layer < LAYER_COUNT; layer++) {
        blurry own = blurry_at(layer_level(layer == LAYER_FAR ? LAYER_FAR : LAYER_NEAR, 0), texel), blurred = NOTHING;
        if (layer == LAYER_BEHIND) {
            own.radius = mix(near.radius, own.radius, own.weight);
            own.weight = own.weight > 0 || near.weight > VEIL_BEGINS / 2 ? 1 : 0;
        }
        if (layer == LAYER_NEAR || (own.weight > 0 && (layer == LAYER_FAR || near.weight < 0.99)))
            blurred = blur_layer(layer, texel, own.radius);
        if (layer == LAYER_NEAR)
            near = blurred;
        else if (layer == LAYER_FAR)
            blurred = blurry(blurred.weight > 0 ? blurred.light : own.light, own.weight, own.radius);
        else // the less that is seen of what lies behind, the less it is trusted
            blurred = blurry(mix(near.light, blurred.light, min(blurred.weight * 50, 1.0)), own.weight, 0);
        store_blurry(blurred_layer(layer), texel, blurred);
    }
}
