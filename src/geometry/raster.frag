// Writes the hardware rasteriser's samples to the visibility buffer.
#version 460
#define DRAWS
#include "geometry/pass.glsl"

#include "geometry/cluster.glsl"
#include "geometry/queue.glsl"

#include "geometry/fragment.glsl"

layout(location = 0) flat in uvec4 facts;
layout(location = 1) flat in vec3 depth_plane;

void main()
{
    visible_cluster owner = visible_cluster(0, facts.y, 0, facts.z, facts.w, 0, 0);
    if (HAS(FEATURE_ALPHA) && (owner.flags & VISIBLE_ALPHA_TESTED) != 0)
        owner = visible_list[facts.x >> TRIANGLE_BITS];
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float depth = depth_plane != vec3(0) ? dot(depth_plane, vec3(sample_position(pixel), 1)) : gl_FragCoord.z;
    if (!is_back_face(owner, !gl_FrontFacing))
        write_fragment(owner, facts.x, pixel, clamp_depth(depth), !gl_FrontFacing);
}
