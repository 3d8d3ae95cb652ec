// Ambient occlusion, against the share of the sky that simple shapes hide.
#include "myriad/lamps.h"
#include "support/device.h"
#include "support/glow.h"
#include "support/shapes.h"
#include "support/test.h"

enum { SIDE = 160, MIDDLE = SIDE / 2 };

typedef struct room {
    stage set;
    myr_model square;
} room;

// A floor at z = 0.
static room open_floor(myr_device *device, double scale)
{
    room place = {stage_open(device, NULL, SIDE, SIDE, 0)};
    mesh square = shape_square();
    place.square = stage_add_mesh(&place.set, &square, true);
    mesh_free(&square);
    stage_place(&place.set, place.square, moved_and_scaled((dvec3){0}, 50 * scale));
    place.set.frame.show = "occlusion";
    return place;
}

// A long wall along Y at x = 0, which the camera sees from +X and above, looking at its foot.
static myr_instance add_wall(room *place, double height, double scale)
{
    stage_look(&place->set, dvec3_scale((dvec3){20, 0, 20}, scale), (dvec3){0}, 8);
    place->set.frame.camera.up[1] = 0;
    place->set.frame.camera.up[2] = 1;
    return stage_place(&place->set, place->square,
                       (myr_transform){{{0, 0, scale, 0}, {50 * scale, 0, 0, 0}, {0, height * scale, 0, 0}}});
}

static double openness_at(const stage *set, uint32_t x, uint32_t y)
{
    return pixel_at(&set->picture, x, y)[0] / 255.0;
}

static double row_mean(const stage *set, uint32_t row)
{
    double sum = 0;
    for (uint32_t x = MIDDLE - 12; x < MIDDLE + 12; x++)
        sum += openness_at(set, x, row);
    return sum / 24;
}

static void set_occlusion(const stage *set, double radius, double strength)
{
    myr_error error;
    assert_ok(myr_scene_set_occlusion(set->scene, &(myr_occlusion_desc){radius, strength}, &error));
}

static void assert_all_open(const stage *set)
{
    assert_true(covered_pixels(&set->picture) > SIDE * SIDE / 4);
    for (uint32_t pixel = 0; pixel < SIDE * SIDE; pixel++)
        if (pixel_at(&set->picture, pixel % SIDE, pixel / SIDE)[3] == 255)
            assert_int_equal(pixel_at(&set->picture, pixel % SIDE, pixel / SIDE)[0], 255);
}

static void planes_and_balls_are_wholly_open(void **state)
{
    uint32_t seed = 1;
    room place = open_floor(*state, 1);
    set_occlusion(&place.set, 0, 4);
    for (int view = 0; view < 12; view++) {
        dvec3 eye = {random_between(&seed, -20, 20), random_between(&seed, -20, 20), ldexp(30, -view / 2)};
        stage_look(&place.set, eye, (dvec3){0}, random_between(&seed, 5, 120));
        place.set.frame.camera.ortho_height = view % 3 ? 0 : 5;
        stage_draw(&place.set);
        assert_all_open(&place.set);
    }
    mesh ball = shape_sphere(24, 0);
    set_occlusion(&place.set, 0, 1);
    place.set.frame.lod_error = 0;
    stage_place(&place.set, stage_add_mesh(&place.set, &ball, false), moved_and_scaled((dvec3){0, 0, 90}, 1));
    mesh_free(&ball);
    stage_look(&place.set, (dvec3){0, 0, 86}, (dvec3){0, 0, 90}, 30);
    stage_draw(&place.set);
    assert_all_open(&place.set);
    stage_close(&place.set);
}

// At x from the foot of a long wall of height h, the share of the sky's light is (1 + x / sqrt(x^2 + h^2)) / 2.
static void a_corner_hides_what_its_wall_does(void **state)
{
    const double scales[] = {1, 1e-3, 1e3}, height = 1.5, pixel = 2 * sqrt(800) * tan(4 * RADIANS_PER_DEGREE) / SIDE;
    for (size_t i = 0; i < COUNT_OF(scales); i++) {
        room place = open_floor(*state, scales[i]);
        add_wall(&place, height, scales[i]);
        set_occlusion(&place.set, 10 * scales[i], 1);
        place.set.frame.samples = 16;
        stage_draw(&place.set);
        for (uint32_t below = 2; below < 60; below += 4) {
            double x = (below + 0.5) * pixel * M_SQRT2;
            // Farther out, the steps no longer reach the wall's top.
            double expected = (1 + x / hypot(x, height)) / 2, found = row_mean(&place.set, MIDDLE + below);
            assert_true(found > expected - 0.02 && found < expected + (below <= 10 ? 0.05 : 0.12));
        }
        stage_close(&place.set);
    }
}

static void radius_and_strength_do_what_they_say(void **state)
{
    room place = open_floor(*state, 1);
    add_wall(&place, 3, 1);
    stage_draw(&place.set);
    double usual = row_mean(&place.set, MIDDLE + 3), farther = row_mean(&place.set, MIDDLE + 14);
    assert_true(usual < 0.75 && farther < 0.99);
    set_occlusion(&place.set, 0, 2);
    stage_draw(&place.set);
    assert_double_equal(row_mean(&place.set, MIDDLE + 3), usual * usual, 0.01);
    set_occlusion(&place.set, 0.3, 1);
    stage_draw(&place.set);
    assert_true(row_mean(&place.set, MIDDLE + 1) < 0.9 && row_mean(&place.set, MIDDLE + 14) == 1);
    stage_close(&place.set);
}

static void what_floats_leaves_no_halo(void **state)
{
    room place = open_floor(*state, 1);
    stage_look(&place.set, (dvec3){0, 0, 50}, (dvec3){0}, 0);
    place.set.frame.camera.ortho_height = MIDDLE; // two pixels to a unit
    // A plate far above the floor, and a thin bar within the radius, which hides 3% of the sky at most.
    stage_place(&place.set, place.square, moved_and_scaled((dvec3){-25, 0, 45}, 5));
    stage_place(&place.set, place.square, (myr_transform){{{0.5, 0, 0, 20}, {0, 50, 0, 0}, {0, 0, 1, 15}}});
    place.set.frame.samples = 8;
    stage_draw(&place.set);
    for (uint32_t x = 0; x < SIDE; x++)
        assert_true(openness_at(&place.set, x, MIDDLE) >= (x < MIDDLE ? 1 : 0.92));
    stage_close(&place.set);
}

static void tiles_leave_no_seam(void **state)
{
    enum { WIDE = 4200, NARROW = 600, ROWS = 96 };
    stage set = stage_open(*state, NULL, WIDE, ROWS, 0);
    mesh leaves = shape_foliage(600, 0.2F, 1);
    stage_place(&set, stage_add_mesh(&set, &leaves, true), IDENTITY_TRANSFORM);
    mesh_free(&leaves);
    stage_look(&set, (dvec3){0, 0, 4}, (dvec3){0}, 0);
    set.frame.camera.ortho_height = 0.75;
    set.frame.show = "occlusion";
    set.frame.lod_error = 0;
    assert_int_equal(stage_draw(&set)->tiles, 2);
    myr_image split = take_picture(&set);
    set.frame.width = NARROW;
    stage_draw(&set);
    size_t shaded = 0;
    for (uint32_t y = 0; y < ROWS; y++)
        for (uint32_t x = 0; x < NARROW; x++) {
            const uint8_t *whole = pixel_at(&set.picture, x, y);
            assert_memory_equal(pixel_at(&split, x + (WIDE - NARROW) / 2, y), whole, 4);
            shaded += whole[3] == 255 && whole[0] < 240;
        }
    assert_true(shaded > 1000);
    myr_image_free(&split);
    stage_close(&set);
}

static void history_settles_and_leaves_no_trail(void **state)
{
    myr_error error;
    room place = open_floor(*state, 1);
    stage *set = &place.set;
    mesh ball = shape_sphere(12, 0);
    myr_instance resting = stage_place(set, stage_add_mesh(set, &ball, false), moved_and_scaled((dvec3){0, 0, 1}, 1));
    mesh_free(&ball);
    set->frame.quality = MYR_QUALITY_LOW;
    set->frame.temporal = true;
    set_occlusion(set, 2, 1);
    for (int frame = 0; frame <= 16; frame++) {
        stage_look(set, (dvec3){0.4 * (16 - frame), -5, 6}, (dvec3){0.1 * (16 - frame), 0, 0}, 40);
        stage_draw(set);
    }
    myr_image settled = take_picture(set);
    stage other = stage_share(*state, set, 0);
    stage_draw(&other);
    myr_image first = take_picture(&other);
    other.frame.samples = 64;
    stage_draw(&other);
    double errors[2] = {0};
    for (uint32_t pixel = (MIDDLE + 18) * SIDE; pixel < SIDE * SIDE; pixel++) // the floor before the ball
        for (int i = 0; i < 2; i++)
            errors[i] +=
                pow((i ? settled : first).pixels[4 * (size_t)pixel] - other.picture.pixels[4 * (size_t)pixel], 2);
    assert_true(errors[1] < 0.6 * errors[0]);
    assert_ok(myr_scene_remove_instance(set->scene, resting, &error));
    stage_draw(set);
    assert_all_open(set);
    myr_image_free(&settled);
    myr_image_free(&first);
    stage_close_renderer(&other);
    stage_close(set);
}

static bool ran_occlusion(const myr_frame_stats *stats)
{
    for (uint32_t i = 0; i < stats->pass_count; i++)
        if (strstr(stats->passes[i].name, "occlusion"))
            return true;
    return false;
}

static void it_darkens_the_picture_unless_it_is_off(void **state)
{
    myr_error error;
    room place = open_floor(*state, 1);
    place.square = stage_add_material(&place.set, shape_square(), default_material());
    add_wall(&place, 3, 1);
    stage_furnace(&place.set, 1);
    place.set.frame.time_passes = true;
    assert_true(ran_occlusion(stage_draw(&place.set)));
    double shaded = row_mean(&place.set, MIDDLE - 3);
    assert_ok(myr_scene_set_occlusion(place.set.scene, NULL, &error));
    assert_false(ran_occlusion(stage_draw(&place.set)));
    assert_true(row_mean(&place.set, MIDDLE - 3) > shaded + 0.03);
    stage_close(&place.set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(planes_and_balls_are_wholly_open),
        cmocka_unit_test(a_corner_hides_what_its_wall_does),
        cmocka_unit_test(radius_and_strength_do_what_they_say),
        cmocka_unit_test(what_floats_leaves_no_halo),
        cmocka_unit_test(tiles_leave_no_seam),
        cmocka_unit_test(history_settles_and_leaves_no_trail),
        cmocka_unit_test(it_darkens_the_picture_unless_it_is_off),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
