#include "base/distance.h"
#include "scene/state.h"

// Of the model's diagonal. A larger mesh around a lamp is a shade or a room.
static const double LARGEST_BULB = 0.25;

// Models are made for viewers that cast no shadows, so a lamp often sits inside an opaque bulb.
static double find_clearance(const pack *source, dvec3 position)
{
    double largest = LARGEST_BULB * box_diagonal(source->bounds), clearance = INFINITY;
    for (uint32_t i = 0; i < source->placement_count; i++) {
        const placement *placed = &source->placements[i];
        box around = transform_box(
            &placed->transform, box_around(source->meshes[placed->mesh].center, source->meshes[placed->mesh].extent));
        if (distance_to_box(position, around) == 0 && box_diagonal(around) <= largest)
            clearance = MIN(clearance, distance_across_box(position, around));
    }
    return isfinite(clearance) ? clearance : 0;
}

lamp_fittings find_lamp_fittings(const pack *source)
{
    lamp_fittings fittings = {.shadows = true};
    for (uint32_t i = 0; i < MIN(source->lamp_count, MYR_MAX_SHADOWED_MODEL_LAMPS); i++)
        fittings.clearances[i] =
            (float)find_clearance(source, transform_point(&source->lamps[i].transform, (dvec3){0}));
    return fittings;
}

static placed_lamp place_lamp(const myr_scene *scene, const performer *carrier, uint32_t index)
{
    const model_lamp *lamp = &scene->packs.items[carrier->follows->model_id - 1]->lamps[index];
    const lamp_fittings *fittings = &scene->models.items[carrier->follows->model_id - 1].fittings;
    myr_transform frame = lamp->node == NO_INDEX
                              ? lamp->transform
                              : attachment_pose(&(attachment){lamp->held, lamp->node}, carrier->follows->nodes);
    frame = transform_multiply(&carrier->transform, &frame);
    dvec3 direction = dvec3_normalize(transform_direction(&frame, (dvec3){0, 0, -1}));
    placed_lamp placed = {{.type = lamp->shape == LAMP_SHAPE_SPOT ? MYR_LAMP_SPOT : MYR_LAMP_POINT,
                           .shadows = fittings->shadows,
                           .intensity = MIN(lamp->intensity, MAX_BRIGHTNESS),
                           .range = MIN(lamp->range, MAX_LAMP_LENGTH),
                           .inner_angle = lamp->inner_angle / RADIANS_PER_DEGREE,
                           .outer_angle = lamp->outer_angle / RADIANS_PER_DEGREE},
                          .is_directional = lamp->shape == LAMP_SHAPE_DIRECTIONAL};
    dvec3_store(placed.desc.position, transform_point(&frame, (dvec3){0}));
    dvec3_store(placed.desc.direction, dvec3_length(direction) > 0 ? direction : (dvec3){0, 0, -1});
    dvec3_store(placed.desc.color, dvec3_from(lamp->color));
    if (index < MYR_MAX_SHADOWED_MODEL_LAMPS)
        placed.clearance = fittings->clearances[index] * transform_max_scale(&carrier->transform);
    return placed;
}

static void choose_sun(model_lamps *lamps)
{
    placed_lamp *best = NULL;
    for (size_t i = 0; lamps->may_have_sun && i < lamps->items.count; i++) {
        placed_lamp *lamp = &lamps->items.items[i];
        if (lamp->is_directional && lamp->desc.shadows && lamp_peak(&lamp->desc) > (best ? lamp_peak(&best->desc) : 0))
            best = lamp;
    }
    lamps->has_sun = best != NULL;
    if (!best)
        return;
    lamps->sun = myr_sun_default_desc();
    lamps->sun.intensity = best->desc.intensity;
    dvec3_store(lamps->sun.color, dvec3_load(best->desc.color));
    dvec3_store(lamps->sun.direction, dvec3_scale(dvec3_load(best->desc.direction), -1));
    *best = lamps->items.items[--lamps->items.count];
}

bool model_lamps_update(myr_scene *scene, myr_error *error)
{
    model_lamps *lamps = &scene->model_lamps;
    bool may_have_sun = !scene->lights.has_sun && !scene->sky.has_sky;
    if (!lamps->are_stale && (lamps->revision == 0 || lamps->may_have_sun == may_have_sun))
        return true;
    lamps->items.count = 0;
    for (size_t i = 0; i < scene->players.performers.count; i++) {
        const performer *carrier = &scene->players.performers.items[i];
        uint32_t count = scene->packs.items[carrier->follows->model_id - 1]->lamp_count;
        for (uint32_t index = 0; index < count && transform_max_scale(&carrier->transform) > 0; index++) {
            if (lamps->items.count == MYR_MAX_LAMPS)
                return FAIL(error, MYR_ERROR_LIMIT, "the scene's models bring more than %d lamps", MYR_MAX_LAMPS);
            if (!ARRAY_PUSH(lamps->items, place_lamp(scene, carrier, index), error))
                return false;
        }
    }
    lamps->may_have_sun = may_have_sun;
    choose_sun(lamps);
    for (size_t i = 0; i < lamps->items.count; i++)
        lamps->items.items[i].desc.shadows &=
            !lamps->items.items[i].is_directional && lamps->items.count <= MYR_MAX_SHADOWED_MODEL_LAMPS;
    lamps->revision++;
    lamps->are_stale = false;
    return true;
}

bool myr_scene_set_model_lamp_shadows(myr_scene *scene, myr_model model_handle, bool shadows, myr_error *error)
{
    if (!scene_check_model(scene, model_handle, error))
        return false;
    scene->models.items[model_handle.id - 1].fittings.shadows = shadows;
    scene->model_lamps.are_stale = true;
    return true;
}
