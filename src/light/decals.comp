// Paints each pixel's decals onto its surface, from the bottom up. An invocation takes four pixels of one tile, as most
// of the time would otherwise go to waiting for the tile's list, and to decals that miss.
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

// `local` is inside the prism, in the coordinates of its cube.
void paint_pixel(uint item, mat3 to_cube, vec3 local, uvec2 pixel, float distance)
{
    uint slot = seen[item].slot;
    surface it = unpack_surface(surfaces[pixel_index(pixel)]);
    float cosine = dot(it.normal, decals[slot].facing);
    float cover = decals[slot].opacity * min((0.5 - abs(local.z)) * decals[slot].depth_sharpness, 1.0) *
                  min((cosine - decals[slot].faded_cosine) * decals[slot].angle_sharpness, 1.0);
    if (cover <= 0)
        return;
    mat2x3 steps = steps_on_face(vec2(pixel), distance, it.face);
    vec3 dx = steps[0] * to_cube, dy = steps[1] * to_cube;
    vec4 area = decals[slot].area;
    vec2 growth = decals[slot].taper - 1, width = max(1 + growth * (local.z + 0.5), 1e-9);
    vec2 across = local.xy / width, scale = area.zw * vec2(1, -1);
    texture_place at =
        texture_place(area.xy + area.zw / 2 + across * scale, (dx.xy - across * growth * dx.z) / width * scale,
                      (dy.xy - across * growth * dy.z) / width * scale);
    paint_sample paint = sample_paint(decals[slot].paint, SAMPLER_CLAMPS, at);
    cover *= paint.color.a * paint.red;
    if (cover <= 0)
        return;
    paint_surface(slot, paint, cover, it);
    it.emission += paint.color.rgb * seen[item].emissive * cover;
    surfaces[pixel_index(pixel)] = pack_surface(it);
}

uvec2 own_pixel(uint quarter)
{
    return (gl_WorkGroupID.xy * 2 + uvec2(quarter % 2, quarter / 2)) * SCREEN_GROUP_SIDE + gl_LocalInvocationID.xy;
}

void main()
{
    vec4 own_distances;
    uint surfaced = 0, item;
    [[unroll]] for (uint quarter = 0; quarter < 4; quarter++) {
        uvec2 pixel = own_pixel(quarter), within = min(pixel, uvec2(view.width, view.height) - 1);
        own_distances[quarter] = distances[pixel_index(within)];
        surfaced |= uint(pixel == within && own_distances[quarter] < NO_SURFACE) << quarter;
    }
    if (surfaced == 0 || is_spoiled())
        return;
    bin_grid grid = grid_of_shape(bins[BIN_SHAPE]);
    for (bin_walk walk = walk_record(grid, tile_record(grid, own_pixel(0) >> grid.shift)); next_item(walk, item);) {
        uint slot = seen[item].slot, inside = 0;
        mat3 to_cube = mat3(decals[slot].to_cube[0], decals[slot].to_cube[1], decals[slot].to_cube[2]);
        vec3 center = seen[item].bounds.center;
        vec2 growth = decals[slot].taper - 1;
        [[unroll]] for (uint quarter = 0; quarter < 4; quarter++) {
            vec3 local = (position_at(vec2(own_pixel(quarter)), own_distances[quarter]) - center) * to_cube;
            inside |= uint(all(lessThan(abs(local), vec3(1 + growth * (local.z + 0.5), 1) / 2))) << quarter;
        }
        for (inside &= surfaced; inside != 0;) {
            uvec2 pixel = own_pixel(take_bit(inside) % 4);
            float distance = distances[pixel_index(pixel)];
            paint_pixel(item, to_cube, (position_at(vec2(pixel), distance) - center) * to_cube, pixel, distance);
        }
    }
}
