// Frames that depend only on their numbers.
//
// Whatever a frame inherits starts afresh on a fixed grid, so a frame is reached by passing through a bounded run of
// those before it. Blocks begin at the multiples of a period, and the frame after each is an anchor. There the kept
// shadows and clouds are dropped, baked light is solved, and a spare antialiasing history starts, which takes over when
// the next block begins. Exposure and focus follow small pictures that are metered at some anchors, the keys. Frame 0,
// and any frame where the camera jumps, starts all of this anew.
#include "base/range.h"
#include "post/meter_log.h"
#include "render/economy.h"
#include "scene/repeatable.h"

// A history has seen at least so many samples: one round of their points, or on the CPU driver twice a still's.
enum { GPU_PERIOD = MYR_SEQUENCE_BLOCK, CPU_PERIOD = MYR_SEQUENCE_BLOCK / 2 };
enum { NOISE_FRAMES = 4096 }; // after which sample points and dithering repeat

struct myr_sequence {
    myr_renderer *renderer;
    myr_scene *scene;
    myr_sequence_desc desc;
    uint32_t period;
    meter_log readings;
    // Found at the time 0.
    box bounds;
    bool has_volumes;
    double replayed_frames; // over which particles can remember what they have hit

    uint64_t frames_begun; // by the renderer, after the last call; any other number means that it was used since
    myr_pixel_format format;
    int64_t position;  // the last frame that was passed, or -1
    myr_camera camera; // of that frame
};

// The first frames that each kind of work is done for, on the way to one that is wanted.
typedef struct route {
    int64_t stepped, lit, drawn;
} route;

// One visit to the renderer.
typedef struct visit {
    myr_sequence *sequence;
    uint32_t number;
    bool steps, lights, meters, draws;
    bool is_jump;
    bake_script baking;
    picture_cue cue;
} visit;

myr_sequence *myr_sequence_create(myr_renderer *renderer, const myr_sequence_desc *desc, myr_error *error)
{
    myr_frame_desc frame = desc->frame;
    frame.camera = (myr_camera){.eye = {0, 0, 1}, .up = {0, 1, 0}, .fov = MYR_DEFAULT_FOV};
    frame.temporal &= frame.samples <= 1;
    frame.interactive = frame.cut = false;
    frame.target_milliseconds = 0;
    frame.elapsed_seconds = 0;
    myr_sequence *sequence;
    if (!check_between("the frame rate", desc->fps, 0.001, 10000, error) || !check_frame(&frame, error) ||
        !ALLOCATE(sequence, 1, error))
        return NULL;
    uint32_t period = gpu_get_traits(renderer->context.device)->is_cpu ? CPU_PERIOD : GPU_PERIOD;
    *sequence = (myr_sequence){renderer, renderer->scene, *desc, period, .frames_begun = UINT64_MAX};
    sequence->desc.frame = frame;
    post_choose_effects(&frame, false);
    sequence->readings = meter_log_plan(&frame.effects, desc->fps, period);
    return sequence;
}

void myr_sequence_destroy(myr_sequence *sequence)
{
    free(sequence);
}

static bool pose(const myr_sequence *sequence, int64_t number, myr_camera *camera, myr_error *error)
{
    const myr_sequence_desc *desc = &sequence->desc;
    double seconds = (double)number / desc->fps;
    if (desc->pose)
        return desc->pose(desc->user, seconds, camera, error) && camera_check(camera, error);
    if (!myr_scene_set_time(sequence->scene, seconds, error))
        return false;
    *camera = myr_scene_camera(sequence->scene, (double)desc->frame.width / desc->frame.height, seconds);
    return true;
}

// What cannot follow the scene, such as the order of its instances and the surfaces of its probes, is settled here.
static bool take_first_look(void *user, const picture_job *job, const myr_frame_desc *frame, myr_error *error)
{
    myr_sequence *sequence = user;
    const scene_probes *probes = job->scene->probes;
    sequence->bounds = job->scene->bounds;
    sequence->has_volumes = false;
    for (size_t i = 0; i < probes->regions.count; i++)
        sequence->has_volumes |= probes->regions.items[i].is_volume && frame->temporal;
    double memory = view_needs_radiance(find_view(frame->show)) ? emitters_memory_of_scene(job->scene) : 0;
    sequence->replayed_frames = ceil(memory * sequence->desc.fps);
    return update_baked_light(job, frame, error);
}

static bool open_sequence(myr_sequence *sequence, myr_error *error)
{
    myr_frame_desc frame = sequence->desc.frame;
    if (sequence->renderer->frames_begun > 0)
        renderer_forget(sequence->renderer);
    sequence->position = -1;
    frame.cut = true;
    return pose(sequence, 0, &frame.camera, error) && scene_keep_repeatable(sequence->scene, true, error) &&
           renderer_run(sequence->renderer, &frame, (frame_work){take_first_look, sequence, .is_repeatable = true},
                        error);
}

static bool is_on_grid(int64_t number, uint32_t period)
{
    return number > 0 && (number - 1) % period == 0;
}

// The last anchor or key up to a frame; 0 if there is none.
static int64_t down_to_grid(int64_t number, uint32_t period)
{
    return number > 0 ? number - (number - 1) % period : 0;
}

static bool shows_motion(const myr_sequence *sequence)
{
    return find_view(sequence->desc.frame.show) == SHOW_MOTION;
}

// Sets `jump` to the last frame from `first` to `last` at which the camera jumps, if there is one.
static bool find_last_jump(const myr_sequence *sequence, int64_t first, int64_t last, int64_t *jump, myr_error *error)
{
    myr_camera later, earlier;
    if (!pose(sequence, last, &later, error))
        return false;
    for (int64_t number = last; number >= MAX(first, 1); number--, later = earlier) {
        if (!pose(sequence, number - 1, &earlier, error))
            return false;
        if (camera_jumped(&earlier, &later, sequence->bounds)) {
            *jump = number;
            break;
        }
    }
    return true;
}

static bool plan_route(myr_sequence *sequence, int64_t wanted, route *way, myr_error *error)
{
    const meter_log *readings = &sequence->readings;
    bool is_temporal = sequence->desc.frame.temporal;
    int64_t drawn = is_temporal ? down_to_grid(wanted - wanted % sequence->period, sequence->period)
                                : MAX(wanted - shows_motion(sequence), 0);
    int64_t next = sequence->position < wanted ? sequence->position + 1 : 0;
    // Going on from the last frame must not pose the scene at other times, which would count as changes to it.
    if (next > 0 && next >= drawn) {
        *way = (route){next, next, drawn};
        return true;
    }
    int64_t lit = drawn;
    if (readings->period)
        lit = down_to_grid(drawn, readings->period) - (int64_t)readings->memory * readings->period;
    lit = MAX(lit - (sequence->has_volumes ? sequence->period : 0), 0);
    int64_t jump = 0;
    if (lit < wanted && !find_last_jump(sequence, MAX(lit, next), wanted, &jump, error))
        return false;
    drawn = is_temporal ? MAX(drawn, jump) : drawn;
    lit = MIN(MAX(lit, jump), drawn);
    int64_t stepped = (int64_t)fmax((double)lit - sequence->replayed_frames, 0);
    *way = (route){MAX(stepped, next), MAX(lit, next), drawn};
    return true;
}

static bool make_visit(void *user, const picture_job *job, const myr_frame_desc *frame, myr_error *error)
{
    const visit *plan = user;
    meter_log *readings = &plan->sequence->readings;
    deferred_frame *deferred = &job->state->deferred;
    baker_follow(deferred->baked, frame->temporal ? &plan->baking : NULL);
    if (plan->steps && !emitters_step(&deferred->particles.emitters, job->context, job->scene, frame, error))
        return false;
    if (plan->meters) {
        meter reading;
        if (!meter_picture(job, frame, &reading, error))
            return false;
        meter_log_add(readings, &reading, plan->number, plan->is_jump);
    }
    if (!plan->draws)
        return !plan->lights || plan->meters || update_baked_light(job, frame, error);
    myr_frame_desc exposed = *frame;
    meter_log_apply(readings, plan->number, &exposed);
    return draw_cued_picture(job, &exposed, &plan->cue, error);
}

static bake_script script_baking(const myr_sequence *sequence, int64_t number, bool is_jump)
{
    if (is_jump)
        return (bake_script){.relights = true, .shows_at_once = true};
    // Volumes go from one anchor's light to the next in even steps.
    uint32_t since_anchor = (uint32_t)(number - 1) % sequence->period;
    return (bake_script){.relights = since_anchor == 0,
                         .pace = since_anchor == 0 ? 1 : 1.0F / (float)(sequence->period + 1 - since_anchor)};
}

static visit plan_visit(myr_sequence *sequence, route way, int64_t number, bool is_jump)
{
    bool is_anchor = is_on_grid(number, sequence->period), is_lit = number >= way.lit;
    uint32_t key_period = sequence->readings.period;
    history_relay relay = is_anchor                        ? RELAY_START_SPARE
                          : number % sequence->period == 0 ? RELAY_TAKE_SPARE
                                                           : RELAY_GO_ON;
    return (visit){sequence,
                   (uint32_t)number,
                   .steps = number < way.drawn && sequence->replayed_frames > 0,
                   .lights = is_lit && sequence->has_volumes && (is_jump || is_anchor),
                   .meters = is_lit && key_period && (is_jump || is_on_grid(number, key_period)),
                   .draws = number >= way.drawn,
                   .is_jump = is_jump,
                   .baking = script_baking(sequence, number, is_jump),
                   .cue = {.relay = relay, .forgets = is_jump || (is_anchor && number == way.drawn)}};
}

// Every run of a period has the same sample points, so that a spare history agrees with the one that it replaces.
static uint32_t noise_number(const myr_sequence *sequence, uint32_t number)
{
    number %= NOISE_FRAMES;
    return number / sequence->period * MYR_SEQUENCE_BLOCK + number % sequence->period + 1;
}

// `readback` is given in any case, as its format bears on the history.
static bool pass_frame(myr_sequence *sequence, route way, int64_t number, myr_readback *readback, bool is_wanted,
                       myr_error *error)
{
    myr_frame_desc frame = sequence->desc.frame;
    if (!pose(sequence, number, &frame.camera, error))
        return false;
    bool is_jump = number == 0 || camera_jumped(&sequence->camera, &frame.camera, sequence->bounds);
    visit plan = plan_visit(sequence, way, number, is_jump);
    sequence->camera = frame.camera;
    sequence->position = number;
    if (!plan.steps && !plan.lights && !plan.meters && !plan.draws)
        return true;
    frame.cut = is_jump || is_on_grid(number, sequence->period);
    if (!scene_keep_repeatable(sequence->scene, frame.cut || !frame.temporal, error))
        return false;
    // A jump has no past, so it is drawn over and over.
    uint32_t repeats = frame.temporal && is_jump && plan.draws ? sequence->period - 1
                                                               : number == 0 && plan.draws && shows_motion(sequence);
    for (;; repeats--) {
        plan.cue.frame_number = noise_number(sequence, plan.number - repeats);
        frame_work work = {make_visit, &plan, readback, .delivers = is_wanted && repeats == 0, .is_repeatable = true};
        if (!renderer_run(sequence->renderer, &frame, work, error))
            return false;
        if (repeats == 0)
            return true;
        plan = (visit){sequence, plan.number, .draws = true, .cue.relay = RELAY_GO_ON};
        frame.cut = false;
    }
}

static bool reach_frame(myr_sequence *sequence, int64_t wanted, myr_readback *readback, myr_error *error)
{
    if (sequence->frames_begun != sequence->renderer->frames_begun && !open_sequence(sequence, error))
        return false;
    if (sequence->format != readback->format)
        sequence->position = -1;
    sequence->format = readback->format;
    route way;
    if (!plan_route(sequence, wanted, &way, error))
        return false;
    bool goes_on = way.stepped == sequence->position + 1;
    if (!goes_on && way.stepped > 0 && !pose(sequence, way.stepped - 1, &sequence->camera, error))
        return false;
    int64_t first_drawn = MAX(way.drawn, way.stepped);
    for (int64_t number = way.stepped; number <= wanted; number++) {
        if (!pass_frame(sequence, way, number, readback, number == wanted, error))
            return false;
        if (sequence->desc.frame.temporal && number >= first_drawn)
            report_progress(&sequence->renderer->desc.observer, "Rendering",
                            (double)(number + 1 - first_drawn) / (double)(wanted + 1 - first_drawn));
    }
    return true;
}

bool myr_sequence_render(myr_sequence *sequence, uint32_t number, myr_readback *readback, myr_error *error)
{
    myr_renderer *renderer = sequence->renderer;
    if (!renderer_begin_readback(renderer, &sequence->desc.frame, readback, error))
        return false;
    economy tries = economy_begin(renderer);
    do {
        readback->is_whole = reach_frame(sequence, number, readback, error);
        baker_follow(renderer->pictures.deferred.baked, NULL);
        sequence->frames_begun = readback->is_whole ? renderer->frames_begun : UINT64_MAX;
    } while (economy_tries_again(&tries, readback->is_whole, &sequence->desc.frame, error));
    return readback->is_whole;
}
