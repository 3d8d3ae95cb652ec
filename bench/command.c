#include "command.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

bool scratch_create(const bench_run *run, scratch_folder *folder, myr_error *error)
{
    snprintf(folder->path, sizeof folder->path, "%s/bench-scratch-XXXXXX", run->picture_folder);
    return mkdtemp(folder->path) ||
           FAIL(error, MYR_ERROR_IO, "%s: cannot write: %s", run->picture_folder, strerror(errno));
}

const char *scratch_name(const scratch_folder *folder, const char *name, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/%s", folder->path, name);
    return path;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void scratch_remove(const scratch_folder *folder)
{
    nftw(folder->path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

bool scratch_close(FILE *file, const char *path, myr_error *error)
{
    bool written = file && !ferror(file);
    written &= file && fclose(file) == 0;
    return written || FAIL(error, MYR_ERROR_IO, "%s: cannot write: %s", path, strerror(errno));
}

bool can_run(const char *program)
{
    if (strchr(program, '/'))
        return access(program, X_OK) == 0;
    const char *variable = getenv("PATH");
    char *folders = variable ? strdup(variable) : NULL, *rest = folders, path[PATH_MAX];
    bool found = false;
    for (const char *folder; !found && (folder = strsep(&rest, ":"));) {
        snprintf(path, sizeof path, "%s/%s", folder, program);
        found = access(path, X_OK) == 0;
    }
    free(folders);
    return found;
}

bool time_command(const scratch_folder *folder, const char *const *arguments, command_cost *cost, myr_error *error)
{
    fflush(stdout); // or the child would write it again
    double start = now_seconds();
    // With posix_spawn, the child would inherit this process's peak memory.
    pid_t child = fork();
    if (child == 0) {
        if (!freopen("/dev/null", "w", stdout)) // the results have that
            _exit(127);
        setenv("XDG_CACHE_HOME", folder->path, 1);
        execvp(arguments[0], (char *const *)arguments);
        _exit(127);
    }
    int status;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) != child || status != 0)
        return FAIL(error, MYR_ERROR_IO, "%s %s: the command failed", arguments[0], arguments[1]);
    struct timeval cpu;
    timeradd(&usage.ru_utime, &usage.ru_stime, &cpu);
    *cost = (command_cost){now_seconds() - start, (double)cpu.tv_sec + 1e-6 * (double)cpu.tv_usec,
                           (double)usage.ru_maxrss / 1024};
    return true;
}
