#include "file_dialog.h"

#include "paths.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LIST_HEIGHT = 240, MOST_LISTED = 2000 };

static void forget_entries(file_dialog *dialog)
{
    for (int i = 0; i < dialog->entry_count; i++)
        free(dialog->entries[i]);
    free((void *)dialog->entries);
    dialog->entries = NULL;
    dialog->entry_count = 0;
}

static bool is_folder(const char *path)
{
    struct stat found;
    return stat(path, &found) == 0 && S_ISDIR(found.st_mode);
}

static int is_listed(const struct dirent *entry)
{
    return entry->d_name[0] != '.' || strcmp(entry->d_name, "..") == 0;
}

static int folders_first(const struct dirent **a, const struct dirent **b)
{
    int order = ((*b)->d_type == DT_DIR) - ((*a)->d_type == DT_DIR);
    return order ? order : versionsort(a, b);
}

static void list_folder(file_dialog *dialog)
{
    forget_entries(dialog);
    folder_of(dialog->listed, dialog->path);
    dialog->entry_count = scandir(dialog->listed[0] ? dialog->listed : ".", &dialog->entries, is_listed, folders_first);
}

void file_dialog_open(file_dialog *dialog, const char *title, const char *path, bool saves)
{
    forget_entries(dialog);
    *dialog = (file_dialog){.is_open = true, .saves = saves, .title = title, .wants_focus = true};
    snprintf(dialog->path, sizeof dialog->path, "%s", path);
    list_folder(dialog);
}

void file_dialog_close(file_dialog *dialog)
{
    forget_entries(dialog);
    dialog->is_open = false;
}

// `folder` exists.
static void enter_folder(file_dialog *dialog, const char *folder, const char *name)
{
    char real[PATH_MAX], path[PATH_MAX];
    if (realpath(folder, real) && snprintf(path, sizeof path, "%s/%s", real[1] ? real : "", name) < PATH_MAX)
        memcpy(dialog->path, path, sizeof path);
}

// Returns whether a file was clicked.
static bool draw_entries(file_dialog *dialog)
{
    bool is_picked = false;
    ui_begin_scrolling(dialog->listed[0] ? dialog->listed : ".", LIST_HEIGHT);
    for (int i = 0; i < dialog->entry_count && i < MOST_LISTED; i++) {
        const struct dirent *entry = dialog->entries[i];
        char path[PATH_MAX];
        if (!ui_list_item(entry->d_name, entry->d_type == DT_DIR ? UI_ACCENT : UI_PLAIN) ||
            snprintf(path, sizeof path, "%s%s", dialog->listed, entry->d_name) >= PATH_MAX)
            continue;
        if ((is_picked = !is_folder(path)))
            memcpy(dialog->path, path, sizeof path);
        else
            enter_folder(dialog, path, dialog->saves ? file_name(dialog->path) : "");
    }
    ui_end_scrolling();
    return is_picked;
}

void file_dialog_draw(file_dialog *dialog)
{
    char folder[PATH_MAX];
    folder_of(folder, dialog->path);
    if (strcmp(folder, dialog->listed) != 0)
        list_folder(dialog);
    ui_text(UI_TITLE, dialog->title);
    bool entered = ui_text_field("path", dialog->path, sizeof dialog->path, dialog->wants_focus);
    dialog->wants_focus = entered;
    if (entered && is_folder(dialog->path))
        enter_folder(dialog, dialog->path, "");
    entered |= draw_entries(dialog) && !dialog->saves;

    struct stat existing;
    bool names_file = *file_name(dialog->path) && !is_folder(dialog->path);
    bool replaces = dialog->saves && names_file && lstat(dialog->path, &existing) == 0;
    ui_text(UI_ALARM, replaces ? "This file exists." : "");
    ui_columns(2);
    bool cancels = ui_button("Cancel", false);
    bool confirmed = ui_button(replaces ? "Replace it" : dialog->saves ? "Save" : "Open", !replaces);
    dialog->is_chosen = names_file && (confirmed || (entered && !replaces));
    if (cancels || dialog->is_chosen)
        file_dialog_close(dialog);
}

const char *file_dialog_take(file_dialog *dialog)
{
    bool is_chosen = dialog->is_chosen;
    dialog->is_chosen = false;
    return is_chosen ? dialog->path : NULL;
}
