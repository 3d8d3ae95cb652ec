// For pictures whose pixels owe nothing to their neighbours: adds a sample to each, and finishes it with the last.
#version 460
#include "geometry/screen.glsl"
#include "post/planes.glsl"

PARAMETERS(finish_settings);
READ_ARRAY(2, uvec2, radiance);
// Summing after the tone curve keeps bright edges smooth.
UPDATE_ARRAY(3, vec4, sums);
WRITE_ARRAY(4, uint, picture);

#define settings parameters
#include "post/finish.glsl"

void main()
{
    uvec2 offset = gl_GlobalInvocationID.xy, place = offset + uvec2(settings.area.left, settings.area.top);
    if (offset.x >= settings.area.width || offset.y >= settings.area.height || is_spoiled())
        return;
    uint index = pixel_index(place - uvec2(view.left, view.top));
    uvec2 words = radiance[index];
    bool first = view.sample_index == 0, last = view.sample_index + 1 == view.sample_count;
    vec4 sum = vec4(0);
    if (words.y != 0)
        sum = display_light(unpack_radiance(words), place);
    else if (!first && !last)
        return;
    if (!first)
        sum += sums[index];
    if (last)
        write_pixel(sum / view.sample_count, vec3(0), place, vec2(place) + 0.5);
    else
        sums[index] = sum;
}
