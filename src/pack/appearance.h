// Estimating what a collapse does to a surface's shape and shading, and carrying its attributes through it.
//
// A wedge whose chart or crease does not reach the target moves there with its attributes unchanged. So a triangle
// never mixes charts or materials: at worst its texture slides, and that counts as error.
#pragma once

#include "pack/quadric.h"
#include "pack/surface.h"

enum { MAX_ATTRIBUTE_BLOCKS = 4 }; // normal, texture coordinates, colour, motion
enum { FACET_WEDGES = 3 };

typedef struct appearance {
    quadric shapes[GROUP_VERTICES];   // of positions
    quadric shadings[GROUP_VERTICES]; // of wedges, as are the rest
    // Blocks of four weighted attributes, `block_count` to a wedge.
    lanes values[MAX_ATTRIBUTE_BLOCKS * GROUP_VERTICES];
    slopes slopes[MAX_ATTRIBUTE_BLOCKS * GROUP_VERTICES];
    uint32_t block_count;
    float shading_cap;               // the most that shading counts, as a share of a collapse's length; both squared
    uint16_t charts[GROUP_VERTICES]; // equal for wedges of a position that differ at most in their normals
    uint16_t first_wedge[GROUP_VERTICES], next_wedge[GROUP_VERTICES]; // a list for each position
} appearance;

// Also marks the surface's borders. `attributes` has CLUSTER_HAS_ flags.
void appearance_load(appearance *look, surface *shape, const patch *source, uint32_t attributes);

// The mean squared distance of `target` from the planes that the fan's hub stands for.
static inline float appearance_shape_error(const appearance *look, lanes step, uint32_t hub)
{
    return quadric_value(&look->shapes[hub], step) / look->shapes[hub].weight;
}

// Whether the position has many normals and no other attributes, as where faces are flat. Its shading then takes long
// to judge, and says little about which way it should go that its shape does not.
static inline bool appearance_is_faceted(const appearance *look, uint32_t position)
{
    uint32_t wedge = look->first_wedge[position];
    for (int i = 1; i < FACET_WEDGES && wedge != NO_LINK; i++)
        wedge = look->next_wedge[wedge];
    return wedge != NO_LINK && look->block_count == 1;
}

// The change in shading as a squared distance: an attribute's error times the size of the area that has it.
float appearance_shading_error(const appearance *look, const surface *shape, const fan *around, uint32_t target);

// Call it before surface_collapse.
void appearance_collapse(appearance *look, surface *shape, const fan *around, uint32_t target);
