// Stepping an emitter and its sub-emitters up to the scene's time.
#include "base/jobs.h"
#include "compute/dispatch.h"
#include "life/simulation.h"
#include "particles/emitters.h"
#include "shaders.h"

enum { MAX_STEPS_AT_ONCE = 1 << 22, MAX_PASSES_PER_SUBMIT = 256, TEAM = 4, CACHED_PIXELS = 512 };
enum { MAX_STEPS_PER_PASS = 32, MAX_ROUNDS = 16, FEWEST_GROUPS = 4096, FEWEST_CPU_GROUPS = 128 };
enum { FEWEST_TO_MERGE = 1 << 22, FEWEST_TO_HOLD_LEVELS = 1 << 14 }; // particles
enum { LIFE_WORK = 256 };                                            // of a particle of Particle Life, in slots

#define STEP_ONLY_FEATURES (PARTICLES_STEP | PARTICLES_CHILD | PARTICLES_NOISE | PARTICLES_SCENE_DEPTH)

static gpu_kernel kernel_for(const running_emitter *run, bool is_cpu, uint32_t work)
{
    uint32_t features = run->features | PARTICLES_DRAW;
    if (!(features & PARTICLES_STEP))
        features = work & PARTICLES_DRAW
                       ? features & ~STEP_ONLY_FEATURES
                       : (features & (STEP_ONLY_FEATURES | PARTICLES_MORTAL | PARTICLES_COLLIDE)) | PARTICLES_STEP;
    bool splats = (features & (PARTICLES_DRAW | PARTICLES_SORTED)) == PARTICLES_DRAW;
    // Merging atomics pays only where many queue for one pixel, and the CPU driver's come one at a time.
    bool merges = splats && run->source->slots > FEWEST_TO_MERGE && !is_cpu;
    bool holds_coarse_levels = splats && is_cpu && run->source->slots > FEWEST_TO_HOLD_LEVELS &&
                               (features & (SPRITES_TEXTURED | SPRITES_FLIP)) == SPRITES_TEXTURED;
    return (gpu_kernel){&shader_particle_pass_comp,
                        NULL,
                        {features, splats && !is_cpu ? TEAM : 1, merges ? CACHED_PIXELS : 0, holds_coarse_levels}};
}

static graph_resource import_slots(graph *frame, const running_emitter *run)
{
    gpu_buffer *slots = run->life ? run->life->particles.motion : run->slots[PLACES];
    return graph_import(frame, "particles", slots, slots->size);
}

graph_pass emitter_pass(const running_emitter *run, frame_context *context, uint32_t work)
{
    graph *frame = &context->frame;
    graph_resource values = graph_import(frame, "emitter", run->values, run->values->size);
    graph_pass pass = {work & PARTICLES_DRAW ? "draw particles" : "step particles", PARAMETERS(run->pass),
                       .kernel = kernel_for(run, gpu_get_traits(context->device)->is_cpu, work),
                       .textures = geometry_store(context->geometry)->textures,
                       GROUPS_FOR(run->pass.count, GROUP_THREADS * run->pass.rounds)};
    for (int binding = 0; binding < GPU_MAX_BINDINGS; binding++)
        pass.uses[binding] = (graph_use)READS(values);
    pass.uses[SLOTS_BINDING] = (graph_use){import_slots(frame, run), work & PARTICLES_STEP ? GRAPH_WRITE : GRAPH_READ};
    if (run->parent && work & PARTICLES_STEP)
        pass.uses[SLOTS_BINDING - 1] = (graph_use)READS(import_slots(frame, run->parent));
    return pass;
}

typedef struct family {
    frame_context *context;
    running_emitter *root, *end; // of all emitters, some of which have other roots
    uint64_t unsubmitted;        // slots that the declared passes step
} family;

#define FOR_MEMBERS(member, kin)                                                                                       \
    for (running_emitter *member = (kin)->root; member < (kin)->end; member++) /* NOLINT(*-macro-parentheses) */       \
        if ((member)->root == (kin)->root)

// The slots in use move to the start, and the rest are empty.
static bool resize_slots(family *kin, running_emitter *run, int which, uint32_t capacity, myr_error *error)
{
    const schedule *ring = &kin->root->plan;
    frame_context *context = kin->context;
    uint64_t each = sizeof(vec4) * run->multiple, kept = run->slots[which] ? ring->count : 0;
    uint64_t before_end = MIN(kept, ring->capacity - ring->first);
    gpu_buffer *old = run->slots[which];
    gpu_buffer *fresh = gpu_buffer_create(context->device, capacity * each, GPU_MEMORY_DEVICE, "particles", error);
    if (!fresh)
        return FAIL_IN(error, "%.0f particles would need %.0f MiB", (double)capacity * run->multiple,
                       ceil((double)(2 * each * capacity) / (1 << 20)));
    run->slots[which] = fresh;
    if (!old) {
        const union {
            float age;
            uint32_t bits;
        } empty = {NO_PARTICLE};
        gpu_fill(context->commands, fresh, 0, ring->count * each, empty.bits);
        return true;
    }
    bool ok = run_declared_passes(context, error);
    if (ok) {
        gpu_copy(context->commands, fresh, 0, old, ring->first * each, before_end * each);
        gpu_copy(context->commands, fresh, before_end * each, old, 0, (kept - before_end) * each);
        ok = run_declared_passes(context, error);
    }
    gpu_buffer_destroy(context->device, old);
    return ok;
}

static bool reserve_slots(family *kin, double needed, myr_error *error)
{
    schedule *ring = &kin->root->plan;
    uint32_t widest = 1;
    bool is_whole = true;
    FOR_MEMBERS(member, kin)
    {
        widest = MAX(widest, member->multiple);
        is_whole &= member->slots[MOTIONS] != NULL;
    }
    if (is_whole && needed <= ring->capacity)
        return true;
    if (!check_particle_count(needed * widest, error))
        return false;
    uint32_t capacity = MAX((uint32_t)needed, MAX(ring->capacity, 1));
    // What has had to grow once will again.
    if (ring->capacity && needed > ring->capacity)
        capacity = MIN(capacity + capacity / 2, MYR_MAX_PARTICLES / widest);
    FOR_MEMBERS(member, kin)
    {
        if (!resize_slots(kin, member, PLACES, capacity, error) || !resize_slots(kin, member, MOTIONS, capacity, error))
            return false;
    }
    ring->first = 0;
    ring->capacity = capacity;
    return true;
}

static dvec3 path_offset(const myr_emitter_desc *desc, double seconds)
{
    dvec3 offset = desc->path_count ? dvec3_load(desc->path[0] + 1) : (dvec3){0};
    for (uint32_t i = 1; i < desc->path_count; i++) {
        const double *from = desc->path[i - 1], *to = desc->path[i];
        double share = CLAMP((seconds - from[0]) / (to[0] - from[0]), 0, 1);
        offset = dvec3_add(offset, dvec3_scale(dvec3_sub(dvec3_load(to + 1), dvec3_load(from + 1)), share));
    }
    return offset;
}

static vec3 origin_at(const running_emitter *run, double step)
{
    const myr_emitter_desc *desc = &run->source->desc;
    return vec3_from(
        dvec3_add(dvec3_sub(run->position, run->anchor), path_offset(desc, step / desc->steps_per_second)));
}

static void point_at_slots(running_emitter *run, bool is_cpu)
{
    const schedule *ring = &run->root->plan;
    particle_pass *pass = &run->pass;
    pass->places = run->slots[PLACES]->address;
    pass->motions = run->slots[MOTIONS]->address;
    pass->parent_places = run->parent ? run->parent->slots[PLACES]->address : 0;
    pass->parent_motions = run->parent ? run->parent->slots[MOTIONS]->address : 0;
    pass->first = ring->first * run->multiple;
    pass->count = ring->count * run->multiple;
    pass->capacity = ring->capacity * run->multiple;
    pass->rounds = CLAMP(pass->count / (GROUP_THREADS * (is_cpu ? FEWEST_CPU_GROUPS : FEWEST_GROUPS)), 1, MAX_ROUNDS);
}

// An emitter that was moved covers an even share of the way in each step that is left.
static void move_emitter(running_emitter *run, int64_t steps, int64_t steps_left)
{
    dvec3 way = dvec3_sub(emitter_position(run->source), run->position);
    run->position = dvec3_add(run->position, dvec3_scale(way, (double)steps / (double)steps_left));
}

// While particles only fly, one pass takes many steps. The last step stays apart, to run with the drawing.
static uint32_t steps_in_one_pass(const family *kin, int64_t steps_left)
{
    const running_emitter *root = kin->root;
    if (steps_left <= 2 || !(root->features & PARTICLES_STEP) ||
        root->features & (PARTICLES_MORTAL | PARTICLES_NOISE | PARTICLES_COLLIDE))
        return 1;
    uint32_t steps = (uint32_t)MIN(steps_left - 1, MAX_STEPS_PER_PASS);
    schedule trial = root->plan;
    return schedule_advance(&trial, root->source, trial.step + steps, INFINITY).count == 0 ? steps : 1;
}

static bool take_step(family *kin, int64_t steps_left, myr_error *error)
{
    running_emitter *root = kin->root;
    schedule *ring = &root->plan;
    vec3 from = origin_at(root, (double)ring->step);
    uint32_t steps = steps_in_one_pass(kin, steps_left);
    move_emitter(root, steps, steps_left);
    step_births births = schedule_advance(ring, root->source, ring->step + steps, root->source->window);
    uint32_t old_count = ring->count;
    if (!reserve_slots(kin, old_count + births.count, error) || !schedule_admit(ring, (uint32_t)births.count, error))
        return false;
    double seconds = (double)ring->step / root->source->desc.steps_per_second;
    FOR_MEMBERS(member, kin)
    {
        member->pass =
            (particle_pass){.old_count = old_count * member->multiple,
                            .first_id = births.first_id,
                            .streamed = births.streamed,
                            .first_age = births.first_age,
                            .age_gap = births.age_gap,
                            .from = from,
                            .to = origin_at(root, (double)ring->step),
                            .noise_time = (float)fmod(seconds * member->source->desc.noise_speed, NOISE_PERIOD),
                            .work = PARTICLES_STEP,
                            .steps = steps};
        point_at_slots(member, gpu_get_traits(kin->context->device)->is_cpu);
        if (member->pass.count == 0 || (steps_left == 1 && member->features & PARTICLES_STEP))
            continue;
        graph_pass pass = emitter_pass(member, kin->context, PARTICLES_STEP);
        kin->context->frame.stage = PARTICLE_STAGE;
        graph_add(&kin->context->frame, &pass);
        kin->unsubmitted += (uint64_t)member->pass.count * steps;
        member->pass.work = 0;
    }
    return true;
}

// Refuses what would look like a hang. `work` is that of one step, in slots; the limits are hours of it.
static bool check_steps(const myr_device *device, int64_t steps, double work, myr_error *error)
{
    double most = fmin(floor((gpu_get_traits(device)->is_cpu ? 0x1p41 : 0x1p49) / work), MAX_STEPS_AT_ONCE);
    return (double)steps <= most ||
           FAIL(error, MYR_ERROR_LIMIT,
                "particles would take %lld steps to reach this time, and this device takes at most %.0f of theirs at "
                "once; lower prewarm, the time or steps_per_second",
                (long long)steps, most);
}

static double family_slots(const family *kin)
{
    double sum = 0;
    FOR_MEMBERS(member, kin)
    {
        sum += member->source->slots;
    }
    return sum;
}

// Short submissions keep the desktop responsive and the progress moving.
static bool take_steps(family *kin, int64_t target, myr_error *error)
{
    frame_context *context = kin->context;
    int64_t total = target - kin->root->plan.step;
    uint64_t most = gpu_get_traits(context->device)->is_cpu ? 1U << 24 : 1U << 28;
    bool is_long = false;
    for (int64_t left = total; left > 0; left = target - kin->root->plan.step) {
        if (kin->unsubmitted > most || context->frame.steps.count > MAX_PASSES_PER_SUBMIT) {
            if (!run_declared_passes(context, error))
                return false;
            kin->unsubmitted = 0;
            is_long = total > MAX_PASSES_PER_SUBMIT / 8;
            report_progress(is_long ? context->observer : NULL, "Simulating", 1 - (double)left / (double)total);
        }
        if (!take_step(kin, left, error))
            return false;
    }
    report_progress(is_long ? context->observer : NULL, "Simulating", 1);
    return true;
}

static bool advance_life(running_emitter *run, frame_context *context, int64_t target, myr_error *error)
{
    myr_life_step_desc steps = {(uint64_t)(MAX(target, 0) - run->plan.step)};
    if (context->observer && steps.steps > MAX_PASSES_PER_SUBMIT / 8)
        steps.observer = *context->observer;
    double start = clock_seconds();
    if (!check_steps(context->device, (int64_t)steps.steps, run->source->slots * LIFE_WORK, error) ||
        !myr_life_step(run->life, &steps, error))
        return false;
    context->seconds_waiting += clock_seconds() - start;
    context->stats.gpu_milliseconds += myr_life_get_stats(run->life)->gpu_milliseconds;
    context->stats.particle_milliseconds += myr_life_get_stats(run->life)->gpu_milliseconds;
    run->plan.step = MAX(target, 0);
    move_emitter(run, 1, 1);
    uint32_t count = run->source->life->particle_count;
    run->pass = (particle_pass){.places = run->life->particles.tags->address,
                                .motions = run->life->particles.motion->address,
                                .count = target >= 0 ? count : 0,
                                .capacity = count,
                                .first_age = (float)target,
                                .to = origin_at(run, (double)target - run->lag),
                                .rounds = 1};
    return true;
}

bool advance_family(emitter_set *set, running_emitter *root, frame_context *context, const drawable_scene *scene,
                    myr_error *error)
{
    const scene_emitter *source = root->source;
    schedule *ring = &root->plan;
    int64_t target = (int64_t)CLAMP(ceil(emitter_steps(source, scene->seconds)), -1, 0x1p53);
    if (root->life)
        return advance_life(root, context, target, error);
    if (target < ring->step || root->rewrites != source->rewrites)
        schedule_restart(ring);
    root->rewrites = source->rewrites;
    if (ring->step < 0)
        root->position = emitter_position(source);
    schedule_follow(ring, &source->desc);
    family kin = {context, root, set->running.items + set->running.count};
    // What is born too early to be alive in the picture is only counted.
    if ((double)(target - ring->step) > source->window + 1) {
        int64_t skipped = target - (int64_t)source->window - ring->step;
        move_emitter(root, skipped, target - ring->step);
        schedule_advance(ring, source, ring->step + skipped, 0);
    }
    if (!check_steps(context->device, target - ring->step, family_slots(&kin), error) ||
        !reserve_slots(&kin, fmax(source->slots, ring->count), error))
        return false;
    FOR_MEMBERS(member, &kin)
    {
        point_at_slots(member, gpu_get_traits(context->device)->is_cpu);
    }
    return take_steps(&kin, target, error);
}
