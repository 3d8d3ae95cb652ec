// Simplifying flakes: leaves, grit and other loose parts that have too few triangles to lose any by collapses.
//
// Neighbours merge. One of the two stays, with their joint area, centre and colour. No flake of a cloud is seen by
// itself, so the error is the root mean square of how far the surface moves.
#pragma once

#include "pack/connected.h"

enum { MAX_FLAKES = GROUP_VERTICES / 3, NO_FLAKE = 0xffff };

// Lengths are in grid steps.
typedef struct flake {
    vec3 center, normal;
    vec4 color;           // as squares
    float area, own_area; // that it stands for, and of the triangles that it keeps when changed
    float radius;         // of those triangles
    float squared_error;
    float cost; // squared, of merging with `partner`
    uint32_t material;
    uint16_t partner, label, triangle_count; // no triangles once it is merged into another
    uint16_t searched_at, changed_at;        // in merges so far, from 1
    uint16_t largest;                        // triangle
    bool is_quad, changed;                   // a quad keeps only its largest triangle when changed
} flake;

typedef struct thinning {
    const patch *source;
    float grid_step;
    bool has_many_parts; // if not, the table has only labels
    part_table table;
    flake flakes[MAX_FLAKES];
    float centers[3][MAX_FLAKES];     // theirs again, for searching; infinite where there is none
    uint16_t numbers[GROUP_VERTICES]; // by label: a flake, or NO_FLAKE
    uint32_t count, triangle_count;
    uint16_t merges;
} thinning;

// Finds none if they are only a few specks beside a surface, or in a deformable mesh.
void thinning_load(thinning *work, const patch *source, float grid_step);

static inline bool thinning_has_triangle(const thinning *work, uint32_t triangle)
{
    return work->numbers[work->table.labels[work->source->indices[3 * triangle]]] != NO_FLAKE;
}

// Stops at `triangle_count` or before passing `error_limit`. Returns the error.
float thin_flakes(thinning *work, uint32_t triangle_count, float error_limit);

void thinning_extract(const thinning *work, patch *result);
