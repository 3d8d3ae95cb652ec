// Draws a large triangle's part of a block of pixels.
#version 460
#include "geometry/pass.glsl"

#include "geometry/cluster.glsl"
#include "geometry/queue.glsl"

#include "geometry/fragment.glsl"

layout(local_size_x_id = 2) in;

layout(binding = 4, scalar) restrict readonly buffer Setups
{
    triangle_setup setups[];
};

layout(binding = 5) restrict readonly buffer BlockList
{
    uvec2 block_list[];
};

void main()
{
    if (group_index() >= queue_length(QUEUE(parameters.phase, QUEUE_BLOCKS), first_view.block_capacity))
        return;
    uvec2 item = block_list[group_index()];
    triangle_setup setup = setups[item.x];
    visible_cluster owner = visible_list[setup.triangle_id >> TRIANGLE_BITS];
    select_view(owner);
    const uint side = 1 << BLOCK_BITS;
    uvec2 corner = uvec2(item.y & 0xffff, item.y >> 16) * side, size = uvec2(view.width, view.height);
    for (uint i = gl_LocalInvocationIndex; i < side * side; i += gl_WorkGroupSize.x) {
        ivec2 pixel = ivec2(corner + uvec2(i % side, i / side));
        int64_t signs = 0;
        [[unroll]] for (int edge = 0; edge < 3; edge++)
            signs |= setup.edges[edge].constant + int64_t(setup.edges[edge].per_x) * pixel.x +
                     int64_t(setup.edges[edge].per_y) * pixel.y;
        float depth =
            clamp(dot(setup.depth_plane, vec3(sample_position(pixel), 1)), setup.depth_range.x, setup.depth_range.y);
        if (signs >= 0 && depth <= 1 && all(lessThan(uvec2(pixel), size)))
            write_fragment(owner, setup.triangle_id, pixel, clamp_depth(depth), setup.clockwise != 0);
    }
}
