// Results as JSON.
#pragma once

#include "myriad/render.h"

#include <jansson.h>

// A new list or object; NULL if memory ran out.
json_t *passes_to_json(const myr_pass_time *passes, uint32_t count);
json_t *frame_stats_to_json(const myr_frame_stats *stats);
// The same, with the passes' memory.
json_t *last_frame_to_json(const myr_renderer *renderer);
json_t *graph_to_json(const myr_frame_anatomy *anatomy);

// Writes `value` to a file, or for a NULL path to standard output, and releases it. A NULL value is the error of
// having run out of memory.
bool write_json(json_t *value, const char *path, myr_error *error);
