// "lamps" and "occlusion".
#include "scene/file/scene_file.h"
#include "scene/ranges.h"

typedef struct lamp_entry {
    myr_lamp_desc desc; // first, for lamp_fields
    json_t *positions;
    uint32_t count[3];
    double spacing[3];
    const char *model_name;
    size_t model_index;
    uint64_t total; // of its copies
} lamp_entry;

#define LAMP(member) offsetof(lamp_entry, member)

static const field copy_fields[] = {
    {"positions", LAMP(positions), .type = FIELD_JSON},
    {"count", LAMP(count), FIELD_INTEGERS, 3, 1, MYR_MAX_LAMPS},
    {"spacing", LAMP(spacing), FIELD_SCALE, 3, ANY_COORDINATE},
    {"model", LAMP(model_name), .type = FIELD_TEXT},
    {0},
};

const object_kind lamp_kind = {copy_fields, lamp_fields};
const object_kind occlusion_kind = {.own = occlusion_fields};

static bool check_keys(const json_t *object, const lamp_entry *entry, myr_error *error)
{
    if (entry->positions && json_object_get(object, "position"))
        return FAIL(error, MYR_ERROR_FORMAT, "give \"position\" or \"positions\", not both");
    if (entry->positions && !json_is_array(entry->positions))
        return FAIL(error, MYR_ERROR_FORMAT, "positions: expected a list");
    if (!json_object_get(object, "count") != !json_object_get(object, "spacing"))
        return FAIL(error, MYR_ERROR_FORMAT, "give both \"count\" and \"spacing\", or neither");
    const char *const spot_keys[] = {"direction", "inner_angle", "outer_angle"};
    for (size_t i = 0; i < COUNT_OF(spot_keys); i++)
        if (entry->desc.type != MYR_LAMP_SPOT && json_object_get(object, spot_keys[i]))
            return FAIL(error, MYR_ERROR_FORMAT, "\"%s\" needs \"type\": \"spot\"", spot_keys[i]);
    return true;
}

static bool read_entry(const scene_file *file, json_t *object, lamp_entry *entry, myr_error *error)
{
    const myr_lamp_desc usual = myr_lamp_default_desc();
    *entry = (lamp_entry){usual, .count = {1, 1, 1}};
    if (!read_object(object, lamp_kind, entry, error) || !check_keys(object, entry, error))
        return false;
    if (!json_object_get(object, "inner_angle"))
        entry->desc.inner_angle = entry->desc.outer_angle * usual.inner_angle / usual.outer_angle;
    double total = (double)entry->count[0] * entry->count[1] * entry->count[2] *
                   (double)(entry->positions ? json_array_size(entry->positions) : 1);
    entry->total = (uint64_t)MIN(total, MYR_MAX_LAMPS + 1);
    return check_lamp(&entry->desc, error) &&
           (!entry->model_name || find_model(file, entry->model_name, &entry->model_index, error));
}

// Each position is the middle of a grid.
static bool describe_copy(const lamp_entry *entry, uint32_t index, myr_lamp_desc *desc, myr_error *error)
{
    *desc = entry->desc;
    uint32_t listed = index / (entry->count[0] * entry->count[1] * entry->count[2]);
    if (entry->positions && !read_value(json_array_get(entry->positions, listed), lamp_fields, desc->position, error))
        return FAIL_IN(error, "positions[%u]", listed);
    for (uint32_t axis = 0; axis < 3; index /= entry->count[axis++])
        desc->position[axis] += (index % entry->count[axis] - (entry->count[axis] - 1) / 2.0) * entry->spacing[axis];
    return true;
}

bool read_lamp(scene_file *file, json_t *object, myr_error *error)
{
    lamp_entry entry;
    myr_lamp_desc desc;
    if (!read_entry(file, object, &entry, error) ||
        !lamps_reserve(&file->scene->lamps, entry.total, entry.desc.shadows ? entry.total : 0, error))
        return false;
    if (entry.model_name && (file->attached_lamp_count += entry.total) > MYR_MAX_LAMPS)
        return FAIL(error, MYR_ERROR_LIMIT, "at most %d lamps may be attached to models", MYR_MAX_LAMPS);
    for (uint32_t i = 0; i < entry.total; i++)
        if (!describe_copy(&entry, i, &desc, error) ||
            (!entry.model_name && !myr_scene_add_lamp(file->scene, &desc, error).id))
            return false;
    return true;
}

bool attach_lamp(scene_file *file, json_t *object, myr_error *error)
{
    lamp_entry entry;
    myr_lamp_desc desc;
    if (!read_entry(file, object, &entry, error))
        return false;
    for (uint32_t i = 0; entry.model_name && i < entry.total; i++)
        if (!describe_copy(&entry, i, &desc, error) ||
            !myr_scene_attach_lamp(file->scene, file->models.items[entry.model_index].first, &desc, error))
            return false;
    return true;
}

bool read_occlusion(scene_file *file, json_t *object, myr_error *error)
{
    myr_occlusion_desc desc = myr_occlusion_default_desc();
    if (json_is_boolean(object))
        return myr_scene_set_occlusion(file->scene, json_is_true(object) ? &desc : NULL, error);
    return read_object(object, occlusion_kind, &desc, error) && myr_scene_set_occlusion(file->scene, &desc, error);
}
