// Writes the G-buffer for the tiles of one class of material.
#version 460
#include "geometry/screen.glsl"

#include "geometry/cluster.glsl"
#include "geometry/settled.glsl"
#include "render/evaluate.glsl"
#include "render/layout.h"

#include "geometry/previous.glsl"

layout(local_size_x = SCREEN_GROUP_SIDE, local_size_y = SCREEN_GROUP_SIDE) in;
layout(constant_id = 0) const uint CLASS = CLASS_PLAIN;
layout(constant_id = 1) const bool TILES_ARE_LISTED = false;
layout(constant_id = 2) const bool WRITES_MOTION = false;

PARAMETERS(surface_parameters);
READ_ARRAY(3, uvec2, visibility);
READ_ARRAY(4, tile_queue, queues);
READ_ARRAY(5, uint, tiles);
WRITE_ARRAY(6, float, distances);
WRITE_ARRAY(7, uvec4, surfaces);
WRITE_ARRAY(8, uvec4, coatings);
WRITE_ARRAY(9, uvec2, motion);

#include "render/cloud_normal.glsl"

// `before` is a position, or with a w of 0 the direction of the background.
void write_motion(uvec2 pixel, vec2 now, vec4 before)
{
    vec4 place = before * mat4(parameters.to_previous[0], parameters.to_previous[1], parameters.to_previous[2],
                               parameters.to_previous[3]);
    pixel_motion moved = pixel_motion(vec2(0), before.w == 0 ? NO_SURFACE : place.w);
    if (place.z > 0)
        moved.shift = place.xy / place.z - now;
    else if (view.orthographic == 0)
        moved.distance = -1;
    motion[pixel_index(pixel)] = pack_motion(moved);
}

void main()
{
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (parameters.unsettled != 0) {
        pixel = unsettled_pixel_of(parameters.unsettled);
    } else if (TILES_ARE_LISTED) {
        uint place = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
        if (place >= queues[CLASS].count)
            return;
        uint corner = tiles[CLASS * ((view.height - 1) / SCREEN_GROUP_SIDE + 1) * gl_NumWorkGroups.x + place];
        pixel = uvec2(corner & 0xffff, corner >> 16) + gl_LocalInvocationID.xy;
    }
    if (!needs_work(pixel))
        return;
    uint index = pixel_index(pixel);
    uvec2 seen = visibility[index];
    distances[index] = seen.y == 0 ? NO_SURFACE : key_distance(seen.y);
    vec3 ray = ray_through(vec2(pixel));
    if (seen.y == 0) {
        if (WRITES_MOTION)
            write_motion(pixel, from_center(vec2(pixel)), vec4(ray, 0));
        return;
    }
    surface_point point = locate(visible_list[seen.x >> TRIANGLE_BITS], seen.x % CLUSTER_MAX_TRIANGLES, ivec2(pixel));
    translucency unused;
    surface it = evaluate_surface(point, -ray, CLASS, unused);
    if (HAS(FEATURE_THIN) && (OWN(flags) & MATERIAL_NO_NORMALS) != 0)
        it.face = it.normal = it.coat_normal = cloud_normal(point.owner, ivec2(pixel), key_distance(seen.y), -ray);
    it.emission *= parameters.exposure;
    surfaces[index] = pack_surface(it);
    if (it.coated)
        coatings[index] = pack_coating(it);
    if (WRITES_MOTION) {
        vec3 position = transform_point(point.to_eye, point.positions * point.weights);
        write_motion(pixel, from_center(pixel_at(position)), vec4(previous_position(point), 1));
    }
}
