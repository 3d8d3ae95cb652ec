// Skins and morph targets on the host. `row` is a source vertex of the mesh.
#pragma once

#include "import/animation.h"

// `weights` has one for each of the mesh's targets.
void morph_vertex(const animation *tables, const deformable_mesh *shape, size_t row, const float *weights,
                  dvec3 *position, dvec3 *normal);

// From the bind pose to the model. The deformer must have joints.
myr_transform blend_joints(const animation *tables, const deformable_mesh *shape, size_t row, const deformer *placed,
                           const node_pose *nodes);
