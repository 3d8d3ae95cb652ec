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

// The mean squared distance of each step's end from the planes that the hub stands for.
ALWAYS_INLINE wide appearance_shape_errors(const appearance *look, wide3 steps, uint32_t hub)
{
    return quadric_values(&look->shapes[hub], steps) * wide_all(1 / quadric_weight(&look->shapes[hub]));
}

static inline bool appearance_has_one_wedge(const appearance *look, uint32_t position)
{
    return look->next_wedge[look->first_wedge[position]] == NO_LINK;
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

// The same for a hub with one wedge, which would merge with each of `wedges`.
ALWAYS_INLINE wide appearance_shading_errors(const appearance *look, wide3 steps, uint32_t hub, wide_rows wedges)
{
    uint32_t from = look->first_wedge[hub], stride = look->block_count;
    wide sum = quadric_values(&look->shadings[from], steps);
    float weight = quadric_weight(&look->shadings[from]);
    for (uint32_t block = 0; block < stride; block++) {
        const slopes *form = &look->slopes[from * stride + block];
        const float *own = (const float *)&look->values[from * stride + block];
        wide values[4];
        wide_gather(look->values + block, wedges, stride, values);
        UNROLL for (int i = 0; i < 3; i++) sum += slopes_values(form, i, weight, steps, values[i] - wide_all(own[i]));
        if (block > 0) // a normal has only three
            sum += slopes_values(form, 3, weight, steps, values[3] - wide_all(own[3]));
    }
    return sum;
}

// Call it before surface_collapse.
void appearance_collapse(appearance *look, surface *shape, const fan *around, uint32_t target);
