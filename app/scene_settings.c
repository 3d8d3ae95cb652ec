#include "scene_settings.h"

#include "myriad/animation.h"
#include "myriad/myriad.h"
#include "outputs.h"

#include <math.h>
#include <string.h>

// 17.5 or 17:30.
static bool parse_hour(const option *spec, const char *text, void *field, myr_error *error)
{
    optional_hour *time = field;
    const char *rest = text;
    uint32_t hours, minutes;
    time->given = true;
    if (read_digits(&rest, 23, &hours) && *rest++ == ':' && read_digits(&rest, 59, &minutes) && !*rest) {
        time->hour = hours + minutes / 60.0;
        return true;
    }
    return parse_number(spec, text, &time->hour, error) ||
           FAIL(error, MYR_ERROR_ARGUMENT, "expected an hour from 0 to 24, as in 17.5 or 17:30");
}

#define SETTING(field) .offset = offsetof(scene_settings, field)

const option scene_options[] = {
    {"--env", "FILE.hdr|.exr", "Light by this map alone, and show it behind", parse_text, SETTING(environment)},
    {"--sky", "HOUR", "Light by a sky at this time of day", parse_hour, SETTING(sky), .max = 24},
    {"--animation", "NAME|INDEX", "Play this clip of a model ('myriad info' lists them)", parse_text,
     SETTING(animation)},
    {"--variant", "NAME", "Use this variant of the materials", parse_text, SETTING(variant)},
    {0},
};

const char *scene_settings_fault(const scene_settings *settings, const char *input)
{
    if (settings->environment && settings->sky.given)
        return "give --env or --sky, not both";
    return settings->animation && has_extension(input, ".json")
               ? "--animation is for a model; a scene file chooses each of its models' clips"
               : NULL;
}

static bool light_by_map(myr_scene *scene, const char *path, myr_error *error)
{
    myr_environment_desc desc = myr_environment_default_desc();
    desc.path = path;
    myr_scene_remove_all_lamps(scene);
    return myr_scene_set_environment(scene, &desc, error) && myr_scene_set_sun(scene, NULL, error) &&
           myr_scene_set_sky(scene, NULL, error);
}

// Whatever its coordinates, a model stands on the ground, and not in the clouds or in space. One that is too small to
// show the pattern of the clouds' shadows would only look dull under one.
static myr_sky_desc sky_to_suit(const myr_scene *scene, double unit_metres)
{
    const double metres_across_a_shadow = 1000;
    myr_sky_desc desc = myr_sky_default_desc();
    myr_info info = myr_scene_info(scene);
    desc.level = info.bounds_min[1];
    desc.meters_per_unit = unit_metres > 0 ? fmin(fmax(unit_metres, 1e-9), 1e9) : 1;
    double width = fmax(info.bounds_max[0] - info.bounds_min[0], info.bounds_max[2] - info.bounds_min[2]);
    if (width * desc.meters_per_unit < metres_across_a_shadow)
        desc.cloud_shadow = 0;
    return desc;
}

static bool light_by_sky(myr_scene *scene, const scene_settings *settings, myr_error *error)
{
    myr_sky_desc desc = sky_to_suit(scene, settings->unit_metres);
    myr_scene_get_sky(scene, &desc);
    desc.hour = settings->sky.hour;
    memset(desc.sun_direction, 0, sizeof desc.sun_direction);
    return myr_scene_set_sky(scene, &desc, error);
}

// A name goes before an index, as a clip may be called "2".
static bool play_clip(myr_scene *scene, const char *name, myr_error *error)
{
    const myr_model lone = {1};
    myr_playback_desc playback = myr_playback_default_desc();
    playback.clip_name = name;
    if (myr_scene_set_model_playback(scene, lone, &playback, error))
        return true;
    uint32_t index;
    if (!read_digits(&name, INT32_MAX, &index) || *name)
        return false;
    playback.clip_name = NULL;
    playback.clip = (int32_t)index;
    return myr_scene_set_model_playback(scene, lone, &playback, error);
}

bool apply_scene_settings(const scene_settings *settings, myr_scene *scene, myr_error *error)
{
    return (!settings->environment || light_by_map(scene, settings->environment, error)) &&
           (!settings->sky.given || light_by_sky(scene, settings, error)) &&
           (!settings->animation || play_clip(scene, settings->animation, error)) &&
           (!settings->variant || myr_scene_set_variant(scene, settings->variant, error));
}
