#include "loader.h"

#include "myriad/scene_file.h"
#include "outputs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define PROGRESS_SECONDS 0.2
#define PREVIEW_TRIANGLES 2000000 // see myr_hierarchy

static void on_progress(void *user, const char *task, double fraction)
{
    loader *work = user;
    double now = now_seconds();
    pthread_mutex_lock(&work->lock);
    snprintf(work->progress.task, sizeof work->progress.task, "%s", task);
    work->progress.fraction = fraction;
    pthread_mutex_unlock(&work->lock);
    if (now - work->progress_time < PROGRESS_SECONDS)
        return;
    work->progress_time = now;
    work->wake(work->user);
}

static json_t *read_document(const char *path, myr_error *error)
{
    if (!has_extension(path, ".json")) // the model's name is filled in on saving, as it may not be UTF-8
        return json_pack("{si s{s{}} s[{ss}]}", "version", 1, "models", "model", "instances", "model", "model");
    char *text = myr_scene_file_text(path, error);
    json_t *document = text ? json_loads(text, 0, NULL) : NULL;
    if (text && !document)
        set_error(error, MYR_ERROR_MEMORY, "%s: out of memory", path);
    free(text);
    return document;
}

// A pack, cached or not, opens with no progress to report.
static bool may_be_preview(const loader *work)
{
    myr_info info = myr_scene_info(work->result.scene);
    return work->desc.hierarchy != MYR_HIERARCHY_ALWAYS && !has_extension(work->result.path, ".json") &&
           work->progress_time > 0 && info.instances == 1 && info.triangles >= PREVIEW_TRIANGLES;
}

static void *load(void *argument)
{
    loader *work = argument;
    loaded_scene *result = &work->result;
    myr_load_desc desc = work->desc;
    desc.observer.progress = on_progress;
    desc.observer.user = work;
    result->scene = myr_scene_open(result->path, &desc, &result->error);
    if (result->scene && !(apply_scene_settings(&work->settings, result->scene, &result->error) &&
                           (result->document = read_document(result->path, &result->error)))) {
        myr_scene_destroy(result->scene);
        result->scene = NULL;
    }
    result->may_be_preview = result->scene && may_be_preview(work);
    atomic_store(&work->is_done, true);
    work->wake(work->user);
    return NULL;
}

bool loader_start(loader *work, const char *path, const scene_settings *settings, myr_hierarchy hierarchy,
                  myr_error *error)
{
    work->result = (loaded_scene){.changes = calloc(1, sizeof(watcher))};
    snprintf(work->result.path, PATH_MAX, "%s", path);
    work->settings = *settings;
    work->desc.hierarchy = hierarchy;
    work->progress_time = 0;
    work->progress = (load_progress){"Reading"};
    work->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    atomic_store(&work->is_done, false);
    if (work->result.changes && !watcher_start(work->result.changes, path, work->wake, work->user) && errno != ENOENT)
        say("warning: %s will not reload when it is saved: %s", path, strerror(errno));
    work->is_running = work->result.changes && pthread_create(&work->thread, NULL, load, work) == 0;
    if (!work->is_running)
        free_loaded_scene(&work->result);
    return work->is_running || FAIL(error, MYR_ERROR_MEMORY, "%s: cannot start a thread to read it", path);
}

load_progress loader_progress(loader *work)
{
    pthread_mutex_lock(&work->lock);
    load_progress progress = work->progress;
    pthread_mutex_unlock(&work->lock);
    return progress;
}

bool loader_finish(loader *work, loaded_scene *result)
{
    if (!work->is_running || !atomic_load(&work->is_done))
        return false;
    pthread_join(work->thread, NULL);
    work->is_running = false;
    *result = work->result;
    return true;
}

void free_loaded_scene(loaded_scene *loaded)
{
    if (loaded->changes)
        watcher_stop(loaded->changes);
    free(loaded->changes);
    json_decref(loaded->document);
    myr_scene_destroy(loaded->scene);
    *loaded = (loaded_scene){0};
}
