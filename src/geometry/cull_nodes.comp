// Tests the nodes at one depth of the hierarchy, and lists the children or clusters of those that pass.
#version 460
#include "geometry/cull.glsl"

#include "geometry/pages.glsl"

layout(binding = 3) restrict readonly buffer NodeList
{
    uvec2 node_list[]; // instance, node
};

layout(binding = 4) restrict writeonly buffer ChildList
{
    uvec2 child_list[];
};

layout(binding = 5) restrict writeonly buffer DeferredList
{
    uvec2 deferred_list[];
};

layout(binding = 6, scalar) restrict writeonly buffer ClusterList
{
    cluster_candidate cluster_list[];
};

void main()
{
    uint queue = QUEUE(parameters.phase, QUEUE_NODES + parameters.depth);
    uint index = group_index() * CULL_GROUP_SIZE + gl_LocalInvocationIndex;
    uvec2 item = uvec2(0);
    uint result = CULLED, first = 0, children = 0, clusters = 0, mesh = 0;
    uint64_t page_address = 0;
    if (index < queue_length(queue, first_view.node_capacity)) {
        item = node_list[index];
        hierarchy_node node = NODE(item.y);
        uint instance = take_item(item.x);
        placement placed = place_instance(instance);
        footprint unused;
        mesh = INSTANCE(instance).mesh_index;
        first = node.first;
        float error = error_on_screen(placed, node.lod_sphere, node.lod_error);
        if (too_coarse(error))
            result = test_part(placed, node.center, node.extent, unused);
        if (result == VISIBLE && node.page == NO_INDEX) {
            children = node.count;
        } else if (result == VISIBLE) {
            page_address = PAGE_ADDRESS(node.page);
            clusters = page_address != 0 ? node.count : 0;
            report_page(node.page, page_address != 0, error);
        }
    }

    uvec3 places =
        reserve(uvec4(children, clusters, result == DEFERRED, 0), node_queue(parameters.phase, parameters.depth + 1),
                cluster_queue(parameters.phase), node_queue(PHASE_LATE, 0));
    uint child_place = places.x, cluster_place = places.y, deferred_place = places.z;
    for (uint i = 0; i < children && child_place + i < first_view.node_capacity; i++)
        child_list[child_place + i] = uvec2(item.x, first + i);
    for (uint i = 0; i < clusters && cluster_place + i < first_view.cluster_capacity; i++)
        cluster_list[cluster_place + i] = cluster_candidate(page_address + (first + i) * CLUSTER_BYTES, item.x, mesh);
    if (result == DEFERRED && deferred_place < first_view.node_capacity)
        deferred_list[deferred_place] = item;
}
