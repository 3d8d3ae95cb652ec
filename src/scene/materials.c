// Reading and changing the materials of a scene's models, and choosing their variants.
#include "scene/material_desc.h"
#include "scene/ranges.h"
#include "scene/state.h"

void scene_materials_remove_model(scene_materials *materials, myr_model handle)
{
    if (handle.id > materials->models.count)
        return;
    model_materials *changes = &materials->models.items[handle.id - 1];
    for (uint32_t index = 0; changes->edits && index < changes->count; index++)
        free(changes->edits[index]);
    free((void *)changes->edits);
    free(changes->shown);
    *changes = (model_materials){0};
}

void scene_materials_free(scene_materials *materials)
{
    for (size_t i = 0; i < materials->textures.count; i++) {
        myr_image_free(&materials->textures.items[i].image);
        free(materials->textures.items[i].path);
    }
    for (uint32_t id = 1; id <= materials->models.count; id++)
        scene_materials_remove_model(materials, (myr_model){id});
    free(materials->textures.items);
    free(materials->models.items);
}

static const model_materials *changes_of(const scene_materials *materials, myr_model handle)
{
    static const model_materials none;
    return handle.id <= materials->models.count ? &materials->models.items[handle.id - 1] : &none;
}

static const material_edit *edit_of(const model_materials *changes, uint32_t index)
{
    return changes->edits ? changes->edits[index] : NULL;
}

static uint32_t shown_for(const model_materials *changes, uint32_t index)
{
    return changes->shown ? changes->shown[index] : index;
}

uint64_t scene_material_revision(const scene_materials *materials, myr_model handle, uint32_t index)
{
    const model_materials *changes = changes_of(materials, handle);
    const material_edit *edit = edit_of(changes, shown_for(changes, index));
    return MAX(changes->variant_revision, edit ? edit->revision : 0);
}

static bool same_texture(myr_texture a, myr_texture b)
{
    return a.id == b.id && a.model.id == b.model.id;
}

void scene_drawn_material(const scene_materials *materials, const pack *source, myr_model handle, uint32_t index,
                          drawn_material *drawn)
{
    const uint32_t shape_flags = MATERIAL_POINTS | MATERIAL_LINES | MATERIAL_NO_NORMALS;
    const model_materials *changes = changes_of(materials, handle);
    const material *packed = &source->materials[shown_for(changes, index)];
    const material_edit *edit = edit_of(changes, shown_for(changes, index));
    material *surface = &drawn->surface;
    *surface = edit ? material_from_desc(&edit->desc) : *packed;
    surface->flags = (surface->flags & ~shape_flags) | (source->materials[index].flags & shape_flags);
    drawn->edited = edit ? &edit->desc : NULL;
    for (int slot = 0; slot < TEXTURE_SLOT_COUNT; slot++)
        drawn->textures[slot] =
            edit ? edit->desc.textures[slot].texture : (myr_texture){packed->textures[slot].image_index + 1, handle};
    myr_texture cutout = {packed->textures[TEXTURE_BASE_COLOR].image_index + 1, handle};
    drawn->has_packed_cutout =
        packed->flags & MATERIAL_ALPHA_MASK && same_texture(drawn->textures[TEXTURE_BASE_COLOR], cutout) &&
        surface->alpha_cutoff == packed->alpha_cutoff && surface->base_color.w == packed->base_color.w;
}

static bool check_index(const myr_scene *scene, myr_model handle, uint32_t index, myr_error *error)
{
    return scene_check_model(scene, handle, error) &&
           (index < scene_pack_of(scene, handle)->material_count ||
            FAIL(error, MYR_ERROR_ARGUMENT, "%s has no material %u: it has %u", scene_pack_of(scene, handle)->name,
                 index, scene_pack_of(scene, handle)->material_count));
}

static uint32_t find_name(const char *const *names, uint32_t count, const char *name)
{
    for (uint32_t i = 0; name && i < count; i++)
        if (strcmp(names[i], name) == 0)
            return i;
    return NO_INDEX;
}

static bool fail_name(const char *what, const char *typed, const char *const *names, uint32_t count, myr_error *error)
{
    const char **known;
    if (!ALLOCATE(known, count + 1, error))
        return false;
    for (uint32_t i = 0, used = 0; i < count; i++)
        if (*names[i])
            known[used++] = names[i];
    fail_unknown(what, typed ? typed : "", known, error);
    error->status = MYR_ERROR_ARGUMENT;
    free((void *)known);
    return false;
}

const char *myr_model_material_name(const myr_scene *scene, myr_model handle, uint32_t index)
{
    const pack *source = scene_pack_of(scene, handle);
    return source && index < source->material_count ? source->material_names[index] : NULL;
}

bool myr_model_find_material(const myr_scene *scene, myr_model handle, const char *name, uint32_t *index,
                             myr_error *error)
{
    if (!scene_check_model(scene, handle, error))
        return false;
    const pack *source = scene_pack_of(scene, handle);
    *index = find_name(source->material_names, source->material_count, name);
    return *index != NO_INDEX || fail_name("material", name, source->material_names, source->material_count, error);
}

// Files may hold numbers that the API refuses, and what is read must be fit to be written back.
static void clamp_numbers(const field *table, void *desc)
{
    for (const field *spec = table; spec->name; spec++)
        for (uint32_t i = 0; spec->type != FIELD_INTEGERS && i < spec->length; i++) {
            double *value = (double *)((char *)desc + spec->offset) + i;
            *value = CLAMP(*value, spec->min, spec->max);
        }
}

bool myr_model_get_material(const myr_scene *scene, myr_model handle, uint32_t index, myr_material_desc *desc,
                            myr_error *error)
{
    if (!check_index(scene, handle, index, error))
        return false;
    const material_edit *edit = edit_of(changes_of(&scene->materials, handle), index);
    *desc = edit ? edit->desc : describe_material(&scene_pack_of(scene, handle)->materials[index], handle);
    clamp_numbers(material_fields, desc);
    for (int slot = 0; slot < TEXTURE_SLOT_COUNT; slot++)
        clamp_numbers(texture_map_fields, &desc->textures[slot]);
    return true;
}

static bool check_layer(const myr_scene *scene, const myr_layer_desc *layer, myr_error *error)
{
    if (layer->slope[0] > layer->slope[1] || layer->altitude[0] > layer->altitude[1])
        return FAIL(error, MYR_ERROR_ARGUMENT, "the limits of slope and of altitude go from low to high");
    return check_fields(layer_fields, layer, error) && check_paint(scene, &layer->paint, error) &&
           check_texture(scene, layer->height_texture, "height", error);
}

static bool check_layers(const myr_scene *scene, const myr_material_desc *desc, myr_error *error)
{
    const double *area = desc->mask_area;
    if (desc->layer_count > MYR_MAX_LAYERS)
        return FAIL(error, MYR_ERROR_LIMIT, "a material has at most %d layers", MYR_MAX_LAYERS);
    if (has_mask_area(desc) && MIN(fabs(area[2] - area[0]), fabs(area[3] - area[1])) < SMALLEST_SIZE)
        return FAIL(error, MYR_ERROR_ARGUMENT, "the mask_area is empty");
    for (uint32_t i = 0; i < desc->layer_count; i++) {
        uint32_t texture = (desc->layers[i].mask - 1) / 4;
        if (texture < COUNT_OF(desc->masks) && !desc->masks[texture].id)
            return FAIL(error, MYR_ERROR_ARGUMENT, "layers[%u] needs masks[%u], which is not given", i, texture);
        if (!check_layer(scene, &desc->layers[i], error))
            return FAIL_IN(error, "layers[%u]", i);
    }
    return check_texture(scene, desc->masks[0], "first mask", error) &&
           check_texture(scene, desc->masks[1], "second mask", error);
}

static bool check_material(const myr_scene *scene, const myr_material_desc *desc, myr_error *error)
{
    for (int slot = 0; slot < TEXTURE_SLOT_COUNT; slot++)
        if (!check_texture(scene, desc->textures[slot].texture, texture_use_fields[slot].name, error) ||
            !check_fields(texture_map_fields, &desc->textures[slot], error))
            return FAIL_IN(error, "textures.%s", texture_use_fields[slot].name);
    return check_fields(material_fields, desc, error) && check_layers(scene, desc, error);
}

static model_materials *start_change(myr_scene *scene, myr_model handle, myr_error *error)
{
    scene_materials *materials = &scene->materials;
    if (!ARRAY_RESERVE(materials->models, handle.id, error))
        return NULL;
    while (materials->models.count < handle.id)
        materials->models.items[materials->models.count++] = (model_materials){0};
    model_materials *changes = &materials->models.items[handle.id - 1];
    changes->count = scene->packs.items[handle.id - 1]->material_count;
    changes->revision = ++materials->revision;
    return changes;
}

static void forget_shadows(myr_scene *scene)
{
    scene->instances.changes.horizon = instances_stir(&scene->instances);
}

// Whether the two cast the same shadows.
static bool same_outline(const myr_material_desc *a, const myr_material_desc *b)
{
    if (a->alpha_mode != b->alpha_mode || a->double_sided != b->double_sided || a->transmission != b->transmission)
        return false;
    const myr_texture_map *first = &a->textures[MYR_TEXTURE_COLOR], *second = &b->textures[MYR_TEXTURE_COLOR];
    // Padding may differ, which only costs a redraw.
    return a->alpha_mode == MYR_ALPHA_OPAQUE ||
           (a->opacity == b->opacity && a->alpha_cutoff == b->alpha_cutoff && !a->layer_count && !b->layer_count &&
            memcmp((const char *)first, (const char *)second, sizeof *first) == 0);
}

bool myr_model_set_material(myr_scene *scene, myr_model handle, uint32_t index, const myr_material_desc *desc,
                            myr_error *error)
{
    myr_material_desc before;
    if (!myr_model_get_material(scene, handle, index, &before, error) || !check_material(scene, desc, error))
        return false;
    model_materials *changes = start_change(scene, handle, error);
    if (!changes || (!changes->edits && !ALLOCATE(changes->edits, changes->count, error)) ||
        (!changes->edits[index] && !ALLOCATE(changes->edits[index], 1, error)))
        return false;
    *changes->edits[index] = (material_edit){*desc, changes->revision};
    if (!same_outline(&before, desc))
        forget_shadows(scene);
    return true;
}

const char *myr_model_variant_name(const myr_scene *scene, myr_model handle, uint32_t index)
{
    const pack *source = scene_pack_of(scene, handle);
    return source && index < source->variant_count ? source->variant_names[index] : NULL;
}

bool myr_model_set_variant(myr_scene *scene, myr_model handle, const char *name, myr_error *error)
{
    if (!scene_check_model(scene, handle, error))
        return false;
    const pack *source = scene_pack_of(scene, handle);
    uint32_t variant = find_name(source->variant_names, source->variant_count, name);
    if (name && variant == NO_INDEX)
        return fail_name("variant", name, source->variant_names, source->variant_count, error);
    model_materials *changes = start_change(scene, handle, error);
    if (!changes || (!changes->shown && !ALLOCATE(changes->shown, changes->count, error)))
        return false;
    for (uint32_t i = 0; i < changes->count; i++)
        changes->shown[i] = i;
    for (const material_swap *swap = source->swaps; swap && swap < source->swaps + source->swap_count; swap++)
        if (swap->variant == variant)
            changes->shown[swap->from] = swap->to;
    changes->variant_revision = changes->revision;
    forget_shadows(scene);
    return true;
}

bool myr_scene_set_variant(myr_scene *scene, const char *name, myr_error *error)
{
    const pack *example = NULL;
    bool found = !name;
    for (uint32_t id = 1; id <= scene->packs.count; id++) {
        const pack *source = scene->packs.items[id - 1];
        if (!source->variant_count)
            continue;
        example = source;
        if (name && find_name(source->variant_names, source->variant_count, name) == NO_INDEX)
            continue;
        if (!myr_model_set_variant(scene, (myr_model){id, scene->models.items[id - 1].generation}, name, error))
            return false;
        found = true;
    }
    if (found)
        return true;
    return example ? fail_name("variant", name, example->variant_names, example->variant_count, error)
                   : FAIL(error, MYR_ERROR_ARGUMENT, "unknown variant \"%.100s\": no model has variants", name);
}
