// What both rasterisers do with a covered sample.
#include "geometry/material.glsl"

layout(constant_id = 0) const bool SCENE_HAS_ALPHA = false;
// Reading first saves a CPU many locked writes, and only delays a GPU.
layout(constant_id = 1) const bool READ_BEFORE_WRITE = false;

layout(binding = 3) restrict buffer Visibility
{
    uint64_t visibility[];
};

// A blended surface covers a share of the pixel's samples. Each layer starts at another sample, so layers mix.
float blend_threshold(visible_cluster owner, ivec2 pixel, bool clockwise)
{
    uvec2 place = uvec2(pixel) + uvec2(view.left, view.top);
    uint layer = hash(owner.instance_index * 977 + owner.material_index * 2 + uint(clockwise));
    uint stride = view.sample_count % 2 == 0 && bitCount(view.sample_count) == 1 ? layer >> 8 | 1 : 1;
    uint stratum = (view.sample_index * stride + layer + hash(place.y << 16 | place.x)) % view.sample_count;
    float dither = float(place.x * 3242174889u + place.y * 2447445414u + layer >> 8) / (1 << 24);
    return (stratum + dither) / view.sample_count;
}

bool passes_alpha_test(visible_cluster owner, uint triangle, ivec2 pixel, bool clockwise)
{
    surface_point point = locate(owner, triangle, pixel);
    bool masked = (MATERIAL(owner.material_index).flags & MATERIAL_ALPHA_MASK) != 0;
    // A filtered mask would fall below its cutoff everywhere, and distant leaves would vanish.
    if (masked)
        point.weights_dx = point.weights_dy = vec3(0);
    float alpha = base_color(point, true).a;
    return masked ? alpha >= MATERIAL(owner.material_index).alpha_cutoff
                  : alpha > blend_threshold(owner, pixel, clockwise);
}

bool is_back_face(visible_cluster owner, bool clockwise)
{
    return (owner.flags & (clockwise ? VISIBLE_CULL_CLOCKWISE : VISIBLE_CULL_ANTICLOCKWISE)) != 0;
}

void write_fragment(visible_cluster owner, uint triangle_id, ivec2 pixel, float depth, bool clockwise)
{
    // Coplanar surfaces would otherwise be ordered by their places in the visible list, which vary from run to run.
    uint tie_break = (owner.instance_index + owner.material_index) & 15;
    uint64_t value = packUint2x32(uvec2(triangle_id, depth_key(depth) | tie_break));
    uint index = pixel.y * view.width + pixel.x;
    if (READ_BEFORE_WRITE && visibility[index] >= value)
        return;
    if (SCENE_HAS_ALPHA && (owner.flags & VISIBLE_ALPHA_TESTED) != 0) {
        if (visibility[index] >= value)
            return;
        if (!passes_alpha_test(owner, triangle_id % CLUSTER_MAX_TRIANGLES, pixel, clockwise)) {
            if ((MATERIAL(owner.material_index).flags & MATERIAL_STAND_IN_GLASS) == 0)
                return;
            value = packUint2x32(uvec2(triangle_id, BACKDROP_THROUGH_GLASS));
        }
    }
    atomicMax(visibility[index], value);
}
