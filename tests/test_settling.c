// A default still on the CPU driver shades most pixels once. It must look like one that shades every sample.
#include "myriad/lamps.h"
#include "render/renderer.h"
#include "support/device.h"
#include "support/shapes.h"
#include "support/stage.h"
#include "support/test.h"

enum { SIDE = 192 };

static stage open_lit(myr_device *device)
{
    if (!myr_device_get_info(device)->is_cpu)
        skip();
    stage set = stage_open(device, NULL, SIDE, SIDE, 0);
    set.frame.show = "final";
    set.frame.samples = 0;
    set.frame.time_passes = true;
    return set;
}

static myr_model add_coloured(stage *set, mesh shape, float red, float roughness)
{
    myr_model added =
        stage_add_surface(set, &shape, (myr_mesh_desc){.color = {red, 0.3F, 0.2F}, .roughness = roughness});
    mesh_free(&shape);
    return added;
}

static bool settled(const myr_frame_stats *stats)
{
    bool found = false;
    for (uint32_t i = 0; i < stats->pass_count; i++)
        found |= strcmp(stats->passes[i].name, "settle pixels") == 0;
    return found;
}

static void assert_like_every_sample(stage *set)
{
    stage full = *set;
    full.picture = (myr_image){0};
    full.frame.samples = 4;
    assert_false(settled(stage_draw(&full)));
    assert_true(settled(stage_draw(set)));
    assert_true(differing_pixels(&set->picture, &full.picture, 3) < SIDE * SIDE / 200);
    assert_int_equal(differing_pixels(&set->picture, &full.picture, 24), 0);
    myr_image_free(&full.picture);
}

static stage open_balls(myr_device *device)
{
    stage set = open_lit(device);
    uint32_t seed = 7;
    myr_model balls[] = {add_coloured(&set, shape_sphere(16, 0), 0.9F, 0.2F),
                         add_coloured(&set, shape_sphere(32, 0.05F), 0.3F, 0.7F)};
    for (int i = 0; i < 8; i++)
        stage_place(&set, balls[i % 2],
                    moved_and_scaled((dvec3){random_between(&seed, -2, 2), random_between(&seed, -2, 2), i * 0.2}, 1));
    stage_look(&set, (dvec3){0, 1, 12}, (dvec3){0}, 30);
    return set;
}

static void edges_highlights_and_shadows_stay_smooth(void **state)
{
    stage set = open_balls(*state);
    assert_like_every_sample(&set);
    set.frame.camera.ortho_height = 6;
    assert_like_every_sample(&set);
    // The samples then go to another pass one by one.
    set.frame.effects.bloom = 0.05;
    assert_like_every_sample(&set);
    stage_close(&set);
}

// Strips of a quarter of a pixel each hold one row of sample points, so three in four are missed by the first sample.
static void what_the_first_sample_misses_is_found(void **state)
{
    stage set = open_lit(*state);
    myr_model wall = add_coloured(&set, shape_square(), 1, 1), strip = add_coloured(&set, shape_square(), 0, 1);
    stage_place(&set, wall, (myr_transform){{{SIDE / 4.0, 0, 0, SIDE / 4.0}, {0, SIDE, 0, 0}, {0, 0, 1, 0}}});
    for (int i = 0; i < 4; i++)
        stage_place(&set, strip, (myr_transform){{{SIDE, 0, 0, 0}, {0, 0.12, 0, -10.25 * i - 0.125}, {0, 0, 1, 0.01}}});
    stage_furnace(&set, 1);
    set.frame.transparent = true;
    stage_look(&set, (dvec3){0, 0, 50}, (dvec3){0}, 30);
    set.frame.camera.ortho_height = SIDE;
    stage_draw(&set);
    for (uint32_t i = 0; i < 4; i++) {
        uint32_t row = SIDE / 2 + 10 * i;
        assert_int_equal(pixel_at(&set.picture, SIDE / 4, row)[3], 64);
        assert_int_equal(pixel_at(&set.picture, SIDE / 4, row + 1)[3], 0);
        double bare = linear_at(&set.picture, SIDE * 3 / 4, row + 3, 0);
        assert_true(fabs(linear_at(&set.picture, SIDE * 3 / 4, row, 0) / bare - 0.76) < 0.02);
    }
    stage_close(&set);
}

static void tiles_and_earlier_frames_change_nothing(void **state)
{
    stage set = open_balls(*state);
    myr_error error;
    assert_ok(myr_scene_set_occlusion(set.scene, NULL, &error));
    stage_draw(&set);
    stage tiled = stage_share(*state, &set, 0);
    renderer_limit_lists(tiled.renderer, 180);
    stage_look(&tiled, (dvec3){5, 1, 12}, (dvec3){0}, 30);
    stage_draw(&tiled);
    tiled.frame = set.frame;
    assert_true(stage_draw(&tiled)->tiles > 1);
    assert_int_equal(differing_pixels(&set.picture, &tiled.picture, 0), 0);
    stage_close_renderer(&tiled);
    stage_close(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(edges_highlights_and_shadows_stay_smooth),
        cmocka_unit_test(what_the_first_sample_misses_is_found),
        cmocka_unit_test(tiles_and_earlier_frames_change_nothing),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
