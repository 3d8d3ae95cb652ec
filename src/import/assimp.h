// What the parts of the assimp reader share.
#pragma once

#include "import/reader.h"

#include <assimp/scene.h>

// assimp_files.c: imports through Myriad's own file access, which records dependencies and opens only regular files.
// Release the result with aiReleaseImport. Assimp keeps its last error in a global, so one process may run only one.
const struct aiScene *assimp_import(const reader_input *input, myr_error *error);

// assimp_material.c: adds all of the scene's materials, in order.
bool assimp_add_materials(const reader_input *input, const struct aiScene *scene, model *result, myr_error *error);

// The formats for 3D printing have +Z up and sRGB colours, which assimp passes on as they are.
static inline bool is_print_format(const char *path)
{
    return path_has_extension(path, ".3mf") || path_has_extension(path, ".amf");
}
