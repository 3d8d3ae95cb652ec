// Giving a mesh frames of vertex animation.
#pragma once

#include "import/model.h"
#include "myriad/animation.h"

// Fails if so many vertices, counted once for each frame, are past the limit.
bool check_animated_vertices(double count, myr_error *error);

// One of the frames replaces the mesh's positions and normals. Its origin must be zero, and meshes must be given in
// order. The mesh may be finished before or after. Widens `bounds`, unless it is NULL, to hold every frame.
bool model_add_frames(model *target, uint32_t mesh_index, const myr_vertex_animation_desc *frames, box *bounds,
                      myr_error *error);
