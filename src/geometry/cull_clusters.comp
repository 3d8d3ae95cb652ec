// Keeps the listed clusters that are in the cut and may be seen.
#version 460
#include "geometry/cull.glsl"

#include "geometry/pages.glsl"

layout(binding = 3, scalar) restrict readonly buffer ClusterList
{
    cluster_candidate cluster_list[];
};

layout(binding = 4, scalar) restrict writeonly buffer DeferredList
{
    cluster_candidate deferred_list[];
};

layout(binding = 5, scalar) restrict writeonly buffer VisibleList
{
    visible_cluster visible_list[];
};

layout(binding = 6, scalar) restrict writeonly buffer Footprints
{
    cluster_footprint footprints[];
};

// The share of light that glass stops. One texel in four is a pattern that the shadows' filters smooth away entirely.
const float GLASS_SHADOW = 0.25;

shared uint group_bins[DEPTH_BINS];

uint test_cluster(cluster_candidate candidate, cluster header, inout footprint area)
{
    placement placed = place_instance(candidate.instance_index);
    uint missing_page = NO_INDEX;
    float error = 0;
    if (header.source_node != NO_INDEX) {
        uint source = MESH(candidate.mesh_index).node_base + header.source_node;
        error = node_error(source, placed);
        if (too_coarse(error)) {
            // The finer clusters take its place. Until they are in memory, it stands in for them.
            missing_page = NODE(source).page;
            if (PAGE_ADDRESS(missing_page) != 0)
                return CULLED;
        }
    }
    uint result = test_part(placed, header.center, header.extent, area);
    if (result == VISIBLE && missing_page != NO_INDEX)
        report_page(missing_page, false, error);
    return result;
}

visible_cluster describe(cluster_candidate candidate, cluster header)
{
    uint material_index = MESH(candidate.mesh_index).material_base + header.material_index;
    uint traits = MATERIAL(material_index).flags, flags = 0;
    if ((traits & MATERIAL_DOUBLE_SIDED) == 0 && view.draws_back_faces == 0)
        flags = is_mirrored(candidate.instance_index) ? VISIBLE_CULL_ANTICLOCKWISE : VISIBLE_CULL_CLOCKWISE;
    if ((traits & (MATERIAL_ALPHA_MASK | MATERIAL_ALPHA_BLEND)) != 0)
        flags |= VISIBLE_ALPHA_TESTED;
    float transmission = MATERIAL(material_index).transmission, opacity = instance_opacity(candidate.instance_index);
    if (view.lists_every_fragment != 0 || transmission > 0)
        flags |= VISIBLE_LISTED;
    flags |=
        ((traits & MATERIAL_POINTS) != 0 ? VISIBLE_POINTS : 0) | ((traits & MATERIAL_LINES) != 0 ? VISIBLE_LINES : 0);
    if (HAS(FEATURE_DEPTH_ONLY))
        opacity *= mix(1, GLASS_SHADOW, min(transmission, 1.0));
    flags |= packUnorm4x8(vec4(1 - opacity, 0, 0, 0)) << VISIBLE_FADE_SHIFT | view_number << VISIBLE_VIEW_SHIFT;
    uvec3 place = floatBitsToUint(header.center);
    return visible_cluster(candidate.address + 4 * header.data_offset, candidate.instance_index, header.counts,
                           material_index, flags, (place.x * 31 + place.y) * 31 + place.z,
                           header.point_radius * INSTANCE(candidate.instance_index).max_scale);
}

// A cluster that is only a speck in a rough depth map goes into it as its box. Returns whether it did.
bool draw_speck(visible_cluster owner, footprint area)
{
    bool is_solid = (owner.flags & (VISIBLE_ALPHA_TESTED | 0xffu << VISIBLE_FADE_SHIFT)) == 0;
    if (!is_solid || area.crosses_near || any(greaterThanEqual(area.last - area.first, ivec2(view.speck_side))))
        return false;
    for (ivec2 texel = area.first; texel.y <= area.last.y;
         texel = texel.x < area.last.x ? ivec2(texel.x + 1, texel.y) : ivec2(area.first.x, texel.y + 1))
        atomicMax(DepthMap(view.depth_map).texels[map_index(texel)], floatBitsToUint(key_depth(area.nearest)));
    return true;
}

// All invocations call it, after a barrier.
uint take_place_in_bin(bool listed, uint bin)
{
    uint place = listed ? atomicAdd(group_bins[bin], 1) : 0, lane = gl_LocalInvocationIndex;
    barrier();
    if (group_bins[lane] > 0)
        group_bins[lane] = atomicAdd(counters.depth_bins[parameters.phase * DEPTH_BINS + lane], group_bins[lane]);
    barrier();
    return group_bins[bin] + place;
}

void main()
{
    uint index = group_index() * CULL_GROUP_SIZE + gl_LocalInvocationIndex, result = CULLED, triangles = 0;
    bool for_sorting = !HAS(FEATURE_DEPTH_ONLY) && parameters.sorts != 0;
    cluster_candidate candidate;
    visible_cluster described;
    footprint area = footprint(true, false, ivec2(0), ivec2(0), 0);
    if (for_sorting)
        group_bins[gl_LocalInvocationIndex] = 0;
    if (index < queue_length(QUEUE(parameters.phase, QUEUE_CLUSTERS), first_view.cluster_capacity)) {
        candidate = cluster_list[index];
        candidate.instance_index = take_item(candidate.instance_index);
        cluster header = Clusters(candidate.address).items[0];
        result = test_cluster(candidate, header, area);
        if (result == VISIBLE) {
            described = describe(candidate, header);
            triangles = CLUSTER_TRIANGLES(header.counts);
            if (HAS(FEATURE_DEPTH_ONLY) && draw_speck(described, area))
                result = CULLED;
        }
    }

    uint first = first_visible_of_phase(), room = first_view.visible_capacity - first;
    destination drawn = destination(QUEUE(parameters.phase, QUEUE_VISIBLE), room, for_sorting ? CULL_GROUP_SIZE : 1);
    uvec3 places =
        reserve(uvec4(result == VISIBLE, result == DEFERRED, 0, triangles), drawn, cluster_queue(PHASE_LATE), NOWHERE);
    bool listed = result == VISIBLE && places.x < room;
    if (listed)
        visible_list[first + places.x] = described;
    uint place_in_bin = for_sorting ? take_place_in_bin(listed, depth_bin(area.nearest)) : 0;
    if (for_sorting && listed)
        footprints[places.x] = cluster_footprint(area.first.y << 16 | area.first.x, area.last.y << 16 | area.last.x,
                                                 area.nearest, place_in_bin);
    if (result == DEFERRED && places.y < first_view.cluster_capacity)
        deferred_list[places.y] = candidate;
    if (gl_LocalInvocationIndex == 0 && group_totals[3] > 0)
        atomicAdd(counters.triangles, uint64_t(group_totals[3]));
}
