// Paints the backdrop with a pool of light on the floor, and the scene's shadow in it.
#version 460
#include "geometry/screen_layout.h"
#include "gpu/buffers.glsl"
#include "light/backdrop.glsl"
#include "light/floor_map.glsl"

layout(local_size_x = SCREEN_GROUP_SIDE, local_size_y = SCREEN_GROUP_SIDE) in;

PARAMETERS(floor_parameters);
READ_ARRAY(1, uint, map);
WRITE_ARRAY(2, uint, backdrop);

const vec3 LIT_FLOOR = vec3(0.30, 0.298, 0.305);

// From 0 where the floor is wholly hidden from the light to 1. `offset` is from its centre.
float floor_light(studio_floor ground, vec2 offset)
{
    vec2 place = floor_map_place(ground, offset);
    float weight = smoothstep(1.0, 0.85, max(abs(place.x), abs(place.y)));
    if (weight == 0)
        return 1;
    vec2 texel = clamp((place + 1) * ground.side / 2 - 0.5, 0, ground.side - 1.001), between = fract(texel);
    uint at = uint(texel.y) * ground.side + uint(texel.x);
    vec2 open = mix(mix(unpackUnorm2x16(map[at]), unpackUnorm2x16(map[at + 1]), between.x),
                    mix(unpackUnorm2x16(map[at + ground.side]), unpackUnorm2x16(map[at + ground.side + 1]), between.x),
                    between.y);
    return mix(1, mix(0.05, 1, open.x * mix(0.5, 1, open.y)), weight);
}

void main()
{
    uvec2 texel = gl_GlobalInvocationID.xy;
    vec2 place = vec2(texel) * 2 / vec2(BACKDROP_WIDTH - 1, BACKDROP_HEIGHT - 1) - 1;
    studio_floor ground = parameters.floor;
    vec3 aside = parameters.across[0] * place.x + parameters.across[1] * place.y;
    vec3 start = (parameters.orthographic != 0 ? aside : vec3(0)) - ground.center;
    vec3 ray = normalize(parameters.forward + (parameters.orthographic != 0 ? vec3(0) : aside));
    vec3 color = bare_backdrop(place);
    if (ray.y < -1e-6 && start.y >= 0) {
        vec2 offset = start.xz - ray.xz * (start.y / ray.y);
        vec2 spread = offset / (1.5 * length(vec3(ground.half_size, 0.7 * ground.height)));
        color = mix(color, LIT_FLOOR, exp(-dot(spread, spread)) * smoothstep(0.0, 0.15, -ray.y)) *
                floor_light(ground, offset);
    }
    backdrop[texel.y * BACKDROP_WIDTH + texel.x] = pack_shared_exponent(color);
}
