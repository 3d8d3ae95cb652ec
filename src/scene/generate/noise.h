// Seeded randomness: value noise from -1 to 1 with features about one unit apart, and random draws.
#pragma once

#include "base/maths.h"

// The value in y, and its derivatives along x and z in those.
dvec3 noise_2d(uint32_t seed, double x, double z);
double noise_3d(uint32_t seed, dvec3 point);

// Each octave has twice the frequency of the last, and `gain` times its strength.
double fractal_noise(uint32_t seed, dvec3 point, int octaves, double gain);

// Fractal noise that repeats when `u` or `v` grows by 1, with this many features along each in its first octave.
double tiled_noise(uint32_t seed, double u, double v, uint32_t across, uint32_t down, int octaves, double gain);

// A state for random_next that is independent for each `index`.
uint32_t random_stream(uint32_t seed, uint32_t index);

double random_between(uint32_t *state, double low, double high);
dvec3 random_direction(uint32_t *state);
