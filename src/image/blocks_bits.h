// Single BC7 and BC4 blocks: their fields, their bits and their pixels.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { BLOCK_SIDE = 4, BLOCK_PIXELS = 16, BC7_BYTES = 16, BC4_BYTES = 8, BC7_PARTITION_COUNT = 64 };

// Bit i says which of two subsets pixel i belongs to.
extern const uint16_t bc7_partitions[BC7_PARTITION_COUNT];

// A block of mode 1 (two lines through RGB), 4 or 5 (a line through three channels, with the fourth apart) or 6 (one
// line through RGBA). Mode 4 always gives its finer indices to the line.
typedef struct bc7_block {
    uint32_t mode, partition;
    uint32_t rotation;                // 1 to 3: that channel, counting red as 1, changes places with alpha
    uint8_t ends[2][2][4];            // by subset, end and channel, widened to eight bits
    uint8_t indices[2][BLOCK_PIXELS]; // along the line, and for the channel that is apart
} bc7_block;

void bc7_write(bc7_block block, uint8_t bytes[BC7_BYTES]);

// Modes that Myriad does not write give zeros.
void bc7_decode(const uint8_t bytes[BC7_BYTES], uint8_t pixels[BLOCK_PIXELS][4]);

// The mode 5 block that gives exactly this colour.
bc7_block bc7_solid(const uint8_t color[4]);

// `steps` are sevenths of the way from `from` to `to`.
void bc4_write(uint8_t from, uint8_t to, const uint8_t steps[BLOCK_PIXELS], uint8_t bytes[BC4_BYTES]);
void bc4_decode(const uint8_t bytes[BC4_BYTES], uint32_t channel, uint8_t pixels[BLOCK_PIXELS][4]);
