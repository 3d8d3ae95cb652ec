// Opening, reloading and playing the scene.
#include "outputs.h"
#include "paths.h"
#include "viewer.h"

#include <string.h>

static void open_map(viewer *app, const char *path)
{
    myr_error error;
    surroundings trial = app->around;
    surroundings_use_map(&trial, path);
    myr_environment_desc desc = trial.environment;
    desc.path = path;
    if (!chrome_check(&app->frame, myr_scene_set_environment(app->open.scene, &desc, &error), &error))
        return;
    trial.is_pending[PART_ENVIRONMENT] = false;
    app->around = trial;
}

void viewer_open(viewer *app, const char *path)
{
    bool is_map = has_extension(path, ".hdr") || has_extension(path, ".exr");
    snprintf(is_map ? app->wanted_map : app->wanted, PATH_MAX, "%s", path);
    window_wake(&app->view);
}

void viewer_close_scene(viewer *app)
{
    myr_renderer_destroy(app->renderer);
    app->renderer = NULL;
    free_loaded_scene(&app->open);
}

void viewer_set_time(viewer *app, double seconds)
{
    myr_error error;
    app->time.seconds = seconds;
    app->time.has_time = true;
    app->time.plays &= chrome_check(&app->frame, myr_scene_set_time(app->open.scene, seconds, &error), &error);
    if (app->time.follows_path)
        app->desc.camera = viewer_home_camera(app);
    pacing_disturb(&app->pace);
}

static bool has_same(const json_t *before, const json_t *after, const char *key)
{
    const json_t *old = json_object_get(before, key), *new = json_object_get(after, key);
    return old == new || json_equal(old, new);
}

// As --animation reads it: a name goes before an index.
static int32_t find_clip(const myr_scene *scene, const char *name)
{
    myr_clip_info clips[MOST_CLIPS];
    uint32_t count = myr_model_clips(scene, LONE_MODEL, clips, MOST_CLIPS), index;
    for (index = 0; index < count && index < MOST_CLIPS; index++)
        if (strcmp(clips[index].name, name) == 0)
            return (int32_t)index;
    return read_digits(&name, INT32_MAX, &index) ? (int32_t)index : MYR_DEFAULT_CLIPS;
}

// The panel's switch then gives the sky that --sky would, which suits the scene's place and size.
static void borrow_sky(viewer *app)
{
    myr_error error;
    const scene_settings lit = {.sky = {app->around.sky.hour, true}, .unit_metres = app->settings.scene.unit_metres};
    if (apply_scene_settings(&lit, app->open.scene, &error) && myr_scene_get_sky(app->open.scene, &app->around.sky))
        myr_scene_set_sky(app->open.scene, NULL, &error);
}

static void read_settings(viewer *app)
{
    const view_settings *settings = &app->settings;
    const myr_scene *scene = app->open.scene;
    myr_frame_desc usual = myr_frame_default_desc(), *desc = &app->desc;
    desc->effects = usual.effects;
    desc->tonemap = usual.tonemap;
    desc->exposure = usual.exposure;
    desc->quality = usual.quality;
    apply_effect_settings(&settings->effects, &settings->picture, scene, desc);
    surroundings_read(&app->around, scene, app->open.path, app->open.document);
    if (!app->around.is_on[PART_SKY])
        borrow_sky(app);
    if (settings->scene.environment)
        surroundings_use_map(&app->around, settings->scene.environment);
    app->around.is_edited[PART_SKY] |= settings->scene.sky.given;
    memset(app->around.is_pending, 0, sizeof app->around.is_pending);
    app->time.clip = settings->scene.animation ? find_clip(scene, settings->scene.animation) : MYR_DEFAULT_CLIPS;
    snprintf(app->time.variant, sizeof app->time.variant, "%s", settings->scene.variant ? settings->scene.variant : "");
    app->info = myr_scene_info(scene);
    app->emitters = (emitter_edits){0};
}

static void restart_time(viewer *app)
{
    const json_t *time = json_object_get(app->open.document, "time");
    app->time.seconds = json_number_value(time);
    app->time.has_time = time || app->settings.scene.animation;
}

static void reset_camera(viewer *app)
{
    app->time.follows_path = viewer_has_path(app);
    app->desc.camera = viewer_home_camera(app);
    app->way.share = 1;
    viewer_freeze(app, false);
}

static myr_renderer *create_renderer(const viewer *app, myr_error *error)
{
    const myr_renderer_desc desc = {.geometry_memory = (uint64_t)app->settings.device.memory_mib << 20,
                                    .observer.warn = app->loading.desc.observer.warn};
    return myr_renderer_create(app->view.screen.device, app->open.scene, &desc, error);
}

static void start_renderer(viewer *app)
{
    myr_error error;
    app->frame.problem[0] = '\0';
    app->renderer = create_renderer(app, &error);
    chrome_check(&app->frame, app->renderer, &error);
    app->pace = pacing_start(myr_device_get_info(app->view.screen.device)->is_cpu);
}

// Particles live in the renderer.
void viewer_replay_particles(viewer *app)
{
    if (!app->emitters.owes_replay)
        return;
    myr_error error;
    myr_renderer *fresh = create_renderer(app, &error);
    app->emitters.owes_replay = false;
    if (!chrome_check(&app->frame, fresh, &error))
        return;
    myr_renderer_destroy(app->renderer);
    app->renderer = fresh;
    pacing_disturb(&app->pace);
}

// A reload keeps the camera and the time, unless it is those that were changed in the file.
static void adopt(viewer *app, loaded_scene *loaded)
{
    const json_t *before = app->open.document, *after = loaded->document;
    bool is_same_file = strcmp(loaded->path, app->open.path) == 0, reloads = is_same_file && app->open.scene;
    bool keeps_camera = reloads && has_same(before, after, "camera") && has_same(before, after, "camera_path");
    bool keeps_time = reloads && has_same(before, after, "time");
    if (!is_same_file && app->open.path[0]) {
        app->settings.camera = (camera_settings){0};
        app->settings.scene = app->loading.settings;
    }
    viewer_close_scene(app);
    app->open = *loaded;
    read_settings(app);
    if (!reloads) {
        app->time.plays = app->settings.plays || app->settings.camera.turntable_seconds > 0;
        app->time.speed = 1;
    }
    if (!keeps_time)
        restart_time(app);
    if (!keeps_camera)
        reset_camera(app);
    if (app->time.has_time)
        viewer_set_time(app, app->time.seconds);

    start_renderer(app);
    app->is_announced = reloads;
    window_set_title(&app->view, file_name(app->open.path));
    window_log(&app->view, "opened %s", app->open.path);
}

// The same model with its levels of detail, so all that the user has done stays.
static void replace_preview(viewer *app, loaded_scene *loaded)
{
    myr_error error;
    viewer_close_scene(app);
    app->open = *loaded;
    memcpy(app->around.is_pending, app->around.is_edited, sizeof app->around.is_pending);
    start_renderer(app);
    if (app->time.variant[0])
        chrome_check(&app->frame, myr_scene_set_variant(app->open.scene, app->time.variant, &error), &error);
    if (app->time.has_time)
        viewer_set_time(app, app->time.seconds);
    window_log(&app->view, "built %s", app->open.path);
}

// With no scene to keep, the file is watched until it is mended.
static void reject(viewer *app, loaded_scene *loaded)
{
    chrome_problem(&app->frame, &loaded->error);
    window_log(&app->view, "failed to open %s", loaded->path);
    if (app->open.scene) {
        free_loaded_scene(loaded);
        return;
    }
    viewer_close_scene(app);
    app->open = *loaded;
}

static void start_loading(viewer *app, const char *path, myr_hierarchy hierarchy)
{
    myr_error error;
    scene_settings settings = app->settings.scene;
    if (app->open.path[0] && strcmp(path, app->open.path) != 0) // these were meant for the first file
        settings.animation = settings.variant = NULL;
    chrome_check(&app->frame, loader_start(&app->loading, path, &settings, hierarchy, &error), &error);
}

void viewer_follow_files(viewer *app)
{
    bool builds_levels = app->loading.desc.hierarchy == MYR_HIERARCHY_ALWAYS;
    loaded_scene loaded;
    if (loader_finish(&app->loading, &loaded))
        (!loaded.scene ? reject : builds_levels ? replace_preview : adopt)(app, &loaded);
    if (app->wanted_map[0] && app->open.scene && !app->wanted[0] && (!app->loading.is_running || builds_levels)) {
        open_map(app, app->wanted_map);
        app->wanted_map[0] = '\0';
    }
    if (app->loading.is_running)
        return;
    if (!app->wanted[0] && app->open.changes && watcher_take(app->open.changes))
        memcpy(app->wanted, app->open.path, sizeof app->wanted);
    if (app->wanted[0]) {
        start_loading(app, app->wanted, MYR_HIERARCHY_AUTO);
        app->wanted[0] = '\0';
    } else if (app->open.may_be_preview) {
        start_loading(app, app->open.path, MYR_HIERARCHY_ALWAYS);
        app->open.may_be_preview = false;
    }
}

// A still, as `render` draws it.
void viewer_screenshot(viewer *app)
{
    myr_error error;
    myr_image picture;
    viewer_arrive(app);
    viewer_replay_particles(app);
    if (chrome_check(&app->frame, myr_render(app->renderer, &app->desc, &picture, &error), &error))
        chrome_save_screenshot(&app->frame, &picture, app->open.path);
}
