// The tests that cells, instances, nodes and clusters all face: frustum, depth pyramid and error on screen.

#include "geometry/pass.glsl"

#include "geometry/queue.glsl"

layout(local_size_x = CULL_GROUP_SIZE) in;

// A GPU issues a batch of loads together to wait for them once. The CPU driver gains nothing by it, and takes seconds
// to compile it.
const bool BATCH_LOADS = !HAS(FEATURE_CPU);

layout(binding = 2) restrict readonly buffer Pyramid
{
    uint pyramid[];
};

const uint CULLED = 0, VISIBLE = 1, DEFERRED = 2;

// Subpixels by which a box grows, to cover rounding and the snapping of vertices.
const float SNAP_MARGIN = 8;

struct footprint {
    bool empty;        // it covers no sample point
    bool crosses_near; // it then has no rectangle, and the nearest depth there is
    ivec2 first, last; // pixels
    uint nearest;      // depth key
};

bool outside_plane(vec4 plane, vec4 center, vec4 x, vec4 y, vec4 z)
{
    return dot(plane, center) + abs(dot(plane, x)) + abs(dot(plane, y)) + abs(dot(plane, z)) < 0;
}

footprint project_box(projection camera, affine placed, vec3 box_center, vec3 extent)
{
    vec3 reach = abs(box_center) + extent;
    extent += 1e-6 * max(reach.x, max(reach.y, reach.z));
    mat3x4 to_clip = transpose(mat4x3(camera.rows[0].xyz, camera.rows[1].xyz, camera.rows[2].xyz, camera.rows[3].xyz));
    vec4 center = project_point(camera, transform_point(relative_to_eye(placed, camera), box_center));
    vec4 x = to_clip * (vec3(placed.x.x, placed.y.x, placed.z.x) * extent.x);
    vec4 y = to_clip * (vec3(placed.x.y, placed.y.y, placed.z.y) * extent.y);
    vec4 z = to_clip * (vec3(placed.x.z, placed.y.z, placed.z.z) * extent.z);
    vec2 offset = vec2(camera.offset_x, camera.offset_y), last_pixel = vec2(view.width, view.height) - 1;
    float margin = SNAP_MARGIN + first_view.thin_margin * PLAIN_POINT_RADIUS * SUBPIXELS;

    footprint result = footprint(false, !outside_plane(vec4(0, 0, 1, -1), center, x, y, z), ivec2(0), ivec2(0), ~0u);
    if (result.crosses_near) {
        vec2 before = offset + SUBPIXELS + margin, after = last_pixel * SUBPIXELS - offset + SUBPIXELS + margin;
        result.empty = outside_plane(vec4(0, 0, -1, 1), center, x, y, z) ||
                       outside_plane(vec4(1, 0, 0, before.x), center, x, y, z) ||
                       outside_plane(vec4(0, 1, 0, before.y), center, x, y, z) ||
                       outside_plane(vec4(-1, 0, 0, after.x), center, x, y, z) ||
                       outside_plane(vec4(0, -1, 0, after.y), center, x, y, z);
        return result;
    }
    vec3 low = vec3(1e30), high = vec3(-1e30);
    [[unroll]] for (uint i = 0; i < 8; i++) {
        vec4 corner = center + ((i & 1) != 0 ? x : -x) + ((i & 2) != 0 ? y : -y) + ((i & 4) != 0 ? z : -z);
        vec3 on_screen = corner.xyz * (1 / corner.w);
        low = min(low, on_screen);
        high = max(high, on_screen);
    }
    vec2 first = max(ceil((low.xy + offset - margin) / SUBPIXELS), 0);
    vec2 last = min(floor((high.xy + offset + margin) / SUBPIXELS), last_pixel);
    float nearest = high.z * 1.00001;
    if (first_view.thin_margin > 0)
        nearest = lifted_depth(nearest, (PLAIN_POINT_RADIUS + THIN_LIFT) * view.thin_margin);
    bool too_far = HAS(FEATURE_DEPTH_ONLY) && nearest < view.farthest_depth;
    return footprint(too_far || any(greaterThan(first, last)), false, ivec2(first), ivec2(last),
                     depth_key(clamp_depth(nearest)) | 15);
}

bool touches_regions(footprint area)
{
    if (area.crosses_near)
        return true;
    uvec2 columns = uvec2(area.first.x, area.last.x) + view.left >> view.region_shift;
    return (regions_across(area.first.y, area.last.y) & ~0u << columns.x & ~0u >> 31 - columns.y) != 0;
}

// The shift from pixels to the finest level at which the footprint spans at most 2^`bits` texels a side.
int level_shift(footprint area, int bits)
{
    ivec2 span = area.last - area.first;
    int shift = max(findMSB(max(span.x, span.y)) + 1 - bits, 1);
    if (any(greaterThanEqual((area.last >> shift) - (area.first >> shift), ivec2(1 << bits))))
        shift++;
    return min(shift, int(PYRAMID_LEVELS));
}

bool behind_level(footprint area, int shift)
{
    ivec2 first = area.first >> shift, last = area.last >> shift;
    uint level_start = view.pyramid_offsets[shift - 1], level_width = ((view.width - 1) >> shift) + 1;
    const int side = BATCH_LOADS ? 4 : 1;
    bool hidden = true;
    for (ivec2 block = first; hidden && block.y <= last.y;) {
        uint farthest = ~0u;
        [[unroll]] for (int i = 0; i < side * side; i++) {
            ivec2 texel = min(block + ivec2(i % side, i / side), last);
            farthest = min(farthest, pyramid[level_start + texel.y * level_width + texel.x]);
        }
        hidden = area.nearest < farthest;
        block = block.x + side <= last.x ? ivec2(block.x + side, block.y) : ivec2(first.x, block.y + side);
    }
    return hidden;
}

// Coarse texels overhang the footprint and catch gaps beside it, so what they cannot hide gets a closer look.
bool behind_pyramid(footprint area)
{
    if (area.empty || area.crosses_near)
        return false;
    int coarse = level_shift(area, 2), fine = level_shift(area, 3);
    return behind_level(area, coarse) || (fine < coarse && behind_level(area, fine));
}

// In the early phase the pyramid is last frame's, so what it hides is only put off until the late phase.
uint test_box(affine placed, vec3 center, vec3 extent, out footprint now)
{
    footprint area = now = project_box(view.now, placed, center, extent);
    if (area.empty)
        return CULLED;
    if (HAS(FEATURE_DEPTH_ONLY))
        return touches_regions(area) ? VISIBLE : CULLED;
    if (parameters.test_occlusion == 0)
        return VISIBLE;
    if (parameters.phase == PHASE_EARLY)
        area = project_box(view.before, placed, center, extent);
    return !behind_pyramid(area) ? VISIBLE : parameters.phase == PHASE_EARLY ? DEFERRED : CULLED;
}

// What the tests need to know of an instance.
struct placement {
    uint index;
    affine transform;
    float scale;
    vec3 lod_widening;
};

placement place_instance(uint index)
{
    return placement(index, instance_transform(index), INSTANCE(index).max_scale, lod_widening(index));
}

// For a box in the instance's mesh, at rest.
uint test_part(placement placed, vec3 center, vec3 extent, out footprint area)
{
    widen_box(placed.index, center, extent);
    return test_box(placed.transform, center, extent, area);
}

// The most pixels that an error anywhere in the sphere can span. It never falls as the sphere or the error grows.
float error_on_screen(placement placed, vec4 sphere, float error)
{
    widen_lod(placed.lod_widening, sphere, error);
    precise float pixels = error * placed.scale * view.focal_length;
    if (view.orthographic != 0 && !HAS(FEATURE_DEPTH_ONLY))
        return pixels;
    vec3 center = transform_point(relative_to_eye(placed.transform, view.now), sphere.xyz);
    precise float radius = sphere.w * placed.scale;
    precise float middle = row_times_point(vec4(view.forward, 0), center);
    if (view.orthographic != 0) {
        precise float eased = pixels / max((view.exact_from - (middle + radius)) * view.error_growth, 1.0);
        return eased;
    }
    precise float range = sqrt(row_times_point(vec4(center, 0), center));
    precise float depth = middle - radius;
    precise float nearest = max(max(depth, (range - radius) * view.corner_cosine), view.near);
    // Perspective stretches what lies off the axis.
    precise float stretched = pixels / nearest * clamp((range + radius) / nearest, 1.0, 1 / view.corner_cosine);
    return stretched;
}

float node_error(uint node, placement placed)
{
    return error_on_screen(placed, NODE(node).lod_sphere, NODE(node).lod_error);
}

// Equality counts, so that an allowed error of 0 reaches the source triangles even where simplifying lost nothing.
bool too_coarse(float pixels)
{
    return pixels >= view.lod_error;
}

struct destination {
    uint queue, capacity, per_group;
};

const destination NOWHERE = destination(NO_INDEX, 0, 0);

shared uint group_totals[4];

// Returns this invocation's first place in each of three lists, and leaves the workgroup's sum of `counts.w` in
// group_totals[3]. All invocations call it, once. It costs one atomic a list for the whole workgroup: with one for each
// subgroup, waiting for them took most of a pass.
uvec3 reserve(uvec4 counts, destination first, destination second, destination third)
{
    uint lane = gl_LocalInvocationIndex;
    if (lane < 4)
        group_totals[lane] = 0;
    barrier();
    uvec4 places = uvec4(0);
    [[unroll]] for (int list = 0; list < 4; list++)
        if (counts[list] > 0)
            places[list] = atomicAdd(group_totals[list], counts[list]);
    barrier();
    if (lane < 3 && group_totals[lane] > 0) {
        destination to = lane == 0 ? first : lane == 1 ? second : third;
        group_totals[lane] = claim(to.queue, group_totals[lane], to.capacity, to.per_group);
    }
    barrier();
    return places.xyz + uvec3(group_totals[0], group_totals[1], group_totals[2]);
}

destination node_queue(uint phase, uint depth)
{
    return destination(QUEUE(phase, QUEUE_NODES + depth), first_view.node_capacity, CULL_GROUP_SIZE);
}

destination cluster_queue(uint phase)
{
    return destination(QUEUE(phase, QUEUE_CLUSTERS), first_view.cluster_capacity, CULL_GROUP_SIZE);
}
