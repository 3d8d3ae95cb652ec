// Single BC7 and BC4 blocks: their fields, their bits and their pixels.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { BLOCK_SIDE = 4, BLOCK_PIXELS = 16, BC7_BYTES = 16, BC4_BYTES = 8, BC7_PARTITION_COUNT = 64 };

// Bit i says which of two subsets pixel i belongs to.
static const uint16_t bc7_partitions[BC7_PARTITION_COUNT] = {
    0xcccc, 0x8888, 0xeeee, 0xecc8, 0xc880, 0xfeec, 0xfec8, 0xec80, 0xc800, 0xffec, 0xfe80, 0xe800, 0xffe8,
    0xff00, 0xfff0, 0xf000, 0xf710, 0x008e, 0x7100, 0x08ce, 0x008c, 0x7310, 0x3100, 0x8cce, 0x088c, 0x3110,
    0x6666, 0x366c, 0x17e8, 0x0ff0, 0x718e, 0x399c, 0xaaaa, 0xf0f0, 0x5a5a, 0x33cc, 0x3c3c, 0x55aa, 0x9696,
    0xa55a, 0x73ce, 0x13c8, 0x324c, 0x3bdc, 0x6996, 0xc33c, 0x9966, 0x0660, 0x0272, 0x04e4, 0x4e40, 0x2720,
    0xc936, 0x936c, 0x39c6, 0x639c, 0x9336, 0x9cc6, 0x817e, 0xe718, 0xccf0, 0x0fcc, 0x7744, 0xee22};

// A block of mode 1 (two lines through RGB), 4 or 5 (a line through three channels, with the fourth apart) or 6 (one
// line through RGBA). Mode 4 always gives its finer indices to the line.
typedef struct bc7_block {
    uint32_t mode, partition;
    uint32_t rotation;     // 1 to 3: that channel, counting red as 1, changes places with alpha
    uint8_t ends[2][2][4]; // by subset, end and channel, widened to eight bits
    uint64_t indices[2];   // along the line, and for the channel that is apart: the pixels' bits from the lowest up
} bc7_block;

void bc7_write(const bc7_block *block, uint8_t bytes[BC7_BYTES]);

// Modes that Myriad does not write give zeros.
void bc7_decode(const uint8_t bytes[BC7_BYTES], uint8_t pixels[BLOCK_PIXELS][4]);

// The mode 5 block that gives exactly this colour.
bc7_block bc7_solid(const uint8_t color[4]);

// `steps` has three bits for each pixel: sevenths of the way from `from` to `to`.
void bc4_write(uint8_t from, uint8_t to, uint64_t steps, uint8_t bytes[BC4_BYTES]);
void bc4_decode(const uint8_t bytes[BC4_BYTES], uint32_t channel, uint8_t pixels[BLOCK_PIXELS][4]);
