// Blended surfaces and glass, against compositing on the host and the laws of Fresnel, Beer and Snell.
#include "render/renderer.h"
#include "support/device.h"
#include "support/shapes.h"
#include "support/stage.h"
#include "support/test.h"

enum { SIDE = 64, MIDDLE = SIDE / 2 };

// An orthographic view from +Z, two units tall.
static stage open_view(myr_device *device, double surroundings)
{
    stage set = stage_open(device, NULL, SIDE, SIDE, 0);
    stage_look(&set, (dvec3){0, 0, 50}, (dvec3){0}, 0);
    set.frame.camera.ortho_height = 2;
    stage_furnace(&set, surroundings);
    return set;
}

static material paint(vec4 color)
{
    material surface = default_material();
    surface.base_color = color;
    surface.flags |= MATERIAL_UNLIT | (color.w < 1 ? MATERIAL_ALPHA_BLEND : 0);
    return surface;
}

static material glass(vec4 tint, float roughness)
{
    material surface = default_material();
    surface.base_color = tint;
    surface.roughness = roughness;
    surface.transmission = 1;
    return surface;
}

static void place_square(stage *set, material surface, myr_transform transform)
{
    stage_place(set, stage_add_material(set, shape_square(), surface), transform);
}

static myr_transform at_depth(double z)
{
    return moved_and_scaled((dvec3){0, 0, z}, 2);
}

// Layers are added in a shuffled order, and an opaque one hides the farthest few.
static void layers_blend_in_order_of_depth(void **state)
{
    enum { LAYERS = 300, HIDDEN = 7, STRIDE = 131 };
    uint32_t seed = 5;
    vec4 colors[LAYERS];
    dvec3 expected = {0};
    for (int i = 0; i < LAYERS; i++) {
        float alpha = i == HIDDEN ? 1 : (float)random_unit(&seed) * (i % 97 == 5 ? 0.6F : 0.01F) + 0.004F;
        colors[i] = (vec4){(float)random_unit(&seed), (float)i / LAYERS, (float)(i % 2), alpha};
        expected = dvec3_add(dvec3_scale(expected, 1 - alpha),
                             dvec3_scale((dvec3){colors[i].x, colors[i].y, colors[i].z}, alpha));
    }
    stage set = open_view(*state, 1);
    for (int turn = 0; turn < LAYERS; turn++)
        place_square(&set, paint(colors[turn * STRIDE % LAYERS]), at_depth(turn * STRIDE % LAYERS * 0.1));
    // The pixels have more fragments than a list may hold, so the picture is split.
    renderer_limit_lists(set.renderer, 1 << 19);
    assert_true(stage_draw(&set)->tiles > 1);
    for (uint32_t pixel = 0; pixel < SIDE * SIDE; pixel++)
        for (int channel = 0; channel < 3; channel++)
            assert_double_equal(linear_at(&set.picture, pixel % SIDE, pixel / SIDE, channel), (&expected.x)[channel],
                                0.006);
    stage_close(&set);
}

static void crossing_surfaces_are_ordered_in_each_pixel(void **state)
{
    stage set = open_view(*state, 0);
    const double origin[] = {0, 0, 0}, upright[] = {0, 1, 0};
    place_square(&set, paint((vec4){1, 0, 0, 0.5F}), myr_transform_make(origin, upright, 30, 2));
    place_square(&set, paint((vec4){0, 0, 1, 0.5F}), myr_transform_make(origin, upright, -30, 2));
    stage_draw(&set);
    for (uint32_t x = 0; x < SIDE; x++) {
        assert_double_equal(linear_at(&set.picture, x, MIDDLE, 0), x < MIDDLE ? 0.5 : 0.25, 0.005);
        assert_double_equal(linear_at(&set.picture, x, MIDDLE, 2), x < MIDDLE ? 0.25 : 0.5, 0.005);
    }
    set.frame.transparent = true;
    stage_draw(&set);
    assert_int_equal(pixel_at(&set.picture, 5, 5)[3], 191);
    assert_double_equal(linear_at(&set.picture, 5, 5, 0), 0.5 / 0.75, 0.007);
    stage_close(&set);
}

static void glass_passes_what_it_neither_reflects_nor_absorbs(void **state)
{
    material pane = glass((vec4){1, 0.5F, 1, 1}, 0);
    pane.thickness = 0.25F; // which the instance doubles
    pane.absorption = (vec3){0, 0, 2};
    stage set = open_view(*state, 0);
    place_square(&set, paint((vec4){0.8F, 0.8F, 0.8F, 1}), at_depth(0));
    place_square(&set, pane, at_depth(1));
    stage_draw(&set);
    const double passed[] = {1, 0.5, exp(-1)};
    for (int channel = 0; channel < 3; channel++)
        assert_double_equal(linear_at(&set.picture, MIDDLE, MIDDLE, channel), 0.8 * 0.96 * passed[channel], 0.006);
    stage_close(&set);
}

static void clear_glass_vanishes_in_a_furnace_and_still_covers(void **state)
{
    for (int step = 0; step <= 2; step++) {
        stage set = open_view(*state, 0.5);
        material clear = glass((vec4){1, 1, 1, 1}, (float)step / 2);
        clear.thickness = 1;
        stage_place(&set, stage_add_material(&set, shape_sphere(12, 0), clear), IDENTITY_TRANSFORM);
        set.frame.transparent = step == 1;
        stage_draw(&set);
        for (uint32_t x = 2; x < SIDE - 2; x++) {
            assert_double_equal(linear_at(&set.picture, x, MIDDLE, 1), 0.5, 0.01);
            assert_int_equal(pixel_at(&set.picture, x, MIDDLE)[3], 255);
        }
        stage_close(&set);
    }
}

// Of a picture that is dark on the left and bright on the right: where the edge is, and over how many pixels it rises.
static void measure_edge(const stage *set, double *place, double *width)
{
    double bright = linear_at(&set->picture, SIDE - 1, MIDDLE, 1);
    *place = *width = 0;
    for (uint32_t x = 0; x < SIDE; x++) {
        double share = linear_at(&set->picture, x, MIDDLE, 1) / bright;
        *place += 1 - share;
        *width += share > 0.1 && share < 0.9;
    }
}

static void thick_glass_bends_and_rough_glass_blurs(void **state)
{
    const double tilt = 40 * RADIANS_PER_DEGREE, bend = tilt - asin(sin(tilt) / 1.5), thickness = 0.3;
    double places[2], widths[2];
    for (int rough = 0; rough < 2; rough++) {
        stage set = open_view(*state, 0);
        material slab = glass((vec4){1, 1, 1, 1}, rough ? 0.8F : 0);
        slab.thickness = (float)thickness / 2;
        place_square(&set, paint((vec4){1, 1, 1, 1}), moved_and_scaled((dvec3){2, 0, -3}, 2));
        place_square(&set, slab, myr_transform_make((double[]){0, 0, 0}, (double[]){0, 1, 0}, 40, 2));
        stage_draw(&set);
        measure_edge(&set, &places[rough], &widths[rough]);
        assert_double_equal(places[rough], MIDDLE + thickness * sin(bend) * SIDE / 2, 0.3);
        stage_close(&set);
    }
    assert_true(widths[0] <= 1 && widths[1] >= 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layers_blend_in_order_of_depth),
        cmocka_unit_test(crossing_surfaces_are_ordered_in_each_pixel),
        cmocka_unit_test(glass_passes_what_it_neither_reflects_nor_absorbs),
        cmocka_unit_test(clear_glass_vanishes_in_a_furnace_and_still_covers),
        cmocka_unit_test(thick_glass_bends_and_rough_glass_blurs),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
