#include "scene/state.h"

enum { GRADIENT_HEIGHT = 256 };

myr_environment_desc myr_environment_default_desc(void)
{
    return (myr_environment_desc){
        .zenith = {0.13, 0.28, 0.68}, .horizon = {0.62, 0.72, 0.84}, .ground = {0.14, 0.13, 0.11}, .intensity = 1};
}

myr_sun myr_sun_default_desc(void)
{
    return (myr_sun){.direction = {-0.5, 0.7, 0.5},
                     .color = {1, 0.94, 0.84},
                     .intensity = 3.5,
                     .cascades = MYR_MAX_CASCADES,
                     .angular_diameter = 0.53};
}

static bool is_brightness(double value)
{
    return value >= 0 && value <= MAX_BRIGHTNESS;
}

static bool is_color(const double color[3])
{
    return is_brightness(color[0]) && is_brightness(color[1]) && is_brightness(color[2]);
}

// The sky pales gradually towards the horizon, and the ground begins soon below it.
static bool make_gradient(const myr_environment_desc *desc, hdr_image *map, myr_error *error)
{
    *map = (hdr_image){1, GRADIENT_HEIGHT, NULL};
    if (!ALLOCATE(map->pixels, GRADIENT_HEIGHT, error))
        return false;
    for (int row = 0; row < GRADIENT_HEIGHT; row++) {
        double height = cos(M_PI * (row + 0.5) / GRADIENT_HEIGHT), haze = pow(1 - fabs(height), height > 0 ? 4 : 12);
        dvec3 pole = dvec3_load(height > 0 ? desc->zenith : desc->ground);
        map->pixels[row] =
            vec3_from(dvec3_add(dvec3_scale(pole, 1 - haze), dvec3_scale(dvec3_load(desc->horizon), haze)));
    }
    return true;
}

bool myr_scene_set_environment(myr_scene *scene, const myr_environment_desc *desc, myr_error *error)
{
    scene_lights *lights = &scene->lights;
    hdr_image map = {0};
    if (desc) {
        if (!is_color(desc->zenith) || !is_color(desc->horizon) || !is_color(desc->ground) ||
            !is_brightness(desc->intensity) || !isfinite(desc->rotation))
            return FAIL(error, MYR_ERROR_ARGUMENT,
                        "the environment needs colours and an intensity from 0 to 1e9, and a finite rotation");
        if (!(desc->path ? hdr_read(desc->path, &map, error) : make_gradient(desc, &map, error)))
            return false;
        lights->environment_intensity = desc->intensity;
        lights->environment_rotation = desc->rotation;
    }
    free(lights->environment.pixels);
    lights->environment = map;
    lights->environment_revision++;
    return true;
}

bool myr_scene_set_sun(myr_scene *scene, const myr_sun *sun, myr_error *error)
{
    if (sun) {
        if (!isnormal(dvec3_length(dvec3_load(sun->direction))))
            return FAIL(error, MYR_ERROR_ARGUMENT, "the sun's direction must be finite and not zero");
        if (!is_color(sun->color) || !is_brightness(sun->intensity))
            return FAIL(error, MYR_ERROR_ARGUMENT, "the sun's colour and intensity must be from 0 to 1e9");
        if (sun->cascades > MYR_MAX_CASCADES || !(sun->shadow_distance >= 0))
            return FAIL(error, MYR_ERROR_ARGUMENT, "the sun may have up to %d cascades, over a distance of 0 or more",
                        MYR_MAX_CASCADES);
        if (!(sun->angular_diameter >= 0 && sun->angular_diameter <= MAX_SUN_DIAMETER))
            return FAIL(error, MYR_ERROR_ARGUMENT, "the sun's angular diameter must be from 0 to %d degrees",
                        MAX_SUN_DIAMETER);
        scene->lights.sun = *sun;
        dvec3_store(scene->lights.sun.direction, dvec3_normalize(dvec3_load(sun->direction)));
    }
    scene->lights.has_sun = sun != NULL;
    return true;
}
