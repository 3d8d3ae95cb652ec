#include "light/lamps.h"

#include "light/binning.h"
#include "shaders.h"

#include <assert.h>

static_assert(MYR_MAX_LAMPS <= MAX_BINNED_ITEMS && sizeof(lit_lamp) % sizeof(vec4) == 0, "lamps can be binned");

enum { LAMPS_PER_UPLOAD = 16 * LAMPS_PER_BLOCK, HOTTEST_TILE = 32 };

void lamps_free(lamp_set *lamps, myr_device *device)
{
    gpu_buffer_destroy(device, lamps->stored);
    gpu_buffer_destroy(device, lamps->lit);
    lamp_shadows_free(&lamps->shadows, device);
    *lamps = (lamp_set){0};
}

static vec3 rounded_off(dvec3 exact)
{
    return vec3_from(dvec3_sub(exact, dvec3_from(vec3_from(exact))));
}

static stored_lamp store_lamp(const scene_lamp *lamp)
{
    const myr_lamp_desc *desc = &lamp->desc;
    dvec3 center = dvec3_load(desc->position);
    stored_lamp stored = {.lit = {.bounds = {vec3_from(center), (float)lamp_range(desc, 0),
                                             vec3_from(dvec3_load(desc->direction)), NO_CONE},
                                  .intensity = vec3_from(dvec3_scale(dvec3_load(desc->color), desc->intensity)),
                                  .cone_scale = 1,
                                  .source_radius = (float)desc->radius,
                                  .softness = desc->range == 0,
                                  .caster = lamp->caster == NO_INDEX ? NO_INDEX : FIRST_OWN_CASTER + lamp->caster},
                          .fine_center = rounded_off(center),
                          .flicker = (float)desc->flicker,
                          .flicker_rate = (uint32_t)lround(desc->flicker_rate * FLICKER_RATE_STEPS),
                          .seed = lamp->id};
    if (desc->type == MYR_LAMP_SPOT) {
        double outer = MAX(cos(desc->outer_angle * RADIANS_PER_DEGREE), 0);
        stored.lit.bounds.cosine = (float)outer;
        stored.lit.cone_scale = (float)(1 / MAX(cos(desc->inner_angle * RADIANS_PER_DEGREE) - outer, 1e-6));
    }
    return stored;
}

static stored_lamp store_model_lamp(const model_lamps *lamps, uint32_t index)
{
    const placed_lamp *placed = &lamps->items.items[index];
    stored_lamp stored = store_lamp(&(scene_lamp){placed->desc, .caster = NO_INDEX});
    stored.lit.caster = placed->desc.shadows ? index : NO_INDEX;
    if (placed->is_directional) {
        stored.lit.bounds.radius = UNBOUNDED;
        stored.lit.softness = 0;
    }
    return stored;
}

static void upload(const lamp_set *lamps, gpu_commands *commands, const drawable_scene *scene, uint32_t first,
                   uint32_t end)
{
    stored_lamp batch[LAMPS_PER_UPLOAD];
    for (; first < end; first += LAMPS_PER_UPLOAD) {
        uint32_t count = MIN(end - first, LAMPS_PER_UPLOAD);
        for (uint32_t index = first; index < first + count; index++)
            batch[index - first] = index < lamps->own_count
                                       ? store_lamp(&scene->lamps->items.items[index])
                                       : store_model_lamp(scene->model_lamps, index - lamps->own_count);
        gpu_write(commands, lamps->stored, first * sizeof *batch, batch, count * sizeof *batch);
    }
}

// Neighbouring blocks that changed go together.
static void upload_own_changes(lamp_set *lamps, gpu_commands *commands, const drawable_scene *scene)
{
    const scene_lamps *own = scene->lamps;
    for (uint32_t first = 0, end = 0; own->revision != lamps->revision && first < lamps->own_count;
         first = end += LAMPS_PER_BLOCK) {
        while (end < lamps->own_count && own->block_revisions[end / LAMPS_PER_BLOCK] > lamps->revision)
            end += LAMPS_PER_BLOCK;
        upload(lamps, commands, scene, first, MIN(end, lamps->own_count));
    }
    lamps->revision = own->revision;
}

static bool upload_changes(lamp_set *lamps, frame_context *context, const drawable_scene *scene, myr_error *error)
{
    uint32_t own_count = (uint32_t)scene->lamps->items.count, capacity = LAMP_GROUP_SIZE;
    while (capacity < lamps->count)
        capacity *= 2;
    if (!lamps->stored || lamps->stored->size < capacity * sizeof(stored_lamp))
        lamps->revision = lamps->model_revision = 0;
    if (!gpu_buffer_reserve(context->device, &lamps->stored, capacity * sizeof(stored_lamp), GPU_MEMORY_DEVICE, "lamps",
                            error) ||
        !gpu_buffer_reserve(context->device, &lamps->lit, capacity * sizeof(lit_lamp), GPU_MEMORY_DEVICE, "lamps",
                            error))
        return false;
    bool models_changed = own_count != lamps->own_count || scene->model_lamps->revision != lamps->model_revision;
    lamps->own_count = own_count;
    upload_own_changes(lamps, context->commands, scene);
    if (!models_changed)
        return true;
    upload(lamps, context->commands, scene, own_count, lamps->count);
    lamps->model_revision = scene->model_lamps->revision;
    lamps->has_directional = false;
    for (uint32_t i = 0; i < scene->model_lamps->items.count; i++)
        lamps->has_directional |= scene->model_lamps->items.items[i].is_directional;
    return true;
}

static graph_resource import_lit(const lamp_set *lamps, graph *frame)
{
    return graph_import(frame, "lamps of the frame", lamps->lit, lamps->count * sizeof(lit_lamp));
}

static void declare_preparation(const lamp_set *lamps, graph *frame, double seconds, const myr_frame_desc *desc)
{
    dvec3 eye = dvec3_load(desc->camera.eye);
    int64_t ticks = llround(fmod(seconds * FLICKER_TICKS_PER_SECOND, 0x1p32));
    lamp_parameters parameters = {vec3_from(eye), rounded_off(eye), lamps->count, (uint32_t)ticks,
                                  exp2f(desc->exposure / 2)};
    graph_resource stored = graph_import(frame, "lamps", lamps->stored, lamps->count * sizeof(stored_lamp));
    frame->stage = "lighting";
    graph_add(frame, &(graph_pass){"prepare lamps", .uses = {[1] = READS(stored), WRITES(import_lit(lamps, frame))},
                                   PARAMETERS(parameters), .kernel.shader = &shader_lamp_prepare_comp,
                                   .groups = {DIVIDE_UP(lamps->count, LAMP_GROUP_SIZE)}});
}

bool lamps_update(lamp_set *lamps, frame_context *context, const drawable_scene *scene, const myr_frame_desc *desc,
                  myr_error *error)
{
    size_t count = scene->lamps->items.count + scene->model_lamps->items.count;
    if (count > MYR_MAX_LAMPS)
        return FAIL(error, MYR_ERROR_LIMIT, "the scene has %zu lamps, with those that its models bring; at most %d fit",
                    count, MYR_MAX_LAMPS);
    if (count == 0) {
        lamps_free(lamps, context->device);
        return true;
    }
    lamps->count = (uint32_t)count;
    if (!upload_changes(lamps, context, scene, error) ||
        !lamp_shadows_update(&lamps->shadows, context, scene, desc, error))
        return false;
    const lamp_shadows *shadows = &lamps->shadows;
    lamps->values = (lamp_values){lamps->lit->address, shadows->records ? shadows->records->address : 0,
                                  shadows->pool.maps ? shadows->pool.maps->address : 0};
    lamps->features =
        LAMPS_PRESENT | (shadows->records ? LAMPS_SHADOWED : 0) | (lamps->has_directional ? LAMPS_DIRECTIONAL : 0);
    declare_preparation(lamps, &context->frame, scene->seconds, desc);
    return true;
}

bool declare_lamp_tiles(lamp_set *lamps, screen *on, myr_error *error)
{
    (void)error;
    if (lamps->count == 0)
        return true;
    on->lamp_tiles =
        declare_bins(on, (item_list){"bin lamps", import_lit(lamps, on->frame), sizeof(lit_lamp), lamps->count});
    if (on->show == SHOW_LAMPS)
        show_bins(on, on->lamp_tiles, lamps->count, HOTTEST_TILE);
    return true;
}
