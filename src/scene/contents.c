// The names that a model or pack offers, read without building anything.
#include "import/import.h"
#include "pack/pack.h"
#include "scene/clips.h"

#include <stdio.h>

// At most one of the two is filled.
typedef struct contents {
    pack *packed;
    model imported;
} contents;

// Of the formats of models, only glTF has clips and variants.
static bool open_contents(const char *path, const myr_load_desc *desc, contents *file, myr_error *error)
{
    myr_load_desc quiet = desc ? *desc : (myr_load_desc){0};
    quiet.observer = (myr_observer){0};
    *file = (contents){0};
    if (path_has_extension(path, ".myr"))
        return (file->packed = pack_load(path, &quiet, error)) != NULL;
    return !(path_has_extension(path, ".gltf") || path_has_extension(path, ".glb")) ||
           import_model(path, &quiet, &file->imported, error);
}

static void close_contents(contents *file)
{
    pack_close(file->packed);
    model_free(&file->imported);
}

bool myr_file_clips(const char *path, const myr_load_desc *desc, myr_clip_info *clips, uint32_t capacity,
                    uint32_t *count, myr_error *error)
{
    contents file;
    if (!open_contents(path, desc, &file, error))
        return false;
    animation tables = file.packed ? file.packed->motion : model_animation(&file.imported);
    *count = list_clips(&tables, clips, capacity);
    close_contents(&file);
    return true;
}

bool myr_file_variants(const char *path, const myr_load_desc *desc, char (*names)[64], uint32_t capacity,
                       uint32_t *count, myr_error *error)
{
    contents file;
    if (!open_contents(path, desc, &file, error))
        return false;
    *count = file.packed ? file.packed->variant_count : (uint32_t)file.imported.variant_names.count;
    for (uint32_t i = 0; i < MIN(capacity, *count); i++)
        snprintf(names[i], sizeof *names, "%s",
                 file.packed ? file.packed->variant_names[i] : file.imported.variant_names.items[i]);
    close_contents(&file);
    return true;
}
