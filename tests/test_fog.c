// Fog, against Beer and Lambert's law and the geometry of its shafts.
#include "myriad/lamps.h"
#include "render/renderer.h"
#include "support/device.h"
#include "support/outdoors.h"
#include "support/test.h"

enum { SIDE = 160 };

static myr_fog_desc even_fog(double density)
{
    myr_fog_desc fog = myr_fog_default_desc();
    fog.density = density;
    fog.falloff = fog.noise = 0;
    dvec3_store(fog.color, (dvec3){1, 1, 1});
    return fog;
}

static double reference_depth(const myr_fog_desc *fog, double from_y, double rise, double length)
{
    enum { STEPS = 2000 };
    double sum = 0;
    for (int i = 0; i < STEPS; i++) {
        double above = MAX(from_y + rise * length * (i + 0.5) / STEPS - fog->height, 0);
        sum += fog->falloff > 0 ? exp(-above / fog->falloff) : 1;
    }
    return fog->density * sum * length / STEPS;
}

// White fog under even light glows by as much as it hides. A near post before a far wall shows that there is no halo.
static void glow_follows_beer_and_lambert_at_any_scale(void **state)
{
    uint32_t seed = 3;
    for (int i = 0; i < 6; i++) {
        double scale = pow(1000, i % 3 - 1);
        dvec3 eye = {4e5 * scale, 900 * scale, -7e5 * scale};
        stage set = outdoors_open(*state, SIDE, SIDE, "fog");
        stage_furnace(&set, 1);
        set.frame.show = "fog";
        outdoors_add_plate(&set, dvec3_add(eye, (dvec3){0, 0, -100 * scale}), (dvec3){60 * scale, 0, 0},
                           (dvec3){0, 60 * scale, 0}, 1);
        outdoors_add_plate(&set, dvec3_add(eye, (dvec3){0, 0, -10 * scale}), (dvec3){scale, 0, 0},
                           (dvec3){0, 9 * scale, 0}, 1);
        stage_look(&set, eye, dvec3_add(eye, (dvec3){0, 0, -scale}), 40);
        myr_fog_desc fog = even_fog(random_between(&seed, 0.005, 0.03) / scale);
        fog.falloff = i ? random_between(&seed, 8, 30) * scale : 0;
        fog.height = eye.y + random_between(&seed, -10, 10) * scale;
        fog.distance = i < 3 ? 0 : 40 * scale;
        outdoors_set_fog(&set, &fog);
        stage_draw(&set);
        for (uint32_t y = 0; y < SIDE; y += 13) {
            for (uint32_t x = 0; x < SIDE; x++) {
                dvec3 ray = outdoors_ray(&set, x, y);
                double length = (fabs(ray.x / ray.z) < 0.1 ? 10 : 100) * scale / -ray.z;
                assert_double_equal(linear_at(&set.picture, x, y, 1),
                                    1 - exp(-reference_depth(&fog, eye.y, ray.y, length)), 0.012);
            }
        }
        stage_close(&set);
    }
}

static void black_fog_dims_the_background_by_all_that_lies_above(void **state)
{
    stage set = outdoors_open(*state, SIDE, SIDE, "final");
    stage_furnace(&set, 0.8);
    set.frame.transparent = false;
    stage_look(&set, (dvec3){0, 5, 0}, (dvec3){0, 6, -1}, 60);
    myr_fog_desc fog = even_fog(0.03);
    fog.falloff = 20;
    dvec3_store(fog.color, (dvec3){0});
    outdoors_set_fog(&set, &fog);
    stage_draw(&set);
    for (uint32_t y = 0; y < SIDE; y++) {
        double depth = fog.density * fog.falloff * exp(-5 / fog.falloff) / outdoors_ray(&set, y, y).y;
        assert_double_equal(linear_at(&set.picture, y, y, 1), 0.8 * exp(-depth), 0.008);
    }
    stage_close(&set);
}

// A hall 10 units deep, seen end on, whose roof at y = 4 has a slit from x = 0.5 to 2.5.
static stage open_hall(myr_device *device, const myr_fog_desc *fog)
{
    stage set = outdoors_open(device, SIDE, SIDE, "fog");
    for (int side = -1; side <= 1; side += 2)
        outdoors_add_plate(&set, (dvec3){1.5 + 11 * side, 4, 0}, (dvec3){10, 0, 0}, (dvec3){0, 0, 5}, 1);
    outdoors_add_plate(&set, (dvec3){0, 0, -5}, (dvec3){9, 0, 0}, (dvec3){0, 4, 0}, 1);
    stage_look(&set, (dvec3){0, 0, 20}, (dvec3){0}, 0);
    set.frame.camera.ortho_height = 8;
    outdoors_set_fog(&set, fog);
    return set;
}

static double hall_place(uint32_t pixel)
{
    return (pixel + 0.5) * 8 / SIDE - 4;
}

static void add_sun(stage *set)
{
    myr_error error;
    const myr_sun sun = {.direction = {1, 2, 0}, .color = {1, 1, 1}, .intensity = 20, .cascades = 1};
    assert_ok(myr_scene_set_sun(set->scene, &sun, &error));
}

static void a_shaft_falls_where_the_gap_puts_it(void **state)
{
    myr_fog_desc fog = even_fog(0.1);
    stage set = open_hall(*state, &fog);
    add_sun(&set);
    stage_draw(&set);
    double g = fog.anisotropy, lit = 20 * (1 - g * g) / (4 * M_PI * pow(1 + g * g, 1.5)) * (1 - exp(-1));
    for (uint32_t y = 10; y < SIDE; y += 7) {
        for (uint32_t x = 0; x < SIDE; x++) {
            double from_middle = fabs(hall_place(x) + (4 + hall_place(y)) / 2 - 1.5);
            if (fabs(from_middle - 1) > 0.5)
                assert_double_equal(linear_at(&set.picture, x, y, 1), from_middle < 1 ? lit : 0, 0.03 * lit);
        }
    }
    stage_close(&set);
}

// In thin fog, a ray that passes a lamp at the distance d gathers the angle that it spans from there, over d.
static void a_lamp_glows_by_the_inverse_square_law(void **state)
{
    myr_error error;
    myr_fog_desc fog = even_fog(1e-3);
    fog.anisotropy = 0;
    stage set = open_hall(*state, &fog);
    myr_lamp_desc lamp = myr_lamp_default_desc();
    dvec3_store(lamp.position, (dvec3){0});
    dvec3_store(lamp.color, (dvec3){1, 1, 1});
    lamp.intensity = 2000;
    lamp.range = 1000;
    lamp.shadows = false;
    assert_ok(myr_scene_add_lamp(set.scene, &lamp, &error).id);
    stage_draw(&set);
    for (uint32_t x = SIDE / 2 + 20; x < SIDE; x++) {
        double passing = hypot(hall_place(x), hall_place(SIDE / 2));
        double expected = fog.density * lamp.intensity / (4 * M_PI) * 2 * atan(5 / passing) / passing;
        assert_double_equal(linear_at(&set.picture, x, SIDE / 2, 1), expected, 0.04 * expected);
    }
    stage_close(&set);
}

static void drifting_banks_are_the_same_in_any_tiles(void **state)
{
    myr_error error;
    myr_fog_desc fog = even_fog(0.05);
    fog.noise = 1;
    fog.noise_size = 3;
    stage set = open_hall(*state, &fog);
    add_sun(&set);
    outdoors_add_dense_balls(&set, (dvec3){0}, 5);
    stage_look(&set, (dvec3){0, 0, 12}, (dvec3){0}, 40);
    set.frame.width = 230;

    stage_draw(&set);
    stage cramped = stage_share(*state, &set, 0);
    renderer_limit_lists(cramped.renderer, TOO_FEW_FOR_THE_BALLS);
    assert_true(stage_draw(&cramped)->tiles > 1);
    assert_int_equal(differing_pixels(&set.picture, &cramped.picture, 1), 0);
    assert_ok(myr_scene_set_time(set.scene, 2, &error));
    stage_draw(&set);
    assert_true(differing_pixels(&set.picture, &cramped.picture, 4) > SIDE * SIDE / 20);
    stage_close_renderer(&cramped);
    stage_close(&set);
}

static void what_is_off_runs_no_pass_and_holds_no_memory(void **state)
{
    stage set = outdoors_open(*state, 16, 16, "fog");
    stage_furnace(&set, 1);
    set.frame.show = "fog";
    stage_draw(&set);
    uint64_t bare = stage_draw(&set)->gpu_memory;
    myr_fog_desc fog = even_fog(0);
    outdoors_set_fog(&set, &fog);
    assert_int_equal(stage_draw(&set)->gpu_memory, bare);
    static const char *const names[] = {"fog", "sky", "air ", "cloud"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_false(outdoors_ran(&set, names[i]));

    fog.density = 1;
    outdoors_set_fog(&set, &fog);
    uint64_t foggy = stage_draw(&set)->gpu_memory;
    assert_true(outdoors_ran(&set, "fog") && !outdoors_ran(&set, "air ") && !outdoors_ran(&set, "cloud"));
    outdoors_set_fog(&set, NULL);
    // The graph keeps the blocks that passes share.
    assert_true(stage_draw(&set)->gpu_memory < bare + (foggy - bare) / 10);
    assert_false(outdoors_ran(&set, "fog"));
    stage_close(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(glow_follows_beer_and_lambert_at_any_scale),
        cmocka_unit_test(black_fog_dims_the_background_by_all_that_lies_above),
        cmocka_unit_test(a_shaft_falls_where_the_gap_puts_it),
        cmocka_unit_test(a_lamp_glows_by_the_inverse_square_law),
        cmocka_unit_test(drifting_banks_are_the_same_in_any_tiles),
        cmocka_unit_test(what_is_off_runs_no_pass_and_holds_no_memory),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
