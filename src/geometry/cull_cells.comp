// Tests each cell of instances, and lists those that may be seen.
#version 460
#include "geometry/cull.glsl"

// For each cell, a bit for each slot that the early phase left to the late one.
layout(binding = 3) restrict buffer Deferred
{
    uvec2 deferred[];
};

layout(binding = 4) restrict writeonly buffer CellList
{
    uint cell_list[];
};

void main()
{
    uint index = gl_GlobalInvocationID.x, result = CULLED;
    view_number = gl_WorkGroupID.z;
    bool early = HAS(FEATURE_DEPTH_ONLY) || parameters.phase == PHASE_EARLY;
    if (index < view.cell_count && (early || deferred[index] != uvec2(0))) {
        instance_cell cell = Cells(view.cells).items[index];
        footprint unused;
        if (cell.slot_count > 0 && !cell_has_faded(cell))
            result = test_box(affine(vec4(1, 0, 0, 0), vec4(0, 1, 0, 0), vec4(0, 0, 1, 0), vec3(0)), cell.center,
                              cell.extent, unused);
        if (result == DEFERRED)
            deferred[index] = uvec2(~0u);
    }
    destination listed = destination(QUEUE(parameters.phase, QUEUE_CELLS), view.cell_capacity, CELLS_PER_GROUP);
    uint place = reserve(uvec4(result == VISIBLE, 0, 0, 0), listed, NOWHERE, NOWHERE).x;
    if (result == VISIBLE && place < view.cell_capacity)
        cell_list[place] = item_word(index);
}
