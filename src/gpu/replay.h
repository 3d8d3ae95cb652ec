// Runs of work that are recorded once and replayed, since most of a frame's passes are those of the last frame and a
// driver takes microseconds to record each.
#pragma once

#include "gpu/backend.h"

enum { KEPT_RUNS = 48 };

typedef struct kept_run {
    ARRAY(uint8_t) description;
    uint64_t allocations; // on the device, when it was described: later ones may have replaced what it names
    uint64_t last_list;   // that it was met in
    VkCommandBuffer handle;
    bool recorded;
} kept_run;

// Zero is empty.
typedef struct kept_runs {
    VkCommandPool pool;
    kept_run runs[KEPT_RUNS];
    uint64_t list; // rises with each list that is recorded, when the one before has finished
} kept_runs;

// NULL unless an earlier list had a run of this description. If it is not yet recorded, it has been begun.
kept_run *kept_run_find(kept_runs *kept, myr_device *device, const void *description, size_t size, myr_error *error);

void kept_runs_free(kept_runs *kept, myr_device *device);
