// The panel of `myriad view`.
#include "navigation.h"
#include "outputs.h"
#include "paths.h"
#include "viewer.h"

#include <math.h>
#include <string.h>

enum { TAB_LIGHT, TAB_EFFECTS, TAB_MOTION, TAB_VIEW, TAB_STATS };

#define ENDLESS_SECONDS 60.0 // on the slider, for a scene whose motion has no end

static const char *const tab_names[] = {"Light", "Effects", "Motion", "View", "Stats", NULL};

bool viewer_times_passes(const viewer *app)
{
    return app->tab == TAB_STATS && !app->view.settings.no_panel;
}

void viewer_ask_for_file(viewer *app, bool saves)
{
    char path[PATH_MAX];
    if (saves)
        unused_name(path, app->open.path, "-view", ".json");
    else
        folder_of(path, app->open.path);
    file_dialog_open(&app->frame.dialog, saves ? "Save the view" : "Open", path, saves);
}

static void draw_light(viewer *app)
{
    const bool *is_on = app->around.is_on;
    for (part i = PART_SUN; i <= PART_FOG; i++)
        surroundings_edit(&app->around, i, &app->info);
    if (!is_on[PART_SUN] && !is_on[PART_ENVIRONMENT] && !is_on[PART_SKY]) {
        ui_space(4);
        ui_text(UI_DIM, "With no sun, environment or sky, the scene's own lamps light it, or else a studio.");
    }
}

static void draw_clips(viewer *app)
{
    myr_clip_info clips[MOST_CLIPS];
    uint32_t count = myr_model_clips(app->open.scene, LONE_MODEL, clips, MOST_CLIPS);
    int32_t before = app->time.clip, listed = count < MOST_CLIPS ? (int32_t)count : MOST_CLIPS;
    for (int32_t i = 0; i < listed; i++)
        if (!clips[i].name[0])
            snprintf(clips[i].name, sizeof clips[i].name, "%d", i);
    if (count < 2 || before >= listed || !ui_begin_choice("Clip", before < 0 ? "default" : clips[before].name))
        return;
    for (int32_t i = MYR_DEFAULT_CLIPS; i < listed; i++)
        if (ui_list_item(i < 0 ? "default" : clips[i].name, i == before ? UI_ACCENT : UI_PLAIN))
            app->time.clip = i;
    ui_end_choice();
    if (app->time.clip == before)
        return;
    myr_error error;
    myr_playback_desc desc = myr_playback_default_desc();
    desc.clip = app->time.clip;
    if (chrome_check(&app->frame, myr_scene_set_model_playback(app->open.scene, LONE_MODEL, &desc, &error), &error))
        viewer_set_time(app, 0);
}

static void draw_motion(viewer *app)
{
    playback *time = &app->time;
    double duration = myr_scene_duration(app->open.scene), end = duration > 0 ? duration : ENDLESS_SECONDS;
    double seconds = time->seconds > end ? fmod(time->seconds, end) : time->seconds;
    ui_heading("Animation", NULL);
    ui_columns(2);
    time->plays ^= ui_button(time->plays ? "Pause" : "Play", time->plays);
    if (ui_button("Rewind", false))
        viewer_set_time(app, 0);
    if (ui_slider("Time", &seconds, 0, end, false, "%.2f s"))
        viewer_set_time(app, seconds);
    ui_slider("Speed", &time->speed, 0.05, 20, true, "× %.2f");
    if (!has_extension(app->open.path, ".json"))
        draw_clips(app);
    if (viewer_has_path(app) && ui_switch("Follow the camera's path", &time->follows_path))
        viewer_set_time(app, time->seconds);
    surroundings_edit(&app->around, PART_WIND, &app->info);
    ui_begin_group("particles", true);
    edit_particles(app);
    ui_end_group();
}

static void draw_variants(viewer *app)
{
    const myr_scene *scene = app->open.scene;
    char *chosen = app->time.variant;
    if (has_extension(app->open.path, ".json") || !myr_model_variant_name(scene, LONE_MODEL, 0) ||
        !ui_begin_choice("Materials", chosen[0] ? chosen : "default"))
        return;
    const char *name = "";
    for (uint32_t i = 0; name; name = myr_model_variant_name(scene, LONE_MODEL, i++)) {
        myr_error error;
        if (ui_list_item(i ? name : "default", strcmp(name, chosen) == 0 ? UI_ACCENT : UI_PLAIN) &&
            chrome_check(&app->frame, myr_model_set_variant(app->open.scene, LONE_MODEL, i ? name : NULL, &error),
                         &error)) {
            snprintf(chosen, sizeof app->time.variant, "%s", name);
            pacing_disturb(&app->pace);
        }
    }
    ui_end_choice();
}

static bool edit_camera(viewer *app)
{
    myr_camera *camera = &app->desc.camera;
    bool is_orthographic = camera->ortho_height > 0;
    ui_heading("Camera", NULL);
    ui_columns(3);
    app->settings.flies &= !ui_button("Orbit", !app->settings.flies);
    app->settings.flies |= ui_button("Fly", app->settings.flies);
    if (ui_button("Reset", false))
        viewer_glide_to(app, viewer_home_camera(app));
    ui_begin_group("lens", !is_orthographic);
    bool changed = ui_slider("Field of view", &camera->fov, 5, 120, false, "%.0f°");
    ui_end_group();
    if (ui_switch("Orthographic", &is_orthographic)) {
        navigate_toggle_orthographic(camera);
        changed = true;
    }
    app->time.follows_path &= !changed;
    return changed;
}

static bool edit_detail(viewer *app)
{
    double error = app->desc.lod_error;
    bool is_frozen = app->is_frozen, is_exact = error == 0;
    ui_heading("Detail", NULL);
    ui_begin_group("error", !is_exact);
    bool changed = ui_slider("Error on screen", &error, 0.25, 64, true, "%.2f px");
    ui_end_group();
    if (ui_switch("Source triangles", &is_exact)) {
        error = is_exact ? 0 : myr_frame_default_desc().lod_error;
        changed = true;
    }
    app->desc.lod_error = (float)error;
    changed |= ui_switch("Occlusion culling", &app->desc.occlusion_culling);
    if (ui_switch("Freeze the culling camera", &is_frozen))
        viewer_freeze(app, is_frozen);
    ui_hint("Then move away, to see what is drawn for it (C)");
    draw_variants(app);
    return changed;
}

static bool edit_debug_view(myr_frame_desc *desc)
{
    const char *before = desc->show, *name;
    ui_heading("Show", NULL);
    for (uint32_t i = 0; (name = myr_view_name(i)); i++) {
        if (i % 3 == 0)
            ui_columns(3);
        if (ui_button(name, strcmp(name, before) == 0))
            desc->show = name;
    }
    ui_columns(0);
    return desc->show != before;
}

static void show_count(const char *label, uint64_t count)
{
    ui_pair(label, format_count((char[32]){0}, (double)count));
}

static void draw_stats(const viewer *app)
{
    const myr_frame_stats *stats = myr_renderer_stats(app->renderer);
    char text[64];
    ui_heading("Last frame", NULL);
    snprintf(text, sizeof text, "%u × %u", stats->drawn_width, stats->drawn_height);
    ui_pair("Pixels", text);
    snprintf(text, sizeof text, "%.2f ms, %.2f ms", stats->gpu_milliseconds, stats->cpu_milliseconds);
    ui_pair("Device, host", text);
    show_count("Instances", stats->instances);
    show_count("Clusters", stats->clusters);
    show_count("Triangles", stats->triangles);
    ui_heading("Memory", NULL);
    show_bytes("On the device", stats->gpu_memory);
    show_bytes("Geometry", stats->geometry_memory);
    show_bytes("Transient targets", myr_renderer_anatomy(app->renderer)->transient_bytes);
    snprintf(text, sizeof text, "%u of %u", stats->resident_pages, stats->pages);
    ui_pair("Pages", text);
    ui_heading("Passes", NULL);
    show_pass_times(stats->passes, stats->pass_count);
}

static void draw_tab(viewer *app)
{
    bool changed = false;
    switch (app->tab) {
    case TAB_LIGHT:
        draw_light(app);
        break;
    case TAB_EFFECTS:
        changed = edit_effects(&app->desc, &app->info);
        break;
    case TAB_MOTION:
        draw_motion(app);
        break;
    case TAB_VIEW:
        changed = edit_camera(app);
        changed |= edit_detail(app);
        changed |= edit_debug_view(&app->desc);
        break;
    default:
        draw_stats(app);
    }
    if (changed)
        pacing_disturb(&app->pace);
}

static void draw_buttons(viewer *app)
{
    ui_columns(4);
    if (ui_button("Open", false))
        viewer_ask_for_file(app, false);
    ui_begin_group("scene", app->renderer);
    if (ui_button("Save", false))
        viewer_ask_for_file(app, true);
    ui_hint("The view, as a scene file that renders the same");
    if (ui_button("Capture", false))
        viewer_screenshot(app);
    ui_hint("Save a screenshot (F12)");
    ui_end_group();
    app->frame.shows_help ^= ui_button("Help", app->frame.shows_help);
}

static void describe_status(const viewer *app, char *text, size_t size)
{
    const myr_frame_stats *stats = myr_renderer_stats(app->renderer);
    const char *state = stats->missing_pages && isfinite(pacing_due(&app->pace)) ? "streaming"
                        : app->time.plays                                        ? "playing"
                        : isfinite(pacing_due(&app->pace))                       ? "refining"
                        : stats->missing_pages                                   ? "short of memory"
                                                                                 : "idle";
    snprintf(text, size, "%s%.1f ms, %s", app->is_frozen ? "frozen, " : "", stats->gpu_milliseconds, state);
}

void viewer_draw_panel(viewer *app)
{
    const myr_info *info = &app->info;
    char contents[128] = "No scene is open", status[64] = "";
    if (app->renderer && info->instances == 0)
        snprintf(contents, sizeof contents, "Particles");
    else if (app->renderer)
        snprintf(contents, sizeof contents, "%s %s, %s instance%s",
                 format_count((char[32]){0}, (double)(info->triangles ? info->instanced_triangles : info->points)),
                 info->triangles ? "triangles" : "points", format_count((char[32]){0}, (double)info->instances),
                 info->instances == 1 ? "" : "s");
    if (!chrome_begin_panel(&app->frame, app->renderer ? file_name(app->open.path) : "Myriad", contents))
        return;
    draw_buttons(app);
    if (chrome_tabs(tab_names, &app->tab) && viewer_times_passes(app))
        pacing_want_frame(&app->pace);
    if (app->renderer) {
        draw_tab(app);
        describe_status(app, status, sizeof status);
    }
    chrome_end_panel(&app->frame, status);
}
