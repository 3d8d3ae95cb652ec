// Adding a mesh's skin and morph data to a model.
#pragma once

#include "import/model.h"

// Tables laid out as in import/deformation.h, with a row for each vertex that the mesh has now.
typedef struct vertex_motion {
    vertex_influences *influences;
    vertex_delta *deltas;
    uint32_t influence_sets, target_count;
    float frames_per_second;
} vertex_motion;

// Gives the mesh its source vertices, one for all that have the same position and rows, and copies their rows to the
// model with the boxes around them. Meshes must be given in order.
bool model_add_deformable(model *target, uint32_t mesh_index, const vertex_motion *motion, myr_error *error);

uint32_t influence_joint(const vertex_influences *sets, uint32_t influence);
float influence_weight(const vertex_influences *sets, uint32_t influence);
