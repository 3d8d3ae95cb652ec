// A window with a picture and, to its right, a panel. It sleeps until something happens.
#pragma once

#include "presenter.h"
#include "windows.h"

#include <limits.h>
#include <stdatomic.h>

enum { PANEL_WIDTH = 320, MAX_KEY_PRESSES = 32, MAX_DROPPED = 4 };
enum { BUTTON_LEFT, BUTTON_RIGHT, BUTTON_MIDDLE, BUTTON_COUNT };

typedef struct key_press {
    int key, modifiers; // GLFW's; a letter is that of the keyboard's layout
} key_press;

// What happened outside the interface since the last wait. Places and lengths are in pixels of the picture.
typedef struct window_input {
    double seconds; // that passed; 0 after a sleep
    bool is_resized;
    double pointer[2];
    double drags[BUTTON_COUNT][2];
    int drag_modifiers;
    double wheel;
    bool aims; // by a double click or a middle click
    double aim[2];
    key_press presses[MAX_KEY_PRESSES];
    uint32_t press_count;
    bool keys_down[GLFW_KEY_LAST + 1];   // by place on the keyboard, at any time
    char dropped[MAX_DROPPED][PATH_MAX]; // the first files of the last drop
    int dropped_count;
} window_input;

typedef struct window {
    window_settings settings;
    GLFWwindow *handle;
    presenter screen;
    myr_error failure;
    window_input input;
    VkExtent2D picture; // the room for it
    VkExtent2D drawn;   // of `screen.target`, set by whoever draws there
    float scale;        // pixels in a point
    uint64_t frames_shown;

    atomic_bool is_woken;
    int frames_owed; // the interface takes a few to settle
    double awake_since, busy_seconds;
    bool buttons[BUTTON_COUNT]; // held since a press on the picture
    bool keys_held[GLFW_KEY_LAST + 1];
    bool was_over_ui;
    struct {
        double time, place[2];
    } last_press;
    int restored[4]; // place and size, for leaving full screen
} window;

// `size` is the picture's in pixels, or zero for the usual. `view` starts as zero; close it also after a failure.
bool window_open(window *view, const window_settings *settings, const char *device_name, const uint32_t size[2],
                 myr_error *error);
void window_close(window *view);

// Shows "subject - Myriad".
void window_set_title(window *view, const char *subject);

// Waits for input, a wake or that many seconds, which may be INFINITY, and fills `input`. False once the window has
// been closed, or has failed with `failure`.
bool window_wait(window *view, double seconds);
// May be called on any thread.
void window_wake(void *view);

// The interface's widgets go between these.
void window_begin_frame(window *view);
void window_end_frame(window *view);

// Whether the user is in the middle of something.
bool window_is_in_use(const window *view);
// How often, with exactly these modifiers. A slow frame gathers many presses.
int window_pressed(const window *view, int key, int modifiers);
// Whether a plain key was pressed an odd number of times.
bool window_toggled(const window *view, int key);

// A line on standard output, with --verbose.
PRINTF_LIKE(2) void window_log(const window *view, const char *format, ...);
