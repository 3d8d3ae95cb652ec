// Lights the surfels: the radiance that each ray brings back.
#version 460
#include "render/bake.glsl"

#include "render/bake_shadow.glsl"

layout(constant_id = 0) const bool OF_VOLUME = true;

vec3 fed_light(uint feeder, vec3 normal)
{
    if (feeder == FED_BY_SKY)
        return distant_diffuse(normal);
    mat2x4 light = mat2x4(0);
    harmonics basis = harmonic_basis(normal);
    if (has_flag(BAKE_BOUNCES))
        add_node(NodeRecords(lights.arrays[feeder >> FEEDER_VOLUME_SHIFT].solved),
                 feeder & (1u << FEEDER_VOLUME_SHIFT) - 1, 1, basis, basis, light);
    return max(light[0].rgb, 0.0);
}

vec3 looked_up_light(vec3 position, vec3 normal)
{
    volume_light volumes = read_volumes(position, normal, -unit(position), normal, normal);
    return volumes.towards[0].rgb + distant_diffuse(normal) * (1 - volumes.share);
}

vec3 surfel_radiance(uint item, surfel it, vec3 back)
{
    vec3 normal = surfel_normal(it.normal);
    if (has_flag(BAKE_FINDS_SUN)) {
        float sunlit = -dot(normal, lights.maps.forward);
        if (sunlit > 0)
            sunlit *= open_to_maps(it.position, normal, back);
        surfels[item].albedo = it.albedo = it.albedo & 0xffffff | quantize(sunlit, 8) << 24;
    }
    vec3 light = (OF_VOLUME ? fed_light(it.feeder, normal) : looked_up_light(it.position, normal)) +
                 lights.sun_irradiance * (dequantize(it.albedo >> 24, 8) / PI);
    if (has_flag(BAKE_HAS_LAMPS))
        light += unpack_shared_exponent(it.lamp_light);
    return unpack_shared_exponent(it.emission) + unpack_color(it.albedo, 8) * light;
}

vec3 missed_radiance(uint item, vec3 direction)
{
    if (!HAS_DISTANT_LIGHT)
        return vec3(0);
    if (OF_VOLUME)
        return rays[item / lights.node_count].sky;
    return (AMBIENT & AMBIENT_ENVIRONMENT) != 0 ? environment_background(direction, 2.0 / lights.resolution)
                                                : distant_reflection(direction, 0);
}

void main()
{
    uint item;
    if (!take_item(item) || (OF_VOLUME && is_dead(item % lights.node_count)))
        return;
    surfel it = surfels[item];
    vec3 back = to_origin(item, it.position);
    vec3 light = it.normal != 0 ? surfel_radiance(item, it, back) : missed_radiance(item, it.position);
    uvec2 words = pack_light(light);
    if (OF_VOLUME) {
        float radius = it.normal != 0 ? length(back) * ray_angle() * 1.3 / own_volume.spacing : WIDEST_SHARING;
        words = pack_glow(glow(vec4(light, it.normal == 0), radius));
    }
    glows[item] = words;
}
