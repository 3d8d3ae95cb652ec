#include "chrome.h"

#include "input.h"
#include "paths.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define NOTICE_SECONDS 4
#define MARGIN 16.0F
#define FOOTER_HEIGHT 29.0F

static const help_row shared_help[] = {
    {"Window"},
    {"F12", "Screenshot"},
    {"F11, Tab", "Full screen, panel"},
    {"Ctrl + click on a slider", "Type a number"},
    {"H, Ctrl + Q", "This help, quit"},
    {0},
};

void chrome_notice(chrome *frame, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(frame->notice, sizeof frame->notice, format, arguments);
    va_end(arguments);
    frame->notice_until = now_seconds() + NOTICE_SECONDS;
    window_log(frame->view, "%s", frame->notice);
    window_wake(frame->view);
}

void chrome_problem(chrome *frame, const myr_error *error)
{
    if (strcmp(frame->problem, error->message) != 0)
        report_failure(error);
    snprintf(frame->problem, sizeof frame->problem, "%s", error->message);
    window_wake(frame->view);
}

bool chrome_check(chrome *frame, bool succeeded, const myr_error *error)
{
    if (!succeeded)
        chrome_problem(frame, error);
    return succeeded;
}

void chrome_handle_keys(chrome *frame)
{
    if (window_pressed(frame->view, GLFW_KEY_ESCAPE, 0)) {
        frame->shows_help = false;
        frame->notice[0] = frame->problem[0] = '\0';
        file_dialog_close(&frame->dialog);
    }
    // Its field may have lost the focus, and a name's letters are no commands.
    if (frame->dialog.is_open)
        input_forget_keys(frame->view);
    frame->shows_help ^= window_toggled(frame->view, GLFW_KEY_H) || window_toggled(frame->view, GLFW_KEY_F1);
    if (now_seconds() >= frame->notice_until)
        frame->notice[0] = '\0';
}

double chrome_due(const chrome *frame)
{
    return frame->notice[0] ? frame->notice_until - now_seconds() : INFINITY;
}

static void begin_card(const chrome *frame, const char *id, float height_share, float width, ui_tone tone,
                       bool takes_input)
{
    const window *view = frame->view;
    float room = (float)view->picture.width / view->scale, height = (float)view->picture.height / view->scale;
    // Their rows do not wrap, so they would rather cover the panel.
    if (takes_input && room < width + 2 * MARGIN)
        room = (float)view->screen.size.width / view->scale;
    ui_begin_card(id, (float[]){room / 2, MARGIN + (height - 2 * MARGIN) * height_share}, (float[]){0.5F, height_share},
                  fminf(width, fmaxf(room - 2 * MARGIN, 100)), tone, takes_input);
}

void chrome_begin_card(const chrome *frame, const char *id, float height_share, float width)
{
    begin_card(frame, id, height_share, width, UI_PLAIN, false);
}

static void draw_help_rows(const help_row *rows)
{
    for (const help_row *row = rows; row->keys; row++) {
        if (row->action) {
            ui_key_row(row->keys, row->action);
            continue;
        }
        ui_space(2);
        ui_text(UI_HEADING, row->keys);
    }
}

void chrome_draw(chrome *frame)
{
    if (frame->notice[0]) {
        chrome_begin_card(frame, "notice", 1, strlen(frame->notice) > 70 ? 560 : 0);
        ui_text(UI_PLAIN, frame->notice);
        ui_end();
    }
    if (frame->shows_help) {
        begin_card(frame, "help", 0.5F, 500, UI_PLAIN, true);
        ui_begin_scrolling_to_fit("rows", (float)frame->view->picture.height / frame->view->scale - 4 * MARGIN);
        draw_help_rows(frame->help);
        draw_help_rows(shared_help);
        ui_end_scrolling();
        ui_end();
    }
    if (frame->problem[0]) {
        begin_card(frame, "problem", 0, 620, UI_ALARM, false);
        ui_text(UI_ALARM, frame->problem);
        ui_text(UI_DIM, "Esc dismisses this");
        ui_end();
    }
    if (frame->dialog.is_open) {
        begin_card(frame, "dialog", 0.4F, 520, UI_PLAIN, true);
        file_dialog_draw(&frame->dialog);
        ui_end();
    }
}

bool chrome_begin_panel(chrome *frame, const char *title, const char *subtitle)
{
    const window *view = frame->view;
    if (view->settings.no_panel)
        return false;
    ui_begin_panel((float)view->picture.width / view->scale, PANEL_WIDTH, (float)view->picture.height / view->scale);
    ui_text(UI_TITLE, title);
    ui_text(UI_DIM, subtitle);
    ui_space(2);
    return true;
}

bool chrome_tabs(const char *const *names, int *tab)
{
    int count = 0, before = *tab;
    while (names[count])
        count++;
    ui_space(4);
    ui_columns(count);
    for (int i = 0; i < count; i++)
        *tab = ui_tab(names[i], i == before) ? i : *tab;
    ui_begin_scrolling(names[*tab], -FOOTER_HEIGHT);
    return *tab != before;
}

void chrome_end_panel(const chrome *frame, const char *status)
{
    const myr_device_info *device = myr_device_get_info(frame->view->screen.device);
    ui_end_scrolling();
    ui_space(0);
    ui_pair(device->is_cpu ? "CPU driver" : device->name, status);
    ui_end();
}

void chrome_save_screenshot(chrome *frame, myr_image *picture, const char *source)
{
    char name[PATH_MAX];
    myr_error error;
    unused_name(name, source, "", ".png");
    if (chrome_check(frame, myr_image_write(picture, name, &error), &error))
        chrome_notice(frame, "Saved %s", name);
    myr_image_free(picture);
}
