// All the light that a surface sends to the viewer. Directions are in the scene's axes.
#include "geometry/gbuffer.glsl"
#include "geometry/screen.glsl"
#include "gpu/textures.glsl"
#include "light/layout.h"

layout(constant_id = LIGHT_CONSTANT) const uint LIGHTS = 0;

layout(binding = LIGHTS_BINDING, scalar) restrict readonly buffer Lights
{
    frame_lights lights;
};

#include "light/ambient.glsl"
#include "light/brdf.glsl"
#include "light/shadow.glsl"
#include "light/studio.glsl"

#include "light/lamps.glsl"

vec3 to_camera(vec3 direction)
{
    return direction * mat3(view.right, view.up, -view.forward);
}

// A rough surface reflects closer to its normal than a mirror does.
vec3 lobe_direction(lit_point point, vec3 normal, float roughness)
{
    return normalize(mix(reflect(-point.to_viewer, normal), normal, roughness * roughness * 0.9));
}

ambient_point surroundings_of(lit_point point)
{
    return locate_ambient(point.position, point.it.face, point.to_viewer, point.it.normal,
                          lobe_direction(point, point.it.normal, point.it.roughness));
}

// Irradiance over pi. The studio's key is part of its surroundings, and `key_share` of it arrives.
vec3 surrounding_diffuse(lit_point point, ambient_point around, float key_share)
{
    return (LIGHTS & LIGHT_STUDIO) != 0 ? studio_diffuse(to_camera(point.it.normal), key_share)
                                        : ambient_diffuse(around, point.it.normal);
}

vec3 surrounding_reflection(lit_point point, ambient_point around, vec3 normal, float roughness, float key_share)
{
    vec3 direction = lobe_direction(point, normal, roughness);
    // A rough lobe still reaches the key when the surface has turned away from it.
    key_share *= mix(1, clamp(2 * dot(to_camera(normal), SOFT_BOXES[0].direction), 0.0, 1.0), min(3 * roughness, 1.0));
    return (LIGHTS & LIGHT_STUDIO) != 0 ? studio_reflection(to_camera(direction), roughness, key_share)
                                        : ambient_reflection(around, direction, roughness);
}

// Light that is kept out bounces back in, the more so off a bright surface (Jimenez and others, "Practical Realtime
// Strategies for Accurate Indirect Occlusion", 2016). For a white surface, all of it does.
vec3 diffuse_openness(float openness, vec3 albedo)
{
    vec3 kept = min(albedo * albedo, 1.0);
    return openness / max(1 - kept * kept * (1 - openness), 1e-4);
}

// Lagarde and de Rousiers, "Moving Frostbite to Physically Based Rendering", 2014.
float glossy_openness(float openness, float facing, float roughness)
{
    return clamp(pow(facing + openness, exp2(-16 * roughness * roughness - 1)) - 1 + openness, 0.0, 1.0);
}

// `openness` is the share of it that other surfaces let through.
vec3 surrounding_light(lit_point point, float openness, float key_share)
{
    ambient_point around = surroundings_of(point);
    vec3 glossy = vec3(0);
    for (int layer = 0; layer < (point.coat > 0 ? 2 : 1); layer++)
        glossy += (layer == 0 ? point.glossy : vec3(point.coat)) *
                  surrounding_reflection(point, around, layer == 0 ? point.it.normal : point.it.coat_normal,
                                         layer == 0 ? point.it.roughness : point.it.coat_roughness, key_share);
    vec3 diffuse = point.diffuse + point.sheen;
    return glossy * glossy_openness(min(openness, point.it.occlusion), point.facing, point.it.roughness) +
           diffuse * surrounding_diffuse(point, around, key_share) *
               min(diffuse_openness(openness, diffuse), point.it.occlusion);
}

float sunlit_share(lit_point point)
{
    bool faces_sun = point.it.diffuse_transmission > 0 || max(dot(point.it.normal, lights.sun_direction),
                                                              dot(point.it.coat_normal, lights.sun_direction)) > 0;
    return (LIGHTS & LIGHT_SUN) != 0 && faces_sun
               ? sun_visibility(point.position, receiving_face(point, lights.sun_direction), point.uncertainty,
                                point.noise)
               : 0;
}

// Times the exposure. `sun_filter` is what the air and the clouds let through of the sun.
vec3 surface_radiance(lit_point point, uvec2 pixel, float openness, vec3 sun_filter)
{
    if (point.it.unlit)
        return point.it.color * lights.exposure;
    bool is_key = (LIGHTS & LIGHT_SUN_IS_KEY) != 0;
    float sunlit = sunlit_share(point);
    vec3 light = surrounding_light(point, openness, is_key ? sunlit : 1) + lamp_light(point, pixel);
    if (!is_key && sunlit > 0)
        light +=
            reflect_light(point, lights.sun_direction, lights.sun_radius) * lights.sun_irradiance * sun_filter * sunlit;
    return light * lights.exposure + point.it.emission * point.under_coat;
}
