// A virtual X server with one of Myriad's windows on it, at its top left corner, driven by xdotool as by a user.
// Nothing here waits for a fixed time: the program's --verbose lines and the screen say when something has happened.
#pragma once

#include "myriad/image.h"

#include <sys/types.h>

typedef struct desktop {
    pid_t server, program;
    int log;               // the program's standard output
    char line[512];        // the last that was read from it
    uint32_t scene_frames; // that it has told of
} desktop;

// Group setup and teardown for cmocka, which also enter the scratch folder. Each test's `*state` is the desktop.
int desktop_setup(void **state);
int desktop_teardown(void **state);

// Ends any program before it. Skips the test if Xvfb is not installed, except in CI.
void desktop_open(desktop *desk, const char *const *arguments);
#define OPEN(desk, ...) desktop_open(desk, (const char *const[]){"myriad", __VA_ARGS__, "--verbose", NULL})

// Quits by the keyboard, and expects this exit code.
void desktop_quit(desktop *desk, int expected_code);

void run_xdotool(const char *const *arguments);
#define XDOTOOL(...) run_xdotool((const char *const[]){"xdotool", __VA_ARGS__, NULL})

// Reads up to the next line that starts so, and returns the rest of it.
const char *desktop_await(desktop *desk, const char *start);
// Whether the program has said anything that has not been read.
bool desktop_has_news(desktop *desk);

// Release it with myr_image_free.
myr_image desktop_capture(uint32_t width, uint32_t height);
void desktop_await_screen(uint32_t width, uint32_t height, bool (*is_right)(const myr_image *screen, const void *user),
                          const void *user);
// Until the screen's channels differ from the file's by at most this much on average.
void desktop_await_picture(const char *path, double tolerance);

double mean_difference(const myr_image *a, const myr_image *b);
