// The window of `myriad life`: the loop that steers, steps, draws and shows.
#include "life_window.h"

#include "navigation.h"

#include <math.h>
#include <stdlib.h>

#define ZOOM_PER_NOTCH 1.2
#define STEPPING_SECONDS 0.012 // a frame takes as many of the steps that it owes as fit in this, and at least one

static const help_row help[] = {
    {"Pointer"},
    {"Drag", "Stir"},
    {"Right or middle drag", "Pan; in 3D, the right one orbits"},
    {"Wheel", "Zoom at the cursor"},
    {"Enter", "Show the whole world"},
    {"Simulation"},
    {"Space, full stop", "Pause, one step"},
    {"R, N", "Restart, new random rules"},
    {"Rules"},
    {"Z, Ctrl + Z", "Back to the rules before"},
    {"Ctrl + O, or drop a file", "Load"},
    {"Ctrl + S", "Save; Shift asks where"},
    {"Ctrl + C, Ctrl + V", "Copy or paste a link"},
    {"Drag in the force table", "Change that force"},
    {0},
};

void life_screenshot(life_window *app)
{
    myr_error error;
    myr_image picture;
    if (chrome_check(&app->frame, myr_life_draw(app->life, &app->look, &picture, &error), &error))
        chrome_save_screenshot(&app->frame, &picture, "life");
}

static void handle_rule_keys(life_window *app)
{
    const window *view = &app->view;
    const char *chosen = file_dialog_take(&app->frame.dialog), *pasted = NULL;
    if (chosen)
        (app->frame.dialog.saves ? life_save : life_load)(app, chosen);
    if (view->input.dropped_count)
        life_load(app, view->input.dropped[0]);
    if (window_pressed(view, GLFW_KEY_V, GLFW_MOD_CONTROL) && (pasted = glfwGetClipboardString(NULL)))
        life_load(app, pasted);
    if (window_pressed(view, GLFW_KEY_N, 0))
        life_randomise(app);
    for (int i = window_pressed(view, GLFW_KEY_Z, 0) + window_pressed(view, GLFW_KEY_Z, GLFW_MOD_CONTROL); i > 0; i--)
        life_undo(app);
    if (window_pressed(view, GLFW_KEY_C, GLFW_MOD_CONTROL))
        life_copy_link(app);
    if (window_pressed(view, GLFW_KEY_S, GLFW_MOD_CONTROL))
        life_save(app, NULL);
    if (window_pressed(view, GLFW_KEY_S, GLFW_MOD_CONTROL | GLFW_MOD_SHIFT))
        life_ask_for_file(app, true);
    if (window_pressed(view, GLFW_KEY_O, GLFW_MOD_CONTROL))
        life_ask_for_file(app, false);
}

static void handle_keys(life_window *app)
{
    const window *view = &app->view;
    chrome_handle_keys(&app->frame);
    handle_rule_keys(app);
    app->takes_one_step |= window_pressed(view, GLFW_KEY_PERIOD, 0) > 0;
    app->is_paused = (app->is_paused ^ window_toggled(view, GLFW_KEY_SPACE)) || app->takes_one_step;
    app->restarts |= window_pressed(view, GLFW_KEY_R, 0) > 0;
    app->refits |= window_pressed(view, GLFW_KEY_ENTER, 0) > 0;
}

static bool resizes_world(const myr_life_rules *from, const myr_life_rules *to)
{
    return from->size[0] != to->size[0] || from->size[1] != to->size[1] || from->size[2] != to->size[2];
}

static bool moves_particles(const myr_life_rules *from, const myr_life_rules *to)
{
    return from->particle_count != to->particle_count || from->species_count != to->species_count ||
           resizes_world(from, to);
}

static bool restart(life_window *app, myr_error *error)
{
    myr_life *fresh = myr_life_create(app->view.screen.device, &app->rules, NULL, error);
    if (fresh) {
        myr_life_destroy(app->life);
        app->life = fresh;
    }
    return fresh != NULL;
}

// Moving the particles takes a while, so it waits for a slider to be let go.
static void apply_rules(life_window *app)
{
    const myr_life_rules *old = myr_life_get_rules(app->life), *rules = &app->rules;
    if ((!app->is_pending && !app->restarts) || (moves_particles(old, rules) && ui_is_held()))
        return;
    myr_error error;
    app->refits |= resizes_world(old, rules);
    // A new species has no particles otherwise.
    bool restarts = app->restarts || rules->species_count > old->species_count;
    if (!chrome_check(&app->frame, restarts ? restart(app, &error) : myr_life_set_rules(app->life, rules, &error),
                      &error))
        app->rules = *myr_life_get_rules(app->life);
    app->is_pending = app->restarts = false;
    app->is_stale = true;
    window_log(&app->view, "%s %u particles of %u species", restarts ? "restarted" : "kept", rules->particle_count,
               rules->species_count);
}

// In heights of the picture, from its centre.
static void place_pointer(const life_window *app, double place[2])
{
    place[0] = (app->view.input.pointer[0] - app->look.width / 2.0) / app->look.height;
    place[1] = app->view.input.pointer[1] / app->look.height - 0.5;
}

static myr_camera whole_world(const life_window *app)
{
    return myr_life_default_view(myr_life_get_rules(app->life), app->look.width, app->look.height).camera;
}

static void take_first_view(life_window *app, const life_start *start)
{
    app->look = start->view_for(start->user, app->look.width, app->look.height);
    app->shows_all = !start->chooses_view;
}

static void steer(life_window *app)
{
    const window_input *input = &app->view.input;
    myr_camera *camera = &app->look.camera;
    double place[2];
    place_pointer(app, place);
    app->is_stale |= app->refits || input->is_resized || input->wheel != 0;
    app->shows_all |= app->refits;
    if (app->shows_all)
        *camera = whole_world(app);
    app->refits = false;
    for (int button = BUTTON_RIGHT; button <= BUTTON_MIDDLE; button++) {
        const double *drag = input->drags[button];
        if (drag[0] == 0 && drag[1] == 0)
            continue;
        bool orbits = button == BUTTON_RIGHT && camera->ortho_height <= 0;
        (orbits ? navigate_orbit : navigate_pan)(camera, drag[0] / app->look.height, drag[1] / app->look.height);
        app->is_stale = true;
        app->shows_all = false;
    }
    if (input->wheel == 0)
        return;
    app->shows_all = false;
    const double *size = myr_life_get_rules(app->life)->size;
    double span = camera_span(camera), world = fmax(fmax(size[0], size[1]), size[2]);
    double wanted = fmin(fmax(span / pow(ZOOM_PER_NOTCH, input->wheel), fmin(8, span)), fmax(8 * world, span));
    navigate_zoom_at(camera, span / wanted, place[0], place[1]);
}

static myr_life_stir stirring(const life_window *app, double steps)
{
    const double *drag = app->view.input.drags[BUTTON_LEFT], height = app->look.height;
    const myr_camera *camera = &app->look.camera;
    if (drag[0] == 0 && drag[1] == 0)
        return (myr_life_stir){0};
    double place[2], now[3], before[3];
    place_pointer(app, place);
    camera_point_at(camera, place[0], place[1], now);
    camera_point_at(camera, place[0] - drag[0] / height, place[1] - drag[1] / height, before);
    return (myr_life_stir){{now[0], now[1]},
                           {(now[0] - before[0]) / steps, (now[1] - before[1]) / steps},
                           camera_span(camera) * app->look.width / height / 32};
}

static void advance(life_window *app)
{
    if (app->is_paused && !app->takes_one_step)
        return;
    app->steps_owed += app->view.input.seconds * app->speed / myr_life_get_rules(app->life)->dt;
    double most = fmax(floor(STEPPING_SECONDS / fmax(app->step_seconds, 1e-5)), 1);
    double steps = app->takes_one_step ? 1 : fmin(round(app->steps_owed), most);
    const double *drag = app->view.input.drags[BUTTON_LEFT];
    steps = drag[0] != 0 || drag[1] != 0 ? fmax(steps, 1) : steps;
    app->steps_owed = fmin(fmax(app->steps_owed - steps, -0.5), 1);
    app->takes_one_step = false;
    if (steps < 1)
        return;
    myr_error error;
    const myr_life_step_desc desc = {(uint64_t)steps, stirring(app, steps), .time_passes = life_times_passes(app)};
    app->is_paused |= !chrome_check(&app->frame, myr_life_step(app->life, &desc, &error), &error);
    app->stepping = *myr_life_get_stats(app->life);
    app->step_seconds = app->stepping.gpu_milliseconds / 1000 / steps;
    app->is_stale = true;
}

static void draw(life_window *app)
{
    myr_error error;
    app->look.time_passes = life_times_passes(app);
    if (chrome_check(&app->frame, myr_vulkan_draw_life(app->life, &app->look, app->view.screen.target, &error), &error))
        app->view.drawn = app->view.picture;
    app->is_stale = false;
}

static double seconds_until_due(const life_window *app)
{
    double step_due = (0.5 - app->steps_owed) * myr_life_get_rules(app->life)->dt / app->speed;
    // A longer sleep would not count as time that passed.
    return fmin(app->is_stale ? 0 : app->is_paused ? INFINITY : fmin(step_due, 0.05), chrome_due(&app->frame));
}

static void run_loop(life_window *app, const life_start *start)
{
    for (bool is_first = true; window_wait(&app->view, seconds_until_due(app)); is_first = false) {
        app->look.width = app->view.picture.width;
        app->look.height = app->view.picture.height;
        if (is_first)
            take_first_view(app, start);
        handle_keys(app);
        apply_rules(app);
        steer(app);
        advance(app);
        if (app->is_stale)
            draw(app);
        if (window_pressed(&app->view, GLFW_KEY_F12, 0))
            life_screenshot(app);
        window_begin_frame(&app->view);
        life_draw_panel(app);
        chrome_draw(&app->frame);
        window_end_frame(&app->view);
    }
}

static bool open_and_run(life_window *app, const life_start *start, myr_error *error)
{
    const life_system *system = start->system;
    if (!window_open(&app->view, &start->window, start->device_name, start->size, error))
        return false;
    window_set_title(&app->view, "Particle Life");
    app->life =
        myr_life_create(app->view.screen.device, &system->rules, system->start.count ? &system->start : NULL, error);
    if (!app->life || !myr_life_step(app->life, &(myr_life_step_desc){.steps = start->steps}, error))
        return false;
    app->rules = *myr_life_get_rules(app->life);
    run_loop(app, start);
    *error = app->view.failure;
    return error->status == MYR_OK;
}

int run_life_window(const life_start *start)
{
    life_window app = {.frame = {&app.view, help}, .is_paused = start->is_paused, .speed = 1, .step_seconds = 1};
    myr_error error;
    bool ok = open_and_run(&app, start, &error);
    myr_life_destroy(app.life);
    free(app.earlier.entries);
    file_dialog_close(&app.frame.dialog);
    window_close(&app.view);
    return ok ? EXIT_SUCCESS : report_failure(&error);
}
