// Pictures in host memory.
#pragma once

#include "myriad/core.h"

typedef struct myr_image {
    uint32_t width, height;
    uint8_t *pixels; // rows from the top; sRGB red, green and blue, then alpha, not premultiplied
} myr_image;

// Reads a PNG, JPEG or WebP file. Release the result with myr_image_free.
MYR_API bool myr_image_read(const char *path, myr_image *image, myr_error *error);

// Writes PNG or JPEG, by the extension of `path`. The file appears whole or not at all.
MYR_API bool myr_image_write(const myr_image *image, const char *path, myr_error *error);

// The bytes of the file that myr_image_write would make under this name. Release `*data` with free().
MYR_API bool myr_image_encode(const myr_image *image, const char *name, uint8_t **data, size_t *size, myr_error *error);

// Whether myr_image_write knows the extension of `path`.
MYR_API bool myr_image_can_write(const char *path);

MYR_API void myr_image_free(myr_image *image);
