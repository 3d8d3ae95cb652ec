// Encoding PNG files in memory.
#pragma once

#include "base/error.h"
#include "myriad/image.h"

// The bytes do not depend on `threads`, of which 0 means every core. Release `*data` with free().
bool png_encode(const myr_image *image, uint32_t threads, uint8_t **data, size_t *size, myr_error *error);

bool image_is_opaque(const myr_image *image);
