// Puts the visible clusters in order from near to far, so that the rasteriser finds more of them hidden.
#version 460
#include "geometry/pass.glsl"

#include "geometry/queue.glsl"

layout(local_size_x = DEPTH_BINS) in;

layout(binding = 3, scalar) restrict readonly buffer Footprints
{
    cluster_footprint footprints[];
};

layout(binding = 4, scalar) restrict writeonly buffer Sorted
{
    cluster_footprint sorted[];
};

const uint RUN = 16;

shared uint bin_sizes[DEPTH_BINS], run_sizes[DEPTH_BINS / RUN];

void main()
{
    uint lane = gl_LocalInvocationIndex, index = group_index() * DEPTH_BINS + lane, first = first_visible_of_phase();
    uint count = queue_length(QUEUE(parameters.phase, QUEUE_VISIBLE), view.visible_capacity - first);
    if (index == 0)
        cover_groups(QUEUE(parameters.phase, QUEUE_SORTED), (count - 1) / SORTED_CLUSTERS_PER_GROUP + 1);
    bin_sizes[lane] = counters.depth_bins[parameters.phase * DEPTH_BINS + lane];
    barrier();
    if (lane < DEPTH_BINS / RUN) {
        uint total = 0;
        [[dont_unroll]] for (uint i = 0; i < RUN; i++)
            total += bin_sizes[lane * RUN + i];
        run_sizes[lane] = total;
    }
    barrier();
    if (index >= count)
        return;
    cluster_footprint area = footprints[index];
    uint bin = depth_bin(area.nearest), place = area.link;
    for (uint i = 0; i < bin / RUN; i++)
        place += run_sizes[i];
    for (uint i = bin / RUN * RUN; i < bin; i++)
        place += bin_sizes[i];
    sorted[place] = cluster_footprint(area.first, area.last, area.nearest, first + index);
}
