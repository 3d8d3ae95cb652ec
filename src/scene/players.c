#include "base/jobs.h"
#include "scene/state.h"

enum { PLAYERS_PER_JOB = 64 };

void players_free(myr_scene *scene)
{
    scene_players *players = &scene->players;
    for (size_t i = 0; i < scene->models.count; i++)
        free(scene->models.items[i].motion.sweeps);
    for (size_t i = 0; i < players->all.count; i++)
        player_free(players->all.items[i]);
    free((void *)players->all.items);
    free(players->performers.items);
    free(players->performer_indices.items);
}

void players_remove_model(myr_scene *scene, uint32_t model_id)
{
    scene_players *players = &scene->players;
    size_t kept = 0;
    for (size_t i = 0; i < players->all.count; i++) {
        player *performing = players->all.items[i];
        if (performing->model_id != model_id) {
            players->all.items[kept++] = performing;
            continue;
        }
        player_unequip(scene, performing);
        player_free(performing);
    }
    players->all.count = kept;
    free(scene->models.items[model_id - 1].motion.sweeps);
}

static bool performs(const pack *source)
{
    return is_animated(source) || source->lamp_count > 0;
}

static uint32_t model_of(const myr_scene *scene, uint32_t first_part)
{
    return scene->instances.parts.items[first_part].model_id;
}

static uint32_t next_part(const myr_scene *scene, uint32_t index)
{
    return scene->instances.parts.items[index].next;
}

// NULL if the instance is none.
static performer *find_performer(const myr_scene *scene, uint32_t first_part)
{
    const scene_players *players = &scene->players;
    return performs(scene->packs.items[model_of(scene, first_part) - 1])
               ? &players->performers.items[players->performer_indices.items[first_part]]
               : NULL;
}

static player *followed_player(const myr_scene *scene, uint32_t first_part)
{
    const performer *found = find_performer(scene, first_part);
    return found ? found->follows : scene->models.items[model_of(scene, first_part) - 1].motion.own;
}

static void release_player(myr_scene *scene, player *performing)
{
    model_motion *motion = &scene->models.items[performing->model_id - 1].motion;
    if (--performing->users > 0)
        return;
    performing->next_idle = motion->idle;
    motion->idle = performing;
}

// Posed, and with one user.
static player *hire_player(myr_scene *scene, uint32_t model_id, const playback_timing *timing, myr_error *error)
{
    model_motion *motion = &scene->models.items[model_id - 1].motion;
    player *hired = motion->idle;
    if (hired) {
        motion->idle = hired->next_idle;
    } else if (!(hired = player_create(scene->packs.items[model_id - 1], model_id, error)) ||
               !ARRAY_PUSH(scene->players.all, hired, error)) {
        player_free(hired);
        return NULL;
    }
    hired->timing = *timing;
    bool is_ready = player_equip(scene, hired, error) && player_pose(scene, hired, error);
    hired->users = 1;
    if (is_ready)
        return motion->newest = hired;
    release_player(scene, hired);
    return NULL;
}

static bool start_model(myr_scene *scene, uint32_t model_id, myr_error *error)
{
    model_motion *motion = &scene->models.items[model_id - 1].motion;
    if (!motion->own)
        motion->own = hire_player(scene, model_id, &(playback_timing){CLIPS_THAT_PLAY, .speed = 1}, error);
    return motion->own != NULL;
}

bool players_reserve(myr_scene *scene, uint32_t model_id, uint64_t count, myr_error *error)
{
    const pack *source = scene->packs.items[model_id - 1];
    scene_players *players = &scene->players;
    return start_model(scene, model_id, error) &&
           (!performs(source) ||
            (ARRAY_RESERVE(players->performers, players->performers.count + count, error) &&
             ARRAY_RESERVE(players->performer_indices, scene->instances.parts.count + count * source->placement_count,
                           error)));
}

static bool part_moves(const player *performing, uint32_t ordinal)
{
    return performing->placements && performing->placements[ordinal].moves;
}

static void place_parts(myr_scene *scene, uint32_t first_part, const myr_transform *transform, bool only_moving)
{
    const player *performing = followed_player(scene, first_part);
    const pack *source = scene->packs.items[performing->model_id - 1];
    uint32_t first_mesh = scene->slots.items[performing->model_id - 1].first_mesh;
    for (uint32_t index = first_part, ordinal = 0; index != NO_INDEX; index = next_part(scene, index), ordinal++) {
        const placement *rest = &source->placements[ordinal];
        bool moves = part_moves(performing, ordinal);
        if (only_moving && !moves)
            continue;
        myr_transform placed =
            transform_multiply(transform, moves ? &performing->placements[ordinal].transform : &rest->transform);
        instances_place(&scene->instances, index, first_mesh + rest->mesh, &placed);
    }
    scene->model_lamps.are_stale |= source->lamp_count > 0;
    box swept = player_sweep(scene, performing);
    if (!box_is_empty(swept)) {
        scene->bounds = box_union(scene->bounds, transform_box(transform, swept));
        scene->is_posed = true;
    }
}

static void cast_parts(myr_scene *scene, uint32_t first_part)
{
    const player *performing = followed_player(scene, first_part);
    if (!performing->first_actor)
        return;
    for (uint32_t index = first_part, ordinal = 0; index != NO_INDEX; index = next_part(scene, index), ordinal++)
        instances_cast(&scene->instances, index, performing->first_actor + ordinal);
}

void players_add_instance(myr_scene *scene, uint32_t first_part, const myr_transform *transform)
{
    scene_players *players = &scene->players;
    uint32_t model_id = model_of(scene, first_part);
    if (performs(scene->packs.items[model_id - 1])) {
        player *own = scene->models.items[model_id - 1].motion.own;
        own->users++;
        players->performer_indices.items[first_part] = (uint32_t)players->performers.count;
        players->performers.items[players->performers.count++] = (performer){*transform, own, first_part};
    }
    cast_parts(scene, first_part);
    place_parts(scene, first_part, transform, false);
}

// Comes before a change to the parts' places or poses.
static bool remember_parts(myr_scene *scene, uint32_t first_part, bool only_moving, myr_error *error)
{
    const player *performing = followed_player(scene, first_part);
    for (uint32_t index = first_part, ordinal = 0; index != NO_INDEX; index = next_part(scene, index), ordinal++) {
        if (only_moving && !part_moves(performing, ordinal))
            continue;
        if (!instances_remember(&scene->instances, index, error))
            return false;
        if (performing->first_pose)
            instances_touch(&scene->instances, index);
    }
    return true;
}

bool players_move_instance(myr_scene *scene, uint32_t first_part, const myr_transform *transform, myr_error *error)
{
    if (!remember_parts(scene, first_part, false, error))
        return false;
    performer *moved = find_performer(scene, first_part);
    if (moved)
        moved->transform = *transform;
    place_parts(scene, first_part, transform, false);
    return true;
}

void players_remove_instance(myr_scene *scene, uint32_t first_part)
{
    scene_players *players = &scene->players;
    performer *removed = find_performer(scene, first_part);
    if (!removed)
        return;
    release_player(scene, removed->follows);
    scene->model_lamps.are_stale |= scene->packs.items[model_of(scene, first_part) - 1]->lamp_count > 0;
    *removed = players->performers.items[--players->performers.count];
    players->performer_indices.items[removed->first_part] = (uint32_t)(removed - players->performers.items);
}

static bool pose_due_players(void *context, size_t job, uint32_t worker, myr_error *error)
{
    (void)worker;
    const myr_scene *scene = context;
    for (size_t i = job * PLAYERS_PER_JOB; i < MIN((job + 1) * PLAYERS_PER_JOB, scene->players.all.count); i++) {
        player *performing = scene->players.all.items[i];
        if (performing->is_due && !(performing->is_due = player_work_out_poses(scene, performing, true, error)))
            return false;
    }
    return true;
}

// Poses the players that are behind, and moves their instances along.
static bool catch_up(myr_scene *scene, myr_error *error)
{
    scene_players *players = &scene->players;
    bool any = false;
    for (size_t i = 0; i < players->all.count; i++) {
        player *performing = players->all.items[i];
        any |= performing->is_due = performing->users > 0 && player_is_behind(scene, performing);
        if (performing->is_due && !player_sweep_clip(scene, performing, error))
            return false;
    }
    if (!any)
        return true;
    for (size_t i = 0; i < players->performers.count; i++) {
        const performer *next = &players->performers.items[i];
        if (next->follows->is_due && !remember_parts(scene, next->first_part, true, error))
            return false;
    }
    bool posed = parallel_for(scene->desc.threads, DIVIDE_UP(players->all.count, PLAYERS_PER_JOB), pose_due_players,
                              scene, error);
    for (size_t i = 0; i < players->all.count; i++)
        player_publish_poses(scene, players->all.items[i]);
    for (size_t i = 0; i < players->performers.count; i++) {
        const performer *next = &players->performers.items[i];
        if (next->follows->is_due)
            place_parts(scene, next->first_part, &next->transform, true);
    }
    return posed;
}

bool myr_scene_set_time(myr_scene *scene, double seconds, myr_error *error)
{
    if (!isfinite(seconds))
        return FAIL(error, MYR_ERROR_ARGUMENT, "the time is not finite");
    if (seconds != scene->seconds) {
        instances_stir_restless(&scene->instances, RESTLESS_FRAMES);
        if (scene->wind.strength > 0)
            instances_stir_restless(&scene->instances, RESTLESS_SWAY);
    }
    scene->seconds = seconds;
    scene->has_time = true;
    return catch_up(scene, error);
}

static bool plays_alike(const player *performing, const playback_timing *timing)
{
    const playback_timing *own = &performing->timing;
    return performing->users > 0 && own->is_chosen && own->clip == timing->clip &&
           own->time_offset == timing->time_offset && own->speed == timing->speed;
}

// `performing` already counts the instance among its users.
static void follow(myr_scene *scene, performer *follower, player *performing)
{
    release_player(scene, follower->follows);
    follower->follows = performing;
    cast_parts(scene, follower->first_part);
    place_parts(scene, follower->first_part, &follower->transform, true);
}

static bool time_frames(myr_scene *scene, uint32_t first_part, const playback_timing *timing, myr_error *error)
{
    instance_set *set = &scene->instances;
    const pack *source = scene->packs.items[model_of(scene, first_part) - 1];
    for (uint32_t index = first_part, ordinal = 0; index != NO_INDEX; index = next_part(scene, index), ordinal++) {
        actor old = slot_role(set, set->parts.items[index].slot), role = timed_role(source, ordinal, old, timing);
        if ((role.phase != old.phase || role.rate != old.rate) && !instances_set_role(set, index, role, error))
            return false;
    }
    return true;
}

bool players_set_instance_playback(myr_scene *scene, uint32_t first_part, const playback_timing *timing,
                                   myr_error *error)
{
    uint32_t model_id = model_of(scene, first_part);
    if (!is_animated(scene->packs.items[model_id - 1]))
        return time_frames(scene, first_part, timing, error);
    performer *follower = find_performer(scene, first_part);
    if (plays_alike(follower->follows, timing))
        return true;
    if (!remember_parts(scene, first_part, true, error))
        return false;
    // Instances that are given one playback in a row share a player.
    player *performing = scene->models.items[model_id - 1].motion.newest;
    if (plays_alike(performing, timing))
        performing->users++;
    else if (!(performing = hire_player(scene, model_id, timing, error)))
        return false;
    follow(scene, follower, performing);
    return true;
}

static bool refresh_players(myr_scene *scene, uint32_t model_id, myr_error *error)
{
    for (size_t i = 0; i < scene->players.all.count; i++) {
        player *performing = scene->players.all.items[i];
        if (performing->model_id == model_id && performing->users > 0 &&
            (!player_equip(scene, performing, error) || !player_pose(scene, performing, error)))
            return false;
    }
    return true;
}

static void touch_parts(myr_scene *scene, uint32_t first_part)
{
    for (uint32_t index = first_part; index != NO_INDEX; index = next_part(scene, index))
        instances_touch(&scene->instances, index);
}

static void refresh_instance(myr_scene *scene, uint32_t first_part, bool is_retimed)
{
    instance_set *set = &scene->instances;
    performer *follower = find_performer(scene, first_part);
    if (follower) {
        player *own = scene->models.items[model_of(scene, first_part) - 1].motion.own;
        if (is_retimed) {
            own->users++;
            follow(scene, follower, own);
        }
        place_parts(scene, first_part, &follower->transform, true);
    }
    if (is_retimed || !slot_pose(set, set->parts.items[first_part].slot))
        cast_parts(scene, first_part);
    touch_parts(scene, first_part);
}

bool players_refresh_model(myr_scene *scene, uint32_t model_id, const playback_timing *timing, myr_error *error)
{
    if (!start_model(scene, model_id, error))
        return false;
    uint32_t part_count = (uint32_t)scene->instances.parts.count;
    for (uint32_t index = 0; index < part_count; index++)
        if (model_of(scene, index) == model_id) {
            if (timing && !remember_parts(scene, index, true, error))
                return false;
            touch_parts(scene, index);
        }
    if (timing)
        scene->models.items[model_id - 1].motion.own->timing = *timing;
    if (!refresh_players(scene, model_id, error))
        return false;
    for (uint32_t index = 0; index < part_count; index++)
        if (model_of(scene, index) == model_id)
            refresh_instance(scene, index, timing != NULL);
    return true;
}

static double playing_seconds(const animation *tables, const playback_timing *timing)
{
    double seconds = animation_seconds(tables, timing->clip);
    for (uint32_t i = 0; i < tables->deformable_count; i++)
        if (tables->deformables[i].frames_per_second > 0)
            seconds =
                fmax(seconds, tables->deformables[i].target_count / (double)tables->deformables[i].frames_per_second);
    return timing->speed != 0 ? seconds / fabs(timing->speed) : 0;
}

double players_duration(const myr_scene *scene)
{
    double seconds = 0;
    for (size_t i = 0; i < scene->players.all.count; i++) {
        const player *performing = scene->players.all.items[i];
        if (performing->users > 0)
            seconds = fmax(seconds,
                           playing_seconds(&scene->packs.items[performing->model_id - 1]->motion, &performing->timing));
    }
    return seconds;
}
