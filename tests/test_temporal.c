// Temporal antialiasing against pictures of 64 samples, and dynamic resolution.
#include "myriad/animation.h"
#include "render/renderer.h"
#include "render/resolution.h"
#include "support/device.h"
#include "support/glow.h"
#include "support/test.h"

enum { WIDTH = 96, HEIGHT = 64 };

// Slivers from a third of a pixel to several pixels wide, at every angle and at several distances.
static stage open_slivers(myr_device *device)
{
    stage set = glow_open(device, WIDTH, HEIGHT);
    set.frame.tonemap = MYR_TONEMAP_NEUTRAL;
    myr_model colors[] = {glow_square(&set, (dvec3){0.7, 0.6, 0.5}), glow_square(&set, (dvec3){0.1, 0.4, 0.1}),
                          glow_square(&set, (dvec3){3, 3, 3})};
    stage_place(&set, glow_square(&set, (dvec3){0.1, 0.12, 0.2}), glow_covering(&set, -100, -100, 300, 300, 14));
    uint32_t random = 5;
    for (int i = 0; i < 40; i++) {
        myr_transform flat = glow_covering(&set, 0, 0, 40, 0.33 + 5 * pow(random_unit(&random), 2), 10);
        flat.rows[0][3] = flat.rows[1][3] = flat.rows[2][3] = 0;
        double place[] = {10 * random_unit(&random) - 5, 6 * random_unit(&random) - 3, -9 - 4 * random_unit(&random)};
        myr_transform turn = myr_transform_make(place, (double[]){0, 0, 1}, 180 * random_unit(&random), 1);
        stage_place(&set, colors[i % 3], transform_multiply(&turn, &flat));
    }
    return set;
}

// Of the stage's picture and of one with a single sample.
static void measure_errors(myr_device *device, const stage *set, double *error, double *aliased_error)
{
    stage still = stage_share(device, set, 0);
    still.frame.temporal = false;
    still.frame.samples = 64;
    stage_draw(&still);
    myr_image reference = take_picture(&still);
    still.frame.samples = 1;
    stage_draw(&still);
    *error = picture_error(&set->picture, &reference);
    *aliased_error = picture_error(&still.picture, &reference);
    print_message("error %.2f; with no antialiasing %.2f\n", *error, *aliased_error);
    myr_image_free(&reference);
    stage_close_renderer(&still);
}

static void draw_frames(stage *set, int count, double step)
{
    set->frame.temporal = true;
    for (int i = 0; i < count; i++) {
        set->frame.camera.eye[0] += step;
        set->frame.camera.target[0] += step;
        set->frame.camera.eye[1] += step / 3;
        set->frame.camera.target[1] += step / 3;
        stage_draw(set);
    }
}

static void a_still_camera_converges_to_the_supersampled_picture(void **state)
{
    stage set = open_slivers(*state);
    double error, aliased_error;
    draw_frames(&set, 32, 0);
    measure_errors(*state, &set, &error, &aliased_error);
    assert_true(error < 0.22 * aliased_error);
    myr_image before = take_picture(&set);
    stage_draw(&set);
    assert_true(picture_error(&before, &set.picture) < 0.08 * aliased_error);
    myr_image_free(&before);
    stage_close(&set);
}

static void moving_frames_are_far_better_than_aliased_ones(void **state)
{
    stage set = open_slivers(*state);
    const double steps[] = {0.007, 0.05, -0.13}; // a pixel is about 0.08 wide
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        double error, aliased_error;
        draw_frames(&set, 16, steps[i]);
        measure_errors(*state, &set, &error, &aliased_error);
        assert_true(error < (i == 0 ? 0.4 : 0.65) * aliased_error);
    }
    stage_close(&set);
}

static void a_smaller_picture_is_scaled_up_over_time(void **state)
{
    stage set = open_slivers(*state);
    double error, aliased_error;
    set.frame.resolution_scale = 0.6F;
    draw_frames(&set, 32, 0);
    const myr_frame_stats *stats = myr_renderer_stats(set.renderer);
    assert_true(stats->drawn_height == 39 && stats->drawn_width == 59 && set.picture.width == WIDTH);
    measure_errors(*state, &set, &error, &aliased_error);
    assert_true(error < 0.45 * aliased_error);
    stage_close(&set);
}

// The slivers have no pure red, and their own contrast would let a ghost through any bound on colours.
static void a_moving_square_leaves_no_trail(void **state)
{
    myr_error error;
    stage set = open_slivers(*state);
    myr_instance square = stage_place(&set, glow_square(&set, (dvec3){1, 0, 0}), IDENTITY_TRANSFORM);
    double left = 0;
    for (int frame = 0; frame < 24; frame++) {
        left = 4 + 2.5 * frame;
        myr_transform place = glow_covering(&set, left, 20, 16, 24, 5);
        assert_ok(myr_scene_move_instance(set.scene, square, &place, &error));
        draw_frames(&set, 1, 0);
    }
    for (uint32_t y = 22; y < 42; y++) {
        for (uint32_t x = 0; x < left - 2; x++)
            assert_true(linear_at(&set.picture, x, y, 0) < 1.3 * linear_at(&set.picture, x, y, 1) + 0.02);
        assert_true(pixel_at(&set.picture, (uint32_t)left + 14, y)[1] < 60);
    }
    draw_frames(&set, 8, 0);
    assert_ok(myr_scene_remove_instance(set.scene, square, &error));
    draw_frames(&set, 1, 0);
    for (uint32_t y = 22; y < 42; y++)
        for (uint32_t x = (uint32_t)left + 2; x < left + 14; x++)
            assert_true(linear_at(&set.picture, x, y, 0) < 1.3 * linear_at(&set.picture, x, y, 1) + 0.02);
    stage_close(&set);
}

static void a_cut_forgets_and_a_fade_is_smooth(void **state)
{
    myr_error error;
    stage set = glow_open(*state, WIDTH, HEIGHT);
    myr_instance square = stage_place(&set, glow_square(&set, (dvec3){1, 1, 1}), glow_covering(&set, 8, 8, 80, 48, 5));
    draw_frames(&set, 4, 0);
    assert_ok(myr_scene_set_instance_opacity(set.scene, square, 0.3, &error));
    set.frame.cut = true;
    stage fresh = stage_share(*state, &set, 0);
    stage_draw(&set);
    stage_draw(&fresh);
    assert_int_equal(differing_pixels(&set.picture, &fresh.picture, 0), 0);
    stage_close_renderer(&fresh);
    set.frame.cut = false;
    draw_frames(&set, 40, 0);
    for (uint32_t x = 12; x < 84; x++)
        assert_double_equal(linear_at(&set.picture, x, 30, 0), 0.3, 0.08);
    stage_close(&set);
}

static void tiles_do_not_show(void **state)
{
    stage set = open_slivers(*state), split = stage_share(*state, &set, 0);
    renderer_limit_lists(split.renderer, 32);
    draw_frames(&set, 4, 0.03);
    draw_frames(&split, 4, 0.03);
    assert_true(myr_renderer_stats(split.renderer)->tiles > 1);
    assert_int_equal(differing_pixels(&set.picture, &split.picture, 1), 0);
    stage_close_renderer(&split);
    stage_close(&set);
}

static void steady_frames_create_nothing_while_the_resolution_varies(void **state)
{
    stage set = open_slivers(*state);
    myr_effects_desc *effects = &set.frame.effects;
    effects->focus_distance = 10;
    effects->f_number = 0.1;
    effects->bloom = 0.1;
    set.frame.elapsed_seconds = 0.02;
    set.frame.target_milliseconds = 1e6F;
    set.frame.temporal = true;
    const myr_frame_stats *stats = stage_draw(&set);
    assert_true(stats->allocations > 0 && stats->pipelines > 0);
    effects->auto_exposure = true;
    draw_frames(&set, 2, 0.01);
    uint32_t lowest = HEIGHT;
    for (int frame = 0; frame < 18; frame++) {
        set.frame.target_milliseconds = frame < 3 ? 1e-6F : 1e6F;
        draw_frames(&set, 1, 0.01);
        assert_true(stats->allocations == 0 && stats->pipelines == 0);
        lowest = MIN(lowest, stats->drawn_height);
    }
    assert_true(lowest == HEIGHT / 2 && stats->drawn_height > lowest);
    stage_close(&set);
}

static void the_resolution_settles_within_the_target(void **state)
{
    (void)state;
    uint32_t random = 1;
    for (int trial = 0; trial < 200; trial++) {
        double fixed = random_unit(&random), by_pixels = 10 * random_unit(&random), time = 0;
        double target = fixed + by_pixels * (0.3 + random_unit(&random));
        resolution_control control = {0}, settled = {0};
        for (int frame = 0; frame < 200; frame++) {
            time = fixed + by_pixels * pow(resolution_scale(&control), 2);
            resolution_follow(&control, time, target);
            settled = frame == 100 ? control : settled;
            assert_true(frame < 100 || control.steps_down == settled.steps_down);
        }
        assert_true(time <= target && (control.steps_down == 0 || time > 0.7 * target));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_still_camera_converges_to_the_supersampled_picture),
        cmocka_unit_test(moving_frames_are_far_better_than_aliased_ones),
        cmocka_unit_test(a_smaller_picture_is_scaled_up_over_time),
        cmocka_unit_test(a_moving_square_leaves_no_trail),
        cmocka_unit_test(a_cut_forgets_and_a_fade_is_smooth),
        cmocka_unit_test(tiles_do_not_show),
        cmocka_unit_test(steady_frames_create_nothing_while_the_resolution_varies),
        cmocka_unit_test(the_resolution_settles_within_the_target),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
