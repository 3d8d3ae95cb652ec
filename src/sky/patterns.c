#include "sky/patterns.h"

#include "base/jobs.h"
#include "sky/sky_layout.h"

#include <meshoptimizer.h>

enum { VOLUME_ROWS = NOISE_SIDE * (NOISE_SIDE + 1) };

// A random point of the unit cube for each corner of a lattice that repeats. A corner is at most one period outside.
static inline vec3 lattice_point(int x, int y, int z, int across, int down, uint32_t seed)
{
    x += x < 0 ? across : x >= across ? -across : 0;
    y += y < 0 ? down : y >= down ? -down : 0;
    z += z < 0 ? across : z >= across ? -across : 0;
    uint32_t state = (uint32_t)x + ((uint32_t)y << 8) + ((uint32_t)z << 16) + (seed << 24), bits = random_next(&state);
    return vec3_scale((vec3){(float)(bits & 1023), (float)(bits >> 10 & 1023), (float)(bits >> 20 & 1023)},
                      1.0F / 1023);
}

// Perlin's noise, with `across` cells along x and z and `down` along y. `place` is in the unit cube.
static float gradient_noise(vec3 place, int across, int down, uint32_t seed)
{
    place = (vec3){place.x * (float)across, place.y * (float)down, place.z * (float)across};
    float sum = 0;
    for (int corner = 0; corner < (place.z > 0 ? 8 : 4); corner++) {
        int x = (int)place.x + (corner & 1), y = (int)place.y + (corner >> 1 & 1), z = (int)place.z + (corner >> 2);
        vec3 offset = vec3_sub(place, (vec3){(float)x, (float)y, (float)z});
        vec3 near = {1 - fabsf(offset.x), 1 - fabsf(offset.y), 1 - fabsf(offset.z)};
        float product = near.x * near.y * near.z;
        sum += product * product * (3 - 2 * near.x) * (3 - 2 * near.y) * (3 - 2 * near.z) *
               vec3_dot(offset, vec3_sub(lattice_point(x, y, z, across, down, seed), (vec3){0.5F, 0.5F, 0.5F}));
    }
    return sum;
}

// Worley's noise, squared: round puffs with creases between them.
static float billow_noise(vec3 place, int cells, uint32_t seed)
{
    place = vec3_scale(place, (float)cells);
    float nearest = 1;
    for (int z = (int)place.z - 1; z <= (int)place.z + 1; z++) {
        for (int y = (int)place.y - 1; y <= (int)place.y + 1; y++) {
            for (int x = (int)place.x - 1; x <= (int)place.x + 1; x++) {
                vec3 point = vec3_add(lattice_point(x, y, z, cells, cells, seed), (vec3){(float)x, (float)y, (float)z});
                vec3 offset = vec3_sub(point, place);
                nearest = MIN(nearest, vec3_dot(offset, offset));
            }
        }
    }
    return 1 - nearest;
}

// The volume is a strip of slices, each with its first row again at its end. A texel has its own two values and those
// of the next slice, so that one look gives all that trilinear filtering needs.
static bool fill_volume_slice(void *pixels, size_t slice, uint32_t worker, myr_error *error)
{
    (void)worker, (void)error;
    uint8_t (*texels)[NOISE_SIDE + 1][NOISE_SIDE][4] = pixels;
    size_t below = (slice + NOISE_SIDE - 1) % NOISE_SIDE;
    for (uint32_t row = 0; row <= NOISE_SIDE; row++) {
        for (uint32_t column = 0; column < NOISE_SIDE; column++) {
            vec3 place = vec3_scale((vec3){(float)column, (float)slice, (float)(row % NOISE_SIDE)}, 1.0F / NOISE_SIDE);
            float values[2] = {0.62F * billow_noise(place, 4, 1) + 0.38F * billow_noise(place, 9, 2) +
                                   0.2F * billow_noise(place, 17, 3) - 0.2F,
                               0.5F + 0.8F * gradient_noise(place, 4, 4, 4) + 0.5F * gradient_noise(place, 9, 9, 5) +
                                   0.3F * gradient_noise(place, 19, 19, 6)};
            for (int i = 0; i < 2; i++)
                texels[slice][row][column][i] = texels[below][row][column][2 + i] =
                    (uint8_t)lroundf(CLAMP(values[i], 0, 1) * 255);
        }
    }
    return true;
}

typedef struct octave {
    int across, down;
    float strength;
} octave;

// Cumulus; a slow drift; patches of cirrus; their fibres.
static const octave weather_octaves[4][6] = {
    {{5, 5, 0.45F}, {13, 13, 0.6F}, {29, 29, 1}, {53, 53, 0.85F}, {101, 101, 0.45F}},
    {{7, 7, 1}, {17, 17, 0.35F}},
    {{7, 11, 1}, {13, 29, 0.7F}, {31, 59, 0.4F}},
    {{7, 19, 1}, {13, 47, 0.8F}, {29, 101, 0.6F}, {61, 173, 0.4F}}};

// Each channel has a mean of 0 and a standard deviation of about 1.
static bool fill_weather_row(void *pixels, size_t row, uint32_t worker, myr_error *error)
{
    (void)worker, (void)error;
    const float octave_deviation = 0.122F;
    uint16_t (*texels)[WEATHER_SIDE][4] = pixels;
    for (uint32_t column = 0; column < WEATHER_SIDE; column++) {
        for (uint32_t channel = 0; channel < 4; channel++) {
            float sum = 0, variance = 0;
            uint32_t seed = 8 + channel * 8;
            for (const octave *it = weather_octaves[channel]; it->across; it++, seed++) {
                vec3 place = {(float)column / WEATHER_SIDE, (float)row / WEATHER_SIDE, 0};
                sum += it->strength * gradient_noise(place, it->across, it->down, seed);
                variance += it->strength * it->strength;
            }
            texels[row][column][channel] = meshopt_quantizeHalf(sum / (octave_deviation * sqrtf(variance)));
        }
    }
    return true;
}

bool keep_pattern(sky_pattern *pattern, pattern_kind kind, bool wanted, frame_context *context, myr_error *error)
{
    if (wanted == pattern->is_loaded)
        return true;
    bool is_volume = kind == PATTERN_VOLUME;
    gpu_image image = !wanted     ? (gpu_image){1, 1, GPU_FORMAT_LINEAR}
                      : is_volume ? (gpu_image){NOISE_SIDE, VOLUME_ROWS, GPU_FORMAT_LINEAR}
                                  : (gpu_image){WEATHER_SIDE, WEATHER_SIDE, GPU_FORMAT_HALF};
    uint64_t *pixels;
    if (!ALLOCATE(pixels, (size_t)image.width * image.height, error))
        return false;
    image.pixels = pixels;
    pattern->image = pattern->has_slot ? pattern->image : NO_INDEX;
    bool done = (!wanted || parallel_for(0, is_volume ? NOISE_SIDE : WEATHER_SIDE,
                                         is_volume ? fill_volume_slice : fill_weather_row, pixels, error)) &&
                gpu_textures_put(geometry_store(context->geometry)->textures, context->commands, &image,
                                 &pattern->image, error);
    free(pixels);
    pattern->has_slot |= done;
    pattern->is_loaded = done && wanted;
    return done;
}
