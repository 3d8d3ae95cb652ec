// Measuring how far a collapse would take the surface from the source.
//
// Following every source point through every level would cost n log n. Instead each triangle enters a level with a few
// witnesses, source points far from it. Those and the vertices that go are kept on the triangles nearest them.
#pragma once

#include "pack/surface.h"

enum { MAX_SAMPLES = GROUP_VERTICES + WITNESS_POINTS * GROUP_TRIANGLES + 1 };

typedef struct witness_candidate {
    uint32_t sample;
    float weight, squared_gap; // to the nearest witness so far
} witness_candidate;

// Lengths are in the surface's units.
typedef struct deviation {
    lanes samples[MAX_SAMPLES]; // the positions, then the witnesses
    float squared_distances[MAX_SAMPLES];
    uint16_t first_sample[GROUP_TRIANGLES], next_sample[MAX_SAMPLES]; // a list for each triangle
    float overhangs[GROUP_TRIANGLES];
    // What the last measurement found: the samples that move, their matches, and the triangles that those name.
    uint16_t moved[MAX_SAMPLES + WIDE_LANES], triangles[MAX_FAN];
    int32_t matches[MAX_SAMPLES + WIDE_LANES];
    uint32_t move_count;
    float margin;
    uint32_t witness_points; // to keep for each triangle
    float overhang;
    witness_candidate candidates[MAX_SAMPLES]; // too large for the stack
} deviation;

void deviation_load(deviation *tracked, const surface *shape, const patch *source, uint32_t level);

// The distance, either way, between the source and the triangles that the collapse would change. One under `enough`
// may be understated, and one from `too_far` on may be given as infinite.
float deviation_measure(deviation *tracked, surface *shape, const fan *around, uint32_t target, float enough,
                        float too_far);

// Takes on the collapse that was last measured.
void deviation_collapse(deviation *tracked, const fan *around);

// Moves the hub to a grid point that is nearer the middle of the source, if that lowers the distance and the move is
// within `limit`.
bool deviation_center(deviation *tracked, surface *shape, const fan *around, float grid_step, float limit);

void deviation_witness(deviation *tracked, const surface *shape, uint32_t triangle, witness *found);
