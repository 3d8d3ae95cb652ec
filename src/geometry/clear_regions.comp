// Empties the regions of depth maps that are about to be drawn. A workgroup takes one.
#version 460
#include "geometry/pass.glsl"

layout(local_size_x = 32, local_size_y = 4) in;

void main()
{
    view_number = gl_WorkGroupID.z;
    if ((view.regions[gl_WorkGroupID.y] >> gl_WorkGroupID.x & 1) == 0)
        return;
    uvec2 corner = uvec2(view.left, view.top), first = max(gl_WorkGroupID.xy << view.region_shift, corner);
    uvec2 end = min(gl_WorkGroupID.xy + 1 << view.region_shift, corner + uvec2(view.width, view.height));
    for (uint y = first.y + gl_LocalInvocationID.y; y < end.y; y += gl_WorkGroupSize.y)
        for (uint x = first.x + gl_LocalInvocationID.x; x < end.x; x += gl_WorkGroupSize.x)
            DepthMap(view.depth_map).texels[y * view.picture_width + x] = 0;
}
