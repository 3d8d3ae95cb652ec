// For readers whose meshes come in parts, one for each material.
#pragma once

#include "import/model.h"

// Moves the parts, which are of one kind and have no origin, into the empty `whole`, so that the borders between them
// stay free of cracks. Attributes that only some have are filled in for the others. On failure the caller frees all of
// them.
bool mesh_merge(mesh *parts, size_t count, uint32_t threads, mesh *whole, myr_error *error);

// A second set of coordinates that no texture uses would cost memory, and its seams would hinder simplification.
bool material_uses_uv_set(const material *surface, uint32_t set);
