#include "geometry/store_motion.h"

enum { ROW_BYTES = 16, ACTORS_PER_WRITE = 8 * ACTORS_PER_BLOCK };

_Static_assert(sizeof(vertex_influences) == ROW_BYTES && sizeof(vertex_delta) == ROW_BYTES &&
                   sizeof(mesh_pose) % ROW_BYTES == 0,
               "shaders read these as rows");

void motion_store_free(motion_store *store, myr_device *device)
{
    gpu_buffer *buffers[] = {store->actors, store->pasts,    store->influences,
                             store->deltas, store->poses[0], store->poses[1]};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        gpu_buffer_destroy(device, buffers[i]);
    free(store->seen.items);
}

static bool write_tables(motion_store *store, myr_device *device, const drawable_scene *scene, gpu_commands *commands,
                         myr_error *error)
{
    uint64_t influences = 0, deltas = 0, added = 0;
    for (uint32_t i = 0; i < scene->model_count; i++) {
        const model_slot *slot = &scene->model_slots[i];
        const animation *tables = &scene->models[i]->motion;
        influences = MAX(influences, (uint64_t)slot->first_influence + tables->influence_count);
        deltas = MAX(deltas, (uint64_t)slot->first_delta + tables->delta_count);
        added += slot->revision > store->asset_revision ? tables->deformable_count : 0;
    }
    store->asset_revision = scene->asset_revision;
    if (added == 0)
        return true;
    if (!gpu_buffer_reserve(device, &store->influences, (influences + 1) * ROW_BYTES, GPU_MEMORY_DEVICE, "skins",
                            error) ||
        !gpu_buffer_reserve(device, &store->deltas, (deltas + 1) * ROW_BYTES, GPU_MEMORY_DEVICE,
                            "morph targets and vertex animation", error))
        return false;
    for (uint32_t i = 0; i < scene->model_count; i++) {
        const model_slot *slot = &scene->model_slots[i];
        const animation *tables = &scene->models[i]->motion;
        gpu_write(commands, store->influences, (uint64_t)slot->first_influence * ROW_BYTES, tables->influences,
                  (uint64_t)tables->influence_count * ROW_BYTES);
        gpu_write(commands, store->deltas, (uint64_t)slot->first_delta * ROW_BYTES, tables->deltas,
                  (uint64_t)tables->delta_count * ROW_BYTES);
    }
    store->shared.influences = store->influences->address;
    store->shared.deltas = store->deltas->address;
    return true;
}

static bool write_poses(motion_store *store, myr_device *device, const troupe *cast, gpu_commands *commands,
                        myr_error *error)
{
    uint64_t pose_bytes = cast->poses.count * sizeof(mesh_pose), row_bytes = cast->rows.count * ROW_BYTES;
    uint64_t needed = pose_bytes + row_bytes + ROW_BYTES;
    gpu_buffer **target = &store->poses[store->turn ^= 1];
    if ((!*target || (*target)->size < needed) &&
        !gpu_buffer_reserve(device, target, needed + (*target ? needed / 2 : 0), GPU_MEMORY_DEVICE, "poses", error))
        return false;
    gpu_write(commands, *target, 0, cast->poses.items, pose_bytes);
    gpu_write(commands, *target, pose_bytes, cast->rows.items, row_bytes);
    store->shared.moments[MOMENT_NOW].poses = (*target)->address;
    store->shared.moments[MOMENT_NOW].rows = (*target)->address + pose_bytes;
    return true;
}

static actor_past recall(const motion_store *store, const actor_record *record, size_t index)
{
    bool is_new = record->since > store->revision;
    if (is_new && (record->is_shared || store->revision == 0))
        return (actor_past){0};
    const actor_state *then = is_new ? &record->first : &store->seen.items[index], *now = &record->now;
    actor_past past = {.pose_index = then->role.pose_index,
                       .phase = then->role.phase,
                       .rate = then->role.rate,
                       .frame = store->shared.frame};
    double moved[3];
    dvec3_store(moved, dvec3_sub(then->position, now->position));
    for (int row = 0; row < 3; row++) {
        vec3 turned = vec3_sub(then->rows[row], now->rows[row]);
        past.shift[row] = (vec4){turned.x, turned.y, turned.z, (float)moved[row]};
    }
    return past;
}

static void write_actor_run(motion_store *store, const troupe *cast, size_t first, size_t end, gpu_commands *commands)
{
    actor roles[ACTORS_PER_WRITE];
    actor_past pasts[ACTORS_PER_WRITE];
    for (size_t i = first; i < end; i++) {
        pasts[i - first] = recall(store, &cast->actors.items[i], i);
        store->seen.items[i] = cast->actors.items[i].now;
        roles[i - first] = cast->actors.items[i].now.role;
    }
    gpu_write(commands, store->actors, first * sizeof *roles, roles, (end - first) * sizeof *roles);
    gpu_write(commands, store->pasts, first * sizeof *pasts, pasts, (end - first) * sizeof *pasts);
}

static bool write_actors(motion_store *store, myr_device *device, const troupe *cast, gpu_commands *commands,
                         myr_error *error)
{
    size_t count = cast->actors.count, room = MAX(count + count / 2, (size_t)ACTORS_PER_WRITE);
    bool regrows = !store->actors || store->actors->size < count * sizeof(actor);
    if (regrows &&
        (!gpu_buffer_reserve(device, &store->actors, room * sizeof(actor), GPU_MEMORY_DEVICE, "actors", error) ||
         !gpu_buffer_reserve(device, &store->pasts, store->actors->size / sizeof(actor) * sizeof(actor_past),
                             GPU_MEMORY_DEVICE, "actors", error)))
        return false;
    if (!ARRAY_RESERVE(store->seen, count, error))
        return false;
    for (size_t first = 0, end; first < count; first = MAX(end, first + ACTORS_PER_BLOCK)) {
        for (end = first; end < MIN(count, first + ACTORS_PER_WRITE) &&
                          (regrows || cast->block_revisions.items[end / ACTORS_PER_BLOCK] > store->revision);)
            end += ACTORS_PER_BLOCK;
        if (end > first)
            write_actor_run(store, cast, first, MIN(end, count), commands);
    }
    store->shared.actors = store->actors->address;
    store->shared.pasts = store->pasts->address;
    return true;
}

// A plane wave whose phase, in laps, is the same wherever the scene's origin lies.
static vec4 plane_wave(dvec3 laps_per_unit, double laps, dvec3 origin)
{
    vec3 rounded = vec3_from(laps_per_unit);
    double phase = laps + dvec3_dot(dvec3_from(rounded), origin);
    return (vec4){rounded.x, rounded.y, rounded.z, (float)(phase - floor(phase))};
}

static void set_clock(motion_moment *moment, double seconds, const myr_wind_desc *wind, dvec3 origin)
{
    // Waves per gust: along the wind, across it, and in time.
    static const double shapes[3][3] = {{1, 0.13, -1}, {1.9, -1.3, -2.3}, {-5.3, 3.1, 0}};
    dvec3 along = dvec3_normalize((dvec3){wind->direction[0], 0, wind->direction[2]}), across = {-along.z, 0, along.x};
    double gusts_passed = fmod(seconds, 10 * wind->gust_seconds) / wind->gust_seconds; // all repeat after ten
    for (int i = 0; i < 3; i++) {
        dvec3 heading = dvec3_add(dvec3_scale(along, shapes[i][0]), dvec3_scale(across, shapes[i][1]));
        moment->waves[i] =
            plane_wave(dvec3_scale(heading, 1 / wind->gust_spacing), shapes[i][2] * gusts_passed, origin);
    }
    moment->wind_direction = vec3_from(along);
    moment->wind_strength = (float)wind->strength;
    moment->gusts = (float)wind->gusts;
    // Every loop is back at its start after 2^RATE_BITS seconds.
    moment->ticks = (uint64_t)llrint(ldexp(fmod(seconds, 1 << RATE_BITS), TICK_BITS));
}

static bool write_cast(motion_store *store, myr_device *device, const drawable_scene *scene, gpu_commands *commands,
                       myr_error *error)
{
    bool poses_are_stale = !store->poses[store->turn] || scene->cast->pose_revision > store->revision;
    return (store->asset_revision == scene->asset_revision || write_tables(store, device, scene, commands, error)) &&
           (!poses_are_stale || write_poses(store, device, scene->cast, commands, error)) &&
           write_actors(store, device, scene->cast, commands, error);
}

bool motion_store_update(motion_store *store, myr_device *device, const drawable_scene *scene, gpu_commands *commands,
                         myr_error *error)
{
    motion_view *shared = &store->shared;
    motion_moment *now = &shared->moments[MOMENT_NOW], *before = &shared->moments[MOMENT_BEFORE];
    shared->frame = shared->frame % UINT32_MAX + 1;
    shared->has_changed = store->revision != 0 && store->revision != scene->revision;
    shared->viewer = vec3_from(dvec3_sub(scene->viewer, scene->origin));
    *before = *now;
    if (scene->cast->actors.count > 0 && store->revision != scene->revision &&
        !write_cast(store, device, scene, commands, error))
        return false;
    if (store->revision != 0)
        set_clock(before, store->seconds, &store->wind, scene->origin);
    set_clock(now, scene->seconds, &scene->wind, scene->origin);
    now->pose_revision = (uint32_t)scene->revision;
    // Once a wind has blown, sway stays compiled in, so that a lull makes no new pipelines.
    store->features |= scene->cast->features & ~(scene->wind.strength > 0 ? 0 : FEATURE_SWAY);
    store->revision = scene->revision;
    store->seconds = scene->seconds;
    store->wind = scene->wind;
    return true;
}
