// Walks through the items that declare_bins found, in the order of their list. Define BINS_BINDING first.
//
//     uint item;
//     for (bin_walk walk = walk_items_at(pixel, distance); next_item(walk, item);)
#include "light/binning_grid.glsl"

READ_ARRAY(BINS_BINDING, uint, bins);

struct bin_walk {
    uint summaries, item_words; // where the record's parts start
    uint next_summary, word;
    uint words_left, items_left; // bits
};

bin_walk walk_record(bin_grid grid, uint record)
{
    uint summaries = record + BIN_HEADER_WORDS;
    return bin_walk(summaries, summaries + BIN_SUMMARY_WORDS(grid.item_words), 0, 0, 0, 0);
}

// Those that may touch the pixel's ray anywhere, also behind its surface.
bin_walk walk_items_along(uvec2 pixel)
{
    bin_grid grid = grid_of_shape(bins[BIN_SHAPE]);
    return walk_record(grid, bin_record(grid, pixel >> grid.shift + BIN_SHIFT));
}

// Those that may touch the pixel's point at any one distance. They are fewest on the opaque surface.
bin_walk walk_items_at(uvec2 pixel, float distance)
{
    bin_grid grid = grid_of_shape(bins[BIN_SHAPE]);
    uint record = tile_record(grid, pixel >> grid.shift);
    float slice =
        (distance - uintBitsToFloat(bins[record + BIN_NEAREST])) * uintBitsToFloat(bins[record + BIN_SLICES_PER_UNIT]);
    bool near_surface = slice >= 0 && slice < 32 && (bins[record + BIN_OCCUPIED] >> uint(slice) & 1) != 0;
    return walk_record(grid, near_surface ? record : bin_record(grid, pixel >> grid.shift + BIN_SHIFT));
}

bool next_item(inout bin_walk walk, out uint item)
{
    if (walk.items_left == 0) {
        while (walk.words_left == 0 && walk.summaries + walk.next_summary < walk.item_words)
            walk.words_left = bins[walk.summaries + walk.next_summary++];
        if (walk.words_left != 0) {
            walk.word = 32 * (walk.next_summary - 1) + take_bit(walk.words_left);
            walk.items_left = bins[walk.item_words + walk.word];
        }
    }
    bool found = walk.items_left != 0;
    item = found ? 32 * walk.word + take_bit(walk.items_left) : 0;
    return found;
}
