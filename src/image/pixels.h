// The pixels of an image, which have four bytes each.
#pragma once

#include "myriad/image.h"

static inline size_t pixel_count(const myr_image *image)
{
    return (size_t)image->width * image->height;
}
