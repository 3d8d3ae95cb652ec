// Light from all around: probes and volumes where there are any, else the distant light. Directions are in the scene's
// axes, and positions relative to the eye.
#include "light/environment.glsl"
#include "light/volume.glsl"

#include "light/probe.glsl"

struct ambient_point {
    vec3 position, face;
    volume_light volumes; // along the normal and the reflection
};

// `face` is the triangle's own normal, and `reflection` the middle of the main glossy lobe.
ambient_point locate_ambient(vec3 position, vec3 face, vec3 to_viewer, vec3 normal, vec3 reflection)
{
    return ambient_point(position, face, read_volumes(position, face, to_viewer, normal, reflection));
}

// Irradiance over pi.
vec3 ambient_diffuse(ambient_point point, vec3 normal)
{
    vec3 light = point.volumes.towards[0].rgb;
    if (point.volumes.share < 1)
        light += distant_diffuse(normal) * (1 - point.volumes.share);
    return light;
}

// A volume knows only blurred light. As much of that as comes from the sky gives way to the sky's own reflection.
vec3 reflection_without_probes(volume_light volumes, vec3 direction, float roughness)
{
    vec3 distant = distant_reflection(direction, roughness);
    if (!HAS_DISTANT_LIGHT || volumes.share == 0)
        return distant + volumes.towards[1].rgb;
    vec3 blurred = distant_diffuse(direction);
    vec3 open = min(volumes.towards[1].rgb / max(blurred, 1e-30), min(volumes.towards[1].a, volumes.share));
    return max(volumes.towards[1].rgb - blurred * open, 0.0) + distant * (open + (1 - volumes.share));
}

// The mean radiance in a GGX lobe.
vec3 ambient_reflection(ambient_point point, vec3 direction, float roughness)
{
    // For a wide lobe a volume, which knows the very place, does better than a probe.
    vec4 near = read_probes(point.position, point.face, direction, roughness) *
                (1 - point.volumes.share * smoothstep(0.45, 0.8, roughness));
    if (near.a < 1)
        near.rgb += reflection_without_probes(point.volumes, direction, roughness) * (1 - near.a);
    return near.rgb;
}
