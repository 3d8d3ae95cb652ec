// Materials, with the textures and images that they use. Nothing is loaded until a primitive needs it.
#include "import/gltf.h"

#include "import/references.h"

#include <stdio.h>

// Differs from NO_INDEX, which is what an image that was tried and left out maps to.
#define NOT_LOADED (NO_INDEX - 1)

// The opacity of clear glass: enough to show its shape and highlights.
#define GLASS_ALPHA 0.25F

enum { GL_NEAREST = 9728, GL_CLAMP_TO_EDGE = 33071, GL_MIRRORED_REPEAT = 33648 };

// They follow the file's own in the material map.
enum { PLAIN_DEFAULT, VERTEX_COLORED_DEFAULT, DEFAULT_COUNT };

static bool make_map(uint32_t **map, size_t count, myr_error *error)
{
    if (!ALLOCATE(*map, count, error))
        return false;
    for (size_t i = 0; i < count; i++)
        (*map)[i] = NOT_LOADED;
    return true;
}

bool gltf_prepare_materials(gltf *document, myr_error *error)
{
    return make_map(&document->material_map, (size_t)document->materials.count + DEFAULT_COUNT, error) &&
           make_map(&document->image_map, document->images.count, error);
}

static bool load_image(gltf *document, uint32_t image, myr_error *error)
{
    const json_t *json = gltf_item(document->images, image), *uri = json_object_get(json, "uri");
    uint32_t view, *index = &document->image_map[image];
    char name[32];
    snprintf(name, sizeof name, "images[%u]", image);
    if (!uri)
        return gltf_need_index(json, "bufferView", document->views.count, &view, error) &&
               model_add_image(document->result, document->view_data[view].data, name, index, error);
    bool is_path;
    uint8_t *data;
    size_t size;
    bool loaded = gltf_decode_uri(uri, &is_path, &data, &size, error) &&
                  (is_path ? model_add_image_file(document->result, document->input->path, (char *)data, index, error)
                           : model_add_image(document->result, (bytes){data, size}, name, index, error));
    free(data);
    return loaded;
}

static uint32_t wrap_mode(size_t mode)
{
    return mode == GL_CLAMP_TO_EDGE ? WRAP_CLAMP : mode == GL_MIRRORED_REPEAT ? WRAP_MIRROR : WRAP_REPEAT;
}

static bool read_sampler(const json_t *json, texture_slot *slot, myr_error *error)
{
    size_t wrap_u = 0, wrap_v = 0, filter = 0;
    if (!gltf_get_size(json, "wrapS", &wrap_u, error) || !gltf_get_size(json, "wrapT", &wrap_v, error) ||
        !gltf_get_size(json, "magFilter", &filter, error))
        return false;
    slot->sampler_index =
        wrap_mode(wrap_u) | wrap_mode(wrap_v) << SAMPLER_WRAP_V_SHIFT | (filter == GL_NEAREST ? SAMPLER_NEAREST : 0);
    return true;
}

static bool read_texture(gltf *document, const json_t *json, texture_slot *slot, myr_error *error)
{
    const json_t *webp = gltf_extension(json, "EXT_texture_webp");
    uint32_t image, sampler;
    if (!gltf_get_index(webp ? webp : json, "source", document->images.count, &image, error) ||
        !gltf_get_index(json, "sampler", document->samplers.count, &sampler, error))
        return false;
    if (!read_sampler(gltf_item(document->samplers, sampler), slot, error))
        return FAIL_IN(error, "samplers[%u]", sampler);
    if (image == NO_INDEX)
        return model_add_warning(document->result, error, "a texture is left out: it has no PNG, JPEG or WebP image");
    if (document->image_map[image] == NOT_LOADED && !load_image(document, image, error))
        return FAIL_IN(error, "images[%u]", image);
    slot->image_index = document->image_map[image];
    return true;
}

static bool read_uv_transform(const json_t *json, texture_slot *slot, myr_error *error)
{
    double offset[2] = {0, 0}, scale[2] = {1, 1};
    float rotation = 0;
    if (!gltf_get_numbers(json, "offset", 2, offset, error) || !gltf_get_numbers(json, "scale", 2, scale, error) ||
        !gltf_get_float(json, "rotation", &rotation, error))
        return false;
    slot->u_row = vec3_from((dvec3){cos(rotation) * scale[0], sin(rotation) * scale[1], offset[0]});
    slot->v_row = vec3_from((dvec3){-sin(rotation) * scale[0], cos(rotation) * scale[1], offset[1]});
    return true;
}

static bool read_slot(gltf *document, const json_t *owner, const char *key, texture_slot *slot, myr_error *error)
{
    const json_t *json = json_object_get(owner, key), *transform = gltf_extension(json, "KHR_texture_transform");
    uint32_t texture;
    size_t uv_set = 0;
    if (!json)
        return true;
    if (!gltf_need_index(json, "index", document->textures.count, &texture, error) ||
        !gltf_get_size(json, "texCoord", &uv_set, error) || !gltf_get_size(transform, "texCoord", &uv_set, error) ||
        !read_uv_transform(transform, slot, error))
        return FAIL_IN(error, "%s", key);
    if (uv_set >= UV_SET_COUNT)
        return model_add_warning(document->result, error, "a texture is left out: it uses TEXCOORD_%zu", uv_set);
    slot->uv_set = (uint32_t)uv_set;
    return read_texture(document, gltf_item(document->textures, texture), slot, error) ||
           FAIL_IN(error, "%s: textures[%u]", key, texture);
}

static bool read_color(const json_t *json, const char *key, material *surface, myr_error *error)
{
    double color[4] = {1, 1, 1, 1};
    if (!gltf_get_numbers(json, key, 4, color, error))
        return false;
    surface->base_color = (vec4){(float)color[0], (float)color[1], (float)color[2], (float)color[3]};
    return true;
}

static bool read_metal_roughness(gltf *document, const json_t *json, material *surface, myr_error *error)
{
    surface->metallic = surface->roughness = 1;
    return read_color(json, "baseColorFactor", surface, error) &&
           gltf_get_float(json, "metallicFactor", &surface->metallic, error) &&
           gltf_get_float(json, "roughnessFactor", &surface->roughness, error) &&
           read_slot(document, json, "baseColorTexture", &surface->textures[TEXTURE_BASE_COLOR], error) &&
           read_slot(document, json, "metallicRoughnessTexture", &surface->textures[TEXTURE_METALLIC_ROUGHNESS], error);
}

// Approximated by a dielectric of the diffuse colour. The glossiness factor means little when it scales a texture.
static bool read_specular_glossiness(gltf *document, const json_t *json, material *surface, myr_error *error)
{
    float glossiness = 1;
    if (!gltf_get_float(json, "glossinessFactor", &glossiness, error))
        return false;
    surface->roughness = 1 - glossiness * (json_object_get(json, "specularGlossinessTexture") ? 0.5F : 1);
    return read_color(json, "diffuseFactor", surface, error) &&
           read_slot(document, json, "diffuseTexture", &surface->textures[TEXTURE_BASE_COLOR], error);
}

static bool read_emission(gltf *document, const json_t *json, material *surface, myr_error *error)
{
    double color[3] = {0};
    float strength = 1;
    if (!gltf_get_numbers(json, "emissiveFactor", 3, color, error) ||
        !gltf_get_float(gltf_extension(json, "KHR_materials_emissive_strength"), "emissiveStrength", &strength, error))
        return false;
    surface->emissive = vec3_scale(vec3_from(dvec3_load(color)), strength);
    if (!vec3_is_finite(surface->emissive))
        return MALFORMED(error, "its emission is not finite");
    return read_slot(document, json, "emissiveTexture", &surface->textures[TEXTURE_EMISSIVE], error);
}

// Stands in for transmission with blending. Metal transmits nothing.
static bool read_transmission(const json_t *json, material *surface, myr_error *error)
{
    float transmission = 0;
    if (!gltf_get_float(json, "transmissionFactor", &transmission, error))
        return false;
    if (surface->textures[TEXTURE_METALLIC_ROUGHNESS].image_index == NO_INDEX)
        transmission *= 1 - surface->metallic;
    if (transmission <= 0)
        return true;
    float alpha = surface->flags & (MATERIAL_ALPHA_MASK | MATERIAL_ALPHA_BLEND) ? surface->base_color.w : 1;
    surface->base_color.w = alpha * (1 - MIN(transmission, 1) * (1 - GLASS_ALPHA));
    surface->flags = (surface->flags & ~MATERIAL_ALPHA_MASK) | MATERIAL_ALPHA_BLEND | MATERIAL_STAND_IN_GLASS;
    return true;
}

static bool read_material(gltf *document, const json_t *json, material *surface, myr_error *error)
{
    surface->flags = (json_is_true(json_object_get(json, "doubleSided")) ? MATERIAL_DOUBLE_SIDED : 0) |
                     (gltf_text_is(json, "alphaMode", "MASK") ? MATERIAL_ALPHA_MASK : 0) |
                     (gltf_text_is(json, "alphaMode", "BLEND") ? MATERIAL_ALPHA_BLEND : 0) |
                     (gltf_extension(json, "KHR_materials_unlit") ? MATERIAL_UNLIT : 0);
    const json_t *glossy = gltf_extension(json, "KHR_materials_pbrSpecularGlossiness");
    if (glossy ? !read_specular_glossiness(document, glossy, surface, error)
               : !read_metal_roughness(document, json_object_get(json, "pbrMetallicRoughness"), surface, error))
        return false;
    surface->metallic = CLAMP(surface->metallic, 0, 1);
    surface->roughness = CLAMP(surface->roughness, 0, 1);
    return read_emission(document, json, surface, error) &&
           read_slot(document, json, "normalTexture", &surface->textures[TEXTURE_NORMAL], error) &&
           read_slot(document, json, "occlusionTexture", &surface->textures[TEXTURE_OCCLUSION], error) &&
           gltf_get_float(json_object_get(json, "normalTexture"), "scale", &surface->normal_scale, error) &&
           gltf_get_float(json_object_get(json, "occlusionTexture"), "strength", &surface->occlusion_strength, error) &&
           gltf_get_float(json, "alphaCutoff", &surface->alpha_cutoff, error) &&
           read_transmission(gltf_extension(json, "KHR_materials_transmission"), surface, error);
}

// The specification's default is a rough white metal, which hides shape, so it keeps only its one-sidedness.
static bool add_material(gltf *document, uint32_t source, myr_error *error)
{
    material surface = default_material();
    surface.flags = 0;
    if (source == document->materials.count + VERTEX_COLORED_DEFAULT)
        surface.base_color = (vec4){1, 1, 1, 1};
    if (source < document->materials.count &&
        !read_material(document, gltf_item(document->materials, source), &surface, error))
        return FAIL_IN(error, "materials[%u]", source);
    document->material_map[source] = (uint32_t)document->result->materials.count;
    return ARRAY_PUSH(document->result->materials, surface, error);
}

bool gltf_use_material(gltf *document, const json_t *primitive, uint32_t *index, myr_error *error)
{
    uint32_t source;
    if (!gltf_get_index(primitive, "material", document->materials.count, &source, error))
        return false;
    bool colored = json_object_get(json_object_get(primitive, "attributes"), "COLOR_0") != NULL;
    if (source == NO_INDEX)
        source = document->materials.count + (colored ? VERTEX_COLORED_DEFAULT : PLAIN_DEFAULT);
    if (document->material_map[source] == NOT_LOADED && !add_material(document, source, error))
        return false;
    *index = document->material_map[source];
    return true;
}
