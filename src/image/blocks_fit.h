// Choosing the ends and indices of blocks. Several blocks are fitted at once, one to each lane of a vector.
#pragma once

#include "base/wide.h"
#include "image/blocks_bits.h"

enum { BATCH_BLOCKS = WIDE_LANES };

typedef struct block_batch {
    lanes rows[BLOCK_SIDE][BATCH_BLOCKS]; // the bytes of four pixels each
} block_batch;

void fit_bc7(const block_batch *batch, uint32_t unused_channels, uint8_t *blocks);

// Each block is `stride` bytes after the last, which leaves room for BC5's other channel.
void fit_bc4(const block_batch *batch, uint32_t channel, uint8_t *blocks, size_t stride);
