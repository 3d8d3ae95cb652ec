// A scene's life and its instances.
#include "scene/drawable.h"
#include "scene/state.h"

#include <stdio.h>
#include <string.h>

#define MAX_TRANSFORM_VALUE 1e15 // shaders square these in single precision

enum { SWEEP_STEPS = 64 };

myr_scene *myr_scene_create(const myr_load_desc *desc, myr_error *error)
{
    myr_scene *scene;
    if (!ALLOCATE(scene, 1, error))
        return NULL;
    scene->instances = EMPTY_INSTANCE_SET;
    scene->bounds = EMPTY_BOX;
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
    for (size_t i = 0; i < scene->packs.count; i++)
        pack_close(scene->packs.items[i]);
    for (size_t i = 0; i < scene->models.count; i++)
        free(scene->models.items[i].poses);
    free(scene->transforms.items);
    instances_free(&scene->instances);
    free(scene->packs.items);
    free(scene->models.items);
    free(scene->camera_keys.items);
    free(scene->lights.environment.pixels);
    scene_lamps_free(&scene->lamps);
    scene_materials_free(&scene->materials);
    scene_decals_free(&scene->decals);
    scene_probes_free(&scene->probes);
    scene_sky_free(&scene->sky);
    scene_effects_free(&scene->effects);
    free(scene);
}

static bool is_model(const myr_scene *scene, myr_model handle)
{
    return handle.id > 0 && handle.id <= scene->models.count;
}

static bool is_animated(const myr_scene *scene, uint32_t model_id)
{
    return scene->packs.items[model_id - 1]->motion.attachment_count > 0;
}

bool scene_reserve_instances(myr_scene *scene, myr_model handle, uint64_t count, myr_error *error)
{
    if (!is_model(scene, handle))
        return FAIL(error, MYR_ERROR_ARGUMENT, "the scene has no model %u", handle.id);
    uint64_t parts = scene->models.items[handle.id - 1].info.instances;
    if (count > MYR_MAX_INSTANCES || scene->totals.instances + count * parts > MYR_MAX_INSTANCES)
        return FAIL(error, MYR_ERROR_LIMIT, "a scene holds at most %d placed meshes", MYR_MAX_INSTANCES);
    return scene->count_only ||
           (instances_reserve(&scene->instances, count * parts, error) &&
            (!is_animated(scene, handle.id) ||
             ARRAY_RESERVE(scene->transforms, scene->instances.parts.count + count * parts, error)));
}

static bool check_transform(const myr_transform *transform, myr_error *error)
{
    for (int i = 0; transform && i < 12; i++) {
        double value = transform->rows[i / 4][i % 4];
        if (!isfinite(value))
            return FAIL(error, MYR_ERROR_ARGUMENT, "the transform holds a number that is not finite");
        if (fabs(value) > MAX_TRANSFORM_VALUE)
            return FAIL(error, MYR_ERROR_LIMIT, "the transform holds a number past the limit of 1e15");
    }
    return true;
}

static myr_transform posed_placement(const pack *source, const placement *placed, const node_pose *poses)
{
    if (!poses || !placed->attachment)
        return placed->transform;
    const attachment *hold = &source->motion.attachments[placed->attachment - 1];
    return transform_multiply(&poses[hold->node].transform, &hold->transform);
}

static void place_parts(myr_scene *scene, uint32_t first_part, const myr_transform *transform, bool only_moving)
{
    instance_set *set = &scene->instances;
    uint32_t model_id = set->parts.items[first_part].model_id;
    const scene_model *owner = &scene->models.items[model_id - 1];
    const pack *source = scene->packs.items[model_id - 1];
    const placement *at = source->placements;
    if (is_animated(scene, model_id) && !only_moving)
        scene->transforms.items[first_part] = transform ? *transform : IDENTITY_TRANSFORM;
    for (uint32_t index = first_part; index != NO_INDEX; index = set->parts.items[index].next, at++) {
        if (only_moving && !at->attachment)
            continue;
        myr_transform placed = posed_placement(source, at, owner->poses);
        placed = transform ? transform_multiply(transform, &placed) : placed;
        instances_place(set, index, owner->first_mesh + at->mesh, &placed);
    }
}

// Sampled, so a quick excursion may be missed. It only frames the scene; culling has each pose's own bounds.
static box sweep_model(const pack *source, const box *mesh_bounds, node_pose *scratch)
{
    box swept = source->bounds;
    for (int step = 0; step <= SWEEP_STEPS; step++) {
        animation_pose(&source->motion, animation_seconds(&source->motion) * step / SWEEP_STEPS, scratch);
        for (const placement *at = source->placements; at < source->placements + source->placement_count; at++)
            if (at->attachment) {
                myr_transform placed = posed_placement(source, at, scratch);
                swept = box_union(swept, transform_box(&placed, mesh_bounds[at->mesh]));
            }
    }
    return swept;
}

static bool pose_model(myr_scene *scene, uint32_t model_id, double seconds, myr_error *error)
{
    const pack *source = scene->packs.items[model_id - 1];
    scene_model *owner = &scene->models.items[model_id - 1];
    if (!owner->poses) {
        if (!ALLOCATE(owner->poses, source->motion.node_count, error))
            return false;
        owner->swept = sweep_model(source, scene->instances.mesh_bounds.items + owner->first_mesh, owner->poses);
    }
    animation_pose(&source->motion, seconds, owner->poses);
    for (uint32_t i = 0; i < source->motion.node_count; i++)
        if (!check_transform(&owner->poses[i].transform, error)) {
            free(owner->poses);
            owner->poses = NULL;
            return FAIL_IN(error, "%s: its animation at %g s", source->name, seconds);
        }
    return scene->is_posed = true;
}

bool myr_scene_set_time(myr_scene *scene, double seconds, myr_error *error)
{
    if (!isfinite(seconds))
        return FAIL(error, MYR_ERROR_ARGUMENT, "the time is not finite");
    for (uint32_t id = 1; id <= scene->packs.count; id++)
        if (is_animated(scene, id) && !pose_model(scene, id, seconds, error))
            return false;
    for (uint32_t index = 0; scene->is_posed && index < scene->instances.parts.count; index++) {
        uint32_t model_id = scene->instances.parts.items[index].model_id;
        if (!model_id || !is_animated(scene, model_id))
            continue;
        const myr_transform *transform = &scene->transforms.items[index];
        place_parts(scene, index, transform, true);
        scene->bounds = box_union(scene->bounds, transform_box(transform, scene->models.items[model_id - 1].swept));
    }
    return true;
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
    place_parts(scene, first, transform, false);
    return (myr_instance){first + 1, scene->instances.parts.items[first].generation};
}

static bool check_instance(const myr_scene *scene, myr_instance instance, myr_error *error)
{
    const instance_set *set = &scene->instances;
    const part *first = instance.id > 0 && instance.id <= set->parts.count ? &set->parts.items[instance.id - 1] : NULL;
    return (first && first->model_id && first->generation == instance.generation) ||
           FAIL(error, MYR_ERROR_ARGUMENT, "the instance was removed, or is not of this scene");
}

bool myr_scene_move_instance(myr_scene *scene, myr_instance instance, const myr_transform *transform, myr_error *error)
{
    if (!check_instance(scene, instance, error) || !check_transform(transform, error))
        return false;
    place_parts(scene, instance.id - 1, transform, false);
    scene->bounds_are_stale = true;
    return true;
}

bool myr_scene_remove_instance(myr_scene *scene, myr_instance instance, myr_error *error)
{
    if (!check_instance(scene, instance, error))
        return false;
    instance_set *set = &scene->instances;
    const myr_info *info = &scene->models.items[set->parts.items[instance.id - 1].model_id - 1].info;
    scene->totals.instances -= info->instances;
    scene->totals.instanced_triangles -= info->instanced_triangles;
    scene->bounds_are_stale = true;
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
    if (!box_is_empty(bounds))
        info_set_bounds(&info, bounds);
    info.cameras = MAX(info.cameras, (uint32_t)(scene->camera_keys.count > 0));
    return info;
}

myr_info myr_model_info(const myr_scene *scene, myr_model model_handle)
{
    return is_model(scene, model_handle) ? scene->models.items[model_handle.id - 1].info : (myr_info){0};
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
    if (!instances_update(&scene->instances, scene->desc.threads, error))
        return false;
    *drawable = (drawable_scene){.models = (const pack *const *)scene->packs.items,
                                 .model_count = (uint32_t)scene->packs.count,
                                 .origin = set->origin,
                                 .bounds = steady_bounds(scene),
                                 .instances = set->slots.items,
                                 .cells = set->cells.items,
                                 .cell_count = (uint32_t)set->cells.count,
                                 .cell_revisions = set->cell_revisions.items,
                                 .revision = set->revision,
                                 .lights = &scene->lights,
                                 .lamps = &scene->lamps,
                                 .materials = &scene->materials,
                                 .decals = &scene->decals,
                                 .probes = &scene->probes,
                                 .sky = &scene->sky,
                                 .effects = &scene->effects};
    return true;
}
