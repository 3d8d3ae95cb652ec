#include "image/blocks_bits.h"

#include <string.h>

const uint16_t bc7_partitions[BC7_PARTITION_COUNT] = {
    0xcccc, 0x8888, 0xeeee, 0xecc8, 0xc880, 0xfeec, 0xfec8, 0xec80, 0xc800, 0xffec, 0xfe80, 0xe800, 0xffe8,
    0xff00, 0xfff0, 0xf000, 0xf710, 0x008e, 0x7100, 0x08ce, 0x008c, 0x7310, 0x3100, 0x8cce, 0x088c, 0x3110,
    0x6666, 0x366c, 0x17e8, 0x0ff0, 0x718e, 0x399c, 0xaaaa, 0xf0f0, 0x5a5a, 0x33cc, 0x3c3c, 0x55aa, 0x9696,
    0xa55a, 0x73ce, 0x13c8, 0x324c, 0x3bdc, 0x6996, 0xc33c, 0x9966, 0x0660, 0x0272, 0x04e4, 0x4e40, 0x2720,
    0xc936, 0x936c, 0x39c6, 0x639c, 0x9336, 0x9cc6, 0x817e, 0xe718, 0xccf0, 0x0fcc, 0x7744, 0xee22};

// An anchor's index is stored without its top bit. Pixel 0 anchors the first subset, and these the second.
static const uint8_t anchors[BC7_PARTITION_COUNT] = {15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15,
                                                     15, 2,  8,  2,  2,  8,  8,  15, 2,  8,  2,  2,  8,  8,  2,  2,
                                                     15, 15, 6,  8,  2,  8,  15, 15, 2,  8,  2,  2,  2,  15, 15, 6,
                                                     6,  2,  6,  8,  15, 15, 2,  2,  15, 15, 15, 15, 15, 2,  2,  15};

typedef struct mode_layout {
    uint32_t subsets;
    uint32_t end_bits[4]; // without the parity bit
    uint32_t parity_bits; // for each subset: one for both ends, or one each
    uint32_t index_bits[2];
} mode_layout;

static const mode_layout layouts[9] = {[1] = {2, {6, 6, 6, 0}, 1, {3, 0}},
                                       [4] = {1, {5, 5, 5, 6}, 0, {3, 2}},
                                       [5] = {1, {7, 7, 7, 8}, 0, {2, 2}},
                                       [6] = {1, {7, 7, 7, 7}, 2, {4, 0}}};

__extension__ typedef unsigned __int128 block_word;

typedef struct bit_stream {
    block_word word;
    uint32_t position;
    bool writing;
} bit_stream;

// Writes `value` and returns it, or reads.
static inline uint32_t pass_bits(bit_stream *stream, uint32_t value, uint32_t count)
{
    if (stream->writing)
        stream->word |= (block_word)value << stream->position;
    else
        value = (uint32_t)(stream->word >> stream->position) & ((1U << count) - 1);
    stream->position += count;
    return value;
}

static inline uint8_t widen_end(uint32_t value, uint32_t bits)
{
    return (uint8_t)(value << (8 - bits) | value << (8 - bits) >> bits);
}

static inline void pass_ends(bit_stream *stream, bc7_block *block, const mode_layout *layout)
{
    uint32_t fields[4][4] = {0}, parities[4] = {0}, ends = layout->subsets == 2 ? 4 : 2,
             extra = layout->parity_bits > 0;
    for (uint32_t channel = 0; channel < 4; channel++)
        for (uint32_t end = 0, bits = layout->end_bits[channel]; bits && end < ends; end++)
            fields[end][channel] = pass_bits(stream, block->ends[end / 2][end % 2][channel] >> (8 - bits), bits);
    for (uint32_t end = 0; extra && end < ends; end++)
        parities[end] = layout->parity_bits == 1 && end % 2
                            ? parities[end - 1]
                            : pass_bits(stream, block->ends[end / 2][end % 2][0] >> (7 - layout->end_bits[0]) & 1, 1);
    for (uint32_t end = 0; !stream->writing && end < ends; end++)
        for (uint32_t channel = 0; channel < 4; channel++)
            block->ends[end / 2][end % 2][channel] =
                layout->end_bits[channel]
                    ? widen_end(fields[end][channel] << extra | parities[end], layout->end_bits[channel] + extra)
                    : 255;
}

// The one description of a block's bits, for both directions.
static inline void pass_block(bit_stream *stream, bc7_block *block)
{
    const mode_layout *layout = &layouts[block->mode];
    pass_bits(stream, 1U << block->mode, block->mode + 1);
    if (layout->subsets == 2)
        block->partition = pass_bits(stream, block->partition, 6);
    if (layout->index_bits[1])
        block->rotation = pass_bits(stream, block->rotation, 2);
    if (block->mode == 4)
        pass_bits(stream, 1, 1);
    pass_ends(stream, block, layout);
    uint32_t anchor = layout->subsets == 2 ? anchors[block->partition] : 0;
    for (uint32_t turn = 0; turn < 2; turn++) {
        uint32_t set = block->mode == 4 ? 1 - turn : turn, bits = layout->index_bits[set];
        for (uint32_t i = 0; bits && i < BLOCK_PIXELS; i++)
            block->indices[set][i] = (uint8_t)pass_bits(stream, block->indices[set][i], bits - (i == 0 || i == anchor));
    }
}

// Turns a line round if its anchor's index has the top bit set.
static void orient_line(bc7_block *block, uint32_t subset, uint32_t set)
{
    const mode_layout *layout = &layouts[block->mode];
    uint32_t last = (1U << layout->index_bits[set]) - 1;
    if (block->indices[set][subset ? anchors[block->partition] : 0] <= last / 2)
        return;
    uint32_t second = layout->subsets == 2 ? bc7_partitions[block->partition] : 0;
    for (uint32_t i = 0; i < BLOCK_PIXELS; i++)
        if ((second >> i & 1) == subset)
            block->indices[set][i] = (uint8_t)(last - block->indices[set][i]);
    for (uint32_t channel = set ? 3 : 0; channel < (set || !layout->index_bits[1] ? 4U : 3U); channel++) {
        uint8_t first = block->ends[subset][0][channel];
        block->ends[subset][0][channel] = block->ends[subset][1][channel];
        block->ends[subset][1][channel] = first;
    }
}

void bc7_write(bc7_block block, uint8_t bytes[BC7_BYTES])
{
    for (uint32_t subset = 0; subset < layouts[block.mode].subsets; subset++)
        orient_line(&block, subset, 0);
    if (layouts[block.mode].index_bits[1])
        orient_line(&block, 0, 1);
    bit_stream stream = {.writing = true};
    pass_block(&stream, &block);
    memcpy(bytes, &stream.word, BC7_BYTES);
}

static inline uint8_t interpolate(uint32_t from, uint32_t to, uint32_t weight)
{
    return (uint8_t)((from * (64 - weight) + to * weight + 32) >> 6);
}

static const uint8_t weights[5][16] = {[2] = {0, 21, 43, 64},
                                       [3] = {0, 9, 18, 27, 37, 46, 55, 64},
                                       [4] = {0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64}};

void bc7_decode(const uint8_t bytes[BC7_BYTES], uint8_t pixels[BLOCK_PIXELS][4])
{
    bc7_block block = {.mode = (uint32_t)__builtin_ctz(bytes[0] | 256U)};
    const mode_layout *layout = &layouts[block.mode];
    if (!layout->subsets) {
        memset(pixels, 0, sizeof(uint8_t[BLOCK_PIXELS][4]));
        return;
    }
    bit_stream stream = {0};
    memcpy(&stream.word, bytes, BC7_BYTES);
    pass_block(&stream, &block);
    uint32_t second = layout->subsets == 2 ? bc7_partitions[block.partition] : 0;
    for (uint32_t i = 0; i < BLOCK_PIXELS; i++) {
        const uint8_t *from = block.ends[second >> i & 1][0], *to = block.ends[second >> i & 1][1];
        uint32_t weight = weights[layout->index_bits[0]][block.indices[0][i]];
        for (uint32_t channel = 0; channel < 4; channel++)
            pixels[i][channel] = interpolate(from[channel], to[channel], weight);
        if (layout->index_bits[1]) {
            uint32_t apart = (block.rotation + 3) % 4;
            pixels[i][3] = pixels[i][apart];
            pixels[i][apart] = interpolate(from[3], to[3], weights[layout->index_bits[1]][block.indices[1][i]]);
        }
    }
}

bc7_block bc7_solid(const uint8_t color[4])
{
    bc7_block block = {.mode = 5, .ends[0] = {{[3] = color[3]}, {[3] = color[3]}}};
    memset(block.indices[0], 1, BLOCK_PIXELS);
    // A third of the way to a neighbouring end reaches the bytes that seven bits miss.
    for (uint32_t channel = 0; channel < 3; channel++) {
        uint32_t value = color[channel], near = value >> 1;
        uint8_t from = widen_end(near, 7);
        block.ends[0][0][channel] = from;
        block.ends[0][1][channel] = widen_end(near + (value > from) - (value < from), 7);
    }
    return block;
}

void bc4_write(uint8_t from, uint8_t to, const uint8_t steps[BLOCK_PIXELS], uint8_t bytes[BC4_BYTES])
{
    static const uint8_t codes[8] = {0, 2, 3, 4, 5, 6, 7, 1};
    // The larger end comes first to select eight steps.
    uint64_t word = from > to ? from | (uint64_t)to << 8 : to | (uint64_t)from << 8;
    for (uint32_t i = 0; from != to && i < BLOCK_PIXELS; i++)
        word |= (uint64_t)codes[from > to ? steps[i] : 7 - steps[i]] << (16 + 3 * i);
    memcpy(bytes, &word, BC4_BYTES);
}

void bc4_decode(const uint8_t bytes[BC4_BYTES], uint32_t channel, uint8_t pixels[BLOCK_PIXELS][4])
{
    uint32_t from = bytes[0], to = bytes[1];
    uint8_t values[8] = {bytes[0], bytes[1], [6] = 0, [7] = 255};
    for (uint32_t step = 1; step < (from > to ? 7U : 5U); step++)
        values[step + 1] =
            (uint8_t)(from > to ? (from * (7 - step) + to * step + 3) / 7 : (from * (5 - step) + to * step + 2) / 5);
    uint64_t word;
    memcpy(&word, bytes, BC4_BYTES);
    for (uint32_t i = 0; i < BLOCK_PIXELS; i++)
        pixels[i][channel] = values[word >> (16 + 3 * i) & 7];
}
