// What the rasterisers do with a covered sample. Include queue.glsl first.
#include "base/golden.glsl"
#include "geometry/material.glsl"

layout(binding = 3) restrict buffer Visibility
{
    uint64_t visibility[];
};

layout(binding = 6) restrict buffer FragmentHeads
{
    uint fragment_heads[];
};

layout(binding = 7, scalar) restrict writeonly buffer Fragments
{
    listed_fragment fragments[];
};

const float INVISIBLE_ALPHA = 0.5 / 255;

// The 4x4 Bayer matrix, whose thresholds lie evenly under a filter of a few texels.
float ordered_threshold(uvec2 place)
{
    uvec2 bits = uvec2(place.x ^ place.y, place.y);
    return (float((bits.x & 1) << 3 | (bits.y & 1) << 2 | (bits.x & 2) | (bits.y & 2) >> 1) + 0.5) / 16;
}

// In a shadow map. Two layers whose thresholds are a quarter apart let through nearly the product of their shares.
float next_layer(float threshold, uint steps)
{
    return fract(threshold + 0.25 * (steps % 4));
}

// A surface that is not listed covers a share of the pixel's samples, and of its frames. Each layer starts at another
// sample, so layers mix.
float coverage_threshold(uint layer, ivec2 pixel)
{
    uvec2 place = uvec2(pixel) + uvec2(view.left, view.top);
    if (HAS(FEATURE_DEPTH_ONLY))
        return next_layer(ordered_threshold(place), layer);
    layer = hash(layer);
    uint stride = view.sample_count % 2 == 0 && bitCount(view.sample_count) == 1 ? layer >> 8 | 1 : 1;
    uint stratum = (view.sample_index * stride + layer + hash(place.y << 16 | place.x)) % view.sample_count;
    return (stratum + lattice_noise(place, view.frame_number, layer)) / view.sample_count;
}

// From 0 to 1 over the samples that a fading instance covers, and more over the rest.
float fade_threshold(visible_cluster owner, ivec2 pixel)
{
    uint fade = HAS(FEATURE_FADING | FEATURE_GLASS) ? owner.flags >> VISIBLE_FADE_SHIFT & 0xff : 0;
    return fade != 0 || (HAS(FEATURE_DEPTH_ONLY) && HAS(FEATURE_ALPHA) && (owner.flags & VISIBLE_ALPHA_TESTED) != 0)
               ? coverage_threshold(~owner.instance_index, pixel) * 255 / max(255 - fade, 1e-3)
               : 0;
}

float alpha_threshold(visible_cluster owner, ivec2 pixel, bool clockwise, float faded)
{
    if (HAS(FEATURE_FRAGMENTS))
        return INVISIBLE_ALPHA;
    if (HAS(FEATURE_DEPTH_ONLY))
        return next_layer(faded, owner.material_index + uint(clockwise));
    return coverage_threshold(owner.instance_index * 977 + owner.material_index * 2 + uint(clockwise), pixel);
}

void list_fragment(uint pixel_index, uint key, uint triangle_id)
{
    uint place = atomicAdd(counters.fragments, 1);
    if (place < view.fragment_capacity)
        fragments[place] = listed_fragment(key, triangle_id, atomicExchange(fragment_heads[pixel_index], place + 1));
    else
        counters.spoiled = 1;
}

// Whoever displaces a fragment of its own depth, or fails to, sees to it that the winner of the two stays.
void write_settling_ties(uint index, uint64_t value)
{
    uint64_t before = atomicMax(visibility[index], value), held = max(before, value), winner = min(before, value);
    if (held >> 32 != winner >> 32)
        return;
    while (held >> 32 == winner >> 32 && wins_tie(uint(winner), uint(held))) {
        uint64_t seen = atomicCompSwap(visibility[index], held, winner);
        held = seen == held ? winner : seen;
    }
}

void write_fragment(visible_cluster owner, uint triangle_id, ivec2 pixel, float depth, bool clockwise)
{
    float faded = fade_threshold(owner, pixel);
    if (HAS(FEATURE_FADING | FEATURE_GLASS) && faded >= 1)
        return;
    // Coplanar surfaces would otherwise be ordered by their places in the visible list, which vary from run to run.
    uint key = depth_key(depth) | (owner.instance_index + owner.material_index) & 15;
    uint64_t value = packUint2x32(uvec2(triangle_id, key));
    uint index = pixel.y * view.width + pixel.x, texel = map_index(pixel);
    bool tested = HAS(FEATURE_ALPHA) && (owner.flags & VISIBLE_ALPHA_TESTED) != 0;
    bool listed = HAS(FEATURE_FRAGMENTS) && (owner.flags & VISIBLE_LISTED) != 0;
    // What may be listed shows on a surface of its depth, whichever is drawn first.
    uint hidden_past = HAS(FEATURE_FRAGMENTS) && (tested || listed) ? key | 15 : key;
    // Reading first saves a CPU many locked writes, and only delays a GPU.
    if (HAS(FEATURE_CPU) || tested || listed)
        if (HAS(FEATURE_DEPTH_ONLY) ? DepthMap(view.depth_map).texels[texel] >= floatBitsToUint(depth)
                                    : uint(visibility[index] >> 32) > hidden_past)
            return;
    if (tested) {
        float alpha = surface_alpha(locate(owner, triangle_id % CLUSTER_MAX_TRIANGLES, pixel));
        if (alpha <= alpha_threshold(owner, pixel, clockwise, faded))
            return;
        listed = listed || (HAS(FEATURE_FRAGMENTS) && alpha < 1 - INVISIBLE_ALPHA);
    }
    if (HAS(FEATURE_DEPTH_ONLY))
        atomicMax(DepthMap(view.depth_map).texels[texel], floatBitsToUint(depth));
    else if (listed)
        list_fragment(index, key, triangle_id);
    else if (HAS(FEATURE_TIES))
        write_settling_ties(index, value);
    else
        atomicMax(visibility[index], value);
}
