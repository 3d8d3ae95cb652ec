// The shadows of flat casters on a floor, against closed forms.
#include "myriad/animation.h"
#include "myriad/light.h"
#include "support/device.h"
#include "support/gltf_writer.h"
#include "support/shapes.h"
#include "support/stage.h"
#include "support/test.h"

enum { SIDE = 128 };

// The floor reaches from -2 to 2, and the picture from -1 to 1. The eye looks down from under a roof at the height
// of 1.
static const double pixel = 2.0 / SIDE;

#define ROOF "'translation': [-1, 1, 0], 'scale': [1, 1, 2]" // over the half where x is negative
#define WALL "'rotation': [0, 0, 0.70710678, 0.70710678], 'translation': [0, 0.25, 0], 'scale': [0.25, 1, 2]"

static stage open_floor(myr_device *device, const char *caster, const char *material_json, dvec3 to_sun,
                        double diameter)
{
    myr_error error;
    gltf_writer writer = {0};
    WRITER_FLOATS(&writer, 3, -1, 0, 1, 1, 0, 1, -1, 0, -1, 1, 0, -1);
    writer_set(&writer, "'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'mode': 5}]},"
                        "{'primitives': [{'attributes': {'POSITION': 0}, 'mode': 5, 'material': 0}]}],"
                        "'nodes': [{'mesh': 0, 'scale': [2, 1, 2]}], 'scenes': [{'nodes': [0, 1]}]");
    json_object_set_new(writer_append(&writer, "nodes", caster), "mesh", json_integer(1));
    writer_append(&writer, "materials", material_json);
    stage set = stage_open(device, writer_save(&writer), SIDE, SIDE, 0);
    myr_sun sun = myr_sun_default_desc();
    dvec3_store(sun.direction, to_sun);
    sun.angular_diameter = diameter;
    assert_ok(myr_scene_set_sun(set.scene, &sun, &error));
    set.frame.camera = (myr_camera){.eye = {0, 0.9, 0}, .up = {0, 0, -1}, .ortho_height = 2};
    set.frame.show = "shadow";
    return set;
}

static double column_x(uint32_t column)
{
    return (column + 0.5) * pixel - 1;
}

static double light_at(const stage *set, uint32_t column, uint32_t row)
{
    return pixel_at(&set->picture, column, row)[0] / 255.0;
}

// Under a straight edge, the light is the share of the sun's disc on one side of a chord.
static void a_penumbra_follows_the_area_of_the_suns_disc(void **state)
{
    for (int diameter = 6; diameter <= 24; diameter *= 2) {
        stage set = open_floor(*state, ROOF, "'name': 'roof'", (dvec3){0, 1, 0}, diameter);
        set.frame.samples = 8;
        stage_draw(&set);
        for (uint32_t column = 0; column < SIDE; column++) {
            double chord = fmin(fmax(column_x(column) / tan(diameter / 2.0 * RADIANS_PER_DEGREE), -1), 1), mean = 0;
            double expected = 1 - (acos(chord) - chord * sqrt(1 - chord * chord)) / M_PI;
            for (uint32_t row = 0; row < SIDE; row++) {
                assert_double_equal(light_at(&set, column, row), expected, 0.15);
                mean += light_at(&set, column, row) / SIDE;
            }
            assert_double_equal(mean, expected, 0.05);
        }
        stage_close(&set);
    }
}

// The wall has no thickness, so any bias along the light would leave a lit strip at its foot.
static void a_shadow_starts_at_the_foot_of_a_wall_and_ends_where_it_should(void **state)
{
    for (int round = 0; round < 6; round++) {
        double elevation = (round % 3 == 0   ? 8
                            : round % 3 == 1 ? 35
                                             : 70) *
                           RADIANS_PER_DEGREE,
               length = 0.5 / tan(elevation);
        stage set = open_floor(*state, WALL, "'name': 'wall'", (dvec3){-cos(elevation), sin(elevation), 0.1}, 0);
        set.frame.interactive = round >= 3;
        stage_draw(&set);
        for (uint32_t row = 0; row < SIDE; row++)
            for (uint32_t column = 0; column < SIDE; column++) {
                double x = column_x(column);
                // A low sun stretches the filter along the floor, but never into the shadow's start.
                if ((x > pixel / 4 || x < -pixel / sin(elevation)) && fabs(x - length) > 2 * pixel / sin(elevation))
                    assert_double_equal(light_at(&set, column, row), x > 0 && x < length ? 0 : 1,
                                        x > 0 && x < pixel ? 0.05 : 0.01);
            }
        stage_close(&set);
    }
}

static void partial_casters_stop_their_share_of_the_light_evenly(void **state)
{
    static const struct {
        const char *material;
        double light, grain;
    } cases[] = {
        {"'alphaMode': 'MASK', 'pbrMetallicRoughness': {'baseColorFactor': [1, 1, 1, 0.4]}", 1, 0.01},
        {"'alphaMode': 'MASK', 'pbrMetallicRoughness': {'baseColorFactor': [1, 1, 1, 0.6]}", 0, 0.01},
        {"'alphaMode': 'BLEND', 'pbrMetallicRoughness': {'baseColorFactor': [1, 1, 1, 0.625]}", 0.375, 0.06},
        {"'extensions': {'KHR_materials_transmission': {'transmissionFactor': 1}}", 0.75, 0.01},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        stage set = open_floor(*state, ROOF, cases[i].material, (dvec3){0, 1, 0}, 0);
        stage_draw(&set);
        for (uint32_t row = 0; row < SIDE; row++)
            for (uint32_t column = 0; column < SIDE / 2 - 1; column++)
                assert_double_equal(light_at(&set, column, row), cases[i].light, cases[i].grain);
        stage_close(&set);
    }
}

static double mean_light_at_right(stage *set)
{
    double light = 0;
    set->frame.camera.up[0] = 0.06; // or the pixels would all meet the dither in the same place
    stage_draw(set);
    for (uint32_t row = 0; row < SIDE; row++)
        for (uint32_t column = SIDE - 32; column < SIDE - 8; column++)
            light += light_at(set, column, row) / (SIDE * 24);
    return light;
}

// Each instance has its own dither, and none may hide one side behind the other or fill its gaps with it.
static void the_sides_of_a_blended_solid_and_its_fading_multiply(void **state)
{
    myr_error error;
    stage set = open_floor(*state, ROOF, "'name': 'roof'", (dvec3){0, 1, 0}, 0);
    material veil = default_material();
    veil.flags = MATERIAL_ALPHA_BLEND;
    veil.base_color.w = 0.5F;
    myr_model ball = stage_add_material(&set, shape_sphere(12, 0), veil);
    myr_transform over = moved_and_scaled((dvec3){0.7, 3, 0}, 1.5);
    for (int i = 0; i < 6; i++) {
        double opacity = i % 2 ? 0.5 : 1;
        myr_instance placed = stage_place(&set, ball, over);
        assert_ok(myr_scene_set_instance_opacity(set.scene, placed, opacity, &error));
        assert_double_equal(mean_light_at_right(&set), 1 - opacity * 0.75, 0.03);
        assert_ok(myr_scene_set_instance_opacity(set.scene, placed, 0, &error));
    }
    stage_close(&set);
}

static void a_fading_instance_covers_and_shades_by_its_opacity(void **state)
{
    myr_error error;
    const mesh sheet = {.vertex_count = 4,
                        .triangle_count = 2,
                        .positions = (vec3[]){{0, 0, 2}, {1, 0, 2}, {0, 0, -2}, {1, 0, -2}},
                        .normals = (vec3[]){{0, 1, 0}, {0, 1, 0}, {0, 1, 0}, {0, 1, 0}},
                        .indices = (uint32_t[]){0, 1, 2, 2, 1, 3}};
    stage set = open_floor(*state, ROOF, "'name': 'roof'", (dvec3){0, 1, 0}, 0);
    myr_instance fading = stage_place(&set, stage_add_mesh(&set, &sheet, true), moved_and_scaled((dvec3){0, 1, 0}, 1));
    stage above = stage_share(*state, &set, 0);
    above.frame.camera = (myr_camera){.eye = {0, 3, 0}, .up = {0, 0, -1}, .ortho_height = 2};
    above.frame.show = "depth";
    above.frame.samples = set.frame.samples = 4;
    for (int step = 0; step <= 5; step++) {
        double opacity = step / 5.0, covered = 0;
        assert_ok(myr_scene_set_instance_opacity(set.scene, fading, opacity, &error));
        stage_draw(&above);
        for (uint32_t row = 0; row < SIDE; row++)
            for (uint32_t column = SIDE - 32; column < SIDE - 8; column++) {
                // The sheet is white and the floor black.
                assert_double_equal(linear_at(&above.picture, column, row, 0), opacity, 0.26);
                covered += linear_at(&above.picture, column, row, 0) / (SIDE * 24);
            }
        assert_double_equal(covered, opacity, 0.015);
        assert_double_equal(mean_light_at_right(&set), 1 - opacity, 0.04);
    }
    stage_close_renderer(&above);
    stage_close(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_penumbra_follows_the_area_of_the_suns_disc),
        cmocka_unit_test(a_shadow_starts_at_the_foot_of_a_wall_and_ends_where_it_should),
        cmocka_unit_test(a_fading_instance_covers_and_shades_by_its_opacity),
        cmocka_unit_test(the_sides_of_a_blended_solid_and_its_fading_multiply),
        cmocka_unit_test(partial_casters_stop_their_share_of_the_light_evenly),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
