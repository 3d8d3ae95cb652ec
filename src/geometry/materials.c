// One buffer holds room for all the materials, and then for all their layer stacks.
#include "geometry/materials.h"

#include "geometry/layer_stack.h"

enum { MATERIALS_PER_WRITE = 128 };

// After a bit for each class.
enum { TRAIT_ALPHA = 1 << CLASS_COUNT, TRAIT_BLENDS = TRAIT_ALPHA << 1, TRAIT_TRANSMITS = TRAIT_ALPHA << 2 };
enum { TRAIT_LAYERS = TRAIT_ALPHA << 3 };

typedef struct material_record {
    uint32_t traits;
    uint32_t stack; // its index + 1, once it has had layers
} material_record;

typedef struct material_store {
    texture_cache textures;
    ARRAY(material_record) records;
    size_t material_room, stack_count, stack_room;
    uint32_t traits; // of all together
    // What the buffer shows.
    uint32_t model_count;
    uint64_t revision, asset_revision;
    dvec3 origin;
    // Neighbours that wait to be written together.
    stored_material run[MATERIALS_PER_WRITE];
    size_t run_start, run_count;
} material_store;

typedef struct update {
    scene_store *store;
    material_store *own;
    const drawable_scene *scene;
    gpu_commands *commands;
} update;

void materials_free(scene_store *store)
{
    if (!store->material_state)
        return;
    texture_cache_free(&store->material_state->textures);
    free(store->material_state->records.items);
    free(store->material_state);
}

uint32_t material_classes(const scene_store *store)
{
    return store->material_state->traits & (TRAIT_ALPHA - 1);
}

uint32_t material_features(const scene_store *store)
{
    return store->material_state->traits & TRAIT_LAYERS ? FEATURE_LAYERED : 0;
}

bool materials_transmit(const scene_store *store)
{
    return store->material_state->traits & TRAIT_TRANSMITS;
}

texture_cache *material_textures(const scene_store *store)
{
    return &store->material_state->textures;
}

static texture_reading reading_of(const material *surface, int slot)
{
    if (slot == TEXTURE_NORMAL || slot == TEXTURE_CLEARCOAT_NORMAL)
        return READ_NORMAL;
    if (slot == TEXTURE_BASE_COLOR && surface->flags & MATERIAL_ALPHA_MASK)
        return cutout_reading(surface->alpha_cutoff / MAX(surface->base_color.w, 1e-6F));
    if (slot == TEXTURE_BASE_COLOR)
        return surface->flags & MATERIAL_ALPHA_BLEND ? READ_BLENDED : READ_COLOR;
    return slot == TEXTURE_EMISSIVE || slot == TEXTURE_SPECULAR_COLOR || slot == TEXTURE_SHEEN_COLOR ? READ_COLOR
                                                                                                     : READ_DATA;
}

static uint32_t class_of(const stored_material *stored)
{
    const material *surface = &stored->surface;
    vec3 tint = surface->specular_color;
    bool extended = stored->slots >> TEXTURE_SPECULAR || surface->flags & MATERIAL_SPECULAR_GLOSSINESS ||
                    surface->ior != 1.5F || surface->specular != 1 || tint.x != 1 || tint.y != 1 || tint.z != 1 ||
                    surface->clearcoat > 0 || vec3_length(surface->sheen_color) > 0 || surface->transmission > 0;
    return extended ? CLASS_EXTENDED : stored->layers ? CLASS_LAYERED : stored->slots ? CLASS_TEXTURED : CLASS_PLAIN;
}

static uint32_t traits_of(const stored_material *stored)
{
    uint32_t flags = stored->surface.flags;
    return 1U << class_of(stored) | (flags & (MATERIAL_ALPHA_MASK | MATERIAL_ALPHA_BLEND) ? TRAIT_ALPHA : 0) |
           (flags & MATERIAL_ALPHA_BLEND ? TRAIT_BLENDS : 0) | (stored->layers ? TRAIT_LAYERS : 0) |
           (stored->surface.transmission > 0 ? TRAIT_TRANSMITS : 0);
}

static bool has_layers(const drawn_material *drawn)
{
    return drawn->edited && drawn->edited->layer_count;
}

static uint32_t stored_flags(const drawn_material *drawn)
{
    bool keeps_coverage = drawn->has_packed_cutout || !drawn->textures[TEXTURE_BASE_COLOR].model.id;
    return (drawn->surface.flags & (MATERIAL_COLORS_ARE_MASKS - 1)) | (keeps_coverage ? MATERIAL_FILTERED_MASK : 0) |
           (has_layers(drawn) && layers_use_vertex_colors(drawn->edited) ? MATERIAL_COLORS_ARE_MASKS : 0);
}

static void write_run(const update *work)
{
    material_store *own = work->own;
    gpu_write(work->commands, work->store->materials, own->run_start * sizeof(stored_material), own->run,
              own->run_count * sizeof(stored_material));
    own->run_count = 0;
}

static bool write_material(const update *work, size_t place, const drawn_material *drawn, myr_error *error)
{
    material_store *own = work->own;
    material_record *record = &own->records.items[place];
    stored_material stored = {drawn->surface};
    for (int slot = 0; slot < TEXTURE_SLOT_COUNT; slot++) {
        if (!texture_cache_request(&own->textures, drawn->textures[slot], reading_of(&drawn->surface, slot),
                                   &stored.surface.textures[slot].image_index, error))
            return false;
        stored.slots |= (uint32_t)(drawn->textures[slot].id != 0) << slot;
    }
    if (has_layers(drawn)) {
        layer_stack stack;
        if (!build_layer_stack(&own->textures, drawn->edited, work->scene->origin, &stack, error))
            return false;
        stored.layers = (uint32_t)(own->material_room * sizeof stored + (record->stack - 1) * sizeof stack);
        gpu_write(work->commands, work->store->materials, stored.layers, &stack, sizeof stack);
    }
    stored.surface.flags = stored_flags(drawn) | class_of(&stored) << CLASS_SHIFT;
    record->traits = traits_of(&stored);
    if (own->run_count == MATERIALS_PER_WRITE || own->run_start + own->run_count != place) {
        write_run(work);
        own->run_start = place;
    }
    own->run[own->run_count++] = stored;
    return true;
}

static bool give_stack(const update *work, size_t place, const drawn_material *drawn, myr_error *error)
{
    (void)error;
    if (has_layers(drawn) && !work->own->records.items[place].stack)
        work->own->records.items[place].stack = (uint32_t)++work->own->stack_count;
    return true;
}

typedef bool material_visitor(const update *work, size_t place, const drawn_material *drawn, myr_error *error);

static bool visit_changed(const update *work, material_visitor *visit, myr_error *error)
{
    const scene_materials *changes = work->scene->materials;
    size_t base = 0;
    for (uint32_t i = 0; i < work->scene->model_count; base += work->scene->models[i++]->material_count) {
        const pack *source = work->scene->models[i];
        bool is_new = i >= work->own->model_count;
        if (!is_new && (i >= changes->models.count || changes->models.items[i].revision <= work->own->revision))
            continue;
        for (uint32_t index = 0; index < source->material_count; index++) {
            if (!is_new && scene_material_revision(changes, (myr_model){i + 1}, index) <= work->own->revision)
                continue;
            drawn_material drawn;
            scene_drawn_material(changes, source, (myr_model){i + 1}, index, &drawn);
            if (!visit(work, base + index, &drawn, error))
                return FAIL_IN(error, "%s", source->name);
        }
    }
    return true;
}

static bool add_records(const update *work, myr_error *error)
{
    size_t total = 0;
    for (uint32_t i = 0; i < work->scene->model_count; i++)
        total += work->scene->models[i]->material_count;
    while (work->own->records.count < total)
        if (!ARRAY_PUSH(work->own->records, (material_record){0}, error))
            return false;
    return true;
}

static bool make_room(const update *work, myr_error *error)
{
    material_store *own = work->own;
    if (work->store->materials && own->records.count <= own->material_room && own->stack_count <= own->stack_room)
        return true;
    own->model_count = 0;
    own->material_room = own->stack_room = 0;
    size_t materials = own->records.count * 3 / 2 + 1, stacks = own->stack_count * 3 / 2;
    uint64_t size = materials * sizeof(stored_material) + stacks * sizeof(layer_stack);
    if (size > UINT32_MAX)
        return FAIL(error, MYR_ERROR_LIMIT, "the scene's materials take more than 4 GiB");
    if (!gpu_buffer_reserve(work->store->device, &work->store->materials, size, GPU_MEMORY_DEVICE, "materials", error))
        return false;
    own->material_room = materials;
    own->stack_room = stacks;
    return true;
}

bool materials_update(scene_store *store, const drawable_scene *scene, gpu_commands *commands, myr_error *error)
{
    if (!store->material_state && !ALLOCATE(store->material_state, 1, error))
        return false;
    material_store *own = store->material_state;
    own->textures.device = store->device;
    own->textures.table = store->textures;
    texture_cache_drop_removed(&own->textures, scene, own->asset_revision);
    // The materials after those of a slot that changed have moved.
    if (first_changed_model(scene, own->asset_revision) < own->model_count) {
        own->model_count = 0;
        own->records.count = own->stack_count = 0;
    }
    own->asset_revision = scene->asset_revision;
    if (own->stack_count && dvec3_length(dvec3_sub(own->origin, scene->origin)) > 0)
        own->model_count = 0;
    if (store->materials && own->model_count == scene->model_count && own->revision == scene->materials->revision)
        return true;
    const update work = {store, own, scene, commands};
    own->run_count = 0;
    if (!add_records(&work, error) || !visit_changed(&work, give_stack, error) || !make_room(&work, error) ||
        !visit_changed(&work, write_material, error) || !texture_cache_flush(&own->textures, scene, commands, error))
        return false;
    write_run(&work);
    own->model_count = scene->model_count;
    own->revision = scene->materials->revision;
    own->origin = scene->origin;
    own->traits = 0;
    for (size_t i = 0; i < own->records.count; i++)
        own->traits |= own->records.items[i].traits;
    store->has_alpha = own->traits & TRAIT_ALPHA;
    store->has_blending = own->traits & (TRAIT_BLENDS | TRAIT_TRANSMITS);
    return true;
}
