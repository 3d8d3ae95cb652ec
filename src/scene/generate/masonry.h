// Ruins are many placements of a few stones. They are laid first, and only the stones that were used are then made.
#pragma once

#include "scene/generate/stone.h"

enum { MAX_STONES = 200000, MAX_COURSES = 1000 };

typedef struct masonry {
    const recipe *plan;
    const ruin_recipe *ruin;
    model *target;
    myr_error *error;
    bool failed; // nothing more is laid
    uint32_t random;
    double taper; // of its wedges
} masonry;

typedef struct stone_pose {
    dvec3 center, size;
    double roll, yaw; // radians about Z, and then about Y
} stone_pose;

// Fails if the ruin is too large for its stones.
masonry start_masonry(const recipe *plan, model *target, myr_error *error);
bool finish_masonry(masonry *work, uint32_t threads);

// A little askew, by the ruin's decay.
void lay_stone(masonry *work, stone_kind kind, stone_pose pose);

// Hangs a clump of leaves on the stone's faces along Z, if ivy grows there.
void grow_ivy(masonry *work, stone_pose pose);

// The height that still stands, at a share of the way from one end to the other.
double standing_height(const masonry *work, double along);

// Where a stone of about `length` that starts at `from` ends, so that the last one ends at `to`.
double next_joint(masonry *work, double from, double to, double length);
