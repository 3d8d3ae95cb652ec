// Pictures to PNG and JPEG files.
#pragma once

#include "base/error.h"
#include "myriad/image.h"

// myr_image_write on at most `threads`, of which 0 means every core.
bool image_write(const myr_image *image, const char *path, uint32_t threads, myr_error *error);
