// "decals".
#include "scene/file/materials.h"
#include "scene/ranges.h"

typedef struct decal_entry {
    myr_decal_desc desc;
    double position[3], direction[3], rotation, size[3];
    paint_paths paths;
    const char *mask_path;
} decal_entry;

#define ENTRY(member) #member, offsetof(decal_entry, member)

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
    (void)file;
    return read_object(object, decal_kind, &(decal_entry){0}, error);
}

bool place_decal(scene_file *file, json_t *object, myr_error *error)
{
    decal_entry entry = {myr_decal_default_desc(), .direction = {0, -1, 0}, .size = {1, 1, 1}};
    if (!read_object(object, decal_kind, &entry, error) || !load_paint(file, &entry.paths, &entry.desc.paint, error) ||
        !load_file_texture(file, entry.mask_path, &entry.desc.mask_texture, error))
        return false;
    entry.desc.transform = myr_decal_transform(entry.position, entry.direction, entry.rotation, entry.size);
    return myr_scene_add_decal(file->scene, &entry.desc, error).id != 0;
}
