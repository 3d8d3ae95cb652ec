// Choosing a file to open or to write. Replacing one takes a second, explicit click.
#pragma once

#include "window.h"

#include <dirent.h>

typedef struct file_dialog {
    bool is_open, saves;
    const char *title;
    char path[PATH_MAX];
    bool is_chosen, wants_focus;
    char listed[PATH_MAX]; // the folder of `entries`
    struct dirent **entries;
    int entry_count;
} file_dialog;

// `title` must outlive the dialog.
void file_dialog_open(file_dialog *dialog, const char *title, const char *path, bool saves);
void file_dialog_close(file_dialog *dialog);
void file_dialog_draw(file_dialog *dialog);

// The path that was chosen, once; otherwise NULL.
const char *file_dialog_take(file_dialog *dialog);
