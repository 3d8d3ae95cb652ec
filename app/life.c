#include "life.h"

#include "commands.h"
#include "json_output.h"
#include "life_explore.h"
#include "sequence.h"
#include "settings.h"
#include "stop.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Enough for a pattern to form, and ten seconds of film.
enum { STILL_STEPS = 300, FILM_STEPS = 600, THUMBNAIL_WIDTH = 480, THUMBNAIL_HEIGHT = 270 };

typedef struct life_job {
    sequence out;
    system_settings choice;
    picture_settings picture;
    camera_settings camera;
    device_settings device_choice;
    const char *rules_output, *state_output;
    double steps, zoom; // `steps` is NaN if it was not given
    uint32_t explored;
    bool print_link, is_paused;
    window_settings window;

    life_system system;
    uint64_t first_frame_step, last_step; // counted from the start of this run
    progress_line progress;
    myr_device *device;
    myr_life *life;
    uint64_t steps_done;
} life_job;

#define JOB(field) .offset = offsetof(life_job, field)

static const option life_options[] = {
    {"--steps", "N", "Steps to run; with --frames or --turntable, those before frame 0", parse_whole, JOB(steps),
     .max = UINT32_MAX},
    {"--save-rules", "FILE.json", "Write the rules", parse_text, JOB(rules_output)},
    {"--save-state", "FILE", "Write the particles at the end, as .csv or else in binary", parse_text,
     JOB(state_output)},
    {"--print-link", NULL, "Print the share link", parse_switch, JOB(print_link)},
    {"--explore", "N", "Rank N seeds, and draw a contact sheet of them", parse_count, JOB(explored), .min = 1,
     .max = MAX_EXPLORED},
    {"--zoom", "FACTOR", "Magnify the view", parse_number, JOB(zoom), .min = 0.001, .max = 100000},
    {"--paused", NULL, "Open the window paused (Space)", parse_switch, JOB(is_paused)},
    {"--device", "NAME|INDEX|cpu", "Default: the best GPU, else the CPU driver", parse_text, JOB(device_choice.name)},
    {0},
};

static bool wants_window(const life_job *job)
{
    return !job->out.output && !job->out.stats_path && !job->rules_output && !job->state_output && !job->print_link;
}

static const char *usage_fault(const life_job *job)
{
    const sequence *out = &job->out;
    const char *const outputs[] = {out->output, out->stats_path, job->rules_output, job->state_output};
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < i; j++)
            if (outputs[i] && outputs[j] && strcmp(outputs[i], outputs[j]) == 0)
                return "two outputs have the same name";
    if (job->explored && (!out->output || sequence_is_moving(out)))
        return "--explore needs -o SHEET.png";
    if (job->explored && (rules_path(&job->choice) || job->choice.state_path || job->state_output || out->frames.rest ||
                          out->stats_path || out->skip_existing))
        return "--explore takes no rules file, states, --frames, --skip-existing or --stats";
    if (wants_window(job) && job->camera.turntable_seconds > 0)
        return "--turntable needs -o";
    if (!out->output && out->frames.rest)
        return "--frames needs -o";
    return camera_settings_fault(&job->camera);
}

static uint64_t step_of_frame(const life_job *job, uint32_t frame)
{
    return job->first_frame_step + (uint64_t)round(frame / (job->out.fps * job->system.rules.dt));
}

// Film runs in real time. It covers --steps, unless something else sets its length; then those come before it.
static void plan_steps(life_job *job)
{
    sequence *out = &job->out;
    double turn = job->camera.turntable_seconds;
    bool films_steps = sequence_is_moving(out) && !out->frames.rest && turn == 0;
    bool lone_still = !sequence_is_moving(out) && !out->frames.rest && !job->choice.state_path && !job->state_output;
    double usual = films_steps || job->explored ? FILM_STEPS : lone_still ? STILL_STEPS : 0;
    double steps = isnan(job->steps) ? usual : job->steps;
    sequence_default_frames(out, round((films_steps ? steps * job->system.rules.dt : turn) * out->fps));
    job->first_frame_step = films_steps ? 0 : (uint64_t)steps;
    job->last_step = (uint64_t)steps;
    frame_list frames = out->frames;
    for (uint32_t frame; !films_steps && next_frame(&frames, &frame);)
        job->last_step = step_of_frame(job, frame);
}

static myr_life_view view_at(const life_job *job, double seconds)
{
    const picture_settings *picture = &job->picture;
    myr_life_view view = myr_life_default_view(&job->system.rules, picture->size[0], picture->size[1]);
    view.tonemap = (myr_tonemap)picture->tonemap;
    view.exposure = (float)picture->exposure;
    view.time_passes = job->out.stats_path != NULL;
    // A new target pans the view.
    for (int axis = 0; axis < 3 && job->camera.target.given; axis++)
        view.camera.eye[axis] += job->camera.target.xyz[axis] - view.camera.target[axis];
    view.camera = adjust_camera(&job->camera, view.camera, (double[3]){0}, seconds);
    view.camera.ortho_height /= job->zoom;
    view.camera.fov = atan(tan(view.camera.fov * M_PI / 360) / job->zoom) * 360 / M_PI;
    return view;
}

// Going back starts again, which gives the same states.
static bool go_to_step(life_job *job, uint64_t step, myr_error *error)
{
    if (!job->life || step < job->steps_done) {
        const myr_life_state *start = &job->system.start;
        myr_life_destroy(job->life);
        job->steps_done = 0;
        if (!(job->life = myr_life_create(job->device, &job->system.rules, start->count ? start : NULL, error)))
            return false;
    }
    myr_life_step_desc desc = {.steps = step - job->steps_done, .time_passes = job->out.stats_path != NULL};
    if (job->steps_done == 0) // later, the frames' progress has the line
        desc.observer = console_observer(&job->progress);
    job->steps_done = step;
    return myr_life_step(job->life, &desc, error);
}

// `drawing` is empty if there was no picture.
static json_t *stats_to_json(const life_job *job, uint64_t steps, const myr_life_stats *stepping,
                             const myr_life_stats *drawing)
{
    json_t *passes = passes_to_json(stepping->passes, stepping->pass_count);
    json_t *draw_passes = passes_to_json(drawing->passes, drawing->pass_count);
    json_array_extend(passes, draw_passes);
    json_decref(draw_passes);
    uint64_t memory = drawing->gpu_memory ? drawing->gpu_memory : stepping->gpu_memory;
    return json_pack("{sf sf sf sI sI sI so}", "gpu_ms", stepping->gpu_milliseconds + drawing->gpu_milliseconds,
                     "steps_ms", stepping->gpu_milliseconds, "draw_ms", drawing->gpu_milliseconds, "steps",
                     (json_int_t)steps, "particles", (json_int_t)job->system.rules.particle_count, "gpu_memory_bytes",
                     (json_int_t)memory, "passes", passes);
}

static bool draw_frame(life_job *job, uint32_t frame, myr_error *error)
{
    uint64_t step = step_of_frame(job, frame), steps = step < job->steps_done ? step : step - job->steps_done;
    if (!go_to_step(job, step, error))
        return false;
    myr_life_stats stepping = *myr_life_get_stats(job->life);
    myr_life_view view = view_at(job, frame / job->out.fps);
    myr_image picture;
    return myr_life_draw(job->life, &view, &picture, error) && sequence_add_picture(&job->out, frame, picture, error) &&
           (!job->out.stats_path ||
            sequence_add_stats(&job->out, frame, stats_to_json(job, steps, &stepping, myr_life_get_stats(job->life)),
                               error));
}

static bool save_state(life_job *job, myr_error *error)
{
    myr_life_state state;
    bool ok = myr_life_get_state(job->life, &state, error) && myr_life_write_state(&state, job->state_output, error);
    myr_life_free_state(&state);
    return ok;
}

static bool simulate(life_job *job, myr_error *error)
{
    sequence *out = &job->out;
    double total = (double)sequence_count(out);
    bool runs_to_end = job->state_output || (out->stats_path && !out->output);
    if ((total > 0 || runs_to_end) && !(job->device = open_device(&job->device_choice, error)))
        return false;
    frame_list frames = out->frames;
    for (uint32_t frame, done = 0; sequence_next(out, &frames, &frame);) {
        if (!draw_frame(job, frame, error))
            return false;
        show_progress(&job->progress, "Rendering", ++done / total);
    }
    if (runs_to_end && !go_to_step(job, job->last_step, error))
        return false;
    if (out->stats_path && !out->output) {
        json_t *stats = stats_to_json(job, job->last_step, myr_life_get_stats(job->life), &(myr_life_stats){0});
        if (!sequence_add_stats(out, 0, stats, error))
            return false;
    }
    return true;
}

// The state comes last: it may replace the one that was loaded, which a failed run must leave as it was.
static bool run_sequence(life_job *job, myr_error *error)
{
    bool ok = sequence_open(&job->out, rules_path(&job->choice), job->picture.size, error) && simulate(job, error);
    return sequence_close(&job->out, ok, job->device, error) &&
           (!job->rules_output || myr_life_write_rules(&job->system.rules, job->rules_output, error)) &&
           (!job->state_output || save_state(job, error));
}

static bool run_exploration(life_job *job, myr_error *error)
{
    exploration plan = {job->explored, job->first_frame_step, view_at(job, 0), job->out.output};
    return (job->device = open_device(&job->device_choice, error)) &&
           explore(job->device, &plan, &job->system.rules, error) &&
           (!job->rules_output || myr_life_write_rules(&job->system.rules, job->rules_output, error));
}

static bool check_outputs(const life_job *job, myr_error *error)
{
    const char *rules = rules_path(&job->choice), *state = job->choice.state_path;
    return (!job->rules_output ||
            (check_output(job->rules_output, rules, error) && check_output(job->rules_output, state, error))) &&
           (!job->state_output || check_output(job->state_output, rules, error)) &&
           (!job->out.stats_path || check_output(job->out.stats_path, state, error));
}

static bool print_link(const myr_life_rules *rules, myr_error *error)
{
    char link[MYR_LIFE_MAX_LINK];
    if (!myr_life_format_link(rules, link, error))
        return false;
    puts(link);
    return true;
}

static int run(life_job *job, const char *command)
{
    if (job->print_link && !job->system.generated)
        return usage_error(command, "a link holds only a seed, so it cannot describe the species of a file");
    if (job->picture.size[0] == 0)
        memcpy(job->picture.size,
               job->explored ? (uint32_t[]){THUMBNAIL_WIDTH, THUMBNAIL_HEIGHT} : default_picture_settings().size,
               sizeof job->picture.size);
    plan_steps(job);
    stop_on_signals();
    myr_error error;
    bool ok = check_outputs(job, &error) && (job->explored ? run_exploration : run_sequence)(job, &error) &&
              (!job->print_link || print_link(&job->system.rules, &error));
    myr_life_destroy(job->life);
    myr_device_destroy(job->device);
    return ok ? EXIT_SUCCESS : report_failure(&error);
}

static myr_life_view view_for_window(void *user, uint32_t width, uint32_t height)
{
    life_job *job = user;
    job->picture.size[0] = width;
    job->picture.size[1] = height;
    return view_at(job, 0);
}

static int open_window(life_job *job, life_window_runner *run_window)
{
    const camera_settings *camera = &job->camera;
    bool chooses_view =
        camera->eye.given || camera->target.given || camera->up.given || camera->fov > 0 || job->zoom != 1;
    return run_window(&(life_start){&job->system,
                                    job->window,
                                    job->device_choice.name,
                                    {job->picture.size[0], job->picture.size[1]},
                                    isnan(job->steps) ? 0 : (uint64_t)job->steps,
                                    job->is_paused,
                                    chooses_view,
                                    view_for_window,
                                    job});
}

// Parsing reorders `argv`, and leaves `given` as it was.
static int parse_and_run(int argc, char **argv, char **given, life_window_runner *run_window)
{
    life_job job = {.out = DEFAULT_SEQUENCE,
                    .choice = default_system_settings(),
                    .picture.tonemap = MYR_TONEMAP_ACES,
                    .steps = NAN,
                    .zoom = 1};
    command_line line = {.usage = "[RULES.json | LINK] [OPTIONS]",
                         .summary = "Simulates Particle Life in a window, or writes pictures, video, states or rules.",
                         .max_operands = 1,
                         .groups = {{system_options, &job.choice},
                                    {life_options, &job},
                                    {sequence_options, &job.out},
                                    {display_options, &job.picture},
                                    {camera_options, &job.camera},
                                    {window_options, &job.window}}};
    if (!parse_command_line(&line, argc, argv))
        return line.exit_code;
    job.choice.source = line.operand_count ? line.operands[0] : NULL;
    if (usage_fault(&job))
        return usage_error(argv[0], "%s", usage_fault(&job));
    if (wants_window(&job) && !run_window)
        return hand_over_to_window(argc, given);
    int exit_code = job.out.output ? sequence_check_usage(&job.out, argv[0]) : EXIT_SUCCESS;
    if (exit_code == EXIT_SUCCESS)
        exit_code = load_system(&job.choice, argv[0], &job.system);
    if (exit_code == EXIT_SUCCESS)
        exit_code = wants_window(&job) ? open_window(&job, run_window) : run(&job, argv[0]);
    myr_life_free_state(&job.system.start);
    return exit_code;
}

int run_life_command(int argc, char **argv, life_window_runner *run_window)
{
    char **copy = (char **)calloc((size_t)argc + 1, sizeof *copy);
    if (!copy) {
        say("out of memory");
        return EXIT_FAILURE;
    }
    memcpy((void *)copy, (const void *)argv, (size_t)argc * sizeof *argv);
    int exit_code = parse_and_run(argc, copy, argv, run_window);
    free((void *)copy);
    return exit_code;
}

int life_command(int argc, char **argv)
{
    return run_life_command(argc, argv, NULL);
}
