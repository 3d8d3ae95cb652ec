#include "scene/ranges.h"
#include "scene/state.h"

myr_lamp_desc myr_lamp_default_desc(void)
{
    return (myr_lamp_desc){.direction = {0, -1, 0},
                           .color = {1, 1, 1},
                           .intensity = 10,
                           .inner_angle = 30,
                           .outer_angle = 45,
                           .flicker_rate = 8};
}

myr_occlusion_desc myr_occlusion_default_desc(void)
{
    return (myr_occlusion_desc){.strength = 1};
}

void scene_lamps_free(scene_lamps *lamps)
{
    free(lamps->items.items);
    free(lamps->slots.items);
    free(lamps->attachments.items);
    run_pool_free(&lamps->attachment_runs);
}

bool lamps_replace_studio(const scene_lamps *lamps)
{
    return lamps->items.count > 0;
}

double lamp_peak(const myr_lamp_desc *desc)
{
    return MAX(desc->color[0], MAX(desc->color[1], desc->color[2])) * desc->intensity;
}

double lamp_range(const myr_lamp_desc *desc, double exposure)
{
    // Under this irradiance, a white surface is one 8-bit step above black.
    const double faintest = 1.0 / 1024;
    if (desc->range > 0)
        return desc->range;
    return sqrt(lamp_peak(desc) * exp2(exposure) / faintest);
}

bool check_lamp(const myr_lamp_desc *desc, myr_error *error)
{
    if (!check_fields(lamp_fields, desc, error))
        return false;
    if (desc->type == MYR_LAMP_POINT)
        return true;
    if (!isnormal(dvec3_length(dvec3_load(desc->direction))))
        return FAIL(error, MYR_ERROR_ARGUMENT, "a spot's direction must not be zero");
    return desc->inner_angle <= desc->outer_angle ||
           FAIL(error, MYR_ERROR_ARGUMENT, "a spot's angles are %g and %g; they need inner <= outer", desc->inner_angle,
                desc->outer_angle);
}

bool lamps_reserve(scene_lamps *lamps, uint64_t count, uint64_t shadowed, myr_error *error)
{
    if (lamps->items.count + count > MYR_MAX_LAMPS)
        return FAIL(error, MYR_ERROR_LIMIT, "a scene holds at most %d lamps", MYR_MAX_LAMPS);
    if (lamps->caster_count + shadowed > MYR_MAX_SHADOWED_LAMPS)
        return FAIL(error, MYR_ERROR_LIMIT, "at most %d lamps of a scene may cast shadows", MYR_MAX_SHADOWED_LAMPS);
    return ARRAY_RESERVE(lamps->items, lamps->items.count + count, error) &&
           ARRAY_RESERVE(lamps->slots, lamps->items.count + count, error);
}

static void set_shadows(scene_lamps *lamps, scene_lamp *lamp, bool shadows)
{
    if (shadows && lamp->caster == NO_INDEX) {
        for (lamp->caster = 0; lamps->caster_ids[lamp->caster];)
            lamp->caster++;
        lamps->caster_ids[lamp->caster] = lamp->id;
        lamps->caster_count++;
    } else if (!shadows && lamp->caster != NO_INDEX) {
        lamps->caster_ids[lamp->caster] = 0;
        lamps->caster_count--;
        lamp->caster = NO_INDEX;
    }
}

static void note_change(scene_lamps *lamps, uint32_t index)
{
    lamps->block_revisions[index / LAMPS_PER_BLOCK] = ++lamps->revision;
}

static void describe(scene_lamps *lamps, uint32_t index, const myr_lamp_desc *desc)
{
    scene_lamp *lamp = &lamps->items.items[index];
    lamp->desc = *desc;
    dvec3_store(lamp->desc.direction,
                desc->type == MYR_LAMP_SPOT ? dvec3_normalize(dvec3_load(desc->direction)) : (dvec3){0, -1, 0});
    set_shadows(lamps, lamp, desc->shadows);
    note_change(lamps, index);
}

// Needs room reserved. Returns the id.
static uint32_t append(scene_lamps *lamps, const myr_lamp_desc *desc)
{
    if (!lamps->free_id) {
        lamps->slots.items[lamps->slots.count++] = (lamp_slot){0};
        lamps->free_id = (uint32_t)lamps->slots.count;
    }
    uint32_t id = lamps->free_id, index = (uint32_t)lamps->items.count++;
    lamp_slot *slot = &lamps->slots.items[id - 1];
    lamps->free_id = slot->next_id;
    *slot = (lamp_slot){index, slot->generation};
    lamps->items.items[index] = (scene_lamp){.id = id, .caster = NO_INDEX};
    describe(lamps, index, desc);
    return id;
}

// The last lamp fills the gap.
static void release(scene_lamps *lamps, uint32_t id)
{
    lamp_slot *slot = &lamps->slots.items[id - 1];
    scene_lamp *gap = &lamps->items.items[slot->index];
    set_shadows(lamps, gap, false);
    *gap = lamps->items.items[--lamps->items.count];
    lamps->slots.items[gap->id - 1].index = slot->index;
    note_change(lamps, slot->index);
    *slot = (lamp_slot){NO_INDEX, slot->generation + 1, lamps->free_id};
    lamps->free_id = id;
}

myr_lamp myr_scene_add_lamp(myr_scene *scene, const myr_lamp_desc *desc, myr_error *error)
{
    if (!check_lamp(desc, error) || !lamps_reserve(&scene->lamps, 1, desc->shadows, error))
        return (myr_lamp){0};
    uint32_t id = append(&scene->lamps, desc);
    return (myr_lamp){id, scene->lamps.slots.items[id - 1].generation};
}

static bool check_handle(const scene_lamps *lamps, myr_lamp lamp, myr_error *error)
{
    const lamp_slot *slot = lamp.id > 0 && lamp.id <= lamps->slots.count ? &lamps->slots.items[lamp.id - 1] : NULL;
    return (slot && slot->index != NO_INDEX && !slot->carrier && slot->generation == lamp.generation) ||
           FAIL(error, MYR_ERROR_ARGUMENT, "the lamp was removed, or is not of this scene");
}

bool myr_scene_set_lamp(myr_scene *scene, myr_lamp lamp, const myr_lamp_desc *desc, myr_error *error)
{
    scene_lamps *lamps = &scene->lamps;
    if (!check_handle(lamps, lamp, error) || !check_lamp(desc, error) ||
        !lamps_reserve(lamps, 0, desc->shadows && !lamp_with_id(lamps, lamp.id)->desc.shadows, error))
        return false;
    describe(lamps, lamps->slots.items[lamp.id - 1].index, desc);
    return true;
}

bool myr_scene_remove_lamp(myr_scene *scene, myr_lamp lamp, myr_error *error)
{
    if (!check_handle(&scene->lamps, lamp, error))
        return false;
    release(&scene->lamps, lamp.id);
    return true;
}

void myr_scene_remove_all_lamps(myr_scene *scene)
{
    scene_lamps *lamps = &scene->lamps;
    while (lamps->items.count > 0)
        release(lamps, lamps->items.items[lamps->items.count - 1].id);
    memset(lamps->carried_ids, 0, sizeof lamps->carried_ids);
    lamps->attachments.count = lamps->attachment_runs.length = lamps->attachment_runs.holes.count = 0;
}

bool myr_scene_attach_lamp(myr_scene *scene, myr_model model_handle, const myr_lamp_desc *desc, myr_error *error)
{
    if (!scene_check_model(scene, model_handle, error))
        return false;
    scene_lamps *lamps = &scene->lamps;
    if (lamps->attachments.count == MYR_MAX_LAMPS && lamps->attachment_runs.holes.count == 0)
        return FAIL(error, MYR_ERROR_LIMIT, "at most %d lamps may be attached to models", MYR_MAX_LAMPS);
    if (!check_lamp(desc, error) || !ARRAY_RESERVE(lamps->attachments, lamps->attachments.count + 1, error))
        return false;
    lamps->attachments.items[run_take(&lamps->attachment_runs, 1)] = (lamp_attachment){model_handle.id, *desc};
    lamps->attachments.count = lamps->attachment_runs.length;
    return true;
}

void lamps_detach(scene_lamps *lamps, myr_model carrier)
{
    for (size_t i = 0; i < lamps->attachments.count; i++)
        if (lamps->attachments.items[i].model_id == carrier.id) {
            lamps->attachments.items[i].model_id = 0;
            run_give_back(&lamps->attachment_runs, i, 1);
        }
}

bool lamps_reserve_carriers(scene_lamps *lamps, myr_model carrier, uint64_t count, myr_error *error)
{
    uint64_t each = 0, shadowed = 0;
    for (size_t i = 0; i < lamps->attachments.count; i++)
        if (lamps->attachments.items[i].model_id == carrier.id) {
            each++;
            shadowed += lamps->attachments.items[i].desc.shadows;
        }
    return each == 0 || lamps_reserve(lamps, each * count, shadowed * count, error);
}

// An instance that is scaled to nothing is not drawn, so its lamps go out.
static myr_lamp_desc carried_lamp(const lamp_attachment *attached, const myr_transform *transform)
{
    myr_lamp_desc desc = attached->desc;
    if (!transform)
        return desc;
    dvec3_store(desc.position, transform_point(transform, dvec3_load(desc.position)));
    dvec3 direction = transform_direction(transform, dvec3_load(desc.direction));
    if (isnormal(dvec3_length(direction)))
        dvec3_store(desc.direction, direction);
    if (transform_max_scale(transform) == 0)
        desc.intensity = 0;
    return desc;
}

void lamps_add_carrier(scene_lamps *lamps, myr_model carrier, myr_instance instance, const myr_transform *transform)
{
    uint32_t *head = &lamps->carried_ids[instance.id % CARRIER_BUCKETS];
    for (uint32_t i = 0; i < lamps->attachments.count; i++) {
        if (lamps->attachments.items[i].model_id != carrier.id)
            continue;
        myr_lamp_desc desc = carried_lamp(&lamps->attachments.items[i], transform);
        uint32_t id = append(lamps, &desc);
        lamp_slot *slot = &lamps->slots.items[id - 1];
        *slot = (lamp_slot){slot->index, slot->generation, *head, instance.id, i};
        *head = id;
    }
}

void lamps_move_carrier(scene_lamps *lamps, myr_instance instance, const myr_transform *transform)
{
    for (uint32_t id = lamps->carried_ids[instance.id % CARRIER_BUCKETS]; id; id = lamps->slots.items[id - 1].next_id) {
        const lamp_slot *slot = &lamps->slots.items[id - 1];
        if (slot->carrier != instance.id)
            continue;
        myr_lamp_desc desc = carried_lamp(&lamps->attachments.items[slot->attachment], transform);
        describe(lamps, slot->index, &desc);
    }
}

void lamps_remove_carrier(scene_lamps *lamps, myr_instance instance)
{
    for (uint32_t *link = &lamps->carried_ids[instance.id % CARRIER_BUCKETS]; *link;) {
        uint32_t id = *link;
        lamp_slot *slot = &lamps->slots.items[id - 1];
        if (slot->carrier == instance.id) {
            *link = slot->next_id;
            release(lamps, id);
        } else {
            link = &slot->next_id;
        }
    }
}

bool myr_scene_set_occlusion(myr_scene *scene, const myr_occlusion_desc *desc, myr_error *error)
{
    if (desc && !check_fields(occlusion_fields, desc, error))
        return false;
    scene->lamps.occlusion = desc ? *desc : (myr_occlusion_desc){0};
    scene->lamps.occlusion_is_set = true;
    return true;
}
