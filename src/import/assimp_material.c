#include "import/assimp.h"

#include "image/png_writer.h"
#include "import/references.h"
#include "import/text.h"

#include <assimp/cimport.h>
#include <assimp/material.h>
#include <string.h>

// What assimp's readers fill in when a file has no colour.
#define PLACEHOLDER_GREY 0.6F

typedef struct material_reader {
    const reader_input *input;
    const struct aiScene *scene;
    uint32_t *embedded_images; // for each of the scene's textures, its image plus one
} material_reader;

static bool add_texels(references *others, const struct aiTexture *texture, const char *name, uint32_t *index,
                       myr_error *error)
{
    myr_image image = {texture->mWidth, texture->mHeight, NULL};
    size_t count = (size_t)image.width * image.height, size;
    if (!ALLOCATE(image.pixels, count * 4, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        struct aiTexel texel = texture->pcData[i];
        memcpy(image.pixels + i * 4, (uint8_t[]){texel.r, texel.g, texel.b, texel.a}, 4);
    }
    uint8_t *png = NULL;
    bool added = png_encode(&image, 1, &png, &size, error) &&
                 references_add_image(others, (bytes){png, size}, name, index, error);
    free(png);
    free(image.pixels);
    return added;
}

static bool find_image(const material_reader *reader, const char *name, uint32_t *index, myr_error *error)
{
    const struct aiTexture *texture = aiGetEmbeddedTexture(reader->scene, name);
    if (!texture)
        return references_add_image_file(reader->input->others, reader->input->path, name, index, error);
    size_t embedded = 0;
    while (reader->scene->mTextures[embedded] != texture)
        embedded++;
    *index = reader->embedded_images[embedded] - 1;
    if (*index != NO_INDEX)
        return true;
    // With no height, the width counts the bytes of a file.
    bytes file = {(const uint8_t *)texture->pcData, texture->mWidth};
    if (texture->mHeight ? !add_texels(reader->input->others, texture, name, index, error)
                         : !references_add_image(reader->input->others, file, name, index, error))
        return false;
    reader->embedded_images[embedded] = *index + 1;
    return true;
}

static uint32_t wrap_mode(enum aiTextureMapMode mode)
{
    return mode == aiTextureMapMode_Wrap ? WRAP_REPEAT : mode == aiTextureMapMode_Mirror ? WRAP_MIRROR : WRAP_CLAMP;
}

// Leaves a slot that is already filled alone.
static bool read_slot(const material_reader *reader, const struct aiMaterial *source, enum aiTextureType type,
                      texture_slot *slot, myr_error *error)
{
    struct aiString name;
    unsigned uv_set = 0;
    enum aiTextureMapMode modes[3] = {aiTextureMapMode_Wrap, aiTextureMapMode_Wrap, aiTextureMapMode_Wrap};
    if (slot->image_index != NO_INDEX ||
        aiGetMaterialTexture(source, type, 0, &name, NULL, &uv_set, NULL, NULL, modes, NULL) != aiReturn_SUCCESS)
        return true;
    slot->uv_set = uv_set < UV_SET_COUNT ? uv_set : 0;
    slot->sampler_index = wrap_mode(modes[0]) | wrap_mode(modes[1]) << SAMPLER_WRAP_V_SHIFT;
    char path[sizeof name.data];
    text_copy(path, sizeof path, trimmed((text){name.data, name.data + name.length}));
    return find_image(reader, path, &slot->image_index, error);
}

// These two leave the output alone when the value is absent. An AI_MATKEY macro expands to key, type and index.
static void get_number(const struct aiMaterial *source, const char *key, unsigned type, unsigned index, float *number)
{
    float value;
    if (aiGetMaterialFloatArray(source, key, type, index, &value, &(unsigned){1}) == aiReturn_SUCCESS && value >= 0 &&
        isfinite(value))
        *number = value;
}

static void get_color(const struct aiMaterial *source, const char *key, unsigned type, unsigned index, vec4 *color)
{
    struct aiColor4D value;
    if (aiGetMaterialColor(source, key, type, index, &value) == aiReturn_SUCCESS &&
        isfinite(value.r + value.g + value.b + value.a))
        *color = (vec4){value.r, value.g, value.b, value.a};
}

static void read_colors(const material_reader *reader, const struct aiMaterial *source, material *surface)
{
    vec4 base = surface->base_color, glow = {0};
    get_color(source, AI_MATKEY_COLOR_DIFFUSE, &base);
    get_color(source, AI_MATKEY_BASE_COLOR, &base);
    get_color(source, AI_MATKEY_COLOR_EMISSIVE, &glow);
    if (is_print_format(reader->input->path))
        base = (vec4){srgb_to_linear(base.x), srgb_to_linear(base.y), srgb_to_linear(base.z), base.w};
    if (base.x == PLACEHOLDER_GREY && base.y == PLACEHOLDER_GREY && base.z == PLACEHOLDER_GREY)
        base = surface->base_color;
    // In these formats a texture replaces the colour instead of being tinted by it.
    if (surface->textures[TEXTURE_BASE_COLOR].image_index != NO_INDEX)
        base = (vec4){1, 1, 1, 1};
    if (surface->textures[TEXTURE_EMISSIVE].image_index != NO_INDEX)
        glow = (vec4){1, 1, 1, 1};
    else if (aiGetMaterialTextureCount(source, aiTextureType_EMISSIVE) > 0)
        glow = (vec4){0};
    get_number(source, AI_MATKEY_OPACITY, &base.w);
    // Exporters disagree on whether 0 is clear or solid, and nobody models what cannot be seen.
    base.w = base.w > 0 ? MIN(base.w, 1) : 1;
    surface->flags |= base.w < 1                                                     ? MATERIAL_ALPHA_BLEND
                      : aiGetMaterialTextureCount(source, aiTextureType_OPACITY) > 0 ? MATERIAL_ALPHA_MASK
                                                                                     : 0;
    surface->base_color = base;
    surface->emissive = (vec3){glow.x, glow.y, glow.z};
}

static float get_fraction(const struct aiMaterial *source, const char *key, unsigned type, unsigned index, float absent)
{
    get_number(source, key, type, index, &absent);
    return MIN(absent, 1);
}

static void read_factors(const struct aiMaterial *source, material *surface)
{
    surface->metallic = get_fraction(source, AI_MATKEY_METALLIC_FACTOR, surface->metallic);
    surface->roughness = get_fraction(source, AI_MATKEY_ROUGHNESS_FACTOR, surface->roughness);
    surface->transmission = get_fraction(source, AI_MATKEY_TRANSMISSION_FACTOR, 0);
    surface->clearcoat = get_fraction(source, AI_MATKEY_CLEARCOAT_FACTOR, 0);
    surface->clearcoat_roughness = get_fraction(source, AI_MATKEY_CLEARCOAT_ROUGHNESS_FACTOR, 0);
    // Assimp fills in 1 where a file has no index, which would take away all reflection.
    float ior = 0;
    get_number(source, AI_MATKEY_REFRACTI, &ior);
    surface->ior = ior > 1 ? MIN(ior, 10) : surface->ior;
}

static bool read_material(const material_reader *reader, const struct aiMaterial *source, material *surface,
                          const char *name, myr_error *error)
{
    if (strcmp(name, AI_DEFAULT_MATERIAL_NAME) == 0 && !aiGetMaterialTextureCount(source, aiTextureType_DIFFUSE))
        return true;
    texture_slot *slots = surface->textures;
    if (!read_slot(reader, source, aiTextureType_BASE_COLOR, &slots[TEXTURE_BASE_COLOR], error) ||
        !read_slot(reader, source, aiTextureType_DIFFUSE, &slots[TEXTURE_BASE_COLOR], error) ||
        !read_slot(reader, source, aiTextureType_EMISSIVE, &slots[TEXTURE_EMISSIVE], error) ||
        !read_slot(reader, source, aiTextureType_NORMALS, &slots[TEXTURE_NORMAL], error))
        return false;
    read_colors(reader, source, surface);
    read_factors(source, surface);
    return true;
}

// Where the file names no material, vertex colours are the whole colour.
static void whiten_under_vertex_colors(const struct aiScene *scene, model *result)
{
    for (unsigned i = 0; i < scene->mNumMeshes; i++) {
        vec4 *color = &result->materials.items[scene->mMeshes[i]->mMaterialIndex].base_color;
        vec4 plain = default_material().base_color;
        if (scene->mMeshes[i]->mColors[0] && color->x == plain.x && color->y == plain.y && color->z == plain.z)
            *color = (vec4){1, 1, 1, color->w};
    }
}

bool assimp_add_materials(const reader_input *input, const struct aiScene *scene, model *result, myr_error *error)
{
    material_reader reader = {input, scene, NULL};
    bool added = ALLOCATE(reader.embedded_images, scene->mNumTextures, error);
    for (unsigned i = 0; added && i < scene->mNumMaterials; i++) {
        material surface = default_material();
        struct aiString name = {0};
        aiGetMaterialString(scene->mMaterials[i], AI_MATKEY_NAME, &name);
        added = read_material(&reader, scene->mMaterials[i], &surface, name.data, error) &&
                model_add_material(result, &surface, name.data, error);
    }
    free(reader.embedded_images);
    if (added && result->materials.count > 0)
        whiten_under_vertex_colors(scene, result);
    return added;
}
