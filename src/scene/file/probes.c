// "probes" and "volumes".
#include "scene/file/scene_file.h"

static const char *const update_names[] = {"auto", "always", "lights", "manual", NULL};

// Both descriptions begin with their region.
typedef struct region_entry {
    union {
        myr_bake_region region;
        myr_probe_desc probe;
        myr_volume_desc volume;
    };
    double min[3], max[3];
} region_entry;

static const field region_fields[] = {
    {"center", offsetof(myr_bake_region, center), FIELD_NUMBERS, 3, ANY_COORDINATE},
    {"size", offsetof(myr_bake_region, size), FIELD_NUMBERS, 3, .max = MAX_REGION_LENGTH},
    {"min", offsetof(region_entry, min), FIELD_NUMBERS, 3, ANY_COORDINATE},
    {"max", offsetof(region_entry, max), FIELD_NUMBERS, 3, ANY_COORDINATE},
    {"rotation", offsetof(myr_bake_region, rotation), FIELD_NUMBERS, 1, .min = -360, .max = 360},
    {"blend", offsetof(myr_bake_region, blend), FIELD_NUMBERS, 1, .max = MAX_REGION_LENGTH},
    {"update", offsetof(myr_bake_region, update), FIELD_CHOICE, .choices = update_names},
    {0},
};

static const field probe_fields[] = {
    {"radius", offsetof(myr_probe_desc, radius), FIELD_NUMBERS, 1, .max = MAX_REGION_LENGTH},
    {"offset", offsetof(myr_probe_desc, offset), FIELD_NUMBERS, 3, ANY_COORDINATE},
    {"resolution", offsetof(myr_probe_desc, resolution), FIELD_INTEGERS, 1, LEAST_PROBE_RESOLUTION,
     MYR_MAX_PROBE_RESOLUTION},
    {"distant", offsetof(myr_probe_desc, distant), .type = FIELD_FLAG},
    {0},
};

static const field volume_fields[] = {
    {"spacing", offsetof(myr_volume_desc, spacing), FIELD_NUMBERS, 1, .max = MAX_REGION_LENGTH},
    {"rays", offsetof(myr_volume_desc, rays), FIELD_INTEGERS, 1, LEAST_NODE_RAYS, MYR_MAX_NODE_RAYS},
    {0},
};

const object_kind probe_kind = {probe_fields, region_fields};
const object_kind volume_kind = {volume_fields, region_fields};

static bool read_region(json_t *object, object_kind kind, region_entry *entry, myr_error *error)
{
    if (!read_object(object, kind, entry, error))
        return false;
    bool has_min = json_object_get(object, "min"), has_max = json_object_get(object, "max");
    bool has_center = json_object_get(object, "center");
    bool has_size = json_object_get(object, "size") || json_object_get(object, "radius");
    if (!has_min && !has_max)
        return has_size || (!has_center && entry->region.rotation == 0) ||
               FAIL(error, MYR_ERROR_FORMAT, "a \"center\" or a \"rotation\" needs a \"size\"");
    if (!has_min || !has_max || has_center || has_size)
        return FAIL(error, MYR_ERROR_FORMAT, "give \"min\" and \"max\", or \"center\" and \"size\"");
    box bounds = {dvec3_load(entry->min), dvec3_load(entry->max)};
    dvec3 size = box_size(bounds);
    dvec3_store(entry->region.center, box_center(bounds));
    dvec3_store(entry->region.size, size);
    return MIN(size.x, MIN(size.y, size.z)) > 0 ||
           FAIL(error, MYR_ERROR_FORMAT, "\"min\" must be below \"max\" on every axis");
}

bool read_probe(scene_file *file, json_t *object, myr_error *error)
{
    region_entry entry = {.probe = myr_probe_default_desc()};
    return read_region(object, probe_kind, &entry, error) && myr_scene_add_probe(file->scene, &entry.probe, error).id;
}

bool read_volume(scene_file *file, json_t *object, myr_error *error)
{
    region_entry entry = {.volume = myr_volume_default_desc()};
    return read_region(object, volume_kind, &entry, error) &&
           myr_scene_add_volume(file->scene, &entry.volume, error).id;
}
