// Decoding pictures that are already in memory.
#pragma once

#include "base/file.h"
#include "myriad/image.h"

enum { MAX_DEFLATE_RATIO = 1032 };

// PNG, JPEG or WebP, told apart by content. Samples are returned as stored, with no colour management.
bool image_decode(bytes encoded, myr_image *image, myr_error *error);

// Reads the header alone.
bool image_measure(bytes encoded, uint32_t *width, uint32_t *height, myr_error *error);

// Whether image_decode would succeed, found in a fraction of its time. A PNG's checksums are taken at their word.
bool image_check(bytes encoded, myr_error *error);
