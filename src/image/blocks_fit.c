// Every mode comes down to lines through some channels of some pixels: along the principal axis, then by least squares.
#include "image/blocks_fit.h"

#include "base/lanes.h"

#include <string.h>

#define UNROLL _Pragma("GCC unroll 4")
#define INLINE static inline __attribute__((always_inline))

// Squared errors of a whole block. Below the first, mode 6 stands; below the second, the rarer modes are not tried.
static const float GOOD_ERROR = 72, FAIR_ERROR = 200;

typedef struct tile {
    lanes pixels[BLOCK_PIXELS][4];
    lanes used[4]; // 1, or 0 for a channel whose error does not count
} tile;

typedef enum parity { PARITY_NONE, PARITY_SHARED, PARITY_EACH } parity;

typedef struct line_kind {
    int first, end; // its channels
    int end_bits;   // with the parity bit, which is the lowest and common to the channels
    parity parity;
    float last_index;
} line_kind;

typedef struct line {
    lanes ends[2][4];
    lanes indices[BLOCK_PIXELS];
    lanes error;
} line;

INLINE lanes nearest(lanes value)
{
    return value + 0x1.8p23F - 0x1.8p23F;
}

INLINE lanes lanes_max(lanes a, lanes b)
{
    return lanes_select(a > b, a, b);
}

INLINE lanes limit(lanes value, float most)
{
    return lanes_min(lanes_max(value, lanes_all(0)), lanes_all(most));
}

// `members` has 1 or 0 for each pixel, or is NULL for all.
INLINE lanes if_member(const lanes *members, int pixel, lanes value)
{
    return members ? members[pixel] * value : value;
}

// Its largest component is about 1, or all are 0.
INLINE void principal_axis(const tile *source, const lanes *members, line_kind kind, const lanes mean[4], lanes axis[4])
{
    lanes covariance[4][4] = {0};
    for (int i = 0; i < BLOCK_PIXELS; i++) {
        lanes offset[4];
        UNROLL for (int a = kind.first; a < kind.end; a++)
        {
            offset[a] = if_member(members, i, source->pixels[i][a] - mean[a]);
            UNROLL for (int b = kind.first; b <= a; b++) covariance[a][b] += offset[a] * offset[b];
        }
    }
    lanes widest = lanes_all(-1);
    UNROLL for (int a = kind.first; a < kind.end; a++)
    {
        UNROLL for (int b = kind.first; b < kind.end; b++) axis[b] =
            lanes_select(covariance[a][a] > widest, covariance[MAX(a, b)][MIN(a, b)], axis[b]);
        widest = lanes_max(widest, covariance[a][a]);
    }
    lanes scale = 1 / (widest + 1e-3F);
    for (int round = 0; round < 2; round++) {
        lanes next[4] = {0};
        UNROLL for (int a = kind.first; a < kind.end; a++) UNROLL for (int b = kind.first; b < kind.end; b++) next[a] +=
            covariance[MAX(a, b)][MIN(a, b)] * axis[b];
        UNROLL for (int a = kind.first; a < kind.end; a++) axis[a] = next[a] * scale;
    }
    UNROLL for (int a = kind.first; a < kind.end; a++) axis[a] *= scale;
}

// Spreads indices evenly over the pixels' extent along the axis, then solves for the ends that suit them best.
INLINE void free_ends(const tile *source, const lanes *members, line_kind kind, lanes ends[2][4])
{
    lanes count = {0}, mean[4] = {0}, axis[4] = {0};
    for (int i = 0; i < BLOCK_PIXELS; i++) {
        count += if_member(members, i, lanes_all(1));
        UNROLL for (int c = kind.first; c < kind.end; c++) mean[c] += if_member(members, i, source->pixels[i][c]);
    }
    UNROLL for (int c = kind.first; c < kind.end; c++) mean[c] /= count;
    if (kind.end - kind.first > 1)
        principal_axis(source, members, kind, mean, axis);
    else
        axis[kind.first] = lanes_all(1);
    lanes along[BLOCK_PIXELS], low = {0}, high = {0};
    for (int i = 0; i < BLOCK_PIXELS; i++) {
        lanes sum = {0};
        UNROLL for (int c = kind.first; c < kind.end; c++) sum += (source->pixels[i][c] - mean[c]) * axis[c];
        along[i] = if_member(members, i, sum);
        low = lanes_min(low, along[i]);
        high = lanes_max(high, along[i]);
    }
    lanes scale = kind.last_index / (high - low + 1e-4F), total = {0}, squares = {0}, products[4] = {0};
    for (int i = 0; i < BLOCK_PIXELS; i++) {
        lanes index = if_member(members, i, nearest((along[i] - low) * scale));
        total += index;
        squares += index * index;
        UNROLL for (int c = kind.first; c < kind.end; c++) products[c] += index * (source->pixels[i][c] - mean[c]);
    }
    lanes middle = total / count, inverse_spread = 1 / lanes_max(squares - total * middle, lanes_all(0.25F));
    UNROLL for (int c = kind.first; c < kind.end; c++)
    {
        lanes slope = products[c] * inverse_spread;
        ends[0][c] = limit(mean[c] - slope * middle, 255);
        ends[1][c] = limit(mean[c] + slope * (kind.last_index - middle), 255);
    }
}

// The nearest byte that an end of this kind can hold with the given parity bit.
INLINE lanes snap(lanes value, line_kind kind, float low_bit)
{
    float most = (float)((1 << kind.end_bits) - 1), shift = (float)(1 << (8 - kind.end_bits));
    lanes code = value * (most / 255);
    code = kind.parity ? limit(nearest((code - low_bit) * 0.5F), (most - 1) / 2) * 2 + low_bit : nearest(code);
    return code * shift + nearest(code * (shift / (most + 1)) - 0.499F);
}

INLINE void snap_ends(const tile *source, line_kind kind, lanes ends[2][4])
{
    lanes snapped[2][2][4], odd_gain[2] = {0};
    for (int end = 0; end < 2; end++)
        UNROLL for (int c = kind.first; c < kind.end; c++)
        {
            lanes even = snap(ends[end][c], kind, 0), odd = snap(ends[end][c], kind, 1), weight = source->used[c];
            // Opaque stays opaque, and clear stays clear.
            if (c == 3)
                weight *= lanes_select((ends[end][c] > 254.5F) | (ends[end][c] < 0.5F), lanes_all(16), lanes_all(1));
            odd_gain[end] += weight * (odd - even) * (2 * ends[end][c] - odd - even);
            snapped[end][0][c] = even;
            snapped[end][1][c] = odd;
        }
    for (int end = 0; end < 2; end++) {
        lanes gain = kind.parity == PARITY_SHARED ? odd_gain[0] + odd_gain[1] : odd_gain[end];
        UNROLL for (int c = kind.first; c < kind.end; c++) ends[end][c] =
            lanes_select(gain > 0, snapped[end][1][c], snapped[end][0][c]);
    }
}

// `misses`, unless NULL, gets how far each channel of each pixel is from the line.
INLINE void fit_line(const tile *source, const lanes *members, line_kind kind, line *fitted, lanes (*misses)[4])
{
    free_ends(source, members, kind, fitted->ends);
    snap_ends(source, kind, fitted->ends);
    lanes span[4], direction[4], squared = lanes_all(1e-4F), error = {0};
    UNROLL for (int c = kind.first; c < kind.end; c++)
    {
        span[c] = (fitted->ends[1][c] - fitted->ends[0][c]) * source->used[c];
        squared += span[c] * span[c];
    }
    UNROLL for (int c = kind.first; c < kind.end; c++)
    {
        direction[c] = span[c] * (kind.last_index / squared);
        span[c] *= 1 / kind.last_index;
    }
    for (int i = 0; i < BLOCK_PIXELS; i++) {
        lanes offset[4], along = {0}, sum = {0};
        UNROLL for (int c = kind.first; c < kind.end; c++)
        {
            offset[c] = (source->pixels[i][c] - fitted->ends[0][c]) * source->used[c];
            along += offset[c] * direction[c];
        }
        fitted->indices[i] = if_member(members, i, limit(nearest(along), kind.last_index));
        UNROLL for (int c = kind.first; c < kind.end; c++)
        {
            lanes miss = offset[c] - span[c] * fitted->indices[i];
            sum += miss * miss;
            if (misses)
                misses[i][c] = miss;
        }
        error += if_member(members, i, sum);
    }
    fitted->error = error;
}

typedef struct choice {
    bc7_block blocks[BATCH_BLOCKS];
    lanes error;
} choice;

INLINE void copy_line(const line *fitted, int lane, line_kind kind, uint8_t ends[2][4], uint8_t indices[BLOCK_PIXELS])
{
    for (int end = 0; end < 2; end++)
        for (int c = kind.first; c < kind.end; c++)
            ends[end][c] = (uint8_t)fitted->ends[end][c][lane];
    for (int i = 0; i < BLOCK_PIXELS; i++)
        indices[i] |= (uint8_t)fitted->indices[i][lane];
}

// Takes a mode made of two lines, in the lanes where it is the best so far.
INLINE void offer_pair(choice *best, uint32_t mode, lane_bits variant, const line pair[2], const line_kind kinds[2])
{
    lanes error = pair[0].error + pair[1].error;
    for (int lane = 0; lane < BATCH_BLOCKS; lane++) {
        if (error[lane] >= best->error[lane])
            continue;
        bc7_block *block = &best->blocks[lane];
        bool split = mode == 1;
        *block = (bc7_block){mode, split ? variant[lane] : 0, split ? 0 : (variant[lane] + 1) % 4};
        copy_line(&pair[0], lane, kinds[0], block->ends[0], block->indices[0]);
        copy_line(&pair[1], lane, kinds[1], block->ends[split], block->indices[!split]);
        best->error[lane] = error[lane];
    }
}

INLINE void try_apart(const tile *rotated, lane_bits channel, uint32_t mode, choice *best)
{
    const line_kind kinds[2] = {{0, 3, mode == 5 ? 7 : 5, PARITY_NONE, mode == 5 ? 3 : 7},
                                {3, 4, mode == 5 ? 8 : 6, PARITY_NONE, 3}};
    line pair[2];
    fit_line(rotated, NULL, kinds[0], &pair[0], NULL);
    fit_line(rotated, NULL, kinds[1], &pair[1], NULL);
    offer_pair(best, mode, channel, pair, kinds);
}

// The partition that best parts the high values from the low.
INLINE lane_bits best_partition(const lanes values[BLOCK_PIXELS])
{
    lanes mean = {0}, row_sums[BLOCK_SIDE][16], best_score = lanes_all(-1), best = {0};
    for (int i = 0; i < BLOCK_PIXELS; i++)
        mean += values[i] * (1.0F / BLOCK_PIXELS);
    for (int row = 0; row < BLOCK_SIDE; row++) {
        row_sums[row][0] = lanes_all(0);
        for (int set = 1; set < 16; set++)
            row_sums[row][set] = row_sums[row][set & (set - 1)] + values[row * BLOCK_SIDE + __builtin_ctz(set)] - mean;
    }
    _Pragma("GCC unroll 64") for (int partition = 0; partition < BC7_PARTITION_COUNT; partition++)
    {
        int set = bc7_partitions[partition], count = __builtin_popcount(set);
        lanes sum =
            row_sums[0][set & 15] + row_sums[1][set >> 4 & 15] + row_sums[2][set >> 8 & 15] + row_sums[3][set >> 12];
        lanes score = sum * sum / (float)(count * (BLOCK_PIXELS - count));
        best = lanes_select(score > best_score, lanes_all((float)partition), best);
        best_score = lanes_max(score, best_score);
    }
    return __builtin_convertvector(best, lane_bits);
}

INLINE void try_subsets(const tile *source, const lanes values[BLOCK_PIXELS], choice *best)
{
    const line_kind kinds[2] = {{0, 3, 7, PARITY_SHARED, 7}, {0, 3, 7, PARITY_SHARED, 7}};
    lane_bits partition = best_partition(values), second;
    for (int lane = 0; lane < BATCH_BLOCKS; lane++)
        second[lane] = bc7_partitions[partition[lane]];
    line pair[2];
    for (int subset = 0; subset < 2; subset++) {
        lanes members[BLOCK_PIXELS];
        for (int i = 0; i < BLOCK_PIXELS; i++)
            members[i] = __builtin_convertvector((second >> i & 1) ^ (1 - subset), lanes);
        fit_line(source, members, kinds[0], &pair[subset], NULL);
    }
    for (int i = 0; i < BLOCK_PIXELS; i++)
        pair[0].error += (255 - source->pixels[i][3]) * (255 - source->pixels[i][3]);
    offer_pair(best, 1, partition, pair, kinds);
}

INLINE lane_bits worst_channel(lanes misses[BLOCK_PIXELS][4])
{
    lanes worst = {0}, most = lanes_all(-1);
    for (int c = 0; c < 4; c++) {
        lanes sum = {0};
        for (int i = 0; i < BLOCK_PIXELS; i++)
            sum += misses[i][c] * misses[i][c];
        worst = lanes_select(sum > most, lanes_all((float)c), worst);
        most = lanes_max(sum, most);
    }
    return __builtin_convertvector(worst, lane_bits);
}

INLINE void swap_with_alpha(const lanes from[4], lane_bits channel, lanes to[4])
{
    lanes apart = from[3];
    UNROLL for (int c = 0; c < 3; c++)
    {
        apart = lanes_select(channel == c, from[c], apart);
        to[c] = lanes_select(channel == c, from[3], from[c]);
    }
    to[3] = apart;
}

// What mode 6 missed says which channel to set apart, and where to part the block.
INLINE void try_other_modes(const tile *source, const line *whole, lanes misses[BLOCK_PIXELS][4], choice *best)
{
    lane_bits channel = worst_channel(misses);
    tile rotated;
    lanes worst_misses[BLOCK_PIXELS];
    swap_with_alpha(source->used, channel, rotated.used);
    for (int i = 0; i < BLOCK_PIXELS; i++) {
        swap_with_alpha(source->pixels[i], channel, rotated.pixels[i]);
        swap_with_alpha(misses[i], channel, misses[i]);
        worst_misses[i] = misses[i][3];
    }
    try_apart(&rotated, channel, 5, best);
    for (int attempt = 0; attempt < 2 && lanes_any(best->error > (attempt ? FAIR_ERROR : GOOD_ERROR)); attempt++)
        try_subsets(source, attempt ? worst_misses : whole->indices, best);
    if (lanes_any(best->error > FAIR_ERROR))
        try_apart(&rotated, channel, 4, best);
}

INLINE void load_tile(const block_batch *batch, uint32_t unused_channels, tile *loaded)
{
    for (int i = 0; i < BLOCK_PIXELS; i++) {
        int32_t words[BATCH_BLOCKS];
        UNROLL for (int lane = 0; lane < BATCH_BLOCKS; lane++) memcpy(&words[lane], batch->pixels[lane][i], 4);
        lane_bits packed = {words[0], words[1], words[2], words[3]};
        UNROLL for (int c = 0; c < 4; c++) loaded->pixels[i][c] =
            __builtin_convertvector((packed >> (8 * c) | (unused_channels >> c & 1 ? 255 : 0)) & 255, lanes);
    }
    for (int c = 0; c < 4; c++)
        loaded->used[c] = lanes_all(unused_channels >> c & 1 ? 0 : 1);
}

static bool is_solid(const uint8_t pixels[BLOCK_PIXELS][4])
{
    return memcmp(pixels, pixels + 1, sizeof(uint8_t[BLOCK_PIXELS - 1][4])) == 0;
}

HOT_CLONES static void choose_modes(const block_batch *batch, uint32_t unused_channels, choice *best)
{
    const line_kind kind = {0, 4, 8, PARITY_EACH, 15};
    tile source;
    line whole;
    lanes misses[BLOCK_PIXELS][4];
    load_tile(batch, unused_channels, &source);
    fit_line(&source, NULL, kind, &whole, misses);
    best->error = whole.error;
    for (int lane = 0; lane < BATCH_BLOCKS; lane++) {
        best->blocks[lane] = (bc7_block){.mode = 6};
        copy_line(&whole, lane, kind, best->blocks[lane].ends[0], best->blocks[lane].indices[0]);
    }
    if (lanes_any(best->error > GOOD_ERROR))
        try_other_modes(&source, &whole, misses, best);
}

void fit_bc7(const block_batch *batch, uint32_t unused_channels, uint8_t blocks[BATCH_BLOCKS][BC7_BYTES])
{
    choice best;
    bool fitted = false;
    for (int lane = 0; lane < BATCH_BLOCKS; lane++) {
        bool solid = is_solid(batch->pixels[lane]);
        if (!solid && !fitted)
            choose_modes(batch, unused_channels, &best);
        fitted |= !solid;
        bc7_write(solid ? bc7_solid(batch->pixels[lane][0]) : best.blocks[lane], blocks[lane]);
    }
}

HOT_CLONES void fit_bc4(const block_batch *batch, uint32_t channel, uint8_t blocks[BATCH_BLOCKS][BC7_BYTES])
{
    const line_kind kind = {0, 1, 8, PARITY_NONE, 7};
    tile source;
    source.used[0] = lanes_all(1);
    for (int i = 0; i < BLOCK_PIXELS; i++)
        source.pixels[i][0] =
            __builtin_convertvector(((lane_bits){batch->pixels[0][i][channel], batch->pixels[1][i][channel],
                                                 batch->pixels[2][i][channel], batch->pixels[3][i][channel]}),
                                    lanes);
    line fitted;
    fit_line(&source, NULL, kind, &fitted, NULL);
    for (int lane = 0; lane < BATCH_BLOCKS; lane++) {
        uint8_t ends[2][4], steps[BLOCK_PIXELS] = {0};
        copy_line(&fitted, lane, kind, ends, steps);
        bc4_write(ends[0][0], ends[1][0], steps, blocks[lane] + (size_t)channel * BC4_BYTES);
    }
}
