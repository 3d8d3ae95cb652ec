// The smaller levels of a texture, with four bytes a pixel.
#pragma once

#include "image/blocks.h"

enum { MAX_MIPMAP_LEVELS = 32 };

// The levels lie one after another in one allocation, except that the first may be borrowed.
typedef struct mipmaps {
    myr_image levels[MAX_MIPMAP_LEVELS];
    uint32_t count;
    uint8_t *allocation;
} mipmaps;

// Leaves the pixels zero.
bool mipmaps_allocate(uint32_t width, uint32_t height, mipmaps *chain, myr_error *error);

// Filters as `desc` says. Normals come out with unit length, and with their spread in alpha: sqrt(1 - length) of the
// mean of the normals that a pixel covers.
bool mipmaps_make(const myr_image *image, const block_desc *desc, mipmaps *chain, myr_error *error);

// The same, but where the first level would be a copy of the image, it is the image.
bool mipmaps_make_borrowing(const myr_image *image, const block_desc *desc, mipmaps *chain, myr_error *error);

// From the levels of a normal map, a chain of half the size with the spread in red.
bool mipmaps_of_spread(const mipmaps *normals, mipmaps *spread, myr_error *error);

void mipmaps_free(mipmaps *chain);
