// Dressed stones, chipped and weathered.
#pragma once

#include "scene/generate/shapes.h"

typedef enum stone_kind {
    STONE_BLOCK,
    STONE_SLAB,
    STONE_WEDGE, // of an arch, and wider towards +Y
    STONE_DRUM,  // fluted. This and the rest are round about Y
    STONE_STUMP, // a drum whose top has snapped off
    STONE_BASE,
    STONE_CAPITAL,
    STONE_KIND_COUNT
} stone_kind;

typedef struct stone_recipe {
    stone_kind kind;
    uint32_t seed, triangles;
    double wear;  // from 0 to 1
    double taper; // of a wedge: the share by which its top is wider than its middle
    dvec3 color;
} stone_recipe;

// The box about the origin that a stone of this kind fills.
dvec3 stone_size(stone_kind kind);

bool generate_stone(const stone_recipe *plan, mesh *target, myr_error *error);
