// Fills the table that scattered_light reads. A workgroup takes a texel, and an invocation a direction.
#version 460
#include "sky/atmosphere.glsl"

const uint TURNS = 4, RISES = 16;
const int STEPS = 24;

layout(local_size_x = TURNS, local_size_y = RISES) in;

// From each direction: light that was scattered once, and the share of an even glow that is scattered back.
shared vec3 arriving[TURNS * RISES], returning[TURNS * RISES];

void follow_ray(float height, vec3 ray, vec3 to_light, out vec3 light, out vec3 returned)
{
    float ground = cross_level(height, ray.y, 0).x;
    float reach = ground > 0 ? ground : cross_level(height, ray.y, AIR_HEIGHT).y;
    vec3 clearness = vec3(1);
    light = returned = vec3(0);
    for (int i = 0; i < STEPS; i++) {
        float along = (i + 0.5) / STEPS, size = 2 * reach * along / STEPS;
        vec4 place = place_above_ground(height, ray * (reach * along * along));
        air_sample air = air_at(place.w);
        vec3 scattered = clearness * (air.rayleigh + air.haze) * step_weight(air.extinction, size);
        light += scattered * transmittance_to_space(place.w, dot(place.xyz, to_light)) / (4 * PI);
        returned += scattered;
        clearness *= exp(-air.extinction * size);
    }
    float facing = dot(place_above_ground(height, ray * reach).xyz, to_light);
    if (ground > 0)
        light += clearness * sky.air.optics.ground / PI * transmittance_to_space(0, facing) * max(facing, 0.0);
}

void main()
{
    vec2 uv = gl_WorkGroupID.xy / vec2(SCATTERING_WIDTH - 1, SCATTERING_HEIGHT - 1);
    float height = clamp(uv.y * uv.y * AIR_HEIGHT, 0.01, AIR_HEIGHT - 0.01);
    float light_rise = (2 * uv.x - 1) * abs(2 * uv.x - 1);
    // Directions crowd towards the horizon, where twilight comes from. One half of the sphere mirrors the other.
    float band = (gl_LocalInvocationID.y + 0.5) * 2 / RISES - 1, rise = band * abs(band);
    float turn = PI * (gl_LocalInvocationID.x + 0.5) / TURNS, weight = 2 * abs(band) / (TURNS * RISES);
    vec3 light, returned, ray = vec3(vec2(cos(turn), sin(turn)) * sqrt(1 - rise * rise), rise).xzy;
    follow_ray(height, ray, vec3(sqrt(1 - light_rise * light_rise), light_rise, 0), light, returned);
    arriving[gl_LocalInvocationIndex] = light * weight;
    returning[gl_LocalInvocationIndex] = returned * weight;
    barrier();
    if (gl_LocalInvocationIndex != 0)
        return;
    light = returned = vec3(0);
    for (uint i = 0; i < TURNS * RISES; i++) {
        light += arriving[i];
        returned += returning[i];
    }
    optics[SCATTERING_START + gl_WorkGroupID.y * SCATTERING_WIDTH + gl_WorkGroupID.x] =
        log2(light / (1 - min(returned, 0.95)) + 1e-10);
}
