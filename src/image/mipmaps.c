#include "image/mipmaps.h"

#include "base/jobs.h"
#include "base/memory.h"
#include "base/wide.h"
#include "image/pixels.h"

enum { LINEAR_STEPS = 8192, ROWS_PER_JOB = 32, COVERAGE_SAMPLES = 8192, FEWEST_COVERAGE_PIXELS = 16 };

// Gives a wholly clear area a colour.
static const float LEAST_WEIGHT = 1e-4F;

typedef struct halving {
    const block_desc *desc;
    const myr_image *from, *to;
    float linear[256];
    uint8_t encoded[LINEAR_STEPS + 1];
} halving;

// Of the levels from `first` on.
static bool allocate_levels(uint32_t width, uint32_t height, uint32_t first, mipmaps *chain, myr_error *error)
{
    *chain = (mipmaps){.count = blocks_level_count(width, height)};
    size_t starts[MAX_MIPMAP_LEVELS + 1] = {0};
    for (uint32_t i = first; i < chain->count; i++) {
        chain->levels[i] = (myr_image){MAX(width >> i, 1), MAX(height >> i, 1)};
        starts[i + 1] = starts[i] + pixel_count(&chain->levels[i]) * 4;
    }
    if (!ALLOCATE_BIG(chain->allocation, starts[chain->count], error))
        return false;
    chain->levels[first].pixels = chain->allocation;
    for (uint32_t i = first + 1; i < chain->count; i++)
        chain->levels[i].pixels = chain->allocation + starts[i];
    return true;
}

bool mipmaps_allocate(uint32_t width, uint32_t height, mipmaps *chain, myr_error *error)
{
    return allocate_levels(width, height, 0, chain, error);
}

void mipmaps_free(mipmaps *chain)
{
    free(chain->allocation);
    *chain = (mipmaps){0};
}

ALWAYS_INLINE wide_bits narrow(wide3 color, wide alpha)
{
    return wide_to_field(color.x + 0.5F, 0) | wide_to_field(color.y + 0.5F, 8) | wide_to_field(color.z + 0.5F, 16) |
           wide_to_field(alpha + 0.5F, 24);
}

ALWAYS_INLINE wide3 widen_color(wide_bits words)
{
    return (wide3){wide_from_bytes(words, 0), wide_from_bytes(words, 1), wide_from_bytes(words, 2)};
}

// Never zero, as 127.5 is no byte.
ALWAYS_INLINE wide3 read_directions(wide_bits words)
{
    wide3 directions = wide3_sub(widen_color(words), wide3_all(lanes_all(127.5F)));
    return wide3_scale(directions, 1 / wide_sqrt(wide3_dot(directions, directions)));
}

ALWAYS_INLINE wide_bits write_directions(wide3 directions, wide alpha)
{
    return narrow(wide3_add(wide3_scale(directions, wide_all(127.5F)), wide3_all(lanes_all(127.5F))), alpha);
}

// Eight pixels in the form that is averaged.
typedef struct blend {
    wide3 color;
    wide alpha;
} blend;

// Of every other pixel.
ALWAYS_INLINE wide read_linear(const halving *job, const uint8_t *at)
{
    const float *linear = job->linear;
    return (wide){linear[at[0]],  linear[at[8]],  linear[at[16]], linear[at[24]],
                  linear[at[32]], linear[at[40]], linear[at[48]], linear[at[56]]};
}

// Every other one of sixteen.
ALWAYS_INLINE blend read_pixels(const halving *job, const uint8_t *pixels)
{
    wide_bits first, second;
    memcpy(&first, pixels, sizeof first);
    memcpy(&second, pixels + sizeof first, sizeof second);
    wide_bits words = __builtin_shufflevector(first, second, 0, 2, 4, 6, 8, 10, 12, 14);
    wide alpha = wide_from_bytes(words, 3), opacity = alpha * (1.0F / 255);
    if (job->desc->format == BLOCKS_NORMAL)
        return (blend){wide3_scale(read_directions(words), 1 - opacity * opacity)};
    if (job->desc->format != BLOCKS_COLOR)
        return (blend){widen_color(words), alpha};
    wide3 color = {read_linear(job, pixels), read_linear(job, pixels + 1), read_linear(job, pixels + 2)};
    return (blend){job->desc->transparent ? wide3_scale(color, opacity + LEAST_WEIGHT) : color, opacity + LEAST_WEIGHT};
}

ALWAYS_INLINE wide_bits write_srgb(const halving *job, wide steps)
{
    const uint8_t *encoded = job->encoded;
    wide_bits at = wide_to_field(steps + 0.5F, 0);
    return (wide_bits){encoded[at[0]], encoded[at[1]], encoded[at[2]], encoded[at[3]],
                       encoded[at[4]], encoded[at[5]], encoded[at[6]], encoded[at[7]]};
}

ALWAYS_INLINE wide_bits write_pixels(const halving *job, blend mean)
{
    if (job->desc->format == BLOCKS_NORMAL) {
        wide length = wide_sqrt(wide3_dot(mean.color, mean.color));
        wide_bits has_direction = wide_less(wide_all(1e-6F), length);
        wide3 unit = wide3_scale(mean.color, wide_select(has_direction, 1 / length, wide_all(0)));
        unit.z = wide_select(has_direction, unit.z, wide_all(1));
        return write_directions(unit, 255 * wide_sqrt(wide_max(1 - length, wide_all(0))));
    }
    if (job->desc->format != BLOCKS_COLOR)
        return narrow(mean.color, mean.alpha);
    wide3 steps = wide3_scale(mean.color, LINEAR_STEPS / (job->desc->transparent ? mean.alpha : wide_all(1)));
    return write_srgb(job, steps.x) | write_srgb(job, steps.y) << 8 | write_srgb(job, steps.z) << 16 |
           wide_to_field(mean.alpha * 255 + 0.5F, 24);
}

// The source pixels under each pixel `at` of a halved row or column, from 2 * at on, weighted by area.
typedef struct taps {
    wide weights[3];
    uint32_t count;
} taps;

ALWAYS_INLINE taps taps_of(wide at, uint32_t source_size)
{
    if (source_size % 2 == 0)
        return (taps){{wide_all(0.5F), wide_all(0.5F)}, 2};
    if (source_size == 1)
        return (taps){{wide_all(1)}, 1};
    float half = (float)(source_size - 1) / 2, unit = 1 / (float)source_size;
    return (taps){{(half - at) * unit, wide_all(half * unit), (at + 1) * unit}, 3};
}

// Copies up to a vector's worth, and the usual amount without a call.
static inline void copy_pixels(void *to, const void *from, size_t count)
{
    if (count >= WIDE_LANES)
        memcpy(to, from, sizeof(wide_bits));
    else
        memcpy(to, from, 4 * count);
}

HOT_CLONES static void halve_row(const halving *job, size_t y)
{
    const size_t from_width = job->from->width, width = job->to->width;
    taps down = taps_of(wide_all((float)y), job->from->height);
    for (size_t x = 0; x < width; x += WIDE_LANES) {
        wide columns = __builtin_convertvector(LANE_NUMBERS + (int32_t)x, wide);
        taps across = taps_of(wide_min(columns, wide_all((float)(width - 1))), job->from->width);
        blend mean = {0};
        for (size_t row = 0; row < down.count; row++) {
            const uint8_t *pixels = job->from->pixels + ((2 * y + row) * from_width + 2 * x) * 4;
            uint8_t padded[(2 * WIDE_LANES + 2) * 4];
            if ((from_width - 2 * x) * 4 < sizeof padded)
                pixels = memcpy(memset(padded, 0, sizeof padded), pixels, (from_width - 2 * x) * 4);
            for (size_t column = 0; column < across.count; column++) {
                blend own = read_pixels(job, pixels + column * 4);
                wide weight = down.weights[row] * across.weights[column];
                mean = (blend){wide3_add(mean.color, wide3_scale(own.color, weight)), mean.alpha + own.alpha * weight};
            }
        }
        wide_bits words = write_pixels(job, mean);
        copy_pixels(job->to->pixels + (y * width + x) * 4, &words, width - x);
    }
}

static bool halve_rows(void *context, size_t index, uint32_t worker, myr_error *error)
{
    (void)worker, (void)error;
    const halving *job = context;
    for (size_t y = index * ROWS_PER_JOB; y < MIN((index + 1) * ROWS_PER_JOB, job->to->height); y++)
        halve_row(job, y);
    return true;
}

HOT_CLONES static void copy_normalized(const myr_image *from, const myr_image *to)
{
    for (size_t i = 0, count = pixel_count(from); i < count; i += WIDE_LANES) {
        wide_bits words = {0};
        copy_pixels(&words, from->pixels + i * 4, count - i);
        words = write_directions(read_directions(words), wide_all(0));
        copy_pixels(to->pixels + i * 4, &words, count - i);
    }
}

// shares[a] is the share of the area where alpha, as a GPU filters it, is a or more. Large levels are sampled.
static void measure_coverage(const myr_image *level, double shares[257])
{
    size_t counts[256] = {0};
    uint32_t seed = 1;
    for (int sample = 0; sample < COVERAGE_SAMPLES; sample++) {
        size_t at = pixel_count(level) * sample / COVERAGE_SAMPLES;
        uint32_t bits = random_next(&seed), across = bits & 255, down = bits >> 8 & 255, sum = 0;
        at += (bits >> 16) % DIVIDE_UP(pixel_count(level), COVERAGE_SAMPLES);
        for (uint32_t corner = 0; corner < 4; corner++) {
            size_t x = (at + corner % 2) % level->width, y = (at / level->width + corner / 2) % level->height;
            sum += level->pixels[(y * level->width + x) * 4 + 3] * (corner % 2 ? across : 256 - across) *
                   (corner / 2 ? down : 256 - down);
        }
        counts[sum >> 16]++;
    }
    shares[256] = 0;
    for (int alpha = 255; alpha >= 0; alpha--)
        shares[alpha] = shares[alpha + 1] + (double)counts[alpha] / COVERAGE_SAMPLES;
}

// Scales alpha so that the threshold which gives `coverage` lands on `cutoff` (Castano, "Computing Alpha Mipmaps").
static void restore_coverage(const myr_image *level, int cutoff, double coverage)
{
    double shares[257];
    measure_coverage(level, shares);
    int best = cutoff;
    for (int distance = 1; distance < 256; distance++)
        for (int other = cutoff - distance; other <= cutoff + distance; other += 2 * distance)
            if (other >= 1 && other <= 255 && fabs(shares[other] - coverage) < fabs(shares[best] - coverage) - 1e-9)
                best = other;
    uint8_t scaled[256];
    for (int alpha = 0; alpha < 256; alpha++)
        scaled[alpha] = (uint8_t)MIN((alpha * cutoff + best / 2) / best, 255);
    for (size_t i = 0; i < pixel_count(level); i++)
        level->pixels[i * 4 + 3] = scaled[level->pixels[i * 4 + 3]];
}

static void keep_coverage(const mipmaps *chain, float alpha_cutoff)
{
    int cutoff = (int)ceilf(alpha_cutoff * 255);
    double shares[257];
    measure_coverage(&chain->levels[0], shares);
    // Twice, as alpha that is clipped at 255 covers less than it was meant to.
    for (uint32_t i = 1; i < chain->count && pixel_count(&chain->levels[i]) >= FEWEST_COVERAGE_PIXELS; i++)
        for (int round = 0; round < 2; round++)
            restore_coverage(&chain->levels[i], cutoff, shares[cutoff]);
}

// Filtering mixes the colours of clear pixels into an edge, so they take those of the level above, and leave no fringe.
static void fill_clear_pixels(const mipmaps *chain)
{
    for (uint32_t i = chain->count - 1; i > 0; i--) {
        const myr_image *coarse = &chain->levels[i], *fine = coarse - 1;
        for (size_t y = 0; y < fine->height; y++) {
            uint8_t *row = fine->pixels + y * fine->width * 4;
            const uint8_t *above = coarse->pixels + MIN(y / 2, coarse->height - 1) * coarse->width * 4;
            for (size_t x = 0; x < fine->width; x++)
                if (row[x * 4 + 3] == 0)
                    memcpy(row + x * 4, above + MIN(x / 2, coarse->width - 1) * 4, 3);
        }
    }
}

static void fill_srgb_tables(halving *job)
{
    int step = 0;
    for (int value = 0; value < 256; value++) {
        job->linear[value] = srgb_to_linear((float)value / 255);
        float limit = srgb_to_linear(((float)value + 0.5F) / 255) * LINEAR_STEPS;
        while (step <= LINEAR_STEPS && (float)step < limit)
            job->encoded[step++] = (uint8_t)value;
    }
}

// Makes the other levels from the first. Frees the chain on failure.
static bool fill_levels(const block_desc *desc, mipmaps *chain, myr_error *error)
{
    halving job = {.desc = desc};
    if (desc->format == BLOCKS_COLOR)
        fill_srgb_tables(&job);
    for (uint32_t i = 1; i < chain->count; i++) {
        job.from = &chain->levels[i - 1];
        job.to = &chain->levels[i];
        if (!parallel_for(desc->threads, DIVIDE_UP(job.to->height, ROWS_PER_JOB), halve_rows, &job, error)) {
            mipmaps_free(chain);
            return false;
        }
    }
    if (desc->format == BLOCKS_COLOR && desc->transparent)
        fill_clear_pixels(chain);
    if (desc->format == BLOCKS_COLOR && desc->alpha_cutoff > 0 && desc->alpha_cutoff <= 1)
        keep_coverage(chain, desc->alpha_cutoff);
    return true;
}

bool mipmaps_make(const myr_image *image, const block_desc *desc, mipmaps *chain, myr_error *error)
{
    if (!mipmaps_allocate(image->width, image->height, chain, error))
        return false;
    if (desc->format == BLOCKS_NORMAL)
        copy_normalized(image, &chain->levels[0]);
    else
        memcpy(chain->levels[0].pixels, image->pixels, pixel_count(image) * 4);
    return fill_levels(desc, chain, error);
}

bool mipmaps_make_borrowing(const myr_image *image, const block_desc *desc, mipmaps *chain, myr_error *error)
{
    if (desc->format == BLOCKS_NORMAL || desc->transparent)
        return mipmaps_make(image, desc, chain, error);
    if (!allocate_levels(image->width, image->height, 1, chain, error))
        return false;
    chain->levels[0] = *image;
    return fill_levels(desc, chain, error);
}

bool mipmaps_of_spread(const mipmaps *normals, mipmaps *spread, myr_error *error)
{
    const myr_image *first = &normals->levels[normals->count > 1];
    if (!mipmaps_allocate(first->width, first->height, spread, error))
        return false;
    for (size_t at = 0; first->pixels + at <= normals->levels[normals->count - 1].pixels; at += 4)
        spread->levels[0].pixels[at] = first->pixels[at + 3];
    return true;
}
