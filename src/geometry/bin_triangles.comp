// Works out the edges and depth of each large triangle, and lists the blocks of pixels that it may cover.
//
// Nothing is clipped: the edges are lines through homogeneous points, whose inner sides meet only in what is before the
// eye (Olano and Greer, "Triangle Scan Conversion using 2D Homogeneous Coordinates", 1997).
#version 460
#include "geometry/pass.glsl"

#include "geometry/cluster.glsl"
#include "geometry/large.glsl"
#include "geometry/queue.glsl"

const uint SHARERS = 8; // this many invocations take turns at a triangle's rows of blocks

layout(local_size_x = LARGE_TRIANGLES_PER_GROUP * SHARERS) in;

layout(binding = 3, scalar) restrict writeonly buffer Setups
{
    triangle_setup setups[];
};

layout(binding = 5) restrict writeonly buffer BlockList
{
    uvec2 block_list[]; // the setup, and the block as y << 16 | x
};

// Subpixels from the picture's centre, beyond which a plane through the snapped corners would lose precision.
const int FAR_OFF = 1 << 22;

shared uint group_blocks;

// Exact between snapped corners, so that it agrees with raster.comp. Any other edge comes out the same, but for its
// sign, in both triangles that share it, and still passes exactly through a snapped end.
edge_function edge_between(placed_triangle t, int from, int to, int turn)
{
    ivec2 offset = ivec2(view.now.offset_x, view.now.offset_y), a = t.snapped[from].position,
          b = t.snapped[to].position;
    ivec2 pace = ivec2(a.y - b.y, b.x - a.x), through = t.keeps_snap[from] ? a : t.keeps_snap[to] ? b : offset;
    int64_t constant = 0;
    if (!t.keeps_snap[from] || !t.keeps_snap[to]) {
        vec3 p = t.keeps_snap[from] ? vec3(a - offset, 1) : t.clip[from].xyw;
        vec3 q = t.keeps_snap[to] ? vec3(b - offset, 1) : t.clip[to].xyw;
        precise vec3 line = p.yzx * q.zxy - p.zxy * q.yzx;
        line = line / max(max(abs(line.x), abs(line.y)), max(abs(line.z) * exp2(-31.0), 1e-30)) * exp2(29.0);
        pace = ivec2(line.xy);
        constant = t.keeps_snap[from] || t.keeps_snap[to] ? 0 : int64_t(line.z);
    }
    constant = (constant - int64_t(pace.x) * through.x - int64_t(pace.y) * through.y) * turn;
    pace *= turn;
    bool is_top_left = pace.x > 0 || (pace.x == 0 && pace.y > 0);
    return edge_function(constant - int(!is_top_left) >> SUBPIXEL_BITS, pace.x, pace.y);
}

// Gives the pixels of a box around it, which is empty if it is not drawn.
triangle_setup set_up(visible_cluster owner, uint triangle_id, out ivec2 first, out ivec2 last)
{
    placed_triangle t = place_triangle(owner, triangle_id % CLUSTER_MAX_TRIANGLES);
    triangle_setup setup;
    setup.triangle_id = triangle_id;
    setup.depth_plane = t.depth_plane;
    setup.depth_range = vec2(0, 2);
    first = ivec2(0), last = ivec2(view.width, view.height) - 1;
    mat4x3 clip = transpose(t.clip);
    bool drawn = t.depth_plane != vec3(0) && any(lessThanEqual(clip[2], clip[3]));
    if (all(t.keeps_snap)) {
        ivec2 a = t.snapped[0].position, b = t.snapped[1].position, c = t.snapped[2].position;
        ivec2 low = min(a, min(b, c)), high = max(a, max(b, c)), offset = ivec2(view.now.offset_x, view.now.offset_y);
        int64_t area = int64_t(b.x - a.x) * (c.y - a.y) - int64_t(b.y - a.y) * (c.x - a.x);
        vec3 depths = clip[2] * (1 / clip[3]);
        vec2 rise = (depths.yz - depths.x) / float(area);
        vec2 slope = vec2(c.y - a.y, a.x - c.x) * rise.x + vec2(a.y - b.y, b.x - a.x) * rise.y;
        if (all(lessThan(max(high - offset, offset - low), ivec2(FAR_OFF))))
            setup.depth_plane = vec3(slope, depths.x - dot(slope, vec2(a - offset)));
        setup.depth_range = vec2(min(depths.x, min(depths.y, depths.z)), max(depths.x, max(depths.y, depths.z)));
        first = max(low + (SUBPIXELS - 1) >> SUBPIXEL_BITS, first);
        last = min(high >> SUBPIXEL_BITS, last);
        t.clockwise = area > 0;
        drawn = area != 0;
    }
    setup.clockwise = uint(t.clockwise);
    [[unroll]] for (int i = 0; i < 3; i++)
        setup.edges[i] = edge_between(t, i, (i + 1) % 3, t.clockwise ? 1 : -1);
    if (!drawn || is_back_face(owner, t.clockwise) || any(greaterThan(first, last)))
        last = ivec2(-1);
    return setup;
}

// The first and last block that it may cover in a row of blocks.
ivec2 blocks_in_row(triangle_setup setup, int row, ivec2 first, ivec2 last)
{
    int top = max(row << BLOCK_BITS, first.y), bottom = min((row + 1 << BLOCK_BITS) - 1, last.y);
    vec2 span = vec2(first.x, last.x);
    [[unroll]] for (int i = 0; i < 3; i++) {
        edge_function edge = setup.edges[i];
        float most = float(edge.constant + int64_t(edge.per_y) * (edge.per_y > 0 ? bottom : top));
        if (edge.per_x > 0)
            span.x = max(span.x, -most / edge.per_x - 0.1);
        else if (edge.per_x < 0 || most < 0)
            span.y = min(span.y, edge.per_x < 0 ? -most / edge.per_x + 0.1 : -1);
    }
    if (HAS(FEATURE_DEPTH_ONLY)) {
        uint columns = regions_across(top, bottom);
        span.x = max(span.x, (findLSB(columns) << view.region_shift) - int(view.left));
        span.y = min(span.y, (findMSB(columns) + 1 << view.region_shift) - int(view.left) - 1);
    }
    return span.x <= span.y ? ivec2(span) >> BLOCK_BITS : ivec2(0, -1);
}

void main()
{
    uint lane = gl_LocalInvocationIndex, index = group_index() * LARGE_TRIANGLES_PER_GROUP + lane / SHARERS;
    if (lane == 0)
        group_blocks = 0;
    triangle_setup setup;
    ivec2 first = ivec2(0), last = ivec2(-1);
    if (index < queue_length(QUEUE(parameters.phase, QUEUE_TRIANGLES), first_view.triangle_capacity)) {
        uint triangle_id = triangle_list[index];
        visible_cluster owner = visible_list[triangle_id >> TRIANGLE_BITS];
        select_view(owner);
        setup = set_up(owner, triangle_id, first, last);
        if (lane % SHARERS == 0)
            setups[index] = setup;
    }
    int first_row = (first.y >> BLOCK_BITS) + int(lane % SHARERS), last_row = last.y >> BLOCK_BITS;
    uint count = 0;
    for (int row = first_row; row <= last_row; row += int(SHARERS)) {
        ivec2 span = blocks_in_row(setup, row, first, last);
        count += span.y - span.x + 1;
    }
    barrier();
    uint place = atomicAdd(group_blocks, count);
    barrier();
    if (lane == 0 && group_blocks > 0)
        group_blocks = claim(QUEUE(parameters.phase, QUEUE_BLOCKS), group_blocks, first_view.block_capacity, 1);
    barrier();
    place += group_blocks;
    for (int row = first_row; row <= last_row; row += int(SHARERS)) {
        ivec2 span = blocks_in_row(setup, row, first, last);
        for (int column = span.x; column <= span.y && place < first_view.block_capacity; column++)
            block_list[place++] = uvec2(index, row << 16 | column);
    }
}
