// A lone massif, and the gullies that water cuts in any slope.
#include "scene/generate/noise.h"
#include "scene/generate/shapes.h"

double mountain_height(const recipe *plan, double x, double z)
{
    uint32_t seed = random_stream(plan->seed, 0);
    double u = x / plan->wavelength, v = z / plan->wavelength;
    double inward = 1 - 2 * sqrt(x * x + z * z) / plan->size;
    if (inward <= 0)
        return 0;
    dvec3 warp = noise_2d(seed, 0.8 * u + 3.3, 0.8 * v + 7.1);
    u += 0.18 * warp.x;
    v += 0.18 * warp.z;
    double first = noise_2d(seed + 1, 0.8 * u + 0.6 * v, 0.8 * v - 0.6 * u).y;
    double second = noise_2d(seed + 2, 2.1 * u + 0.3, 2.1 * v + 0.7).y;
    double third = noise_2d(seed + 3, 2.9 * u - 3.1 * v, 3.1 * u + 2.9 * v).y;
    double ridges =
        1 - 0.45 * sqrt(first * first + 2e-4) - 0.24 * sqrt(second * second + 4e-4) - 0.1 * sqrt(third * third + 1e-3);
    return plan->height * inward * (0.55 * smoothstep(0, 0.7, inward) + 0.45 * inward) * ridges * 1.2;
}

// Waves along `across`, whose phases are drawn at the corners of a lattice. Gives their cosine in x and sine in z.
static dvec3 blend_waves(uint32_t seed, dvec3 point, dvec3 across)
{
    double left = floor(point.x), top = floor(point.z);
    dvec3 sum = {0};
    for (int corner = 0; corner < 4; corner++) {
        double x = left + (corner & 1), z = top + (corner >> 1);
        dvec3 offset = {point.x - x, 0, point.z - z};
        uint32_t state = random_stream(seed + (uint32_t)(int64_t)x * 0x8da6b343U, (uint32_t)(int64_t)z);
        float phase = (float)(2 * M_PI * (dvec3_dot(offset, across) + random_unit(&state)));
        sum = advance(sum, (dvec3){cosf(phase), 0, sinf(phase)},
                      smoothstep(1, 0, fabs(offset.x)) * smoothstep(1, 0, fabs(offset.z)));
    }
    return sum;
}

// Each octave runs down the slope that those before it leave, so gullies branch.
double gully_height(uint32_t seed, dvec3 point, dvec3 slope, double spacing, double octaves)
{
    double height = 0, steepness = 0.42 * smoothstep(0.05, 0.8, dvec3_length(slope));
    for (int octave = 0; octave < octaves && steepness > 0; octave++) {
        dvec3 across = dvec3_normalize((dvec3){slope.z, 0, -slope.x});
        dvec3 wave = blend_waves(seed * 32 + octave, dvec3_scale(point, 1 / spacing), across);
        double length = dvec3_length(wave) + 1e-9;
        double strength = steepness * MIN(octaves - octave, 1.0) * smoothstep(0, 0.5, length) *
                          smoothstep(0, 0.35, dvec3_length(slope));
        // Sharp crests between round beds.
        height += strength * spacing * 0.36 * (0.64 - sqrt(MAX(0.5 - 0.5 * wave.x / length, 0.0)));
        slope = advance(slope, across, -1.1 * strength * wave.z / length);
        spacing /= 2;
        steepness *= 1.04;
    }
    return height;
}
