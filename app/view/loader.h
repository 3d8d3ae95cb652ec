// Opens a scene on a thread of its own.
#pragma once

#include "scene_settings.h"
#include "watcher.h"

#include <jansson.h>

typedef struct loaded_scene {
    char path[PATH_MAX];
    myr_scene *scene;    // NULL after a failure
    json_t *document;    // a scene file's contents, or those of one that places the model
    watcher *changes;    // from before the file was read, so that no save is missed
    bool may_be_preview; // of a big mesh, whose levels of detail are still to be built
    myr_error error;
} loaded_scene;

typedef struct load_progress {
    char task[128];
    double fraction;
} load_progress;

// Zero is ready for use, once it has the first three.
typedef struct loader {
    myr_load_desc desc;
    void (*wake)(void *user); // on progress, at the end, and when the file is saved
    void *user;

    bool is_running;
    pthread_t thread;
    atomic_bool is_done;
    scene_settings settings;
    loaded_scene result;
    pthread_mutex_t lock;
    load_progress progress;
    double progress_time;
} loader;

// Not while it is running.
bool loader_start(loader *work, const char *path, const scene_settings *settings, myr_hierarchy hierarchy,
                  myr_error *error);
load_progress loader_progress(loader *work);
// Hands over the result, if it is ready.
bool loader_finish(loader *work, loaded_scene *result);

void free_loaded_scene(loaded_scene *loaded);
