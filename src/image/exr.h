// OpenEXR files. Errors name the file.
#pragma once

#include "base/file.h"
#include "image/hdr.h"

bool is_exr(bytes file);

// Decodes the display window of the first part, for hdr_read, which frees the pixels on failure. What has no data, is
// negative or is not a number becomes 0.
bool exr_decode(bytes file, hdr_image *image, myr_error *error);

// Writes rows of RGBA half floats from the top, whole or not at all. Colour is already multiplied by alpha. `threads`
// compress it; 0 uses every core.
bool exr_write(const char *path, uint32_t width, uint32_t height, const uint16_t *halves, uint32_t threads,
               myr_error *error);
