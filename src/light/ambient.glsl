// Light from all around. Directions are in the scene's axes, and positions relative to the eye.
#include "light/environment.glsl"

// Irradiance over pi.
vec3 ambient_diffuse(vec3 position, vec3 normal, vec3 to_viewer)
{
    return distant_diffuse(normal);
}

// The mean radiance in a GGX lobe.
vec3 ambient_reflection(vec3 position, vec3 direction, float roughness)
{
    return distant_reflection(direction, roughness);
}
