// How much of the room and of the key light each point of the floor sees. The scene stands in as the solid between its
// lowest and highest surfaces. Each upright slice through the point keeps a bit for each band of the sky that is hidden
// (Therrien, Levesque and Gilet, "Screen Space Indirect Lighting with Visibility Bitmask", 2023).
#version 460
#include "base/golden.glsl"
#include "base/maths.glsl"
#include "geometry/screen_layout.h"
#include "gpu/buffers.glsl"

#include "light/floor_map.glsl"

layout(local_size_x = SCREEN_GROUP_SIDE, local_size_y = SCREEN_GROUP_SIDE) in;

PARAMETERS(floor_parameters);
READ_ARRAY(1, float, depths);
WRITE_ARRAY(2, uint, shares);

const uint ROOM_SLICES = 8, KEY_SLICES = 4, STEPS = 20;

// The lowest and highest surface over a point; the first is the higher if there is none.
vec2 heights_over(vec2 offset)
{
    float half_side = max(parameters.floor.half_size.x, parameters.floor.half_size.y);
    uvec2 texel = uvec2(clamp((offset / half_side + 1) * (HEIGHT_MAP_SIDE / 2), 0, HEIGHT_MAP_SIDE - 1));
    float from_below = depths[(HEIGHT_MAP_SIDE - 1 - texel.y) * HEIGHT_MAP_SIDE + texel.x];
    float from_above = depths[(HEIGHT_MAP_SIDE + texel.y) * HEIGHT_MAP_SIDE + texel.x];
    return vec2(2 - 3 * from_below, 3 * from_above - 1) * parameters.floor.height;
}

// The open share of a slice between two elevations, given as squared sines, in which light is spread evenly.
float open_share(vec2 start, float azimuth, vec2 window, float stagger)
{
    vec2 heading = vec2(cos(azimuth), sin(azimuth)) + 1e-9;
    vec2 middle = -start / heading, across = parameters.floor.half_size / abs(heading);
    float enter = max(max(middle.x - across.x, middle.y - across.y), 0.0);
    float leave = min(middle.x + across.x, middle.y + across.y);
    // Nothing farther off is high enough to matter.
    leave = min(leave, parameters.floor.height * sqrt(1 / max(window.x, 0.01) - 1));
    uint hidden = 0;
    // Short steps near the start resolve where the scene touches the floor.
    float evenness = enter / max(leave, 1e-30), near = enter;
    for (uint step = 1; step <= STEPS && enter < leave; step++) {
        float share = float(step) / STEPS, far = mix(enter, leave, share * mix(share, 1, evenness));
        vec2 heights = heights_over(start + heading * mix(near, far, stagger));
        vec2 slopes = max(heights, 0.0) / max(vec2(far, near), 1e-6 * far);
        uvec2 bands =
            uvec2(clamp((1 - 1 / (1 + slopes * slopes) - window.x) / (window.y - window.x), 0.0, 1.0) * 31 + stagger);
        if (heights.x <= heights.y + 1e-3 * parameters.floor.height)
            hidden |= ~0u << bands.x & (1u << bands.y) - 1;
        near = far;
    }
    return 1 - bitCount(hidden) / 31.0;
}

void main()
{
    uvec2 texel = gl_GlobalInvocationID.xy;
    vec2 start = floor_offset(parameters.floor, (vec2(texel) + 0.5) * 2 / parameters.floor.side - 1);
    const uint turns = FLOOR_PATTERN * FLOOR_PATTERN;
    uint turn = texel.x % FLOOR_PATTERN + texel.y % FLOOR_PATTERN * FLOOR_PATTERN;
    float twist = (turn * 4 % turns + 0.5) / turns;

    vec3 key = parameters.to_key;
    float key_elevation = asin(clamp(key.y, -1.0, 1.0)), key_azimuth = atan(key.z, key.x + 1e-9);
    float key_width = min(2 * KEY_RADIUS / max(length(key.xz), 1e-3), 2 * PI);
    vec2 key_window = sin(clamp(key_elevation + vec2(-KEY_RADIUS, KEY_RADIUS), vec2(0, 0.1), vec2(PI / 2)));

    vec2 open = vec2(0);
    for (uint slice = 0; slice < ROOM_SLICES + KEY_SLICES; slice++) {
        bool of_room = slice < ROOM_SLICES;
        float azimuth = of_room ? (slice + twist) * (2 * PI / ROOM_SLICES)
                                : key_azimuth + ((slice - ROOM_SLICES + twist) / KEY_SLICES - 0.5) * key_width;
        float share = open_share(start, azimuth, of_room ? vec2(0, 1) : key_window * key_window,
                                 fract((turn + 0.5) / turns + slice * GOLDEN_RATIO));
        open += share * (of_room ? vec2(1.0 / ROOM_SLICES, 0) : vec2(0, 1.0 / KEY_SLICES));
    }
    shares[texel.y * parameters.floor.side + texel.x] = packUnorm2x16(open);
}
