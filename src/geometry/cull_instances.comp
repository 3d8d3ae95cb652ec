// Tests the instances of a few cells, and starts each visible one down its hierarchy.
#version 460
#include "geometry/cull.glsl"

// With few cells it is quicker to skip their pass and test every instance.
layout(constant_id = 1) const bool CELLS_ARE_LISTED = true;

layout(binding = 3) restrict buffer Deferred
{
    uvec2 deferred[];
};

layout(binding = 4) restrict readonly buffer CellList
{
    uint cell_list[];
};

layout(binding = 5) restrict writeonly buffer NodeList
{
    uvec2 node_list[]; // instance, node
};

// A bit for each. Every level coarser than the cut is too coarse as well, but nothing of it is drawn; sparing a small
// instance those levels spares it most of its nodes and half of its clusters.
uint needed_top_nodes(uint mesh, placement placed)
{
    uint first = MESH(mesh).first_node, last = MESH(mesh).node_count - 1, coarse = 0, replaced = 0;
    const uint batch = BATCH_LOADS ? NODE_MAX_CHILDREN : 1;
    for (uint start = 0; start <= last; start += batch) [[unroll]]
        for (uint turn = 0; turn < batch; turn++) {
            uint node = min(start + turn, last);
            coarse |= uint(too_coarse(node_error(first + node, placed))) << node;
        }
    for (uint left = coarse; left != 0; left &= left - 1) {
        uint turn = findLSB(left);
        uint source = MESH(mesh).top_sources[turn];
        if (source != NO_INDEX) {
            bool wanted =
                source - first <= last ? (coarse >> source - first & 1) != 0 : too_coarse(node_error(source, placed));
            replaced |= uint(wanted && PAGE_ADDRESS(NODE(source).page) != 0) << turn;
        }
    }
    return coarse & ~replaced;
}

void main()
{
    uint entry = group_index() * CELLS_PER_GROUP + gl_LocalInvocationIndex / CELL_INSTANCES;
    uint slot = gl_LocalInvocationIndex % CELL_INSTANCES, bit = 1u << slot % 32, cell = 0, mesh = NO_INDEX;
    view_number = gl_WorkGroupID.z;
    if (entry <
        (CELLS_ARE_LISTED ? queue_length(QUEUE(parameters.phase, QUEUE_CELLS), view.cell_capacity) : view.cell_count)) {
        cell = CELLS_ARE_LISTED ? take_item(cell_list[entry]) : entry;
        if (HAS(FEATURE_DEPTH_ONLY) || parameters.phase == PHASE_EARLY || (deferred[cell][slot / 32] & bit) != 0)
            mesh = INSTANCE(cell * CELL_INSTANCES + slot).mesh_index;
    }
    uint instance = cell * CELL_INSTANCES + slot;

    uint needed = 0, first_node = 0;
    if (mesh != NO_INDEX && instance_opacity(instance) > 0) {
        placement placed = place_instance(instance);
        footprint unused;
        uint result = test_part(placed, MESH(mesh).center, MESH(mesh).extent, unused);
        if (result == DEFERRED)
            atomicOr(deferred[cell][slot / 32], bit);
        if (result == VISIBLE && MESH(mesh).node_count > 0) {
            first_node = MESH(mesh).first_node;
            needed = needed_top_nodes(mesh, placed);
        }
    }
    uint place =
        reserve(uvec4(bitCount(needed), 0, 0, needed != 0), node_queue(parameters.phase, 0), NOWHERE, NOWHERE).x;
    if (gl_LocalInvocationIndex == 0 && group_totals[3] > 0)
        atomicAdd(counters.instances, group_totals[3]);
    for (; needed != 0 && place < first_view.node_capacity; needed &= needed - 1)
        node_list[place++] = uvec2(item_word(instance), first_node + findLSB(needed));
}
