#include "image/exr_zip.h"

#include "base/memory.h"
#include "image/deflate.h"

typedef struct zip_scratch {
    deflater packer;
    uint8_t differences[];
} zip_scratch;

// A row holds one channel after another. The two bytes of each value go to `low` and `high`, `spacing` after the last.
static inline void separate_channels(const uint16_t *halves, size_t width, size_t rows, uint8_t *restrict low,
                                     uint8_t *restrict high, size_t spacing)
{
    for (size_t row = 0; row < rows; row++)
        for (size_t channel = 0; channel < 4; channel++)
            for (size_t x = 0; x < width; x++) {
                uint16_t value = halves[(row * width + x) * 4 + 3 - channel];
                size_t at = ((row * 4 + channel) * width + x) * spacing;
                low[at] = (uint8_t)value;
                high[at] = (uint8_t)(value >> 8);
            }
}

static void take_differences(const uint8_t *restrict values, size_t size, uint8_t *restrict differences)
{
    differences[0] = values[0];
    for (size_t i = 1; i < size; i++)
        differences[i] = (uint8_t)(values[i] - values[i - 1] + 128);
}

bool exr_zip_rows(const uint16_t *halves, size_t width, size_t rows, exr_zip_chunk *chunk, myr_error *error)
{
    size_t size = width * rows * 4 * sizeof *halves;
    zip_scratch *scratch;
    if (!ALLOCATE(chunk->data, size, error) || !(scratch = allocate(1, sizeof *scratch + size, error)))
        return false;
    separate_channels(halves, width, rows, chunk->data, chunk->data + size / 2, 1);
    take_differences(chunk->data, size, scratch->differences);
    chunk->size = deflate_bytes(&scratch->packer, scratch->differences, size, DEFLATE_ZLIB, chunk->data, size - 1);
    if (chunk->size == 0) { // readers take a chunk that has not shrunk to be plain values
        chunk->size = size;
        separate_channels(halves, width, rows, chunk->data, chunk->data + 1, 2);
    }
    free(scratch);
    return true;
}
