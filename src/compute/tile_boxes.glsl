// The boxes of tile_bins.h: the first pixel, and the one past the last. An empty box is all zeros.
#ifndef MYRIAD_COMPUTE_TILE_BOXES_GLSL
#define MYRIAD_COMPUTE_TILE_BOXES_GLSL
#include "compute/layout.h"

uvec2 pack_box(uvec4 box)
{
    return box.xz | box.yw << 16;
}

uvec4 unpack_box(uvec2 words)
{
    return words.xxyy >> uvec4(0, 16, 0, 16) & 0xffffu;
}

// How many it touches each way.
uvec2 tiles_under(uvec4 box)
{
    return (box.zw + TILE_BIN_SIDE - 1 >> TILE_BIN_SHIFT) - (box.xy >> TILE_BIN_SHIFT);
}

#endif
