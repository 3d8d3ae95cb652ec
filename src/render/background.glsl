// What a ray that meets no surface sees, times the exposure. Where it covers nothing, the display puts the backdrop.
vec4 background(uvec2 pixel, vec3 ray)
{
    if (has_sky())
        return vec4(sky_background(pixel, ray) * lights.exposure, 1);
    if ((AMBIENT & AMBIENT_ENVIRONMENT) != 0)
        return vec4(environment_background(ray, view.orthographic != 0 ? 1e-6 : pixel_size(1)) * lights.exposure, 1);
    return vec4(0);
}
