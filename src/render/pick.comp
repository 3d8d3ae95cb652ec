// The distances of a picture that one workgroup covers.
#version 460
#include "geometry/screen.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

READ_ARRAY(2, uvec2, visibility);
WRITE_ARRAY(3, float, distances);

void main()
{
    uvec2 pixel = gl_LocalInvocationID.xy;
    if (!needs_work(pixel))
        return;
    uint key = visibility[pixel_index(pixel)].y;
    distances[pixel_index(pixel)] = key == 0 ? NO_SURFACE : key_distance(key);
}
