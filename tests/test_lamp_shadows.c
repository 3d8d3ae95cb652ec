// The shadows of point and spot lamps, against rays cast on the host.
#include "light/lamp_pool.h"
#include "support/device.h"
#include "support/glow.h"
#include "support/plates.h"
#include "support/shapes.h"
#include "support/test.h"

enum { SIDE = 192, PIXELS = SIDE * SIDE };

// Radians. The maps of these scenes have 128 texels or more across a right angle, and the filter reaches three.
static const double penumbra = 0.055;

static myr_lamp_desc casting(myr_lamp_desc lamp)
{
    lamp.shadows = true;
    return lamp;
}

// A wall at z = 0 with plates in a ring before it, on the side of `facing`.
static plate_stage open_ring(myr_device *device, dvec3 center, double facing, double scale)
{
    plate_stage plates = plates_open(device, SIDE, SIDE);
    plates_add(&plates, center, 8 * scale);
    for (int i = 0; i < 7; i++) {
        dvec3 place = {cos(i * 0.9) * (0.6 + 0.2 * i), sin(i * 0.9) * (0.6 + 0.2 * i), facing * (0.5 + 0.1 * i)};
        plates_add(&plates, dvec3_add(center, dvec3_scale(place, scale)), 0.35 * scale);
    }
    stage_look(&plates.set, dvec3_add(center, dvec3_scale((dvec3){1, -2, 9 * facing}, scale)), center, 50);
    return plates;
}

// The lamp is low, so the wall and the shadows cross the seams between five faces of its cube.
static void edges_lie_where_geometry_puts_them(void **state)
{
    for (int variant = 0; variant < 6; variant++) {
        double facing = variant % 2 ? -1 : 1, scale = variant == 1 ? 1e-3 : variant == 2 ? 500 : 1;
        dvec3 center = {variant == 3 ? 4e6 : 0, 0, 0}, aim = {0.3, 0.2, -facing};
        plate_stage plates = open_ring(*state, center, facing, scale);
        myr_lamp_desc lamp = casting(point_lamp(dvec3_add(center, (dvec3){0.1 * scale, 0, 2 * facing * scale}),
                                                9 * scale * scale, variant == 0 ? 0 : 9 * scale));
        plates_add_lamp(&plates, variant < 3 ? lamp : spot_lamp(lamp, aim, 30, variant == 5 ? 85 : 50));
        assert_true(plates_check(&plates, penumbra) > PIXELS / 8);
        plates_close(&plates);
    }
}

static void a_curved_surface_does_not_shade_itself(void **state)
{
    myr_error error;
    plate_stage plates = plates_open(*state, SIDE, SIDE);
    mesh ball = shape_sphere(40, 0);
    material matt = default_material();
    matt.metallic = matt.specular = 0;
    stage_place(&plates.set, stage_add_material(&plates.set, ball, matt), IDENTITY_TRANSFORM);
    stage_look(&plates.set, (dvec3){0, 0, 4}, (dvec3){0}, 30);
    myr_lamp_desc desc = point_lamp((dvec3){1.5, 1.5, 1.5}, 6, 6);
    myr_lamp lamp = plates_add_lamp(&plates, desc);
    vec4 *bare = glow_draw_linear(*state, &plates.set);
    desc.shadows = true;
    assert_ok(myr_scene_set_lamp(plates.set.scene, lamp, &desc, &error));
    vec4 *shaded = glow_draw_linear(*state, &plates.set);
    assert_true(myr_renderer_stats(plates.set.renderer)->shadow_maps > 0 && bare[PIXELS / 2 + SIDE / 2].y > 0.02);
    for (size_t pixel = 0; pixel < PIXELS; pixel++)
        assert_double_equal(shaded[pixel].y, bare[pixel].y, 0.005);
    free(bare);
    free(shaded);
    plates_close(&plates);
}

static uint32_t maps_drawn(plate_stage *plates)
{
    plates_check(plates, penumbra);
    return myr_renderer_stats(plates->set.renderer)->shadow_maps;
}

static void move_plate(plate_stage *plates, myr_instance instance, plate *moved, dvec3 center)
{
    myr_error error;
    moved->center = center;
    myr_transform transform = moved_and_scaled(center, moved->half_side);
    assert_ok(myr_scene_move_instance(plates->set.scene, instance, &transform, &error));
}

static void only_maps_that_matter_and_changed_are_drawn(void **state)
{
    myr_error error;
    plate_stage plates = open_ring(*state, (dvec3){0}, 1, 1);
    myr_instance near = plates_add(&plates, (dvec3){0, 0, 1}, 0.1), far = plates_add(&plates, (dvec3){40, 0, 1}, 1);
    myr_lamp lamp = plates_add_lamp(&plates, casting(point_lamp((dvec3){0, 0, 2}, 9, 7)));
    plates_add_lamp(&plates, casting(point_lamp((dvec3){-60, 0, 2}, 9, 7))); // out of sight
    assert_int_equal(maps_drawn(&plates), 6);
    plates.lamps.items[0].color[1] = 0.5;
    assert_ok(myr_scene_set_lamp(plates.set.scene, lamp, plates.lamps.items, &error));
    plates.set.frame.camera.eye[0] += 0.1;
    assert_int_equal(maps_drawn(&plates), 0);
    move_plate(&plates, far, &plates.plates[9], (dvec3){41, 0, 1});
    assert_int_equal(maps_drawn(&plates), 0);
    move_plate(&plates, near, &plates.plates[8], (dvec3){-0.25, 0.1, 1});
    assert_int_equal(maps_drawn(&plates), 1);
    plates.lamps.items[0].position[0] = 0.5;
    assert_ok(myr_scene_set_lamp(plates.set.scene, lamp, plates.lamps.items, &error));
    assert_int_equal(maps_drawn(&plates), 6);
    plates_close(&plates);
}

static void interactive_frames_spread_their_redraws_and_stills_do_not(void **state)
{
    plate_stage plates = open_ring(*state, (dvec3){0}, 1, 1);
    myr_instance moving = plates_add(&plates, (dvec3){0, 0, 1.2}, 0.3);
    for (int i = 0; i < 20; i++)
        plates_add_lamp(&plates,
                        casting(spot_lamp(point_lamp((dvec3){0.05 * i, 0, 3}, 1, 7), (dvec3){0, 0, -1}, 30, 45)));
    assert_int_equal(maps_drawn(&plates), 20);
    plates.set.frame.interactive = true;
    maps_drawn(&plates);
    move_plate(&plates, moving, &plates.plates[8], (dvec3){0.5, -0.5, 1.2});
    uint32_t first = stage_draw(&plates.set)->shadow_maps;
    assert_uint_in_range(first, 1, 19);
    assert_int_equal(maps_drawn(&plates), 20 - first);
    move_plate(&plates, moving, &plates.plates[8], (dvec3){0, 0.5, 1.2});
    stage_draw(&plates.set);
    plates.set.frame.interactive = false;
    assert_int_equal(maps_drawn(&plates), 20 - first);
    plates_close(&plates);
}

// The camera comes and goes, so maps of several sizes take each other's places.
static void a_still_owes_nothing_to_earlier_frames(void **state)
{
    plate_stage plates = open_ring(*state, (dvec3){0}, 1, 1);
    uint32_t seed = 1;
    for (int i = 0; i < 5; i++)
        plates_add_lamp(&plates, casting(point_lamp((dvec3){3.0 * i - 6, i % 2, 1.6}, 3, 3)));
    for (int frame = 0; frame < 12; frame++) {
        dvec3 target = {random_between(&seed, -6, 6), 0, 0};
        stage_look(&plates.set, dvec3_add(target, (dvec3){0, -1, random_between(&seed, 2, 14)}), target, 50);
        stage_draw(&plates.set);
        if (frame % 4 < 3)
            continue;
        stage fresh = stage_share(*state, &plates.set, 0);
        stage_draw(&fresh);
        assert_int_equal(differing_pixels(&fresh.picture, &plates.set.picture, 0), 0);
        stage_close_renderer(&fresh);
    }
    plates_close(&plates);
}

static void maps_that_are_taken_largest_first_fill_the_pool(void **state)
{
    myr_error error;
    lamp_pool pool = {0};
    assert_ok(lamp_pool_renew(&pool, *state, 256 * 256 - 5, &error));
    const uint32_t sides[] = {128, 128, 128, 64, 64, 64, 32, 32, 32, 32};
    uint32_t offset, expected = 0;
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        assert_true(lamp_pool_take(&pool, sides[i], &offset) && offset == expected);
        expected += sides[i] * sides[i];
    }
    assert_false(lamp_pool_take(&pool, 32, &offset));
    lamp_pool_give_back(&pool, 128, 128 * 128);
    assert_true(lamp_pool_take(&pool, 32, &offset) && offset == 128 * 128);
    assert_true(lamp_pool_take(&pool, 64, &offset) && offset == 128 * 128 + 64 * 64);
    assert_false(lamp_pool_take(&pool, 128, &offset));
    lamp_pool_free(&pool, *state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(edges_lie_where_geometry_puts_them),
        cmocka_unit_test(a_curved_surface_does_not_shade_itself),
        cmocka_unit_test(only_maps_that_matter_and_changed_are_drawn),
        cmocka_unit_test(interactive_frames_spread_their_redraws_and_stills_do_not),
        cmocka_unit_test(a_still_owes_nothing_to_earlier_frames),
        cmocka_unit_test(maps_that_are_taken_largest_first_fill_the_pool),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
