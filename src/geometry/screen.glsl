// What the passes that work on a tile's pixels have in common. Positions are relative to the eye, in the scene's axes.
#ifndef MYRIAD_GEOMETRY_SCREEN_GLSL
#define MYRIAD_GEOMETRY_SCREEN_GLSL
#include "geometry/view.glsl"

#include "base/color.glsl"
#include "base/golden.glsl"
#include "geometry/screen_layout.h"
#include "gpu/buffers.glsl"

layout(binding = 1, scalar) restrict readonly buffer Counters
{
    geometry_counters counters;
};

// A spoiled sample will be drawn again. Its targets are undefined, and it must leave what outlives it alone.
bool is_spoiled()
{
    return counters.spoiled != 0;
}

bool needs_work(uvec2 pixel)
{
    return pixel.x < view.width && pixel.y < view.height && !is_spoiled();
}

uint pixel_index(uvec2 pixel)
{
    return pixel.y * view.width + pixel.x;
}

uvec2 picture_place(uvec2 pixel)
{
    return pixel + uvec2(view.left, view.top);
}

// In pixels from the centre of the picture. Whole numbers are this sample's points.
vec2 from_center(vec2 pixel)
{
    return (pixel * SUBPIXELS - vec2(view.now.offset_x, view.now.offset_y)) / SUBPIXELS;
}

// How wide a pixel is there.
float pixel_size(float distance)
{
    return (view.orthographic != 0 ? 1 : distance) / view.focal_length;
}

vec3 position_at(vec2 pixel, float distance)
{
    vec2 across = from_center(pixel) * pixel_size(distance);
    return view.forward * distance + view.right * across.x - view.up * across.y;
}

// The inverse of position_at.
vec2 pixel_at(vec3 position)
{
    return vec2(dot(position, view.right), -dot(position, view.up)) / pixel_size(dot(position, view.forward)) -
           from_center(vec2(0));
}

vec3 ray_through(vec2 pixel)
{
    return view.orthographic != 0 ? view.forward : normalize(position_at(pixel, 1));
}

// Of a depth in the visibility buffer.
float key_distance(uint key)
{
    vec4 row = view.now.rows[2];
    return view.orthographic != 0 ? (key_depth(key) - row.w) / dot(row.xyz, view.forward) : row.w / key_depth(key);
}

// From 0 to 1, and evenly spread over neighbouring pixels and over the samples of one.
float pixel_noise(uvec2 pixel, uint turn)
{
    return lattice_noise(picture_place(pixel), turn, 0);
}

// Blue for little, through green, to red for 1.
vec3 heat_color(float share)
{
    return srgb_to_linear(clamp(1.5 - abs(4 * clamp(share, 0.0, 1.0) - vec3(3, 2, 1)), 0.0, 1.0));
}

#endif
