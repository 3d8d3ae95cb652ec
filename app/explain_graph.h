// The parts of the anatomy page that show the frame graph.
#pragma once

#include "myriad/render.h"

#include <stdio.h>

// A bar of the stages' shares of the time, with a legend.
void put_stage_times(FILE *page, const myr_frame_anatomy *anatomy);

// Passes are rows and targets are columns, each with a line for as long as it is in use.
void put_graph(FILE *page, const myr_frame_anatomy *anatomy);

void put_pass_table(FILE *page, const myr_frame_anatomy *anatomy);
void put_target_table(FILE *page, const myr_frame_anatomy *anatomy);
