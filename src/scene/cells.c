// Keeping the cells' boxes up to date, and the record of where the scene has changed.
#include "base/jobs.h"
#include "scene/instances.h"

#include <float.h>

enum {
    CELLS_PER_JOB = 512,
    SLOTS_PER_CHANGE = 16, // a sort waits until it would move no more than this many slots for each change
};

static void include_restless(const instance_set *set, size_t slot, box bounds, scene_change restless[RESTLESS_KINDS])
{
    const mesh_pose *pose = slot_pose(set, slot);
    const double travels[RESTLESS_KINDS] = {
        [RESTLESS_FRAMES] = slot_role(set, slot).rate != 0 ? 2 * vec3_length(pose->shift_extent) : 0,
        [RESTLESS_SWAY] = 2 * pose->sway_reach,
        [RESTLESS_FADE] = pose->fade_distance > 0 ? 2 * vec3_length(pose->extent) : 0};
    for (int kind = 0; kind < RESTLESS_KINDS; kind++)
        if (travels[kind] > 0) {
            restless[kind].bounds = box_union(restless[kind].bounds, bounds);
            restless[kind].travel = MAX(restless[kind].travel, travels[kind] * set->slots.items[slot].max_scale);
        }
}

static instance_cell fit_cell(const instance_set *set, size_t cell, scene_change restless[RESTLESS_KINDS])
{
    box bounds = EMPTY_BOX;
    uint32_t slot_count = 0;
    float fade_distance = 0;
    for (int kind = 0; kind < RESTLESS_KINDS; kind++)
        restless[kind] = (scene_change){.bounds = EMPTY_BOX};
    for (uint32_t i = 0; i < CELL_INSTANCES; i++) {
        size_t slot = cell * CELL_INSTANCES + i;
        if (set->slots.items[slot].mesh_index == NO_INDEX)
            continue;
        box own = slot_bounds(set, slot);
        const mesh_pose *pose = slot_pose(set, slot);
        if (pose)
            include_restless(set, slot, own, restless);
        fade_distance = MAX(fade_distance, pose && pose->fade_distance > 0 ? pose->fade_distance : INFINITY);
        bounds = box_union(bounds, own);
        slot_count = i + 1;
    }
    if (slot_count == 0)
        return (instance_cell){0};
    // The margin covers rounding, here and in the shaders that transform the meshes' boxes.
    dvec3 center = box_center(bounds), extent = dvec3_scale(box_size(bounds), 0.5);
    double margin = (dvec3_length(center) + dvec3_length(extent)) * 4 * FLT_EPSILON;
    return (instance_cell){.center = vec3_from(center),
                           .extent = vec3_from(dvec3_add(extent, (dvec3){margin, margin, margin})),
                           .slot_count = slot_count,
                           .fade_distance = isinf(fade_distance) ? 0 : fade_distance};
}

static bool fit_dirty_cells(void *context, size_t job, uint32_t worker, myr_error *error)
{
    (void)worker, (void)error;
    instance_set *set = context;
    for (size_t i = job * CELLS_PER_JOB; i < MIN((job + 1) * CELLS_PER_JOB, set->dirty_cells.count); i++) {
        uint32_t cell = set->dirty_cells.items[i];
        set->cells.items[cell] = fit_cell(set, cell, set->states.items[cell].restless);
    }
    return true;
}

// Distance from the origin counts a little, so that a scene which drifts away gets a new one.
static float cell_girth(const instance_cell *cell)
{
    return vec3_length(cell->extent) + vec3_length(cell->center) / 64;
}

static box cell_bounds(const instance_set *set, uint32_t index)
{
    const instance_cell *cell = &set->cells.items[index];
    return cell->slot_count > 0 ? box_in_world(set, box_around(cell->center, cell->extent)) : EMPTY_BOX;
}

static void include_cell(instance_set *set, uint32_t index)
{
    const scene_change *restless = set->states.items[index].restless;
    set->bounds = box_union(set->bounds, cell_bounds(set, index));
    for (int kind = 0; kind < RESTLESS_KINDS; kind++)
        change_list_add(&set->changes.restless[kind],
                        (scene_change){box_in_world(set, restless[kind].bounds), restless[kind].travel});
}

static void exclude_cells(instance_set *set)
{
    set->bounds = EMPTY_BOX;
    for (int kind = 0; kind < RESTLESS_KINDS; kind++)
        set->changes.restless[kind].count = 0;
}

static void publish_cell(instance_set *set, uint32_t index, bool just_sorted)
{
    const instance_cell *cell = &set->cells.items[index];
    cell_state *state = &set->states.items[index];
    float girth = cell_girth(cell);
    if (just_sorted)
        state->sorted_girth = girth;
    set->loose_count -= state->loose;
    state->loose = girth > 2 * state->sorted_girth;
    set->loose_count += state->loose;
    state->dirty = false;
    set->cell_revisions.items[index] = set->cell_revision = set->revision;
    include_cell(set, index);
}

static bool refit(instance_set *set, bool just_sorted, uint32_t threads, myr_error *error)
{
    if (!parallel_for(threads, DIVIDE_UP(set->dirty_cells.count, CELLS_PER_JOB), fit_dirty_cells, set, error))
        return false;
    for (size_t i = 0; i < set->dirty_cells.count; i++)
        publish_cell(set, set->dirty_cells.items[i], just_sorted);
    return true;
}

static bool sort_would_pay(const instance_set *set)
{
    bool wasteful = set->loose_count * 4 > set->cells.count || set->live_count * 2 < set->used_slots;
    return wasteful && set->changes_since_sort * SLOTS_PER_CHANGE >= set->used_slots;
}

static bool sort_and_refit(instance_set *set, uint32_t threads, myr_error *error)
{
    if (!instances_sort(set, threads, error))
        return false;
    set->dirty_cells.count = set->cells.count;
    for (uint32_t cell = 0; cell < set->cells.count; cell++) {
        set->dirty_cells.items[cell] = cell;
        set->states.items[cell] = (cell_state){0};
    }
    set->loose_count = set->changes_since_sort = 0;
    exclude_cells(set);
    return refit(set, true, threads, error);
}

static void note_dirty_cells(instance_set *set)
{
    for (size_t i = 0; set->pending_notes > MAX_PENDING_NOTES && i < set->dirty_cells.count; i++)
        change_list_add(&set->pending, (scene_change){cell_bounds(set, set->dirty_cells.items[i]), INFINITY});
}

static bool update_cells(instance_set *set, uint32_t threads, myr_error *error)
{
    if (set->cell_revision == 0) {
        set->changes.horizon = set->revision;
        return sort_and_refit(set, threads, error);
    }
    note_dirty_cells(set);
    if (!refit(set, false, threads, error))
        return false;
    note_dirty_cells(set);
    change_log_record(&set->changes, &set->pending, set->revision);
    set->dirty_cells.count = 0;
    return !sort_would_pay(set) || sort_and_refit(set, threads, error);
}

bool instances_update(instance_set *set, uint32_t threads, myr_error *error)
{
    set->revision += set->is_stirred || set->dirty_cells.count > 0;
    if (set->dirty_cells.count > 0 && !update_cells(set, threads, error))
        return false;
    set->dirty_cells.count = set->pending_notes = set->pending.count = 0;
    set->drawn_slots = set->used_slots;
    set->is_stirred = false;
    return true;
}

bool instances_update_in_place(instance_set *set, uint32_t threads, myr_error *error)
{
    set->changes_since_sort = 0;
    return instances_update(set, threads, error);
}

void instances_forget_past(instance_set *set)
{
    if (set->measured_revision == set->cell_revision)
        return;
    set->measured_revision = set->cell_revision;
    set->revision++; // for what is laid out by the bounds
    exclude_cells(set);
    for (uint32_t cell = 0; cell < set->cells.count; cell++)
        include_cell(set, cell);
}
