// Clouds and their shadows.
#include "render/renderer.h"
#include "support/device.h"
#include "support/outdoors.h"
#include "support/test.h"

enum { SIDE = 96 };

static myr_sky_desc noon(void)
{
    myr_sky_desc sky = myr_sky_default_desc();
    sky.sun_direction[1] = 1;
    sky.cloud_shadow = 1;
    return sky;
}

// The land from above, `width` metres of it.
static stage open_land(myr_device *device, double width)
{
    stage set = outdoors_open(device, SIDE, SIDE, "clouds");
    outdoors_add_plate(&set, (dvec3){0}, (dvec3){width, 0, 0}, (dvec3){0, 0, -width}, 1);
    stage_look(&set, (dvec3){0, 100, 0}, (dvec3){0}, 0);
    set.frame.camera.ortho_height = width;
    return set;
}

static void set_time(stage *set, double seconds)
{
    myr_error error;
    assert_ok(myr_scene_set_time(set->scene, seconds, &error));
}

static void shadows_cover_about_the_share_asked_for(void **state)
{
    stage set = open_land(*state, 60000);
    myr_sky_desc sky = noon();
    for (int tenths = 1; tenths <= 10; tenths += 3) {
        sky.cloud_coverage = tenths / 10.0;
        outdoors_set_sky(&set, &sky);
        stage_draw(&set);
        double shaded = 0;
        for (uint32_t pixel = 0; pixel < SIDE * SIDE; pixel++)
            shaded += (1 - linear_at(&set.picture, pixel % SIDE, pixel / SIDE, 1)) / (SIDE * SIDE);
        assert_double_equal(shaded, sky.cloud_coverage, 0.08);
    }
    stage_close(&set);
}

static void shadows_drift_with_the_wind(void **state)
{
    enum { METERS_A_PIXEL = 100, SECONDS = 50 };
    stage set = open_land(*state, SIDE * METERS_A_PIXEL);
    myr_sky_desc sky = noon();
    sky.wind[0] = 20;
    sky.wind[1] = 6;
    outdoors_set_sky(&set, &sky);
    stage later = stage_share(*state, &set, 0);
    stage_draw(&set);
    set_time(&set, SECONDS);
    stage_draw(&later);
    assert_true(differing_pixels(&set.picture, &later.picture, 20) > SIDE * SIDE / 10);
    const uint32_t right = 20 * SECONDS / METERS_A_PIXEL, down = 6 * SECONDS / METERS_A_PIXEL;
    for (uint32_t y = 0; y + down < SIDE; y++)
        for (uint32_t x = 0; x + right < SIDE; x++)
            assert_double_equal(linear_at(&later.picture, x + right, y + down, 1), linear_at(&set.picture, x, y, 1),
                                0.04);
    stage_close_renderer(&later);
    stage_close(&set);
}

// Seen from just below, a cloud is where its shadow is.
static void clouds_lie_over_their_shadows(void **state)
{
    stage set = open_land(*state, 20000);
    myr_sky_desc sky = noon();
    sky.cloud_coverage = 0.5;
    outdoors_set_sky(&set, &sky);
    stage below = stage_share(*state, &set, 0);
    stage_draw(&set);
    below.frame.camera.target[1] = 200;
    stage_draw(&below);
    uint32_t agreeing = 0;
    for (uint32_t y = 0; y < SIDE; y++)
        for (uint32_t x = 0; x < SIDE; x++)
            agreeing +=
                (linear_at(&set.picture, x, y, 1) < 0.5) == (linear_at(&below.picture, x, SIDE - 1 - y, 1) > 0.15);
    assert_true(agreeing > SIDE * SIDE * 0.8);
    stage_close_renderer(&below);
    stage_close(&set);
}

static void a_picture_depends_on_no_earlier_frame_and_on_no_tiles(void **state)
{
    myr_error error;
    stage set = outdoors_open(*state, 230, 120, "clouds");
    outdoors_add_dense_balls(&set, (dvec3){0, 2, -4}, 3);
    myr_instance wall = outdoors_add_plate(&set, (dvec3){0, 0, -2}, (dvec3){9, 0, 0}, (dvec3){0, 1.2, 0}, 1);
    stage_look(&set, (dvec3){0}, (dvec3){0, 2, -4}, 45);

    set.frame.samples = 2;
    myr_sky_desc sky = noon();
    outdoors_set_sky(&set, &sky);
    assert_ok(myr_scene_set_sun(set.scene, &(myr_sun){.direction = {0, 1, 0}}, &error));
    stage_draw(&set);
    set_time(&set, 300);
    stage_draw(&set);
    assert_ok(myr_scene_remove_instance(set.scene, wall, &error));
    stage_draw(&set);

    stage fresh = stage_share(*state, &set, 0);
    renderer_limit_lists(fresh.renderer, TOO_FEW_FOR_THE_BALLS);
    assert_true(stage_draw(&fresh)->tiles > 1);
    assert_int_equal(differing_pixels(&set.picture, &fresh.picture, 1), 0);
    stage_close_renderer(&fresh);
    stage_close(&set);
}

static void temporal_frames_keep_the_ambient_map_until_the_drift_would_show(void **state)
{
    stage set = open_land(*state, 100);
    myr_sky_desc sky = noon();
    outdoors_set_sky(&set, &sky);
    set.frame.width = set.frame.height = 8;
    set.frame.temporal = true;
    // The wind is 13 m/s, and 0.002 radians are 3 m at the clouds' height.
    const struct {
        double seconds;
        bool cut, draws_map;
    } frames[] = {{0, false, true}, {0.1, false, false}, {0.2, false, false}, {0.3, false, true}, {0.31, true, true}};
    for (size_t i = 0; i < COUNT_OF(frames); i++) {
        set_time(&set, frames[i].seconds);
        set.frame.cut = frames[i].cut;
        assert_true(stage_draw(&set)->allocations == 0 || i < 3);
        assert_int_equal(outdoors_ran(&set, "sky map"), frames[i].draws_map);
        assert_int_equal(outdoors_ran(&set, "prefilter"), frames[i].draws_map);
    }
    set.frame.cut = false;
    sky.cloud_coverage += 0.01;
    outdoors_set_sky(&set, &sky);
    stage_draw(&set);
    assert_true(outdoors_ran(&set, "sky map"));
    stage_close(&set);
}

// In pixels along (dx, dy), by least squares.
static double shift_between(const myr_image *a, const myr_image *b, uint32_t dx, uint32_t dy)
{
    double products = 0, squares = 0;
    for (uint32_t y = 1; y + 1 < a->height; y++) {
        for (uint32_t x = 1; x + 1 < a->width; x++) {
            double slope = (pixel_at(b, x + dx, y + dy)[1] - pixel_at(b, x - dx, y - dy)[1]) / 2.0;
            products += slope * (pixel_at(a, x, y)[1] - pixel_at(b, x, y)[1]);
            squares += slope * slope;
        }
    }
    return products / squares;
}

// The camera turns and flies, and the clouds drift by about a pixel in eight frames.
static void a_kept_map_shows_the_clouds_where_they_are(void **state)
{
    stage set = outdoors_open(*state, 128, 72, "clouds");
    myr_sky_desc sky = noon();
    sky.cirrus_coverage = 0;
    outdoors_set_sky(&set, &sky);
    set.frame.temporal = true;
    stage exact = stage_share(*state, &set, 0);
    int kept = 0;
    for (int frame = 0; frame < 12; frame++) {
        set_time(&set, frame * 0.2);
        dvec3 eye = {-frame, 0, 0};
        stage_look(&set, eye, dvec3_add(eye, (dvec3){0.006 * frame, 0.5, -1}), 40);
        // Another kind of background drops the antialiasing's history, which would hide a jump.
        set.frame.transparent = frame % 2;
        outdoors_set_sky(&set, &sky);
        uint32_t allocations = stage_draw(&set)->allocations;
        kept += !outdoors_ran(&set, "clouds");
        // Under a light that changes, no map is kept.
        myr_sky_desc flickering = sky;
        flickering.intensity += 1e-5 * frame;
        outdoors_set_sky(&set, &flickering);
        exact.frame = set.frame;
        assert_int_equal(stage_draw(&exact)->allocations, allocations);
        assert_true(outdoors_ran(&exact, "clouds"));
        assert_double_equal(shift_between(&set.picture, &exact.picture, 1, 0), 0, 0.2);
        assert_double_equal(shift_between(&set.picture, &exact.picture, 0, 1), 0, 0.2);
    }
    assert_true(kept >= 7 && kept < 10);
    stage_close_renderer(&exact);
    stage_close(&set);
}

static void heights_are_measured_from_the_level(void **state)
{
    stage set = outdoors_open(*state, 48, 32, "clouds");
    myr_sky_desc sky = noon();
    myr_image pictures[3];
    for (int i = 0; i < 3; i++) {
        double y = i ? 4e6 : 0;
        sky.level = i == 2 ? y : 0;
        outdoors_set_sky(&set, &sky);
        stage_look(&set, (dvec3){0, y, 0}, (dvec3){0, y + 1, -2}, 60);
        stage_draw(&set);
        pictures[i] = set.picture;
        set.picture = (myr_image){0};
    }
    assert_true(differing_pixels(&pictures[0], &pictures[1], 8) > 100);
    assert_int_equal(differing_pixels(&pictures[0], &pictures[2], 1), 0);
    for (int i = 0; i < 3; i++)
        myr_image_free(&pictures[i]);
    stage_close(&set);
}

static void a_sky_that_is_removed_runs_no_pass_and_holds_no_memory(void **state)
{
    stage set = open_land(*state, 100);
    myr_error error;
    myr_sun sun = myr_sun_default_desc(); // whose shadow maps the sky takes over
    assert_ok(myr_scene_set_sun(set.scene, &sun, &error));
    stage_draw(&set);
    uint64_t bare = stage_draw(&set)->gpu_memory;
    assert_int_equal(pixel_at(&set.picture, 4, 4)[1], 0);
    myr_sky_desc sky = noon();
    outdoors_set_sky(&set, &sky);
    uint64_t cloudy = stage_draw(&set)->gpu_memory;
    outdoors_set_sky(&set, NULL);
    assert_true(stage_draw(&set)->gpu_memory < bare + (cloudy - bare) / 1000);
    static const char *const names[] = {"sky", "air ", "cloud", "prefilter"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_false(outdoors_ran(&set, names[i]));
    stage_close(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shadows_cover_about_the_share_asked_for),
        cmocka_unit_test(shadows_drift_with_the_wind),
        cmocka_unit_test(clouds_lie_over_their_shadows),
        cmocka_unit_test(a_picture_depends_on_no_earlier_frame_and_on_no_tiles),
        cmocka_unit_test(temporal_frames_keep_the_ambient_map_until_the_drift_would_show),
        cmocka_unit_test(a_kept_map_shows_the_clouds_where_they_are),
        cmocka_unit_test(a_sky_that_is_removed_runs_no_pass_and_holds_no_memory),
        cmocka_unit_test(heights_are_measured_from_the_level),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
