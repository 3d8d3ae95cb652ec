// Gathering what the graphs of a frame did.
#pragma once

#include "graph/graph.h"
#include "myriad/render.h"

void anatomy_clear(myr_frame_anatomy *anatomy);

// Adds a graph that has run.
void anatomy_add(myr_frame_anatomy *anatomy, const graph *frame);

// Takes the passes' times, and sums their memory.
void anatomy_finish(myr_frame_anatomy *anatomy, const myr_frame_stats *stats);
