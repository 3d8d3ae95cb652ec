#include "light/prefilter.h"

#include "base/jobs.h"
#include "base/memory.h"

enum { WIDEST = 256, NARROWEST = 64 };

// Weights under this share of the peak are dropped, which is what makes the sharp levels quick.
static const double faintest_weight = 1e-4;

static double overlap(double from, double to, uint32_t cell)
{
    return MIN(to, cell + 1) - MAX(from, cell);
}

// Each new texel is the mean, by solid angle, of what it covers, so a small sun keeps its energy.
static void resample(const hdr_image *source, const hdr_image *target)
{
    double across = (double)source->width / target->width, down = (double)source->height / target->height;
    for (uint32_t y = 0; y < target->height; y++) {
        dvec3 sums[WIDEST] = {0};
        double total = 0;
        for (uint32_t row = (uint32_t)(y * down); row < MIN((y + 1) * down, source->height); row++) {
            double weight = overlap(y * down, (y + 1) * down, row) * sin(M_PI * (row + 0.5) / source->height);
            const vec3 *pixels = source->pixels + (size_t)row * source->width;
            total += weight * across;
            for (uint32_t x = 0; x < target->width; x++)
                for (uint32_t column = (uint32_t)(x * across); column < MIN((x + 1) * across, source->width); column++)
                    sums[x] = dvec3_add(sums[x], dvec3_scale(dvec3_from(pixels[column]),
                                                             weight * overlap(x * across, (x + 1) * across, column)));
        }
        for (uint32_t x = 0; x < target->width; x++)
            target->pixels[y * target->width + x] = vec3_from(dvec3_scale(sums[x], 1 / total));
    }
}

typedef struct blur {
    hdr_image sharp, *blurred;
    double alpha_squared;
    double column_cosines[WIDEST];
} blur;

// GGX's distribution at the half vector, times the cosine; 1 at the peak.
static double lobe(const blur *work, double cosine)
{
    double spread = (1 + (work->alpha_squared - 1) * (1 + cosine) / 2) / work->alpha_squared;
    return MAX(cosine, 0) / (spread * spread);
}

static void add_scaled(float *restrict sums, const float *restrict values, size_t count, float weight)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += weight * values[i];
}

// Every texel of a row has the same weights, shifted. So this sums the whole sphere, with none of the blotches that
// sampling leaves around a sun.
static bool blur_row(void *context, size_t y, uint32_t worker, myr_error *error)
{
    (void)worker, (void)error;
    const blur *work = context;
    size_t width = work->sharp.width, height = work->sharp.height;
    float *sums = (float *)(work->blurred->pixels + y * width);
    double polar = M_PI * ((double)y + 0.5) / (double)height, total = 0;
    for (size_t row = 0; row < height; row++) {
        double other = M_PI * ((double)row + 0.5) / (double)height, ring = sin(other);
        double along = cos(polar) * cos(other), around = sin(polar) * ring;
        const float *values = (const float *)(work->sharp.pixels + row * width);
        for (size_t shift = 0; shift < 2 * height; shift++) {
            float weight = (float)((lobe(work, along + around * work->column_cosines[shift]) - faintest_weight) * ring);
            if (weight <= 0)
                continue;
            total += weight;
            size_t start = shift % width;
            add_scaled(sums, values + 3 * start, 3 * (width - start), weight);
            add_scaled(sums + 3 * (width - start), values, 3 * start, weight);
        }
    }
    for (size_t i = 0; i < 3 * width; i++)
        sums[i] /= (float)total;
    return true;
}

bool prefilter_environment(const hdr_image *source, uint32_t level, hdr_image *blurred, myr_error *error)
{
    // A map of one column, such as a gradient, is the same all the way round, and stays so.
    uint32_t height = MAX(WIDEST >> (level - 1), NARROWEST) / 2, width = source->width > 1 ? 2 * height : 1;
    blur work = {{width, height, NULL}, blurred, pow((double)level / (ENVIRONMENT_LEVELS - 1), 4)};
    *blurred = work.sharp;
    bool done = ALLOCATE(work.sharp.pixels, width * height, error) && ALLOCATE(blurred->pixels, width * height, error);
    if (done) {
        resample(source, &work.sharp);
        for (uint32_t shift = 0; shift < 2 * height; shift++)
            work.column_cosines[shift] = cos(M_PI * shift / height);
        done = parallel_for(0, height, blur_row, &work, error);
    }
    free(work.sharp.pixels);
    return done;
}
