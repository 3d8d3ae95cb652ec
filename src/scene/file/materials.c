// "materials": changes to the materials of models. Keys that are absent keep what the model has.
#include "scene/file/materials.h"

#include "scene/ranges.h"

typedef struct material_entry {
    myr_material_desc desc;
    const char *variant;
    json_t *model_names, *which, *textures, *layers, *masks;
} material_entry;

typedef struct map_entry {
    myr_texture_map map;
    const char *path;
} map_entry;

typedef struct layer_entry {
    myr_layer_desc desc;
    paint_paths paths;
    const char *height_path;
} layer_entry;

static const field material_entry_fields[] = {
    {"model", offsetof(material_entry, model_names), FIELD_JSON, .required = true},
    {"material", offsetof(material_entry, which), .type = FIELD_JSON},
    {"variant", offsetof(material_entry, variant), .type = FIELD_TEXT},
    {"textures", offsetof(material_entry, textures), .type = FIELD_JSON},
    {"layers", offsetof(material_entry, layers), .type = FIELD_JSON},
    {"masks", offsetof(material_entry, masks), .type = FIELD_JSON},
    {0},
};

static const field map_entry_fields[] = {{"path", offsetof(map_entry, path), .type = FIELD_TEXT}, {0}};

static const field layer_entry_fields[] = {
    PAINT_PATH_FIELDS(layer_entry),
    {"height_texture", offsetof(layer_entry, height_path), .type = FIELD_TEXT},
    {0},
};

const object_kind material_kind = {material_entry_fields, material_fields};
const object_kind textures_kind = {.own = texture_use_fields};
const object_kind texture_map_kind = {map_entry_fields, texture_map_fields};
const object_kind layer_kind = {layer_entry_fields, layer_fields};

bool load_paint(scene_file *file, const paint_paths *paths, myr_paint *paint, myr_error *error)
{
    return load_file_texture(file, paths->color, &paint->color_texture, error) &&
           load_file_texture(file, paths->metallic_roughness, &paint->metallic_roughness_texture, error) &&
           load_file_texture(file, paths->normal, &paint->normal_texture, error);
}

// A path, an object, or null for no texture.
static bool read_map(scene_file *file, json_t *value, myr_texture_map *map, myr_error *error)
{
    map_entry entry = {*map, json_string_value(value)};
    if (json_is_null(value))
        entry.map.texture = (myr_texture){0};
    else if (!entry.path && !read_object(value, texture_map_kind, &entry, error))
        return false;
    *map = entry.map;
    return load_file_texture(file, entry.path, &map->texture, error);
}

static bool read_maps(scene_file *file, json_t *object, myr_material_desc *desc, myr_error *error)
{
    json_t *values[MYR_TEXTURE_USE_COUNT] = {0};
    if (object && !read_object(object, textures_kind, (void *)values, error))
        return FAIL_IN(error, "textures");
    for (int use = 0; use < MYR_TEXTURE_USE_COUNT; use++)
        if (values[use] && !read_map(file, values[use], &desc->textures[use], error))
            return FAIL_IN(error, "textures.%s", texture_use_fields[use].name);
    return true;
}

static bool read_layers(scene_file *file, const json_t *list, myr_material_desc *desc, myr_error *error)
{
    if (!list)
        return true;
    if (!json_is_array(list) || json_array_size(list) > MYR_MAX_LAYERS)
        return FAIL(error, MYR_ERROR_FORMAT, "layers: expected a list of at most %d", MYR_MAX_LAYERS);
    desc->layer_count = (uint32_t)json_array_size(list);
    for (uint32_t i = 0; i < desc->layer_count; i++) {
        layer_entry entry = {myr_layer_default_desc()};
        if (!read_object(json_array_get(list, i), layer_kind, &entry, error) ||
            !load_paint(file, &entry.paths, &entry.desc.paint, error) ||
            !load_file_texture(file, entry.height_path, &entry.desc.height_texture, error))
            return FAIL_IN(error, "layers[%u]", i);
        desc->layers[i] = entry.desc;
    }
    return true;
}

// One that is left out shows none of its layers.
static bool load_mask(scene_file *file, const char *path, myr_texture *mask, myr_error *error)
{
    if (!load_file_texture(file, path, mask, error))
        return false;
    if (!path || mask->id || !file->is_checked)
        return true;
    if (!file->blank_mask.id)
        file->blank_mask = myr_scene_add_texture(file->scene, &(myr_image){1, 1, (uint8_t[4]){0}}, error);
    return (*mask = file->blank_mask).id != 0;
}

static bool read_masks(scene_file *file, json_t *list, myr_material_desc *desc, myr_error *error)
{
    const char *paths[2] = {0};
    if (list && json_unpack(list, json_array_size(list) == 1 ? "[s!]" : "[ss!]", &paths[0], &paths[1]) != 0)
        return FAIL(error, MYR_ERROR_FORMAT, "masks: expected a list of one or two paths");
    return (load_mask(file, paths[0], &desc->masks[0], error) && load_mask(file, paths[1], &desc->masks[1], error)) ||
           FAIL_IN(error, "masks");
}

// Lays the object over `entry->desc`.
static bool read_entry(scene_file *file, json_t *object, material_entry *entry, myr_error *error)
{
    return read_object(object, material_kind, entry, error) && read_maps(file, entry->textures, &entry->desc, error) &&
           read_layers(file, entry->layers, &entry->desc, error) && read_masks(file, entry->masks, &entry->desc, error);
}

bool read_material(scene_file *file, json_t *object, myr_error *error)
{
    material_entry entry = {myr_material_default_desc()};
    model_list owners;
    if (!read_entry(file, object, &entry, error) || !find_models(file, entry.model_names, &owners, error))
        return false;
    double number = json_number_value(entry.which);
    return !entry.which || json_is_string(entry.which) ||
           (json_is_number(entry.which) && number >= 0 && number < UINT32_MAX && number == floor(number)) ||
           FAIL(error, MYR_ERROR_FORMAT, "material: expected a name or an index");
}

static bool change_material(scene_file *file, json_t *object, myr_model handle, uint32_t index, myr_error *error)
{
    material_entry entry = {0};
    return myr_model_get_material(file->scene, handle, index, &entry.desc, error) &&
           read_entry(file, object, &entry, error) &&
           myr_model_set_material(file->scene, handle, index, &entry.desc, error);
}

static bool change_model(scene_file *file, json_t *object, const material_entry *entry, myr_model handle,
                         myr_error *error)
{
    if (entry->variant && !myr_model_set_variant(file->scene, handle, entry->variant, error))
        return false;
    if (json_is_number(entry->which))
        return change_material(file, object, handle, (uint32_t)json_number_value(entry->which), error);
    const char *wanted = json_string_value(entry->which), *name;
    uint32_t index = 0;
    if (wanted && !myr_model_find_material(file->scene, handle, wanted, &index, error))
        return false;
    for (; (name = myr_model_material_name(file->scene, handle, index)); index++)
        if ((!wanted || strcmp(name, wanted) == 0) && !change_material(file, object, handle, index, error))
            return false;
    return true;
}

bool apply_material(scene_file *file, json_t *object, myr_error *error)
{
    material_entry entry = {0};
    model_list owners;
    if (!read_object(object, material_kind, &entry, error) || !find_models(file, entry.model_names, &owners, error))
        return false;
    for (size_t listed = 0; !file->scene->count_only && listed < owners.count; listed++) {
        const model_entry *owner = &file->models.items[owners.indices[listed]];
        for (uint32_t i = 0; i < tile_count(owner); i++)
            if (!change_model(file, object, &entry, (myr_model){owner->first.id + i}, error))
                return false;
    }
    return true;
}
