// The panel of `myriad life`.
#include "life_window.h"
#include "paths.h"

#include <math.h>
#include <stdio.h>

enum { TAB_WORLD, TAB_FORCES, TAB_STATS };
enum { CPU_PARTICLES = 1 << 20, GPU_PARTICLES = 1 << 24 }; // the slider's end

static const char *const tab_names[] = {"World", "Forces", "Stats", NULL};

bool life_times_passes(const life_window *app)
{
    return app->tab == TAB_STATS && !app->view.settings.no_panel;
}

void life_ask_for_file(life_window *app, bool saves)
{
    char path[PATH_MAX] = "";
    if (saves)
        unused_name(path, "life", "", ".json");
    file_dialog_open(&app->frame.dialog, saves ? "Save the rules" : "Load rules", path, saves);
}

static void draw_buttons(life_window *app)
{
    ui_columns(4);
    app->is_paused ^= ui_button(app->is_paused ? "Resume" : "Pause", app->is_paused);
    app->restarts |= ui_button("Restart", false);
    if (ui_button("Random", false))
        life_randomise(app);
    ui_begin_group("undo", app->earlier.count > 0);
    if (ui_button("Back", false))
        life_undo(app);
    ui_hint("To the rules before (Z)");
    ui_end_group();
    ui_columns(4);
    if (ui_button("Load", false))
        life_ask_for_file(app, false);
    if (ui_button("Save", false))
        life_ask_for_file(app, true);
    if (ui_button("Copy link", false))
        life_copy_link(app);
    app->frame.shows_help ^= ui_button("Help", app->frame.shows_help);
}

static void draw_species(life_window *app)
{
    myr_life_rules *rules = &app->rules;
    double count = rules->species_count;
    bool symmetric = rules->symmetric;
    ui_heading("Species", NULL);
    if (ui_begin_choice("Presets", "")) {
        for (uint32_t i = 0; myr_life_preset_name(i); i++)
            if (ui_list_item(myr_life_preset_name(i), UI_PLAIN))
                life_use_preset(app, myr_life_preset_name(i));
        ui_end_choice();
    }
    if (ui_slider("Number", &count, 1, MYR_LIFE_MAX_SPECIES, true, "%.0f") && round(count) != rules->species_count) {
        if (!app->is_pending)
            life_remember(app);
        // A drag may pass through fewer species than it ends on.
        *rules = *myr_life_get_rules(app->life);
        myr_life_set_species_count(rules, (uint32_t)round(count));
        app->is_pending = true;
    }
    if (ui_switch("Symmetric forces", &symmetric)) {
        life_remember(app);
        myr_life_set_symmetry(rules, symmetric);
        app->is_pending = true;
    }
}

static bool edit_whole(const char *label, double *value, double min, double max)
{
    bool changed = ui_slider(label, value, min, max, true, "%.0f");
    *value = changed ? round(*value) : *value;
    return changed;
}

static bool edit_world(myr_life_rules *rules, bool is_cpu)
{
    static const char *const sides[] = {"Width", "Height", "Depth"};
    double count = rules->particle_count;
    ui_heading("World", NULL);
    bool changed = edit_whole("Particles", &count, 16, fmax(is_cpu ? CPU_PARTICLES : GPU_PARTICLES, count));
    rules->particle_count = (uint32_t)count;
    for (int axis = 0; axis < 3 && rules->size[axis] > 0; axis++)
        changed |= edit_whole(sides[axis], &rules->size[axis], 64, 16384);
    if (ui_button("Fit the world to the particles", false)) {
        myr_life_fit_world(rules, rules->size[2] > 0 ? 3 : 2);
        changed = true;
    }
    changed |= ui_switch("Looping borders", &rules->looping);
    ui_heading("Motion", NULL);
    if (ui_slider("Friction", &rules->friction, 0, 100, false, "%.1f")) {
        rules->anneal_seconds = 0;
        changed = true;
    }
    return ui_slider("Central force", &rules->central_force, 0, 2, false, "%.2f") || changed;
}

static void draw_world(life_window *app)
{
    draw_species(app);
    app->is_pending |= edit_world(&app->rules, myr_device_get_info(app->view.screen.device)->is_cpu);
    ui_slider("Speed", &app->speed, 0.1, 16, true, "× %.2f");
    ui_heading("Picture", NULL);
    app->is_stale |= edit_tone(&app->look.tonemap, &app->look.exposure);
    ui_columns(2);
    app->refits |= ui_button("Whole world", false);
    if (ui_button("Screenshot", false))
        life_screenshot(app);
}

static void draw_stats(const life_window *app)
{
    const myr_life_stats *drawing = myr_life_get_stats(app->life);
    ui_heading("Memory", NULL);
    show_bytes("On the device", drawing->gpu_memory);
    ui_heading("A frame's steps", NULL);
    show_pass_times(app->stepping.passes, app->stepping.pass_count);
    ui_heading("Its picture", NULL);
    show_pass_times(drawing->passes, drawing->pass_count);
}

void life_draw_panel(life_window *app)
{
    char text[96];
    snprintf(text, sizeof text, "%s particles, seed %u", format_count((char[32]){0}, app->rules.particle_count),
             app->rules.seed);
    if (!chrome_begin_panel(&app->frame, "Particle Life", text))
        return;
    draw_buttons(app);
    app->is_stale |= chrome_tabs(tab_names, &app->tab) && life_times_passes(app);
    if (app->tab == TAB_WORLD)
        draw_world(app);
    else if (app->tab == TAB_FORCES)
        app->is_pending |= edit_forces(&app->rules, &app->chosen);
    else
        draw_stats(app);
    snprintf(text, sizeof text, "%.2f ms a step", 1000 * app->step_seconds);
    chrome_end_panel(&app->frame, app->is_paused ? "paused" : text);
}
