// "wind", and the keys of models and placements that concern motion.
#include "scene/file/scene_file.h"
#include "scene/generate/noise.h"
#include "scene/ranges.h"

typedef struct bake_entry {
    json_t *clip;
    double fps;
} bake_entry;

static const field bake_fields[] = {
    {"clip", offsetof(bake_entry, clip), .type = FIELD_JSON},
    {"fps", offsetof(bake_entry, fps), FIELD_NUMBERS, 1, .min = 0.01, .max = 1000},
    {0},
};

const object_kind wind_kind = {.own = wind_fields}, sway_kind = {.own = sway_fields}, bake_kind = {.own = bake_fields};

bool read_wind(scene_file *file, json_t *object, myr_error *error)
{
    myr_wind_desc wind = myr_wind_default_desc();
    return read_object(object, wind_kind, &wind, error) && myr_scene_set_wind(file->scene, &wind, error);
}

bool read_clip_choice(const json_t *clip, myr_playback_desc *playback, myr_error *error)
{
    double index = json_number_value(clip);
    if (!clip)
        return true;
    if (!json_is_string(clip) && !(json_is_number(clip) && index >= 0 && index <= INT32_MAX && index == floor(index)))
        return FAIL(error, MYR_ERROR_FORMAT, "clip: expected a name, or an index from 0");
    playback->clip_name = json_string_value(clip);
    playback->clip = (int32_t)index;
    return true;
}

static bool read_bake(const model_motion_entry *entry, myr_animation_bake_desc *bake, myr_error *error)
{
    *bake = myr_animation_bake_default_desc();
    bake_entry given = {entry->clip, bake->frames_per_second};
    myr_playback_desc choice = myr_playback_default_desc();
    if (!read_object(entry->bake, bake_kind, &given, error) || !read_clip_choice(given.clip, &choice, error))
        return FAIL_IN(error, "bake");
    *bake = (myr_animation_bake_desc){choice.clip_name, choice.clip, given.fps};
    return true;
}

static bool read_sway(const model_motion_entry *entry, myr_sway_desc *sway, myr_error *error)
{
    return !entry->sway || read_object(entry->sway, sway_kind, sway, error) || FAIL_IN(error, "sway");
}

bool check_model_motion(const model_motion_entry *entry, myr_error *error)
{
    return read_clip_choice(entry->clip, &(myr_playback_desc){0}, error) &&
           (!entry->bake || read_bake(entry, &(myr_animation_bake_desc){0}, error)) &&
           read_sway(entry, &(myr_sway_desc){0}, error);
}

myr_model load_moving_model(myr_scene *scene, const char *path, const model_motion_entry *entry, myr_error *error)
{
    myr_animation_bake_desc bake;
    if (!entry->bake)
        return myr_scene_load_model(scene, path, error);
    return read_bake(entry, &bake, error) ? myr_scene_load_baked_model(scene, path, &bake, error) : (myr_model){0};
}

// Baking has already used up the choice.
static const json_t *clip_to_play(const model_motion_entry *entry)
{
    return entry->bake ? NULL : entry->clip;
}

bool apply_model_motion(myr_scene *scene, myr_model handle, const model_motion_entry *entry,
                        const myr_sway_desc *usual_sway, myr_error *error)
{
    myr_playback_desc playback = myr_playback_default_desc();
    myr_sway_desc sway = usual_sway ? *usual_sway : myr_sway_default_desc();
    // Unasked, it waits for a wind, so that calm scenes keep their tight bounds.
    bool sways = entry->sway || (usual_sway && scene->wind.strength > 0);
    if (scene->count_only)
        return true;
    return (!clip_to_play(entry) || (read_clip_choice(entry->clip, &playback, error) &&
                                     myr_scene_set_model_playback(scene, handle, &playback, error))) &&
           (!sways || (read_sway(entry, &sway, error) && myr_scene_set_model_sway(scene, handle, &sway, error))) &&
           (entry->fade_distance == 0 || myr_scene_set_model_fade_distance(scene, handle, entry->fade_distance, error));
}

bool apply_placed_motion(myr_scene *scene, myr_instance instance, const model_motion_entry *of_model,
                         const placed_motion_entry *entry, uint32_t random, myr_error *error)
{
    if (scene->count_only)
        return true;
    if (entry->opacity < 1 && !myr_scene_set_instance_opacity(scene, instance, entry->opacity, error))
        return false;
    myr_playback_desc playback = myr_playback_default_desc();
    playback.time_offset = random_between(&random, entry->time_offset[0], entry->time_offset[1]);
    playback.speed = random_between(&random, entry->speed[0], entry->speed[1]);
    if (!entry->clip && playback.time_offset == 0 && playback.speed == 1)
        return true;
    return read_clip_choice(entry->clip ? entry->clip : clip_to_play(of_model), &playback, error) &&
           myr_scene_set_instance_playback(scene, instance, &playback, error);
}
