// Paints each pixel's decals onto its surface, from the bottom up.
#version 460
#include "geometry/screen.glsl"

#include "geometry/gbuffer.glsl"
#include "geometry/paint.glsl"
#include "light/decal_layout.h"

#define BINS_BINDING 2
#include "light/binning.glsl"

layout(local_size_x = SCREEN_GROUP_SIDE, local_size_y = SCREEN_GROUP_SIDE) in;

READ_ARRAY(3, seen_decal, seen);
READ_ARRAY(4, stored_decal, decals);
READ_ARRAY(5, float, distances);
UPDATE_ARRAY(6, uvec4, surfaces);

// The steps to the next samples along the surface's own plane, so that a change of depth does not blur an edge.
mat2x3 steps_on_face(vec2 pixel, float distance, vec3 face)
{
    vec3 ray = ray_through(pixel);
    vec3 slide = ray / min(dot(ray, face), -0.01);
    float size = pixel_size(distance) * view.sample_footprint;
    return mat2x3(view.right - slide * dot(view.right, face), slide * dot(view.up, face) - view.up) * size;
}

void paint_surface(uint slot, paint_sample paint, float cover, inout surface it)
{
    cover *= paint.color.a * paint.red;
    it.color = mix(it.color, min(paint.color.rgb * decals[slot].paint.color, 1.0), cover * decals[slot].color_opacity);
    it.metallic = mix(it.metallic, paint.metallic, cover * decals[slot].finish_opacity);
    it.roughness = mix(it.roughness, paint.roughness, cover * decals[slot].finish_opacity);
    cover *= decals[slot].normal_opacity;
    it.roughness = widened_roughness(it.roughness, paint.variance * cover);
    vec3 normal = unit(mix(it.normal, it.face, cover * decals[slot].flatten));
    vec3 right = decals[slot].to_cube[0], up = decals[slot].to_cube[1];
    mat2x3 axes = mat2x3(unit(right - normal * dot(normal, right)), unit(up - normal * dot(normal, up)));
    it.normal = unit(normal + axes * paint.lean * cover);
}

void main()
{
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (!needs_work(pixel))
        return;
    uint index = pixel_index(pixel), item;
    float distance = distances[index];
    if (distance >= NO_SURFACE)
        return;
    vec3 position = position_at(vec2(pixel), distance), bare_normal = vec3(0);
    surface it = bare_surface();
    bool touched = false;
    for (bin_walk walk = walk_items_at(pixel, distance); next_item(walk, item);) {
        uint slot = seen[item].slot;
        mat3 to_cube = mat3(decals[slot].to_cube[0], decals[slot].to_cube[1], decals[slot].to_cube[2]);
        vec3 local = (position - seen[item].bounds.center) * to_cube;
        vec2 growth = decals[slot].taper - 1, width = 1 + growth * (local.z + 0.5);
        if (any(greaterThanEqual(abs(local), vec3(width, 1) / 2)))
            continue;
        if (!touched) {
            it = unpack_surface(surfaces[index]);
            bare_normal = it.normal;
            touched = true;
        }
        float cosine = dot(bare_normal, decals[slot].facing);
        float cover = decals[slot].opacity * min((0.5 - abs(local.z)) * decals[slot].depth_sharpness, 1.0) *
                      min((cosine - decals[slot].faded_cosine) * decals[slot].angle_sharpness, 1.0);
        if (cover <= 0)
            continue;
        mat2x3 steps = steps_on_face(vec2(pixel), distance, it.face);
        vec3 dx = steps[0] * to_cube, dy = steps[1] * to_cube;
        vec4 area = decals[slot].area;
        vec2 across = local.xy / width, scale = area.zw * vec2(1, -1);
        texture_place at =
            texture_place(area.xy + area.zw / 2 + across * scale, (dx.xy - across * growth * dx.z) / width * scale,
                          (dy.xy - across * growth * dy.z) / width * scale);
        paint_surface(slot, sample_paint(decals[slot].paint, SAMPLER_CLAMPS, at), cover, it);
    }
    if (touched)
        surfaces[index].xyz = pack_surface(it).xyz;
}
