#include "light/binning.h"

#include "shaders.h"

enum { SMALLEST_TILE_SHIFT = 4, MOST_BYTES = 96 << 20 };

// Up to so many items, a pass that narrows them down first costs more than it saves.
enum { FEW_ITEMS = 4096 };

typedef struct bin_grid {
    uint32_t shift, item_words;
    uvec2 bins;
    uint64_t bytes;
} bin_grid;

// Tiles are larger where many items meet many pixels.
static bin_grid plan_grid(tile area, uint32_t item_count)
{
    for (bin_grid grid = {SMALLEST_TILE_SHIFT, DIVIDE_UP(item_count, 32)};; grid.shift++) {
        uint32_t side = 1U << grid.shift;
        grid.bins = (uvec2){DIVIDE_UP(area.width, side << BIN_SHIFT), DIVIDE_UP(area.height, side << BIN_SHIFT)};
        uint64_t records = DIVIDE_UP(area.width, side) * DIVIDE_UP(area.height, side) + grid.bins.x * grid.bins.y;
        grid.bytes = records * BIN_RECORD_WORDS(grid.item_words) * sizeof(uint32_t);
        if (grid.bytes <= MOST_BYTES)
            return grid;
    }
}

graph_resource declare_bins(const screen *on, item_list list)
{
    bin_grid grid = plan_grid(on->request->area, list.count);
    binning_parameters parameters = {list.count, list.item_bytes / sizeof(vec4), grid.item_words << 8 | grid.shift};
    bool has_strips = list.count > FEW_ITEMS;
    graph_resource strips = list.items, bins = graph_buffer(on->frame, list.name, grid.bytes);
    if (has_strips) {
        uint32_t strip_count = grid.bins.x + grid.bins.y;
        strips = graph_buffer(on->frame, "items by column and row", sizeof(uint32_t) * strip_count * grid.item_words);
        graph_add(on->frame, &(graph_pass){list.name, .uses = {SCREEN_USES(on), READS(list.items), WRITES(strips)},
                                           PARAMETERS(parameters), .kernel.shader = &shader_binning_strips_comp,
                                           .groups = {DIVIDE_UP(grid.item_words, STRIP_GROUP_SIZE), strip_count}});
    }
    graph_add(on->frame, &(graph_pass){list.name,
                                       .uses = {SCREEN_USES(on), READS(list.items), READS(strips), READS(on->distances),
                                                WRITES(bins)},
                                       PARAMETERS(parameters), .kernel = {&shader_binning_comp, NULL, {has_strips}},
                                       .groups = {grid.bins.x, grid.bins.y}});
    return bins;
}

void show_bins(screen *on, graph_resource bins, uint32_t item_count, uint32_t most)
{
    bin_grid grid = plan_grid(on->request->area, item_count);
    show_buffer(on, bins, (shown_buffer){ITEM_COUNT, grid.shift, BIN_RECORD_WORDS(grid.item_words), 1 / (float)most});
}
