// From a point of a triangle to its surface.
#include "geometry/gbuffer.glsl"
#include "geometry/material.glsl"

#include "render/material_layers.glsl"

// What only the pass for transparent surfaces needs.
struct translucency {
    float alpha, transmission, ior;
    float thickness; // in the scene's units
    vec3 absorption;
};

// The shape of a surface at a point.
struct surface_frame {
    mat2x3 edges;   // of the triangle, in the scene's axes, divided by the instance's scale
    vec3 normal;    // on the side that is seen
    float side;     // -1 if that is the back, else 1
    float variance; // of its slope within a sample
};

// How the normal maps bend it: the surface's own, and its clear coat's.
struct relief {
    vec3 lean, coat_lean; // added to the unit normal
    float variance, coat_variance;
};

// Creases between thin triangles should not turn a mirror matt.
const float MOST_CURVATURE_VARIANCE = 0.05;

// The spreads of the two normal maps are read as two more slots.
const uint SLOT_SPREAD = TEXTURE_SLOT_COUNT, SLOT_COAT_SPREAD = TEXTURE_SLOT_COUNT + 1;

mat3 linear_part(affine transform)
{
    return transpose(mat3(transform.x.xyz, transform.y.xyz, transform.z.xyz));
}

// Right and up in a texture. They come from the triangle's own coordinates, so they hold at every level of detail.
mat2x3 texture_axes(surface_frame frame, mat2x3 uvs)
{
    vec2 du = uvs[0].yz - uvs[0].x, dv = uvs[1].yz - uvs[1].x;
    float handedness = sign(du.x * dv.y - du.y * dv.x) * frame.side;
    vec3 along_u = frame.edges * vec2(dv.y, -dv.x) * handedness, up_v = frame.edges * vec2(du.y, -du.x) * handedness;
    vec3 tangent = unit(along_u - frame.normal * dot(frame.normal, along_u)), bitangent = cross(frame.normal, tangent);
    return mat2x3(tangent, bitangent * sign(dot(bitangent, up_v)));
}

surface_frame orient(surface_point point, vec3 to_viewer, out vec3 face)
{
    mat3 shape = linear_part(point.to_eye) / INSTANCE(point.owner.instance_index).max_scale;
    mat3 cofactors = mat3(cross(shape[1], shape[2]), cross(shape[2], shape[0]), cross(shape[0], shape[1]));
    mat3 normals = corner_normals(point.owner, point.corners);
    vec3 normal = unit(cofactors * (normals * point.weights)) * (dot(shape[0], cofactors[0]) < 0 ? -1 : 1);
    if (HAS(FEATURE_THIN) && (OWN(flags) & MATERIAL_NO_NORMALS) != 0)
        normal = to_viewer;
    mat2x3 edges = shape * mat2x3(point.positions[1] - point.positions[0], point.positions[2] - point.positions[0]);
    face = cross(unit(edges[0]), unit(edges[1]));
    face = dot(face, face) > 1e-12 ? normalize(face) : to_viewer;
    face = dot(face, to_viewer) < 0 ? -face : face;
    // The normal itself decides, not the winding, which scans often get wrong.
    float side = dot(normal, to_viewer) < 0 && dot(normal, face) < 0 ? -1 : 1;
    // An even spread over a width has a variance of a twelfth of its square, and there are two axes.
    mat2x3 turns = mat2x3(normals[1] - normals[0], normals[2] - normals[0]) *
                   mat2(point.weights_dx.yz, point.weights_dy.yz) * view.sample_footprint;
    float variance = (dot(turns[0], turns[0]) + dot(turns[1], turns[1])) / 24;
    return surface_frame(edges, normal * side, side,
                         variance < MOST_CURVATURE_VARIANCE ? variance : MOST_CURVATURE_VARIANCE);
}

void start_extensions(surface_point point, inout surface it, inout translucency through)
{
    it.coated = true;
    it.reflectance = OWN(specular_color);
    it.specular = OWN(specular);
    it.sheen = OWN(sheen_color);
    it.sheen_roughness = OWN(sheen_roughness);
    it.coat = OWN(clearcoat);
    it.coat_roughness = OWN(clearcoat_roughness);
    through.transmission = OWN(transmission);
    through.ior = OWN(ior);
    through.thickness = OWN(thickness) * INSTANCE(point.owner.instance_index).max_scale;
    through.absorption = OWN(absorption);
}

void scale_extensions(uint kind, vec4 texel, bool glossiness, inout surface it, inout translucency through)
{
    it.reflectance *= kind == TEXTURE_SPECULAR_COLOR ? texel.rgb : vec3(1);
    it.roughness = kind == TEXTURE_SPECULAR_COLOR && glossiness ? 1 - (1 - it.roughness) * texel.a : it.roughness;
    it.specular *= kind == TEXTURE_SPECULAR ? texel.a : 1;
    it.sheen *= kind == TEXTURE_SHEEN_COLOR ? texel.rgb : vec3(1);
    it.sheen_roughness *= kind == TEXTURE_SHEEN_ROUGHNESS ? texel.a : 1;
    it.coat *= kind == TEXTURE_CLEARCOAT ? texel.r : 1;
    it.coat_roughness *= kind == TEXTURE_CLEARCOAT_ROUGHNESS ? texel.g : 1;
    through.transmission *= kind == TEXTURE_TRANSMISSION ? texel.r : 1;
    through.thickness *= kind == TEXTURE_THICKNESS ? texel.g : 1;
}

// One loop reads every texture, so that the code to do it is compiled once.
relief apply_textures(surface_point point, surface_frame frame, uint limit, inout surface it,
                      inout translucency through)
{
    relief bumps = relief(vec3(0), vec3(0), 0, 0);
    mat2x3 raw_uvs = mat2x3(0);
    uint loaded_set = NO_INDEX;
    for (uint left = STORED_MATERIAL(point).slots; left != 0;) {
        uint kind = findLSB(left) & 15;
        left &= left - 1;
        bool of_coat = limit >= CLASS_EXTENDED && (kind == TEXTURE_CLEARCOAT_NORMAL || kind == SLOT_COAT_SPREAD);
        bool is_spread = kind >= SLOT_SPREAD;
        texture_slot slot = OWN(textures[!is_spread ? kind : of_coat ? TEXTURE_CLEARCOAT_NORMAL : TEXTURE_NORMAL]);
        if (slot.uv_set != loaded_set)
            raw_uvs = corner_uvs(point, loaded_set = slot.uv_set);
        mat2x3 uvs = transform_uvs(raw_uvs, slot);
        texture_place at = place_among(point, uvs);
        vec4 texel = sample_at(slot.image_index + uint(is_spread), slot.sampler_index, at);
        if (is_spread) {
            bumps.variance *= of_coat ? 1 : slope_variance(texel.r);
            bumps.coat_variance *= of_coat ? slope_variance(texel.r) : 1;
        } else if (kind == TEXTURE_NORMAL || of_coat) {
            float scale = of_coat ? OWN(clearcoat_normal_scale) : OWN(normal_scale);
            vec3 lean = texture_axes(frame, uvs) * normal_lean(texel) * scale;
            float share = minification(slot.image_index, at) * scale * scale;
            left |= uint(share > 0) << (of_coat ? SLOT_COAT_SPREAD : SLOT_SPREAD);
            bumps = of_coat ? relief(bumps.lean, lean, bumps.variance, share) : relief(lean, vec3(0), share, 0);
        }
        it.color *= kind == TEXTURE_BASE_COLOR ? texel.rgb : vec3(1);
        through.alpha *= kind == TEXTURE_BASE_COLOR ? texel.a : 1;
        it.emission *= kind == TEXTURE_EMISSIVE ? texel.rgb : vec3(1);
        it.roughness *= kind == TEXTURE_METALLIC_ROUGHNESS ? texel.g : 1;
        it.metallic *= kind == TEXTURE_METALLIC_ROUGHNESS ? texel.b : 1;
        if (kind == TEXTURE_OCCLUSION)
            it.occlusion = mix(1, texel.r, OWN(occlusion_strength));
        if (limit >= CLASS_EXTENDED)
            scale_extensions(kind, texel, (OWN(flags) & MATERIAL_SPECULAR_GLOSSINESS) != 0, it, through);
    }
    return bumps;
}

void apply_layers(surface_point point, surface_frame frame, vec4 painted, inout surface it, inout relief bumps)
{
    mat2x3 uvs = corner_uvs(point, 0);
    mat2x3 edges = frame.edges * (INSTANCE(point.owner.instance_index).max_scale * view.sample_footprint);
    layer_site site = layer_site(transform_point(point.to_eye, point.positions * point.weights),
                                 edges * point.weights_dx.yz, edges * point.weights_dy.yz, frame.normal,
                                 place_among(point, uvs), texture_axes(frame, uvs), painted);
    layer_mix top = blend_layers(first_view.materials + STORED_MATERIAL(point).layers, site,
                                 layer_mix(it.color, it.metallic, it.roughness, bumps.lean, bumps.variance, 0.5));
    it.color = top.color;
    it.metallic = top.metallic;
    it.roughness = top.roughness;
    bumps.lean = top.lean - frame.normal * dot(frame.normal, top.lean);
    bumps.variance = top.variance;
}

// `limit` is the highest class that the material can have. Emission comes out without the exposure.
surface evaluate_surface(surface_point point, vec3 to_viewer, uint limit, out translucency through)
{
    surface it = bare_surface();
    surface_frame frame = orient(point, to_viewer, it.face);
    uint flags = OWN(flags);
    vec4 painted = vertex_color(point);
    vec4 color = OWN(base_color) * ((flags & MATERIAL_COLORS_ARE_MASKS) != 0 ? vec4(1) : painted);
    through = translucency(color.a, 0, 1.5, 0, vec3(0));
    it.color = color.rgb;
    it.unlit = (flags & MATERIAL_UNLIT) != 0;
    it.metallic = OWN(metallic);
    it.roughness = OWN(roughness);
    it.emission = OWN(emissive);
    it.diffuse_transmission = OWN(diffuse_transmission);
    if (limit >= CLASS_EXTENDED && flags >> CLASS_SHIFT == CLASS_EXTENDED)
        start_extensions(point, it, through);
    relief bumps = relief(vec3(0), vec3(0), 0, 0);
    if (limit >= CLASS_TEXTURED)
        bumps = apply_textures(point, frame, limit, it, through);
    if (limit >= CLASS_LAYERED && HAS(FEATURE_LAYERED) && STORED_MATERIAL(point).layers != 0)
        apply_layers(point, frame, painted, it, bumps);
    it.color = clamp(it.color, 0.0, 1.0);
    it.normal = unit(frame.normal + bumps.lean);
    it.coat_normal = unit(frame.normal + bumps.coat_lean);
    it.roughness = widened_roughness(it.roughness, frame.variance + bumps.variance);
    through.alpha = (flags & MATERIAL_ALPHA_BLEND) != 0 ? through.alpha : 1;
    if (it.coated) {
        float amplitude = (through.ior - 1) / (through.ior + 1);
        if ((flags & MATERIAL_SPECULAR_GLOSSINESS) == 0)
            it.reflectance = min(amplitude * amplitude * it.reflectance, 1.0) * it.specular;
        it.coat_roughness = widened_roughness(it.coat_roughness, frame.variance + bumps.coat_variance);
    }
    return it;
}
