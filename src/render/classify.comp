// Lists each tile under the highest class of material in it, so that plain tiles run a small, quick shader.
#version 460
#include "geometry/screen.glsl"

#include "geometry/cluster.glsl"
#include "render/layout.h"

layout(local_size_x = SCREEN_GROUP_SIDE * TILES_PER_CLASSIFIER) in;

READ_ARRAY(3, uvec2, visibility);
UPDATE_ARRAY(4, tile_queue, queues);
WRITE_ARRAY(5, uint, tiles);

shared uint column_classes[gl_WorkGroupSize.x];

void main()
{
    uvec2 top = uvec2(gl_GlobalInvocationID.x, gl_WorkGroupID.y * SCREEN_GROUP_SIDE);
    uint highest = CLASS_PLAIN, lane = gl_LocalInvocationIndex;
    if (needs_work(top)) [[unroll]]
        for (uint row = 0; row < SCREEN_GROUP_SIDE; row++) {
            uvec2 seen = visibility[pixel_index(uvec2(top.x, min(top.y + row, view.height - 1)))];
            if (seen.y != 0)
                highest =
                    max(highest, MATERIAL(visible_list[seen.x >> TRIANGLE_BITS].material_index).flags >> CLASS_SHIFT);
        }
    column_classes[lane] = highest;
    barrier();
    if (lane % SCREEN_GROUP_SIDE != 0 || !needs_work(top))
        return;
    for (uint column = 1; column < SCREEN_GROUP_SIDE; column++)
        highest = max(highest, column_classes[lane + column]);
    uint place = atomicAdd(queues[highest].count, 1), across = (view.width - 1) / SCREEN_GROUP_SIDE + 1;
    tiles[(highest * gl_NumWorkGroups.y) * across + place] = top.y << 16 | top.x;
    // The dispatch is in rows as wide as the screen's.
    if (place % across == 0)
        atomicAdd(queues[highest].groups[1], 1);
}
