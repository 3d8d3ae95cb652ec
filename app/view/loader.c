#include "loader.h"

#include "myriad/scene_file.h"
#include "outputs.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PROGRESS_SECONDS 0.2
#define PREVIEW_TRIANGLES 2000000 // see myr_hierarchy

static atomic_bool has_lost_pages; // a signal's handler has no other way to tell

// Files are read through mappings, and most programs save one by first emptying it. Its lost pages then read as zeros.
static void replace_lost_page(int number, siginfo_t *fault, void *context)
{
    (void)context;
    size_t size = (size_t)getpagesize();
    char *page = (char *)fault->si_addr - (uintptr_t)fault->si_addr % size;
    atomic_store(&has_lost_pages, true);
    if (fault->si_code == BUS_ADRERR &&
        mmap(page, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED)
        return;
    signal(number, SIG_DFL);
    raise(number);
}

static bool was_read_whole(const char *path, myr_error *error)
{
    return !atomic_load(&has_lost_pages) ||
           FAIL(error, MYR_ERROR_IO, "%s: it or a file that it names was cut short while being read", path);
}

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
           work->progress_time > 0 && info.triangles >= PREVIEW_TRIANGLES;
}

static void *load(void *argument)
{
    loader *work = argument;
    loaded_scene *result = &work->result;
    myr_load_desc desc = work->desc;
    desc.observer.progress = on_progress;
    desc.observer.user = work;
    atomic_store(&has_lost_pages, false);
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = replace_lost_page, .sa_flags = SA_SIGINFO}, NULL);
    result->scene = myr_scene_open(result->path, &desc, &result->error);
    bool is_read = result->scene && apply_scene_settings(&work->settings, result->scene, &result->error) &&
                   (result->document = read_document(result->path, &result->error));
    if (!was_read_whole(result->path, &result->error) || !is_read) {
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
