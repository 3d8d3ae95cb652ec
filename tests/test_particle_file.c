// Emitters in scene files, their checks and their limits.
#include "scene/file/particles.h"
#include "support/device.h"
#include "support/emitters.h"
#include "support/json_text.h"
#include "support/schema.h"
#include "support/test.h"

static myr_scene *open_with(const char *emitter, myr_error *error)
{
    const char *path = scratch_json("particles.json", "{'version': 1, 'particles': [%s]}", emitter);
    return myr_scene_open(path, NULL, error);
}

static void the_schema_and_the_examples_agree_with_the_reader(void **state)
{
    (void)state;
    myr_error error;
    check_schema("particles", "emitter", emitter_kind);
    check_schema("particles", "burst", burst_kind);
    check_schema("particles", "attractor", attractor_kind);
    check_schema("particles", "vortex", vortex_kind);
    check_schema("particles", "collider", collider_kind);
    check_schema("particles", "life_world", life_world_kind);
    myr_info info;
    assert_ok(myr_file_info(MYRIAD_SOURCE_DIR "/examples/galaxy.json", NULL, &info, &error) &&
              myr_file_info(MYRIAD_SOURCE_DIR "/examples/fire.json", NULL, &info, &error));
}

static void lists_and_sub_emitters_are_read(void **state)
{
    (void)state;
    myr_error error;
    myr_scene *scene = open_with("{'rate': 5, 'lifetime': 2, 'size': [1, 3], 'vortices': [{'strength': 4}], 'path': "
                                 "[[0, 0, 0, 0], [1, -2, 0, 0]], 'sub_emitters': [{'trigger': 'collision', 'count': 6}"
                                 "], 'stop': 9}, {'life': {'count': 100, 'species': 3}}",
                                 &error);
    assert_ok(scene);
    myr_emitter_desc descs[3];
    for (uint32_t i = 0; i < 3; i++)
        assert_ok(myr_scene_get_emitter(scene, myr_scene_emitter_at(scene, i), &descs[i], &error));
    assert_true(descs[0].lifetime[0] == 2 && descs[0].size[1] == 3 && descs[0].path[1][1] == -2);
    assert_true(descs[0].vortex_count == 1 && descs[0].vortices[0].axis[1] == 1 && descs[0].vortices[0].strength == 4);
    assert_true(descs[1].parent.id == myr_scene_emitter_at(scene, 0).id && descs[1].trigger == MYR_ON_COLLISION);
    assert_true(descs[2].life->species_count == 3 && descs[2].life->size[2] > 0);
    descs[1].count = 7;
    assert_fails(myr_scene_set_emitter(scene, myr_scene_emitter_at(scene, 1), &descs[1], &error), MYR_ERROR_ARGUMENT,
                 "count cannot change");
    descs[0].drag = NAN;
    assert_fails(myr_scene_add_emitter(scene, &descs[0], &error).id, MYR_ERROR_ARGUMENT, "drag");
    myr_scene_destroy(scene);
}

static void mistakes_are_named(void **state)
{
    (void)state;
    myr_error error;
    static const struct {
        const char *emitter;
        myr_status status;
        const char *message;
    } cases[] = {
        {"{'count': 1e10}", MYR_ERROR_LIMIT, "10000000000 particles would need 305176 MiB"},
        {"{'rate': 1e9, 'lifetime': 10}", MYR_ERROR_LIMIT, "would need"},
        {"{'count': 1e6, 'lifetime': 1, 'sub_emitters': [{'count': 1e6}]}", MYR_ERROR_LIMIT,
         "sub_emitters[0]: 1000000"},
        {"{'rate': 1}", MYR_ERROR_LIMIT, "need a lifetime"},
        {"{'count': 1.5}", MYR_ERROR_FORMAT, "whole"},
        {"{'colour': 1}", MYR_ERROR_FORMAT, "particles[0]: unknown key \"colour\"; did you mean \"color\""},
        {"{'size_curve': [[1, 1], [0, 1]]}", MYR_ERROR_ARGUMENT, "must rise"},
        {"{'color_curve': [[0, 1]]}", MYR_ERROR_FORMAT, "color_curve[0]: expected a list of 5"},
        {"{'attractors': [{}]}", MYR_ERROR_FORMAT, "attractors[0]: \"strength\" is missing"},
        {"{'direction': [0, 0, 0]}", MYR_ERROR_ARGUMENT, "no length"},
        {"{'shape': 'mesh'}", MYR_ERROR_FORMAT, "\"model\""},
        {"{'model': 'ghost'}", MYR_ERROR_FORMAT, "ghost"},
        {"{'sub_emitters': [{'rate': 1}]}", MYR_ERROR_ARGUMENT, "only a count"},
        {"{'sub_emitters': [{'count': 1, 'position': [1, 0, 0]}]}", MYR_ERROR_FORMAT, "position: a sub-emitter"},
        {"{'trigger': 'life'}", MYR_ERROR_FORMAT, "sub_emitters"},
        {"{'flipbook': [2, 2]}", MYR_ERROR_FORMAT, "texture"},
        {"{'sub_emitters': [{'count': 1e6, 'sub_emitters': [{'count': 1e6}]}]}", MYR_ERROR_LIMIT, "would need"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(open_with(cases[i].emitter, &error), cases[i].status, cases[i].message);
}

static void a_count_past_the_devices_memory_is_refused(void **state)
{
    myr_error error;
    stage set = glow_open(*state, 8, 8);
    myr_emitter_desc desc = myr_emitter_default_desc();
    desc.count = MYR_MAX_PARTICLES;
    for (int i = 0; i < MYR_MAX_EMITTERS; i++)
        stage_emit(&set, &desc);
    assert_fails(myr_scene_add_emitter(set.scene, &desc, &error).id, MYR_ERROR_LIMIT, "1024 emitters");
    assert_fails(myr_render(set.renderer, &set.frame, NULL, &error), MYR_ERROR_MEMORY, "would need 7812500 MiB");
    stage_close(&set);
}

static void families_are_counted_and_so_are_their_bursts(void **state)
{
    (void)state;
    myr_error error;
    myr_scene *scene =
        open_with("{'count': 10, 'lifetime': 1, 'sub_emitters': [{'count': 1000, 'lifetime': 1}]}", &error);
    assert_ok(scene);
    myr_emitter root = myr_scene_emitter_at(scene, 0);
    myr_emitter_desc child;
    assert_ok(myr_scene_get_emitter(scene, myr_scene_emitter_at(scene, 1), &child, &error));
    for (int i = 2; i < MYR_MAX_EMITTERS; i++)
        assert_ok(myr_scene_add_emitter(scene, &child, &error).id);
    myr_info info = myr_scene_info(scene);
    assert_true(info.emitters == 1024 && info.particles == 10 + 1023 * 10000);
    assert_ok(myr_scene_fire_burst(scene, root, 200000, &error));
    assert_fails(myr_scene_fire_burst(scene, root, 200000, &error), MYR_ERROR_LIMIT, "400010000 particles would need");
    assert_ok(myr_scene_set_time(scene, 3, &error) && myr_scene_fire_burst(scene, root, 200000, &error));
    myr_scene_destroy(scene);
}

static void particles_alone_are_framed(void **state)
{
    (void)state;
    myr_error error;
    myr_scene *scene =
        open_with("{'rate': 9, 'lifetime': 2, 'position': [500, 0, 0], 'speed': 10, 'gravity': [0, -10, 0]}", &error);
    assert_ok(scene);
    myr_info info = myr_scene_info(scene);
    assert_double_equal(info.bounds_max[1], 5, 0.4);
    myr_camera camera = myr_scene_camera(scene, 1, 0);
    assert_true(dvec3_length(dvec3_sub(dvec3_load(camera.target), (dvec3){500, 2.2, 0})) < 1);
    assert_int_in_range((int)dvec3_length(dvec3_sub(dvec3_load(camera.eye), dvec3_load(camera.target))), 6, 12);
    myr_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_schema_and_the_examples_agree_with_the_reader),
        cmocka_unit_test(lists_and_sub_emitters_are_read),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(a_count_past_the_devices_memory_is_refused),
        cmocka_unit_test(families_are_counted_and_so_are_their_bursts),
        cmocka_unit_test(particles_alone_are_framed),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
