// Adding a mesh's skin and morph data to a model.
#pragma once

#include "import/model.h"

// Tables laid out as in import/deformation.h, with a row for each source vertex of the mesh or, if it has none
// yet, for each vertex.
typedef struct vertex_motion {
    vertex_influences *influences;
    vertex_delta *deltas;
    uint32_t influence_sets, target_count;
    float frames_per_second;
    uint32_t row_count; // read only if the mesh has source vertices
} vertex_motion;

// Gives the vertices rising source vertices.
bool mesh_count_source_vertices(mesh *target, uint32_t first, myr_error *error);

// Gives the mesh its final source vertices, one for all that have the same position and rows, and copies their rows to
// the model with the boxes around them. Meshes must be given in order.
bool model_add_deformable(model *target, uint32_t mesh_index, const vertex_motion *motion, myr_error *error);

// Where the deformer's placement shows each vertex of its mesh in the default pose, less the placement's translation.
// `nodes` is that pose.
void pose_vertices(const model *source, const deformer *placed, const node_pose *nodes, vec3 *positions);

uint32_t influence_joint(const vertex_influences *sets, uint32_t influence);
float influence_weight(const vertex_influences *sets, uint32_t influence);
