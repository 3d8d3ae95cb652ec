// Makes a picture of a target.
#version 460
#include "geometry/screen.glsl"

layout(local_size_x = SCREEN_GROUP_SIDE, local_size_y = SCREEN_GROUP_SIDE) in;

PARAMETERS(shown_buffer);
READ_ARRAY(2, uint, source);
READ_ARRAY(3, float, distances);
WRITE_ARRAY(4, uvec2, shown);

void main()
{
    uvec2 pixel = gl_GlobalInvocationID.xy, block = pixel >> parameters.shift;
    if (!needs_work(pixel))
        return;
    uint at = (block.y * ((view.width - 1 >> parameters.shift) + 1) + block.x) * parameters.stride, word = source[at];
    float coverage = distances[pixel_index(pixel)] < NO_SURFACE ? 1 : 0;
    vec4 color;
    if (parameters.item == ITEM_FLOAT)
        color = coverage > 0 ? vec4(srgb_to_linear(vec3(uintBitsToFloat(word) * parameters.scale)), 1) : vec4(0);
    else
        color = vec4(word > 0 ? heat_color(word * parameters.scale) : vec3(0), 1) * coverage;
    shown[pixel_index(pixel)] = pack_radiance(min(color, 1.0));
}
