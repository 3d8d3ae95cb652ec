// Finds which of a list of bounded items, such as lamps or decals, may touch each tile of the screen.
//
// A tile has a bit for every item, so nothing is ever dropped, and items are met in the order of their list.
#pragma once

#include "geometry/screen.h"
#include "light/binning_layout.h"

typedef struct item_list {
    const char *name;     // of the passes; static
    graph_resource items; // each begins with a bounded_item
    uint32_t item_bytes;  // a multiple of 16
    uint32_t count;       // from 1 to MAX_BINNED_ITEMS
} item_list;

// Follows the G-buffer. Shaders read the result through binning.glsl.
graph_resource declare_bins(const screen *on, item_list list);

// Shows how many items each tile has, as a heat map that is red from `most`.
void show_bins(screen *on, graph_resource bins, uint32_t item_count, uint32_t most);
