#include "image/mipmaps.h"

#include "base/jobs.h"
#include "base/lanes.h"
#include "base/memory.h"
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

bool mipmaps_allocate(uint32_t width, uint32_t height, mipmaps *chain, myr_error *error)
{
    *chain = (mipmaps){.count = blocks_level_count(width, height)};
    size_t starts[MAX_MIPMAP_LEVELS + 1] = {0};
    for (uint32_t i = 0; i < chain->count; i++) {
        chain->levels[i] = (myr_image){MAX(width >> i, 1), MAX(height >> i, 1)};
        starts[i + 1] = starts[i] + (size_t)chain->levels[i].width * chain->levels[i].height * 4;
    }
    if (!ALLOCATE_BIG(chain->levels[0].pixels, starts[chain->count], error))
        return false;
    for (uint32_t i = 1; i < chain->count; i++)
        chain->levels[i].pixels = chain->levels[0].pixels + starts[i];
    return true;
}

void mipmaps_free(mipmaps *chain)
{
    free(chain->levels[0].pixels);
    *chain = (mipmaps){0};
}

static inline lanes widen(const uint8_t *pixel)
{
    return __builtin_convertvector(((lane_bits){pixel[0], pixel[1], pixel[2], pixel[3]}), lanes);
}

static inline void narrow(lanes value, uint8_t *pixel)
{
    lane_bits rounded = __builtin_convertvector(value + 0.5F, lane_bits);
    for (int channel = 0; channel < 4; channel++)
        pixel[channel] = (uint8_t)rounded[channel];
}

// Never zero, as 127.5 is no byte.
static inline lanes read_direction(const uint8_t *pixel)
{
    lanes direction = (widen(pixel) - 127.5F) * (lanes){1, 1, 1, 0};
    return direction * (1 / sqrtf(lanes_dot(direction, direction)));
}

static inline void write_normal(lanes mean, uint8_t *pixel)
{
    float length = sqrtf(lanes_dot(mean, mean));
    lanes value = (length > 1e-6F ? mean / length : (lanes){0, 0, 1, 0}) * 127.5F + 127.5F;
    value[3] = 255 * sqrtf(MAX(1 - length, 0));
    narrow(value, pixel);
}

// A pixel in the form that is averaged.
static inline lanes read_pixel(const halving *job, const uint8_t *pixel)
{
    float alpha = (float)pixel[3] * (1.0F / 255);
    if (job->desc->format == BLOCKS_NORMAL)
        return read_direction(pixel) * (1 - alpha * alpha);
    if (job->desc->format != BLOCKS_COLOR)
        return widen(pixel);
    lanes color = {job->linear[pixel[0]], job->linear[pixel[1]], job->linear[pixel[2]], 1};
    return color * (job->desc->transparent ? lanes_all(alpha + LEAST_WEIGHT) : (lanes){1, 1, 1, alpha + LEAST_WEIGHT});
}

static inline void write_pixel(const halving *job, lanes mean, uint8_t *pixel)
{
    if (job->desc->format == BLOCKS_NORMAL) {
        write_normal(mean, pixel);
    } else if (job->desc->format != BLOCKS_COLOR) {
        narrow(mean, pixel);
    } else {
        lanes steps = mean * (job->desc->transparent ? LINEAR_STEPS / mean[3] : LINEAR_STEPS) + 0.5F;
        for (int channel = 0; channel < 3; channel++)
            pixel[channel] = job->encoded[(int)steps[channel]];
        pixel[3] = (uint8_t)(mean[3] * 255 + 0.5F);
    }
}

// The source pixels under pixel `at` of a halved row or column, from 2 * at on, weighted by area.
typedef struct taps {
    uint32_t count;
    float weights[3];
} taps;

static inline taps taps_of(uint32_t at, uint32_t source_size)
{
    if (source_size % 2 == 0)
        return (taps){2, {0.5F, 0.5F}};
    if (source_size == 1)
        return (taps){1, {1}};
    uint32_t half = source_size / 2;
    float unit = 1 / (float)source_size;
    return (taps){3, {(float)(half - at) * unit, (float)half * unit, (float)(at + 1) * unit}};
}

HOT_CLONES static void halve_row(const halving *job, uint32_t y)
{
    taps down = taps_of(y, job->from->height);
    for (uint32_t x = 0; x < job->to->width; x++) {
        taps across = taps_of(x, job->from->width);
        lanes mean = {0};
        for (size_t row = 0; row < down.count; row++) {
            const uint8_t *first = job->from->pixels + ((2 * (size_t)y + row) * job->from->width + 2 * (size_t)x) * 4;
            for (size_t column = 0; column < across.count; column++)
                mean += read_pixel(job, first + column * 4) * (down.weights[row] * across.weights[column]);
        }
        write_pixel(job, mean, job->to->pixels + ((size_t)y * job->to->width + x) * 4);
    }
}

static bool halve_rows(void *context, size_t index, uint32_t worker, myr_error *error)
{
    (void)worker, (void)error;
    const halving *job = context;
    for (size_t y = index * ROWS_PER_JOB; y < MIN((index + 1) * ROWS_PER_JOB, job->to->height); y++)
        halve_row(job, (uint32_t)y);
    return true;
}

HOT_CLONES static void normalize_level(const myr_image *level)
{
    for (size_t i = 0; i < pixel_count(level); i++)
        narrow(read_direction(level->pixels + i * 4) * 127.5F + (lanes){127.5F, 127.5F, 127.5F, 0},
               level->pixels + i * 4);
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

bool mipmaps_make(const myr_image *image, const block_desc *desc, mipmaps *chain, myr_error *error)
{
    if (!mipmaps_allocate(image->width, image->height, chain, error))
        return false;
    memcpy(chain->levels[0].pixels, image->pixels, pixel_count(image) * 4);
    halving job = {.desc = desc};
    if (desc->format == BLOCKS_COLOR)
        fill_srgb_tables(&job);
    if (desc->format == BLOCKS_NORMAL)
        normalize_level(&chain->levels[0]);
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

bool mipmaps_of_spread(const mipmaps *normals, mipmaps *spread, myr_error *error)
{
    const myr_image *first = &normals->levels[normals->count > 1];
    if (!mipmaps_allocate(first->width, first->height, spread, error))
        return false;
    for (size_t at = 0; first->pixels + at <= normals->levels[normals->count - 1].pixels; at += 4)
        spread->levels[0].pixels[at] = first->pixels[at + 3];
    return true;
}
