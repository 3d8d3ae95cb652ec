// Point and spot lamps, against sums over all of them on the host.
#include "scene/state.h"
#include "support/device.h"
#include "support/glow.h"
#include "support/gltf_writer.h"
#include "support/imported.h"
#include "support/plates.h"
#include "support/shapes.h"
#include "support/test.h"

enum { WIDTH = 150, HEIGHT = 90, PIXELS = WIDTH * HEIGHT };

static const dvec3 down = {0, 0, -1};

// A wall at z = 0, seen at a slant.
static plate_stage open_wall(myr_device *device, uint32_t width, uint32_t height, dvec3 center)
{
    plate_stage plates = plates_open(device, width, height);
    plates_add(&plates, center, 8);
    stage_look(&plates.set, dvec3_add(center, (dvec3){3, -4, 8}), center, 60);
    return plates;
}

static void falloff_and_cones_follow_gltf(void **state)
{
    const myr_lamp_desc bare = point_lamp((dvec3){1, 0, 1.5}, 5, 0), ranged = point_lamp((dvec3){1, 0, 1.5}, 5, 4);
    myr_lamp_desc ball = point_lamp((dvec3){0, 0, 0.5}, 2, 6);
    ball.radius = 1;
    const myr_lamp_desc lamps[] = {bare,
                                   ranged,
                                   ball,
                                   spot_lamp(bare, (dvec3){-2, 1, -3}, 15, 35),
                                   spot_lamp(ranged, (dvec3){1, 0, 0}, 0, 90),
                                   point_lamp((dvec3){0, 0, 0.2}, 0.01, 0)};
    plate_stage plates = open_wall(*state, WIDTH, HEIGHT, (dvec3){0});
    myr_lamp lamp = plates_add_lamp(&plates, bare);
    for (size_t i = 0; i < 2 * COUNT_OF(lamps); i++) {
        myr_error error;
        plates.lamps.items[0] = lamps[i / 2];
        plates.set.frame.exposure = i % 2 ? 5 : 0; // which a range that is left open must follow
        assert_ok(myr_scene_set_lamp(plates.set.scene, lamp, plates.lamps.items, &error));
        assert_true(plates_check(&plates, 0) > 40);
    }
    plates_close(&plates);
}

static void scatter_lamps(plate_stage *plates, uint32_t count, double range, uint32_t seed)
{
    dvec3 center = plates->plates[0].center;
    for (uint32_t i = 0; i < count; i++) {
        dvec3 place = {random_between(&seed, -9, 9), random_between(&seed, -9, 9), random_between(&seed, 0.1, 4)};
        dvec3 direction = {random_between(&seed, -1, 1), random_between(&seed, -1, 1), random_between(&seed, -1, 0.3)};
        myr_lamp_desc lamp = point_lamp(dvec3_add(center, place), 0.2, range * random_between(&seed, 0.3, 1));
        double angle = random_between(&seed, 10, 90);
        lamp.radius = 0.1;
        plates_add_lamp(plates, i % 2 ? spot_lamp(lamp, direction, angle / 2, angle) : lamp);
    }
}

static void scatter_plates(plate_stage *plates, uint32_t seed)
{
    for (int i = 0; i < 20; i++) {
        dvec3 place = {random_between(&seed, -5, 5), random_between(&seed, -5, 5), random_between(&seed, 0.3, 4)};
        plates_add(plates, dvec3_add(plates->plates[0].center, place), random_between(&seed, 0.05, 0.7));
    }
}

// Few lamps and many take different ways through the binning. The last scene is at survey coordinates.
static void culled_lamps_equal_all_lamps(void **state)
{
    for (uint32_t variant = 0; variant < 4; variant++) {
        plate_stage plates =
            open_wall(*state, WIDTH, HEIGHT, (dvec3){variant == 3 ? 5e6 : 0, variant == 3 ? -4e5 : 0, 0});
        scatter_plates(&plates, variant);
        scatter_lamps(&plates, variant < 2 ? 333 : 4200, variant < 2 ? 3 : 1, variant);
        plates.set.frame.camera.ortho_height = variant % 2 ? 9 : 0;
        assert_true(plates_check(&plates, 0) > PIXELS / 3);
        plates_close(&plates);
    }
}

static void all_the_lamps_may_light_one_pixel(void **state)
{
    myr_error error;
    plate_stage plates = open_wall(*state, 2, 1, (dvec3){0});
    plates.set.frame.camera.fov = 5;
    for (int i = 0; i < MYR_MAX_LAMPS; i++) // each eighth of them is twice as bright as the one before
        plates_add_lamp(&plates, point_lamp((dvec3){0, 0, 1}, ldexp(1e-6, i / (MYR_MAX_LAMPS / 8)), 9));
    assert_int_equal(plates_check(&plates, 0), 2);
    assert_fails(myr_scene_add_lamp(plates.set.scene, plates.lamps.items, &error).id, MYR_ERROR_LIMIT, "65536 lamps");
    plates_close(&plates);
}

// A picture this wide is drawn in two tiles.
static void the_sum_is_the_same_however_the_picture_is_split(void **state)
{
    enum { WIDE = 4200, NARROW = 500, ROWS = 8 };
    plate_stage plates = open_wall(*state, WIDE, ROWS, (dvec3){0});
    scatter_lamps(&plates, 200, 5, 1);
    stage_look(&plates.set, (dvec3){0, 0, 8}, (dvec3){0}, 0);
    plates.set.frame.camera.ortho_height = 0.125;
    vec4 *split = glow_draw_linear(*state, &plates.set);
    assert_int_equal(myr_renderer_stats(plates.set.renderer)->tiles, 2);
    plates.set.frame.width = NARROW;
    vec4 *whole = glow_draw_linear(*state, &plates.set);
    for (size_t row = 0; row < ROWS; row++)
        assert_memory_equal(split + row * WIDE + (WIDE - NARROW) / 2, whole + row * NARROW, NARROW * sizeof *whole);
    assert_true(whole[NARROW / 2].y > 0.01);
    free(split);
    free(whole);
    plates_close(&plates);
}

static void lamps_light_what_is_in_front_of_the_opaque_surface(void **state)
{
    plate_stage plates = plates_open(*state, WIDTH, HEIGHT);
    stage_look(&plates.set, (dvec3){0, 0, 8}, (dvec3){0}, 40);
    stage_place(&plates.set, plates.square, moved_and_scaled((dvec3){-20, 0, -30}, 20));
    material veil = default_material();
    veil.base_color = (vec4){1, 1, 1, 0.5F};
    veil.metallic = veil.specular = 0;
    veil.flags |= MATERIAL_ALPHA_BLEND;
    plates.square = stage_add_material(&plates.set, shape_square(), veil);
    plates_add(&plates, (dvec3){0}, 8);
    scatter_lamps(&plates, 300, 3, 2);
    for (size_t i = 0; i < plates.lamps.count; i++)
        plates.lamps.items[i].intensity *= veil.base_color.w;
    assert_true(plates_check(&plates, 0) > PIXELS / 3);
    plates_close(&plates);
}

static void the_picture_follows_every_change(void **state)
{
    myr_error error;
    plate_stage plates = open_wall(*state, WIDTH / 2, HEIGHT / 2, (dvec3){0});
    myr_scene *scene = plates.set.scene;
    myr_lamp handles[400];
    uint32_t seed = 3;
    for (int round = 0; round < 12; round++) {
        for (int change = 0; change < (round % 3 ? 3 : 90); change++) {
            myr_lamp_desc lamp =
                point_lamp((dvec3){random_between(&seed, -3, 3), random_between(&seed, -3, 3), 1}, 1, 2);
            size_t count = plates.lamps.count, chosen = random_next(&seed) % MAX(count, 1);
            uint32_t action = count < 2 ? 0 : random_next(&seed) % 4;
            if (action < 2) {
                handles[count] = plates_add_lamp(&plates, lamp);
            } else if (action == 2) {
                plates.lamps.items[chosen] = lamp;
                assert_ok(myr_scene_set_lamp(scene, handles[chosen], &lamp, &error));
            } else {
                assert_ok(myr_scene_remove_lamp(scene, handles[chosen], &error));
                assert_fails(myr_scene_set_lamp(scene, handles[chosen], &lamp, &error), MYR_ERROR_ARGUMENT, "removed");
                handles[chosen] = handles[--plates.lamps.count];
                plates.lamps.items[chosen] = plates.lamps.items[plates.lamps.count];
            }
        }
        assert_true(plates_check(&plates, 0) > 100);
    }
    plates_close(&plates);
}

static void instances_carry_the_lamps_of_their_model(void **state)
{
    myr_error error;
    plate_stage plates = open_wall(*state, WIDTH, HEIGHT, (dvec3){0});
    myr_scene *scene = plates.set.scene;
    const myr_lamp_desc held = spot_lamp(point_lamp((dvec3){1, 0, 2}, 3, 5), (dvec3){1, 0, -1}, 20, 40);
    assert_ok(myr_scene_attach_lamp(scene, plates.square, &held, &error));
    // Behind the wall, twice the size and turned from +X to +Y.
    myr_transform turned = myr_transform_make((double[]){0, -3, -3}, (double[]){0, 0, 1}, 90, 2);
    myr_instance first = stage_place(&plates.set, plates.square, moved_and_scaled((dvec3){-3, 0, -1}, 1));
    myr_instance second = stage_place(&plates.set, plates.square, moved_and_scaled((dvec3){0, 0, -1}, 1));
    assert_ok(myr_scene_move_instance(scene, second, &turned, &error));
    const myr_lamp_desc expected[] = {spot_lamp(point_lamp((dvec3){0, -1, 1}, 3, 5), (dvec3){0, 1, -1}, 20, 40),
                                      spot_lamp(point_lamp((dvec3){-2, 0, 1}, 3, 5), (dvec3){1, 0, -1}, 20, 40)};
    assert_ok(ARRAY_APPEND(plates.lamps, expected, COUNT_OF(expected), &error));
    size_t lit = plates_check(&plates, 0);
    assert_ok(myr_scene_remove_instance(scene, first, &error));
    plates.lamps.count = 1;
    assert_uint_in_range(plates_check(&plates, 0), 100, lit - 100);
    plates_close(&plates);
}

static double brightness_at(plate_stage *plates, double seconds)
{
    myr_error error;
    assert_ok(myr_scene_set_time(plates->set.scene, seconds, &error));
    vec4 *drawn = glow_draw_linear(plates->device, &plates->set);
    double value = drawn[0].y;
    free(drawn);
    return value;
}

static void flicker_is_smooth_bounded_and_repeatable(void **state)
{
    enum { MOMENTS = 40 };
    plate_stage plates = open_wall(*state, 1, 1, (dvec3){0});
    myr_lamp_desc torch = point_lamp((dvec3){0, 0, 1}, M_PI, 100);
    torch.flicker = 0.4;
    plates_add_lamp(&plates, torch);
    double sum = 0, squares = 0, first = brightness_at(&plates, 1e6);
    for (int i = 0; i < MOMENTS; i++) {
        double stray = brightness_at(&plates, i * 0.31 - 3) - 1;
        assert_true(fabs(stray) < 0.405);
        sum += stray;
        squares += stray * stray;
    }
    assert_true(fabs(sum / MOMENTS) < 0.07 && sqrt(squares / MOMENTS) > 0.08);
    assert_true(brightness_at(&plates, 1e6) == first);
    assert_double_equal(brightness_at(&plates, 1e6 + 0.001), first, 0.02);
    assert_double_equal(brightness_at(&plates, -0.001), brightness_at(&plates, 0), 0.02);
    plates_close(&plates);
}

// Head-on, the GGX lobe is 1 / (4 pi roughness^4).
static void frosted_glass_glows_before_a_lamp(void **state)
{
    plate_stage plates = plates_open(*state, 1, 1);
    material frosted = default_material();
    frosted.base_color = (vec4){1, 0.5F, 1, 1};
    frosted.metallic = frosted.specular = 0;
    frosted.roughness = 0.6F;
    frosted.transmission = 1;
    plates.square = stage_add_material(&plates.set, shape_square(), frosted);
    plates_add(&plates, (dvec3){0}, 1);
    stage_look(&plates.set, (dvec3){0, 0, 8}, (dvec3){0}, 5);
    plates_add_lamp(&plates, point_lamp((dvec3){0, 0, -2}, 0, 100));
    double backdrop = brightness_at(&plates, 0);
    plates_add_lamp(&plates, point_lamp((dvec3){0, 0, -2}, 4, 100));
    assert_double_equal(brightness_at(&plates, 0) - backdrop, 0.5 / (4 * M_PI * pow(0.6, 4)), 0.01);
    plates_close(&plates);
}

static void a_models_lamps_add_to_the_studio(void **state)
{
    myr_error error;
    gltf_writer writer = writer_triangle();
    model source =
        writer_load(&writer, "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'directional','intensity':2},"
                             "{'type':'point','intensity':3}]}},'nodes':[{'mesh':0,'scale':[0.001,0.001,0.001]},"
                             "{'extensions':{'KHR_lights_punctual':{'light':0}}},"
                             "{'translation':[0,0,2.5],'extensions':{'KHR_lights_punctual':{'light':1}}}]");
    plate_stage plates = open_wall(*state, 1, 1, (dvec3){0});
    myr_model lit = scene_add_model(plates.set.scene, &source, "lamps", &error);
    assert_ok(lit.id);
    myr_instance instance = stage_place(&plates.set, lit, moved_and_scaled((dvec3){0, 0, -0.5}, 1));
    double near = brightness_at(&plates, 0);
    // Both now shine on the wall's back.
    myr_transform away = myr_transform_make((double[]){0, 0, -0.5}, (double[]){0, 1, 0}, 180, 1);
    assert_ok(myr_scene_move_instance(plates.set.scene, instance, &away, &error));
    double studio = brightness_at(&plates, 0);
    assert_true(studio > 0.2);
    assert_double_equal(near - studio, (2 + 3 / 4.0) / M_PI, 0.01);
    plates_close(&plates);
}

static void the_heat_map_shows_only_the_tiles_that_a_lamp_reaches(void **state)
{
    plate_stage plates = plates_open(*state, 128, 128);
    plates_add(&plates, (dvec3){0}, 9);
    stage_look(&plates.set, (dvec3){0, 0, 20}, (dvec3){0}, 0);
    plates.set.frame.camera.ortho_height = 8; // a unit for each tile
    plates.set.frame.show = "lamps";
    plates_add_lamp(&plates, point_lamp((dvec3){0.5, 0.5, 0.1}, 1, 0.25));
    plates_add_lamp(&plates, point_lamp((dvec3){-2, -2, 5}, 1, 4));
    plates_add_lamp(&plates, point_lamp((dvec3){2, -2, -5}, 1, 4));
    plates_add_lamp(&plates, spot_lamp(point_lamp((dvec3){-2.5, 2.5, 2}, 1, 9), down, 1, 5));
    stage_draw(&plates.set);
    for (uint32_t tile = 0; tile < 64; tile++)
        assert_int_equal(pixel_at(&plates.set.picture, tile % 8 * 16, tile / 8 * 16)[2] > 0, tile == 28 || tile == 9);
    plates_close(&plates);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(falloff_and_cones_follow_gltf),
        cmocka_unit_test(culled_lamps_equal_all_lamps),
        cmocka_unit_test(all_the_lamps_may_light_one_pixel),
        cmocka_unit_test(the_sum_is_the_same_however_the_picture_is_split),
        cmocka_unit_test(lamps_light_what_is_in_front_of_the_opaque_surface),
        cmocka_unit_test(the_picture_follows_every_change),
        cmocka_unit_test(instances_carry_the_lamps_of_their_model),
        cmocka_unit_test(flicker_is_smooth_bounded_and_repeatable),
        cmocka_unit_test(frosted_glass_glows_before_a_lamp),
        cmocka_unit_test(a_models_lamps_add_to_the_studio),
        cmocka_unit_test(the_heat_map_shows_only_the_tiles_that_a_lamp_reaches),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
