#include "watcher.h"

#include "paths.h"

#include <errno.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

// Removing the watch ends it.
static void *listen_for_saves(void *argument)
{
    watcher *file = argument;
    alignas(struct inotify_event) char buffer[4096];
    for (ssize_t size; (size = read(file->events, buffer, sizeof buffer)) > 0 || errno == EINTR;) {
        for (ssize_t at = 0; at < size;) {
            const struct inotify_event *event = (const struct inotify_event *)(buffer + at);
            if (event->mask & IN_IGNORED)
                return NULL;
            if (event->len && strcmp(event->name, file->name) == 0) {
                atomic_store(&file->is_saved, true);
                file->wake(file->user);
            }
            at += (ssize_t)(sizeof *event + event->len);
        }
    }
    return NULL;
}

// It watches the folder, as many editors save by renaming a new file over the old.
bool watcher_start(watcher *file, const char *path, void (*wake)(void *user), void *user)
{
    char real[PATH_MAX], folder[PATH_MAX];
    if (!realpath(path, real) || (file->events = inotify_init1(IN_CLOEXEC)) < 0)
        return false;
    folder_of(folder, real);
    snprintf(file->name, sizeof file->name, "%.*s", NAME_MAX, file_name(real));
    file->wake = wake;
    file->user = user;
    file->watch = inotify_add_watch(file->events, folder, IN_CLOSE_WRITE | IN_MOVED_TO);
    file->is_running = file->watch >= 0 && (errno = pthread_create(&file->thread, NULL, listen_for_saves, file)) == 0;
    if (!file->is_running)
        close(file->events);
    return file->is_running;
}

void watcher_stop(watcher *file)
{
    if (!file->is_running)
        return;
    inotify_rm_watch(file->events, file->watch);
    pthread_join(file->thread, NULL);
    close(file->events);
    file->is_running = false;
}

bool watcher_take(watcher *file)
{
    return atomic_exchange(&file->is_saved, false);
}
