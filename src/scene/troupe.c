#include "scene/troupe.h"

void troupe_free(troupe *cast)
{
    free(cast->actors.items);
    free(cast->block_revisions.items);
    free(cast->poses.items);
    free(cast->rows.items);
    run_pool_free(&cast->actor_runs);
    run_pool_free(&cast->pose_runs);
    run_pool_free(&cast->row_runs);
}

actor_state *troupe_direct(troupe *cast, uint32_t index, uint64_t revision)
{
    cast->block_revisions.items[index / ACTORS_PER_BLOCK] = revision;
    return &cast->actors.items[index].now;
}

static uint32_t take_actors(troupe *cast, size_t count, bool is_shared, uint64_t revision)
{
    uint32_t first = (uint32_t)run_take(&cast->actor_runs, count);
    cast->actors.count = cast->actor_runs.length;
    cast->block_revisions.count = DIVIDE_UP(cast->actors.count, ACTORS_PER_BLOCK);
    for (uint32_t index = first; index < first + count; index++) {
        cast->actors.items[index] = (actor_record){.since = revision, .is_shared = is_shared};
        troupe_direct(cast, index, revision);
    }
    return first;
}

uint32_t troupe_add_actors(troupe *cast, size_t count, bool is_shared, uint64_t revision, myr_error *error)
{
    size_t most = MAX(cast->actors.count, 1) + count;
    if (most > MAX_ACTORS)
        return FAIL(error, MYR_ERROR_LIMIT, "at most %u placed meshes may keep their own time", MAX_ACTORS - 1);
    if (!ARRAY_RESERVE(cast->actors, most, error) ||
        !ARRAY_RESERVE(cast->block_revisions, DIVIDE_UP(most, ACTORS_PER_BLOCK), error))
        return 0;
    if (cast->actors.count == 0) {
        if (!ARRAY_PUSH(cast->poses, (mesh_pose){0}, error))
            return 0;
        run_take(&cast->pose_runs, 1);
        take_actors(cast, 1, true, revision);
    }
    return take_actors(cast, count, is_shared, revision);
}

uint32_t troupe_hire(troupe *cast, const actor_state *state, uint64_t revision, myr_error *error)
{
    uint32_t index = cast->free_actor ? cast->free_actor : troupe_add_actors(cast, 1, false, revision, error);
    if (index == 0)
        return 0;
    cast->free_actor = cast->actors.items[index].next_free;
    cast->actors.items[index] = (actor_record){.first = *state, .since = revision};
    *troupe_direct(cast, index, revision) = *state;
    return index;
}

void troupe_dismiss(troupe *cast, uint32_t index)
{
    cast->actors.items[index].next_free = cast->free_actor;
    cast->free_actor = index;
}

int32_t lap_rate(double laps_per_second)
{
    return (int32_t)lrint(CLAMP(ldexp(laps_per_second, RATE_BITS), -INT32_MAX, INT32_MAX));
}
