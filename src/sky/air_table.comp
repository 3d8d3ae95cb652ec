// Fills the air table, which air_table.glsl reads.
#version 460
#include "sky/atmosphere.glsl"

layout(local_size_x = SKY_GROUP_SIDE * SKY_GROUP_SIDE) in;

WRITE_ARRAY(AIR_TABLE_BINDING, uvec2, air_table);

const int SKY_STEPS = 32, AERIAL_STEPS = 6;
const float OVERCAST_TRANSMISSION = 0.8;

// The light at a place, as it comes straight from a source and as mean radiance from all around.
void light_at(vec4 place, distant_light source, out vec3 direct, out vec3 diffuse)
{
    float rise = dot(place.xyz, source.direction);
    float covered = sky.air.overcast * (1 - smoothstep(sky.air.ceiling, sky.air.ceiling + 1, place.w));
    direct = source.irradiance * transmittance_to_space(place.w, rise);
    diffuse = source.irradiance * scattered_light(place.w, rise) * sky.air.multiple_scattering;
    float through_clouds = luminance(direct * (max(rise, 0.0) * OVERCAST_TRANSMISSION / (4 * PI)) + diffuse * 0.5);
    diffuse = mix(diffuse, through_clouds * vec3(0.92, 1, 1.14), covered);
    direct *= 1 - covered;
}

// A last step, if the ray ends on the ground, is for the ground itself.
air_column follow_ray(vec3 ray, vec2 span, int steps, bool ends_on_ground)
{
    air_column column = air_column(vec3(0), vec3(1));
    for (int i = 0; i < steps + int(ends_on_ground); i++) {
        float along = min((i + 0.5) / steps, 1.0), size = 2 * (span.y - span.x) * along / steps;
        vec4 place = place_above_ground(sky.air.eye_height, ray * mix(span.x, span.y, along * along));
        air_sample air = air_at(place.w);
        vec3 scattered = sky.air.night_glow * air.extinction, on_ground = sky.air.night_glow * 0.7;
        for (int source = 0; source < 2; source++) {
            distant_light light = sky.air.lights[source];
            if (light.irradiance.g <= 0)
                continue;
            vec3 direct, diffuse;
            light_at(place, light, direct, diffuse);
            float cosine = dot(ray, light.direction);
            vec3 turned = air.rayleigh * (SKYLIGHT_GAIN * 3 / (16 * PI) * (1 + cosine * cosine)) +
                          air.haze * scattering_phase(cosine, HAZE_ANISOTROPY);
            scattered += direct * turned + diffuse * (air.rayleigh + air.haze) * SKYLIGHT_GAIN;
            on_ground += direct * (max(dot(place.xyz, light.direction), 0.0) / PI) + diffuse * (1.5 * SKYLIGHT_GAIN);
        }
        column = join_air(
            column, i < steps ? air_column(scattered * step_weight(air.extinction, size), exp(-air.extinction * size))
                              : air_column(on_ground * sky.air.optics.ground, vec3(0)));
    }
    return column;
}

void main()
{
    uint index = gl_GlobalInvocationID.x;
    bool is_aerial = index >= AERIAL_START;
    uvec2 size = is_aerial ? uvec2(AERIAL_WIDTH, AERIAL_HEIGHT) : uvec2(SKY_VIEW_WIDTH, SKY_VIEW_HEIGHT);
    uint item = is_aerial ? index - AERIAL_START : index, row = item / size.x;
    float turn = 2 * PI * (float(item % size.x) / size.x - 0.5), band = (row % size.y + 0.5) * 2 / size.y - 1;
    float elevation = mix(sky.air.horizon, sign(band) * PI / 2, band * band);
    vec3 ray = vec3(vec2(cos(turn), sin(turn)) * cos(elevation), sin(elevation)).xzy;

    vec2 span = max(cross_level(sky.air.eye_height, ray.y, AIR_HEIGHT), 0.0);
    float ground = cross_level(sky.air.eye_height, ray.y, 0).x, slice = float(row / size.y + 1) / AERIAL_SLICES;
    bool ends_on_ground = !is_aerial && band < 0 && ground > 0;
    // The scene may reach below the ground, so the aerial slices go on through it.
    span.y = is_aerial ? span.x + AERIAL_REACH * slice * slice : ends_on_ground ? ground : span.y;
    air_column column = follow_ray(ray, span, is_aerial ? AERIAL_STEPS : SKY_STEPS, ends_on_ground);
    if (!is_aerial)
        column.glow += column.clearness * sky.air.night_glow * 0.4;
    air_table[index] = uvec2(pack_shared_exponent(column.glow), pack_shared_exponent(column.clearness));
}
