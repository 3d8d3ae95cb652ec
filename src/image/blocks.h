// Textures in blocks of 4x4 pixels, as GPUs sample them, with all their mipmap levels.
#pragma once

#include "base/error.h"
#include "myriad/image.h"

// Packs store these numbers.
typedef enum block_format {
    BLOCKS_COLOR,  // BC7: sRGB with alpha. Levels are averaged in linear light.
    BLOCKS_DATA,   // BC7: four independent channels
    BLOCKS_NORMAL, // BC5: x and y of a unit normal. A BC4 chain of half the size follows, with the normals' spread.
    BLOCKS_RED,    // BC4: the red channel alone
    BLOCK_FORMAT_COUNT
} block_format;

typedef struct block_desc {
    block_format format;
    // These two are for BLOCKS_COLOR. With `transparent`, alpha weighs the colours, and clear pixels lose theirs.
    // With a cutoff above 0, the share of pixels whose alpha reaches it is kept down to levels of 4x4.
    bool transparent;
    float alpha_cutoff;
    // Bit i: nothing reads channel i (red is 0, alpha 3), so its precision goes to the others. For BC7.
    uint32_t unused_channels;
    uint32_t threads; // 0 for every core; the result does not depend on it
} block_desc;

// Levels halve, rounding down, until 1x1.
uint32_t blocks_level_count(uint32_t width, uint32_t height);

// The bytes of all levels. Any bytes of this size are safe to decode and to upload.
size_t blocks_size(block_format format, uint32_t width, uint32_t height);

// Writes blocks_size() bytes: the levels one after another, largest first. The image may have any size from 1x1.
bool blocks_encode(const myr_image *image, const block_desc *desc, uint8_t *blocks, myr_error *error);

// Decodes one level of the given size to four bytes a pixel, and returns the end of its blocks. Channels that the
// format lacks read as on a GPU: 0 for colours and 255 for alpha.
const uint8_t *blocks_decode_level(block_format format, const uint8_t *blocks, const myr_image *level);
