// The lists that pass work between the geometry passes.
layout(binding = 1, scalar) restrict buffer Counters
{
    geometry_counters counters;
};

layout(push_constant, scalar) uniform Parameters
{
    cull_parameters parameters;
};

#ifndef DRAWS
#include "compute/dispatch.glsl"
#endif

uint queue_length(uint queue, uint capacity)
{
    return min(counters.queues[queue].count, capacity);
}

// Makes the queue's dispatch at least this large.
void cover_groups(uint queue, uint groups)
{
    atomicMax(counters.queues[queue].arguments[0], min(groups, MAX_GROUPS_ACROSS));
    if (groups > MAX_GROUPS_ACROSS)
        atomicMax(counters.queues[queue].arguments[1], (groups - 1) / MAX_GROUPS_ACROSS + 1);
}

// Returns the first of `count` new places. Places from `capacity` on must not be written. Each workgroup of the
// consumer takes `per_group` items; 0 means that the consumer is a draw, of a triangle an item.
uint claim(uint queue, uint count, uint capacity, uint per_group)
{
    uint first = atomicAdd(counters.queues[queue].count, count);
    if (first + count > capacity)
        counters.spoiled = 1;
    uint end = min(first + count, capacity), divisor = max(per_group, 1);
    uint groups = (end + divisor - 1) / divisor;
    if (per_group == 0) {
        atomicMax(counters.queues[queue].arguments[0], 3 * end);
    } else if (groups > (first + divisor - 1) / divisor) {
        cover_groups(queue, groups);
    }
    return first;
}

// Both phases share the list of visible clusters, the late one after the early one.
uint first_visible_of_phase()
{
    return parameters.phase == PHASE_EARLY
               ? 0
               : queue_length(QUEUE(PHASE_EARLY, QUEUE_VISIBLE), first_view.visible_capacity);
}
