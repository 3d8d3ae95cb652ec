// A scene's life and its instances.
#include "scene/drawable.h"
#include "scene/state.h"

#include <stdio.h>
#include <string.h>

myr_scene *myr_scene_create(const myr_load_desc *desc, myr_error *error)
{
    myr_scene *scene;
    if (!ALLOCATE(scene, 1, error))
        return NULL;
    scene->instances = EMPTY_INSTANCE_SET;
    scene->bounds = EMPTY_BOX;
    myr_scene_set_wind(scene, NULL, error);
    if (desc)
        scene->desc = *desc;
    if (!scene->desc.cache_dir)
        return scene;
    if (snprintf(scene->cache_dir, sizeof scene->cache_dir, "%s", scene->desc.cache_dir) < PATH_MAX) {
        scene->desc.cache_dir = scene->cache_dir;
        return scene;
    }
    error_set(error, MYR_ERROR_LIMIT, "%.200s: the path is too long", scene->desc.cache_dir);
    free(scene);
    return NULL;
}

void myr_scene_destroy(myr_scene *scene)
{
    if (!scene)
        return;
    for (size_t i = 0; i < scene->slots.count; i++)
        shared_pack_release(scene->slots.items[i].shared);
    players_free(scene);
    instances_free(&scene->instances);
    run_pool_free(&scene->mesh_runs);
    run_pool_free(&scene->influence_runs);
    run_pool_free(&scene->delta_runs);
    free(scene->slots.items);
    free((void *)scene->packs.items);
    free(scene->models.items);
    free(scene->camera_keys.items);
    free(scene->lights.environment.pixels);
    free(scene->model_lamps.items.items);
    scene_lamps_free(&scene->lamps);
    scene_materials_free(&scene->materials);
    scene_decals_free(&scene->decals);
    scene_particles_free(&scene->particles);
    scene_probes_free(&scene->probes);
    scene_effects_free(&scene->effects);
    free(scene);
}

const pack *scene_pack_of(const myr_scene *scene, myr_model handle)
{
    const scene_model *found =
        handle.id > 0 && handle.id <= scene->models.count ? &scene->models.items[handle.id - 1] : NULL;
    return found && !found->is_free && found->generation == handle.generation ? scene->packs.items[handle.id - 1]
                                                                              : NULL;
}

bool scene_check_model(const myr_scene *scene, myr_model handle, myr_error *error)
{
    return scene_pack_of(scene, handle) ||
           FAIL(error, MYR_ERROR_ARGUMENT, "the scene has no model %u, or it was removed", handle.id);
}

bool scene_reserve_instances(myr_scene *scene, myr_model handle, uint64_t count, myr_error *error)
{
    if (!scene_check_model(scene, handle, error))
        return false;
    uint64_t parts = scene->models.items[handle.id - 1].info.instances;
    if (count > MYR_MAX_INSTANCES || scene->totals.instances + count * parts > MYR_MAX_INSTANCES)
        return FAIL(error, MYR_ERROR_LIMIT, "a scene holds at most %d placed meshes", MYR_MAX_INSTANCES);
    if (!lamps_reserve_carriers(&scene->lamps, handle, count, error))
        return false;
    return scene->count_only || (instances_reserve(&scene->instances, count * parts, error) &&
                                 players_reserve(scene, handle.id, count, error));
}

static void tally_instance(myr_scene *scene, const myr_info *info, const myr_transform *transform)
{
    scene->totals.instances += info->instances;
    scene->totals.instanced_triangles += info->instanced_triangles;
    if (!transform)
        scene->bounds = box_union(scene->bounds, info_bounds(info));
    else if (transform_max_scale(transform) > 0)
        scene->bounds = box_union(scene->bounds, transform_box(transform, info_bounds(info)));
}

myr_instance myr_scene_add_instance(myr_scene *scene, myr_model model_handle, const myr_transform *transform,
                                    myr_error *error)
{
    if (!check_transform(transform, error) || !scene_reserve_instances(scene, model_handle, 1, error))
        return (myr_instance){0};
    const myr_info *info = &scene->models.items[model_handle.id - 1].info;
    tally_instance(scene, info, transform);
    if (scene->count_only)
        return (myr_instance){.id = NO_INDEX};
    uint32_t first = instances_append(&scene->instances, NO_INDEX);
    for (uint64_t i = 1; i < info->instances; i++)
        first = instances_append(&scene->instances, first);
    scene->instances.parts.items[first].model_id = model_handle.id;
    players_add_instance(scene, first, transform ? transform : &IDENTITY_TRANSFORM);
    myr_instance added = {first + 1, scene->instances.parts.items[first].generation};
    lamps_add_carrier(&scene->lamps, model_handle, added, transform);
    return added;
}

bool scene_check_instance(const myr_scene *scene, myr_instance instance, myr_error *error)
{
    const instance_set *set = &scene->instances;
    const part *first = instance.id > 0 && instance.id <= set->parts.count ? &set->parts.items[instance.id - 1] : NULL;
    return (first && first->model_id && first->generation == instance.generation) ||
           FAIL(error, MYR_ERROR_ARGUMENT, "the instance was removed, or is not of this scene");
}

bool myr_scene_move_instance(myr_scene *scene, myr_instance instance, const myr_transform *transform, myr_error *error)
{
    if (!scene_check_instance(scene, instance, error) || !check_transform(transform, error) ||
        !players_move_instance(scene, instance.id - 1, transform ? transform : &IDENTITY_TRANSFORM, error))
        return false;
    lamps_move_carrier(&scene->lamps, instance, transform);
    scene->bounds_are_stale = true;
    return true;
}

bool myr_scene_remove_instance(myr_scene *scene, myr_instance instance, myr_error *error)
{
    if (!scene_check_instance(scene, instance, error))
        return false;
    instance_set *set = &scene->instances;
    const myr_info *info = &scene->models.items[set->parts.items[instance.id - 1].model_id - 1].info;
    scene->totals.instances -= info->instances;
    scene->totals.instanced_triangles -= info->instanced_triangles;
    scene->bounds_are_stale = true;
    lamps_remove_carrier(&scene->lamps, instance);
    players_remove_instance(scene, instance.id - 1);
    for (uint32_t index = instance.id - 1, next; index != NO_INDEX; index = next) {
        next = set->parts.items[index].next;
        instances_remove(set, index);
    }
    return true;
}

myr_info myr_scene_info(const myr_scene *scene)
{
    myr_info info = scene->totals;
    box bounds = scene->bounds_are_stale ? instances_measure(&scene->instances) : scene->bounds;
    bounds = box_union(bounds, particle_bounds(&scene->particles));
    if (!box_is_empty(bounds))
        info_set_bounds(&info, bounds);
    info.emitters = (uint32_t)scene->particles.emitters.count;
    info.particles = (uint64_t)particle_slots(&scene->particles);
    info.cameras = MAX(info.cameras, (uint32_t)(scene->camera_keys.count > 0));
    return info;
}

myr_info myr_model_info(const myr_scene *scene, myr_model model_handle)
{
    return scene_pack_of(scene, model_handle) ? scene->models.items[model_handle.id - 1].info : (myr_info){0};
}

// Shadow maps are laid out by these bounds. Those of the cells follow the poses so far, which would make shadow edges
// crawl, and a frame depend on the frames before it. The margin is for what the sweep's samples miss.
static box steady_bounds(const myr_scene *scene)
{
    if (!scene->is_posed || scene->bounds_are_stale || box_is_empty(scene->bounds))
        return scene->instances.bounds;
    dvec3 size = box_size(scene->bounds);
    double rounding = dvec3_length(size) * 1e-4;
    dvec3 margin = dvec3_add(dvec3_scale(size, 1.0 / 16), (dvec3){rounding, rounding, rounding});
    return box_union(scene->instances.bounds,
                     (box){dvec3_sub(scene->bounds.min, margin), dvec3_add(scene->bounds.max, margin)});
}

bool scene_prepare(myr_scene *scene, drawable_scene *drawable, myr_error *error)
{
    const instance_set *set = &scene->instances;
    if (!instances_update(&scene->instances, scene->desc.threads, error) || !model_lamps_update(scene, error))
        return false;
    *drawable = (drawable_scene){.source = scene,
                                 .models = scene->packs.items,
                                 .model_slots = scene->slots.items,
                                 .asset_revision = scene->asset_revision,
                                 .model_count = (uint32_t)scene->packs.count,
                                 .origin = set->origin,
                                 .bounds = steady_bounds(scene),
                                 .instances = set->slots.items,
                                 .cells = set->cells.items,
                                 .cell_count = (uint32_t)set->cells.count,
                                 .cell_revisions = set->cell_revisions.items,
                                 .revision = set->revision,
                                 .cell_revision = set->cell_revision,
                                 .changes = &set->changes,
                                 .cast = &set->cast,
                                 .seconds = scene->seconds,
                                 .wind = scene->wind,
                                 .viewer = scene->viewer,
                                 .model_lamps = &scene->model_lamps,
                                 .lights = &scene->lights,
                                 .lamps = &scene->lamps,
                                 .materials = &scene->materials,
                                 .decals = &scene->decals,
                                 .particles = &scene->particles,
                                 .probes = &scene->probes,
                                 .sky = &scene->sky,
                                 .effects = &scene->effects};
    return true;
}
