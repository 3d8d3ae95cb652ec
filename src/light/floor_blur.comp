// Averages the floor's light over its pattern of directions, twice.
#version 460
#include "geometry/screen_layout.h"
#include "gpu/buffers.glsl"
#include "light/studio_layout.h"

layout(local_size_x = SCREEN_GROUP_SIDE, local_size_y = SCREEN_GROUP_SIDE) in;

PARAMETERS(floor_parameters);
READ_ARRAY(1, uint, noisy);
WRITE_ARRAY(2, uint, smoothed);

void main()
{
    const int width = int(FLOOR_PATTERN);
    int side = int(parameters.floor.side);
    vec2 sum = vec2(0);
    for (int y = 1 - width; y < width; y++)
        for (int x = 1 - width; x < width; x++) {
            ivec2 texel = clamp(ivec2(gl_GlobalInvocationID.xy) + ivec2(x, y), 0, side - 1);
            sum += unpackUnorm2x16(noisy[texel.y * side + texel.x]) * ((width - abs(x)) * (width - abs(y)));
        }
    smoothed[gl_GlobalInvocationID.y * side + gl_GlobalInvocationID.x] =
        packUnorm2x16(sum / (width * width * width * width));
}
