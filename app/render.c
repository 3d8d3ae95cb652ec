#include "commands.h"
#include "effects.h"
#include "explain.h"
#include "json_output.h"
#include "scene_settings.h"
#include "sequence.h"
#include "settings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Enough for one round of the sample points, or on the CPU driver for twice the samples of a still.
enum { GPU_WARM_UP_FRAMES = 16, CPU_WARM_UP_FRAMES = 8 };
enum { SECONDS_OF_PARTICLES = 5 }; // in a sequence that nothing else gives a length

typedef struct render_job {
    const char *input, *explain_folder;
    sequence out;
    picture_settings picture;
    effect_settings effects;
    scene_settings scene_choice;
    camera_settings camera;
    device_settings device_choice;
    myr_load_desc load;

    bool plays;           // a plain still shows the rest pose
    myr_frame_desc frame; // the last that was drawn, or before that all but its camera
    progress_line progress;
    myr_scene *scene;
    myr_device *device;
    myr_renderer *renderer;
} render_job;

static const char *hierarchy_name(uint32_t index)
{
    return (const char *[]){
        [MYR_HIERARCHY_ALWAYS] = "always", [MYR_HIERARCHY_AUTO] = "auto", [MYR_HIERARCHY_NEVER] = "never", NULL}[index];
}

static const option hierarchy_options[] = {
    {"--hierarchy", "WHEN", "Build a big mesh's levels of detail (default: auto, which skips them for a first picture)",
     parse_choice, .offset = offsetof(myr_load_desc, hierarchy), .choice = hierarchy_name},
    {0},
};

static const option explain_options[] = {
    {"--explain", "DIR", "Write DIR/index.html: the frame's graph, times, memory and targets", parse_text,
     .offset = offsetof(render_job, explain_folder)},
    {0},
};

// Levels of detail pay for themselves over many frames, and some settings are about them.
static void settle_hierarchy(render_job *job)
{
    const char *view = myr_view_name(job->picture.show);
    bool shows_levels = strcmp(view, "lod") == 0 || strcmp(view, "clusters") == 0 || strcmp(view, "triangles") == 0;
    bool has_lod_error = !isnan(job->picture.lod_error);
    if (!has_lod_error)
        job->picture.lod_error = default_picture_settings().lod_error;
    if (job->load.hierarchy == MYR_HIERARCHY_AUTO && (shows_levels || has_lod_error || sequence_is_moving(&job->out)))
        job->load.hierarchy = MYR_HIERARCHY_ALWAYS;
}

static int check_usage(const render_job *job, const char *command)
{
    const char *output = job->out.output;
    if (!output && !job->explain_folder)
        return usage_error(command, "no output: add -o PICTURE.png");
    if (output && sequence_check_usage(&job->out, command) != EXIT_SUCCESS)
        return EXIT_USAGE;
    if (output && describe_frame(&job->picture).transparent && !has_extension(output, ".png") &&
        !has_extension(output, ".exr"))
        return usage_error(command, "%s: a transparent background needs a .png or .exr file", output);
    const char *fault = camera_settings_fault(&job->camera);
    fault = fault ? fault : scene_settings_fault(&job->scene_choice, job->input);
    return fault ? usage_error(command, "%s", fault) : EXIT_SUCCESS;
}

// A turn leaves out the frame that would repeat its first; a camera path or an animation goes up to its
// last key, whose time was rounded.
static double default_frame_count(const render_job *job)
{
    double turn = job->camera.turntable_seconds;
    double duration = myr_scene_duration(job->scene);
    if (duration == 0 && myr_scene_emitter_at(job->scene, 0).id)
        duration = SECONDS_OF_PARTICLES;
    return turn > 0 ? round(turn * job->out.fps) : floor(duration * job->out.fps + 1e-3) + 1;
}

// With no device the work is in vain, so this does not wait for a long build to end. Nothing is left half written.
static void *open_device_or_exit(void *argument)
{
    render_job *job = argument;
    myr_error error;
    job->device = open_device(&job->device_choice, &error);
    if (!job->device)
        _exit(report_failure(&error));
    return NULL;
}

static void describe_frames(render_job *job)
{
    myr_frame_desc *frame = &job->frame;
    *frame = describe_frame(&job->picture);
    apply_effect_settings(&job->effects, &job->picture, job->scene, frame);
    frame->time_passes = job->out.stats_path || job->explain_folder;
    // History would smear the views that are not of light.
    frame->temporal = sequence_is_moving(&job->out) && !frame->samples && strcmp(frame->show, "final") == 0;
}

static bool start_renderer(render_job *job, myr_error *error)
{
    if (!job->scene || !apply_scene_settings(&job->scene_choice, job->scene, error))
        return false;
    describe_frames(job);
    myr_renderer_desc desc = {.geometry_memory = (uint64_t)job->device_choice.memory_mib << 20,
                              .observer = job->load.observer};
    if (sequence_is_moving(&job->out)) // the sequence's progress has the line
        desc.observer.progress = NULL;
    job->renderer = myr_renderer_create(job->device, job->scene, &desc, error);
    return job->renderer != NULL;
}

// Starting a driver takes about as long as reading a large pack, so the two overlap.
static bool open_scene_and_device(render_job *job, myr_error *error)
{
    pthread_t thread;
    bool threaded = pthread_create(&thread, NULL, open_device_or_exit, job) == 0;
    if (!threaded)
        open_device_or_exit(job);
    job->scene = myr_scene_open(job->input, &job->load, error);
    if (threaded)
        pthread_join(thread, NULL);
    if (job->scene)
        sequence_default_frames(&job->out, default_frame_count(job));
    return start_renderer(job, error);
}

static bool pose_frame(render_job *job, double seconds, myr_error *error)
{
    if (job->plays && !myr_scene_set_time(job->scene, seconds, error))
        return false;
    job->frame.camera = choose_camera(&job->camera, job->scene, (double)job->frame.width / job->frame.height, seconds);
    return true;
}

// `step` is how many frames have passed since the last one, or 0 if this starts afresh. `readback` may be NULL.
static bool draw_frame(render_job *job, uint32_t number, uint32_t step, myr_readback *readback, myr_error *error)
{
    myr_frame_desc *desc = &job->frame;
    bool needs_last_frame = strcmp(desc->show, "motion") == 0 && step != 1 && number > 0;
    if (needs_last_frame &&
        !(pose_frame(job, (number - 1) / job->out.fps, error) && myr_render(job->renderer, desc, NULL, error)))
        return false;
    if (!pose_frame(job, number / job->out.fps, error))
        return false;
    desc->elapsed_seconds = step / job->out.fps;
    desc->cut = step == 0 || (desc->temporal && step > 1);
    uint32_t warm_up = myr_device_get_info(job->device)->is_cpu ? CPU_WARM_UP_FRAMES : GPU_WARM_UP_FRAMES;
    // The renderer also cuts by itself, where the camera jumps.
    do {
        if (!(readback ? myr_render_into(job->renderer, desc, readback, error)
                       : myr_render(job->renderer, desc, NULL, error)))
            return false;
        desc->cut = false;
    } while (desc->temporal && myr_renderer_stats(job->renderer)->temporal_frames < warm_up);
    return true;
}

// A big cached pack is checked only as it is read, so damage may come to light in any frame.
static bool draw_frame_or_rebuild(render_job *job, uint32_t number, uint32_t step, myr_readback *readback,
                                  myr_error *error)
{
    if (draw_frame(job, number, step, readback, error))
        return true;
    if (error->status != MYR_ERROR_CACHE)
        return false;
    say("warning: %s", error->message);
    myr_renderer_destroy(job->renderer);
    myr_scene_destroy(job->scene);
    job->renderer = NULL;
    job->scene = myr_scene_open(job->input, &job->load, error);
    return start_renderer(job, error) && draw_frame(job, number, 0, readback, error);
}

static bool note_stats(render_job *job, uint32_t number, myr_error *error)
{
    return !job->out.stats_path || sequence_add_stats(&job->out, number, last_frame_to_json(job->renderer), error);
}

static bool draw_frames(render_job *job, myr_error *error)
{
    sequence *out = &job->out;
    double total = (double)sequence_count(out);
    frame_list frames = out->frames;
    for (uint32_t frame, last = 0, done = 0; sequence_next(out, &frames, &frame); last = frame, done++) {
        show_progress(&job->progress, "Rendering", done / total);
        myr_readback *readback = sequence_next_readback(out, job->device, error);
        if (!readback || !draw_frame_or_rebuild(job, frame, done && frame > last ? frame - last : 0, readback, error))
            return false;
        sequence_add_readback(out, frame);
        if (!note_stats(job, frame, error))
            return false;
    }
    show_progress(&job->progress, "Rendering", 1);
    uint32_t first;
    frames = out->frames;
    if (total == 0 && job->explain_folder && next_frame(&frames, &first) &&
        !(draw_frame_or_rebuild(job, first, 0, NULL, error) && note_stats(job, first, error)))
        return false;
    if (out->stats_path)
        out->graph = graph_to_json(myr_renderer_anatomy(job->renderer));
    return !job->explain_folder ||
           explain_frame(job->explain_folder, job->input, job->device, job->renderer, &job->frame, error);
}

static int run(render_job *job)
{
    myr_error error;
    sequence *out = &job->out;
    job->plays = out->frames.rest || sequence_is_moving(out) || job->scene_choice.animation;
    if (!sequence_is_moving(out))
        sequence_default_frames(out, 1);
    bool done_already = out->frames.rest && !out->stats_path && !job->explain_folder && sequence_count(out) == 0;
    bool ok = sequence_open(out, job->input, job->picture.size, &error) &&
              (!job->explain_folder || explain_prepare(job->explain_folder, job->input, &error)) &&
              load_effect_files(&job->effects, &error) &&
              (done_already || (open_scene_and_device(job, &error) && draw_frames(job, &error)));
    myr_renderer_destroy(job->renderer);
    myr_scene_destroy(job->scene);
    ok = sequence_close(out, ok, job->device, &error);
    myr_device_destroy(job->device);
    free_effect_files(&job->effects);
    return ok ? EXIT_SUCCESS : report_failure(&error);
}

int render_command(int argc, char **argv)
{
    render_job job = {.out = DEFAULT_SEQUENCE, .picture = default_picture_settings()};
    job.out.takes_exr = true;
    job.effects = no_effect_settings(&job.picture);
    job.load = (myr_load_desc){.observer = console_observer(&job.progress), .hierarchy = MYR_HIERARCHY_AUTO};
    job.picture.lod_error = NAN; // until it is given
    command_line line = {.usage = "INPUT -o OUT [OPTIONS]",
                         .summary = "Draws a model, a .myr pack or a .json scene to a picture, a sequence or a video.\n"
                                    "OUT may also be a linear .exr.",
                         .min_operands = 1,
                         .max_operands = 1,
                         .groups = {{sequence_options, &job.out},
                                    {display_options, &job.picture},
                                    {picture_options, &job.picture},
                                    {effect_options, &job.effects},
                                    {scene_options, &job.scene_choice},
                                    {camera_options, &job.camera},
                                    {device_options, &job.device_choice},
                                    {load_options, &job.load},
                                    {hierarchy_options, &job.load},
                                    {explain_options, &job}}};
    if (!parse_command_line(&line, argc, argv))
        return line.exit_code;
    job.input = line.operands[0];
    job.scene_choice.unit_metres = job.effects.given.unit_metres;
    settle_hierarchy(&job);
    int exit_code = check_usage(&job, argv[0]);
    return exit_code == EXIT_SUCCESS ? run(&job) : exit_code;
}
