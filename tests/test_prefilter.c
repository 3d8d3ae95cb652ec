// The blurred levels of an environment or a sky, against a direct sum over its pixels.
#include "light/prefilter.h"
#include "support/device.h"
#include "support/test.h"

enum { WIDTH = 512, HEIGHT = 256, PIXELS = WIDTH * HEIGHT };

static dvec3 pixel_direction(uint32_t pixel)
{
    uint32_t row = pixel / WIDTH;
    double polar = M_PI * (row + 0.5) / HEIGHT, around = 2 * M_PI * ((pixel % WIDTH + 0.5) / WIDTH - 0.5);
    return (dvec3){sin(polar) * cos(around), cos(polar), sin(polar) * sin(around)};
}

static double reference_blur(const vec3 *pixels, const dvec3 *directions, dvec3 axis, double roughness)
{
    double sum = 0, total = 0, a2 = pow(roughness, 4);
    for (uint32_t i = 0; i < PIXELS; i++) {
        double cosine = dvec3_dot(directions[i], axis), spread = (1 + cosine) / 2 * (a2 - 1) + 1;
        double weight = MAX(cosine, 0) / (spread * spread) * sqrt(1 - directions[i].y * directions[i].y);
        sum += weight * pixels[i].x;
        total += weight;
    }
    return sum / total;
}

static dvec3 texel_direction(uint32_t index, uint32_t side)
{
    uint32_t row = index / (side + 1);
    double x = index % (side + 1) * 2.0 / side - 1, y = row * 2.0 / side - 1, z = 1 - fabs(x) - fabs(y);
    return dvec3_normalize((dvec3){x - copysign(MAX(-z, 0), x), y - copysign(MAX(-z, 0), y), z});
}

static double red_of(uvec2 texel)
{
    uint32_t bits = texel.x >> 11 << 10;
    float red;
    memcpy(&red, &bits, sizeof red);
    return red;
}

// Checks random texels of each level, and the brightest.
static void check_levels(const uvec2 *texels, uint32_t detail, const vec3 *pixels, double tolerance)
{
    static dvec3 directions[PIXELS];
    for (uint32_t i = 0; i < PIXELS; i++)
        directions[i] = pixel_direction(i);
    uint32_t seed = 1;
    for (uint32_t level = BLUR_LEVELS - 1; level > 0; level--) {
        uint32_t side = MAX(detail >> (level - 1), COARSE_LEVEL_SIDE), brightest = 0;
        for (uint32_t i = 0; i < LEVEL_TEXELS(side); i++)
            brightest = red_of(texels[i]) > red_of(texels[brightest]) ? i : brightest;
        for (int i = 0; i < 20; i++) {
            uint32_t index = i ? random_next(&seed) % LEVEL_TEXELS(side) : brightest;
            double expected =
                reference_blur(pixels, directions, texel_direction(index, side), level / (BLUR_LEVELS - 1.0));
            assert_double_equal(red_of(texels[index]) / expected, 1, tolerance);
        }
        texels += LEVEL_TEXELS(side);
    }
}

static void check_source(myr_device *device, uint32_t kind, uint32_t detail, const vec3 *pixels, double tolerance)
{
    myr_error error;
    radiance_map map = {0, detail};
    gpu_buffer *target = gpu_buffer_create(device, radiance_map_bytes(map), GPU_MEMORY_HOST, "map", &error);
    gpu_buffer *cells = gpu_buffer_create(device, LIGHT_CELL_BYTES, GPU_MEMORY_HOST, "cells", &error);
    gpu_buffer *source = gpu_buffer_create(device, PIXELS * sizeof(vec4), GPU_MEMORY_HOST, "source", &error);
    gpu_commands *commands = gpu_commands_create(device, &error);
    assert_ok(target && cells && source && commands);
    memset(cells->mapped, 0, LIGHT_CELL_BYTES);
    if (kind == SOURCE_CELLS)
        bin_environment(&(hdr_image){WIDTH, HEIGHT, (vec3 *)pixels}, cells->mapped);
    for (uint32_t i = 0; i < PIXELS; i++)
        ((vec4 *)source->mapped)[i] = (vec4){pixels[i].x, pixels[i].y, pixels[i].z};
    map.texels = target->address;
    graph frame = {0};
    declare_prefilter(&frame, (prefilter_job){kind,
                                              {map, source->address, WIDTH, HEIGHT},
                                              0,
                                              graph_import(&frame, "cells", cells, cells->size),
                                              graph_import(&frame, "map", target, target->size)});
    gpu_begin(commands);
    assert_ok(graph_execute(&frame, device, commands, false, &error) && gpu_submit(commands, &error) &&
              gpu_wait(commands, &error));
    check_levels(target->mapped, detail, pixels, tolerance);
    gpu_commands_destroy(commands);
    graph_free(&frame, device);
    gpu_buffer_destroy(device, target);
    gpu_buffer_destroy(device, cells);
    gpu_buffer_destroy(device, source);
}

static vec3 *make_sky(float scale)
{
    static vec3 pixels[PIXELS];
    for (uint32_t i = 0; i < PIXELS; i++) {
        dvec3 direction = pixel_direction(i);
        float value = scale * (float)(2 + direction.x + 0.5 * sin(4 * direction.y + 3 * direction.z));
        pixels[i] = (vec3){value, value, value};
    }
    return pixels;
}

static void a_sun_of_one_pixel_keeps_its_energy_and_shape(void **state)
{
    vec3 *pixels = make_sky(0.1F);
    pixels[70 * WIDTH + 333] = (vec3){1e5F, 1e5F, 1e5F};
    check_source(*state, SOURCE_CELLS, 128, pixels, 0.04);
}

static void a_night_sky_is_blurred_as_exactly_as_a_bright_one(void **state)
{
    check_source(*state, SOURCE_EQUIRECTANGULAR, 64, make_sky(1e-9F), 0.015);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sun_of_one_pixel_keeps_its_energy_and_shape),
        cmocka_unit_test(a_night_sky_is_blurred_as_exactly_as_a_bright_one),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
