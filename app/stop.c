#include "stop.h"

#include "console.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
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

// The library's unfinished files have no name, unless the file system needs one. That is ".part-" and a key, as for the
// lock of a build. A lock that this process is only waiting for is another's.
static bool is_own_temporary(int descriptor, const char *path)
{
    return fnmatch(".part-????????????????[-.]*", basename(path), 0) == 0 &&
           (flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK);
}

static void remove_temporary_files(void)
{
    DIR *descriptors = opendir("/proc/self/fd");
    if (!descriptors)
        return;
    int folder = dirfd(descriptors);
    for (const struct dirent *entry; folder >= 0 && (entry = readdir(descriptors));) {
        char path[PATH_MAX] = "";
        if (readlinkat(folder, entry->d_name, path, sizeof path - 1) > 0 &&
            is_own_temporary((int)strtol(entry->d_name, NULL, 10), path))
            unlink(path);
    }
    closedir(descriptors);
}

// The log's reader may have died of the same signal, or be stuck.
static void announce(int number)
{
    signal(SIGPIPE, SIG_IGN);
    // Any thread that trips over what follows stops at its complaint.
    if (ftrylockfile(stderr) == 0 && poll(&(struct pollfd){STDERR_FILENO, POLLOUT}, 1, 0) == 1)
        say("stopped by %s", number == SIGTERM ? "SIGTERM" : number == SIGINT ? "SIGINT" : "SIGHUP");
}

static void *await_signal(void *unused)
{
    (void)unused;
    int number = SIGTERM;
    sigwait(&stop.signals, &number);
    announce(number);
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
