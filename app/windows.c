#include "windows.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SETTING(field) .offset = offsetof(window_settings, field)

const option window_options[] = {
    {"--full-screen", NULL, "Fill the screen (F11)", parse_switch, SETTING(full_screen)},
    {"--no-panel", NULL, "Start with the panel hidden (Tab)", parse_switch, SETTING(no_panel)},
    {"--ui-scale", "FACTOR", "Size of the interface (default: the display's)", parse_number, SETTING(scale), .min = 0.5,
     .max = 4},
    {"--verbose", NULL, "Print what the window does", parse_switch, SETTING(verbose)},
    {0},
};

int hand_over_to_window(int argc, char **argv)
{
    char own[PATH_MAX], path[PATH_MAX + 16] = "myriad-window";
    char **arguments = (char **)calloc((size_t)argc + 2, sizeof *arguments);
    if (arguments && realpath("/proc/self/exe", own)) {
        snprintf(path, sizeof path, "%.*s/myriad-window", (int)(strrchr(own, '/') - own), own);
        arguments[0] = path;
        memcpy((void *)(arguments + 1), (const void *)argv, (size_t)argc * sizeof *argv);
        execv(path, arguments);
    }
    say("%s: cannot start the program that opens windows: %s", path, strerror(errno));
    free((void *)arguments);
    return EXIT_FAILURE;
}
