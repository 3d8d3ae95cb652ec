// Copies the counters and the page reports to the host. Writing them there as they arise would make every culling pass
// wait for the bus.
#version 460
#include "geometry/view.glsl"

layout(local_size_x = CULL_GROUP_SIZE) in;

layout(binding = 1, scalar) restrict readonly buffer Counters
{
    geometry_counters counters;
};

layout(binding = 2, scalar) restrict readonly buffer PageReports
{
    page_report page_reports[];
};

layout(binding = 3, scalar) restrict writeonly buffer Summary
{
    geometry_summary summary;
    page_report published_reports[];
};

void main()
{
    uint index = gl_GlobalInvocationID.x;
    if (index < 2 * QUEUES_PER_PHASE)
        summary.offered[index] = counters.queues[index].count;
    if (index == 0) {
        summary.triangles = counters.triangles;
        summary.fragments = counters.fragments;
        summary.instances = counters.instances;
        summary.reported_pages = counters.reported_pages;
    }
    if (index < counters.reported_pages)
        published_reports[index] = page_reports[index];
}
