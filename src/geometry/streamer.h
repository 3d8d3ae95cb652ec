// Moves pages from packs into a pool of GPU memory, as frames ask for them.
//
// Each call needs the GPU to have finished with the pool, and records into a list that the caller has begun.
#pragma once

#include "geometry/layout.h"
#include "gpu/gpu.h"
#include "scene/drawable.h"

typedef struct streamer streamer;

// The pool grows on demand, up to `budget` bytes.
streamer *streamer_create(myr_device *device, uint64_t budget, myr_error *error);
void streamer_destroy(streamer *stream);

// Lets go of removed models, loads the root pages of new ones, and records the upload of what the background has
// decoded. For a still, first lets the background finish.
bool streamer_update(streamer *stream, const drawable_scene *scene, bool for_still, gpu_commands *commands,
                     myr_error *error);

// Pages reported before this call may be evicted after it.
void streamer_new_epoch(streamer *stream);

// Until the next interactive frame, stops keeping the coarser versions of the pages in use.
void streamer_economize(streamer *stream);

// Takes note of what a frame used and lacked, and returns how many pages are missing.
uint32_t streamer_note(streamer *stream, page_report *reports, uint32_t count);

// Starts decoding the most urgent missing pages in the background, unless it is busy.
bool streamer_request(streamer *stream, myr_error *error);

// Loads all missing pages now, and leaves `commands` begun. `fitted` is false if the pool has no room for some.
bool streamer_load_missing(streamer *stream, gpu_commands *commands, bool *fitted, myr_error *error);

typedef struct streamer_state {
    uint64_t page_table; // its address
    uint32_t pages, resident_pages;
    uint64_t bytes, budget;
    uint64_t appetite; // the bytes that it has, and may ask for next
} streamer_state;

streamer_state streamer_get_state(const streamer *stream);
