// Fills the table that transmittance_to_space reads, with optical depths.
#version 460
#include "sky/atmosphere.glsl"

layout(local_size_x = SKY_GROUP_SIDE, local_size_y = SKY_GROUP_SIDE) in;

const int STEPS = 48;

void main()
{
    uvec2 texel = gl_GlobalInvocationID.xy;
    vec2 uv = texel / vec2(TRANSMITTANCE_WIDTH - 1, TRANSMITTANCE_HEIGHT - 1);
    float height = uv.y * uv.y * AIR_HEIGHT, rise = mix(horizon_rise(height), 1, uv.x * uv.x);
    vec3 ray = vec3(sqrt(max(1 - rise * rise, 0.0)), rise, 0), depth = vec3(0);
    float reach = max(cross_level(height, rise, AIR_HEIGHT).y, 0.0);
    for (int i = 0; i < STEPS; i++) {
        float along = (i + 0.5) / STEPS;
        depth += air_at(place_above_ground(height, ray * (reach * along * along)).w).extinction * along;
    }
    optics[texel.y * TRANSMITTANCE_WIDTH + texel.x] = depth * (2 * reach / STEPS);
}
