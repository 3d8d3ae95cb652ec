// The reader of each format. import_model finishes the meshes, puts the path before errors, and frees `result` on
// failure.
#pragma once

#include "import/model.h"

typedef struct reader_input {
    const char *path;
    bytes file;
    const myr_load_desc *desc;
    bool is_mapped; // `file` comes from `descriptor`, so its pages can be dropped and read again
    int descriptor;
    struct references *others; // import_bytes sets this for the reader
} reader_input;

typedef bool reader_function(const reader_input *input, model *result, myr_error *error);

reader_function read_gltf, read_ply, read_stl, read_obj, read_with_assimp;
