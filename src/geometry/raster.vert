// Places the triangles that the compute rasteriser left to the hardware.
#version 460
#include "geometry/pass.glsl"

#include "geometry/cluster.glsl"
#include "geometry/large.glsl"

layout(location = 0) flat out uvec4 facts;      // triangle id, then its cluster's instance, material and flags
layout(location = 1) flat out vec3 depth_plane; // zero where the hardware's own depth will do

void main()
{
    uint triangle_id = triangle_list[gl_VertexIndex / 3], corner = gl_VertexIndex % 3;
    visible_cluster owner = visible_list[triangle_id >> TRIANGLE_BITS];
    placed_triangle t = place_triangle(owner, triangle_id % CLUSTER_MAX_TRIANGLES);
    vec4 clip = t.clip[corner];
    depth_plane = t.crosses_near ? t.depth_plane : vec3(0);

    // The hardware samples at pixel centres, and its clip space is centred on the tile.
    vec2 size = vec2(view.width, view.height), shift = (1 - size) * (SUBPIXELS / 2);
    vec2 from_center = t.keeps_snap[corner] ? (vec2(t.snapped[corner].position) + shift) * clip.w
                                            : clip.xy + (vec2(view.now.offset_x, view.now.offset_y) + shift) * clip.w;
    gl_Position = vec4(from_center / ((size + 2 * RASTER_MARGIN) * (SUBPIXELS / 2)), clip.zw);
    facts = uvec4(triangle_id, owner.instance_index, owner.material_index, owner.flags);
}
