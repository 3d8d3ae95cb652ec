// Makes one level of the blurred opaque picture from the one before.
#version 460
#include "geometry/screen.glsl"

#include "render/layout.h"

layout(local_size_x = SCREEN_GROUP_SIDE, local_size_y = SCREEN_GROUP_SIDE) in;

PARAMETERS(uint);
READ_ARRAY(2, uvec2, opaque);
UPDATE_ARRAY(3, uvec2, blurred);

#include "render/blurred.glsl"

void main()
{
    uint level = parameters, start = level_start(level - 1);
    uvec2 place = gl_GlobalInvocationID.xy, size = level_size(level);
    if (any(greaterThanEqual(place, size)) || is_spoiled())
        return;
    vec4 sum = vec4(0);
    for (int i = 0; i < 16; i++) {
        ivec2 offset = ivec2(i & 3, i >> 2) - 1;
        vec2 weights = (2 - abs(offset - 0.5)) / 4;
        sum += read_texel(level - 1, start, ivec2(place + first_texel(level)) * 2 + offset) * (weights.x * weights.y);
    }
    blurred[level_start(level) + place.y * size.x + place.x] = pack_radiance(sum);
}
