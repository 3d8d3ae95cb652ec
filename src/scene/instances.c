#include "scene/instances.h"

#include <float.h>

void instances_free(instance_set *set)
{
    free(set->mesh_bounds.items);
    free(set->parts.items);
    free(set->slots.items);
    free(set->extras.items);
    free(set->cells.items);
    free(set->states.items);
    free(set->cell_revisions.items);
    free(set->dirty_cells.items);
    troupe_free(&set->cast);
}

bool instances_reserve(instance_set *set, size_t count, myr_error *error)
{
    size_t cell_count = DIVIDE_UP(set->used_slots + count, CELL_INSTANCES), slot_count = cell_count * CELL_INSTANCES;
    return ARRAY_RESERVE(set->parts, set->live_count + count, error) && ARRAY_RESERVE(set->slots, slot_count, error) &&
           ARRAY_RESERVE(set->extras, slot_count, error) && ARRAY_RESERVE(set->cells, cell_count, error) &&
           ARRAY_RESERVE(set->states, cell_count, error) && ARRAY_RESERVE(set->cell_revisions, cell_count, error) &&
           ARRAY_RESERVE(set->dirty_cells, cell_count, error);
}

void instances_resize(instance_set *set, size_t cell_count)
{
    for (size_t slot = set->slots.count; slot < cell_count * CELL_INSTANCES; slot++) {
        set->slots.items[slot] = FREE_SLOT;
        set->extras.items[slot] = (slot_extra){.part = NO_INDEX};
    }
    for (size_t cell = set->cells.count; cell < cell_count; cell++) {
        set->states.items[cell] = (cell_state){0};
        set->cells.items[cell] = (instance_cell){0};
    }
    set->slots.count = set->extras.count = cell_count * CELL_INSTANCES;
    set->cells.count = set->states.count = set->cell_revisions.count = cell_count;
}

static void mark_changed(instance_set *set, uint32_t slot)
{
    cell_state *state = &set->states.items[slot / CELL_INSTANCES];
    if (!state->dirty)
        set->dirty_cells.items[set->dirty_cells.count++] = slot / CELL_INSTANCES;
    state->dirty = true;
    set->changes_since_sort++;
}

static void note_place(instance_set *set, uint32_t slot)
{
    if (set->pending_notes++ < MAX_PENDING_NOTES)
        change_list_add(&set->pending, (scene_change){box_in_world(set, slot_bounds(set, slot)), INFINITY});
}

static void note_change(instance_set *set, uint32_t slot)
{
    note_place(set, slot);
    mark_changed(set, slot);
}

void instances_touch(instance_set *set, uint32_t part_index)
{
    note_change(set, set->parts.items[part_index].slot);
}

uint64_t instances_stir(instance_set *set)
{
    set->is_stirred = true;
    return set->revision + 1;
}

void instances_stir_restless(instance_set *set, restlessness kind)
{
    if (set->changes.restless[kind].count > 0)
        set->changes.restless_revisions[kind] = instances_stir(set);
}

uint32_t instances_append(instance_set *set, uint32_t next_part)
{
    uint32_t index = set->free_part, slot = (uint32_t)set->used_slots++;
    if (index == NO_INDEX) {
        index = (uint32_t)set->parts.count++;
        set->parts.items[index] = (part){.generation = 1};
    } else {
        set->free_part = set->parts.items[index].next;
    }
    instances_resize(set, DIVIDE_UP(set->used_slots, CELL_INSTANCES));
    set->parts.items[index].slot = slot;
    set->parts.items[index].next = next_part;
    set->extras.items[slot].part = index;
    set->live_count++;
    return index;
}

dvec3 slot_translation(const instance_set *set, size_t slot)
{
    const vec4 *rows = set->slots.items[slot].rows;
    return dvec3_add((dvec3){rows[0].w, rows[1].w, rows[2].w}, dvec3_from(set->extras.items[slot].remainder));
}

static uint32_t fine_steps(float lost, float rounded)
{
    return isnormal(rounded) ? (uint32_t)lrint(lost / fabs((double)rounded) / FINE_STEP) & 0x3ff : 0;
}

void slot_set_translation(instance_set *set, size_t slot, dvec3 translation)
{
    vec4 *rows = set->slots.items[slot].rows;
    vec3 rounded = vec3_from(translation);
    rows[0].w = rounded.x;
    rows[1].w = rounded.y;
    rows[2].w = rounded.z;
    vec3 lost = set->extras.items[slot].remainder = vec3_from(dvec3_sub(translation, dvec3_from(rounded)));
    set->slots.items[slot].fine_translation =
        fine_steps(lost.x, rounded.x) | fine_steps(lost.y, rounded.y) << 10 | fine_steps(lost.z, rounded.z) << 20;
}

static uint32_t slot_actor(const instance_set *set, size_t slot)
{
    return INSTANCE_ACTOR(set->slots.items[slot].traits);
}

static bool has_own_actor(const instance_set *set, size_t slot)
{
    return slot_actor(set, slot) != 0 && !set->cast.actors.items[slot_actor(set, slot)].is_shared;
}

actor slot_role(const instance_set *set, size_t slot)
{
    return slot_actor(set, slot) ? set->cast.actors.items[slot_actor(set, slot)].now.role : (actor){0};
}

const mesh_pose *slot_pose(const instance_set *set, size_t slot)
{
    uint32_t index = slot_role(set, slot).pose_index;
    return index ? &set->cast.poses.items[index] : NULL;
}

static actor_state slot_state(const instance_set *set, size_t slot, actor role)
{
    actor_state state = {.position = dvec3_add(set->origin, slot_translation(set, slot)), .role = role};
    for (int row = 0; row < 3; row++)
        memcpy(&state.rows[row], &set->slots.items[slot].rows[row], sizeof(vec3));
    return state;
}

static void direct_own_actor(instance_set *set, uint32_t slot, actor role)
{
    actor_state state = slot_state(set, slot, role);
    *troupe_direct(&set->cast, slot_actor(set, slot), instances_stir(set)) = state;
    if (slot >= set->drawn_slots)
        set->cast.actors.items[slot_actor(set, slot)].first = state;
}

static void name_actor(instance_set *set, uint32_t slot, uint32_t index)
{
    uint32_t *bits = &set->slots.items[slot].traits;
    *bits = INSTANCE_BITS(INSTANCE_MIRRORED(*bits), INSTANCE_TRANSPARENCY(*bits), index);
}

static bool give_own_actor(instance_set *set, uint32_t slot, myr_error *error)
{
    if (has_own_actor(set, slot))
        return true;
    actor_state state = slot_state(set, slot, slot_role(set, slot));
    uint32_t index = troupe_hire(&set->cast, &state, instances_stir(set), error);
    if (index == 0)
        return false;
    name_actor(set, slot, index);
    mark_changed(set, slot);
    return true;
}

bool instances_remember(instance_set *set, uint32_t part_index, myr_error *error)
{
    uint32_t slot = set->parts.items[part_index].slot;
    // With no actor left, the part moves all the same, and has only the camera's motion vectors.
    bool is_full = set->cast.actors.count == MAX_ACTORS && set->cast.free_actor == 0;
    return slot >= set->drawn_slots || is_full || give_own_actor(set, slot, error);
}

void instances_cast(instance_set *set, uint32_t part_index, uint32_t shared_actor)
{
    uint32_t slot = set->parts.items[part_index].slot;
    note_place(set, slot);
    if (has_own_actor(set, slot))
        direct_own_actor(set, slot, set->cast.actors.items[shared_actor].now.role);
    else
        name_actor(set, slot, shared_actor);
    note_change(set, slot);
}

bool instances_set_role(instance_set *set, uint32_t part_index, actor role, myr_error *error)
{
    uint32_t slot = set->parts.items[part_index].slot;
    if (!give_own_actor(set, slot, error))
        return false;
    direct_own_actor(set, slot, role);
    note_change(set, slot);
    return true;
}

void instances_set_opacity(instance_set *set, uint32_t part_index, double opacity)
{
    uint32_t slot = set->parts.items[part_index].slot, *bits = &set->slots.items[slot].traits;
    uint32_t transparency = (uint32_t)lrint((1 - opacity) * MAX_TRANSPARENCY);
    if (transparency == INSTANCE_TRANSPARENCY(*bits))
        return;
    *bits = INSTANCE_BITS(INSTANCE_MIRRORED(*bits), transparency, INSTANCE_ACTOR(*bits));
    set->cast.features |= FEATURE_FADING;
    note_change(set, slot);
}

void instances_place(instance_set *set, uint32_t part_index, uint32_t mesh_index, const myr_transform *transform)
{
    uint32_t slot = set->parts.items[part_index].slot;
    mesh_instance *placed = &set->slots.items[slot];
    const double (*rows)[4] = transform->rows;
    note_place(set, slot);
    for (int row = 0; row < 3; row++)
        placed->rows[row] = (vec4){(float)rows[row][0], (float)rows[row][1], (float)rows[row][2], 0};
    slot_set_translation(set, slot, dvec3_sub((dvec3){rows[0][3], rows[1][3], rows[2][3]}, set->origin));
    placed->max_scale = (float)(transform_max_scale(transform) * (1 + 2 * FLT_EPSILON));
    placed->traits = INSTANCE_BITS((uint32_t)(transform_determinant(transform) < 0),
                                   INSTANCE_TRANSPARENCY(placed->traits), INSTANCE_ACTOR(placed->traits));
    placed->mesh_index = placed->max_scale > 0 ? mesh_index : NO_INDEX;
    if (has_own_actor(set, slot))
        direct_own_actor(set, slot, slot_role(set, slot));
    note_change(set, slot);
}

void instances_remove(instance_set *set, uint32_t part_index)
{
    part *removed = &set->parts.items[part_index];
    note_change(set, removed->slot);
    if (has_own_actor(set, removed->slot))
        troupe_dismiss(&set->cast, slot_actor(set, removed->slot));
    set->slots.items[removed->slot] = FREE_SLOT;
    set->extras.items[removed->slot].part = NO_INDEX;
    *removed = (part){.slot = NO_INDEX, .next = set->free_part, .generation = removed->generation + 1};
    set->free_part = part_index;
    set->live_count--;
}

myr_transform transform_from_rows(const vec4 rows[3], dvec3 translation)
{
    return (myr_transform){{{rows[0].x, rows[0].y, rows[0].z, translation.x},
                            {rows[1].x, rows[1].y, rows[1].z, translation.y},
                            {rows[2].x, rows[2].y, rows[2].z, translation.z}}};
}

myr_transform slot_transform(const instance_set *set, size_t slot, dvec3 translation)
{
    return transform_from_rows(set->slots.items[slot].rows, translation);
}

box slot_bounds(const instance_set *set, size_t slot)
{
    uint32_t mesh_index = set->slots.items[slot].mesh_index;
    if (mesh_index == NO_INDEX)
        return EMPTY_BOX;
    myr_transform transform = slot_transform(set, slot, slot_translation(set, slot));
    const mesh_pose *pose = slot_pose(set, slot);
    if (!pose)
        return transform_box(&transform, set->mesh_bounds.items[mesh_index]);
    vec3 extent = vec3_add(pose->extent, (vec3){pose->sway_reach, pose->sway_reach, pose->sway_reach});
    return transform_box(&transform, box_around(pose->center, extent));
}

box box_in_world(const instance_set *set, box from_origin)
{
    return (box){dvec3_add(from_origin.min, set->origin), dvec3_add(from_origin.max, set->origin)};
}

box instances_measure(const instance_set *set)
{
    box bounds = EMPTY_BOX;
    for (size_t slot = 0; slot < set->used_slots; slot++)
        bounds = box_union(bounds, slot_bounds(set, slot));
    return box_in_world(set, bounds);
}
