#include "scene/generate/noise.h"

uint32_t random_stream(uint32_t seed, uint32_t index)
{
    uint32_t state = random_next(&seed) ^ index;
    return random_next(&state);
}

double random_between(uint32_t *state, double low, double high)
{
    return low + (high - low) * random_unit(state);
}

dvec3 random_direction(uint32_t *state)
{
    double y = random_between(state, -1, 1), angle = random_between(state, 0, 2 * M_PI), ring = sqrt(1 - y * y);
    return (dvec3){ring * cos(angle), y, ring * sin(angle)};
}

typedef struct lattice_step {
    uint32_t cell;
    double weight, slope; // of the next cell, and its derivative
} lattice_step;

static inline lattice_step locate(double coordinate)
{
    int64_t cell = (int64_t)coordinate;
    cell -= (double)cell > coordinate;
    double t = coordinate - (double)cell;
    return (lattice_step){(uint32_t)cell, t * t * (3 - 2 * t), 6 * t * (1 - t)};
}

static inline double lattice_value(uint32_t layer, uint32_t x, uint32_t z)
{
    uint32_t state = layer * 0x2c1b3c6dU + x * 0x8da6b343U + z * 0xcb1ab31fU;
    return 2 * random_unit(&state) - 1;
}

static inline dvec3 sample_layer(uint32_t layer, lattice_step x, lattice_step z)
{
    double corner = lattice_value(layer, x.cell, z.cell);
    double along_x = lattice_value(layer, x.cell + 1, z.cell) - corner;
    double along_z = lattice_value(layer, x.cell, z.cell + 1) - corner;
    double twist = lattice_value(layer, x.cell + 1, z.cell + 1) - corner - along_x - along_z;
    return (dvec3){x.slope * (along_x + twist * z.weight),
                   corner + along_x * x.weight + (along_z + twist * x.weight) * z.weight,
                   z.slope * (along_z + twist * x.weight)};
}

dvec3 noise_2d(uint32_t seed, double x, double z)
{
    return sample_layer(seed, locate(x), locate(z));
}

double noise_3d(uint32_t seed, dvec3 point)
{
    lattice_step x = locate(point.x), y = locate(point.y), z = locate(point.z);
    uint32_t layer = seed * 0x9e3779b1U + y.cell;
    double below = sample_layer(layer, x, z).y;
    return below + (sample_layer(layer + 1, x, z).y - below) * y.weight;
}

double fractal_noise(uint32_t seed, dvec3 point, int octaves, double gain)
{
    double sum = 0, strength = 1;
    for (int octave = 0; octave < octaves; octave++) {
        // Doubles and turns the lattice, which would otherwise show.
        sum += strength * noise_3d(seed + octave, point);
        point = (dvec3){(4 * point.x - 2 * point.y + 4 * point.z) / 3, (4 * point.x + 4 * point.y - 2 * point.z) / 3,
                        (4 * point.y - 2 * point.x + 4 * point.z) / 3};
        strength *= gain;
    }
    return sum;
}

double tiled_noise(uint32_t seed, double u, double v, uint32_t across, uint32_t down, int octaves, double gain)
{
    double sum = 0, strength = 1;
    for (int octave = 0; octave < octaves; octave++, across *= 2, down *= 2) {
        // Each octave is shifted, or their lattices would line up. Coordinates from -1 up stay positive.
        lattice_step x = locate((u + 1 + 0.377 * octave) * across), z = locate((v + 1 + 0.613 * octave) * down);
        uint32_t layer = seed * 16 + octave, left = x.cell % across, top = z.cell % down;
        uint32_t right = left + 1 == across ? 0 : left + 1, bottom = top + 1 == down ? 0 : top + 1;
        double upper = lattice_value(layer, left, top) * (1 - x.weight) + lattice_value(layer, right, top) * x.weight;
        double lower =
            lattice_value(layer, left, bottom) * (1 - x.weight) + lattice_value(layer, right, bottom) * x.weight;
        sum += strength * (upper + (lower - upper) * z.weight);
        strength *= gain;
    }
    return sum;
}
