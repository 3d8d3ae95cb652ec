// What to bake, and when.
#include "render/bake_job.h"

#include <xxhash.h>

// After the last change of light, its bounces take this many more gradual jobs to even out.
enum { SETTLING_JOBS = 6 };

// A job draws shadow maps, so few frames may begin one.
enum { FRAMES_PER_JOB = 8 };

// Light that is solved now and then would jump, so what is shown follows it smoothly.
enum { EASING_FRAMES = 48 };
static const float easing_pace = 0.125F;

void baker_destroy(baker *state, myr_device *device)
{
    if (!state)
        return;
    free_targets(state, device);
    gpu_buffer *buffers[] = {state->lamp_list, state->depths, state->glows[0], state->glows[1], state->cells};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        gpu_buffer_destroy(device, buffers[i]);
    free(state->targets.items);
    free(state->lamps.items);
    free(state);
}

bool bake_replaces_studio(const drawable_scene *scene)
{
    for (uint32_t i = 0; i < scene->model_count && scene->probes->regions.count; i++)
        for (uint32_t index = 0; index < scene->models[i]->material_count; index++) {
            drawn_material drawn;
            scene_drawn_material(scene->materials, scene->models[i], (myr_model){i + 1}, index, &drawn);
            if (vec3_length(drawn.surface.emissive) > 0)
                return true;
        }
    return false;
}

static bake_stamps present_stamps(baker *state)
{
    const drawable_scene *scene = state->scene;
    const ambient_light *ambient = &state->lights->ambient;
    const myr_sun *sun = &state->lights->sources.sun;
    double distant[13] = {ambient->source,
                          (double)ambient->revision,
                          ambient->values.intensity,
                          ambient->values.turn.x,
                          ambient->values.turn.y,
                          sun->cascades > 0,
                          state->lights->sources.has_sun ? sun->intensity : 0};
    memcpy(distant + 7, sun->direction, sizeof sun->direction);
    memcpy(distant + 10, sun->color, sizeof sun->color);
    bake_stamps now = {1 + scene->revision + scene->materials->revision,
                       1 + scene->lamps->revision + scene->model_lamps->revision,
                       XXH3_64bits(distant, sizeof distant) | 1};
    if (!state->context->is_repeatable)
        return now;
    // Light that may have changed at any time is found again whenever its casters move, or they would cast as they
    // stood in whichever frame saw the change.
    state->first_distant = state->first_distant ? state->first_distant : now.distant;
    if (scene->sky->has_sky || now.distant != state->first_distant)
        now.distant += 2 * now.surfaces;
    return now;
}

static bool follows_surfaces(const bake_target *target, bool is_temporal)
{
    myr_bake_update update = target->layout.region.update;
    return update == MYR_BAKE_ALWAYS || (update == MYR_BAKE_AUTO && !is_temporal);
}

// The job's target is NULL if there is nothing to do.
static bake_job plan_job(bake_target *target, bake_stamps now, bool gradual, bool is_temporal)
{
    bool is_new = target->stamps.surfaces == 0;
    if (!is_new && target->layout.region.update == MYR_BAKE_MANUAL)
        return (bake_job){0};
    bake_job job = {.traces =
                        is_new || (target->stamps.surfaces != now.surfaces && follows_surfaces(target, is_temporal)),
                    .gradual = gradual};
    job.finds_lamps = job.traces || target->stamps.lamps != now.lamps;
    job.finds_sun = job.traces || target->stamps.distant != now.distant;
    bool changed = job.finds_lamps || job.finds_sun;
    if (!changed && (gradual ? target->unsettled == 0 : target->is_exact))
        return (bake_job){0};
    job.target = target;
    target->stamps = (bake_stamps){job.traces ? now.surfaces : target->stamps.surfaces, now.lamps, now.distant};
    target->unsettled = !gradual ? 0 : changed ? SETTLING_JOBS : target->unsettled - 1;
    target->is_exact = !gradual;
    return job;
}

// What a job that was cut short leaves behind is baked again.
static void abandon_job(baker *state)
{
    bake_target *target = state->job.target;
    if (target)
        target->stamps = (bake_stamps){state->job.traces ? 0 : target->stamps.surfaces};
    state->job.target = NULL;
}

static bool bake_at_once(baker *state, bool shows_volumes, myr_error *error)
{
    bake_stamps now = present_stamps(state);
    size_t count = state->targets.count;
    bool reports = false, volume_changed = false;
    abandon_job(state);
    for (size_t i = 0; i < count; i++) {
        bake_target *target = &state->targets.items[i];
        // Smaller volumes and probes are lit by the volumes before them.
        target->is_exact &= !volume_changed && (target->source.is_volume || !state->volumes_are_ahead);
        bake_job job = plan_job(target, now, false, state->is_scripted);
        if (!job.target)
            continue;
        if (!begin_job(state, job, error))
            return false;
        for (reports |= job.traces; state->job.target;) {
            if (reports)
                report_progress(state->context->observer, "Baking light",
                                ((double)i + job_progress(state)) / (double)count);
            if (!take_step(state, error) ||
                (state->context->frame.steps.count && !run_declared_passes(state->context, error)))
                return false;
        }
        if (target->source.is_volume && shows_volumes)
            show_volumes(state, target->index, 1, 1);
        volume_changed |= target->source.is_volume;
    }
    if (reports)
        report_progress(state->context->observer, "Baking light", 1);
    state->easing_frames = 0;
    state->volumes_are_ahead = volume_changed && !shows_volumes;
    return true;
}

void baker_follow(baker *state, const bake_script *script)
{
    if (!state)
        return;
    state->is_scripted = script != NULL;
    state->script = script ? *script : (bake_script){0};
}

static bool bake_by_script(baker *state, myr_error *error)
{
    bake_script script = state->script;
    state->script = (bake_script){0};
    if (script.pace > 0 && state->volume_count > 0)
        show_volumes(state, 0, state->volume_count, script.pace);
    return !script.relights || bake_at_once(state, script.shows_at_once, error);
}

static bool begin_next_job(baker *state, myr_error *error)
{
    bake_stamps now = present_stamps(state);
    for (size_t tried = 0; tried < state->targets.count; tried++) {
        bake_job job = plan_job(&state->targets.items[state->next_target], now, true, true);
        state->next_target = (uint32_t)((state->next_target + 1) % state->targets.count);
        if (job.target) {
            state->resting_frames = FRAMES_PER_JOB;
            return begin_job(state, job, error);
        }
    }
    return true;
}

static bool bake_a_share(baker *state, myr_error *error)
{
    state->resting_frames -= state->resting_frames > 0;
    if (!state->job.target && state->resting_frames == 0 && !begin_next_job(state, error))
        return false;
    if (state->job.target) {
        bool solves_volume = state->job.target->source.is_volume && state->job.stage == STAGE_GATHER;
        if (!take_step(state, error))
            return false;
        state->easing_frames = solves_volume ? EASING_FRAMES : state->easing_frames;
    }
    if (state->easing_frames > 0)
        show_volumes(state, 0, state->volume_count, --state->easing_frames ? easing_pace : 1);
    return true;
}

// A region that covers the scene must follow its bounds.
static bool has_outgrown(const baker *state)
{
    for (size_t i = 0; i < state->targets.count; i++) {
        const bake_target *target = &state->targets.items[i];
        if (follows_surfaces(target, false) && covers_scene(&target->source) &&
            (dvec3_length(dvec3_sub(state->bounds.min, state->scene->bounds.min)) > 0 ||
             dvec3_length(dvec3_sub(state->bounds.max, state->scene->bounds.max)) > 0))
            return true;
    }
    return false;
}

bool bake_update(baker **kept, lighting *lights, frame_context *context, const drawable_scene *scene,
                 const myr_frame_desc *desc, myr_error *error)
{
    if (scene->probes->regions.count == 0 || box_is_empty(scene->bounds)) {
        baker_destroy(*kept, context->device);
        *kept = NULL;
        return true;
    }
    if (!*kept && !ALLOCATE(*kept, 1, error))
        return false;
    baker *state = *kept;
    if (lights->sources.is_studio) {
        if (!state->has_warned)
            report_warning(context->observer, "probes and volumes are not used, as the scene has no light of its own");
        state->has_warned = true;
        return true;
    }
    state->context = context;
    state->scene = scene;
    state->lights = lights;
    state->interactive = desc->interactive;
    bool gradual = desc->interactive || (desc->temporal && !desc->cut);
    bool renews =
        state->revision != scene->probes->revision || (!gradual && !context->is_repeatable && has_outgrown(state));
    bool baked = renews               ? make_targets(state, error) && bake_at_once(state, true, error)
                 : state->is_scripted ? bake_by_script(state, error)
                 : gradual            ? bake_a_share(state, error)
                                      : bake_at_once(state, true, error);
    if (!baked) {
        abandon_job(state);
        return false;
    }
    ambient_values *values = &lights->ambient.values;
    describe_targets(state, dvec3_load(desc->camera.eye), values);
    lights->ambient.features |=
        (values->volume_count ? AMBIENT_VOLUMES : 0) | (values->probe_count ? AMBIENT_PROBES : 0);
    return true;
}
