// The shadows of the lamps that a glTF file brings.
#include "myriad/lamps.h"
#include "myriad/light.h"
#include "scene/drawable.h"
#include "support/device.h"
#include "support/gltf_writer.h"
#include "support/stage.h"
#include "support/test.h"

#include <stdio.h>

enum { SIDE = 64 };

static const myr_model lone = {1};

// A matt white floor, a roof at the height of 1 over the half where x is negative, and a lamp that shines down from 2,
// inside a tiny bulb. The picture shows the floor from -1 to 1.
static stage open_room(myr_device *device, const char *type, double intensity)
{
    char text[512];
    gltf_writer writer = {0};
    WRITER_FLOATS(&writer, 3, -1, 0, 1, 1, 0, 1, -1, 0, -1, 1, 0, -1);
    WRITER_FLOATS(&writer, 3, -1, -1, 1, 1, -1, 1, 0, -1, -2, 0, 1, 0);
    writer_set(&writer,
               "'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'mode': 5, 'material': 0}]},"
               "{'primitives': [{'attributes': {'POSITION': 1}, 'mode': 5}]}],"
               "'materials': [{'pbrMetallicRoughness': {'metallicFactor': 0},"
               "'extensions': {'KHR_materials_specular': {'specularFactor': 0}}}],"
               "'nodes': [{'mesh': 0, 'scale': [2, 1, 2]}, {'mesh': 0, 'translation': [-1, 1, 0], 'scale': [1, 1, 2]},"
               "{'mesh': 1, 'translation': [0, 2, 0], 'scale': [0.02, 0.02, 0.02]},"
               "{'translation': [0, 2, 0], 'rotation': [-0.70710678, 0, 0, 0.70710678],"
               "'extensions': {'KHR_lights_punctual': {'light': 0}}}], 'scenes': [{'nodes': [0, 1, 2, 3]}]");
    snprintf(text, sizeof text,
             "'extensions': {'KHR_lights_punctual': {'lights': [{'type': '%s', 'intensity': %g, "
             "'spot': {'innerConeAngle': 0.5}}]}}",
             type, intensity);
    writer_set(&writer, text);
    stage set = stage_open(device, writer_save(&writer), SIDE, SIDE, 0);
    set.frame.camera = (myr_camera){.eye = {0, 0.9, 0}, .up = {0, 0, -1}, .ortho_height = 2};
    set.frame.show = "final";
    set.frame.tonemap = MYR_TONEMAP_NONE;
    return set;
}

static void check_floor(stage *set, double under_roof, double in_the_open)
{
    stage_draw(set);
    assert_double_equal(linear_at(&set->picture, SIDE / 4, SIDE / 2, 1), under_roof, 0.015);
    assert_double_equal(linear_at(&set->picture, SIDE - 1 - SIDE / 4, SIDE / 2, 1), in_the_open, 0.015);
}

static void each_kind_casts_shadows_but_not_of_its_bulb(void **state)
{
    myr_error error;
    const double near_lamp = 4 * 2 / pow(hypot(2, 0.484), 3) / M_PI;
    const char *const types[] = {"point", "spot", "directional"};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        double lit = i < 2 ? near_lamp : 2 / M_PI;
        stage set = open_room(*state, types[i], i < 2 ? 4 : 2);
        stage_furnace(&set, 0);
        check_floor(&set, 0, lit);
        assert_ok(myr_scene_set_model_lamp_shadows(set.scene, lone, false, &error));
        check_floor(&set, lit, lit);
        stage_close(&set);
    }
}

static const model_lamps *lamps_of(stage *set)
{
    myr_error error;
    drawable_scene drawable;
    assert_ok(scene_prepare(set->scene, &drawable, &error));
    return drawable.model_lamps;
}

static void a_directional_one_leaves_the_maps_to_the_scenes_sun(void **state)
{
    myr_error error;
    stage set = open_room(*state, "directional", 2);
    myr_sun sun = myr_sun_default_desc();
    assert_true(lamps_of(&set)->has_sun && lamps_of(&set)->items.count == 0);
    assert_ok(myr_scene_set_sun(set.scene, &sun, &error));
    assert_true(!lamps_of(&set)->has_sun && lamps_of(&set)->items.count == 1);
    assert_false(lamps_of(&set)->items.items[0].desc.shadows);
    assert_ok(myr_scene_set_sun(set.scene, NULL, &error));
    assert_true(lamps_of(&set)->has_sun);
    stage_close(&set);
}

static void too_many_cast_none(void **state)
{
    stage set = open_room(*state, "point", 1);
    for (size_t count = 1; count <= MYR_MAX_SHADOWED_MODEL_LAMPS + 1; count++) {
        const model_lamps *lamps = lamps_of(&set);
        assert_int_equal(lamps->items.count, count);
        for (size_t i = 0; i < count; i++)
            assert_int_equal(lamps->items.items[i].desc.shadows, count <= MYR_MAX_SHADOWED_MODEL_LAMPS);
        stage_place(&set, lone, IDENTITY_TRANSFORM);
    }
    stage_close(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_casts_shadows_but_not_of_its_bulb),
        cmocka_unit_test(a_directional_one_leaves_the_maps_to_the_scenes_sun),
        cmocka_unit_test(too_many_cast_none),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
