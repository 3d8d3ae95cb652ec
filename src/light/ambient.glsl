// Light from all around. Directions are in the scene's axes, and positions relative to the eye.
layout(constant_id = AMBIENT_CONSTANT) const uint AMBIENT = 0;

vec3 sample_environment(uint level, vec3 direction, float mip)
{
    float around = abs(direction.x) + abs(direction.z) > 0 ? atan(direction.z, direction.x) / (2 * PI) : 0;
    vec2 uv = vec2(0.5 + around + lights.ambient.environment_turns, atan(length(direction.xz), direction.y) / PI);
    uint wrapping = WRAP_REPEAT | WRAP_CLAMP << SAMPLER_WRAP_V_SHIFT;
    return sample_table_level(lights.ambient.environment_images[level], wrapping, uv, mip).rgb *
           lights.ambient.environment_scale;
}

// `pixel_angle` is in radians.
vec3 environment_background(vec3 direction, float pixel_angle)
{
    return sample_environment(0, direction, log2(pixel_angle * lights.ambient.environment_rows / PI));
}

// Irradiance over pi.
vec3 ambient_diffuse(vec3 position, vec3 normal, vec3 to_viewer)
{
    return (AMBIENT & AMBIENT_ENVIRONMENT) != 0 ? sample_environment(ENVIRONMENT_LEVELS - 1, normal, 0) : vec3(0);
}

// The mean radiance in a GGX lobe.
vec3 ambient_reflection(vec3 position, vec3 direction, float roughness)
{
    if ((AMBIENT & AMBIENT_ENVIRONMENT) == 0)
        return vec3(0);
    float blur = roughness * (ENVIRONMENT_LEVELS - 1);
    uint level = min(uint(blur), ENVIRONMENT_LEVELS - 2);
    return mix(sample_environment(level, direction, 0), sample_environment(level + 1, direction, 0), blur - level);
}
