// What the rasterisers do with a covered sample. Include queue.glsl first.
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

// A surface that is not listed covers a share of the pixel's samples. Each layer starts at another sample, so layers
// mix.
float coverage_threshold(uint layer, ivec2 pixel)
{
    uvec2 place = uvec2(pixel) + uvec2(view.left, view.top);
    layer = hash(layer);
    uint stride = view.sample_count % 2 == 0 && bitCount(view.sample_count) == 1 ? layer >> 8 | 1 : 1;
    uint stratum = (view.sample_index * stride + layer + hash(place.y << 16 | place.x)) % view.sample_count;
    float dither = float(place.x * 3242174889u + place.y * 2447445414u + layer >> 8) / (1 << 24);
    return (stratum + dither) / view.sample_count;
}

// 0 or 1 for a mask.
float alpha_at(visible_cluster owner, uint triangle, ivec2 pixel)
{
    surface_point point = locate(owner, triangle, pixel);
    bool masked = (MATERIAL(owner.material_index).flags & MATERIAL_ALPHA_MASK) != 0;
    // A filtered mask would fall below its cutoff everywhere, and distant leaves would vanish.
    if (masked)
        point.weights_dx = point.weights_dy = vec3(0);
    float alpha = base_color(point, true).a;
    return masked ? step(MATERIAL(owner.material_index).alpha_cutoff, alpha) : alpha;
}

bool is_back_face(visible_cluster owner, bool clockwise)
{
    return (owner.flags & (clockwise ? VISIBLE_CULL_CLOCKWISE : VISIBLE_CULL_ANTICLOCKWISE)) != 0;
}

void list_fragment(uint pixel_index, uint key, uint triangle_id)
{
    uint place = atomicAdd(counters.fragments, 1);
    if (place < view.fragment_capacity)
        fragments[place] = listed_fragment(key, triangle_id, atomicExchange(fragment_heads[pixel_index], place + 1));
    else
        counters.spoiled = 1;
}

void write_fragment(visible_cluster owner, uint triangle_id, ivec2 pixel, float depth, bool clockwise)
{
    // Coplanar surfaces would otherwise be ordered by their places in the visible list, which vary from run to run.
    uint key = depth_key(depth) | (owner.instance_index + owner.material_index) & 15;
    uint64_t value = packUint2x32(uvec2(triangle_id, key));
    uint index = pixel.y * view.width + pixel.x;
    bool tested = HAS(FEATURE_ALPHA) && (owner.flags & VISIBLE_ALPHA_TESTED) != 0;
    bool listed = HAS(FEATURE_FRAGMENTS) && (owner.flags & VISIBLE_LISTED) != 0;
    // Reading first saves a CPU many locked writes, and only delays a GPU.
    if ((HAS(FEATURE_CPU) || tested || listed) && visibility[index] >= value)
        return;
    if (tested) {
        float alpha = alpha_at(owner, triangle_id % CLUSTER_MAX_TRIANGLES, pixel);
        uint layer = owner.instance_index * 977 + owner.material_index * 2 + uint(clockwise);
        if (alpha <= (HAS(FEATURE_FRAGMENTS) ? INVISIBLE_ALPHA : coverage_threshold(layer, pixel)))
            return;
        listed = listed || (HAS(FEATURE_FRAGMENTS) && alpha < 1 - INVISIBLE_ALPHA);
    }
    if (listed)
        list_fragment(index, key, triangle_id);
    else
        atomicMax(visibility[index], value);
}
