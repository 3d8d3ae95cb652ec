// Rasterises visible clusters. A triangle goes to one invocation, to several or on to the list of large ones, by its
// size.
#version 460
#include "geometry/pass.glsl"

#include "geometry/cluster.glsl"
#include "geometry/queue.glsl"

#include "geometry/fragment.glsl"
#include "geometry/thin.glsl"

layout(local_size_x_id = 2) in;
layout(constant_id = 3) const int MAX_SIDE = 64;   // pixels, from which a triangle is large
layout(constant_id = 4) const int SHARERS = 2;     // this many invocations take turns at the rows of a taller triangle
layout(constant_id = 5) const int MAX_AREA = 4096; // pixels, from which it is large too

const int MAX_TESTED_PIXELS = 2048;

layout(binding = 4) restrict writeonly buffer TriangleList
{
    uint triangle_list[];
};

layout(binding = 5, scalar) restrict readonly buffer Sorted
{
    cluster_footprint sorted[];
};

// The same buffer, read past the caches that other workgroups' writes do not reach.
layout(binding = 3) coherent readonly buffer LiveVisibility
{
    uvec2 live_visibility[];
};

shared uint last_seen_turn;
shared int64_t positions[CLUSTER_MAX_VERTICES]; // two words, which the CPU driver would load one by one
shared float depths[CLUSTER_MAX_VERTICES];
// Most triangles face away or miss every sample. The rest are packed here, so that every lane has one to scan: small
// ones from the front and larger ones from the back, each as its corners with its number in the top byte.
shared uint survivors[CLUSTER_MAX_TRIANGLES];
shared uint small_count, medium_count;

struct screen_triangle {
    ivec2 a, b, c;
    ivec2 low, high;   // subpixels
    ivec2 first, last; // the pixels of its bounding box in the tile
};

screen_triangle assemble(uvec3 corners)
{
    screen_triangle t;
    t.a = unpackInt2x32(positions[corners.x]);
    t.b = unpackInt2x32(positions[corners.y]);
    t.c = unpackInt2x32(positions[corners.z]);
    t.low = min(t.a, min(t.b, t.c)), t.high = max(t.a, max(t.b, t.c));
    t.first = max(t.low + (SUBPIXELS - 1) >> SUBPIXEL_BITS, 0);
    t.last = min(t.high >> SUBPIXEL_BITS, ivec2(view.width, view.height) - 1);
    return t;
}

// Twice the signed area, positive if clockwise on the screen.
int signed_area(ivec2 a, ivec2 b, ivec2 c)
{
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

// Draws every `stride`th row from `skip`, with the top-left fill rule. Solving the edge functions for each row's span
// spares slivers the test of a whole bounding box.
//
// The spans are exact. Counted in pixels from the box's middle, the edge functions are integers under 2^23, so with 1/2
// added they cross zero at least 1 / (2 per_x) from any sample. Up to COMPUTE_MAX_SIDE, that exceeds the rounding.
void scan(visible_cluster owner, uint first_id, uint survivor, int skip, int stride)
{
    uvec3 corners = unpack_corners(survivor);
    screen_triangle t = assemble(corners);
    int area = signed_area(t.a, t.b, t.c), turn = area > 0 ? 1 : -1;
    ivec2 middle = t.low + t.high >> SUBPIXEL_BITS + 1, origin = middle * SUBPIXELS;
    ivec3 per_x = turn * ivec3(t.b.y - t.c.y, t.c.y - t.a.y, t.a.y - t.b.y);
    ivec3 per_y = turn * ivec3(t.c.x - t.b.x, t.a.x - t.c.x, t.b.x - t.a.x);
    ivec3 exact = per_x * (origin.x - ivec3(t.b.x, t.c.x, t.a.x)) + per_y * (origin.y - ivec3(t.b.y, t.c.y, t.a.y));
    ivec3 excluded = ivec3(lessThan(per_x * (1 << 16) + per_y, ivec3(0)));
    vec3 edges = vec3(exact - excluded >> SUBPIXEL_BITS) + 0.5, along_x = vec3(per_x), along_y = vec3(per_y);
    // A level edge acts as a left one that is infinitely far off, on one side or the other.
    vec3 to_crossing = -1 / (along_x + 1e-20);
    bvec3 is_left = greaterThanEqual(per_x, ivec3(0));

    vec3 depth = vec3(depths[corners.x], depths[corners.y], depths[corners.z]);
    vec2 rise = (depth.yz - depth.x) / float(abs(area));
    vec2 slope = vec2(dot(along_x.yz, rise), dot(along_y.yz, rise)) * SUBPIXELS;
    float middle_depth = depth.x + dot(vec2(exact.yz), rise);
    vec2 depth_range = vec2(min(depth.x, min(depth.y, depth.z)), max(depth.x, max(depth.y, depth.z)));
    if (HAS(FEATURE_DEPTH_ONLY))
        depth_range = vec2(clamp_depth(depth_range.x), clamp_depth(depth_range.y));

    vec2 first = vec2(t.first + ivec2(0, skip) - middle), last = vec2(t.last - middle);
    int row = t.first.y + skip;
    for (float y = first.y; y <= last.y; y += stride, row += stride) {
        vec3 crossings = fma(along_y, vec3(y), edges) * to_crossing;
        vec3 lefts = mix(vec3(first.x), crossings, is_left), rights = mix(crossings, vec3(last.x), is_left);
        float x = ceil(max(max(lefts.x, lefts.y), max(lefts.z, first.x)));
        float right = min(min(rights.x, rights.y), min(rights.z, last.x)), row_depth = fma(slope.y, y, middle_depth);
        for (int column = middle.x + int(x); x <= right; x++, column++)
            write_fragment(owner, first_id + (survivor >> 24), ivec2(column, row),
                           clamp(fma(slope.x, x, row_depth), depth_range.x, depth_range.y), area > 0);
    }
}

void sort_triangle(visible_cluster owner, uint first_id, uint triangle, uint corners)
{
    screen_triangle t = assemble(unpack_corners(corners));
    ivec2 size = t.last - t.first + 1;
    int area = signed_area(t.a, t.b, t.c), side = max(t.high.x - t.low.x, t.high.y - t.low.y);
    // Under the margin, the hardware clips none of its edges, and its edge functions fit in 32 bits.
    bool needs_clipping = t.low.x == UNSNAPPED, compact = side < (RASTER_MARGIN - 1) * SUBPIXELS;
    if (!needs_clipping && (min(size.x, size.y) <= 0 || (compact && (area == 0 || is_back_face(owner, area > 0)))))
        return;
    uint survivor = bitfieldInsert(corners, triangle, 24, 8);
    if (needs_clipping || !compact || side >= MAX_SIDE * SUBPIXELS || abs(area) >> 2 * SUBPIXEL_BITS + 1 >= MAX_AREA) {
        uint place = claim(QUEUE(parameters.phase, QUEUE_TRIANGLES), 1, view.triangle_capacity,
                           HAS(FEATURE_HARDWARE) ? 0 : LARGE_TRIANGLES_PER_GROUP);
        if (place < view.triangle_capacity)
            triangle_list[place] = first_id + triangle;
    } else if (size.y <= SHARERS) {
        survivors[atomicAdd(small_count, 1)] = survivor;
    } else {
        survivors[CLUSTER_MAX_TRIANGLES - 1 - atomicAdd(medium_count, 1)] = survivor;
    }
}

void draw_cluster(uint index)
{
    const uint lanes = gl_WorkGroupSize.x;
    uint lane = gl_LocalInvocationIndex, first_id = index << TRIANGLE_BITS;
    visible_cluster owner = visible_list[index];
    select_view(owner);
    affine to_eye = cluster_to_eye(owner);
    if (HAS(FEATURE_THIN) && (owner.flags & (VISIBLE_POINTS | VISIBLE_LINES)) != 0) {
        for (uint item = lane; item < CLUSTER_TRIANGLES(owner.counts); item += lanes)
            draw_thin(owner, to_eye, first_id + item);
        return;
    }
    posing pose = pose_of(owner);
    for (uint vertex = lane; vertex < CLUSTER_VERTICES(owner.counts); vertex += lanes) {
        vec4 clip = project_point(view.now, transform_point(to_eye, posed_position(pose, owner, vertex)));
        snapped_vertex snapped = snap(clip);
        positions[vertex] = packInt2x32(snapped.position);
        // A depth map may end before the scene does, and clamping a corner would tilt its triangles.
        depths[vertex] = HAS(FEATURE_DEPTH_ONLY) ? clip.z * (1 / clip.w) : snapped.depth;
    }
    if (lane == 0)
        small_count = medium_count = 0;
    barrier();
    for (uint triangle = lane; triangle < CLUSTER_TRIANGLES(owner.counts); triangle += lanes)
        sort_triangle(owner, first_id, triangle, Words(owner.data).items[triangle]);
    barrier();
    uint shared_items = medium_count * SHARERS, items = shared_items + small_count;
    for (uint item = lane; item < items; item += lanes) {
        bool lone = item >= shared_items;
        uint survivor = survivors[lone ? item - shared_items : CLUSTER_MAX_TRIANGLES - 1 - item / SHARERS];
        scan(owner, first_id, survivor, lone ? 0 : int(item % SHARERS), lone ? 1 : int(SHARERS));
    }
}

// Whether what has been drawn so far hides a small cluster. This catches what the pyramid cannot: clusters behind
// others of the same phase. Depths only rise, so a stale one errs towards drawing.
bool is_hidden(cluster_footprint area, uint turn)
{
    ivec2 first = ivec2(area.first & 0xffff, area.first >> 16), last = ivec2(area.last & 0xffff, area.last >> 16);
    if ((last.x - first.x + 1) * (last.y - first.y + 1) > MAX_TESTED_PIXELS)
        return false;
    const int rows = int(gl_WorkGroupSize.x) / 8;
    uint farthest = ~0u;
    ivec2 start = first + ivec2(gl_LocalInvocationIndex % 8, gl_LocalInvocationIndex / 8);
    for (int top = 0; top <= last.y - first.y; top += 2 * rows)
        for (int left = 0; left <= last.x - first.x; left += 16) [[unroll]]
            for (int i = 0; i < 4; i++) {
                ivec2 pixel = min(start + ivec2(left + i % 2 * 8, top + i / 2 * rows), last);
                farthest = min(farthest, live_visibility[pixel.y * view.width + pixel.x].y);
            }
    if (farthest <= area.nearest)
        last_seen_turn = turn;
    barrier();
    return last_seen_turn != turn;
}

void main()
{
    uint first = first_visible_of_phase();
    uint count = queue_length(QUEUE(parameters.phase, QUEUE_VISIBLE), view.visible_capacity - first);
    // Stand-ins for missing pages would reach into regions that are kept.
    if (HAS(FEATURE_DEPTH_ONLY) && counters.lacks_pages != 0)
        return;
    bool is_sorted = !HAS(FEATURE_DEPTH_ONLY) && parameters.sorts != 0;
    uint turns = is_sorted ? SORTED_CLUSTERS_PER_GROUP : 1;
    if (gl_LocalInvocationIndex == 0)
        last_seen_turn = NO_INDEX;
    for (uint turn = 0; turn < turns; turn++) {
        uint place = group_index() * turns + turn;
        if (is_sorted)
            barrier();
        if (place < count && !(is_sorted && is_hidden(sorted[place], turn)))
            draw_cluster(is_sorted ? sorted[place].link : first + place);
    }
}
