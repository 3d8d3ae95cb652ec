// Particles, stepped and drawn, beside the usual method: a step in compute, then quads that the hardware blends.
#include "bench.h"

#include <math.h>
#include <string.h>

enum { TIMED_FRAMES = 30, FEW_FRAMES = 3, MANY_PARTICLES = 10000000 };

typedef struct particle_case {
    const char *name, *picture;
    uint64_t count, small_count; // the second is for the CPU driver
    double pixels;               // the width of a sprite at the middle of the cube; 0 is a half-size of 0.1
    double seconds, drag;        // before the timed frames
    myr_blend blend;
} particle_case;

static const particle_case cases[] = {
    {"two attractors", "attractors", 1000000, 1000000, 0, 0},
    {"two attractors after 10 s", "attractors-later", 1000000, 0, 0, 10},
    {"2 px", "particles", 100000000, 0, 2, 0},
    {"2 px, clumped", "particles-clumped", 100000000, 0, 2, 7.5},
    {"2 px, collapsed by drag", "particles-collapsed", 100000000, 0, 2, 15, 0.4},
    {"8 px, sorted alpha", "particles-alpha", 1000000, 50000, 8, 0, .blend = MYR_BLEND_ALPHA},
    {"64 px", "particles-large", 1000000, 2000, 64, 0},
    {"64 px, sorted alpha", "particles-large-alpha", 1000000, 2000, 64, 0, .blend = MYR_BLEND_ALPHA},
};

static const myr_camera camera = {.eye = {0, 0, 110}, .up = {0, 1, 0}, .fov = 45};

// The scene of examples/attractors.json.
static myr_emitter_desc describe(const particle_case *test, uint64_t count, uint32_t height)
{
    double pixel = 2 * tan(camera.fov * M_PI / 360) * camera.eye[2] / height;
    myr_emitter_desc desc = myr_emitter_default_desc();
    desc.count = count;
    desc.shape = MYR_EMIT_BOX;
    desc.extent[0] = desc.extent[1] = desc.extent[2] = 30;
    desc.attractor_count = 2;
    desc.attractors[0] = (myr_attractor){{12, 0, 0}, 60, 0.6};
    desc.attractors[1] = (myr_attractor){{-12, 0, 0}, 60, 0.6};
    desc.drag = test->drag;
    desc.size[0] = desc.size[1] = test->pixels > 0 ? test->pixels / 2 * pixel : 0.1;
    desc.blend = test->blend;
    double brightness = 3000 / ((double)count * desc.size[0] * desc.size[0]);
    memcpy(desc.color, (double[]){1, 0.6, 0.35}, sizeof desc.color);
    memcpy(desc.tint, (double[]){0.3, 1, 2.8}, sizeof desc.tint);
    desc.alpha = fmin(test->blend == MYR_BLEND_ALPHA ? 4 * brightness : brightness, 1);
    return desc;
}

typedef struct trial {
    myr_scene *scene;
    myr_renderer *renderer;
    myr_frame_desc frame;
    double seconds;
} trial;

static bool draw_next(trial *run, myr_image *picture, myr_error *error)
{
    run->seconds += 1.0 / 60;
    return myr_scene_set_time(run->scene, run->seconds, error) &&
           myr_render(run->renderer, &run->frame, picture, error);
}

// Each frame takes one step. The first ones size the lists.
static bool time_frames(trial *run, int count, double *particles_ms, double *frame_ms, myr_error *error)
{
    double own[TIMED_FRAMES], whole[TIMED_FRAMES];
    for (int number = count > 1 ? -2 : 0; number < count; number++) {
        if (!draw_next(run, NULL, error))
            return false;
        own[number < 0 ? 0 : number] = myr_renderer_stats(run->renderer)->particle_milliseconds;
        whole[number < 0 ? 0 : number] = myr_renderer_stats(run->renderer)->gpu_milliseconds;
    }
    *particles_ms = percentile(own, count, 0.5);
    *frame_ms = percentile(whole, count, 0.5);
    return true;
}

static json_t *profile(trial *run, const bench_run *bench, const char *name, myr_error *error)
{
    myr_image picture = {0};
    run->frame.time_passes = true;
    bool ok = draw_next(run, &picture, error) && bench_save_picture(bench, name, &picture, error);
    run->frame.time_passes = false;
    myr_image_free(&picture);
    json_t *passes = ok ? json_object() : NULL;
    const myr_frame_anatomy *anatomy = myr_renderer_anatomy(run->renderer);
    for (const myr_frame_pass *pass = anatomy->passes; ok && pass < anatomy->passes + anatomy->pass_count; pass++)
        if (strcmp(pass->stage, "particles") == 0)
            json_object_set_new(passes, pass->name, json_real(pass->milliseconds));
    return passes;
}

// The baseline goes on with the same particles. It cannot sort, so it adds them all, and it may take seconds a frame.
static bool measure(bench_run *bench, trial *run, const particle_case *test, uint64_t count, myr_error *error)
{
    myr_emitter_desc desc = describe(test, count, run->frame.height);
    myr_emitter emitter;
    double ms, frame_ms, baseline_ms, baseline_frame_ms;
    json_t *passes;
    if (!myr_scene_set_environment(run->scene, &(myr_environment_desc){0}, error) ||
        !(emitter = myr_scene_add_emitter(run->scene, &desc, error)).id ||
        !(run->renderer = myr_renderer_create(bench->device, run->scene, NULL, error)) ||
        !time_frames(run, bench_is_full_size(bench) ? TIMED_FRAMES : FEW_FRAMES, &ms, &frame_ms, error) ||
        !(passes = profile(run, bench, test->picture, error)))
        return false;
    desc.blend = MYR_BLEND_ADDITIVE;
    run->frame.raster = MYR_RASTER_HARDWARE;
    if (!myr_scene_set_emitter(run->scene, emitter, &desc, error) ||
        !time_frames(run, count > MANY_PARTICLES ? 1 : FEW_FRAMES, &baseline_ms, &baseline_frame_ms, error)) {
        json_decref(passes);
        return false;
    }
    bench_report(bench, test->name,
                 json_pack("{sI sf sf sf sf sf so}", "particles", (json_int_t)count, "step_and_draw_ms", ms,
                           "baseline_ms", baseline_ms, "speedup", baseline_ms / ms, "frame_gpu_ms", frame_ms,
                           "baseline_frame_gpu_ms", baseline_frame_ms, "passes", passes));
    return true;
}

bool bench_particles(bench_run *run, myr_error *error)
{
    bool ok = bench_device(run, error);
    for (const particle_case *test = cases; ok && test < cases + sizeof cases / sizeof *cases; test++) {
        uint64_t count = bench_is_full_size(run) ? test->count : test->small_count;
        if (count == 0)
            continue;
        trial attempt = {myr_scene_create(&run->load, error), .frame = myr_frame_default_desc(), test->seconds};
        attempt.frame.camera = camera;
        attempt.frame.samples = 1;
        ok = attempt.scene && measure(run, &attempt, test, count, error);
        myr_renderer_destroy(attempt.renderer);
        myr_scene_destroy(attempt.scene);
        if (!ok && error->status == MYR_ERROR_MEMORY) {
            bench_report(run, test->name, json_pack("{ss}", "skipped", error->message));
            ok = true;
        }
    }
    return ok;
}
