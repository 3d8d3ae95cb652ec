// A material's texture coordinates and opacity at a point of a surface.
#include "geometry/paint.glsl"
#include "geometry/surface.glsl"

#define STORED_MATERIAL(point) Materials(first_view.materials).items[point.owner.material_index]
#define OWN(field) STORED_MATERIAL(point).surface.field

// Smaller levels than this share of a texture have too few texels to keep a mask's coverage.
const float COARSEST_MASK_TEXEL = 1.0 / 32;

// The columns are u and v at the three corners.
mat2x3 corner_uvs(surface_point point, uint set)
{
    uint flag = set == 0 ? CLUSTER_HAS_UV0 : CLUSTER_HAS_UV1;
    if (!has_attribute(point, flag))
        return mat2x3(0);
    return mat2x3(uintBitsToFloat(corner_words(point, attribute_start(point, flag), 2, 0)),
                  uintBitsToFloat(corner_words(point, attribute_start(point, flag), 2, 1)));
}

mat2x3 transform_uvs(mat2x3 uvs, texture_slot slot)
{
    return mat2x3(uvs * slot.u_row.xy + slot.u_row.z, uvs * slot.v_row.xy + slot.v_row.z);
}

texture_place place_among(surface_point point, mat2x3 uvs)
{
    return texture_place(point.weights * uvs, point.weights_dx * uvs * view.sample_footprint,
                         point.weights_dy * uvs * view.sample_footprint);
}

// 0 or 1 for a mask.
float surface_alpha(surface_point point)
{
    uint flags = OWN(flags);
    bool masked = (flags & MATERIAL_ALPHA_MASK) != 0;
    float alpha = OWN(base_color.a) * ((flags & MATERIAL_COLORS_ARE_MASKS) != 0 ? 1 : vertex_color(point).a);
    texture_slot slot = OWN(textures[TEXTURE_BASE_COLOR]);
    if (slot.image_index != NO_INDEX) {
        texture_place at = place_among(point, transform_uvs(corner_uvs(point, slot.uv_set), slot));
        // Only whole levels that were made for this cutoff keep its coverage; otherwise distant leaves would vanish.
        if (masked) {
            float width = min(sqrt(abs(at.dx.x * at.dy.y - at.dx.y * at.dy.x)), COARSEST_MASK_TEXEL);
            width = (flags & MATERIAL_FILTERED_MASK) != 0 ? uintBitsToFloat(floatBitsToUint(width) & 0x7f800000u) : 0;
            at.dx = vec2(width, 0);
            at.dy = vec2(0, width);
        }
        alpha *= sample_at(slot.image_index, slot.sampler_index, at).a;
    }
    return masked ? step(OWN(alpha_cutoff), alpha) : alpha;
}
