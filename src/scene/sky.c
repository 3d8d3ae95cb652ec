#include "scene/almanac.h"
#include "scene/ranges.h"
#include "scene/state.h"

myr_sky_desc myr_sky_default_desc(void)
{
    return (myr_sky_desc){.hour = 10,
                          .day = 172,
                          .latitude = 45,
                          .moon_phase = 0.4,
                          .sun_size = 1.5,
                          .moon_size = 3,
                          .intensity = 1,
                          .night_intensity = 1,
                          .stars = 1,
                          .haze = 1,
                          .aerial_perspective = 2,
                          .multiple_scattering = 1,
                          .ground = {0.15, 0.15, 0.14},
                          .meters_per_unit = 1,
                          .altitude = 300,
                          .cloud_coverage = 0.25,
                          .cloud_height = 1500,
                          .cloud_thickness = 1600,
                          .cloud_density = 1,
                          .cloud_shadow = 0.8,
                          .cirrus_coverage = 0.3,
                          .cirrus_height = 8000,
                          .wind = {12, 5}};
}

myr_fog_desc myr_fog_default_desc(void)
{
    return (myr_fog_desc){.density = 0.002,
                          .falloff = 30,
                          .color = {0.9, 0.9, 0.9},
                          .anisotropy = 0.5,
                          .noise = 0.5,
                          .noise_size = 60,
                          .wind = {1.5, 0, 0.5},
                          .sunlight = 1,
                          .ambient_light = 1,
                          .lamplight = 1};
}

bool myr_scene_set_sky(myr_scene *scene, const myr_sky_desc *desc, myr_error *error)
{
    if (desc && !check_fields(sky_fields, desc, error))
        return FAIL_IN(error, "the sky");
    scene->sky.has_sky = desc != NULL;
    scene->sky.sky = desc ? *desc : (myr_sky_desc){0};
    return true;
}

bool myr_scene_get_sky(const myr_scene *scene, myr_sky_desc *desc)
{
    if (scene->sky.has_sky)
        *desc = scene->sky.sky;
    return scene->sky.has_sky;
}

bool myr_scene_set_fog(myr_scene *scene, const myr_fog_desc *desc, myr_error *error)
{
    if (desc && !check_fields(fog_fields, desc, error))
        return FAIL_IN(error, "the fog");
    scene->sky.has_fog = desc && desc->density > 0;
    scene->sky.fog = desc ? *desc : (myr_fog_desc){0};
    return true;
}

bool myr_sky_directions(const myr_sky_desc *desc, double seconds, double sun[3], double moon[3], myr_error *error)
{
    if (!check_fields(sky_fields, desc, error))
        return FAIL_IN(error, "the sky");
    if (!isfinite(seconds))
        return FAIL(error, MYR_ERROR_ARGUMENT, "the time must be finite");
    heavens above = find_heavens(desc, seconds);
    dvec3_store(sun, above.sun);
    dvec3_store(moon, above.moon);
    return true;
}
