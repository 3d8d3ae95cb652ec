// Shades one sample of each pixel from the visibility buffer. The last sample also writes the finished pixel.
#version 460
#include "geometry/view.glsl"

#include "geometry/cluster.glsl"
#include "geometry/material.glsl"
#include "light/lights.glsl"
#include "post/display.glsl"
#include "render/shade_layout.h"
#include "render/studio.glsl"

layout(local_size_x = SHADE_GROUP_WIDTH, local_size_y = SHADE_GROUP_HEIGHT) in;
layout(constant_id = 0) const uint SHOW = SHOW_FINAL;
layout(constant_id = 1) const bool TEXTURED = true;
layout(constant_id = 2) const uint LIGHTS = 0;

layout(push_constant, scalar) uniform Parameters
{
    shade_parameters parameters;
};

layout(binding = 1, scalar) restrict readonly buffer Counters
{
    geometry_counters counters;
};

layout(binding = 3) restrict readonly buffer Visibility
{
    uvec2 visibility[];
};

// Display-linear colour and coverage, summed over the samples so far. Summing after the tone curve keeps bright edges
// smooth.
layout(binding = 4) restrict buffer Sums
{
    vec4 sums[];
};

layout(binding = 5) restrict writeonly buffer Picture
{
    uint picture[];
};

mat3 linear_part(affine transform)
{
    return transpose(mat3(transform.x.xyz, transform.y.xyz, transform.z.xyz));
}

// The tangents come from the triangle's own texture coordinates, so they hold at every level of detail.
vec3 apply_normal_map(surface_point point, vec3 normal, mat2x3 edges, float side)
{
    mat2x3 uvs = corner_uvs(point, TEXTURE_SLOT(point, TEXTURE_NORMAL));
    vec2 du = uvs[0].yz - uvs[0].x, dv = uvs[1].yz - uvs[1].x;
    float handedness = sign(du.x * dv.y - du.y * dv.x);
    vec3 along_u = edges * vec2(dv.y, -dv.x) * handedness, up_v = edges * vec2(du.y, -du.x) * handedness;
    vec3 tangent = unit(along_u - normal * dot(normal, along_u)), bitangent = cross(normal, tangent);
    bitangent *= sign(dot(bitangent, up_v));
    vec3 bump = material_texture(point, TEXTURE_NORMAL).xyz * 2 - 1;
    bump.xy *= side * MATERIAL(point.owner.material_index).normal_scale;
    return unit(mat3(tangent, bitangent, normal) * bump);
}

// In the scene's axes, on the side that faces the viewer. `face` is the triangle's own.
vec3 shading_normal(surface_point point, vec3 to_viewer, out vec3 face)
{
    mat3 shape = linear_part(point.to_eye) / INSTANCE(point.owner.instance_index).max_scale;
    mat3 cofactors = mat3(cross(shape[1], shape[2]), cross(shape[2], shape[0]), cross(shape[0], shape[1]));
    float mirror = INSTANCE(point.owner.instance_index).mirrored != 0 ? -1 : 1;
    vec3 normal = unit(cofactors * interpolated_normal(point)) * mirror;

    mat2x3 edges = shape * mat2x3(point.positions[1] - point.positions[0], point.positions[2] - point.positions[0]);
    face = cross(unit(edges[0]), unit(edges[1]));
    face = dot(face, face) > 1e-12 ? normalize(face) : to_viewer;
    face = dot(face, to_viewer) < 0 ? -face : face;
    // The normal itself decides, not the winding, which scans often get wrong.
    float side = dot(normal, to_viewer) < 0 && dot(normal, face) < 0 ? -1 : 1;
    normal *= side;
    if (TEXTURED && TEXTURE_SLOT(point, TEXTURE_NORMAL).image_index != NO_INDEX)
        return apply_normal_map(point, normal, edges, side);
    return normal;
}

vec3 radiance(surface_point point, vec3 position, vec3 normal, vec3 face, vec3 to_viewer)
{
    uint index = point.owner.material_index;
    vec3 color = base_color(point, TEXTURED).rgb, emission = MATERIAL(index).emissive;
    if ((MATERIAL(index).flags & MATERIAL_UNLIT) != 0)
        return color;
    float metallic = MATERIAL(index).metallic, roughness = MATERIAL(index).roughness, occlusion = 1;
    if (TEXTURED) {
        vec4 finish = material_texture(point, TEXTURE_METALLIC_ROUGHNESS);
        roughness *= finish.g;
        metallic *= finish.b;
        occlusion = mix(1, material_texture(point, TEXTURE_OCCLUSION).r, MATERIAL(index).occlusion_strength);
        emission *= material_texture(point, TEXTURE_EMISSIVE).rgb;
    }
    metallic = clamp(metallic, 0.0, 1.0);
    roughness = clamp(roughness, 0.0, 1.0);
    if (LIGHTS != 0) {
        float pixel_size = (view.orthographic != 0 ? 1 : dot(position, view.forward)) / view.focal_length;
        return emission + scene_light(LIGHTS, lit_point(position, normal, face, to_viewer, view.lod_error * pixel_size,
                                                        color, metallic, roughness, occlusion));
    }
    mat3 camera = mat3(parameters.right, parameters.up, -view.forward);
    return emission + studio_light(normal * camera, to_viewer * camera, color, metallic, roughness, occlusion);
}

vec3 false_color(float hue, float shade)
{
    return srgb_to_linear((0.55 + 0.4 * cos(6.2831853 * (hue + vec3(0, 0.33, 0.67)))) * shade);
}

vec3 identity_color(uint identity)
{
    uint bits = hash(identity + 1);
    return false_color(float(bits & 0xffff) / 0x10000, 0.7 + 0.3 * float(bits >> 16) / 0x10000);
}

// Linear, from 0 to 1. The views that hold numbers undo the sRGB encoding that follows.
vec3 shade(uint triangle_id, ivec2 pixel)
{
    visible_cluster owner = visible_list[triangle_id >> TRIANGLE_BITS];
    uint triangle = triangle_id % CLUSTER_MAX_TRIANGLES;
    surface_point point = locate(owner, triangle, pixel);
    vec3 position = transform_point(point.to_eye, point.positions * point.weights);
    vec3 to_viewer = view.orthographic != 0 ? -view.forward : -normalize(position);
    vec3 face, normal = shading_normal(point, to_viewer, face);
    float relief = 0.35 + 0.65 * max(dot(normal, to_viewer), 0.0);
    switch (SHOW) {
    case SHOW_ALBEDO:
        return clamp(base_color(point, TEXTURED).rgb, 0.0, 1.0);
    case SHOW_NORMAL:
        return srgb_to_linear(normal * 0.5 + 0.5);
    case SHOW_DEPTH:
        float depth = (dot(position, view.forward) - parameters.nearest) / (parameters.farthest - parameters.nearest);
        return srgb_to_linear(vec3(clamp(1 - depth, 0.0, 1.0)));
    case SHOW_INSTANCES:
        return identity_color(owner.instance_index) * relief;
    case SHOW_CLUSTERS:
        return identity_color(owner.identity + owner.instance_index) * relief;
    case SHOW_TRIANGLES:
        return identity_color(hash(owner.identity) + triangle) * relief;
    case SHOW_LOD:
        return false_color(CLUSTER_LEVEL(owner.counts) * 0.14, 1) * relief;
    }
    return tonemap(parameters.tone_curve, radiance(point, position, normal, face, to_viewer) * parameters.exposure);
}

vec3 backdrop(uvec2 place)
{
    vec2 from_center = vec2(place) + 0.5 - parameters.picture_size / 2;
    if ((LIGHTS & LIGHT_ENVIRONMENT) == 0)
        return SHOW == SHOW_FINAL ? studio_backdrop(from_center * 2 / parameters.picture_size) : vec3(0);
    float pixel_angle = view.orthographic != 0 ? 1e-6 : 1 / view.focal_length;
    vec3 ray =
        normalize(view.forward + (parameters.right * from_center.x - parameters.up * from_center.y) * pixel_angle);
    return tonemap(parameters.tone_curve, environment_background(ray, pixel_angle) * parameters.exposure);
}

uint finish_pixel(vec4 sum, uvec2 place)
{
    vec4 color = sum / view.sample_count;
    if (parameters.transparent != 0)
        return packUnorm4x8(vec4(linear_to_srgb(sum.rgb / max(sum.a, 1.0)), color.a));
    if (SHOW != SHOW_FINAL)
        return packUnorm4x8(vec4(linear_to_srgb(color.rgb), 1));
    if (color.a < 1)
        color.rgb += (1 - color.a) * backdrop(place);
    // Only the backdrop is smooth enough to show bands. A short pattern hides them and still compresses.
    float dither = (float((place.x * 3 + place.y * 2) & 3) - 1.5) * ((1 - color.a) / (4 * 255));
    return packUnorm4x8(vec4(linear_to_srgb(color.rgb) + dither, 1));
}

void main()
{
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (pixel.x >= view.width || pixel.y >= view.height || counters.spoiled != 0)
        return;
    uint index = pixel.y * view.width + pixel.x;
    uvec2 seen = visibility[index];
    bool first = view.sample_index == 0, last = view.sample_index + 1 == view.sample_count;
    if (seen.y == 0 && !first && !last)
        return;
    vec4 sum = vec4(0);
    uvec2 place = pixel + uvec2(view.left, view.top);
    if (seen.y == BACKDROP_THROUGH_GLASS)
        sum = vec4(backdrop(place), 1);
    else if (seen.y != 0)
        sum = vec4(shade(seen.x, ivec2(pixel)), 1);
    if (!first)
        sum += sums[index];
    if (last)
        picture[index] = finish_pixel(sum, place);
    else
        sums[index] = sum;
}
