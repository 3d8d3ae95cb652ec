// The view, the scene data that it points to, and the way from a mesh's coordinates to the screen.
#ifndef MYRIAD_GEOMETRY_VIEW_GLSL
#define MYRIAD_GEOMETRY_VIEW_GLSL
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#include "base/maths.glsl"
#include "geometry/layout.h"
#include "geometry/material_class.h"
#include "gpu/buffers.glsl"

layout(constant_id = FEATURES_CONSTANT) const uint FEATURES = 0;
#define HAS(feature) ((FEATURES & (feature)) != 0)

#ifdef ITEMS_HAVE_VIEWS
layout(binding = 0, scalar) uniform Views
{
    geometry_view views[DEPTH_VIEWS_AT_ONCE];
};

uint view_number = 0;
#define view views[HAS(FEATURE_DEPTH_ONLY) ? view_number : 0]
#define first_view views[0] // for what all the views have in common

layout(buffer_reference, buffer_reference_align = 4) restrict buffer DepthMap
{
    uint texels[];
};
#else
layout(binding = 0, scalar) uniform View
{
    geometry_view view;
};
#define first_view view
#endif

#define ARRAY_AT_ADDRESS(name, type, alignment) ADDRESSED_ARRAY(name, restrict readonly, type, alignment)

ARRAY_AT_ADDRESS(Instances, mesh_instance, 16);
ARRAY_AT_ADDRESS(Cells, instance_cell, 16);
ARRAY_AT_ADDRESS(Meshes, scene_mesh, 16);
ARRAY_AT_ADDRESS(Nodes, hierarchy_node, 16);
ARRAY_AT_ADDRESS(Clusters, cluster, 16);
ARRAY_AT_ADDRESS(Materials, stored_material, 4);
ARRAY_AT_ADDRESS(Addresses, uint64_t, 8);
ARRAY_AT_ADDRESS(Words, uint, 4);
ARRAY_AT_ADDRESS(Positions, vec3, 4);

#define INSTANCE(index) Instances(first_view.instances).items[index]
#define MESH(index) Meshes(first_view.meshes).items[index]
#define NODE(index) Nodes(first_view.nodes).items[index]
#define MATERIAL(index) Materials(first_view.materials).items[index].surface
#define PAGE_ADDRESS(index) Addresses(first_view.page_table).items[index]

// An affine transform as three rows.
struct affine {
    vec4 x, y, z;
    vec3 fine; // adds to the translation; only relative_to_eye heeds it
};

// Every pass must get the same bits from the same vertex or sphere, or cracks would open. So these fix the order of
// their operations.

float row_times_point(vec4 row, vec3 point)
{
    precise float sum = fma(row.x, point.x, fma(row.y, point.y, fma(row.z, point.z, row.w)));
    return sum;
}

vec3 transform_point(affine transform, vec3 point)
{
    return vec3(row_times_point(transform.x, point), row_times_point(transform.y, point),
                row_times_point(transform.z, point));
}

affine relative_to_eye(affine placed, projection camera)
{
    precise vec3 offset = (vec3(placed.x.w, placed.y.w, placed.z.w) - camera.eye_high) + (placed.fine - camera.eye_low);
    return affine(vec4(placed.x.xyz, offset.x), vec4(placed.y.xyz, offset.y), vec4(placed.z.xyz, offset.z), vec3(0));
}

affine instance_transform(uint index)
{
    Instances slots = Instances(first_view.instances); // a variable, for the reason given at POSE in motion.glsl
    vec4 x = slots.items[index].rows[0], y = slots.items[index].rows[1], z = slots.items[index].rows[2];
    ivec3 steps = ivec3(slots.items[index].fine_translation) << ivec3(22, 12, 2) >> 22;
    precise vec3 fine = abs(vec3(x.w, y.w, z.w)) * FINE_STEP * vec3(steps);
    return affine(x, y, z, fine);
}

vec4 project_point(projection camera, vec3 from_eye)
{
    return vec4(row_times_point(camera.rows[0], from_eye), row_times_point(camera.rows[1], from_eye),
                row_times_point(camera.rows[2], from_eye), row_times_point(camera.rows[3], from_eye));
}

// In subpixels from the centre of the picture.
vec2 sample_position(ivec2 pixel)
{
    return vec2(pixel * SUBPIXELS - ivec2(view.now.offset_x, view.now.offset_y));
}

// Depth as an integer that keeps its order and is never 0. Depths under 2^-31 do not occur, which frees the low four
// bits to settle ties.
const uint SMALLEST_DEPTH_BITS = 96u << 23;

float clamp_depth(float depth)
{
    return clamp(depth, exp2(-30.0), 1.0);
}

uint depth_key(float depth)
{
    return (floatBitsToUint(depth) - SMALLEST_DEPTH_BITS) << 4;
}

float key_depth(uint key)
{
    return uintBitsToFloat((key >> 4) + SMALLEST_DEPTH_BITS);
}

// The depth of a place that is nearer by the width of so many pixels there.
float lifted_depth(float depth, float pixels)
{
    return depth +
           (view.orthographic != 0 ? -dot(view.now.rows[2].xyz, view.forward) : depth) * pixels / view.focal_length;
}

// From 0 at the near plane, evenly in the logarithm of the distance.
uint depth_bin(uint key)
{
    float share = float(depth_key(1) - min(key, depth_key(1))) /
                  float(depth_key(1) - depth_key(clamp_depth(view.farthest_depth)));
    return min(uint(share * DEPTH_BINS), DEPTH_BINS - 1);
}

#include "geometry/motion.glsl"

#endif
