// Removing models and textures from a scene.
#include "scene/state.h"

// `removed` is a texture of the scene's own, or only a model, for all of its textures.
static bool goes_with(myr_texture used, myr_texture removed)
{
    return used.id && used.model.id == removed.model.id && (removed.model.id || used.id == removed.id);
}

static bool paint_uses(const myr_paint *paint, myr_texture removed)
{
    return goes_with(paint->color_texture, removed) || goes_with(paint->metallic_roughness_texture, removed) ||
           goes_with(paint->normal_texture, removed);
}

static bool material_uses(const myr_material_desc *desc, myr_texture removed)
{
    bool uses = goes_with(desc->masks[0], removed) || goes_with(desc->masks[1], removed);
    for (int slot = 0; slot < MYR_TEXTURE_USE_COUNT; slot++)
        uses |= goes_with(desc->textures[slot].texture, removed);
    for (uint32_t i = 0; i < desc->layer_count; i++)
        uses |= paint_uses(&desc->layers[i].paint, removed) || goes_with(desc->layers[i].height_texture, removed);
    return uses;
}

static bool check_unused(const myr_scene *scene, myr_texture removed, myr_error *error)
{
    const char *what = removed.model.id ? "a texture of the model" : "the texture";
    for (uint32_t id = 1; id <= scene->materials.models.count; id++) {
        const model_materials *changes = &scene->materials.models.items[id - 1];
        for (uint32_t index = 0; id != removed.model.id && changes->edits && index < changes->count; index++)
            if (changes->edits[index] && material_uses(&changes->edits[index]->desc, removed))
                return FAIL(error, MYR_ERROR_ARGUMENT, "%s is still used by material %u of %s", what, index,
                            scene->packs.items[id - 1]->name);
    }
    for (size_t i = 0; i < scene->decals.order.count; i++) {
        const myr_decal_desc *decal = &scene->decals.slots.items[scene->decals.order.items[i]].desc;
        if (paint_uses(&decal->paint, removed) || goes_with(decal->mask_texture, removed))
            return FAIL(error, MYR_ERROR_ARGUMENT, "%s is still used by a decal", what);
    }
    for (size_t i = 0; i < scene->particles.emitters.count; i++)
        if (goes_with(scene->particles.emitters.items[i].texture, removed))
            return FAIL(error, MYR_ERROR_ARGUMENT, "%s is still used by an emitter", what);
    return true;
}

bool myr_scene_remove_texture(myr_scene *scene, myr_texture texture, myr_error *error)
{
    if (!texture.id || texture.model.id)
        return FAIL(error, MYR_ERROR_ARGUMENT, "only a texture that was loaded or added by itself can be removed");
    if (!check_texture(scene, texture, "given", error) || !check_unused(scene, texture, error))
        return false;
    scene_texture *removed = &scene->materials.textures.items[texture.id - 1];
    myr_image_free(&removed->image);
    free(removed->path);
    *removed = (scene_texture){.generation = texture.generation + 1,
                               .next_free = scene->materials.free_texture,
                               .revision = ++scene->asset_revision};
    scene->materials.free_texture = texture.id;
    return true;
}

static bool remove_instances(myr_scene *scene, myr_model handle, myr_error *error)
{
    for (uint32_t index = 0; index < scene->instances.parts.count; index++) {
        const part *first = &scene->instances.parts.items[index];
        if (first->model_id == handle.id &&
            !myr_scene_remove_instance(scene, (myr_instance){index + 1, first->generation}, error))
            return false;
    }
    return true;
}

bool myr_scene_remove_model(myr_scene *scene, myr_model handle, myr_error *error)
{
    if (!scene_check_model(scene, handle, error) || !check_unused(scene, (myr_texture){.model = handle}, error) ||
        !remove_instances(scene, handle, error))
        return false;
    lamps_detach(&scene->lamps, handle);
    players_remove_model(scene, handle.id);
    scene_materials_remove_model(&scene->materials, handle);
    scene_free_model_slot(scene, handle);
    return true;
}
