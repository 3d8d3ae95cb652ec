// glTF 2.0 and its binary container: https://registry.khronos.org/glTF/specs/2.0/glTF-2.0.html
#include "import/gltf.h"

#include "base/input.h"

#include <jansson.h>

enum { GLB_HEADER_SIZE = 12, CHUNK_HEADER_SIZE = 8 };

static uint32_t read_u32(const uint8_t *data)
{
    uint32_t value;
    memcpy(&value, data, sizeof value);
    return value;
}

static bool split_glb(bytes file, bytes *text, bytes *binary, myr_error *error)
{
    if (file.size < GLB_HEADER_SIZE)
        return MALFORMED(error, "truncated: the GLB header is incomplete");
    if (read_u32(file.data + 4) != 2)
        return FAIL(error, MYR_ERROR_UNSUPPORTED, "GLB version %u is not supported, only 2", read_u32(file.data + 4));
    size_t length = read_u32(file.data + 8);
    if (length > file.size)
        return MALFORMED(error, "truncated: the GLB header promises %zu bytes, but there are %zu", length, file.size);
    *text = (bytes){0};
    for (size_t offset = GLB_HEADER_SIZE; offset + CHUNK_HEADER_SIZE <= length;) {
        const uint8_t *header = file.data + offset;
        bytes chunk = {header + CHUNK_HEADER_SIZE, read_u32(header)};
        offset += CHUNK_HEADER_SIZE + chunk.size;
        if (offset > length)
            return MALFORMED(error, "truncated: a GLB chunk ends at byte %zu of %zu", offset, length);
        if (!text->data && memcmp(header + 4, "JSON", 4) == 0)
            *text = chunk;
        if (!binary->data && memcmp(header + 4, "BIN", 4) == 0)
            *binary = chunk;
    }
    return text->data || MALFORMED(error, "the GLB has no JSON chunk");
}

static bool fail_exhausted(myr_error *error)
{
    return FAIL(error, MYR_ERROR_MEMORY, "out of memory for its JSON");
}

// simdjson does not say where a fault is, and refuses whole numbers past 64 bits. jansson gives the place, or else a
// text in which those numbers are decimals.
static bool parse_json_slowly(gltf *document, bytes text, myr_error *error)
{
    json_error_t place;
    json_t *root = json_loadb((const char *)text.data, text.size, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &place);
    if (!root)
        return MALFORMED(error, "invalid JSON at line %d, column %d: %s", place.line, place.column, place.text);
    char *rewritten = json_dumps(root, JSON_COMPACT);
    json_decref(root);
    const char *cause = NULL;
    if (rewritten)
        document->parsed = dom_parse((const uint8_t *)rewritten, strlen(rewritten), &cause);
    free(rewritten);
    return document->parsed || (cause ? MALFORMED(error, "invalid JSON: %s", cause) : fail_exhausted(error));
}

static bool parse_json(gltf *document, bytes text, myr_error *error)
{
    text = without_byte_order_mark(text);
    // Some writers pad the chunk with zeros instead of spaces.
    while (text.size > 0 && text.data[text.size - 1] == 0)
        text.size--;
    if (text.size > UINT32_MAX)
        return FAIL(error, MYR_ERROR_LIMIT, "its JSON is longer than the limit of 4 GiB");
    const char *cause;
    document->parsed = dom_parse(text.data, text.size, &cause);
    if (!document->parsed && !(cause ? parse_json_slowly(document, text, error) : fail_exhausted(error)))
        return false;
    document->root = dom_root(document->parsed);
    return true;
}

static bool check_version(const dom_value *root, myr_error *error)
{
    const char *version = dom_text(dom_get(dom_get(root, "asset"), "version"));
    if (!version)
        return MALFORMED(error, "not glTF: asset.version is missing");
    return version[0] == '2' || FAIL(error, MYR_ERROR_UNSUPPORTED, "glTF %s is not supported, only 2", version);
}

// Those that are read, and those that cannot change a still picture.
static bool is_handled(const char *extension)
{
    static const char *const names[] = {
        "EXT_mesh_gpu_instancing",    "EXT_meshopt_compression",
        "EXT_texture_webp",           "KHR_animation_pointer",
        "KHR_draco_mesh_compression", "KHR_materials_emissive_strength",
        "KHR_materials_unlit",        "KHR_mesh_quantization",
        "KHR_meshopt_compression",    "KHR_node_visibility",
        "KHR_texture_transform",      "KHR_xmp_json_ld",
        "KHR_lights_punctual",        "KHR_materials_clearcoat",
        "KHR_materials_ior",          "KHR_materials_pbrSpecularGlossiness",
        "KHR_materials_sheen",        "KHR_materials_specular",
        "KHR_materials_transmission", "KHR_materials_variants",
        "KHR_materials_volume",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(extension, names[i]) == 0)
            return true;
    return false;
}

static bool check_extensions(gltf *document, const char *key, bool required, myr_error *error)
{
    const dom_value *names;
    if (!gltf_get_array(document->root, key, &names, error))
        return false;
    for (size_t i = 0; i < dom_count(names); i++) {
        const char *name = dom_text(dom_at(names, i));
        if (!name)
            return MALFORMED(error, "%s[%zu] must be a string", key, i);
        if (is_handled(name))
            continue;
        if (required)
            return FAIL(error, MYR_ERROR_UNSUPPORTED, "it requires the extension %s, which is not supported", name);
        if ((strstr(name, "_materials_") || strstr(name, "_lights_")) &&
            !model_add_warning(document->result, error, "%s is not supported: shading is approximate", name))
            return false;
    }
    return true;
}

static bool find_lists(gltf *document, myr_error *error)
{
    const struct {
        const char *key;
        gltf_list *list;
    } lists[] = {
        {"accessors", &document->accessors}, {"buffers", &document->buffers}, {"bufferViews", &document->views},
        {"cameras", &document->cameras},     {"images", &document->images},   {"materials", &document->materials},
        {"meshes", &document->meshes},       {"nodes", &document->nodes},     {"samplers", &document->samplers},
        {"scenes", &document->scenes},       {"skins", &document->skins},     {"textures", &document->textures},
    };
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (!gltf_get_list(document->root, lists[i].key, lists[i].list, error))
            return false;
    return gltf_get_list(gltf_extension(document->root, "KHR_lights_punctual"), "lights", &document->lights, error);
}

static void free_document(gltf *document)
{
    gltf_free_buffers(document);
    for (uint32_t i = 0; document->poses && i < document->skins.count; i++) {
        free(document->poses[i].joints);
        free(document->poses[i].holds);
    }
    free(document->scene_nodes);
    free(document->mesh_notes);
    free(document->poses);
    free(document->shapes.items);
    json_decref(document->material_uses);
    free(document->image_map);
    dom_destroy(document->parsed);
}

bool read_gltf(const reader_input *input, model *result, myr_error *error)
{
    gltf document = {.input = input, .result = result};
    bytes text = input->file, binary = {0};
    bool read = (!has_mark(input->file, 0, "glTF") || split_glb(input->file, &text, &binary, error)) &&
                parse_json(&document, text, error) && check_version(document.root, error) &&
                check_extensions(&document, "extensionsRequired", true, error) &&
                check_extensions(&document, "extensionsUsed", false, error) && find_lists(&document, error) &&
                gltf_load_buffers(&document, binary, error) && gltf_allow_tables(&document, error) &&
                gltf_load_views(&document, error) && gltf_read_animations(&document, error) &&
                gltf_place_scene(&document, error) && gltf_prepare_materials(&document, error) &&
                gltf_allow_shapes(&document, error) && gltf_build_meshes(&document, error);
    free_document(&document);
    return read;
}
