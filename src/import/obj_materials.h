// The materials of an OBJ file, from the MTL files that it names.
#pragma once

#include "import/references.h"
#include "import/text.h"

// A usemtl line.
typedef struct material_use {
    text name;
    uint32_t material;
} material_use;

// Adds the materials that are used to the model, and sets each use's `material`: 0 for one that no library defines.
// `libraries` are what follows each mtllib.
bool obj_load_materials(references *others, const text *libraries, size_t library_count, material_use *uses,
                        size_t use_count, myr_error *error);
