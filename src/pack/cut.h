// Reading a mesh's surface on the host, at one level of detail.
#pragma once

#include "pack/pack.h"

// False stops the walk.
typedef bool cluster_visitor(void *context, const cluster *member, myr_error *error);

// Set the first three fields and zero the rest. It keeps the page that it last read.
typedef struct cut_walker {
    cluster_visitor *visit;
    void *context;
    uint32_t reads_left; // of pages; a walk that needs more stops
    const pack *source;
    uint32_t page_index;
    cluster *page;
} cut_walker;

// Visits the coarsest clusters that make up the mesh to within `tolerance`, in its units. False if a page is damaged or
// the walk was stopped.
bool walk_cut(cut_walker *walker, const pack *source, uint32_t mesh_index, double tolerance, myr_error *error);
void cut_walker_free(cut_walker *walker);

// A word for each triangle, with its vertices' numbers in the low three bytes.
static inline const uint32_t *cluster_corners(const cluster *member)
{
    return (const uint32_t *)member + member->data_offset;
}

static inline const vec3 *cluster_positions(const cluster *member)
{
    return (const vec3 *)(cluster_corners(member) + CLUSTER_TRIANGLES(member->counts));
}
