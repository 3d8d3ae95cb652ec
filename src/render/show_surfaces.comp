// The views of the visibility buffer and the G-buffer.
#version 460
#include "geometry/screen.glsl"

#include "geometry/gbuffer.glsl"
#include "render/layout.h"

layout(local_size_x = SCREEN_GROUP_SIDE, local_size_y = SCREEN_GROUP_SIDE) in;
layout(constant_id = 0) const uint SHOW = SHOW_ALBEDO;

PARAMETERS(show_parameters);
READ_ARRAY(2, visible_cluster, visible_list);
READ_ARRAY(3, uvec2, visibility);
READ_ARRAY(4, float, distances);
READ_ARRAY(5, uvec4, surfaces);
READ_ARRAY(6, uvec2, motion);
WRITE_ARRAY(7, uvec2, shown);

const float SHOWN_MOTION = 64; // pixels, from black to white

vec3 false_color(float hue, float shade)
{
    return srgb_to_linear((0.55 + 0.4 * cos(2 * PI * (hue + vec3(0, 0.33, 0.67)))) * shade);
}

vec3 identity_color(uint identity)
{
    uint bits = hash(identity + 1);
    return false_color(float(bits & 0xffff) / 0x10000, 0.7 + 0.3 * float(bits >> 16) / 0x10000);
}

uint tile_class(uvec2 pixel)
{
    uint highest = CLASS_PLAIN;
    for (uint i = 0; i < SCREEN_GROUP_SIDE * SCREEN_GROUP_SIDE; i++) {
        uvec2 other =
            pixel / SCREEN_GROUP_SIDE * SCREEN_GROUP_SIDE + uvec2(i % SCREEN_GROUP_SIDE, i / SCREEN_GROUP_SIDE);
        uvec2 seen = needs_work(other) ? visibility[pixel_index(other)] : uvec2(0);
        if (seen.y != 0)
            highest = max(highest, MATERIAL(visible_list[seen.x >> TRIANGLE_BITS].material_index).flags >> CLASS_SHIFT);
    }
    return highest;
}

// The views that hold numbers undo the sRGB encoding that follows.
vec3 show(uvec2 pixel, uint index)
{
    uint triangle_id = visibility[index].x;
    visible_cluster owner = visible_list[triangle_id >> TRIANGLE_BITS];
    surface it = unpack_surface(surfaces[index]);
    float relief = 0.35 + 0.65 * max(-dot(it.normal, ray_through(vec2(pixel))), 0.0);
    switch (SHOW) {
    case SHOW_NORMAL:
        return srgb_to_linear(it.normal * 0.5 + 0.5);
    case SHOW_DEPTH:
        float depth = (distances[index] - parameters.nearest) / (parameters.farthest - parameters.nearest);
        return srgb_to_linear(vec3(clamp(1 - depth, 0.0, 1.0)));
    case SHOW_INSTANCES:
        return identity_color(owner.instance_index) * relief;
    case SHOW_CLUSTERS:
        return identity_color(owner.identity + owner.instance_index) * relief;
    case SHOW_TRIANGLES:
        return identity_color(hash(owner.identity) + triangle_id % CLUSTER_MAX_TRIANGLES) * relief;
    case SHOW_LOD:
        return false_color(CLUSTER_LEVEL(owner.counts) * 0.14, 1) * relief;
    case SHOW_METALLIC:
        return srgb_to_linear(vec3(it.metallic));
    case SHOW_ROUGHNESS:
        return srgb_to_linear(vec3(it.roughness));
    case SHOW_EMISSION:
        return it.emission;
    case SHOW_MOTION:
        return srgb_to_linear(vec3(clamp(0.5 - unpack_motion(motion[index]).shift / SHOWN_MOTION, 0.0, 1.0), 0.5));
    case SHOW_MATERIAL_TILES:
        return heat_color(0.15 + 0.35 * tile_class(pixel)) * relief;
    }
    return it.color;
}

void main()
{
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (!needs_work(pixel))
        return;
    uint index = pixel_index(pixel);
    shown[index] = pack_radiance(distances[index] < NO_SURFACE ? vec4(min(show(pixel, index), 1.0), 1) : vec4(0));
}
