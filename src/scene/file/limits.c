// Limits on what a file asks for in all. Each is checked before the work that it bounds.
#include "scene/file/scene_file.h"

enum { MAX_MODELS = 1 << 16, MAX_ENTRIES = 1 << 16 };

#define MAX_TRIANGLES_IN_ALL 1e10

bool check_entry_counts(const json_t *document, myr_error *error)
{
    static const char *const keys[] = {"models", "textures", "scatters", "materials", "decals"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const json_t *entries = json_object_get(document, keys[i]);
        if (json_array_size(entries) + json_object_size(entries) > MAX_ENTRIES)
            return FAIL(error, MYR_ERROR_LIMIT, "%s: there may be at most %d", keys[i], MAX_ENTRIES);
    }
    return true;
}

bool check_model_totals(const scene_file *file, myr_error *error)
{
    double tiles = 0, triangles = 0;
    for (size_t i = 0; i < file->models.count; i++) {
        const model_entry *entry = &file->models.items[i];
        tiles += tile_count(entry);
        triangles += (double)tile_count(entry) * entry->plan.triangles;
    }
    if (tiles > MAX_MODELS)
        return FAIL(error, MYR_ERROR_LIMIT, "models: there may be at most %d, with each tile as one", MAX_MODELS);
    return triangles <= MAX_TRIANGLES_IN_ALL ||
           FAIL(error, MYR_ERROR_LIMIT, "models: they would generate %.0f triangles, and the limit is %.0f", triangles,
                MAX_TRIANGLES_IN_ALL);
}

// Until a model is loaded, each tile is known to have at least one.
static double mesh_count(const scene_file *file, size_t model_index)
{
    const model_entry *entry = &file->models.items[model_index];
    return tile_count(entry) * (double)MAX(myr_model_info(file->scene, entry->first).instances, 1);
}

static double meshes_in_grids(const scene_file *file, const grid_entry *grids, size_t count)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += mesh_count(file, grids[i].model_index) * grids[i].count[0] * grids[i].count[1] * grids[i].count[2];
    return total;
}

bool check_placed_meshes(const scene_file *file, myr_error *error)
{
    double total = meshes_in_grids(file, file->instances.items, file->instances.count) +
                   meshes_in_grids(file, file->grids.items, file->grids.count);
    // A scatter picks among its models evenly.
    for (size_t i = 0; i < file->scatters.count; i++) {
        const scatter_entry *scatter = &file->scatters.items[i];
        double sum = 0;
        for (size_t listed = 0; listed < scatter->models.count; listed++)
            sum += mesh_count(file, scatter->models.indices[listed]);
        total += sum / (double)scatter->models.count * scatter->count;
    }
    return total <= MYR_MAX_INSTANCES ||
           FAIL(error, MYR_ERROR_LIMIT, "it places %.0f meshes, and a scene holds at most %d", total,
                MYR_MAX_INSTANCES);
}
