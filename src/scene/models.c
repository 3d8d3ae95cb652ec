// Adding models to a scene, and keeping their slots.
#include "import/bounds.h"
#include "import/import.h"
#include "import/pieces.h"
#include "scene/state.h"

#include <string.h>

enum { BIG_COPY_BYTES = 4 << 20 };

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
    if (!import_model(path, &scene->desc, &source, error))
        return (myr_model){0};
    for (size_t i = 0; i < source.warnings.count; i++)
        report_warning(&scene->desc.observer, "%s: %s", path, source.warnings.items[i]);
    return scene_add_model(scene, &source, path, error);
}

myr_mesh_desc myr_mesh_default_desc(void)
{
    material plain = default_material();
    return (myr_mesh_desc){.color = {plain.base_color.x, plain.base_color.y, plain.base_color.z},
                           .metallic = plain.metallic,
                           .roughness = plain.roughness,
                           .double_sided = true};
}

static bool check_mesh_desc(const myr_mesh_desc *desc, myr_error *error)
{
    if (!desc->positions || desc->vertex_count == 0 || desc->triangle_count == 0)
        return FAIL(error, MYR_ERROR_ARGUMENT, "the mesh has no triangles");
    if (!desc->indices && desc->vertex_count != (uint64_t)desc->triangle_count * 3)
        return FAIL(error, MYR_ERROR_ARGUMENT, "a mesh with no indices needs three vertices for each triangle");
    return isfinite(desc->color[0] + desc->color[1] + desc->color[2] + desc->metallic + desc->roughness) ||
           FAIL(error, MYR_ERROR_ARGUMENT, "the mesh's material holds a number that is not finite");
}

typedef struct copying {
    char *target;
    const char *source;
} copying;

static bool copy_range(void *context, size_t begin, size_t end, myr_error *error)
{
    (void)error;
    const copying *work = context;
    memcpy(work->target + begin, work->source + begin, end - begin);
    return true;
}

static bool copy_bytes(void *target, const void *source, size_t size, uint32_t threads, myr_error *error)
{
    return parallel_ranges(size < BIG_COPY_BYTES ? 1 : threads, size, copy_range, &(copying){target, source}, error);
}

#define COPY_IF_GIVEN(target, source, count, threads, error)                                                           \
    (!(source) ||                                                                                                      \
     (ALLOCATE_BIG(target, count, error) && copy_bytes(target, source, (count) * sizeof *(target), threads, error)))

static bool copy_mesh(mesh *target, const myr_mesh_desc *desc, uint32_t threads, myr_error *error)
{
    target->vertex_count = desc->vertex_count;
    target->triangle_count = desc->triangle_count;
    return COPY_IF_GIVEN(target->positions, desc->positions, desc->vertex_count, threads, error) &&
           COPY_IF_GIVEN(target->normals, desc->normals, desc->vertex_count, threads, error) &&
           COPY_IF_GIVEN(target->uvs[0], desc->uvs[0], desc->vertex_count, threads, error) &&
           COPY_IF_GIVEN(target->uvs[1], desc->uvs[1], desc->vertex_count, threads, error) &&
           COPY_IF_GIVEN(target->colors, desc->colors, desc->vertex_count, threads, error) &&
           COPY_IF_GIVEN(target->indices, desc->indices, (size_t)desc->triangle_count * 3, threads, error);
}

bool model_of_one_mesh(model *target, const myr_mesh_desc *surface, myr_error *error)
{
    material paint = default_material();
    paint.base_color = (vec4){surface->color[0], surface->color[1], surface->color[2], 1};
    paint.metallic = surface->metallic;
    paint.roughness = surface->roughness;
    paint.flags = surface->double_sided ? MATERIAL_DOUBLE_SIDED : 0;
    return ARRAY_PUSH(target->meshes, (mesh){0}, error) && ARRAY_PUSH(target->materials, paint, error) &&
           ARRAY_PUSH(target->placements, (placement){.transform = IDENTITY_TRANSFORM}, error);
}

bool model_from_mesh_desc(model *target, const myr_mesh_desc *desc, uint32_t threads, myr_error *error)
{
    return check_mesh_desc(desc, error) && model_of_one_mesh(target, desc, error) &&
           copy_mesh(target->meshes.items, desc, threads, error);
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
