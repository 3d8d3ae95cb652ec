#include "window.h"

#include "input.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_WIDTH = 1376, USUAL_HEIGHT = 774, LEAST_SIDE = 64 };
enum { CARD_FRAMES = 2 }; // the first finds its size

void window_log(const window *view, const char *format, ...)
{
    if (!view->settings.verbose)
        return;
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
    fflush(stdout);
}

static bool fail_in_glfw(myr_error *error)
{
    const char *cause = NULL;
    glfwGetError(&cause);
    return FAIL(error, MYR_ERROR_DEVICE, "cannot open a window: %s. With no display, write a picture with -o",
                cause ? cause : "the cause is unknown");
}

static void read_scale(window *view)
{
    view->scale = (float)view->settings.scale;
    if (view->scale == 0)
        glfwGetWindowContentScale(view->handle, &view->scale, NULL);
}

static int panel_pixels(const window *view)
{
    return view->settings.no_panel ? 0 : (int)roundf(PANEL_WIDTH * view->scale);
}

static void set_first_size(window *view, const uint32_t size[2])
{
    int width = (int)size[0] + panel_pixels(view), height = (int)size[1], room[2] = {INT_MAX, INT_MAX};
    if (size[0] == 0) {
        if (glfwGetPrimaryMonitor())
            glfwGetMonitorWorkarea(glfwGetPrimaryMonitor(), NULL, NULL, &room[0], &room[1]);
        width = (int)fmin(USUAL_WIDTH * view->scale + (float)width, 0.9 * room[0]);
        height = (int)fmin(USUAL_HEIGHT * view->scale, 0.9 * room[1]);
    }
    glfwSetWindowSize(view->handle, width, height);
    glfwSetWindowSizeLimits(view->handle, LEAST_SIDE, LEAST_SIDE, MYR_MAX_IMAGE_SIDE, MYR_MAX_IMAGE_SIDE);
}

static GLFWmonitor *monitor_at(int x, int y)
{
    int count, left, top, width, height;
    GLFWmonitor **monitors = glfwGetMonitors(&count);
    for (int i = 0; i < count; i++) {
        glfwGetMonitorWorkarea(monitors[i], &left, &top, &width, &height);
        if (x >= left && x < left + width && y >= top && y < top + height)
            return monitors[i];
    }
    return glfwGetPrimaryMonitor();
}

static void toggle_full_screen(window *view)
{
    int *box = view->restored;
    if (glfwGetWindowMonitor(view->handle)) {
        glfwSetWindowMonitor(view->handle, NULL, box[0], box[1], box[2], box[3], GLFW_DONT_CARE);
        return;
    }
    glfwGetWindowPos(view->handle, &box[0], &box[1]);
    glfwGetWindowSize(view->handle, &box[2], &box[3]);
    GLFWmonitor *monitor = monitor_at(box[0] + box[2] / 2, box[1] + box[3] / 2);
    const GLFWvidmode *mode = monitor ? glfwGetVideoMode(monitor) : NULL;
    if (mode)
        glfwSetWindowMonitor(view->handle, monitor, 0, 0, mode->width, mode->height, mode->refreshRate);
}

bool window_open(window *view, const window_settings *settings, const char *device_name, const uint32_t size[2],
                 myr_error *error)
{
    view->settings = *settings;
    // The CPU driver cannot draw on Wayland, whose desktops all run X programs.
    glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
    if (!glfwInit())
        return fail_in_glfw(error);
    glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    glfwWindowHint(GLFW_AUTO_ICONIFY, GLFW_FALSE);
    glfwWindowHintString(GLFW_X11_CLASS_NAME, "myriad");
    glfwWindowHintString(GLFW_X11_INSTANCE_NAME, "myriad");
    if (!(view->handle = glfwCreateWindow(LEAST_SIDE, LEAST_SIDE, "Myriad", NULL, NULL)))
        return fail_in_glfw(error);
    read_scale(view);
    set_first_size(view, size);
    input_listen(view);
    if (!presenter_open(&view->screen, view->handle, device_name, error))
        return false;
    glfwShowWindow(view->handle);
    if (settings->full_screen)
        toggle_full_screen(view);
    view->frames_owed = SETTLING_FRAMES;
    view->awake_since = now_seconds();
    return true;
}

void window_close(window *view)
{
    presenter_close(&view->screen);
    glfwTerminate();
}

void window_set_title(window *view, const char *subject)
{
    char title[NAME_MAX + 16];
    snprintf(title, sizeof title, "%.*s - Myriad", NAME_MAX, subject);
    glfwSetWindowTitle(view->handle, title);
}

void window_wake(void *view)
{
    atomic_store(&((window *)view)->is_woken, true);
    glfwPostEmptyEvent();
}

int window_pressed(const window *view, int key, int modifiers)
{
    int count = 0;
    for (uint32_t i = 0; i < view->input.press_count; i++)
        count += view->input.presses[i].key == key && view->input.presses[i].modifiers == modifiers;
    return count;
}

bool window_toggled(const window *view, int key)
{
    return window_pressed(view, key, 0) % 2;
}

bool window_is_in_use(const window *view)
{
    return view->frames_owed > 0 || ui_has_unread_input();
}

static bool is_minimised(const window *view)
{
    return glfwGetWindowAttrib(view->handle, GLFW_ICONIFIED);
}

// Returns the seconds that it slept.
static double sleep_until(window *view, double deadline)
{
    double start = now_seconds();
    bool has_idled = false;
    for (glfwPollEvents(); !glfwWindowShouldClose(view->handle);) {
        double left = deadline - now_seconds();
        if (atomic_exchange(&view->is_woken, false) && view->frames_owed < CARD_FRAMES)
            view->frames_owed = CARD_FRAMES;
        if (!is_minimised(view) && (view->frames_owed > 0 || left <= 0))
            break;
        if (isfinite(left) && left > 0) {
            glfwWaitEventsTimeout(left);
            continue;
        }
        if (!has_idled)
            window_log(view, "idle after %llu frames", (unsigned long long)view->frames_shown);
        has_idled = true;
        glfwWaitEvents();
    }
    return now_seconds() - start;
}

static bool fit(window *view)
{
    int width, height;
    glfwGetFramebufferSize(view->handle, &width, &height);
    read_scale(view);
    VkExtent2D size = {width > 0 ? width : 1, height > 0 ? height : 1}, before = view->picture;
    bool is_lost = memcmp(&size, &view->screen.size, sizeof size) != 0;
    view->picture = (VkExtent2D){width > panel_pixels(view) ? width - panel_pixels(view) : 1, size.height};
    view->input.is_resized = is_lost || before.width != view->picture.width;
    if (view->input.is_resized) {
        view->drawn = (VkExtent2D){0};
        window_log(view, "picture %ux%u", view->picture.width, view->picture.height);
    }
    return presenter_fit(&view->screen, size, &view->failure);
}

bool window_wait(window *view, double seconds)
{
    double now = now_seconds();
    view->busy_seconds = now - view->awake_since;
    input_reset(view);
    double slept = sleep_until(view, ui_has_unread_input() ? now : now + seconds);
    view->awake_since = now_seconds();
    view->input.seconds = slept < 0.1 ? view->busy_seconds + slept : 0;
    view->settings.no_panel ^= window_toggled(view, GLFW_KEY_TAB);
    if (window_toggled(view, GLFW_KEY_F11))
        toggle_full_screen(view);
    return !glfwWindowShouldClose(view->handle) && !window_pressed(view, GLFW_KEY_Q, GLFW_MOD_CONTROL) &&
           view->failure.status == MYR_OK && fit(view);
}

void window_begin_frame(window *view)
{
    ui_begin_frame(view->scale, view->screen.swapchain_size);
}

void window_end_frame(window *view)
{
    presenter_show(&view->screen, view->drawn, view->picture, &view->failure);
    view->frames_shown++;
    view->frames_owed -= view->frames_owed > 0 && !view->screen.is_outdated && !ui_has_unread_input();
    if (view->screen.is_outdated)
        view->frames_owed = SETTLING_FRAMES;
}
