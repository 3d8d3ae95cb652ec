// Drawing the same picture in less GPU memory, after the device has refused some.
#pragma once

#include "render/renderer.h"

// The tries at one frame.
typedef struct economy {
    myr_renderer *renderer;
    uint64_t first_page_budget, first_tile_pixels;
    uint64_t refusals; // before the present try
    myr_error cause;   // of the first failure
} economy;

economy economy_begin(myr_renderer *renderer);

// Call after each try, and try again while it is true. If memory was refused, it halves the page pool's budget or the
// tiles, whichever takes more. What succeeds is kept, with a warning.
bool economy_tries_again(economy *tries, bool succeeded, const myr_frame_desc *desc, myr_error *error);
