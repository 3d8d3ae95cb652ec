// What both windows show around their pictures: the panel's frame, notices, errors and help.
#pragma once

#include "file_dialog.h"
#include "widgets.h"

typedef struct help_row {
    const char *keys, *action; // with no action, a heading; a table ends with neither
} help_row;

// Zero is ready for use, once it has a window and help.
typedef struct chrome {
    window *view;
    const help_row *help;
    bool shows_help;
    char notice[PATH_MAX + 256];
    double notice_until;
    char problem[1024];
    file_dialog dialog;
} chrome;

// A notice goes by itself, and a problem stays until it is dismissed or cleared.
PRINTF_LIKE(2) void chrome_notice(chrome *frame, const char *format, ...);
void chrome_problem(chrome *frame, const myr_error *error);
// Passes on `succeeded`, and shows the error if it is false.
bool chrome_check(chrome *frame, bool succeeded, const myr_error *error);

void chrome_handle_keys(chrome *frame);
// Seconds until it needs a frame; may be INFINITY.
double chrome_due(const chrome *frame);
void chrome_draw(chrome *frame);

// A card at a share of the picture's height, in the middle of its width. End it with ui_end.
void chrome_begin_card(const chrome *frame, const char *id, float height_share, float width);

// False if the panel is hidden. Otherwise add its buttons, call chrome_tabs, add the tab's widgets and end it.
bool chrome_begin_panel(chrome *frame, const char *title, const char *subtitle);
// `names` ends with NULL. Returns whether the tab changed.
bool chrome_tabs(const char *const *names, int *tab);
void chrome_end_panel(const chrome *frame, const char *status);

// Writes a picture of the window's under a new name, and frees it.
void chrome_save_screenshot(chrome *frame, myr_image *picture, const char *source);
