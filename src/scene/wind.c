// The wind, and how models yield to it.
#include "scene/ranges.h"
#include "scene/state.h"

myr_wind_desc myr_wind_default_desc(void)
{
    return (myr_wind_desc){
        .direction = {1, 0, 0}, .strength = 0.5, .gusts = 0.7, .gust_spacing = 40, .gust_seconds = 7};
}

static bool check_wind(const myr_wind_desc *wind, myr_error *error)
{
    if (dvec3_length((dvec3){wind->direction[0], 0, wind->direction[2]}) == 0)
        return FAIL(error, MYR_ERROR_ARGUMENT, "the wind's direction must have x or z other than 0");
    return check_fields(wind_fields, wind, error) || FAIL_IN(error, "the wind");
}

static bool blows_alike(const myr_wind_desc *a, const myr_wind_desc *b)
{
    return a->strength == b->strength &&
           (a->strength == 0 ||
            (a->direction[0] == b->direction[0] && a->direction[2] == b->direction[2] && a->gusts == b->gusts &&
             a->gust_spacing == b->gust_spacing && a->gust_seconds == b->gust_seconds));
}

bool myr_scene_set_wind(myr_scene *scene, const myr_wind_desc *wind, myr_error *error)
{
    myr_wind_desc calm = myr_wind_default_desc();
    calm.strength = 0;
    wind = wind ? wind : &calm;
    if (!check_wind(wind, error))
        return false;
    if (!blows_alike(wind, &scene->wind))
        instances_stir_restless(&scene->instances, RESTLESS_SWAY);
    scene->wind = *wind;
    return true;
}

myr_sway_desc myr_sway_default_desc(void)
{
    return (myr_sway_desc){.bend = 0.12, .frequency = 0.35, .flutter = 0.006};
}

bool myr_scene_set_model_sway(myr_scene *scene, myr_model model_handle, const myr_sway_desc *sway, myr_error *error)
{
    const myr_sway_desc given = sway ? *sway : (myr_sway_desc){0};
    if (!scene_check_model(scene, model_handle, error))
        return false;
    if (!check_fields(sway_fields, &given, error))
        return FAIL_IN(error, "the sway");
    scene->models.items[model_handle.id - 1].motion.sway = given;
    return players_refresh_model(scene, model_handle.id, NULL, error);
}
