// Every mode comes down to lines through some channels of some pixels: along the principal axis, then by least squares.
#pragma once

#include "base/wide.h"
#include "image/blocks_bits.h"

#define OPACITY_WEIGHT 16.0F // so that opaque stays opaque, and clear stays clear

typedef struct tile {
    wide pixels[BLOCK_PIXELS][4];
    wide used[4]; // 1, or 0 for a channel whose error does not count
} tile;

typedef enum parity { PARITY_NONE, PARITY_SHARED, PARITY_EACH } parity;

typedef struct line_kind {
    int first, end; // its channels
    int end_bits;   // with the parity bit, which is the lowest and common to the channels
    parity parity;
    int index_bits;
} line_kind;

typedef struct line {
    wide ends[2][4];
    wide indices[BLOCK_PIXELS];
    wide error;
} line;

static inline float last_index(line_kind kind)
{
    return (float)((1 << kind.index_bits) - 1);
}

ALWAYS_INLINE wide nearest(wide value)
{
    return value + 0x1.8p23F - 0x1.8p23F;
}

ALWAYS_INLINE wide limit(wide value, float most)
{
    return wide_clamp(value, 0, most);
}

// `members` has 1 or 0 for each pixel, or is NULL for all.
ALWAYS_INLINE wide if_member(const wide *members, int pixel, wide value)
{
    return members ? members[pixel] * value : value;
}

// Its largest component is about 1, or all are 0.
ALWAYS_INLINE void principal_axis(const tile *source, const wide *members, line_kind kind, const wide mean[4],
                                  wide axis[4])
{
    wide covariance[4][4] = {0};
    for (int i = 0; i < BLOCK_PIXELS; i++) {
        wide offset[4];
        UNROLL for (int a = kind.first; a < kind.end; a++)
        {
            offset[a] = if_member(members, i, source->pixels[i][a] - mean[a]);
            UNROLL for (int b = kind.first; b <= a; b++) covariance[a][b] += offset[a] * offset[b];
        }
    }
    wide widest = wide_all(-1);
    UNROLL for (int a = kind.first; a < kind.end; a++)
    {
        UNROLL for (int b = kind.first; b < kind.end; b++) axis[b] =
            wide_select(wide_less(widest, covariance[a][a]), covariance[MAX(a, b)][MIN(a, b)], axis[b]);
        widest = wide_max(widest, covariance[a][a]);
    }
    wide scale = 1 / (widest + 1e-3F);
    for (int round = 0; round < 2; round++) {
        wide next[4] = {0};
        UNROLL for (int a = kind.first; a < kind.end; a++) UNROLL for (int b = kind.first; b < kind.end; b++) next[a] +=
            covariance[MAX(a, b)][MIN(a, b)] * axis[b];
        UNROLL for (int a = kind.first; a < kind.end; a++) axis[a] = next[a] * scale;
    }
    UNROLL for (int a = kind.first; a < kind.end; a++) axis[a] *= scale;
}

// Spreads indices evenly over the pixels' extent along the axis, then solves for the ends that suit them best.
ALWAYS_INLINE void free_ends(const tile *source, const wide *members, line_kind kind, wide ends[2][4])
{
    wide count = {0}, mean[4] = {0}, axis[4] = {0};
    for (int i = 0; i < BLOCK_PIXELS; i++) {
        count += if_member(members, i, wide_all(1));
        UNROLL for (int c = kind.first; c < kind.end; c++) mean[c] += if_member(members, i, source->pixels[i][c]);
    }
    UNROLL for (int c = kind.first; c < kind.end; c++) mean[c] /= count;
    if (kind.end - kind.first > 1)
        principal_axis(source, members, kind, mean, axis);
    else
        axis[kind.first] = wide_all(1);
    wide along[BLOCK_PIXELS], low = {0}, high = {0};
    for (int i = 0; i < BLOCK_PIXELS; i++) {
        wide sum = {0};
        UNROLL for (int c = kind.first; c < kind.end; c++) sum += (source->pixels[i][c] - mean[c]) * axis[c];
        along[i] = if_member(members, i, sum);
        low = wide_min(low, along[i]);
        high = wide_max(high, along[i]);
    }
    wide scale = last_index(kind) / (high - low + 1e-4F), total = {0}, squares = {0}, products[4] = {0};
    for (int i = 0; i < BLOCK_PIXELS; i++) {
        wide index = if_member(members, i, nearest((along[i] - low) * scale));
        total += index;
        squares += index * index;
        UNROLL for (int c = kind.first; c < kind.end; c++) products[c] += index * (source->pixels[i][c] - mean[c]);
    }
    wide middle = total / count, inverse_spread = 1 / wide_max(squares - total * middle, wide_all(0.25F));
    UNROLL for (int c = kind.first; c < kind.end; c++)
    {
        wide slope = products[c] * inverse_spread;
        ends[0][c] = limit(mean[c] - slope * middle, 255);
        ends[1][c] = limit(mean[c] + slope * (last_index(kind) - middle), 255);
    }
}

// The nearest byte that an end of this kind can hold with the given parity bit.
ALWAYS_INLINE wide snap(wide value, line_kind kind, float low_bit)
{
    float most = (float)((1 << kind.end_bits) - 1), shift = (float)(1 << (8 - kind.end_bits));
    wide code = value * (most / 255);
    code = kind.parity ? limit(nearest((code - low_bit) * 0.5F), (most - 1) / 2) * 2 + low_bit : nearest(code);
    return code * shift + nearest(code * (shift / (most + 1)) - 0.499F);
}

ALWAYS_INLINE void snap_ends(const tile *source, line_kind kind, wide ends[2][4])
{
    wide snapped[2][2][4], odd_gain[2] = {0};
    for (int end = 0; end < 2; end++)
        UNROLL for (int c = kind.first; c < kind.end; c++)
        {
            wide even = snap(ends[end][c], kind, 0), odd = snap(ends[end][c], kind, 1), weight = source->used[c];
            if (c == 3)
                weight *= wide_select(wide_less(wide_all(127), wide_abs(ends[end][c] - 127.5F)),
                                      wide_all(OPACITY_WEIGHT), wide_all(1));
            odd_gain[end] += weight * (odd - even) * (2 * ends[end][c] - odd - even);
            snapped[end][0][c] = even;
            snapped[end][1][c] = odd;
        }
    for (int end = 0; end < 2; end++) {
        wide gain = kind.parity == PARITY_SHARED ? odd_gain[0] + odd_gain[1] : odd_gain[end];
        // The bit is also that of an opaque alpha which the line leaves out.
        if (kind.parity == PARITY_EACH && kind.end == 3)
            gain += OPACITY_WEIGHT * source->used[3];
        UNROLL for (int c = kind.first; c < kind.end; c++) ends[end][c] =
            wide_select(wide_less(wide_all(0), gain), snapped[end][1][c], snapped[end][0][c]);
    }
}

// `misses`, unless NULL, gets how far each channel of each pixel is from the line.
ALWAYS_INLINE void fit_line(const tile *source, const wide *members, line_kind kind, line *fitted, wide (*misses)[4])
{
    free_ends(source, members, kind, fitted->ends);
    snap_ends(source, kind, fitted->ends);
    wide span[4], direction[4], squared = wide_all(1e-4F), error = {0};
    UNROLL for (int c = kind.first; c < kind.end; c++)
    {
        span[c] = (fitted->ends[1][c] - fitted->ends[0][c]) * source->used[c];
        squared += span[c] * span[c];
    }
    UNROLL for (int c = kind.first; c < kind.end; c++)
    {
        direction[c] = span[c] * (last_index(kind) / squared);
        span[c] *= 1 / last_index(kind);
    }
    for (int i = 0; i < BLOCK_PIXELS; i++) {
        wide offset[4], along = {0}, sum = {0};
        UNROLL for (int c = kind.first; c < kind.end; c++)
        {
            offset[c] = (source->pixels[i][c] - fitted->ends[0][c]) * source->used[c];
            along += offset[c] * direction[c];
        }
        fitted->indices[i] = if_member(members, i, limit(nearest(along), last_index(kind)));
        UNROLL for (int c = kind.first; c < kind.end; c++)
        {
            wide miss = offset[c] - span[c] * fitted->indices[i];
            sum += miss * miss;
            if (misses)
                misses[i][c] = miss;
        }
        error += if_member(members, i, sum);
    }
    fitted->error = error;
}
