// Lists, for each tile of a picture, the items whose boxes touch it. Each such pair of an item and a tile gets a
// thread, so large boxes cost no more for each tile than small ones.
//
// The caller's shader writes the boxes with tile_boxes.glsl, and adds up the TOTAL_ words. If those pass the capacities
// all tiles are left empty, and the caller must try again with more room.
#pragma once

#include "graph/graph.h"

typedef struct tile_binning {
    graph_resource totals, boxes;
    // If set, a key and the index for each item. A tile's items then come by rising key, and else in no fixed order.
    graph_resource keys;
    uint32_t item_capacity, pair_capacity;
    uint32_t columns, rows; // of tiles
} tile_binning;

typedef struct tile_bins {
    graph_resource starts; // of each tile's pairs, then their count
    graph_resource pairs;  // a tile and an item
} tile_bins;

tile_bins bin_into_tiles(graph *frame, const tile_binning *job);
