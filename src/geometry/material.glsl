// A material's textures at a point of a surface.
#include "geometry/surface.glsl"
#include "gpu/textures.glsl"

// The columns are u and v at the three corners.
mat2x3 corner_uvs(surface_point point, texture_slot slot)
{
    uint flag = slot.uv_set == 0 ? CLUSTER_HAS_UV0 : CLUSTER_HAS_UV1;
    vec3 u = vec3(0), v = vec3(0);
    if (has_attribute(point, flag)) {
        u = uintBitsToFloat(corner_words(point, attribute_start(point, flag), 2, 0));
        v = uintBitsToFloat(corner_words(point, attribute_start(point, flag), 2, 1));
    }
    return mat2x3(slot.u_row.x * u + slot.u_row.y * v + slot.u_row.z,
                  slot.v_row.x * u + slot.v_row.y * v + slot.v_row.z);
}

#define TEXTURE_SLOT(point, kind) MATERIAL(point.owner.material_index).textures[kind]

// White where the material has no such texture.
vec4 material_texture(surface_point point, uint kind)
{
    if (TEXTURE_SLOT(point, kind).image_index == NO_INDEX)
        return vec4(1);
    texture_slot slot = TEXTURE_SLOT(point, kind);
    mat2x3 uvs = corner_uvs(point, slot);
    float footprint = view.sample_footprint;
    return sample_table(slot.image_index, slot.sampler_index, point.weights * uvs, point.weights_dx * uvs * footprint,
                        point.weights_dy * uvs * footprint);
}

vec4 base_color(surface_point point, bool textured)
{
    vec4 color = MATERIAL(point.owner.material_index).base_color * vertex_color(point);
    return textured ? color * material_texture(point, TEXTURE_BASE_COLOR) : color;
}
