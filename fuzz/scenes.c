// Scene files. All are read and checked; those that ask for little are loaded too.
#include "scene/file/scene_file.h"
#include "targets.h"

// More than this is within the limits, and rightly slow.
enum { MAX_TRIANGLES = 2000, MAX_PLACED = 200, MAX_TEXTURE_SIDE = 64 };

static bool asks_for_little(const scene_file *file)
{
    double triangles = 0;
    for (const model_entry *entry = file->models.items; entry != file->models.items + file->models.count; entry++)
        triangles += entry->path ? 0 : (double)entry->plan.triangles * tile_count(entry);
    for (void *entry = json_object_iter(file->textures); entry; entry = json_object_iter_next(file->textures, entry)) {
        const json_t *side = json_object_get(json_object_iter_value(entry), "size");
        if (!side || json_number_value(side) > MAX_TEXTURE_SIDE)
            return false;
    }
    return triangles <= MAX_TRIANGLES && file->placed_count <= MAX_PLACED;
}

bool fuzz_scene(const char *path, bytes input, myr_error *error)
{
    myr_scene *scene = myr_scene_create(&fuzz_load_desc, error);
    REQUIRE(scene);
    scene->count_only = input.size % 2 == 1; // as `info` does, which builds nothing and so runs sooner
    scene_file file;
    bool ok = scene_file_read(&file, scene, path, error);
    ok = ok && (!asks_for_little(&file) || scene_file_fill(&file, error));
    if (ok && !scene->count_only)
        myr_scene_camera(scene, 1, 0.3);
    scene_file_close(&file);
    myr_scene_destroy(scene);
    return ok;
}
