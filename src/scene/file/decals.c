// "decals".
#include "scene/file/materials.h"

typedef struct decal_entry {
    myr_decal_desc desc;
    double position[3], direction[3], rotation, size[3];
    paint_paths paths;
    const char *mask_path;
} decal_entry;

#define DECAL(member) #member, offsetof(myr_decal_desc, member)
#define ENTRY(member) #member, offsetof(decal_entry, member)

static const field decal_fields[] = {
    PAINT_FIELDS(myr_decal_desc),
    {DECAL(emissive), FIELD_NUMBERS, 3, .max = 1e12},
    {DECAL(taper), FIELD_SCALE, 2, .max = 1000},
    {DECAL(area), FIELD_NUMBERS, 4, .max = 1},
    {DECAL(opacity), FIELD_NUMBERS, 1, .max = 1},
    {DECAL(color_opacity), FIELD_NUMBERS, 1, .max = 1},
    {DECAL(normal_opacity), FIELD_NUMBERS, 1, .max = 1},
    {DECAL(finish_opacity), FIELD_NUMBERS, 1, .max = 1},
    {DECAL(flatten), FIELD_NUMBERS, 1, .max = 1},
    {DECAL(angle_fade), FIELD_NUMBERS, 2, .max = 180},
    {DECAL(depth_fade), FIELD_NUMBERS, 1, .max = 0.5},
    {DECAL(order), FIELD_INTEGERS, 1, .max = UINT32_MAX},
    {0},
};

static const field entry_fields[] = {
    {ENTRY(position), FIELD_NUMBERS, 3, ANY_COORDINATE},
    {ENTRY(direction), FIELD_NUMBERS, 3, ANY_COORDINATE},
    {ENTRY(rotation), FIELD_NUMBERS, 1, ANY_COORDINATE},
    {ENTRY(size), FIELD_SCALE, 3, SMALLEST_SIZE, MAX_COORDINATE},
    PAINT_PATH_FIELDS(decal_entry),
    {"mask_texture", offsetof(decal_entry, mask_path), .type = FIELD_TEXT},
    {0},
};

const object_kind decal_kind = {entry_fields, decal_fields};

bool read_decal(scene_file *file, json_t *object, myr_error *error)
{
    decal_entry entry = {myr_decal_default_desc(), .direction = {0, -1, 0}, .size = {1, 1, 1}};
    if (!read_object(object, decal_kind, &entry, error) || !load_paint(file, &entry.paths, &entry.desc.paint, error) ||
        !load_file_texture(file, entry.mask_path, &entry.desc.mask_texture, error))
        return false;
    entry.desc.transform = myr_decal_transform(entry.position, entry.direction, entry.rotation, entry.size);
    return myr_scene_add_decal(file->scene, &entry.desc, error).id != 0;
}
