// The numbers and textures of a material, with its extensions.
#include "import/gltf.h"

#include <float.h>
#include <stddef.h>

// Stands for the infinite index that an `ior` of 0 asks for.
#define LARGEST_IOR 1000.0F
#define PLAIN_REFLECTANCE 0.04F
#define LEAST_ATTENUATION_COLOR 1e-6

// A factor and the texture that scales it.
typedef struct material_term {
    const char *extension, *factor_key, *texture_key;
    size_t offset, count;
    float most;
    int slot;
} material_term;

#define TERM(extension, name, field, count, most, slot)                                                                \
    {"KHR_materials_" extension, name "Factor", name "Texture", offsetof(material, field), count, most, slot}

static const material_term terms[] = {
    TERM("specular", "specular", specular, 1, 1, TEXTURE_SPECULAR),
    TERM("specular", "specularColor", specular_color, 3, FLT_MAX, TEXTURE_SPECULAR_COLOR),
    TERM("clearcoat", "clearcoat", clearcoat, 1, 1, TEXTURE_CLEARCOAT),
    TERM("clearcoat", "clearcoatRoughness", clearcoat_roughness, 1, 1, TEXTURE_CLEARCOAT_ROUGHNESS),
    TERM("sheen", "sheenColor", sheen_color, 3, 1, TEXTURE_SHEEN_COLOR),
    TERM("sheen", "sheenRoughness", sheen_roughness, 1, 1, TEXTURE_SHEEN_ROUGHNESS),
    TERM("transmission", "transmission", transmission, 1, 1, TEXTURE_TRANSMISSION),
    TERM("volume", "thickness", thickness, 1, FLT_MAX, TEXTURE_THICKNESS),
};

// Exporters leave a factor at 1 under a texture. Without the texture, all of the surface would be glass, metal or lamp.
static bool is_left_out(const dom_value *json, const char *key, const texture_slot *slot)
{
    return dom_get(json, key) && slot->image_index == NO_INDEX;
}

static bool read_term(gltf *document, const dom_value *json, const material_term *term, material *surface,
                      myr_error *error)
{
    float values[3];
    memcpy(values, (char *)surface + term->offset, term->count * sizeof *values);
    if (!(term->count == 1 ? gltf_get_float(json, term->factor_key, values, error)
                           : gltf_get_floats(json, term->factor_key, term->count, values, error)))
        return false;
    texture_slot *slot = &surface->textures[term->slot];
    if (!gltf_read_slot(document, json, term->texture_key, slot, error))
        return false;
    float most = term->slot == TEXTURE_TRANSMISSION && is_left_out(json, term->texture_key, slot) ? 0 : term->most;
    for (size_t i = 0; i < term->count; i++)
        values[i] = CLAMP(values[i], 0, most);
    memcpy((char *)surface + term->offset, values, term->count * sizeof *values);
    return true;
}

static bool read_color(const dom_value *json, const char *key, material *surface, myr_error *error)
{
    float color[4] = {1, 1, 1, 1};
    if (!gltf_get_floats(json, key, 4, color, error))
        return false;
    surface->base_color = (vec4){color[0], color[1], color[2], color[3]};
    return true;
}

static bool read_metal_roughness(gltf *document, const dom_value *json, material *surface, myr_error *error)
{
    texture_slot *slots = surface->textures;
    surface->metallic = surface->roughness = 1;
    if (!read_color(json, "baseColorFactor", surface, error) ||
        !gltf_get_float(json, "metallicFactor", &surface->metallic, error) ||
        !gltf_get_float(json, "roughnessFactor", &surface->roughness, error) ||
        !gltf_read_slot(document, json, "baseColorTexture", &slots[TEXTURE_BASE_COLOR], error) ||
        !gltf_read_slot(document, json, "metallicRoughnessTexture", &slots[TEXTURE_METALLIC_ROUGHNESS], error))
        return false;
    if (is_left_out(json, "metallicRoughnessTexture", &slots[TEXTURE_METALLIC_ROUGHNESS])) {
        surface->metallic = 0;
        surface->roughness *= default_material().roughness;
    }
    return true;
}

static bool read_specular_glossiness(gltf *document, const dom_value *json, material *surface, myr_error *error)
{
    static const material_term specular = {
        NULL, "specularFactor",      "specularGlossinessTexture", offsetof(material, specular_color), 3,
        1,    TEXTURE_SPECULAR_COLOR};
    float glossiness = 1;
    if (!gltf_get_float(json, "glossinessFactor", &glossiness, error))
        return false;
    surface->flags |= MATERIAL_SPECULAR_GLOSSINESS;
    surface->roughness = 1 - glossiness;
    if (!read_color(json, "diffuseFactor", surface, error) ||
        !gltf_read_slot(document, json, "diffuseTexture", &surface->textures[TEXTURE_BASE_COLOR], error) ||
        !read_term(document, json, &specular, surface, error))
        return false;
    if (is_left_out(json, specular.texture_key, &surface->textures[specular.slot])) {
        surface->specular_color = vec3_scale(surface->specular_color, PLAIN_REFLECTANCE);
        surface->roughness = MAX(surface->roughness, default_material().roughness);
    }
    return true;
}

static bool read_emission(gltf *document, const dom_value *json, material *surface, myr_error *error)
{
    double color[3] = {0};
    float strength = 1;
    if (!gltf_get_numbers(json, "emissiveFactor", 3, color, error) ||
        !gltf_get_float(gltf_extension(json, "KHR_materials_emissive_strength"), "emissiveStrength", &strength, error))
        return false;
    surface->emissive = vec3_scale(vec3_from(dvec3_load(color)), strength);
    if (!vec3_is_finite(surface->emissive))
        return MALFORMED(error, "its emission is not finite");
    if (!gltf_read_slot(document, json, "emissiveTexture", &surface->textures[TEXTURE_EMISSIVE], error))
        return false;
    if (is_left_out(json, "emissiveTexture", &surface->textures[TEXTURE_EMISSIVE]))
        surface->emissive = (vec3){0};
    return true;
}

// A texture that has a number of its own.
static bool read_scaled_slot(gltf *document, const dom_value *json, const char *key, texture_slot *slot,
                             const char *scale_key, float *scale, myr_error *error)
{
    return gltf_read_slot(document, json, key, slot, error) &&
           gltf_get_float(dom_get(json, key), scale_key, scale, error);
}

static bool read_absorption(const dom_value *json, material *surface, myr_error *error)
{
    double color[3] = {1, 1, 1};
    float distance = INFINITY;
    if (!gltf_get_numbers(json, "attenuationColor", 3, color, error) ||
        !gltf_get_float(json, "attenuationDistance", &distance, error))
        return false;
    // Exporters write 0 for no attenuation.
    for (int i = 0; i < 3; i++)
        color[i] = distance > 0 ? MIN(log(1 / CLAMP(color[i], LEAST_ATTENUATION_COLOR, 1)) / distance, 1e30) : 0;
    surface->absorption = vec3_from(dvec3_load(color));
    return true;
}

static bool read_layers(gltf *document, const dom_value *json, material *surface, myr_error *error)
{
    for (const material_term *term = terms; term < terms + COUNT_OF(terms); term++)
        if (!read_term(document, gltf_extension(json, term->extension), term, surface, error))
            return FAIL_IN(error, "%s", term->extension);
    if (!gltf_get_float(gltf_extension(json, "KHR_materials_ior"), "ior", &surface->ior, error))
        return false;
    surface->ior = surface->ior == 0 ? LARGEST_IOR : CLAMP(surface->ior, 1, LARGEST_IOR);
    return read_scaled_slot(document, gltf_extension(json, "KHR_materials_clearcoat"), "clearcoatNormalTexture",
                            &surface->textures[TEXTURE_CLEARCOAT_NORMAL], "scale", &surface->clearcoat_normal_scale,
                            error) &&
           read_absorption(gltf_extension(json, "KHR_materials_volume"), surface, error);
}

bool gltf_read_material(gltf *document, const dom_value *json, material *surface, myr_error *error)
{
    surface->flags = (dom_is(dom_get(json, "doubleSided"), DOM_TRUE) ? MATERIAL_DOUBLE_SIDED : 0) |
                     (gltf_text_is(json, "alphaMode", "MASK") ? MATERIAL_ALPHA_MASK : 0) |
                     (gltf_text_is(json, "alphaMode", "BLEND") ? MATERIAL_ALPHA_BLEND : 0) |
                     (gltf_extension(json, "KHR_materials_unlit") ? MATERIAL_UNLIT : 0);
    // The layers are defined only on metal-roughness.
    const dom_value *glossy = gltf_extension(json, "KHR_materials_pbrSpecularGlossiness");
    if (glossy ? !read_specular_glossiness(document, glossy, surface, error)
               : !read_metal_roughness(document, dom_get(json, "pbrMetallicRoughness"), surface, error) ||
                     !read_layers(document, json, surface, error))
        return false;
    surface->metallic = CLAMP(surface->metallic, 0, 1);
    surface->roughness = CLAMP(surface->roughness, 0, 1);
    return read_emission(document, json, surface, error) &&
           read_scaled_slot(document, json, "normalTexture", &surface->textures[TEXTURE_NORMAL], "scale",
                            &surface->normal_scale, error) &&
           read_scaled_slot(document, json, "occlusionTexture", &surface->textures[TEXTURE_OCCLUSION], "strength",
                            &surface->occlusion_strength, error) &&
           gltf_get_float(json, "alphaCutoff", &surface->alpha_cutoff, error);
}
