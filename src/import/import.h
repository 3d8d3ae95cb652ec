// Reading a model file of any format.
#pragma once

#include "import/reader.h"

// Picks a reader by extension, then finishes every mesh. The result has at least one placed triangle, line or point,
// finite numbers, normals for triangles, and indices that are all in range. Errors name `path`. On failure `result` is
// empty. Warnings are left in `result` for the caller to report.
bool import_model(const char *path, const myr_load_desc *desc, model *result, myr_error *error);

// The same for a file that is already in memory.
bool import_bytes(const reader_input *input, model *result, myr_error *error);

// Makes a mesh fit for the builder: checks positions and indices, welds it if it has no indices, and makes missing
// normals, keeping hard edges.
bool mesh_finish(mesh *target, uint32_t threads, myr_error *error);
