#include "input.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define DOUBLE_CLICK_SECONDS 0.4
#define CLICK_POINTS 4

enum { MODIFIERS = GLFW_MOD_SHIFT | GLFW_MOD_CONTROL | GLFW_MOD_ALT };

static window *stir(GLFWwindow *handle)
{
    window *view = glfwGetWindowUserPointer(handle);
    view->frames_owed = SETTLING_FRAMES;
    return view;
}

static bool is_over_ui(const window *view)
{
    return ui_covers(view->input.pointer[0], view->input.pointer[1]);
}

static void on_move(GLFWwindow *handle, double x, double y)
{
    window *view = glfwGetWindowUserPointer(handle);
    window_input *input = &view->input;
    bool drags = false;
    for (int button = 0; button < BUTTON_COUNT; button++) {
        input->drags[button][0] += view->buttons[button] ? x - input->pointer[0] : 0;
        input->drags[button][1] += view->buttons[button] ? y - input->pointer[1] : 0;
        drags |= view->buttons[button];
    }
    input->pointer[0] = x;
    input->pointer[1] = y;
    // Merely crossing the picture changes nothing, so it draws nothing.
    if (drags || view->was_over_ui || is_over_ui(view) || ui_is_held())
        stir(handle);
    view->was_over_ui = is_over_ui(view);
}

static void on_button(GLFWwindow *handle, int button, int action, int modifiers)
{
    window *view = stir(handle);
    window_input *input = &view->input;
    if (button >= BUTTON_COUNT)
        return;
    bool was_held = view->buttons[button];
    view->buttons[button] = action == GLFW_PRESS && !is_over_ui(view);
    double now = now_seconds(), *last = view->last_press.place;
    bool is_in_place = hypot(input->pointer[0] - last[0], input->pointer[1] - last[1]) <= CLICK_POINTS * view->scale;
    // Events carry no times, and a slow frame may have come between two clicks.
    bool is_soon = now - view->last_press.time < DOUBLE_CLICK_SECONDS + view->busy_seconds;
    bool aims =
        is_in_place && (button == BUTTON_MIDDLE ? was_held : button == BUTTON_LEFT && view->buttons[button] && is_soon);
    if (aims) {
        input->aims = true;
        memcpy(input->aim, input->pointer, sizeof input->aim);
    }
    if (view->buttons[button]) {
        input->drag_modifiers = modifiers & MODIFIERS;
        view->last_press.time = button == BUTTON_LEFT && !aims ? now : -INFINITY;
        memcpy(last, input->pointer, sizeof input->pointer);
    }
}

static void on_wheel(GLFWwindow *handle, double across, double along)
{
    (void)across;
    window *view = stir(handle);
    view->input.wheel += is_over_ui(view) ? 0 : along;
}

static void on_key(GLFWwindow *handle, int key, int scancode, int action, int modifiers)
{
    window *view = stir(handle);
    window_input *input = &view->input;
    if (key < 0 || action == GLFW_REPEAT)
        return;
    bool counts = action == GLFW_PRESS && (!ui_is_typing() || key == GLFW_KEY_ESCAPE);
    view->keys_held[key] = counts && !(modifiers & GLFW_MOD_CONTROL);
    input->keys_down[key] |= view->keys_held[key];
    const char *name = glfwGetKeyName(key, scancode);
    if (name && !name[1] && isalpha((unsigned char)name[0]))
        key = toupper(name[0]);
    else if (key >= GLFW_KEY_KP_0 && key <= GLFW_KEY_KP_9)
        key += GLFW_KEY_0 - GLFW_KEY_KP_0;
    else if (key == GLFW_KEY_KP_ENTER)
        key = GLFW_KEY_ENTER;
    if (counts && input->press_count < MAX_KEY_PRESSES)
        input->presses[input->press_count++] = (key_press){key, modifiers & MODIFIERS};
}

static void on_drop(GLFWwindow *handle, int count, const char **paths)
{
    window_input *input = &stir(handle)->input;
    input->dropped_count = count < MAX_DROPPED ? count : MAX_DROPPED;
    for (int i = 0; i < input->dropped_count; i++)
        snprintf(input->dropped[i], PATH_MAX, "%s", paths[i]);
}

static void on_exposure(GLFWwindow *handle)
{
    stir(handle);
}

static void on_size(GLFWwindow *handle, int width, int height)
{
    (void)width, (void)height;
    stir(handle);
}

static void on_scale(GLFWwindow *handle, float across, float down)
{
    (void)across, (void)down;
    stir(handle);
}

static void on_crossing(GLFWwindow *handle, int has_entered)
{
    window *view = glfwGetWindowUserPointer(handle);
    if (has_entered)
        glfwGetCursorPos(handle, &view->input.pointer[0], &view->input.pointer[1]);
    if (view->was_over_ui)
        stir(handle);
}

void input_listen(window *view)
{
    GLFWwindow *handle = view->handle;
    view->last_press.time = -INFINITY;
    glfwGetCursorPos(handle, &view->input.pointer[0], &view->input.pointer[1]);
    glfwSetWindowUserPointer(handle, view);
    glfwSetCursorPosCallback(handle, on_move);
    glfwSetCursorEnterCallback(handle, on_crossing);
    glfwSetMouseButtonCallback(handle, on_button);
    glfwSetScrollCallback(handle, on_wheel);
    glfwSetKeyCallback(handle, on_key);
    glfwSetDropCallback(handle, on_drop);
    glfwSetWindowRefreshCallback(handle, on_exposure);
    glfwSetFramebufferSizeCallback(handle, on_size);
    glfwSetWindowContentScaleCallback(handle, on_scale);
}

void input_reset(window *view)
{
    window_input *input = &view->input;
    *input = (window_input){.pointer = {input->pointer[0], input->pointer[1]}, .drag_modifiers = input->drag_modifiers};
    memcpy(input->keys_down, view->keys_held, sizeof input->keys_down);
}

void input_forget_keys(window *view)
{
    view->input.press_count = 0;
    memset(view->input.keys_down, 0, sizeof view->input.keys_down);
}
