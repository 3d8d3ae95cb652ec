// Lamps on surfels. The frame's own lists and shadow maps cover only what the camera sees.
#include "render/bake_job.h"
#include "shaders.h"

enum { CASTERS_AT_ONCE = DEPTH_VIEWS_AT_ONCE / 6, FINE_MAP_SIDE = 256, COARSE_MAP_SIDE = 96 };
enum { LAMPS_AT_ONCE = 4096, LAMPS_IN_A_FRAME = 128 };

// Rays seldom go much farther than across their region.
static bool add_lamp(baker *state, const myr_lamp_desc *lamp, myr_error *error)
{
    const bake_target *target = state->job.target;
    dvec3 position = dvec3_sub(dvec3_load(lamp->position), target->origin);
    double across = dvec3_length(dvec3_load(target->layout.region.size));
    if (lamp->intensity == 0 || (lamp->range > 0 && dvec3_length(position) > lamp->range + 1.5 * across))
        return true;
    bake_lamp made = {vec3_from(position),
                      vec3_from(dvec3_load(lamp->direction)),
                      vec3_from(dvec3_scale(dvec3_load(lamp->color), lamp->intensity)),
                      lamp->range > 0 ? (float)(1 / lamp->range) : 0,
                      .cone_offset = 1,
                      .near = (float)MAX(lamp->radius, (lamp->range > 0 ? MIN(lamp->range, across) : across) / 1000)};
    if (lamp->type == MYR_LAMP_SPOT) {
        double outer = cos(lamp->outer_angle * RADIANS_PER_DEGREE);
        made.cone_scale = (float)(1 / MAX(cos(lamp->inner_angle * RADIANS_PER_DEGREE) - outer, 1e-3));
        made.cone_offset = (float)-outer * made.cone_scale;
    }
    return ARRAY_PUSH(state->lamps, made, error);
}

// A directional one is a point lamp very far away.
static bool add_model_lamp(baker *state, const placed_lamp *placed, myr_error *error)
{
    myr_lamp_desc lamp = shadow_source(placed);
    if (placed->is_directional) {
        double distance = 1000 * scene_reach(state);
        dvec3_store(lamp.position,
                    dvec3_sub(state->job.target->origin, dvec3_scale(dvec3_load(lamp.direction), distance)));
        lamp.intensity *= distance * distance;
        lamp.range = 0;
    }
    return add_lamp(state, &lamp, error);
}

static bool add_lamps(baker *state, bool casters, myr_error *error)
{
    const scene_lamps *lamps = state->scene->lamps;
    for (size_t i = 0; i < lamps->items.count; i++)
        if (lamps->items.items[i].desc.shadows == casters && !add_lamp(state, &lamps->items.items[i].desc, error))
            return false;
    const model_lamps *brought = state->scene->model_lamps;
    for (size_t i = 0; i < brought->items.count; i++)
        if (brought->items.items[i].desc.shadows == casters && !add_model_lamp(state, &brought->items.items[i], error))
            return false;
    return true;
}

bool gather_lamps(baker *state, myr_error *error)
{
    state->lamps.count = 0;
    if (!add_lamps(state, true, error))
        return false;
    state->job.caster_count = (uint32_t)state->lamps.count;
    if (!add_lamps(state, false, error))
        return false;
    state->job.target->has_lamps = state->lamps.count > 0;
    if (state->lamps.count == 0)
        return true;
    // With room for all, the list does not grow as lamps move.
    uint64_t room = state->scene->lamps->items.count + state->scene->model_lamps->items.count;
    if (!gpu_buffer_reserve(state->context->device, &state->lamp_list, room * sizeof(bake_lamp), GPU_MEMORY_DEVICE,
                            "lamps for baking", error))
        return false;
    gpu_write(state->context->commands, state->lamp_list, 0, state->lamps.items,
              state->lamps.count * sizeof(bake_lamp));
    return true;
}

static uint32_t plain_batch_size(const bake_job *job)
{
    return job->gradual ? LAMPS_IN_A_FRAME : LAMPS_AT_ONCE;
}

uint32_t count_lamp_steps(const baker *state)
{
    const bake_job *job = &state->job;
    uint32_t plain = (uint32_t)state->lamps.count - job->caster_count;
    return job->finds_lamps ? job->share_count * (DIVIDE_UP(job->caster_count, CASTERS_AT_ONCE) +
                                                  DIVIDE_UP(plain, plain_batch_size(job)))
                            : 0;
}

static bool draw_lamp_maps(baker *state, myr_error *error)
{
    const bake_values *values = &state->values;
    depth_view views[DEPTH_VIEWS_AT_ONCE];
    uint32_t count = 6 * (values->end_lamp - values->first_lamp), side = values->lamp_map_side;
    for (uint32_t i = 0; i < count; i++) {
        const bake_lamp *lamp = &state->lamps.items[values->first_lamp + i / 6];
        dvec3 position = dvec3_from(lamp->position);
        double far = lamp->inverse_range > 0 ? 1 / lamp->inverse_range : dvec3_length(position) + scene_reach(state);
        views[i] = (depth_view){cube_camera(dvec3_add(state->job.target->origin, position), i % 6),
                                MAX(far, 2 * lamp->near), (uint64_t)i * side * side, side, 1};
        views[i].camera.near = lamp->near;
        views[i].camera.fov = 2 * atan(side / (side - 2.0 * LAMP_MAP_BORDER)) / RADIANS_PER_DEGREE;
    }
    return draw_bake_depths(state, views, count, error);
}

bool take_lamp_step(baker *state, uint32_t step, myr_error *error)
{
    const bake_job *job = &state->job;
    bake_values *values = &state->values;
    uint32_t batch = step / job->share_count, share = step % job->share_count;
    uint32_t caster_batches = DIVIDE_UP(job->caster_count, CASTERS_AT_ONCE);
    if (batch < caster_batches) {
        values->first_lamp = batch * CASTERS_AT_ONCE;
        values->end_lamp = MIN(values->first_lamp + CASTERS_AT_ONCE, job->caster_count);
        values->lamp_map_side = caster_batches == 1 ? FINE_MAP_SIDE : COARSE_MAP_SIDE;
        if (share == 0 && !draw_lamp_maps(state, error))
            return false;
    } else {
        values->first_lamp = job->caster_count + (batch - caster_batches) * plain_batch_size(job);
        values->end_lamp = MIN(values->first_lamp + plain_batch_size(job), (uint32_t)state->lamps.count);
        values->lamp_map_side = 0;
    }
    graph_resource list =
        graph_import(&state->context->frame, "lamps for baking", state->lamp_list, state->lamp_list->size);
    values->flags = batch > 0 ? BAKE_ADDS : 0;
    add_shared_pass(state,
                    (graph_pass){"lamps on surfels", .uses[1] = READS(list), .kernel.shader = &shader_bake_lamps_comp},
                    share, job->target->surfel_count);
    return true;
}
