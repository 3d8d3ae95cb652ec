// The state of `myriad life`'s window, which its files share.
#pragma once

#include "chrome.h"
#include "life.h"
#include "myriad/life_edit.h"

typedef struct force_choice {
    uint32_t on, from; // species
    uint32_t shown;    // which of a force's four numbers colours the table
} force_choice;

enum { MOST_UNDONE = 32 };

// A ring, whose oldest entry gives way.
typedef struct rules_history {
    myr_life_rules *entries; // NULL until the first
    uint32_t next, count;
} rules_history;

typedef struct life_window {
    window view;
    chrome frame;
    myr_life *life;
    myr_life_rules rules; // as edited; the simulation's follow
    rules_history earlier;
    myr_life_view look;
    bool is_pending, restarts; // the rules are yet to be applied; and with new particles
    bool is_paused, is_stale, takes_one_step, refits;
    bool shows_all; // the camera follows the sizes of the window and the world
    double speed;   // a factor on real time
    double steps_owed;
    double step_seconds; // on the device
    myr_life_stats stepping;
    int tab;
    force_choice chosen;
} life_window;

// life_window.c
life_window_runner run_life_window;
void life_screenshot(life_window *app);

// life_rules.c
// Call it before a change that loses species, so that life_undo can bring them back.
void life_remember(life_window *app);
void life_undo(life_window *app);
void life_randomise(life_window *app);
void life_use_preset(life_window *app, const char *name);
// Of a rules file or a link.
void life_load(life_window *app, const char *source);
// NULL picks a new name.
void life_save(life_window *app, const char *path);
void life_copy_link(life_window *app);

// life_panels.c
void life_draw_panel(life_window *app);
void life_ask_for_file(life_window *app, bool saves);
bool life_times_passes(const life_window *app);

// force_editor.c
bool edit_forces(myr_life_rules *rules, force_choice *chosen);
