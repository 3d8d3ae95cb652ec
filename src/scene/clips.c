// Listing clips, and choosing how they play.
#include "scene/clips.h"

#include "base/range.h"
#include "scene/state.h"

#include <stdio.h>

#define MAX_SPEED 1000
#define MAX_TIME_OFFSET 1e9

static myr_clip_info describe_clip(const animation_clip *clip)
{
    myr_clip_info info = {.seconds = clip->seconds, .plays_by_default = clip->plays};
    memcpy(info.name, clip->name, sizeof info.name - 1);
    return info;
}

uint32_t list_clips(const animation *tables, myr_clip_info *clips, uint32_t capacity)
{
    for (uint32_t i = 0; i < MIN(capacity, tables->clip_count); i++)
        clips[i] = describe_clip(&tables->clips[i]);
    return tables->clip_count;
}

uint32_t myr_model_clips(const myr_scene *scene, myr_model model_handle, myr_clip_info *clips, uint32_t capacity)
{
    const pack *source = scene_pack_of(scene, model_handle);
    return source ? list_clips(&source->motion, clips, capacity) : 0;
}

static bool fail_to_find(const animation *tables, const char *name, myr_error *error)
{
    char known[300] = "";
    for (size_t i = 0, used = 0; i < tables->clip_count && used < sizeof known; i++)
        used += snprintf(known + used, sizeof known - used, "%s\"%s\"", i ? ", " : "",
                         describe_clip(&tables->clips[i]).name);
    return FAIL(error, MYR_ERROR_ARGUMENT, "the model has no clip named \"%.100s\"; it has %s", name,
                tables->clip_count > 0 ? known : "none");
}

bool choose_clip(const animation *tables, const char *name, int32_t index, uint32_t *clip, myr_error *error)
{
    if (!name) {
        *clip = index == MYR_DEFAULT_CLIPS ? CLIPS_THAT_PLAY : (uint32_t)index;
        return index == MYR_DEFAULT_CLIPS || *clip < tables->clip_count ||
               FAIL(error, MYR_ERROR_ARGUMENT, "the model has no clip %d; it has %u, counted from 0", index,
                    tables->clip_count);
    }
    // Stored names are cut short.
    for (*clip = 0; *clip < tables->clip_count; ++*clip)
        if (strncmp(name, tables->clips[*clip].name, sizeof tables->clips->name - 1) == 0)
            return true;
    return fail_to_find(tables, name, error);
}

myr_playback_desc myr_playback_default_desc(void)
{
    return (myr_playback_desc){.clip = MYR_DEFAULT_CLIPS, .speed = 1};
}

static bool read_playback(const pack *source, const myr_playback_desc *desc, playback_timing *timing, myr_error *error)
{
    const myr_playback_desc given = desc ? *desc : myr_playback_default_desc();
    *timing = (playback_timing){.time_offset = given.time_offset, .speed = given.speed, .is_chosen = true};
    return check_between("the speed", given.speed, -MAX_SPEED, MAX_SPEED, error) &&
           check_between("the time offset", given.time_offset, -MAX_TIME_OFFSET, MAX_TIME_OFFSET, error) &&
           (choose_clip(&source->motion, given.clip_name, given.clip, &timing->clip, error) ||
            FAIL_IN(error, "%s", source->name));
}

bool myr_scene_set_model_playback(myr_scene *scene, myr_model model_handle, const myr_playback_desc *desc,
                                  myr_error *error)
{
    playback_timing timing;
    return scene_check_model(scene, model_handle, error) &&
           read_playback(scene->packs.items[model_handle.id - 1], desc, &timing, error) &&
           players_refresh_model(scene, model_handle.id, &timing, error);
}

bool myr_scene_set_instance_playback(myr_scene *scene, myr_instance instance, const myr_playback_desc *desc,
                                     myr_error *error)
{
    playback_timing timing;
    return scene_check_instance(scene, instance, error) &&
           read_playback(scene->packs.items[scene->instances.parts.items[instance.id - 1].model_id - 1], desc, &timing,
                         error) &&
           players_set_instance_playback(scene, instance.id - 1, &timing, error);
}
