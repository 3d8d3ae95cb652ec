#include "image/blocks_fit.h"

#include "image/blocks_line.h"

#include <string.h>

// Squared errors of a whole block. Below the first, mode 6 stands; below the second, the rarer modes are not tried.
static const float GOOD_ERROR = 64, FAIR_ERROR = 150;

// The fields of bc7_block, with an end's channels in one word and each half of the indices in another.
enum { FIELD_MODE, FIELD_VARIANT, FIELD_ENDS, FIELD_INDICES = FIELD_ENDS + 4, FIELD_COUNT = FIELD_INDICES + 4 };

typedef struct choice {
    wide_bits fields[FIELD_COUNT];
    wide error;
} choice;

// Another mode is tried in all lanes at once, so their excesses must add up to half of `error`.
ALWAYS_INLINE bool is_well_over(const choice *best, float error)
{
    wide excess = best->error - error;
    return wide_sum(excess + wide_abs(excess)) > error;
}

ALWAYS_INLINE void add_line(const line *fitted, line_kind kind, wide_bits ends[2], wide_bits indices[2])
{
    UNROLL for (int i = 0; i < 2; i++)
    {
        UNROLL for (int c = kind.first; c < kind.end; c++) ends[i] |= wide_to_field(fitted->ends[i][c], 8 * c);
        // Four indices are exact in a float.
        UNROLL for (int row = 0; row < 2; row++)
        {
            const wide *own = fitted->indices + BLOCK_SIDE * (2 * i + row);
            float base = (float)(1 << kind.index_bits);
            wide packed = own[0] + base * (own[1] + base * (own[2] + base * own[3]));
            indices[i] |= wide_to_field(packed, row * BLOCK_SIDE * kind.index_bits);
        }
    }
}

static inline uint64_t join_indices(const wide_bits halves[2], int lane, int bits)
{
    return (uint32_t)halves[0][lane] | (uint64_t)(uint32_t)halves[1][lane] << BLOCK_PIXELS / 2 * bits;
}

static inline bc7_block chosen_block(const choice *best, int lane)
{
    static const uint8_t index_bits[] = {[1] = 3, [4] = 3, [5] = 2, [6] = 4};
    const wide_bits *fields = best->fields;
    uint32_t mode = fields[FIELD_MODE][lane], variant = fields[FIELD_VARIANT][lane];
    bc7_block block = {mode, variant, (variant + 1) % 4,
                       .indices = {join_indices(fields + FIELD_INDICES, lane, index_bits[mode]),
                                   join_indices(fields + FIELD_INDICES + 2, lane, 2)}};
    UNROLL for (int i = 0; i < 4; i++) memcpy(block.ends[i / 2][i % 2], &(int32_t){fields[FIELD_ENDS + i][lane]}, 4);
    return block;
}

// Takes a mode made of two lines, in the lanes where it is the best so far. `variant` is its partition, or the channel
// that it sets apart.
ALWAYS_INLINE void offer_pair(choice *best, int32_t mode, wide_bits variant, const line pair[2],
                              const line_kind kinds[2])
{
    wide_bits fields[FIELD_COUNT] = {(wide_bits){0} + mode, variant};
    bool split = mode == 1;
    add_line(&pair[0], kinds[0], fields + FIELD_ENDS, fields + FIELD_INDICES);
    add_line(&pair[1], kinds[1], fields + FIELD_ENDS + 2 * split, fields + FIELD_INDICES + 2 * !split);
    wide error = pair[0].error + pair[1].error;
    wide_bits better = wide_less(error, best->error);
    for (int i = 0; i < FIELD_COUNT; i++)
        best->fields[i] = (fields[i] & better) | (best->fields[i] & ~better);
    best->error = wide_min(error, best->error);
}

ALWAYS_INLINE void try_apart(const tile *rotated, wide_bits channel, int32_t mode, choice *best)
{
    const line_kind kinds[2] = {{0, 3, mode == 5 ? 7 : 5, PARITY_NONE, mode == 5 ? 2 : 3},
                                {3, 4, mode == 5 ? 8 : 6, PARITY_NONE, 2}};
    line pair[2];
    fit_line(rotated, NULL, kinds[0], &pair[0], NULL);
    fit_line(rotated, NULL, kinds[1], &pair[1], NULL);
    offer_pair(best, mode, channel, pair, kinds);
}

// The partition that best parts the high values from the low.
ALWAYS_INLINE wide_bits best_partition(const wide values[BLOCK_PIXELS])
{
    wide mean = {0}, row_sums[BLOCK_SIDE][16], best_score = wide_all(-1), best = {0};
    for (int i = 0; i < BLOCK_PIXELS; i++)
        mean += values[i] * (1.0F / BLOCK_PIXELS);
    for (int row = 0; row < BLOCK_SIDE; row++) {
        row_sums[row][0] = wide_all(0);
        for (int set = 1; set < 16; set++)
            row_sums[row][set] = row_sums[row][set & (set - 1)] + values[row * BLOCK_SIDE + __builtin_ctz(set)] - mean;
    }
    _Pragma("GCC unroll 64") for (int partition = 0; partition < BC7_PARTITION_COUNT; partition++)
    {
        int set = bc7_partitions[partition], count = __builtin_popcount(set);
        wide sum =
            row_sums[0][set & 15] + row_sums[1][set >> 4 & 15] + row_sums[2][set >> 8 & 15] + row_sums[3][set >> 12];
        wide score = sum * sum * (1 / (float)(count * (BLOCK_PIXELS - count)));
        best = wide_select(wide_less(best_score, score), wide_all((float)partition), best);
        best_score = wide_max(score, best_score);
    }
    return __builtin_convertvector(best, wide_bits);
}

ALWAYS_INLINE void try_subsets(const tile *source, const wide values[BLOCK_PIXELS], choice *best)
{
    const line_kind kinds[2] = {{0, 3, 7, PARITY_SHARED, 3}, {0, 3, 7, PARITY_SHARED, 3}};
    wide_bits partition = best_partition(values), second;
    for (int lane = 0; lane < BATCH_BLOCKS; lane++)
        second[lane] = bc7_partitions[partition[lane]];
    line pair[2];
    for (int subset = 0; subset < 2; subset++) {
        wide members[BLOCK_PIXELS];
        for (int i = 0; i < BLOCK_PIXELS; i++)
            members[i] = __builtin_convertvector((second >> i & 1) ^ (1 - subset), wide);
        fit_line(source, members, kinds[0], &pair[subset], NULL);
    }
    for (int i = 0; i < BLOCK_PIXELS; i++)
        pair[0].error += (255 - source->pixels[i][3]) * (255 - source->pixels[i][3]);
    offer_pair(best, 1, partition, pair, kinds);
}

ALWAYS_INLINE wide_bits worst_channel(wide misses[BLOCK_PIXELS][4])
{
    wide worst = {0}, most = wide_all(-1);
    for (int c = 0; c < 4; c++) {
        wide sum = {0};
        for (int i = 0; i < BLOCK_PIXELS; i++)
            sum += misses[i][c] * misses[i][c];
        worst = wide_select(wide_less(most, sum), wide_all((float)c), worst);
        most = wide_max(sum, most);
    }
    return __builtin_convertvector(worst, wide_bits);
}

ALWAYS_INLINE void swap_with_alpha(const wide from[4], wide_bits channel, wide to[4])
{
    wide apart = from[3];
    UNROLL for (int c = 0; c < 3; c++)
    {
        wide_bits is_swapped = ((channel ^ c) - 1) >> 31;
        apart = wide_select(is_swapped, from[c], apart);
        to[c] = wide_select(is_swapped, from[3], from[c]);
    }
    to[3] = apart;
}

// What mode 6 missed says which channel to set apart, and where to part the block.
ALWAYS_INLINE void try_other_modes(const tile *source, const line *whole, wide misses[BLOCK_PIXELS][4], choice *best)
{
    wide_bits channel = worst_channel(misses);
    tile rotated;
    wide worst_misses[BLOCK_PIXELS];
    swap_with_alpha(source->used, channel, rotated.used);
    for (int i = 0; i < BLOCK_PIXELS; i++) {
        swap_with_alpha(source->pixels[i], channel, rotated.pixels[i]);
        swap_with_alpha(misses[i], channel, misses[i]);
        worst_misses[i] = misses[i][3];
    }
    try_apart(&rotated, channel, 5, best);
    for (int attempt = 0; attempt < 2 && is_well_over(best, attempt ? FAIR_ERROR : GOOD_ERROR); attempt++)
        try_subsets(source, attempt ? worst_misses : whole->indices, best);
    if (is_well_over(best, FAIR_ERROR))
        try_apart(&rotated, channel, 4, best);
}

// A word for each pixel.
ALWAYS_INLINE void load_words(const block_batch *batch, wide_bits words[BLOCK_PIXELS])
{
    UNROLL for (int row = 0; row < BLOCK_SIDE; row++)
    {
        wide columns[BLOCK_SIDE];
        wide_gather(batch->rows[row], CONSECUTIVE_ROWS, 1, columns);
        UNROLL for (int column = 0; column < BLOCK_SIDE; column++) words[row * BLOCK_SIDE + column] =
            (wide_bits)columns[column];
    }
}

// False if every pixel is opaque.
ALWAYS_INLINE bool load_tile(const wide_bits words[BLOCK_PIXELS], uint32_t unused_channels, tile *loaded)
{
    uint32_t filled = 0;
    for (int c = 0; c < 4; c++) {
        filled |= (unused_channels >> c & 1 ? 255U : 0) << 8 * c;
        loaded->used[c] = wide_all(unused_channels >> c & 1 ? 0 : 1);
    }
    wide_bits common = words[0];
    for (int i = 0; i < BLOCK_PIXELS; i++) {
        UNROLL for (int c = 0; c < 4; c++) loaded->pixels[i][c] = wide_from_bytes(words[i] | (int32_t)filled, c);
        common &= words[i];
    }
    return wide_any(wide_less(wide_from_bytes(common | (int32_t)filled, 3), wide_all(255)));
}

ALWAYS_INLINE void choose_modes(const wide_bits words[BLOCK_PIXELS], uint32_t unused_channels, choice *best)
{
    const line_kind kind = {0, 4, 8, PARITY_EACH, 4};
    tile source;
    line whole;
    wide misses[BLOCK_PIXELS][4];
    if (load_tile(words, unused_channels, &source)) {
        fit_line(&source, NULL, kind, &whole, misses);
    } else {
        fit_line(&source, NULL, (line_kind){0, 3, 8, PARITY_EACH, 4}, &whole, misses);
        whole.ends[0][3] = whole.ends[1][3] = wide_all(255);
        for (int i = 0; i < BLOCK_PIXELS; i++)
            misses[i][3] = wide_all(0);
    }
    best->error = whole.error;
    for (int i = 0; i < FIELD_COUNT; i++)
        best->fields[i] = (wide_bits){0} + (i == FIELD_MODE ? 6 : 0);
    add_line(&whole, kind, best->fields + FIELD_ENDS, best->fields + FIELD_INDICES);
    if (is_well_over(best, GOOD_ERROR))
        try_other_modes(&source, &whole, misses, best);
}

HOT_CLONES void fit_bc7(const block_batch *batch, uint32_t unused_channels, uint8_t *blocks)
{
    wide_bits words[BLOCK_PIXELS], differences = {0};
    load_words(batch, words);
    for (int i = 1; i < BLOCK_PIXELS; i++)
        differences |= words[i] ^ words[0];
    choice best;
    bc7_block fields[BATCH_BLOCKS];
    bool fitted = false;
    for (int lane = 0; lane < BATCH_BLOCKS; lane++) {
        bool solid = differences[lane] == 0;
        if (!solid && !fitted)
            choose_modes(words, unused_channels, &best);
        fitted |= !solid;
        fields[lane] = solid ? bc7_solid((const uint8_t *)&batch->rows[0][lane]) : chosen_block(&best, lane);
    }
    for (size_t lane = 0; lane < BATCH_BLOCKS; lane++)
        bc7_write(&fields[lane], blocks + lane * BC7_BYTES);
}

HOT_CLONES void fit_bc4(const block_batch *batch, uint32_t channel, uint8_t *blocks, size_t stride)
{
    const line_kind kind = {0, 1, 8, PARITY_NONE, 3};
    wide_bits words[BLOCK_PIXELS], ends[2] = {0}, steps[2] = {0};
    load_words(batch, words);
    tile source;
    source.used[0] = wide_all(1);
    for (int i = 0; i < BLOCK_PIXELS; i++)
        source.pixels[i][0] = wide_from_bytes(words[i], channel);
    line fitted;
    fit_line(&source, NULL, kind, &fitted, NULL);
    add_line(&fitted, kind, ends, steps);
    for (int lane = 0; lane < BATCH_BLOCKS; lane++)
        bc4_write((uint8_t)ends[0][lane], (uint8_t)ends[1][lane], join_indices(steps, lane, kind.index_bits),
                  blocks + lane * stride);
}
