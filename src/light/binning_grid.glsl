// Where the records of binning_layout.h lie.
#ifndef MYRIAD_LIGHT_BINNING_GRID_GLSL
#define MYRIAD_LIGHT_BINNING_GRID_GLSL
#include "geometry/screen.glsl"
#include "light/binning_layout.h"

struct bin_grid {
    uint shift, item_words;
    uvec2 tiles, bins;
};

bin_grid grid_of_shape(uint shape)
{
    uvec2 last_tile = uvec2(view.width, view.height) - 1 >> (shape & 255);
    return bin_grid(shape & 255, shape >> 8, last_tile + 1, (last_tile >> BIN_SHIFT) + 1);
}

uint tile_record(bin_grid grid, uvec2 tile)
{
    return (tile.y * grid.tiles.x + tile.x) * BIN_RECORD_WORDS(grid.item_words);
}

uint bin_record(bin_grid grid, uvec2 bin)
{
    return (grid.tiles.x * grid.tiles.y + bin.y * grid.bins.x + bin.x) * BIN_RECORD_WORDS(grid.item_words);
}

// Clears the lowest bit that is set, and returns its number.
uint take_bit(inout uint bits)
{
    uint lowest = findLSB(bits) & 31;
    bits &= bits - 1;
    return lowest;
}

#endif
