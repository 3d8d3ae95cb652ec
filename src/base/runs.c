#include "base/runs.h"

static void remove_hole(run_pool *pool, free_run *hole)
{
    pool->holes.count--;
    memmove(hole, hole + 1, (pool->holes.items + pool->holes.count - hole) * sizeof *hole);
}

size_t run_take(run_pool *pool, size_t count)
{
    size_t first = pool->length;
    for (size_t i = 0; i < pool->holes.count; i++) {
        free_run *hole = &pool->holes.items[i];
        if (hole->count < count && hole->first + hole->count < pool->length)
            continue;
        first = hole->first;
        if (hole->count > count)
            *hole = (free_run){first + count, hole->count - count};
        else
            remove_hole(pool, hole);
        break;
    }
    if (first + count > pool->length)
        pool->length = first + count;
    return first;
}

void run_give_back(run_pool *pool, size_t first, size_t count)
{
    myr_error ignored; // without the memory to note the hole, it only stays unused
    if (count == 0 || !ARRAY_RESERVE(pool->holes, pool->holes.count + 1, &ignored))
        return;
    free_run *holes = pool->holes.items;
    size_t at = pool->holes.count++;
    for (; at > 0 && holes[at - 1].first > first; at--)
        holes[at] = holes[at - 1];
    holes[at] = (free_run){first, count};
    if (at + 1 < pool->holes.count && first + count == holes[at + 1].first) {
        holes[at].count += holes[at + 1].count;
        remove_hole(pool, &holes[at + 1]);
    }
    if (at > 0 && holes[at - 1].first + holes[at - 1].count == first) {
        holes[at - 1].count += holes[at].count;
        remove_hole(pool, &holes[at]);
    }
}

void run_pool_free(run_pool *pool)
{
    free(pool->holes.items);
}
