// `myriad life`, for the program that has windows.
#pragma once

#include "life_system.h"
#include "windows.h"

typedef struct life_start {
    const life_system *system;
    window_settings window;
    const char *device_name;
    uint32_t size[2]; // 0 if not given
    uint64_t steps;   // before the first picture
    bool is_paused;
    bool chooses_view; // other than that of the whole world
    myr_life_view (*view_for)(void *user, uint32_t width, uint32_t height);
    void *user;
} life_start;

// Returns the exit code.
typedef int life_window_runner(const life_start *start);

// A command that names no output goes to `run_window`, or if that is NULL to the program that has one.
int run_life_command(int argc, char **argv, life_window_runner *run_window);
