// What a ray that meets no surface sees.
#include "post/backdrop.glsl"
#include "post/display.glsl"

const vec3 LIT_FLOOR = vec3(0.30, 0.298, 0.305);

// The light that the display turns into a dim colour.
vec3 before_tone_curve(vec3 color)
{
    float wanted = max(luminance(color), 1e-6), grey = wanted;
    for (int step = 0; step < 5; step++)
        grey *= pow(wanted / tonemap(parameters.tone_curve, vec3(grey)).g, 0.6);
    return color * (grey / wanted);
}

// A pool of light on the floor, and the scene's shadow, as a layer over the backdrop.
vec4 studio_floor_layer(uvec2 pixel, vec3 ray)
{
    studio_floor ground = lights.floor;
    vec3 start = position_at(vec2(pixel), 0) - ground.center;
    if (ground.side == 0 || ray.y > -1e-6 || start.y < 0)
        return vec4(0);
    vec2 offset = start.xz - ray.xz * (start.y / ray.y);
    vec2 spread = offset / (1.5 * length(vec3(ground.half_size, 0.7 * ground.height)));
    float pool = exp(-dot(spread, spread)) * smoothstep(0.0, 0.15, -ray.y), light = floor_light(ground, offset);
    float coverage = 1 - (1 - pool) * light;
    return coverage > 1e-4 ? vec4(before_tone_curve(LIT_FLOOR * (pool * light / coverage)), 1) * coverage : vec4(0);
}

// Times the exposure. Where it covers less than all, the display adds the backdrop.
vec4 background(uvec2 pixel, vec3 ray)
{
    if (has_sky())
        return vec4(sky_background(pixel, ray) * lights.exposure, 1);
    if ((AMBIENT & AMBIENT_ENVIRONMENT) != 0)
        return vec4(environment_background(ray, view.orthographic != 0 ? 1e-6 : pixel_size(1)) * lights.exposure, 1);
    return (LIGHTS & LIGHT_STUDIO) != 0 ? studio_floor_layer(pixel, ray) : vec4(0);
}
