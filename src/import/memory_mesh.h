// Models from meshes in the caller's memory.
#pragma once

#include "import/model.h"

// Gives an empty model one empty mesh, placed once, with the material of `surface`.
bool model_of_one_mesh(model *target, const myr_mesh_desc *surface, myr_error *error);

// Fills an empty model with a copy of the mesh, which is not yet finished. The caller frees the model, also on failure.
bool model_from_mesh_desc(model *target, const myr_mesh_desc *desc, uint32_t threads, myr_error *error);
