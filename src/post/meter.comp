// Reads the points of the meter's two grids that lie in this tile.
#version 460
#include "geometry/screen.glsl"
#include "post/layout.h"

layout(local_size_x = 64) in;

PARAMETERS(pixel_area);
READ_ARRAY(2, uvec2, radiance);
READ_ARRAY(3, float, distances);
WRITE_ARRAY(4, uint, readings);

void main()
{
    uint point = gl_GlobalInvocationID.x, focus_point = point - METER_COLUMNS * METER_ROWS;
    bool reads_light = point < METER_COLUMNS * METER_ROWS;
    vec2 size = vec2(view.picture_width, view.picture_height);
    vec2 cell = reads_light
                    ? (vec2(point % METER_COLUMNS, point / METER_COLUMNS) + 0.5) / vec2(METER_COLUMNS, METER_ROWS)
                    : (vec2(focus_point % FOCUS_METER_SIDE, focus_point / FOCUS_METER_SIDE) + 0.5) / FOCUS_METER_SIDE;
    uvec2 place = uvec2(reads_light ? cell * size : size / 2 + (cell - 0.5) * FOCUS_METER_SHARE * min(size.x, size.y));
    if (point >= METER_WORDS || place.x - parameters.left >= parameters.width ||
        place.y - parameters.top >= parameters.height || is_spoiled())
        return;
    uint index = pixel_index(place - uvec2(view.left, view.top));
    vec4 light = unpack_radiance(radiance[index]);
    // The studio's backdrop and floor do not follow the exposure.
    float stops = light.a > 0.999 ? log2(max(luminance(light.rgb), 1e-30)) - METER_DARKEST_STOP : 0;
    readings[point] =
        reads_light ? uint(max(stops, 0.0) * METER_STEPS_PER_STOP + 0.5) : floatBitsToUint(distances[index]);
}
