// Adding models to a scene, and keeping their slots.
#include "import/bounds.h"
#include "import/import.h"
#include "import/memory_mesh.h"
#include "scene/state.h"

#include <string.h>

// `sign` is 1 or -1.
static void add_to_totals(myr_info *totals, const myr_info *info, int sign)
{
    totals->triangles += sign * info->triangles;
    totals->points += sign * info->points;
    totals->lines += sign * info->lines;
    totals->meshes += sign * info->meshes;
    totals->materials += sign * info->materials;
    totals->textures += sign * info->textures;
    totals->cameras += sign * info->cameras;
    totals->clips += sign * info->clips;
    totals->variants += sign * info->variants;
}

static bool reserve_model(myr_scene *scene, const pack *source, myr_error *error)
{
    size_t count = scene->models.count + 1;
    if (MAX(scene->influence_runs.length + source->motion.influence_count,
            scene->delta_runs.length + source->motion.delta_count) >= NO_INDEX)
        return FAIL(error, MYR_ERROR_LIMIT, "the scene's skins or morph targets have more than 2^32 vertices");
    return ARRAY_RESERVE(scene->models, count, error) && ARRAY_RESERVE(scene->packs, count, error) &&
           ARRAY_RESERVE(scene->slots, count, error) &&
           ARRAY_RESERVE(scene->instances.mesh_bounds, scene->mesh_runs.length + source->mesh_count, error);
}

// Records a model for which room has been reserved.
static myr_model record_model(myr_scene *scene, myr_info info, const pack *source, shared_pack *shared)
{
    myr_model added = {scene->free_model};
    if (added.id) {
        added.generation = scene->models.items[added.id - 1].generation;
        scene->free_model = scene->models.items[added.id - 1].next_free;
    } else {
        scene->packs.count = scene->slots.count = ++scene->models.count;
        added.id = (uint32_t)scene->models.count;
    }
    const model_slot slot = {shared, ++scene->asset_revision, (uint32_t)run_take(&scene->mesh_runs, source->mesh_count),
                             (uint32_t)run_take(&scene->influence_runs, source->motion.influence_count),
                             (uint32_t)run_take(&scene->delta_runs, source->motion.delta_count)};
    scene->models.items[added.id - 1] =
        (scene_model){info, .fittings = find_lamp_fittings(source), .generation = added.generation};
    scene->packs.items[added.id - 1] = source;
    scene->slots.items[added.id - 1] = slot;
    scene->instances.mesh_bounds.count = scene->mesh_runs.length;
    for (uint32_t i = 0; i < source->mesh_count; i++)
        scene->instances.mesh_bounds.items[slot.first_mesh + i] =
            box_around(source->meshes[i].center, source->meshes[i].extent);
    add_to_totals(&scene->totals, &info, 1);
    return added;
}

void scene_free_model_slot(myr_scene *scene, myr_model handle)
{
    scene_model *freed = &scene->models.items[handle.id - 1];
    model_slot *slot = &scene->slots.items[handle.id - 1];
    const pack *source = scene->packs.items[handle.id - 1];
    add_to_totals(&scene->totals, &freed->info, -1);
    run_give_back(&scene->mesh_runs, slot->first_mesh, source->mesh_count);
    run_give_back(&scene->influence_runs, slot->first_influence, source->motion.influence_count);
    run_give_back(&scene->delta_runs, slot->first_delta, source->motion.delta_count);
    shared_pack_release(slot->shared);
    scene->packs.items[handle.id - 1] = &empty_pack;
    *slot = (model_slot){.revision = ++scene->asset_revision};
    *freed = (scene_model){.generation = handle.generation + 1, .next_free = scene->free_model, .is_free = true};
    scene->free_model = handle.id;
}

static myr_info describe_pack(const pack *opened)
{
    myr_info info = {.instances = opened->placement_count,
                     .meshes = opened->mesh_count,
                     .materials = opened->material_count,
                     .textures = opened->source_image_count,
                     .cameras = opened->camera_count,
                     .clips = opened->motion.clip_count,
                     .variants = opened->variant_count};
    for (uint32_t i = 0; i < opened->mesh_count; i++) {
        info.triangles += opened->meshes[i].triangle_count;
        info.points += opened->meshes[i].point_count;
        info.lines += opened->meshes[i].line_count;
    }
    for (uint32_t i = 0; i < opened->placement_count; i++)
        info.instanced_triangles += opened->meshes[opened->placements[i].mesh].triangle_count;
    info_set_bounds(&info, opened->bounds);
    return info;
}

static bool describe_model(const model *source, uint32_t threads, myr_info *info, myr_error *error)
{
    box bounds;
    if (!model_bounds(source, threads, &bounds, error))
        return false;
    *info = (myr_info){.instances = source->placements.count,
                       .meshes = (uint32_t)source->meshes.count,
                       .materials = (uint32_t)source->materials.count,
                       .textures = (uint32_t)source->images.count,
                       .cameras = (uint32_t)source->cameras.count,
                       .clips = (uint32_t)source->clips.count,
                       .variants = (uint32_t)source->variant_names.count};
    for (size_t i = 0; i < source->meshes.count; i++) {
        const mesh *shape = &source->meshes.items[i];
        info->triangles += shape->triangle_count;
        info->points += mesh_point_count(shape);
        info->lines += shape->line_count;
    }
    for (size_t i = 0; i < source->placements.count; i++)
        info->instanced_triangles += source->meshes.items[source->placements.items[i].mesh].triangle_count;
    info_set_bounds(info, bounds);
    return true;
}

myr_model scene_add_pack(myr_scene *scene, pack *opened, myr_error *error)
{
    shared_pack *shared = opened ? shared_pack_create(opened, error) : NULL;
    if (shared && (opened->placement_count > 0 || FAIL(error, MYR_ERROR_FORMAT, "%s: no triangles", opened->name)) &&
        reserve_model(scene, opened, error))
        return record_model(scene, describe_pack(opened), opened, shared);
    shared_pack_release(shared);
    return (myr_model){0};
}

myr_model scene_add_model(myr_scene *scene, model *source, const char *name, myr_error *error)
{
    if (!scene->count_only)
        return scene_add_pack(scene, pack_from_model(source, name, &scene->desc, error), error);
    myr_info info;
    bool ok = describe_model(source, scene->desc.threads, &info, error) && reserve_model(scene, &empty_pack, error);
    model_free(source);
    return ok ? record_model(scene, info, &empty_pack, NULL) : (myr_model){0};
}

bool scene_import_model(const myr_scene *scene, const char *path, model *result, myr_error *error)
{
    if (!import_model(path, &scene->desc, result, error))
        return false;
    for (size_t i = 0; i < result->warnings.count; i++)
        report_warning(&scene->desc.observer, "%s: %s", path, result->warnings.items[i]);
    return true;
}

myr_model myr_scene_load_model(myr_scene *scene, const char *path, myr_error *error)
{
    if (!scene->count_only || path_has_extension(path, ".myr")) {
        pack *opened = pack_load(path, &scene->desc, error);
        // Counting reads no pages, so it would pass a damaged pack.
        if (!opened || !scene->count_only || pack_check_pages(opened, error))
            return scene_add_pack(scene, opened, error);
        pack_close(opened);
        return (myr_model){0};
    }
    model source;
    return scene_import_model(scene, path, &source, error) ? scene_add_model(scene, &source, path, error)
                                                           : (myr_model){0};
}

myr_model myr_scene_add_mesh(myr_scene *scene, const myr_mesh_desc *mesh_desc, myr_error *error)
{
    model source = {0};
    if (model_from_mesh_desc(&source, mesh_desc, scene->desc.threads, error) &&
        mesh_finish(source.meshes.items, scene->desc.threads, error))
        return scene_add_model(scene, &source, "mesh", error);
    model_free(&source);
    return (myr_model){0};
}
