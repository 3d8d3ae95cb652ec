// The distant light: the environment or the sky. Directions are in the scene's axes. A shader that includes this has
// ambient_values in `lights.ambient`.
#include "gpu/textures.glsl"
#include "light/radiance_map.glsl"

layout(constant_id = AMBIENT_CONSTANT) const uint AMBIENT = 0;

const bool HAS_DISTANT_LIGHT = (AMBIENT & (AMBIENT_ENVIRONMENT | AMBIENT_SKY)) != 0;

// From the scene's axes to those of something that is turned about Y.
vec3 turn_back(vec2 turn, vec3 direction)
{
    return vec3(turn.x * direction.x - turn.y * direction.z, direction.y, turn.y * direction.x + turn.x * direction.z);
}

vec3 sample_picture(vec3 turned, float mip)
{
    uint wrapping = WRAP_REPEAT | WRAP_CLAMP << SAMPLER_WRAP_V_SHIFT;
    return sample_table_level(lights.ambient.picture, wrapping, equirectangular_place(turned), mip).rgb *
           lights.ambient.picture_scale;
}

// `pixel_angle` is in radians.
vec3 environment_background(vec3 direction, float pixel_angle)
{
    return sample_picture(turn_back(lights.ambient.turn, direction),
                          log2(pixel_angle * lights.ambient.picture_rows / PI));
}

// Irradiance over pi.
vec3 distant_diffuse(vec3 normal)
{
    if (!HAS_DISTANT_LIGHT)
        return vec3(0);
    return sample_level(lights.ambient.distant, BLUR_LEVELS - 1,
                        fold_direction(turn_back(lights.ambient.turn, normal))) *
           lights.ambient.intensity;
}

// The mean radiance in a GGX lobe.
vec3 distant_reflection(vec3 direction, float roughness)
{
    if (!HAS_DISTANT_LIGHT)
        return vec3(0);
    direction = turn_back(lights.ambient.turn, direction);
    vec3 light = sample_roughness(lights.ambient.distant, direction, roughness) * lights.ambient.intensity;
    float sharp_share = 1 - roughness * (BLUR_LEVELS - 1);
    if ((AMBIENT & AMBIENT_ENVIRONMENT) != 0 && sharp_share > 0)
        light += sample_picture(direction, 0) * sharp_share;
    return light;
}
