#include "commands.h"
#include "effects.h"
#include "explain.h"
#include "json_output.h"
#include "scene_settings.h"
#include "sequence.h"
#include "settings.h"
#include "stop.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

    bool is_film;         // its pictures are frames of a sequence, even if there is only one
    myr_frame_desc frame; // the last that was drawn, or before that all but its camera
    progress_line progress;
    myr_scene *scene;
    myr_device *device;
    myr_renderer *renderer;
    myr_sequence *film;
} render_job;

static const char *hierarchy_name(uint32_t index)
{
    return (const char *[]){
        [MYR_HIERARCHY_ALWAYS] = "always", [MYR_HIERARCHY_AUTO] = "auto", [MYR_HIERARCHY_NEVER] = "never", NULL}[index];
}

static const option hierarchy_options[] = {
    {"--hierarchy", "WHEN",
     "Build a big model's levels of detail (default: auto, which skips them for a first picture)", parse_choice,
     .offset = offsetof(myr_load_desc, hierarchy), .choice = hierarchy_name},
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
    if (job->load.hierarchy == MYR_HIERARCHY_AUTO && (shows_levels || has_lod_error || job->is_film))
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

// A camera path or an animation goes up to its last key, whose time was rounded.
static double scene_frame_count(const render_job *job)
{
    double duration = myr_scene_duration(job->scene);
    if (duration == 0 && myr_scene_emitter_at(job->scene, 0).id)
        duration = SECONDS_OF_PARTICLES;
    return floor(duration * job->out.fps + 1e-3) + 1;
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
    frame->temporal = job->is_film && !frame->samples && strcmp(frame->show, "final") == 0;
}

static bool pose_scene(void *user, double seconds, myr_camera *camera, myr_error *error)
{
    render_job *job = user;
    bool plays = job->is_film || job->scene_choice.animation; // a plain still shows the rest pose
    if (plays && !myr_scene_set_time(job->scene, seconds, error))
        return false;
    double aspect = (double)job->frame.width / job->frame.height;
    *camera = job->frame.camera = choose_camera(&job->camera, job->scene, aspect, seconds);
    return true;
}

static bool open_scene(render_job *job, myr_error *error)
{
    job->scene = myr_scene_open(job->input, &job->load, error);
    if (!job->scene)
        return false;
    sequence_default_frames(&job->out, scene_frame_count(job));
    return apply_scene_settings(&job->scene_choice, job->scene, error);
}

static bool start_renderer(render_job *job, myr_error *error)
{
    describe_frames(job);
    myr_renderer_desc desc = {.geometry_memory = (uint64_t)job->device_choice.memory_mib << 20,
                              .observer = job->load.observer};
    if (sequence_count(&job->out) > 1) // the sequence's progress has the line
        desc.observer.progress = NULL;
    myr_sequence_desc film = {job->frame, job->out.fps, pose_scene, job};
    return (job->renderer = myr_renderer_create(job->device, job->scene, &desc, error)) &&
           (!job->is_film || (job->film = myr_sequence_create(job->renderer, &film, error)));
}

static void close_scene(render_job *job)
{
    myr_sequence_destroy(job->film);
    myr_renderer_destroy(job->renderer);
    myr_scene_destroy(job->scene);
    job->film = NULL;
    job->renderer = NULL;
    job->scene = NULL;
}

// Starting a driver takes about as long as reading a large pack, so the two overlap.
static bool open_scene_and_device(render_job *job, myr_error *error)
{
    pthread_t thread;
    bool threaded = pthread_create(&thread, NULL, open_device_or_exit, job) == 0;
    if (!threaded)
        open_device_or_exit(job);
    bool opened = job->scene || open_scene(job, error);
    if (threaded)
        pthread_join(thread, NULL);
    return opened && start_renderer(job, error);
}

// A still that is explained is drawn twice, so that its times are not those of loading and compiling.
static bool draw_still(render_job *job, myr_readback *readback, myr_error *error)
{
    myr_frame_desc *frame = &job->frame;
    if (!pose_scene(job, 0, &frame->camera, error) || !myr_render_into(job->renderer, frame, readback, error))
        return false;
    myr_frame_desc again = *frame;
    again.cut = true;
    return !job->explain_folder || myr_render_into(job->renderer, &again, readback, error);
}

static bool draw_frame(render_job *job, uint32_t number, myr_readback *readback, myr_error *error)
{
    return job->film ? myr_sequence_render(job->film, number, readback, error) : draw_still(job, readback, error);
}

// A big cached pack is checked only as it is read, so damage may come to light in any frame.
static bool draw_frame_or_rebuild(render_job *job, uint32_t number, myr_readback *readback, myr_error *error)
{
    if (draw_frame(job, number, readback, error))
        return true;
    if (error->status != MYR_ERROR_CACHE)
        return false;
    say("warning: %s", error->message);
    close_scene(job);
    return open_scene(job, error) && start_renderer(job, error) && draw_frame(job, number, readback, error);
}

static bool note_stats(render_job *job, uint32_t number, myr_error *error)
{
    return !job->out.stats_path || sequence_add_stats(&job->out, number, last_frame_to_json(job->renderer), error);
}

// For a page that has no output to go with it.
static bool draw_first_frame_unseen(render_job *job, myr_error *error)
{
    uint32_t first = 0;
    frame_list frames = job->out.frames;
    next_frame(&frames, &first);
    myr_readback *readback = myr_readback_create(job->device, MYR_PIXELS_SRGB, 0, 0, error);
    bool ok = readback && draw_frame_or_rebuild(job, first, readback, error) && note_stats(job, first, error);
    myr_readback_destroy(readback);
    return ok;
}

static bool draw_frames(render_job *job, myr_error *error)
{
    sequence *out = &job->out;
    double total = (double)sequence_count(out);
    frame_list frames = out->frames;
    uint32_t done = 0;
    for (uint32_t frame; sequence_next(out, &frames, &frame); done++) {
        if (total > 1)
            show_progress(&job->progress, "Rendering", done / total);
        myr_readback *readback = sequence_next_readback(out, job->device, error);
        if (!readback || !draw_frame_or_rebuild(job, frame, readback, error))
            return false;
        sequence_add_readback(out, frame);
        if (!note_stats(job, frame, error))
            return false;
    }
    show_progress(&job->progress, "Rendering", 1);
    if (done == 0 && job->explain_folder && !draw_first_frame_unseen(job, error))
        return false;
    if (out->stats_path)
        out->graph = graph_to_json(myr_renderer_anatomy(job->renderer));
    return !job->explain_folder ||
           explain_frame(job->explain_folder, job->input, job->device, job->renderer, &job->frame, error);
}

// Only what it takes to tell is opened if every output is there already.
static bool draw_missing_frames(render_job *job, myr_error *error)
{
    sequence *out = &job->out;
    double turn = job->camera.turntable_seconds;
    bool has_first = out->output && sequence_keeps(out, 0);
    if (!sequence_is_moving(out) || (has_first && is_video(out->output)))
        sequence_default_frames(out, 1);
    else if (turn > 0) // without the frame that would repeat the first
        sequence_default_frames(out, round(turn * out->fps));
    if (!out->frames.rest && has_first && !open_scene(job, error))
        return false;
    if (out->frames.rest && !job->explain_folder && sequence_count(out) == 0)
        return true;
    return load_effect_files(&job->effects, error) && open_scene_and_device(job, error) && draw_frames(job, error);
}

static int run(render_job *job)
{
    myr_error error;
    stop_on_signals();
    bool ok = sequence_open(&job->out, job->input, job->picture.size, &error) &&
              (!job->explain_folder || explain_prepare(job->explain_folder, job->input, &error)) &&
              draw_missing_frames(job, &error);
    close_scene(job);
    ok = sequence_close(&job->out, ok, job->device, &error);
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
    job.is_film = job.out.frames.rest || sequence_is_moving(&job.out);
    settle_hierarchy(&job);
    int exit_code = check_usage(&job, argv[0]);
    return exit_code == EXIT_SUCCESS ? run(&job) : exit_code;
}
