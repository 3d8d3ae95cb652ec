// The wind, and how models yield to it.
#include "base/range.h"
#include "scene/state.h"

myr_wind_desc myr_wind_default_desc(void)
{
    return (myr_wind_desc){
        .direction = {1, 0, 0}, .strength = 0.5, .gusts = 0.7, .gust_spacing = 40, .gust_seconds = 7};
}

static bool check_wind(const myr_wind_desc *wind, myr_error *error)
{
    if (!(dvec3_length((dvec3){wind->direction[0], 0, wind->direction[2]}) > 0 &&
          isfinite(dvec3_length(dvec3_load(wind->direction)))))
        return FAIL(error, MYR_ERROR_ARGUMENT, "the wind's direction must be finite, with x or z other than 0");
    return check_between("the wind's strength", wind->strength, 0, 1, error) &&
           check_between("the wind's gusts", wind->gusts, 0, 1, error) &&
           check_between("the spacing of gusts", wind->gust_spacing, 1e-6, 1e9, error) &&
           check_between("the time between gusts", wind->gust_seconds, 0.01, 1e6, error);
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
    if (!scene_check_model(scene, model_handle, error) || !check_between("the bend", given.bend, 0, 1, error) ||
        !check_between("the sway's frequency", given.frequency, 0, 20, error) ||
        !check_between("the flutter", given.flutter, 0, 0.2, error))
        return false;
    scene->models.items[model_handle.id - 1].motion.sway = given;
    return players_refresh_model(scene, model_handle.id, NULL, error);
}
