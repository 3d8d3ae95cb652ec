#include "stop.h"

#include "console.h"

#include <dirent.h>
#include <fnmatch.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 2 };

// Signals belong to the whole process, and so does this.
static struct {
    sigset_t signals;
    pthread_rwlock_t finishing;
    _Atomic pid_t child;
} stop = {.finishing = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP};

static void kill_child(void)
{
    // One that has been waited for may have passed its number on.
    pid_t child = stop.child;
    if (child > 0 && waitpid(child, NULL, WNOHANG) == 0 && kill(child, SIGKILL) == 0)
        waitpid(child, NULL, 0);
}

// The library's unfinished files have no name, unless the file system needs one. It then begins with ".part-".
static void remove_temporary_files(void)
{
    DIR *descriptors = opendir("/proc/self/fd");
    if (!descriptors)
        return;
    int folder = dirfd(descriptors);
    for (const struct dirent *entry; folder >= 0 && (entry = readdir(descriptors));) {
        char path[PATH_MAX] = "";
        if (readlinkat(folder, entry->d_name, path, sizeof path - 1) > 0 && fnmatch(".part-*", basename(path), 0) == 0)
            unlink(path);
    }
    closedir(descriptors);
}

static void *await_signal(void *unused)
{
    (void)unused;
    int number = SIGTERM;
    sigwait(&stop.signals, &number);
    // Any thread that trips over what follows stops at its complaint.
    if (ftrylockfile(stderr) == 0)
        say("stopped by %s", number == SIGTERM ? "SIGTERM" : number == SIGINT ? "SIGINT" : "SIGHUP");
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += PATIENCE_SECONDS;
    pthread_rwlock_timedwrlock(&stop.finishing, &deadline);
    kill_child();
    remove_temporary_files();
    pthread_sigmask(SIG_UNBLOCK, &stop.signals, NULL);
    raise(number);
    _exit(128 + number); // a container's first process does not die of it
}

void stop_on_signals(void)
{
    const int numbers[] = {SIGTERM, SIGINT, SIGHUP};
    sigemptyset(&stop.signals);
    for (size_t i = 0; i < sizeof numbers / sizeof numbers[0]; i++) {
        struct sigaction now;
        if (sigaction(numbers[i], NULL, &now) == 0 && now.sa_handler == SIG_DFL) // nohup ignores one
            sigaddset(&stop.signals, numbers[i]);
    }
    sigset_t before;
    pthread_t thread;
    pthread_sigmask(SIG_BLOCK, &stop.signals, &before);
    if (pthread_create(&thread, NULL, await_signal, NULL) == 0)
        pthread_detach(thread);
    else
        pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void stop_defer(void)
{
    pthread_rwlock_rdlock(&stop.finishing);
}

void stop_allow(void)
{
    pthread_rwlock_unlock(&stop.finishing);
}

void stop_also(pid_t child)
{
    stop.child = child;
}
