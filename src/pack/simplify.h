// Simplifying a group, usually to half of its triangles, and saying how much that changes it.
#pragma once

#include "pack/grid.h"
#include "pack/patch.h"

typedef struct simplifier simplifier;

simplifier *simplifier_create(myr_error *error);
void simplifier_destroy(simplifier *work);

// Merges and simplifies at most GROUP_CLUSTERS clusters, leaving their flagged positions where they are. Returns a
// patch that lasts until the next call, and its distance from the source; or NULL if too few triangles would go.
const patch *simplify_clusters(simplifier *work, build_cluster *const *clusters, uint32_t count, const mesh_grid *grid,
                               float *lod_error);
