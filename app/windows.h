// Windows are the work of a second program, myriad-window, so that the other commands load no library for them.
#pragma once

#include "options.h"

typedef struct window_settings {
    bool full_screen, no_panel, verbose;
    double scale; // 0 follows the display
} window_settings;

extern const option window_options[];

// Replaces this process by that program, which is beside it. Returns an exit code if it cannot.
int hand_over_to_window(int argc, char **argv);
