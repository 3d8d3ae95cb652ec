// The connected parts of a patch, and their sizes.
#pragma once

#include "pack/patch.h"

typedef struct part {
    vec3 center;
    float area;   // in square grid steps, which keeps it in range at any scale
    float radius; // of its farthest vertex
    uint16_t triangle_count, position_count;
    bool held; // by a flagged position
} part;

// A part is filed under its first vertex. The other entries have no triangles.
typedef struct part_table {
    uint16_t labels[GROUP_VERTICES];
    part parts[GROUP_VERTICES];
    float area;
} part_table;

// Fills only the labels. Returns the number of parts.
uint32_t label_parts(const patch *source, part_table *table);

// Fills the rest.
void measure_parts(const patch *source, float grid_step, part_table *table);
