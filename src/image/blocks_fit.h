// Choosing the ends and indices of blocks. Several blocks are fitted at once, one to each lane of a vector.
#pragma once

#include "image/blocks_bits.h"

enum { BATCH_BLOCKS = 4 };

typedef struct block_batch {
    uint8_t pixels[BATCH_BLOCKS][BLOCK_PIXELS][4];
} block_batch;

void fit_bc7(const block_batch *batch, uint32_t unused_channels, uint8_t blocks[BATCH_BLOCKS][BC7_BYTES]);

// Red goes to the first half of each block, and green to the second, as in BC5.
void fit_bc4(const block_batch *batch, uint32_t channel, uint8_t blocks[BATCH_BLOCKS][BC7_BYTES]);
