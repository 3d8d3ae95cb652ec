// Test meshes as files.
#pragma once

#include "import/model.h"

// Writes OBJ, or binary PLY or STL, in the scratch folder, with the triangles in no order. Frees the shape.
const char *write_shape(const char *name, mesh shape);
