#include "image/blocks_bits.h"

#include "base/lanes.h"

#include <string.h>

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

static const mode_layout layouts[7] = {[1] = {2, {6, 6, 6, 0}, 1, {3, 0}},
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
ALWAYS_INLINE uint64_t pass_bits(bit_stream *stream, uint64_t value, uint32_t count)
{
    if (stream->writing)
        stream->word |= (block_word)value << stream->position;
    else
        value = (uint64_t)(stream->word >> stream->position) & (((uint64_t)1 << count) - 1);
    stream->position += count;
    return value;
}

static inline uint8_t widen_end(uint64_t value, uint32_t bits)
{
    return (uint8_t)(value << (8 - bits) | value << (8 - bits) >> bits);
}

ALWAYS_INLINE void pass_ends(bit_stream *stream, bc7_block *block, const mode_layout *layout)
{
    uint64_t fields[4][4] = {0}, parities[4] = {0};
    uint32_t ends = layout->subsets == 2 ? 4 : 2, extra = layout->parity_bits > 0;
    UNROLL for (uint32_t channel = 0; channel < 4; channel++) UNROLL for (uint32_t end = 0; end < ends; end++)
    {
        uint32_t bits = layout->end_bits[channel];
        if (bits)
            fields[end][channel] = pass_bits(stream, block->ends[end / 2][end % 2][channel] >> (8 - bits), bits);
    }
    UNROLL for (uint32_t end = 0; end < ends; end++)
    {
        uint32_t own = block->ends[end / 2][end % 2][0] >> (7 - layout->end_bits[0]) & 1;
        if (extra)
            parities[end] = layout->parity_bits == 1 && end % 2 ? parities[end - 1] : pass_bits(stream, own, 1);
    }
    if (stream->writing)
        return;
    UNROLL for (uint32_t end = 0; end < ends; end++) UNROLL for (uint32_t channel = 0; channel < 4; channel++)
    {
        uint32_t bits = layout->end_bits[channel];
        block->ends[end / 2][end % 2][channel] =
            bits ? widen_end(fields[end][channel] << extra | parities[end], bits + extra) : 255;
    }
}

ALWAYS_INLINE uint64_t without_bit(uint64_t bits, uint32_t place)
{
    uint64_t below = ((uint64_t)1 << place) - 1;
    return (bits & below) | (bits >> 1 & ~below);
}

ALWAYS_INLINE uint64_t with_zero_bit(uint64_t bits, uint32_t place)
{
    uint64_t below = ((uint64_t)1 << place) - 1;
    return (bits & below) | (bits & ~below) << 1;
}

// `anchor` is the second subset's, if there are two.
ALWAYS_INLINE uint64_t pass_indices(bit_stream *stream, uint64_t indices, uint32_t bits, uint32_t anchor,
                                    uint32_t subsets)
{
    uint32_t first = bits - 1, second = anchor * bits + first;
    indices = without_bit(subsets == 2 ? without_bit(indices, second) : indices, first);
    indices = with_zero_bit(pass_bits(stream, indices, BLOCK_PIXELS * bits - subsets), first);
    return subsets == 2 ? with_zero_bit(indices, second) : indices;
}

// The one description of a block's bits, for both directions. With a constant mode it is a few dozen shifts.
ALWAYS_INLINE void pass_block(bit_stream *stream, bc7_block *block, uint32_t mode)
{
    const mode_layout *layout = &layouts[mode];
    pass_bits(stream, 1U << mode, mode + 1);
    if (layout->subsets == 2)
        block->partition = (uint32_t)pass_bits(stream, block->partition, 6);
    if (layout->index_bits[1])
        block->rotation = (uint32_t)pass_bits(stream, block->rotation, 2);
    if (mode == 4)
        pass_bits(stream, 1, 1);
    pass_ends(stream, block, layout);
    UNROLL for (uint32_t turn = 0; turn < 2; turn++)
    {
        uint32_t set = mode == 4 ? 1 - turn : turn, bits = layout->index_bits[set];
        if (bits)
            block->indices[set] =
                pass_indices(stream, block->indices[set], bits, anchors[block->partition], layout->subsets);
    }
}

// All three bits of each pixel in the set.
ALWAYS_INLINE uint64_t triple_bits(uint64_t pixels)
{
    pixels = (pixels | pixels << 16) & 0xff0000ff;
    pixels = (pixels | pixels << 8) & 0xf00f00f00f;
    pixels = (pixels | pixels << 4) & 0xc30c30c30c3;
    return ((pixels | pixels << 2) & 0x249249249249) * 7;
}

// Turns a line round if its anchor's index has the top bit set.
ALWAYS_INLINE void orient_line(bc7_block *block, const mode_layout *layout, uint32_t subset, uint32_t set)
{
    uint32_t bits = layout->index_bits[set], anchor = subset ? anchors[block->partition] : 0, ends[2];
    uint64_t turned = -(block->indices[set] >> (anchor * bits + bits - 1) & 1);
    uint64_t second = layout->subsets == 2 ? triple_bits(bc7_partitions[block->partition]) : 0;
    block->indices[set] ^= turned & (subset ? second : ~second & UINT64_MAX >> (64 - BLOCK_PIXELS * bits));
    memcpy(ends, block->ends[subset], sizeof ends);
    uint32_t channels = set ? 0xff000000 : layout->index_bits[1] ? 0xffffff : UINT32_MAX;
    uint32_t swap = (ends[0] ^ ends[1]) & channels & (uint32_t)turned;
    memcpy(block->ends[subset], (uint32_t[]){ends[0] ^ swap, ends[1] ^ swap}, sizeof ends);
}

ALWAYS_INLINE block_word write_mode(bc7_block block, uint32_t mode)
{
    const mode_layout *layout = &layouts[mode];
    orient_line(&block, layout, 0, 0);
    if (layout->subsets == 2)
        orient_line(&block, layout, 1, 0);
    if (layout->index_bits[1])
        orient_line(&block, layout, 0, 1);
    bit_stream stream = {.writing = true};
    pass_block(&stream, &block, mode);
    return stream.word;
}

void bc7_write(const bc7_block *block, uint8_t bytes[BC7_BYTES])
{
    block_word word = block->mode == 6   ? write_mode(*block, 6)
                      : block->mode == 5 ? write_mode(*block, 5)
                      : block->mode == 4 ? write_mode(*block, 4)
                                         : write_mode(*block, 1);
    memcpy(bytes, &word, BC7_BYTES);
}

static inline uint8_t interpolate(uint32_t from, uint32_t to, uint32_t weight)
{
    return (uint8_t)((from * (64 - weight) + to * weight + 32) >> 6);
}

static const uint8_t weights[5][16] = {[2] = {0, 21, 43, 64},
                                       [3] = {0, 9, 18, 27, 37, 46, 55, 64},
                                       [4] = {0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64}};

ALWAYS_INLINE uint32_t weight_at(const bc7_block *block, const mode_layout *layout, uint32_t set, uint32_t pixel)
{
    uint32_t bits = layout->index_bits[set];
    return weights[bits][block->indices[set] >> pixel * bits & ((1U << bits) - 1)];
}

ALWAYS_INLINE void decode_mode(const uint8_t bytes[BC7_BYTES], uint32_t mode, uint8_t pixels[BLOCK_PIXELS][4])
{
    bc7_block block = {0};
    const mode_layout *layout = &layouts[mode];
    bit_stream stream = {0};
    memcpy(&stream.word, bytes, BC7_BYTES);
    pass_block(&stream, &block, mode);
    uint32_t second = layout->subsets == 2 ? bc7_partitions[block.partition] : 0;
    for (uint32_t i = 0; i < BLOCK_PIXELS; i++) {
        const uint8_t *from = block.ends[second >> i & 1][0], *to = block.ends[second >> i & 1][1];
        uint32_t weight = weight_at(&block, layout, 0, i);
        for (uint32_t channel = 0; channel < 4; channel++)
            pixels[i][channel] = interpolate(from[channel], to[channel], weight);
        if (layout->index_bits[1]) {
            uint32_t apart = (block.rotation + 3) % 4;
            pixels[i][3] = pixels[i][apart];
            pixels[i][apart] = interpolate(from[3], to[3], weight_at(&block, layout, 1, i));
        }
    }
}

void bc7_decode(const uint8_t bytes[BC7_BYTES], uint8_t pixels[BLOCK_PIXELS][4])
{
    int mode = __builtin_ctz(bytes[0] | 256U);
    if (mode == 6)
        decode_mode(bytes, 6, pixels);
    else if (mode == 5)
        decode_mode(bytes, 5, pixels);
    else if (mode == 4)
        decode_mode(bytes, 4, pixels);
    else if (mode == 1)
        decode_mode(bytes, 1, pixels);
    else
        memset(pixels, 0, sizeof(uint8_t[BLOCK_PIXELS][4]));
}

bc7_block bc7_solid(const uint8_t color[4])
{
    bc7_block block = {.mode = 5, .ends[0] = {{[3] = color[3]}, {[3] = color[3]}}, .indices = {0x55555555}};
    // A third of the way to a neighbouring end reaches the bytes that seven bits miss.
    for (uint32_t channel = 0; channel < 3; channel++) {
        uint32_t value = color[channel], near = value >> 1;
        uint8_t from = widen_end(near, 7);
        block.ends[0][0][channel] = from;
        block.ends[0][1][channel] = widen_end(near + (value > from) - (value < from), 7);
    }
    return block;
}

void bc4_write(uint8_t from, uint8_t to, uint64_t steps, uint8_t bytes[BC4_BYTES])
{
    const uint64_t ones = 0x249249249249; // the lowest bit of each pixel
    // The larger end comes first to select eight steps.
    uint64_t word = from > to ? from | (uint64_t)to << 8 : to | (uint64_t)from << 8;
    steps = from == to ? 0 : from > to ? steps : steps ^ 7 * ones;
    // The codes of the steps are 0, 2, 3, 4, 5, 6, 7, 1: one more, wrapping, with the ends' changed over.
    uint64_t codes = ((steps & 3 * ones) + ones) ^ (steps & 4 * ones);
    word |= (codes ^ (~(codes >> 1 | codes >> 2) & ones)) << 16;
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
