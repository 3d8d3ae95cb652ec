// Maps of the light from all around, blurred for each roughness.
#ifndef MYRIAD_LIGHT_PREFILTER_LAYOUT_H
#define MYRIAD_LIGHT_PREFILTER_LAYOUT_H

#include "base/shared.h"

// Level i is what a surface of roughness i / (levels - 1) reflects. The last is also diffuse light.
#define BLUR_LEVELS 7u

// A level is an octahedral grid with texels at the corners of its squares, so that it has no seams. The roughest level
// comes first. Those from 3 on have the coarse side, level 2 half the detail and level 1 all of it.
#define COARSE_LEVEL_SIDE 32u
#define LEVEL_TEXELS(side) (((side) + 1) * ((side) + 1))

SHARED_STRUCT(radiance_map) {
    uint64_t texels;     // as pack_light writes them
    uint32_t detail;     // 64 or 128
    uint32_t sharp_side; // of level 0; 0 if that is kept elsewhere
};

// The filter sums a pyramid of cells on the octahedral map. Each block has its own cells together, coarsest first.
#define LIGHT_BLOCKS_ACROSS 16u
#define LIGHT_BLOCK_SIDE 8u // in the finest cells
#define CELLS_BEFORE(side) (((side) * (side) - 1) / 3)
#define LIGHT_BLOCK_CELLS CELLS_BEFORE(2 * LIGHT_BLOCK_SIDE)
#define LIGHT_CELLS (LIGHT_BLOCKS_ACROSS * LIGHT_BLOCKS_ACROSS * LIGHT_BLOCK_CELLS)

SHARED_STRUCT(light_cell) {
    vec3 direction; // the centre of its light, which keeps a small sun in its place
    float solid_angle;
    vec3 energy; // radiance times solid angle
    float padding;
};

#define BLUR_GROUP_TEXELS 32u

#define SOURCE_CELLS 0u           // the finest cells are filled in
#define SOURCE_EQUIRECTANGULAR 1u // a vec4 a texel
#define SOURCE_CUBE 2u // six faces of packed light, as into_face has them

SHARED_STRUCT(prefilter_parameters) {
    radiance_map map;
    uint64_t source;
    uint32_t source_width, source_height;
    uint32_t samples; // across a cell
    uint32_t padding;
};

#endif
