// Bloom, depth of field, exposure and the lens's faults, against their formulas.
#include "render/renderer.h"
#include "support/device.h"
#include "support/glow.h"
#include "support/test.h"

// Of one channel of the light. `radius` is that of the disc with the same variance.
typedef struct spot {
    double energy, x, y, radius;
} spot;

static spot measure_spot(myr_device *device, stage *set, int channel)
{
    vec4 *light = glow_draw_linear(device, set);
    spot it = {0};
    for (uint32_t y = 0; y < set->frame.height; y++) {
        for (uint32_t x = 0; x < set->frame.width; x++) {
            vec4 pixel = light[y * set->frame.width + x];
            double value = channel == 0 ? pixel.x : channel == 1 ? pixel.y : pixel.z;
            it = (spot){it.energy + value, it.x + value * (x + 0.5), it.y + value * (y + 0.5),
                        it.radius + value * (pow(x + 0.5, 2) + pow(y + 0.5, 2))};
        }
    }
    free(light);
    double x = it.x / it.energy, y = it.y / it.energy;
    return (spot){it.energy, x, y, sqrt(2 * fmax(it.radius / it.energy - x * x - y * y, 0))};
}

static void move(stage *set, myr_instance instance, myr_transform place)
{
    myr_error error;
    assert_ok(myr_scene_move_instance(set->scene, instance, &place, &error));
}

static void bloom_keeps_energy_wherever_the_light_falls(void **state)
{
    stage set = glow_open(*state, 256, 256);
    myr_instance square = stage_place(&set, glow_square(&set, (dvec3){800, 800, 800}), IDENTITY_TRANSFORM);
    set.frame.effects.bloom = 0.5;
    spot first = {0};
    for (int shift = 0; shift < 4; shift++) {
        move(&set, square, glow_covering(&set, 123 + 3 * shift, 126 + shift, 3, 3, 5));
        spot glow = measure_spot(*state, &set, 1);
        first = shift ? first : glow;
        assert_double_equal(glow.energy / (9 * 800), 1, 0.01);
        assert_true(glow.radius > 20);
        assert_double_equal(glow.radius / first.radius, 1, 0.01);
    }
    move(&set, square, glow_covering(&set, -150, -9, 600, 300, 5));
    set.frame.width = 101;
    set.frame.height = 67;
    assert_double_equal(measure_spot(*state, &set, 1).energy / (101 * 67 * 800), 1, 0.004);
    stage_close(&set);
}

// The tone curve must not take the light of a bright sliver away from its glow.
static void a_sliver_glows_as_brightly_under_any_tone_curve(void **state)
{
    stage set = glow_open(*state, 64, 64);
    stage_place(&set, glow_square(&set, (dvec3){200, 200, 200}), glow_covering(&set, 30.25, 8, 0.5, 48, 5));
    set.frame.effects.bloom = 0.1;
    set.frame.samples = 4;
    stage_draw(&set);
    double linear = linear_at(&set.picture, 38, 32, 1);
    set.frame.tonemap = MYR_TONEMAP_REINHARD;
    stage_draw(&set);
    assert_true(linear > 0.05 && linear < 0.9);
    assert_double_equal(linear_at(&set.picture, 38, 32, 1), linear / (1 + linear), 0.01);
    stage_close(&set);
}

// In pixels.
static double thin_lens_radius(const myr_frame_desc *frame, double distance)
{
    double focal = 0.012 / tan(frame->camera.fov * RADIANS_PER_DEGREE / 2), focus = frame->effects.focus_distance;
    double aperture = focal / frame->effects.f_number;
    return aperture * fabs(distance - focus) / distance * focal / (focus - focal) / 2 / 0.024 * frame->height;
}

static void blur_follows_the_thin_lens_and_keeps_energy(void **state)
{
    stage set = glow_open(*state, 128, 128);
    myr_instance wall = stage_place(&set, glow_square(&set, (dvec3){0}), IDENTITY_TRANSFORM);
    myr_instance square = stage_place(&set, glow_square(&set, (dvec3){100, 100, 100}), IDENTITY_TRANSFORM);
    set.frame.effects.f_number = 0.25;
    set.frame.effects.focus_distance = 1;
    set.frame.effects.max_blur = 0.25;
    set.frame.quality = MYR_QUALITY_LOW; // which has the most levels
    const double distances[] = {0.62, 0.7, 0.8, 0.87, 1, 1.2, 1.4, 1.8, 2.8};
    for (size_t i = 0; i < COUNT_OF(distances); i++) {
        double distance = distances[i], radius = thin_lens_radius(&set.frame, distance);
        move(&set, wall, glow_covering(&set, -9, -9, 150, 150, MAX(distance, 1) + 0.001));
        move(&set, square, glow_covering(&set, 62, 61, 4, 4, distance));
        spot disc = measure_spot(*state, &set, 0);
        print_message("%g: %.2f for %.2f, energy %.3f\n", distance, disc.radius, hypot(radius, sqrt(5)),
                      disc.energy / 1600);
        assert_double_equal(disc.radius / hypot(radius, sqrt(5)), 1, 0.05); // with the square's own size
        assert_double_equal(disc.energy / 1600, 1, 0.05);
        assert_true(hypot(disc.x - 64, disc.y - 63) < 0.1);
    }
    stage_close(&set);
}

static void an_edge_is_sharp_in_focus_and_spreads_both_ways_before_it(void **state)
{
    stage set = glow_open(*state, 128, 64);
    stage_place(&set, glow_square(&set, (dvec3){0, 1, 0}), glow_covering(&set, -9, -9, 150, 150, 2));
    stage_place(&set, glow_square(&set, (dvec3){1, 0, 0}), glow_covering(&set, -9, -9, 9 + 71, 150, 1));
    set.frame.effects.f_number = 0.2;
    set.frame.effects.max_blur = 0.25;
    vec4 *light = glow_draw_linear(*state, &set), *row = light + (size_t)32 * 128;
    assert_double_equal(myr_renderer_stats(set.renderer)->focus_distance, 1, 1e-3);
    for (int x = 0; x < 128; x++)
        assert_true(fabsf(row[x].x - (x < 71)) < 0.01F && fabsf(row[x].y - (x >= 71)) < 0.01F);
    free(light);

    // At each pixel, red is the share of the disc that lies left of the edge.
    set.frame.effects.focus_distance = 2;
    double radius = thin_lens_radius(&set.frame, 1);
    row = (light = glow_draw_linear(*state, &set)) + (size_t)32 * 128;
    for (int x = 0; x < 128; x++) {
        double across = CLAMP((x + 0.5 - 71) / radius, -1, 1);
        assert_double_equal(row[x].x, (acos(across) - across * sqrt(1 - across * across)) / M_PI, 0.05);
        assert_double_equal(row[x].x + row[x].y, 1, 0.01);
    }
    free(light);
    stage_close(&set);
}

static void exposure_is_instant_in_stills_and_adapts_by_time(void **state)
{
    stage set = glow_open(*state, 48, 32);
    set.frame.effects.auto_exposure = true;
    const double skies[] = {1e-4, 0.03, 5000, 0.18 / 16};
    for (size_t i = 0; i < COUNT_OF(skies); i++) {
        glow_set_sky(&set, (dvec3){skies[i], skies[i], skies[i]});
        assert_double_equal(stage_draw(&set)->exposure, log2(0.18 / skies[i]), 0.02);
        assert_double_equal(linear_at(&set.picture, 20, 20, 1), 0.18, 0.004);
    }
    glow_set_sky(&set, (dvec3){0.18, 0.18, 0.18});
    set.frame.exposure = 1;
    set.frame.elapsed_seconds = 0.1;
    for (int frame = 0; frame < 6; frame++)
        assert_double_equal(stage_draw(&set)->exposure, 1 + 4 * exp(-frame * 0.1 / 0.5), 0.02);
    set.frame.cut = true;
    set.frame.effects.exposure_range[1] = -2;
    assert_double_equal(stage_draw(&set)->exposure, -1, 1e-6);
    stage_close(&set);
}

static void the_lens_bends_fringes_and_darkens_by_its_formulas(void **state)
{
    stage set = glow_open(*state, 160, 120);
    myr_instance square = stage_place(&set, glow_square(&set, (dvec3){1, 1, 1}), glow_covering(&set, 127, 57, 6, 6, 5));
    set.frame.effects.distortion = 0.3;
    set.frame.effects.chromatic_aberration = 0.04;
    for (int channel = 0; channel < 3; channel++) {
        double seen = (measure_spot(*state, &set, channel).x - 80) / 100;
        assert_double_equal(seen * (1 + 0.3 * seen * seen) / 1.3 * (1 + 0.02 * (channel - 1)), 0.5, 0.002);
    }
    set.frame.effects = (myr_effects_desc){.vignette = 0.6};
    move(&set, square, glow_covering(&set, -9, -9, 200, 200, 5));
    vec4 *light = glow_draw_linear(*state, &set);
    assert_double_equal(light[0].x, 0.4, 0.01);
    assert_double_equal(light[60 * 160 + 80].x, 1, 0.002);
    free(light);
    stage_close(&set);
}

static void effects_do_not_depend_on_tiles(void **state)
{
    myr_error error;
    stage set = glow_open(*state, 90, 70);
    myr_model square = glow_square(&set, (dvec3){4, 2, 1});
    uint32_t random = 3;
    for (int i = 0; i < 60; i++)
        stage_place(&set, square,
                    glow_covering(&set, 90 * random_unit(&random), 70 * random_unit(&random), 3.3, 2.7, 1 + i / 20.0));
    set.frame.samples = 2;
    set.frame.effects.auto_exposure = true;
    set.frame.effects.f_number = 0.5;
    set.frame.effects.bloom = 0.1;
    stage split = stage_share(*state, &set, 0);
    renderer_limit_lists(split.renderer, 32);
    myr_readback *readback = myr_readback_create(*state, MYR_PIXELS_SRGB, 90, 70, &error);
    for (int plain = 0; plain < 2; plain++) {
        stage_draw(&set);
        assert_ok(myr_render_into(split.renderer, &set.frame, readback, &error));
        assert_true(myr_renderer_stats(split.renderer)->tiles > 1);
        assert_memory_equal(myr_readback_pixels(readback, &error), set.picture.pixels, (size_t)90 * 70 * 4);
        set.frame.effects = (myr_effects_desc){0};
    }
    myr_readback_destroy(readback);
    stage_close_renderer(&split);
    stage_close(&set);
}

static void effects_that_are_off_run_no_pass_and_hold_no_memory(void **state)
{
    stage set = glow_open(*state, 64, 48);
    stage_place(&set, glow_square(&set, (dvec3){1, 1, 1}), glow_covering(&set, 20, 20, 9, 9, 5));
    set.frame.time_passes = true;
    stage_draw(&set);
    const myr_frame_stats plain = *stage_draw(&set);
    const myr_frame_anatomy *anatomy = myr_renderer_anatomy(set.renderer);
    uint32_t index = 0;
    while (index < anatomy->target_count && strcmp(anatomy->targets[index].name, "radiance") != 0)
        index++;
    assert_true(index < anatomy->target_count);
    for (const myr_frame_pass *pass = anatomy->passes; pass < anatomy->passes + anatomy->pass_count; pass++)
        assert_int_equal(pass->uses[index] == MYR_USE_READ, pass + 1 == anatomy->passes + anatomy->pass_count);
    const myr_frame_desc off = set.frame;
    const myr_image overlay = {1, 1, (uint8_t[4]){0}};
    const myr_effects_desc each[] = {{.bloom = 0.1},
                                     {.f_number = 1, .focus_distance = 1, .unit_metres = 1, .max_blur = 0.1},
                                     {.auto_exposure = true, .exposure_range = {-1, 1}},
                                     {.dither = true, .overlay = &overlay}};
    const uint32_t added_passes[] = {3, 4, 1, 0};
    for (size_t i = 0; i < COUNT_OF(each); i++) {
        set.frame.effects = each[i];
        const myr_frame_stats *stats = stage_draw(&set);
        assert_int_equal(stats->pass_count, plain.pass_count + added_passes[i]);
        assert_true(stats->gpu_memory > plain.gpu_memory);
        set.frame = off;
        stage_draw(&set);
        assert_int_equal(stats->pass_count, plain.pass_count);
        assert_int_equal(stats->gpu_memory, plain.gpu_memory);
    }
    stage_close(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bloom_keeps_energy_wherever_the_light_falls),
        cmocka_unit_test(a_sliver_glows_as_brightly_under_any_tone_curve),
        cmocka_unit_test(blur_follows_the_thin_lens_and_keeps_energy),
        cmocka_unit_test(an_edge_is_sharp_in_focus_and_spreads_both_ways_before_it),
        cmocka_unit_test(exposure_is_instant_in_stills_and_adapts_by_time),
        cmocka_unit_test(the_lens_bends_fringes_and_darkens_by_its_formulas),
        cmocka_unit_test(effects_do_not_depend_on_tiles),
        cmocka_unit_test(effects_that_are_off_run_no_pass_and_hold_no_memory),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
