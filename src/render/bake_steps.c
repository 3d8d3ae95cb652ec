// The steps of one job.
#include "light/prefilter.h"
#include "render/bake_job.h"
#include "shaders.h"

// A guess and four passes, or one more bounce on what is there.
enum { EXACT_PASSES = 5, GRADUAL_PASSES = 1 };

// Surfels in one step.
enum { LARGEST_SHARE = 1 << 21, GPU_FRAME_SHARE = 1 << 19, CPU_FRAME_SHARE = 1 << 16 };

void add_bake_pass(baker *state, graph_pass pass, uint32_t first, uint32_t end)
{
    graph *frame = &state->context->frame;
    frame->stage = "baking";
    state->values.first = first;
    state->values.end = end;
    graph_resource values = graph_buffer(frame, "values for baking", sizeof state->values);
    graph_add(frame, &(graph_pass){pass.name, GRAPH_STORE, {WRITES(values)}, PARAMETERS(state->values)});
    // Passes reach their results by address, so one buffer stands for them all.
    pass.uses[LIGHTS_BINDING] = (graph_use)READS(values);
    pass.uses[GPU_MAX_BINDINGS - 1] = (graph_use)WRITES(graph_import(frame, "baked light", state->glows[0], 0));
    pass.textures = geometry_store(state->context->geometry)->textures;
    pass.groups[0] = pass.groups[0] ? pass.groups[0] : DIVIDE_UP(end - first, BAKE_GROUP_SIZE);
    graph_add(frame, &pass);
}

void add_shared_pass(baker *state, graph_pass pass, uint32_t share, uint32_t count)
{
    uint32_t each = DIVIDE_UP(count, state->job.share_count);
    if (share * each < count)
        add_bake_pass(state, pass, share * each, MIN((share + 1) * each, count));
}

static bool is_volume(const baker *state)
{
    return state->job.target->source.is_volume;
}

static bool is_last_pass(const bake_job *job)
{
    return job->pass + 1 == job->pass_count;
}

static bool is_guess(const bake_job *job)
{
    return job->pass == 0 && !job->gradual;
}

static gpu_kernel ambient_kernel(const baker *state, const gpu_shader *shader)
{
    uint32_t volumes = !is_volume(state) && state->volume_count ? AMBIENT_VOLUMES : 0;
    return (gpu_kernel){shader, NULL, {is_volume(state), [AMBIENT_CONSTANT] = state->lights->ambient.source | volumes}};
}

static uint32_t count_feed_steps(const baker *state)
{
    return state->job.traces && is_volume(state) ? state->job.share_count : 0;
}

static bool take_feed_step(baker *state, uint32_t step, myr_error *error)
{
    if (step == 0 && !draw_bake_maps(state, (dvec3){0, -1, 0}, error))
        return false;
    add_shared_pass(state, (graph_pass){"pick feeders", .kernel.shader = &shader_bake_feeders_comp}, step,
                    state->job.target->surfel_count);
    return true;
}

static uint32_t count_sun_steps(const baker *state)
{
    return state->job.finds_sun;
}

static bool take_sun_step(baker *state, uint32_t step, myr_error *error)
{
    (void)step;
    const light_sources *sources = &state->lights->sources;
    bake_target *target = state->job.target;
    dvec3 forward = dvec3_scale(dvec3_load(sources->sun.direction), -1);
    target->sun_irradiance =
        vec3_from(dvec3_scale(dvec3_load(sources->sun.color), sources->has_sun ? sources->sun.intensity : 0));
    state->values.maps = (bake_maps){.forward = vec3_from(forward)};
    if (vec3_length(target->sun_irradiance) > 0 && sources->sun.cascades > 0 && !draw_bake_maps(state, forward, error))
        return false;
    if (is_volume(state) && state->lights->ambient.source) {
        graph_resource cells = graph_import(&state->context->frame, "cells of the environment",
                                            state->lights->ambient.cells, LIGHT_CELL_BYTES);
        add_bake_pass(state,
                      (graph_pass){"sky for rays", .uses[1] = READS(cells), .kernel.shader = &shader_bake_sky_comp}, 0,
                      target->layout.rays);
    }
    return true;
}

static uint32_t count_glow_steps(const baker *state)
{
    return state->job.share_count;
}

static bool take_glow_step(baker *state, uint32_t step, myr_error *error)
{
    (void)error;
    const bake_job *job = &state->job;
    state->values.sun_irradiance = job->target->sun_irradiance;
    state->values.flags = (job->finds_sun && job->pass == 0 ? BAKE_FINDS_SUN : 0) |
                          (job->target->has_lamps ? BAKE_HAS_LAMPS : 0) | (is_guess(job) ? 0 : BAKE_BOUNCES);
    add_shared_pass(state, (graph_pass){"light surfels", .kernel = ambient_kernel(state, &shader_bake_glow_comp)}, step,
                    job->target->surfel_count);
    return true;
}

// What earlier passes miss is evened out by bouncing. A still goes along each axis twice.
static uint32_t count_share_steps(const baker *state)
{
    return is_volume(state) && is_last_pass(&state->job) ? (state->job.gradual ? 3 : 6) * state->job.share_count : 0;
}

static bool take_share_step(baker *state, uint32_t step, myr_error *error)
{
    (void)error;
    bake_values *values = &state->values;
    uint32_t shares = state->job.share_count;
    values->turn = step / shares % 3;
    add_shared_pass(state, (graph_pass){"share rays", .kernel.shader = &shader_bake_share_comp}, step % shares,
                    state->job.target->surfel_count);
    if ((step + 1) % shares == 0) {
        uint64_t written = values->next_glows;
        values->next_glows = values->glows;
        values->glows = written;
    }
    return true;
}

static uint32_t count_gather_steps(const baker *state)
{
    return is_volume(state) ? state->job.share_count : 1;
}

static void filter_probe(baker *state)
{
    const bake_target *target = state->job.target;
    graph *frame = &state->context->frame;
    frame->stage = "baking";
    declare_prefilter(
        frame, (prefilter_job){SOURCE_CUBE,
                               {target->map, state->values.glows, target->resolution, target->resolution},
                               0,
                               graph_import(frame, "cells of a probe", state->cells, LIGHT_CELL_BYTES),
                               graph_import(frame, "a reflection probe", target->results, target->results->size)});
}

static bool take_gather_step(baker *state, uint32_t step, myr_error *error)
{
    (void)error;
    const bake_job *job = &state->job;
    if (!is_volume(state)) {
        filter_probe(state);
        return true;
    }
    uint32_t nodes = job->target->layout.nodes;
    state->values.flags = is_guess(job) ? BAKE_GUESSES : 0;
    add_shared_pass(state,
                    (graph_pass){"gather rays", .kernel.shader = &shader_bake_gather_comp,
                                 .groups = {DIVIDE_UP(DIVIDE_UP(nodes, job->share_count), GATHERED_NODES)}},
                    step, nodes);
    return true;
}

static const struct {
    step_counter *count;
    step_taker *take;
    double progress; // when it begins
} stages[STAGE_COUNT + 1] = {
    [STAGE_SCOUT] = {count_scout_steps, take_scout_step, 0}, [STAGE_TRACE] = {count_trace_steps, take_trace_step, 0.1},
    [STAGE_FEED] = {count_feed_steps, take_feed_step, 0.65}, [STAGE_LAMPS] = {count_lamp_steps, take_lamp_step, 0.7},
    [STAGE_SUN] = {count_sun_steps, take_sun_step, 0.8},     [STAGE_GLOW] = {count_glow_steps, take_glow_step},
    [STAGE_SHARE] = {count_share_steps, take_share_step},    [STAGE_GATHER] = {count_gather_steps, take_gather_step},
};

// Moves on to a step that exists, or ends the job.
static void find_step(baker *state)
{
    bake_job *job = &state->job;
    while (job->target && job->step >= stages[job->stage].count(state)) {
        job->step = 0;
        if (++job->stage < STAGE_COUNT)
            continue;
        job->stage = STAGE_GLOW;
        if (++job->pass == job->pass_count)
            job->target = NULL;
    }
}

bool begin_job(baker *state, bake_job job, myr_error *error)
{
    const bake_target *target = job.target;
    bool of_volume = target->source.is_volume, is_cpu = gpu_get_traits(state->context->device)->is_cpu;
    uint32_t share = !job.gradual ? LARGEST_SHARE : is_cpu ? CPU_FRAME_SHARE : GPU_FRAME_SHARE;
    job.share_count = DIVIDE_UP(target->surfel_count, share);
    job.pass_count = of_volume && !job.gradual ? EXACT_PASSES : GRADUAL_PASSES;
    state->job = job;
    bake_values *values = &state->values;
    *values = (bake_values){.surfels = target->surfels->address,
                            .rays = target->rays,
                            .glows = state->glows[0]->address,
                            .next_glows = state->glows[1]->address,
                            .volume = of_volume ? target->index : NO_INDEX,
                            .node_count = MAX(target->layout.nodes, 1),
                            .ray_count = MAX(target->layout.rays, 1),
                            .resolution = target->resolution,
                            .uncertainty = (float)target->layout.spacing / 12,
                            .uncertainty_growth = of_volume ? 0 : 1 / (float)target->resolution};
    for (uint32_t i = 0; i < state->volume_count; i++)
        values->arrays[state->targets.items[i].index] = state->targets.items[i].arrays;
    if (job.finds_lamps && !gather_lamps(state, error))
        return false;
    find_step(state);
    return true;
}

bool take_step(baker *state, myr_error *error)
{
    bake_job *job = &state->job;
    state->values.ambient = state->lights->ambient.values;
    describe_targets(state, job->target->origin, &state->values.ambient);
    if (!stages[job->stage].take(state, job->step++, error))
        return false;
    find_step(state);
    return true;
}

double job_progress(const baker *state)
{
    const bake_job *job = &state->job;
    double lit_from = stages[STAGE_SUN].progress;
    if (!job->target)
        return 1;
    if (job->stage >= STAGE_SUN)
        return lit_from + (1 - lit_from) * job->pass / job->pass_count;
    double start = stages[job->stage].progress;
    return start + (stages[job->stage + 1].progress - start) * job->step / stages[job->stage].count(state);
}

void show_volumes(baker *state, uint32_t first, uint32_t count, float pace)
{
    uint32_t most_nodes = 0;
    for (uint32_t i = 0; i < state->volume_count; i++)
        most_nodes = MAX(most_nodes, state->targets.items[i].layout.nodes);
    state->values.turn = first;
    state->values.pace = pace;
    add_bake_pass(state, (graph_pass){"show volumes", .kernel.shader = &shader_bake_show_comp, .groups = {0, count}}, 0,
                  most_nodes);
}
