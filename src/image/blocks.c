#include "image/blocks.h"

#include "base/jobs.h"
#include "base/maths.h"
#include "image/blocks_fit.h"
#include "image/mipmaps.h"

#include <string.h>

enum { BLOCK_ROWS_PER_JOB = 8, BATCH_WIDTH = BATCH_BLOCKS * BLOCK_SIDE };

static size_t block_bytes(block_format format)
{
    return format == BLOCKS_RED ? BC4_BYTES : BC7_BYTES;
}

static size_t level_size(block_format format, uint32_t width, uint32_t height)
{
    return (size_t)DIVIDE_UP(width, BLOCK_SIDE) * DIVIDE_UP(height, BLOCK_SIDE) * block_bytes(format);
}

uint32_t blocks_level_count(uint32_t width, uint32_t height)
{
    return 32 - __builtin_clz(width | height | 1);
}

static size_t chain_size(block_format format, uint32_t width, uint32_t height)
{
    size_t size = 0;
    for (uint32_t i = 0; i < blocks_level_count(width, height); i++)
        size += level_size(format, MAX(width >> i, 1), MAX(height >> i, 1));
    return size;
}

size_t blocks_size(block_format format, uint32_t width, uint32_t height)
{
    return chain_size(format, width, height) +
           (format == BLOCKS_NORMAL ? chain_size(BLOCKS_RED, width / 2, height / 2) : 0);
}

typedef struct level_job {
    const myr_image *level;
    block_format format;
    uint32_t unused_channels;
    uint8_t *blocks;
} level_job;

// Past the edge, the last row and column repeat.
static void gather_batch(const myr_image *level, size_t x, size_t y, block_batch *batch)
{
    for (size_t row = 0; row < BLOCK_SIDE; row++) {
        const uint8_t *source = level->pixels + MIN(y + row, level->height - 1) * level->width * 4;
        uint8_t *target = (uint8_t *)batch->rows[row];
        if (x + BATCH_WIDTH <= level->width)
            memcpy(target, source + x * 4, sizeof batch->rows[row]);
        else
            for (size_t column = 0; column < BATCH_WIDTH; column++)
                memcpy(target + column * 4, source + MIN(x + column, level->width - 1) * 4, 4);
    }
}

static void encode_batch(const level_job *job, const block_batch *batch, uint8_t *blocks)
{
    if (job->format == BLOCKS_COLOR || job->format == BLOCKS_DATA)
        fit_bc7(batch, job->unused_channels, blocks);
    else
        fit_bc4(batch, 0, blocks, block_bytes(job->format));
    if (job->format == BLOCKS_NORMAL)
        fit_bc4(batch, 1, blocks + BC4_BYTES, block_bytes(job->format));
}

static bool encode_rows(void *context, size_t index, uint32_t worker, myr_error *error)
{
    (void)worker, (void)error;
    const level_job *job = context;
    uint32_t columns = DIVIDE_UP(job->level->width, BLOCK_SIDE), rows = DIVIDE_UP(job->level->height, BLOCK_SIDE);
    size_t size = block_bytes(job->format);
    block_batch batches[2];
    uint8_t blocks[BATCH_BLOCKS * BC7_BYTES];
    for (size_t row = index * BLOCK_ROWS_PER_JOB; row < MIN((index + 1) * BLOCK_ROWS_PER_JOB, rows); row++)
        for (size_t column = 0; column < columns; column += BATCH_BLOCKS) {
            block_batch *batch = &batches[column / BATCH_BLOCKS % 2];
            gather_batch(job->level, column * BLOCK_SIDE, row * BLOCK_SIDE, batch);
            // Atlases have wide plain areas.
            if (column == 0 || memcmp((const uint8_t *)batches, (const uint8_t *)(batches + 1), sizeof *batch) != 0)
                encode_batch(job, batch, blocks);
            memcpy(job->blocks + (row * columns + column) * size, blocks, MIN(BATCH_BLOCKS, columns - column) * size);
        }
    return true;
}

// Moves the job's blocks on to the end of the chain.
static bool encode_levels(level_job *job, const mipmaps *chain, uint32_t threads, myr_error *error)
{
    for (uint32_t i = 0; i < chain->count; i++) {
        job->level = &chain->levels[i];
        if (!parallel_for(threads, DIVIDE_UP(job->level->height, BLOCK_SIDE * BLOCK_ROWS_PER_JOB), encode_rows, job,
                          error))
            return false;
        job->blocks += level_size(job->format, job->level->width, job->level->height);
    }
    return true;
}

bool blocks_encode(const myr_image *image, const block_desc *desc, uint8_t *blocks, myr_error *error)
{
    mipmaps chain;
    if (!mipmaps_make_borrowing(image, desc, &chain, error))
        return false;
    level_job job = {.format = desc->format, .unused_channels = desc->unused_channels};
    job.blocks = blocks;
    bool encoded = encode_levels(&job, &chain, desc->threads, error);
    if (encoded && desc->format == BLOCKS_NORMAL) {
        mipmaps spread;
        job.format = BLOCKS_RED;
        encoded = mipmaps_of_spread(&chain, &spread, error) && encode_levels(&job, &spread, desc->threads, error);
        mipmaps_free(&spread);
    }
    mipmaps_free(&chain);
    return encoded;
}

static void decode_block(block_format format, const uint8_t *block, uint8_t pixels[BLOCK_PIXELS][4])
{
    if (format == BLOCKS_COLOR || format == BLOCKS_DATA) {
        bc7_decode(block, pixels);
        return;
    }
    for (uint32_t i = 0; i < BLOCK_PIXELS; i++)
        memcpy(pixels[i], (uint8_t[]){0, 0, 0, 255}, 4);
    bc4_decode(block, 0, pixels);
    if (format == BLOCKS_NORMAL)
        bc4_decode(block + BC4_BYTES, 1, pixels);
}

const uint8_t *blocks_decode_level(block_format format, const uint8_t *blocks, const myr_image *level)
{
    uint8_t pixels[BLOCK_PIXELS][4];
    size_t size = block_bytes(format);
    for (size_t y = 0; y < level->height; y += BLOCK_SIDE)
        for (size_t x = 0; x < level->width; x += BLOCK_SIDE, blocks += size) {
            if (x == 0 || memcmp(blocks, blocks - size, size) != 0)
                decode_block(format, blocks, pixels);
            for (size_t row = 0; row < MIN(BLOCK_SIDE, level->height - y); row++) {
                uint8_t *target = level->pixels + ((y + row) * level->width + x) * 4;
                if (x + BLOCK_SIDE <= level->width)
                    memcpy(target, pixels + row * BLOCK_SIDE, sizeof(uint8_t[BLOCK_SIDE][4]));
                else
                    memcpy(target, pixels + row * BLOCK_SIDE, (level->width - x) * 4);
            }
        }
    return blocks;
}
