// The sky and the air, for the passes that shade. Include lights.glsl first. Light is without the exposure.
#include "sky/air_table.glsl"
#include "sky/cloud_shape.glsl"
#include "sky/fog.glsl"
#include "sky/heavens.glsl"

#include "sky/cloud_map.glsl"

bool has_sky()
{
    return (SKY & SKY_ATMOSPHERE) != 0;
}

bool has_fog()
{
    return (SKY & SKY_FOG) != 0;
}

// The clear sky: air_before adds the clouds.
vec3 sky_background(uvec2 pixel, vec3 ray)
{
    air_column air = air_to_space(ray);
    if (view.orthographic != 0 || air.clearness.r == 0)
        return air.glow;
    // Stars and discs filter themselves. Taken at the pixel's centre, they are the same in every sample and frame.
    ray = ray_through(vec2(pixel) - view.jitter);
    return air.glow + light_from_space(ray, pixel_size(1) * dot(ray, view.forward), air.clearness);
}

// What the clouds let through of the sun.
vec3 sun_filter(vec3 position)
{
    return vec3((SKY & SKY_CUMULUS) != 0 ? cloud_shadow(position * sky.kilometers_per_unit, lights.sun_direction) : 1);
}

// `distance` is along the view direction, and NO_SURFACE for the background.
air_column air_before(uvec2 pixel, float distance)
{
    air_column air = air_column(vec3(0), vec3(1));
    vec3 ray = ray_through(vec2(pixel));
    if (has_sky()) {
        bool is_surface = distance < NO_SURFACE;
        float kilometers = is_surface ? distance * sky.kilometers_per_unit / dot(ray, view.forward) : NO_SURFACE;
        if (is_surface)
            air = air_over(ray, kilometers * sky.aerial_perspective);
        if ((SKY & SKY_CLOUDS) != 0 && (!is_surface || sky.cloud_map.reaches_scene != 0)) {
            vec4 clouds = clouds_before(pixel, kilometers);
            air = join_air(air_column(clouds.rgb, vec3(1 - clouds.a)), air);
        }
    }
    return has_fog() ? join_air(fog_before(pixel, ray, distance), air) : air;
}
