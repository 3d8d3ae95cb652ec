// Learns from the kernel when a file is saved, so that nothing polls.
#pragma once

#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

// Zero watches nothing.
typedef struct watcher {
    bool is_running;
    pthread_t thread;
    int events, watch;
    char name[NAME_MAX + 1];
    atomic_bool is_saved;
    void (*wake)(void *user);
    void *user;
} watcher;

// `file` starts as zero. `wake` is called on another thread. False, with errno set, if it cannot.
bool watcher_start(watcher *file, const char *path, void (*wake)(void *user), void *user);
void watcher_stop(watcher *file);

// Whether the file has been saved since the last call.
bool watcher_take(watcher *file);
