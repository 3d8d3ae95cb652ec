// Levels of detail for points and lines, which have no borders to keep: what falls in one cell of a grid becomes one
// vertex. In a patch or a cluster, a point is the triangle (a, a, a) and a line is (a, b, b).
#pragma once

#include "pack/grid.h"

// Gives source clusters of points the radius that closes the gaps between them, and rounds their positions to suit it.
bool cells_size_points(build_cluster *const *clusters, size_t count, const mesh_grid *grid, myr_error *error);

// As group_clusters.
bool cells_group(cluster_list *clusters, uint32_t *starts, uint32_t *group_count, myr_error *error);

// Appends clusters with about a quarter of the group's points or lines, and gives their error. Appends none if too few
// would go.
bool cells_merge(build_cluster *const *members, uint32_t count, const mesh_grid *grid, cluster_list *merged,
                 float *lod_error, myr_error *error);
