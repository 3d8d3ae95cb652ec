// Gives each node the glow and the optical depth from the eye to the end of its slice. The last slice, which has no
// end, keeps its own radiance.
#version 460
#include "geometry/screen.glsl"

#include "sky/fog_grid.glsl"

layout(local_size_x = SKY_GROUP_SIDE, local_size_y = SKY_GROUP_SIDE) in;

READ_ARRAY(2, uvec2, cells);
WRITE_ARRAY(FOG_BINDING, uvec2, fog_nodes);

void main()
{
    uvec2 count = fog_node_count(), node = gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(node, count)) || is_spoiled())
        return;
    vec4 sum = vec4(0);
    for (uint slice = 0; slice < sky.fog.slices; slice++) {
        uint row = count.x + 1, at = (slice * (count.y + 1) + node.y) * row + node.x;
        vec4 cell = (unpack_radiance(cells[at]) + unpack_radiance(cells[at + 1]) + unpack_radiance(cells[at + row]) +
                     unpack_radiance(cells[at + row + 1])) /
                    4;
        sum += vec4(cell.rgb * (exp(-sum.a) * (1 - exp(-cell.a))), cell.a);
        fog_nodes[(slice * count.y + node.y) * count.x + node.x] =
            pack_radiance(slice + 1 < sky.fog.slices ? sum : cell);
    }
}
