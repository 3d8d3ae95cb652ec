// Where a scene has changed, so that shadow maps of other places can be kept.
#pragma once

#include "base/maths.h"

enum { CHANGE_LIST_BOXES = 16, CHANGE_HISTORY_BOXES = 256 };

typedef struct scene_change {
    box bounds; // in world coordinates, around the old place and the new
    // For what only sways, plays frames or fades: however long it goes on, no surface ends up farther than this from
    // where it was. Else infinite.
    double travel;
} scene_change;

// A few boxes that cover all that were added. Zero is the empty list.
typedef struct change_list {
    scene_change items[CHANGE_LIST_BOXES];
    uint32_t count;
} change_list;

void change_list_add(change_list *list, scene_change added);

// What changes without being touched: with the time, the wind or the viewer's place.
typedef enum restlessness { RESTLESS_FRAMES, RESTLESS_SWAY, RESTLESS_FADE, RESTLESS_KINDS } restlessness;

typedef struct change_log {
    scene_change history[CHANGE_HISTORY_BOXES]; // a ring
    uint64_t revisions[CHANGE_HISTORY_BOXES];
    uint64_t written;
    uint64_t horizon; // changes up to this revision are forgotten
    change_list restless[RESTLESS_KINDS];
    uint64_t restless_revisions[RESTLESS_KINDS]; // when each kind last changed
} change_log;

void change_log_record(change_log *log, const change_list *list, uint64_t revision);

typedef struct scene_changes {
    scene_change items[CHANGE_HISTORY_BOXES + RESTLESS_KINDS * CHANGE_LIST_BOXES];
    uint32_t count;
} scene_changes;

// Covers every instance that was added, removed, moved, bent or faded after `revision`. False if that is too long ago
// to tell, as 0 always is.
bool changes_since(const change_log *log, uint64_t revision, scene_changes *found);
