#include "light/reflectance.h"

#include "base/jobs.h"
#include "base/memory.h"

#include <complex.h>

enum { REFLECTANCE_SAMPLES = 256, SHEEN_STEPS = 12 };

static double smith_lambda(double alpha, double cosine)
{
    return (sqrt(1 + alpha * alpha * (1 / (cosine * cosine) - 1)) - 1) / 2;
}

// Samples the normals that the view can see (Dupuy and Benyoub, "Sampling Visible GGX Normals with Spherical Caps",
// 2023), at the points of a lattice.
static vec3 integrate_reflectance(double facing, double alpha)
{
    dvec3 view = {sqrt(1 - facing * facing), 0, facing}, sum = {0};
    dvec3 stretched = dvec3_normalize((dvec3){alpha * view.x, 0, view.z});
    double masking = 1 + smith_lambda(alpha, facing);
    double complex heading = 1, golden_turn = cexp(2.399963229728653 * I);
    for (int i = 0; i < REFLECTANCE_SAMPLES; i++, heading *= golden_turn) {
        double z = (i + 0.5) / REFLECTANCE_SAMPLES * (1 + stretched.z) - stretched.z, ring = sqrt(1 - z * z);
        dvec3 half = dvec3_normalize(
            (dvec3){alpha * (ring * creal(heading) + stretched.x), alpha * ring * cimag(heading), z + stretched.z});
        double incidence = dvec3_dot(view, half), light = 2 * incidence * half.z - facing;
        if (light <= 0)
            continue;
        double unshadowed = masking / (masking + smith_lambda(alpha, light)), away = 1 - incidence;
        double grazing = away * away * away * away * away;
        sum = dvec3_add(sum, (dvec3){unshadowed * (1 - grazing), unshadowed * grazing, 0});
    }
    return vec3_from(dvec3_scale(sum, 1.0 / REFLECTANCE_SAMPLES));
}

// The lobe of sheen_lobe in brdf.glsl, summed over a grid of halfway vectors.
static float integrate_sheen(double facing, double alpha)
{
    double sum = 0, exponent = 1 / MAX(alpha, SMOOTHEST_SHEEN), view_sine = sqrt(1 - facing * facing);
    double turns[SHEEN_STEPS];
    for (int step = 0; step < SHEEN_STEPS; step++)
        turns[step] = cos(M_PI * (step + 0.5) / SHEEN_STEPS);
    for (int ring = 0; ring < SHEEN_STEPS; ring++) {
        // Even steps through the distribution of the normals' projected area.
        double sine = pow((ring + 0.5) / SHEEN_STEPS, 1 / (exponent + 2)), cosine = sqrt(1 - sine * sine);
        for (int step = 0; step < SHEEN_STEPS; step++) {
            double incidence = view_sine * sine * turns[step] + facing * cosine;
            double light = 2 * incidence * cosine - facing;
            if (light > 0)
                sum += light * incidence / (cosine * (light + facing - light * facing));
        }
    }
    return (float)MIN(sum / (SHEEN_STEPS * SHEEN_STEPS), 1);
}

static bool tabulate_row(void *context, size_t row, uint32_t worker, myr_error *error)
{
    (void)worker, (void)error;
    const hdr_image *table = context;
    double alpha = pow((double)row / (REFLECTANCE_SIDE - 1), 2);
    for (uint32_t column = 0; column < REFLECTANCE_SIDE; column++) {
        double facing = MAX(pow(column / (REFLECTANCE_SIDE - 1.0), 2), 1e-4);
        vec3 *entry = &table->pixels[row * REFLECTANCE_SIDE + column];
        *entry = integrate_reflectance(facing, alpha);
        entry->z = integrate_sheen(facing, alpha);
    }
    return true;
}

bool make_reflectance_table(hdr_image *table, myr_error *error)
{
    *table = (hdr_image){REFLECTANCE_SIDE, REFLECTANCE_SIDE, NULL};
    return ALLOCATE(table->pixels, REFLECTANCE_SIDE * REFLECTANCE_SIDE, error) &&
           parallel_for(0, REFLECTANCE_SIDE, tabulate_row, table, error);
}
