// Light from the environment and the sun on a metal-roughness surface. Directions are in the scene's axes.
//
// Reflection is GGX with Smith's height-correlated masking and Schlick's Fresnel. Light that bounces more than once
// among the microfacets is added back (Fdez-Aguera, "A Multiple-Scattering Microfacet Model for Real-Time Image-Based
// Lighting", 2019), and the diffuse layer gets only what is not reflected, so no energy is lost or made.
#include "light/layout.h"

layout(binding = 6, scalar) restrict readonly buffer Lights
{
    frame_lights lights;
};

#include "light/shadow.glsl"

vec3 sample_environment(uint level, vec3 direction, float mip)
{
    float around = abs(direction.x) + abs(direction.z) > 0 ? atan(direction.z, direction.x) / (2 * PI) : 0;
    vec2 uv = vec2(0.5 + around + lights.environment_turns, atan(length(direction.xz), direction.y) / PI);
    uint wrapping = WRAP_REPEAT | WRAP_CLAMP << SAMPLER_WRAP_V_SHIFT;
    return sample_table_level(lights.environment_images[level], wrapping, uv, mip).rgb * lights.environment_scale;
}

// `pixel_angle` is in radians.
vec3 environment_background(vec3 direction, float pixel_angle)
{
    return sample_environment(0, direction, log2(pixel_angle * lights.environment_rows / PI));
}

// How a surface divides the light that comes from all around.
struct response {
    vec3 head_on;           // Fresnel's F0
    vec3 single, scattered; // reflected after one bounce, and after more
    vec3 diffuse;
};

response respond(vec3 color, float metallic, float roughness, float facing)
{
    vec2 uv = (vec2(sqrt(facing), roughness) * (REFLECTANCE_SIDE - 1) + 0.5) / REFLECTANCE_SIDE;
    vec2 table =
        sample_table_level(lights.reflectance_image, WRAP_CLAMP | WRAP_CLAMP << SAMPLER_WRAP_V_SHIFT, uv, 0).xy;
    response result;
    result.head_on = mix(vec3(0.04), color, metallic);
    result.single = result.head_on * table.x + table.y;
    vec3 mean_fresnel = mix(result.head_on, vec3(1), 1.0 / 21);
    float lost = 1 - table.x - table.y;
    result.scattered = result.single * mean_fresnel * lost / (1 - mean_fresnel * lost);
    result.diffuse = color * (1 - metallic) * (1 - result.single - result.scattered);
    return result;
}

vec3 environment_light(response surface, vec3 normal, vec3 to_viewer, float roughness)
{
    // A rough surface reflects closer to its normal than a mirror does.
    vec3 reflected = normalize(mix(reflect(-to_viewer, normal), normal, roughness * roughness * 0.9));
    float blur = roughness * (ENVIRONMENT_LEVELS - 1);
    uint level = min(uint(blur), ENVIRONMENT_LEVELS - 2);
    vec3 reflection =
        mix(sample_environment(level, reflected, 0), sample_environment(level + 1, reflected, 0), blur - level);
    return surface.single * reflection +
           (surface.scattered + surface.diffuse) * sample_environment(ENVIRONMENT_LEVELS - 1, normal, 0);
}

vec3 sun_light(response surface, vec3 normal, vec3 to_viewer, float roughness, float facing)
{
    // The sun is half a degree wide, which is as sharp as a highlight can be.
    float alpha = max(roughness * roughness, 0.004), alpha_squared = alpha * alpha;
    float lit = max(dot(normal, lights.sun_direction), 0.0);
    vec3 halfway = normalize(lights.sun_direction + to_viewer + normal * 1e-6), off_peak = cross(normal, halfway);
    float spread = mix(alpha_squared, 1, dot(off_peak, off_peak));
    float distribution = alpha_squared / (PI * spread * spread);
    float visibility =
        0.5 / (lit * sqrt(mix(alpha_squared, 1, facing * facing)) + facing * sqrt(mix(alpha_squared, 1, lit * lit)));
    vec3 fresnel = mix(surface.head_on, vec3(1), pow(clamp(1 - dot(halfway, to_viewer), 0.0, 1.0), 5));
    return lights.sun_irradiance * lit *
           (distribution * visibility * fresnel + (surface.scattered + surface.diffuse) / PI);
}

struct lit_point {
    vec3 position; // from the eye
    vec3 normal, face_normal, to_viewer;
    float uncertainty; // how far the drawn surface may lie from the source
    vec3 color;
    float metallic, roughness, occlusion;
};

vec3 scene_light(uint kinds, lit_point point)
{
    float facing = clamp(dot(point.normal, point.to_viewer), 1e-4, 1.0);
    response surface = respond(point.color, point.metallic, point.roughness, facing);
    vec3 light = vec3(0);
    if ((kinds & LIGHT_ENVIRONMENT) != 0)
        light += environment_light(surface, point.normal, point.to_viewer, point.roughness) * point.occlusion;
    if ((kinds & LIGHT_SUN) != 0 && dot(point.normal, lights.sun_direction) > 0)
        light += sun_light(surface, point.normal, point.to_viewer, point.roughness, facing) *
                 sun_visibility(point.position, point.face_normal, point.uncertainty);
    return light;
}
