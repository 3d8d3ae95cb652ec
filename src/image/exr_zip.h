// The data of an OpenEXR chunk in ZIP compression, which the library would take several times as long to make.
#pragma once

#include "base/error.h"

typedef struct exr_zip_chunk {
    uint8_t *data; // release it with free()
    size_t size;
} exr_zip_chunk;

// From rows of RGBA half floats, for a file whose channels are A, B, G and R.
bool exr_zip_rows(const uint16_t *halves, size_t width, size_t rows, exr_zip_chunk *chunk, myr_error *error);
