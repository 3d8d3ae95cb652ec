// Depth maps, many at a time, against a plain CPU renderer.
#include "geometry/depth_views.h"
#include "support/device.h"
#include "support/passes.h"
#include "support/reference_raster.h"
#include "support/shapes.h"
#include "support/stage.h"
#include "support/test.h"

enum { SHAPES = 3, VIEWS = 70, LARGEST_SIDE = 160 };

typedef struct yard {
    stage set;
    mesh shapes[SHAPES];
    myr_transform places[SHAPES];
    depth_view views[VIEWS];
    uint64_t texels;
} yard;

// Small and large triangles, all one-sided, inside a room whose walls pass behind every view.
static yard open_yard(myr_device *device)
{
    const dvec3 site = {512345.678, 301.5, 6712345.678};
    yard made = {stage_open(device, NULL, 1, 1, 0),
                 {shape_sphere(10, 0.1F), shape_terrain(5, 1), shape_sphere(2, 0)},
                 {moved_and_scaled(site, 0.7), moved_and_scaled(site, 2), moved_and_scaled(site, 6)}};
    for (int i = 0; i < SHAPES; i++)
        stage_place(&made.set, stage_add_mesh(&made.set, &made.shapes[i], false), made.places[i]);
    uint32_t seed = 4;
    for (uint32_t i = 0; i < VIEWS; i++) {
        depth_view *view = &made.views[i];
        *view = (depth_view){{.up = {0, 1, 0}, .fov = 95, .ortho_height = i % 2 * 5, .near = 0.1},
                             20,
                             made.texels,
                             i % 9 ? 24 + i % 5 : LARGEST_SIDE};
        dvec3_store(view->camera.eye, dvec3_add(site, dvec3_scale(random_direction(&seed), 2)));
        dvec3_store(view->camera.target, dvec3_add(site, random_direction(&seed)));
        made.texels += (uint64_t)view->side * view->side;
    }
    return made;
}

static void close_yard(yard *made)
{
    for (int i = 0; i < SHAPES; i++)
        mesh_free(&made->shapes[i]);
    stage_close(&made->set);
}

// The maps start full of `blank`.
static gpu_buffer *draw(myr_device *device, const yard *made, uint32_t count, uint32_t list_limit, float blank)
{
    myr_error error;
    bool coarse;
    frame_context context = passes_open(device, made->set.scene, list_limit);
    gpu_buffer *maps = gpu_buffer_create(device, made->texels * sizeof(float), GPU_MEMORY_HOST, "maps", &error);
    assert_ok(maps);
    for (uint64_t i = 0; i < made->texels; i++)
        ((float *)maps->mapped)[i] = blank;
    assert_ok(draw_depth_views(&context, maps, made->views, count, false, &coarse, &error));
    assert_false(coarse);
    passes_close(&context);
    return maps;
}

static void maps_of_every_kind_hold_the_nearest_depths(void **state)
{
    yard made = open_yard(*state);
    gpu_buffer *maps = draw(*state, &made, VIEWS, 0, 1);
    for (const depth_view *view = made.views; view < made.views + VIEWS; view++) {
        reference_picture reference = reference_begin(view->side, view->side, view->camera);
        for (int i = 0; i < SHAPES; i++)
            reference_draw(&reference, &made.shapes[i], &made.places[i], true);
        uint32_t wrong = 0, texels = view->side * view->side;
        for (uint32_t i = 0; i < texels; i++) {
            double stored = ((float *)maps->mapped)[view->offset + i], near = view->camera.near;
            double depth = view->camera.ortho_height > 0 ? view->far - stored * (view->far - near) : near / stored;
            assert_true(stored > 0);
            wrong += !(fabs(depth - reference.pixels[i].depth) < 0.01);
        }
        assert_uint_in_range(wrong, 0, 2 + texels / 1000);
        free(reference.pixels);
    }
    gpu_buffer_destroy(*state, maps);
    close_yard(&made);
}

static void full_lists_split_the_views_and_drop_nothing(void **state)
{
    yard made = open_yard(*state);
    gpu_buffer *roomy = draw(*state, &made, 4, 0, 1), *cramped = draw(*state, &made, 4, 150, 1);
    assert_memory_equal(roomy->mapped, cramped->mapped, roomy->size);
    gpu_buffer_destroy(*state, roomy);
    gpu_buffer_destroy(*state, cramped);
    close_yard(&made);
}

static void skipped_regions_are_not_cleared_and_the_rest_are_whole(void **state)
{
    yard made = open_yard(*state);
    gpu_buffer *whole = draw(*state, &made, 1, 0, 1);
    uint32_t seed = 9, region = depth_region_side(LARGEST_SIDE), *skipped = made.views[0].skipped;
    for (uint32_t row = 0; row < DEPTH_REGIONS; row++)
        skipped[row] = random_next(&seed);
    gpu_buffer *part = draw(*state, &made, 1, 0, 1);
    for (uint32_t y = 0, i = 0; y < LARGEST_SIDE; y++)
        for (uint32_t x = 0; x < LARGEST_SIDE; x++, i++)
            assert_true(((float *)part->mapped)[i] ==
                        (skipped[y / region] >> x / region & 1 ? 1 : ((float *)whole->mapped)[i]));
    gpu_buffer_destroy(*state, whole);
    gpu_buffer_destroy(*state, part);
    close_yard(&made);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(maps_of_every_kind_hold_the_nearest_depths),
        cmocka_unit_test(full_lists_split_the_views_and_drop_nothing),
        cmocka_unit_test(skipped_regions_are_not_cleared_and_the_rest_are_whole),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
