// Pictures of linear radiance.
#pragma once

#include "base/error.h"
#include "base/maths.h"

typedef struct hdr_image {
    uint32_t width, height;
    vec3 *pixels; // rows from the top; release with free
} hdr_image;

// Reads an OpenEXR file, or a Radiance file (Ward, "Real Pixels", 1991), flat or run-length coded.
bool hdr_read(const char *path, hdr_image *image, myr_error *error);

// Keeps a size that is within the limits.
bool hdr_check_size(long width, long height, uint32_t *kept_width, uint32_t *kept_height, myr_error *error);
