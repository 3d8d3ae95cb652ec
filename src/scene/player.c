#include "scene/state.h"

enum { SWEEP_STEPS = 64 };

bool is_animated(const pack *source)
{
    return source->motion.node_count > 0 || source->motion.deformer_count > 0;
}

void player_free(player *performing)
{
    if (!performing)
        return;
    free(performing->nodes);
    free(performing->weights);
    free(performing->placements);
    free(performing);
}

player *player_create(const pack *source, uint32_t model_id, myr_error *error)
{
    const animation *tables = &source->motion;
    player *made;
    if (!ALLOCATE(made, 1, error))
        return NULL;
    made->model_id = model_id;
    if (!is_animated(source))
        return made;
    if (!ALLOCATE(made->nodes, tables->node_count, error) || !ALLOCATE(made->weights, tables->weight_count, error) ||
        !ALLOCATE(made->placements, source->placement_count, error)) {
        player_free(made);
        return NULL;
    }
    for (uint32_t i = 0; i < source->placement_count; i++)
        made->placements[i] =
            (posed_placement){source->placements[i].transform, .moves = source->placements[i].attachment};
    for (const deformer *bent = tables->deformers; bent && bent < tables->deformers + tables->deformer_count; bent++) {
        made->placements[bent->placement].bent = bent;
        made->placements[bent->placement].moves = true;
    }
    return made;
}

actor timed_role(const pack *source, uint32_t placement_index, actor role, const playback_timing *timing)
{
    const deformable_mesh *shape = find_deformable(&source->motion, source->placements[placement_index].mesh);
    if (!shape || shape->frames_per_second == 0)
        return role;
    double laps_per_second = (double)shape->frames_per_second / shape->target_count;
    role.phase = (uint32_t)llrint(ldexp(fmod(timing->time_offset * laps_per_second, 1), 32));
    role.rate = lap_rate(timing->speed * laps_per_second);
    return role;
}

static size_t all_pose_rows(const pack *source)
{
    size_t rows = 0;
    for (uint32_t i = 0; i < source->motion.deformer_count; i++)
        rows += pose_row_count(source, &source->motion.deformers[i]);
    return rows;
}

static bool add_poses(myr_scene *scene, player *performing, myr_error *error)
{
    const pack *source = scene->packs.items[performing->model_id - 1];
    troupe *cast = &scene->instances.cast;
    size_t rows = all_pose_rows(source);
    if (cast->rows.count + rows > INT32_MAX / sizeof(vec4))
        return FAIL(error, MYR_ERROR_LIMIT, "the scene's poses take more than 2 GiB; bake the animation of crowds");
    if (!ARRAY_RESERVE(cast->rows, cast->rows.count + rows + 1, error) ||
        !ARRAY_RESERVE(cast->poses, cast->poses.count + source->placement_count + 1, error) ||
        !(performing->first_actor =
              troupe_add_actors(cast, source->placement_count, true, instances_stir(&scene->instances), error)))
        return false;
    performing->first_pose = (uint32_t)run_take(&cast->pose_runs, source->placement_count);
    uint32_t row = (uint32_t)run_take(&cast->row_runs, rows);
    cast->poses.count = cast->pose_runs.length;
    cast->rows.count = cast->row_runs.length;
    for (uint32_t i = 0; i < source->placement_count; i++) {
        const deformer *bent = performing->placements ? performing->placements[i].bent : NULL;
        cast->poses.items[performing->first_pose + i] = (mesh_pose){.first_row = row};
        row += bent ? (uint32_t)pose_row_count(source, bent) : 0;
    }
    return true;
}

void player_unequip(myr_scene *scene, const player *performing)
{
    const pack *source = scene->packs.items[performing->model_id - 1];
    troupe *cast = &scene->instances.cast;
    if (!performing->first_pose)
        return;
    run_give_back(&cast->actor_runs, performing->first_actor, source->placement_count);
    run_give_back(&cast->pose_runs, performing->first_pose, source->placement_count);
    run_give_back(&cast->row_runs, cast->poses.items[performing->first_pose].first_row, all_pose_rows(source));
}

bool player_equip(myr_scene *scene, player *performing, myr_error *error)
{
    const pack *source = scene->packs.items[performing->model_id - 1];
    const model_motion *motion = &scene->models.items[performing->model_id - 1].motion;
    bool needs_poses = source->motion.deformable_count > 0 || motion->sway.bend > 0 || motion->sway.flutter > 0 ||
                       motion->fade_distance > 0;
    bool is_new = needs_poses && !performing->first_pose;
    if (is_new && !add_poses(scene, performing, error))
        return false;
    troupe *cast = &scene->instances.cast;
    for (uint32_t i = 0; performing->first_pose && i < source->placement_count; i++) {
        uint64_t revision = instances_stir(&scene->instances);
        actor role = {.pose_index = performing->first_pose + i};
        troupe_direct(cast, performing->first_actor + i, revision)->role =
            timed_role(source, i, role, &performing->timing);
        if (is_new || performing->users == 0)
            cast->poses.items[role.pose_index].birth = (uint32_t)revision;
    }
    return true;
}

static uint32_t due_clip(const myr_scene *scene, const player *performing)
{
    return scene->has_time || performing->timing.is_chosen ? performing->timing.clip : NO_CLIP;
}

static double due_seconds(const myr_scene *scene, const player *performing)
{
    return scene->seconds * performing->timing.speed + performing->timing.time_offset;
}

bool player_is_behind(const myr_scene *scene, const player *performing)
{
    return performing->nodes && (performing->shown_clip != due_clip(scene, performing) ||
                                 performing->shown_seconds != due_seconds(scene, performing));
}

static pose_inputs gather_inputs(const myr_scene *scene, const player *performing)
{
    const model_motion *motion = &scene->models.items[performing->model_id - 1].motion;
    const model_slot *slot = &scene->slots.items[performing->model_id - 1];
    return (pose_inputs){scene->packs.items[performing->model_id - 1],
                         performing->nodes,
                         performing->weights,
                         slot->first_influence,
                         slot->first_delta,
                         &motion->sway,
                         motion->fade_distance};
}

static bool move_placements(const pose_inputs *in, player *performing, uint32_t clip, double seconds, box *bounds,
                            myr_error *error)
{
    animation_pose(&in->source->motion, clip, seconds, performing->nodes, performing->weights);
    bool moved = true;
    for (uint32_t i = 0; moved && i < in->source->motion.node_count; i++)
        moved = check_transform(&performing->nodes[i].transform, error);
    for (uint32_t i = 0; moved && i < in->source->placement_count; i++)
        moved = !performing->placements[i].moves || pose_placement(in, i, &performing->placements[i], bounds, error);
    return moved || FAIL_IN(error, "%s: its animation at %g s", in->source->name, seconds);
}

static size_t sweep_index(const pack *source, uint32_t clip)
{
    return MIN(clip, source->motion.clip_count);
}

// Sampled, so a quick excursion may be missed. It only frames the scene; culling has each pose's own bounds.
static bool sweep_clip(const pose_inputs *in, player *performing, model_motion *motion, uint32_t clip, myr_error *error)
{
    const animation *tables = &in->source->motion;
    if (!motion->sweeps) {
        if (!ALLOCATE(motion->sweeps, (size_t)tables->clip_count + 1, error))
            return false;
        for (size_t i = 0; i <= tables->clip_count; i++)
            motion->sweeps[i] = EMPTY_BOX;
    }
    box *swept = &motion->sweeps[sweep_index(in->source, clip)];
    if (!box_is_empty(*swept))
        return true;
    *swept = in->source->bounds;
    myr_error ignored; // such a pose is refused when it is due
    for (int step = 0; step <= SWEEP_STEPS; step++)
        move_placements(in, performing, clip, animation_seconds(tables, clip) * step / SWEEP_STEPS, swept, &ignored);
    return true;
}

box player_sweep(const myr_scene *scene, const player *performing)
{
    const box *sweeps = scene->models.items[performing->model_id - 1].motion.sweeps;
    return sweeps && performing->shown_clip != NO_CLIP
               ? sweeps[sweep_index(scene->packs.items[performing->model_id - 1], performing->shown_clip)]
               : EMPTY_BOX;
}

bool player_sweep_clip(myr_scene *scene, player *performing, myr_error *error)
{
    pose_inputs in = gather_inputs(scene, performing);
    uint32_t clip = due_clip(scene, performing);
    return !performing->nodes || clip == NO_CLIP ||
           sweep_clip(&in, performing, &scene->models.items[performing->model_id - 1].motion, clip, error);
}

bool player_work_out_poses(const myr_scene *scene, player *performing, bool only_moving, myr_error *error)
{
    pose_inputs in = gather_inputs(scene, performing);
    uint32_t clip = due_clip(scene, performing);
    double seconds = due_seconds(scene, performing);
    if (performing->nodes && !move_placements(&in, performing, clip, seconds, &EMPTY_BOX, error))
        return false;
    performing->shown_clip = clip;
    performing->shown_seconds = seconds;
    const troupe *cast = &scene->instances.cast;
    for (uint32_t i = 0; performing->first_pose && i < in.source->placement_count; i++) {
        posed_placement placed = performing->placements
                                     ? performing->placements[i]
                                     : (posed_placement){.transform = in.source->placements[i].transform};
        if (only_moving && !placed.moves)
            continue;
        mesh_pose *pose = &cast->poses.items[performing->first_pose + i];
        pose_describe(&in, i, &placed, pose, cast->rows.items);
        performing->new_kinds |= pose->kinds;
        performing->has_new_poses = true;
    }
    return true;
}

void player_publish_poses(myr_scene *scene, player *performing)
{
    troupe *cast = &scene->instances.cast;
    cast->features |= performing->new_kinds;
    if (performing->has_new_poses)
        cast->pose_revision = instances_stir(&scene->instances);
    performing->new_kinds = 0;
    performing->has_new_poses = false;
}

bool player_pose(myr_scene *scene, player *performing, myr_error *error)
{
    if (!player_sweep_clip(scene, performing, error) || !player_work_out_poses(scene, performing, false, error))
        return false;
    player_publish_poses(scene, performing);
    return true;
}
