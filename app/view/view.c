// `myriad view`: its options, and the loop that waits, steers, draws and shows.
#include "paths.h"
#include "viewer.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const option view_options[] = {
    {"--play", NULL, "Start the animation (Space)", parse_switch, .offset = offsetof(view_settings, plays)},
    {"--fly", NULL, "Start in fly mode (F)", parse_switch, .offset = offsetof(view_settings, flies)},
    {0},
};

static const help_row help[] = {
    {"Orbit"},
    {"Drag", "Turn about the centre"},
    {"Middle or Shift + drag", "Pan"},
    {"Wheel, right drag", "Zoom"},
    {"Ctrl + drag", "Roll"},
    {"Double or middle click", "Focus on that point"},
    {"1, 3, 7, 5", "Front, right, top; orthographic"},
    {"Enter", "Reset the camera"},
    {"Fly"},
    {"F", "Fly or orbit"},
    {"Drag, wheel", "Look around, set the speed"},
    {"W A S D, Q E, Shift", "Move, sink and rise, hurry"},
    {"Scene"},
    {"Ctrl + O, or drop a file", "Open a model, scene or map"},
    {"Ctrl + S", "Save the view; Shift asks where"},
    {"Space", "Play or pause"},
    {"V, Shift + V", "Next or last debug view"},
    {"C", "Freeze the culling camera"},
    {0},
};

static void step_debug_view(viewer *app, int step)
{
    int count = 1, shown = 0;
    for (; myr_view_name(count); count++)
        shown = strcmp(myr_view_name(count), app->desc.show) == 0 ? count : shown;
    app->desc.show = myr_view_name((shown + step % count + count) % count);
    chrome_notice(&app->frame, "Showing %s", app->desc.show);
    pacing_disturb(&app->pace);
}

static void handle_scene_keys(viewer *app)
{
    const window *view = &app->view;
    if (window_pressed(view, GLFW_KEY_S, GLFW_MOD_CONTROL))
        viewer_save(app, NULL);
    if (window_pressed(view, GLFW_KEY_S, GLFW_MOD_CONTROL | GLFW_MOD_SHIFT))
        viewer_ask_for_file(app, true);
    if (window_pressed(view, GLFW_KEY_F12, 0))
        viewer_screenshot(app);
    if (window_toggled(view, GLFW_KEY_C))
        viewer_freeze(app, !app->is_frozen);
    int steps = window_pressed(view, GLFW_KEY_V, 0) - window_pressed(view, GLFW_KEY_V, GLFW_MOD_SHIFT);
    if (steps)
        step_debug_view(app, steps);
    app->time.plays ^= window_toggled(view, GLFW_KEY_SPACE);
}

static void handle_files(viewer *app)
{
    const char *chosen = file_dialog_take(&app->frame.dialog);
    if (chosen)
        (app->frame.dialog.saves ? viewer_save : viewer_open)(app, chosen);
    for (int i = app->view.input.dropped_count; i-- > 0;) // the first model and the first map win
        viewer_open(app, app->view.input.dropped[i]);
    if (window_pressed(&app->view, GLFW_KEY_O, GLFW_MOD_CONTROL))
        viewer_ask_for_file(app, false);
    viewer_follow_files(app);
}

static void update_scene(viewer *app)
{
    const window_input *input = &app->view.input;
    myr_error error;
    bool changed = input->is_resized;
    viewer_steer(app);
    handle_scene_keys(app);
    if (app->time.plays)
        viewer_set_time(app, app->time.seconds + fmin(input->seconds, 0.25) * app->time.speed);
    else if (!ui_is_held())
        viewer_replay_particles(app);
    chrome_check(&app->frame, surroundings_apply(&app->around, app->open.scene, ui_is_held(), &changed, &error),
                 &error);
    if (changed)
        pacing_disturb(&app->pace);
    if (window_is_in_use(&app->view))
        pacing_hold(&app->pace);
}

static void draw_scene(viewer *app)
{
    myr_error error;
    myr_frame_desc desc = app->desc;
    desc.elapsed_seconds = fmax(app->view.input.seconds, 0.001);
    desc.time_passes = viewer_times_passes(app);
    pacing_plan(&app->pace, &desc);
    if (myr_vulkan_render(app->renderer, &desc, app->view.screen.target, &error)) {
        const myr_frame_stats *stats = myr_renderer_stats(app->renderer);
        app->view.drawn = (VkExtent2D){desc.width, desc.height};
        pacing_follow(&app->pace, &desc, stats);
        window_log(&app->view, "frame %ux%u in %.1f ms", stats->drawn_width, stats->drawn_height,
                   stats->gpu_milliseconds);
        return;
    }
    pacing_stop(&app->pace);
    chrome_problem(&app->frame, &error);
    if (error.status == MYR_ERROR_CACHE)
        viewer_open(app, app->open.path);
}

static void draw_status(viewer *app)
{
    bool has_picture = app->view.drawn.width > 0;
    if (app->loading.is_running) {
        load_progress progress = loader_progress(&app->loading);
        char percent[16];
        snprintf(percent, sizeof percent, "%.0f%%", 100 * progress.fraction);
        chrome_begin_card(&app->frame, "loading", has_picture ? 0.9F : 0.5F, 380);
        ui_text(UI_HEADING, file_name(app->loading.result.path));
        ui_bar(progress.task, progress.fraction > 0 ? percent : "", progress.fraction);
        if (app->wanted[0])
            ui_pair("Next", file_name(app->wanted));
        ui_end();
    } else if (!app->renderer) {
        chrome_begin_card(&app->frame, "welcome", 0.5F, 0);
        ui_text(UI_TITLE, "Drop a model or a scene file here");
        ui_text(UI_DIM, "Ctrl + O opens one, and H lists the controls.");
        if (app->wanted_map[0])
            ui_pair("It will be lit by", file_name(app->wanted_map));
        ui_end();
    } else if (!app->is_announced) {
        chrome_begin_card(&app->frame, "preparing", has_picture ? 0.9F : 0.5F, 0);
        ui_text(UI_HEADING, "Drawing the first frame");
        ui_text(UI_DIM, "Shaders are compiled on first use, and then cached.");
        ui_end();
    }
}

static void show_interface(viewer *app)
{
    window_begin_frame(&app->view);
    viewer_draw_panel(app);
    draw_status(app);
    chrome_draw(&app->frame);
    window_end_frame(&app->view);
}

// A card takes one frame to find its size.
static void announce_first_frame(viewer *app)
{
    show_interface(app);
    show_interface(app);
    app->is_announced = true;
}

static double seconds_until_due(const viewer *app)
{
    double scene_due = !app->renderer                             ? INFINITY
                       : app->time.plays || viewer_is_moving(app) ? 0
                                                                  : pacing_due(&app->pace);
    return fmin(scene_due, chrome_due(&app->frame));
}

static void run_loop(viewer *app)
{
    while (window_wait(&app->view, seconds_until_due(app))) {
        app->desc.width = app->view.picture.width;
        app->desc.height = app->view.picture.height;
        chrome_handle_keys(&app->frame);
        handle_files(app);
        if (app->renderer && !app->is_announced)
            announce_first_frame(app);
        if (app->renderer)
            update_scene(app);
        if (app->renderer && pacing_due(&app->pace) <= 0)
            draw_scene(app);
        show_interface(app);
    }
}

static int run(viewer *app, const char *input)
{
    view_settings *settings = &app->settings;
    myr_error error;
    if (input && access(input, R_OK) != 0) {
        say("%s: cannot open: %s", input, strerror(errno));
        return EXIT_FAILURE;
    }
    bool opened = load_effect_files(&settings->effects, &error) &&
                  window_open(&app->view, &settings->window, settings->device.name, settings->picture.size, &error);
    if (opened) {
        app->desc = describe_frame(&settings->picture);
        if (input)
            viewer_open(app, input);
        run_loop(app);
        error = app->view.failure;
    }
    int exit_code = error.status != MYR_OK ? report_failure(&error) : app->open.path[0] && !app->open.scene;
    // A build cannot be stopped, and leaves nothing half written.
    if (app->loading.is_running)
        _exit(exit_code);
    viewer_close_scene(app);
    file_dialog_close(&app->frame.dialog);
    window_close(&app->view);
    free_effect_files(&settings->effects);
    return exit_code;
}

int view_command(int argc, char **argv)
{
    viewer app = {.settings.picture = default_picture_settings(), .fly_speed = 1, .way.share = 1};
    view_settings *settings = &app.settings;
    progress_line unused = {0};
    memset(settings->picture.size, 0, sizeof settings->picture.size);
    settings->effects = no_effect_settings(&settings->picture);
    app.frame = (chrome){&app.view, help};
    app.loading = (loader){.desc.observer = console_observer(&unused), .wake = window_wake, .user = &app.view};
    command_line line = {.usage = "[INPUT] [OPTIONS]",
                         .summary =
                             "Shows a model, a .myr pack or a .json scene in a window, where H lists the controls.\n"
                             "--size is that of the picture beside the panel, and by default suits the screen.",
                         .max_operands = 1,
                         .groups = {{view_options, settings},
                                    {window_options, &settings->window},
                                    {display_options, &settings->picture},
                                    {picture_options, &settings->picture},
                                    {effect_options, &settings->effects},
                                    {scene_options, &settings->scene},
                                    {camera_options, &settings->camera},
                                    {device_options, &settings->device},
                                    {load_options, &app.loading.desc}}};
    if (!parse_command_line(&line, argc, argv))
        return line.exit_code;
    settings->scene.unit_metres = settings->effects.given.unit_metres;
    const char *input = line.operand_count ? line.operands[0] : NULL, *fault = camera_settings_fault(&settings->camera);
    fault = fault ? fault : scene_settings_fault(&settings->scene, input ? input : "");
    return fault ? usage_error(argv[0], "%s", fault) : run(&app, input);
}
