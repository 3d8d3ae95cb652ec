// Which of the model's materials a primitive gets. A material of the file is added once for each way that it is used:
// on triangles, points or lines, and with each set of variants.
#include "import/gltf.h"

#include "import/parts.h"

#include <jansson.h>

// They follow the file's own materials.
enum { PLAIN_DEFAULT, VERTEX_COLORED_DEFAULT };

// Its bytes are a key: after it come the material of each variant, if the use has mappings.
typedef struct use_key {
    uint32_t source, flags;
    uint32_t by_variant[];
} use_key;

bool gltf_prepare_materials(gltf *document, myr_error *error)
{
    gltf_list variants;
    if (!ALLOCATE(document->image_map, document->images.count, error) ||
        !gltf_get_list(gltf_extension(document->root, "KHR_materials_variants"), "variants", &variants, error))
        return false;
    for (size_t i = 0; i < document->images.count; i++)
        document->image_map[i] = NOT_LOADED;
    for (size_t i = 0; i < variants.count; i++)
        if (!text_list_add(&document->result->variant_names, gltf_name(gltf_item(variants, i)), error))
            return false;
    return (document->material_uses = json_object()) || FAIL(error, MYR_ERROR_MEMORY, "out of memory");
}

// The specification's default is a rough white metal, which hides shape, so it keeps only its one-sidedness.
static bool add_material(gltf *document, const use_key *key, myr_error *error)
{
    const dom_value *json = gltf_item(document->materials, key->source);
    material surface = default_material();
    surface.flags = 0;
    if (key->source == document->materials.count + VERTEX_COLORED_DEFAULT)
        surface.base_color = (vec4){1, 1, 1, 1};
    if (json && !gltf_read_material(document, json, &surface, error))
        return FAIL_IN(error, "materials[%u]", key->source);
    surface.flags |= key->flags;
    return model_add_material(document->result, &surface, gltf_name(json), error);
}

static bool find_use(gltf *document, const use_key *key, uint32_t variant_count, uint32_t *index, bool *is_new,
                     myr_error *error)
{
    size_t size = sizeof *key + variant_count * sizeof *key->by_variant;
    const json_t *known = json_object_getn(document->material_uses, (const char *)key, size);
    *is_new = !known;
    *index = known ? (uint32_t)json_integer_value(known) : (uint32_t)document->result->materials.count;
    return known || (add_material(document, key, error) &&
                     (json_object_setn_new_nocheck(document->material_uses, (const char *)key, size,
                                                   json_integer(*index)) == 0 ||
                      FAIL(error, MYR_ERROR_MEMORY, "out of memory")));
}

static bool read_mappings(const gltf *document, gltf_list mappings, uint32_t variant_count, use_key *key,
                          myr_error *error)
{
    for (uint32_t variant = 0; variant < variant_count; variant++)
        key->by_variant[variant] = key->source;
    for (size_t i = 0; i < mappings.count; i++) {
        const dom_value *variants;
        uint32_t mapped, variant;
        if (!gltf_need_index(gltf_item(mappings, i), "material", document->materials.count, &mapped, error) ||
            !gltf_get_array(gltf_item(mappings, i), "variants", &variants, error))
            return false;
        for (size_t j = 0; j < dom_count(variants); j++) {
            if (!gltf_as_index(dom_at(variants, j), "variants", variant_count, &variant, error))
                return false;
            key->by_variant[variant] = mapped;
        }
    }
    return true;
}

static uint32_t used_uv_sets(const material *surface)
{
    return material_uses_uv_set(surface, 0) | (uint32_t)material_uses_uv_set(surface, 1) << 1;
}

static bool use_materials(gltf *document, const use_key *key, uint32_t variant_count, gltf_primitive *primitive,
                          myr_error *error)
{
    model *result = document->result;
    bool is_new, ignored;
    if (!find_use(document, key, variant_count, &primitive->material, &is_new, error))
        return false;
    primitive->uv_sets = used_uv_sets(&result->materials.items[primitive->material]);
    for (uint32_t variant = 0; variant < variant_count; variant++) {
        material_swap swap = {variant, primitive->material, 0};
        if (key->by_variant[variant] == key->source)
            continue;
        if (!find_use(document, &(use_key){key->by_variant[variant], key->flags}, 0, &swap.to, &ignored, error) ||
            (is_new && !ARRAY_PUSH(result->swaps, swap, error)))
            return false;
        primitive->uv_sets |= used_uv_sets(&result->materials.items[swap.to]);
    }
    return true;
}

bool gltf_use_material(gltf *document, gltf_primitive *primitive, myr_error *error)
{
    const dom_value *attributes = dom_get(primitive->json, "attributes");
    gltf_list mappings;
    uint32_t source;
    if (!gltf_get_index(primitive->json, "material", document->materials.count, &source, error) ||
        !gltf_get_list(gltf_extension(primitive->json, "KHR_materials_variants"), "mappings", &mappings, error))
        return false;
    if (source == NO_INDEX)
        source = document->materials.count + (dom_get(attributes, "COLOR_0") ? VERTEX_COLORED_DEFAULT : PLAIN_DEFAULT);
    uint32_t variant_count = mappings.count > 0 ? (uint32_t)document->result->variant_names.count : 0;
    use_key *key = allocate(1, sizeof *key + variant_count * sizeof *key->by_variant, error);
    if (!key)
        return false;
    key->source = source;
    key->flags = material_flags_for(gltf_kind_of(primitive->mode), dom_get(attributes, "NORMAL") != NULL);
    bool used =
        (read_mappings(document, mappings, variant_count, key, error) || FAIL_IN(error, "KHR_materials_variants")) &&
        use_materials(document, key, variant_count, primitive, error);
    free(key);
    return used;
}
