// Lamps and occlusion in the scene file, and what the API refuses.
#include "scene/file/scene_file.h"
#include "support/json_text.h"
#include "support/schema.h"
#include "support/test.h"

#include <stdio.h>

// `members` has single quotes for double ones. Three rocks stand at x = -10, 0 and 10.
static myr_scene *open_with(const char *members, myr_error *error)
{
    const char *path = scratch_json("lamps.json",
                                    "{'version':1,'models':{'rock':{'generate':'rock','triangles':%d}},"
                                    "'grids':[{'model':'rock','count':[3,1,1],'spacing':10}],%s}",
                                    MIN_GENERATED_TRIANGLES, members);
    return myr_scene_open(path, &(myr_load_desc){.no_cache = true}, error);
}

static void the_schema_matches_the_reader(void **state)
{
    (void)state;
    check_schema("lamps", "lamp", lamp_kind);
    check_schema("lamps", "occlusion", occlusion_kind);
}

static void lamps_are_repeated_and_attached(void **state)
{
    (void)state;
    myr_error error;
    myr_scene *scene = open_with("'occlusion':{'radius':2},'lamps':[{'model':'rock','position':[0,1,0],'shadows':true},"
                                 "{'type':'spot','direction':[0,0,-2],'outer_angle':15,'positions':[[1,2,3],[4,5,6]],"
                                 "'count':[1,2,1],'spacing':4}]",
                                 &error);
    assert_ok(scene);
    const double expected[][3] = {{1, 0, 3}, {1, 4, 3}, {4, 3, 6}, {4, 7, 6}, {-10, 1, 0}, {0, 1, 0}, {10, 1, 0}};
    const scene_lamps *lamps = &scene->lamps;
    assert_true(lamps->items.count == COUNT_OF(expected) && lamps->caster_count == 3);
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_memory_equal(lamps->items.items[i].desc.position, expected[i], sizeof expected[i]);
    const myr_lamp_desc *spot = &lamps->items.items[0].desc;
    assert_true(spot->type == MYR_LAMP_SPOT && spot->inner_angle == 10 && spot->direction[2] == -1);
    assert_true(lamps->occlusion.radius == 2 && lamps->occlusion.strength == 1);
    myr_scene_destroy(scene);
    assert_ok(scene = open_with("'occlusion':false", &error));
    assert_true(scene->lamps.occlusion_is_set && scene->lamps.occlusion.strength == 0);
    myr_scene_destroy(scene);
}

static void removing_all_lamps_also_ends_their_attachments(void **state)
{
    (void)state;
    myr_error error;
    myr_scene *scene = open_with("'lamps':[{'model':'rock','shadows':true},{}]", &error);
    assert_ok(scene);
    myr_scene_remove_all_lamps(scene);
    myr_lamp_desc desc = myr_lamp_default_desc();
    myr_lamp kept = myr_scene_add_lamp(scene, &desc, &error);
    for (uint32_t id = 1; id <= 3; id++)
        assert_ok(myr_scene_remove_instance(scene, (myr_instance){id, 1}, &error));
    assert_ok(myr_scene_add_instance(scene, (myr_model){1}, NULL, &error).id);
    assert_true(scene->lamps.items.count == 1 && scene->lamps.caster_count == 0);
    assert_ok(myr_scene_remove_lamp(scene, kept, &error));
    myr_scene_destroy(scene);
}

static void slips_and_excess_are_refused_by_name(void **state)
{
    (void)state;
    static const struct {
        const char *members;
        myr_status status;
        const char *text;
    } cases[] = {
        {"'lamps':[{'colour':[1,1,1]}]", MYR_ERROR_FORMAT, "lamps[0]: unknown key \"colour\"; did you mean \"color\""},
        {"'lamps':[{},{'outer_angle':20}]", MYR_ERROR_FORMAT, "lamps[1]: \"outer_angle\" needs \"type\": \"spot\""},
        {"'lamps':[{'type':'spot','inner_angle':50}]", MYR_ERROR_ARGUMENT, "inner <= outer"},
        {"'lamps':[{'type':'spot','direction':[0,0,0]}]", MYR_ERROR_ARGUMENT, "not be zero"},
        {"'lamps':[{'positions':[[0,0,0],[1,2]]}]", MYR_ERROR_FORMAT, "positions[1]: expected a list of 3"},
        {"'lamps':[{'positions':[],'position':[0,0,0]}]", MYR_ERROR_FORMAT, "not both"},
        {"'lamps':[{'count':[2,2,2]}]", MYR_ERROR_FORMAT, "\"spacing\""},
        {"'lamps':[{'model':'rok'}]", MYR_ERROR_FORMAT, "did you mean \"rock\""},
        {"'lamps':[{'count':[65536,65536,65536],'spacing':1}]", MYR_ERROR_LIMIT, "65536 lamps"},
        {"'lamps':[{'model':'rock','count':[30000,1,1],'spacing':1}]", MYR_ERROR_LIMIT, "65536 lamps"},
        {"'lamps':[{'count':[1025,1,1],'spacing':1,'shadows':true}]", MYR_ERROR_LIMIT, "1024 lamps"},
        {"'occlusion':{'strength':9}", MYR_ERROR_LIMIT, "occlusion: strength"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        myr_error error;
        assert_fails(open_with(cases[i].members, &error), cases[i].status, cases[i].text);
    }
}

static void the_api_checks_its_arguments(void **state)
{
    (void)state;
    myr_error error;
    myr_scene *scene = myr_scene_create(NULL, &error);
    myr_lamp_desc desc = myr_lamp_default_desc();
    desc.type = MYR_LAMP_SPOT;
    double *const numbers[] = {&desc.position[2], &desc.direction[0], &desc.color[1],    &desc.intensity,
                               &desc.range,       &desc.inner_angle,  &desc.outer_angle, &desc.radius,
                               &desc.flicker,     &desc.flicker_rate};
    for (size_t i = 0; i < 2 * COUNT_OF(numbers); i++) {
        double kept = *numbers[i / 2];
        *numbers[i / 2] = i % 2 ? NAN : INFINITY;
        assert_fails(myr_scene_add_lamp(scene, &desc, &error).id, MYR_ERROR_ARGUMENT, "must be from");
        *numbers[i / 2] = kept;
    }
    assert_fails(myr_scene_attach_lamp(scene, (myr_model){1}, &desc, &error), MYR_ERROR_ARGUMENT, "no model");
    assert_fails(myr_scene_set_occlusion(scene, &(myr_occlusion_desc){-1, 1}, &error), MYR_ERROR_ARGUMENT, "radius");

    myr_lamp plain = myr_scene_add_lamp(scene, &desc, &error), last = {0};
    desc.shadows = true;
    for (int i = 0; i < MYR_MAX_SHADOWED_LAMPS; i++)
        assert_ok((last = myr_scene_add_lamp(scene, &desc, &error)).id);
    assert_ok(myr_scene_set_lamp(scene, last, &desc, &error));
    assert_fails(myr_scene_set_lamp(scene, plain, &desc, &error), MYR_ERROR_LIMIT, "may cast shadows");
    assert_ok(myr_scene_remove_lamp(scene, last, &error));
    assert_ok(myr_scene_add_lamp(scene, &desc, &error).id == last.id);
    assert_fails(myr_scene_remove_lamp(scene, last, &error), MYR_ERROR_ARGUMENT, "removed");
    myr_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_schema_matches_the_reader),
        cmocka_unit_test(lamps_are_repeated_and_attached),
        cmocka_unit_test(removing_all_lamps_also_ends_their_attachments),
        cmocka_unit_test(slips_and_excess_are_refused_by_name),
        cmocka_unit_test(the_api_checks_its_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
