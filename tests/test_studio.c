// The default studio's floor, and the views of the G-buffer.
#include "myriad/animation.h"
#include "scene/drawable.h"
#include "scene/outline.h"
#include "support/device.h"
#include "support/gltf_writer.h"
#include "support/shapes.h"
#include "support/stage.h"
#include "support/test.h"

enum { SIDE = 96, MIDDLE = SIDE / 2 };

// Seen from above, the key light comes from the picture's top left and its shadow falls to the bottom right.
static void a_ball_shades_the_floor_as_geometry_says(void **state)
{
    stage set = stage_open(*state, NULL, SIDE, SIDE, 0);
    mesh ball = shape_sphere(16, 0);
    // Tilted, its box reaches well below it.
    stage_place(&set, stage_add_mesh(&set, &ball, false),
                myr_transform_make((double[]){1e6, 21, -3e6}, (double[]){1, 0, 1}, 55, 1));
    mesh_free(&ball);
    stage_look(&set, (dvec3){1e6, 40, -3e6}, (dvec3){1e6, 0, -3e6}, 0);
    set.frame.camera.ortho_height = 8;
    set.frame.show = "final";
    set.frame.transparent = false;
    stage_draw(&set);
    // The key's ray through the centre meets the floor 0.58 / 0.45 to the right and 0.68 / 0.45 down.
    uint32_t x = MIDDLE + 15, y = MIDDLE + 18;
    double shaded = linear_at(&set.picture, x, y, 1), lit = linear_at(&set.picture, SIDE - 1 - x, y, 1);
    assert_double_equal(shaded / lit, 0.53, 0.05);
    myr_info info = myr_scene_info(set.scene);
    assert_true(info.bounds_min[1] < 19.5);
    assert_double_equal(outline_lowest(set.scene, info_bounds(&info)), 20, 0.04);

    set.frame.transparent = true;
    stage_draw(&set);
    assert_int_equal(pixel_at(&set.picture, x, y)[3], 0);
    stage_close(&set);
}

static void an_animated_model_stands_on_the_floor(void **state)
{
    (void)state;
    myr_error error;
    gltf_writer writer = writer_triangle();
    writer_accessor(&writer, (float[]){0, 1}, 2 * sizeof(float), "'componentType': 5126, 'count': 2, 'type': 'SCALAR'");
    WRITER_FLOATS(&writer, 3, 0, 2, 0, 0, 9, 0);
    writer_set(
        &writer,
        "'nodes': [{'mesh': 0, 'translation': [0, 2, 0]}], 'animations': [{'samplers': [{'input': 1, 'output': 2}],"
        "'channels': [{'sampler': 0, 'target': {'node': 0, 'path': 'translation'}}]}]");
    myr_scene *scene = myr_scene_open(writer_save(&writer), &(myr_load_desc){.no_cache = true}, &error);
    drawable_scene drawable;
    assert_ok(scene && myr_scene_set_time(scene, 0.5, &error) && scene_prepare(scene, &drawable, &error));
    assert_double_equal(outline_lowest(scene, drawable.bounds), 2, 0.01);
    myr_scene_destroy(scene);
}

static void views_show_what_the_material_says(void **state)
{
    material surface = default_material();
    surface.metallic = 1.0F / 3;
    surface.roughness = 0.8F;
    surface.emissive = (vec3){0.5F, 0.25F, 0};
    stage set = stage_open(*state, NULL, SIDE, SIDE, 0);
    stage_place(&set, stage_add_material(&set, shape_square(), surface), IDENTITY_TRANSFORM);
    stage_look(&set, (dvec3){0, 0, 2}, (dvec3){0}, 90);
    const struct {
        const char *view;
        int red;
    } cases[] = {{"metallic", 85}, {"roughness", 204}, {"emission", 188}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        set.frame.show = cases[i].view;
        stage_draw(&set);
        assert_int_equal(pixel_at(&set.picture, MIDDLE, MIDDLE)[0], cases[i].red);
    }
    // Stepping left by 1/3 at a distance of 2 moves the square 8 pixels to the right.
    set.frame.show = "motion";
    stage_look(&set, (dvec3){-1.0 / 3, 0, 2}, (dvec3){-1.0 / 3, 0, 0}, 90);
    stage_draw(&set);
    assert_double_equal(pixel_at(&set.picture, MIDDLE, MIDDLE)[0], 255 * (0.5 + 8.0 / 64), 1);
    assert_double_equal(pixel_at(&set.picture, MIDDLE, MIDDLE)[1], 127.5, 1);

    for (uint32_t view = 0; (set.frame.show = myr_view_name(view)); view++) {
        stage_draw(&set);
        assert_true(strcmp(set.frame.show, "layers") == 0 || pixel_at(&set.picture, MIDDLE, MIDDLE)[3] == 255);
    }
    stage_close(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ball_shades_the_floor_as_geometry_says),
        cmocka_unit_test(an_animated_model_stands_on_the_floor),
        cmocka_unit_test(views_show_what_the_material_says),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
