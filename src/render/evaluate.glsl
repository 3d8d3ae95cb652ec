// From a point of a triangle to its surface.
#include "geometry/gbuffer.glsl"
#include "geometry/material.glsl"
#include "geometry/material_class.h"

// What only the pass for transparent surfaces needs.
struct translucency {
    float alpha, transmission, ior;
    float thickness; // in the scene's units
    vec3 absorption;
};

mat3 linear_part(affine transform)
{
    return transpose(mat3(transform.x.xyz, transform.y.xyz, transform.z.xyz));
}

// The tangents come from the triangle's own texture coordinates, so they hold at every level of detail.
vec3 apply_normal_map(surface_point point, uint kind, float scale, vec3 normal, mat2x3 edges)
{
    if (TEXTURE_SLOT(point, kind).image_index == NO_INDEX)
        return normal;
    mat2x3 uvs = corner_uvs(point, TEXTURE_SLOT(point, kind));
    vec2 du = uvs[0].yz - uvs[0].x, dv = uvs[1].yz - uvs[1].x;
    float handedness = sign(du.x * dv.y - du.y * dv.x);
    vec3 along_u = edges * vec2(dv.y, -dv.x) * handedness, up_v = edges * vec2(du.y, -du.x) * handedness;
    vec3 tangent = unit(along_u - normal * dot(normal, along_u)), bitangent = cross(normal, tangent);
    bitangent *= sign(dot(bitangent, up_v));
    vec3 bump = material_texture(point, kind).xyz * 2 - 1;
    bump.xy *= scale;
    return unit(mat3(tangent, bitangent, normal) * bump);
}

// Sets the normals, and returns -1 if the back is seen, else 1.
float orient(surface_point point, vec3 to_viewer, inout surface it, out mat2x3 edges)
{
    mat3 shape = linear_part(point.to_eye) / INSTANCE(point.owner.instance_index).max_scale;
    mat3 cofactors = mat3(cross(shape[1], shape[2]), cross(shape[2], shape[0]), cross(shape[0], shape[1]));
    vec3 normal = unit(cofactors * interpolated_normal(point)) * (dot(shape[0], cofactors[0]) < 0 ? -1 : 1);

    edges = shape * mat2x3(point.positions[1] - point.positions[0], point.positions[2] - point.positions[0]);
    vec3 face = cross(unit(edges[0]), unit(edges[1]));
    face = dot(face, face) > 1e-12 ? normalize(face) : to_viewer;
    it.face = dot(face, to_viewer) < 0 ? -face : face;
    // The normal itself decides, not the winding, which scans often get wrong.
    float side = dot(normal, to_viewer) < 0 && dot(normal, it.face) < 0 ? -1 : 1;
    it.coat_normal = it.normal = normal * side;
    return side;
}

#define OWN(field) MATERIAL(point.owner.material_index).field

void evaluate_extensions(surface_point point, mat2x3 edges, float side, inout surface it, inout translucency through)
{
    vec4 tint = material_texture(point, TEXTURE_SPECULAR_COLOR);
    it.coated = true;
    if ((OWN(flags) & MATERIAL_SPECULAR_GLOSSINESS) != 0) {
        it.reflectance = OWN(specular_color) * tint.rgb;
        it.roughness = 1 - (1 - it.roughness) * tint.a;
        return;
    }
    float amplitude = (OWN(ior) - 1) / (OWN(ior) + 1);
    it.specular = OWN(specular) * material_texture(point, TEXTURE_SPECULAR).a;
    it.reflectance = min(amplitude * amplitude * OWN(specular_color) * tint.rgb, 1.0) * it.specular;
    it.sheen = OWN(sheen_color) * material_texture(point, TEXTURE_SHEEN_COLOR).rgb;
    it.sheen_roughness = OWN(sheen_roughness) * material_texture(point, TEXTURE_SHEEN_ROUGHNESS).a;
    it.coat = OWN(clearcoat) * material_texture(point, TEXTURE_CLEARCOAT).r;
    it.coat_roughness = OWN(clearcoat_roughness) * material_texture(point, TEXTURE_CLEARCOAT_ROUGHNESS).g;
    it.coat_normal =
        apply_normal_map(point, TEXTURE_CLEARCOAT_NORMAL, side * OWN(clearcoat_normal_scale), it.coat_normal, edges);
    through.transmission = OWN(transmission) * material_texture(point, TEXTURE_TRANSMISSION).r;
    through.ior = OWN(ior);
    through.thickness =
        OWN(thickness) * material_texture(point, TEXTURE_THICKNESS).g * INSTANCE(point.owner.instance_index).max_scale;
    through.absorption = OWN(absorption);
}

// `limit` is the highest class that the material can have. Emission comes out without the exposure.
surface evaluate_surface(surface_point point, vec3 to_viewer, uint limit, out translucency through)
{
    surface it = bare_surface();
    mat2x3 edges;
    float side = orient(point, to_viewer, it, edges);
    vec4 color = base_color(point, limit >= CLASS_TEXTURED);
    through = translucency((OWN(flags) & MATERIAL_ALPHA_BLEND) != 0 ? color.a : 1, 0, 1.5, 0, vec3(0));
    it.color = clamp(color.rgb, 0.0, 1.0);
    it.unlit = (OWN(flags) & MATERIAL_UNLIT) != 0;
    it.metallic = OWN(metallic);
    it.roughness = OWN(roughness);
    it.emission = OWN(emissive);
    if (limit >= CLASS_TEXTURED) {
        vec4 finish = material_texture(point, TEXTURE_METALLIC_ROUGHNESS);
        it.roughness *= finish.g;
        it.metallic *= finish.b;
        it.occlusion = mix(1, material_texture(point, TEXTURE_OCCLUSION).r, OWN(occlusion_strength));
        it.emission *= material_texture(point, TEXTURE_EMISSIVE).rgb;
        it.normal = apply_normal_map(point, TEXTURE_NORMAL, side * OWN(normal_scale), it.normal, edges);
    }
    if (limit >= CLASS_EXTENDED && OWN(flags) >> CLASS_SHIFT >= CLASS_EXTENDED)
        evaluate_extensions(point, edges, side, it, through);
    return it;
}
