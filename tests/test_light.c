// Environment light and the sun, against analytic values and brute-force integrals.
#include "image/hdr.h"
#include "myriad/light.h"
#include "support/device.h"
#include "support/shapes.h"
#include "support/stage.h"
#include "support/test.h"

#include <stdio.h>

enum { SIDE = 48, MAP_WIDTH = 64, MAP_HEIGHT = 32 };

// A unit ball that fills an orthographic view from +Z.
static stage open_ball(myr_device *device, myr_mesh_desc surface)
{
    mesh ball = shape_sphere(24, 0);
    stage set = stage_open(device, NULL, SIDE, SIDE, 0);
    stage_place(&set, stage_add_surface(&set, &ball, surface), IDENTITY_TRANSFORM);
    mesh_free(&ball);
    stage_look(&set, (dvec3){0, 0, 5}, (dvec3){0}, 0);
    set.frame.camera.ortho_height = 2;
    set.frame.show = "final";
    set.frame.tonemap = MYR_TONEMAP_NONE;
    set.frame.lod_error = 0;
    return set;
}

// False near the outline.
static bool ball_normal(uint32_t pixel, dvec3 *normal)
{
    uint32_t row = pixel / SIDE;
    double x = (pixel % SIDE + 0.5) * 2 / SIDE - 1, y = 1 - (row + 0.5) * 2 / SIDE;
    *normal = (dvec3){x, y, sqrt(MAX(1 - x * x - y * y, 0))};
    return normal->z > 0.25;
}

static double drawn(const stage *set, uint32_t pixel, int channel)
{
    return linear_at(&set->picture, pixel % SIDE, pixel / SIDE, channel);
}

static void set_uniform_environment(stage *set, double radiance)
{
    myr_error error;
    const myr_environment_desc white = {NULL, {1, 1, 1}, {1, 1, 1}, {1, 1, 1}, radiance};
    assert_ok(myr_scene_set_environment(set->scene, &white, &error));
}

static void a_white_ball_vanishes_in_a_furnace(void **state)
{
    for (int variant = 0; variant < 10; variant++) {
        stage set = open_ball(
            *state,
            (myr_mesh_desc){.color = {1, 1, 1}, .metallic = variant >= 5, .roughness = (float)(variant % 5) / 4});
        set_uniform_environment(&set, 0.5);
        set.frame.transparent = false;
        stage_draw(&set);
        for (uint32_t pixel = 0; pixel < SIDE * SIDE; pixel++)
            assert_double_equal(drawn(&set, pixel, 1), 0.5, 0.01);
        stage_close(&set);
    }
}

// The glTF specification's specular term, times the cosine, seen from +Z.
static double specular_reflection(dvec3 normal, dvec3 light, double roughness, double head_on)
{
    dvec3 halfway = dvec3_normalize(dvec3_add(light, (dvec3){0, 0, 1}));
    double a2 = pow(roughness, 4), nl = dvec3_dot(normal, light), nv = normal.z, nh = dvec3_dot(normal, halfway);
    if (nl <= 0)
        return 0;
    double distribution = a2 / (M_PI * pow(nh * nh * (a2 - 1) + 1, 2));
    double visibility = 0.5 / (nl * sqrt(nv * nv * (1 - a2) + a2) + nv * sqrt(nl * nl * (1 - a2) + a2));
    return distribution * visibility * (head_on + (1 - head_on) * pow(1 - halfway.z, 5)) * nl;
}

// Over the sphere of directions, by a Fibonacci lattice.
static double specular_albedo(dvec3 normal, double roughness, double head_on)
{
    enum { DIRECTIONS = 20000 };
    double sum = 0;
    for (int i = 0; i < DIRECTIONS; i++) {
        double z = 1 - (2 * i + 1.0) / DIRECTIONS, ring = sqrt(1 - z * z), angle = i * M_PI * (3 - sqrt(5));
        sum += specular_reflection(normal, (dvec3){ring * cos(angle), ring * sin(angle), z}, roughness, head_on);
    }
    return sum * 4 * M_PI / DIRECTIONS;
}

// Black paint has only its specular layer, to which light that bounces twice adds up to 7%.
static void highlights_follow_the_reference_brdf(void **state)
{
    myr_error error;
    const dvec3 to_sun = dvec3_normalize((dvec3){0.6, 0.5, 0.4});
    const myr_sun sun = {{to_sun.x, to_sun.y, to_sun.z}, {1, 1, 1}, 4};
    for (int step = 4; step <= 10; step += 3) {
        double roughness = step / 10.0;
        stage set = open_ball(*state, (myr_mesh_desc){.roughness = (float)roughness});
        assert_ok(myr_scene_set_sun(set.scene, &sun, &error));
        stage_draw(&set);
        dvec3 normal;
        for (uint32_t pixel = 0; pixel < SIDE * SIDE; pixel++)
            if (ball_normal(pixel, &normal)) {
                double expected = 4 * specular_reflection(normal, to_sun, roughness, 0.04);
                assert_double_equal(drawn(&set, pixel, 0), expected, 0.003 + 0.03 * expected);
            }

        assert_ok(myr_scene_set_sun(set.scene, NULL, &error));
        set_uniform_environment(&set, 4);
        stage_draw(&set);
        for (uint32_t pixel = 0; pixel < SIDE * SIDE; pixel += 53)
            if (ball_normal(pixel, &normal)) {
                double expected = 4 * specular_albedo(normal, roughness, 0.04);
                assert_double_equal(drawn(&set, pixel, 0) / expected, 1.035, 0.06);
            }
        stage_close(&set);
    }
}

// Red rises towards +X, green towards +Y and blue towards +Z, each from 0 to 1. Rows alternate between the two codings.
static const char *write_axes_map(const char *line_end)
{
    static uint8_t file[100 + MAP_HEIGHT * (8 + 4 * MAP_WIDTH)];
    size_t size = snprintf((char *)file, 100, "#?RADIANCE%sFORMAT=32-bit_rle_rgbe%s%s-Y %d +X %d%s", line_end, line_end,
                           line_end, MAP_HEIGHT, MAP_WIDTH, line_end);
    for (int y = 0; y < MAP_HEIGHT; y++) {
        uint8_t row[MAP_WIDTH][4];
        for (int x = 0; x < MAP_WIDTH; x++) {
            double polar = M_PI * (y + 0.5) / MAP_HEIGHT, around = 2 * M_PI * ((x + 0.5) / MAP_WIDTH - 0.5);
            const double direction[] = {sin(polar) * cos(around), cos(polar), sin(polar) * sin(around)};
            for (int channel = 0; channel < 3; channel++)
                row[x][channel] = (uint8_t)MIN(lround(128 + 128 * direction[channel]), 255);
            row[x][3] = 128;
        }
        const uint8_t mark[] = {2, 2, 0, MAP_WIDTH};
        for (int i = 0; i < 4 && y % 2; i++)
            file[size++] = mark[i];
        for (int i = 0; i < (y % 2 ? 3 : 4) * MAP_WIDTH; i++) {
            if (y % 2 && i % MAP_WIDTH == 0)
                file[size++] = MAP_WIDTH;
            file[size++] = y % 2 ? row[i % MAP_WIDTH][i / MAP_WIDTH] : row[i / 4][i % 4];
        }
        for (int i = 0; i < 2 && y % 2; i++)
            file[size++] = i ? 128 : 128 + MAP_WIDTH;
    }
    return scratch_file("axes.hdr", file, size);
}

static void assert_shows_direction(const stage *set, uint32_t pixel, dvec3 direction, double tolerance)
{
    const double expected[] = {direction.x, direction.y, direction.z};
    for (int channel = 0; channel < 3; channel++)
        if (!(fabs(drawn(set, pixel, channel) - (1 + expected[channel]) / 2) <= tolerance))
            fail_msg("channel %d of pixel %u, %u is %g, not %g", channel, pixel % SIDE, pixel / SIDE,
                     drawn(set, pixel, channel), (1 + expected[channel]) / 2);
}

static void a_map_is_mirrored_diffused_and_shown_the_right_way_round(void **state)
{
    myr_error error;
    myr_environment_desc desc = myr_environment_default_desc();
    for (int mirror = 0; mirror < 2; mirror++) {
        stage set = open_ball(
            *state, (myr_mesh_desc){.color = {1, 1, 1}, .metallic = (float)mirror, .roughness = (float)!mirror});
        set_uniform_environment(&set, 3);
        stage_draw(&set);
        desc.path = write_axes_map(mirror ? "\n" : "\r\n");
        assert_ok(myr_scene_set_environment(set.scene, &desc, &error));
        stage_draw(&set);
        dvec3 normal;
        // Averaged by the cosine, a direction comes to two thirds of the normal. Towards the outline a pixel spans so
        // many normals that a mirror is blurred.
        for (uint32_t pixel = 0; pixel < SIDE * SIDE; pixel++)
            if (ball_normal(pixel, &normal) && (!mirror || normal.z > 0.6))
                assert_shows_direction(&set, pixel,
                                       mirror ? dvec3_sub(dvec3_scale(normal, 2 * normal.z), (dvec3){0, 0, 1})
                                              : dvec3_scale(normal, 2.0 / 3),
                                       0.015);
        // Turned a quarter anticlockwise, the map's +X is seen towards -Z.
        myr_environment_desc turned = desc;
        turned.rotation = 90;
        assert_ok(myr_scene_set_environment(set.scene, &turned, &error));
        set.frame.transparent = false;
        stage_draw(&set);
        assert_shows_direction(&set, 0, (dvec3){1, 0, 0}, 0.015);
        stage_close(&set);
    }
}

static void a_damaged_map_is_refused(void **state)
{
    (void)state;
    myr_error error;
    hdr_image map;
    bytes whole;
    assert_ok(file_map(write_axes_map("\n"), &whole, &error));
    for (size_t size = 0; size < whole.size; size += size < 60 ? 1 : 97) {
        assert_false(hdr_read(scratch_file("cut.hdr", whole.data, size), &map, &error));
        check_error(__FILE__, __LINE__, &error, size < 11 ? MYR_ERROR_UNSUPPORTED : MYR_ERROR_FORMAT, "cut.hdr");
    }
    file_unmap(&whole);
    assert_fails(hdr_read(scratch_text("vast.hdr", "#?RGBE\n\n-Y 99999 +X 99999\n"), &map, &error), MYR_ERROR_LIMIT,
                 "99999");
    assert_fails(hdr_read(scratch_text("empty.hdr", "#?RGBE\n\n-Y 9999 +X 9999\n"), &map, &error), MYR_ERROR_FORMAT,
                 "too short");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_white_ball_vanishes_in_a_furnace),
        cmocka_unit_test(highlights_follow_the_reference_brdf),
        cmocka_unit_test(a_map_is_mirrored_diffused_and_shown_the_right_way_round),
        cmocka_unit_test(a_damaged_map_is_refused),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
