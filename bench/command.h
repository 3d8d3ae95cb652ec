// Timing whole commands, as child processes.
#pragma once

#include "bench.h"

#include <stdio.h>

#define THIS_PROGRAM "/proc/self/exe"

// A new folder in the pictures' folder, where there is likelier to be a real disk than in /tmp.
typedef struct scratch_folder {
    char path[PATH_MAX - 64];
} scratch_folder;

bool scratch_create(const bench_run *run, scratch_folder *folder, myr_error *error);
const char *scratch_name(const scratch_folder *folder, const char *name, char path[PATH_MAX]);
void scratch_remove(const scratch_folder *folder);

// Closes what fopen returned, and fails if that or any write did.
bool scratch_close(FILE *file, const char *path, myr_error *error);

// A path, or a name on PATH.
bool can_run(const char *program);

typedef struct command_cost {
    double seconds, cpu_seconds, peak_mib;
} command_cost;

// `arguments` ends with NULL. The command's caches go in `folder`. Any exit code but 0 is an error.
bool time_command(const scratch_folder *folder, const char *const *arguments, command_cost *cost, myr_error *error);
