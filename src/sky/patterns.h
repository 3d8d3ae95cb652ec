// The repeating noise that clouds, fog and the night sky are made of.
#pragma once

#include "geometry/tiles.h"

typedef enum pattern_kind { PATTERN_VOLUME, PATTERN_WEATHER } pattern_kind;

// A texture in the geometry's table. Zero is ready for use.
typedef struct sky_pattern {
    bool has_slot, is_loaded;
    uint32_t image;
} sky_pattern;

// Makes the texture when it is first wanted, and gives its memory back when it no longer is.
bool keep_pattern(sky_pattern *pattern, pattern_kind kind, bool wanted, frame_context *context, myr_error *error);
