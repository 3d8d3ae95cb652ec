// A model like a CAD assembly: many small meshes, no two the same.
#pragma once

#include "myriad/myriad.h"

// A GLB file of that many rings of about 400 triangles, which fill a cube and share 200 materials.
bool parts_write(uint32_t count, const char *path, myr_error *error);
