// Adds a sample to each pixel. The last sample also writes the finished pixel.
#version 460
#include "geometry/screen.glsl"

#include "post/backdrop.glsl"
#include "post/display.glsl"
#include "post/output_layout.h"

layout(local_size_x = SCREEN_GROUP_SIDE, local_size_y = SCREEN_GROUP_SIDE) in;

PARAMETERS(output_parameters);
READ_ARRAY(2, uvec2, radiance);
// Display-linear colour and coverage, summed over the samples so far. Summing after the tone curve keeps bright edges
// smooth.
UPDATE_ARRAY(3, vec4, sums);
WRITE_ARRAY(4, uint, picture);

uint finish_pixel(vec4 sum, uvec2 place)
{
    vec4 color = sum / view.sample_count;
    if (parameters.transparent != 0)
        return packUnorm4x8(vec4(linear_to_srgb(sum.rgb / max(sum.a, 1e-6)), color.a));
    if (parameters.has_backdrop == 0)
        return packUnorm4x8(vec4(linear_to_srgb(color.rgb), 1));
    if (color.a < 1)
        color.rgb += (1 - color.a) *
                     studio_backdrop((vec2(place) + 0.5) * 2 / vec2(view.picture_width, view.picture_height) - 1);
    // Only the backdrop is smooth enough to show bands. A short pattern hides them and still compresses.
    float dither = (float((place.x * 3 + place.y * 2) & 3) - 1.5) * ((1 - color.a) / (4 * 255));
    return packUnorm4x8(vec4(linear_to_srgb(color.rgb) + dither, 1));
}

void main()
{
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (!needs_work(pixel))
        return;
    uint index = pixel_index(pixel);
    vec4 sum = unpack_radiance(radiance[index]);
    bool first = view.sample_index == 0, last = view.sample_index + 1 == view.sample_count;
    if (sum.a > 0)
        sum.rgb = tonemap(parameters.tone_curve, sum.rgb / sum.a) * sum.a;
    else if (!first && !last)
        return;
    if (!first)
        sum += sums[index];
    if (last)
        picture[index] = finish_pixel(sum, picture_place(pixel));
    else
        sums[index] = sum;
}
