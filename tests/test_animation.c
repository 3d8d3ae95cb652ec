// Moving nodes, from a glTF file through a pack to a scene's instances, against positions worked out by hand.
#include "scene/drawable.h"
#include "support/gltf_writer.h"
#include "support/test.h"

#include <stdio.h>
#include <unistd.h>

// A triangle with a corner at (1, 0, 0), one unit up from node 1, which is driven, and which node 0 doubles in size.
static void start_arm(gltf_writer *writer)
{
    WRITER_FLOATS(writer, 3, 1, 0, 0, 0, 1, 0, 0, 0, 1);
    writer_accessor(writer, (float[]){1, 3}, 2 * sizeof(float), "'componentType': 5126, 'type': 'SCALAR', 'count': 2");
    writer_set(writer, "'meshes': [{'primitives': [{'attributes': {'POSITION': 0}}]}], 'scenes': [{'nodes': [0]}],"
                       "'nodes': [{'scale': [2, 2, 2], 'children': [1]}, {'children': [2]},"
                       "{'mesh': 0, 'translation': [0, 1, 0]}]");
}

static void add_clip(gltf_writer *writer, const char *path, const char *method, int output)
{
    char json[256];
    snprintf(json, sizeof json,
             "'channels': [{'sampler': 0, 'target': {'node': 1, 'path': '%s'}}],"
             "'samplers': [{'input': 1, 'output': %d, 'interpolation': '%s'}]",
             path, output, method);
    writer_append(writer, "animations", json);
}

// The pack alone must hold the animation.
static myr_scene *open_through_a_pack(gltf_writer *writer)
{
    myr_error error;
    const char *source = writer_save(writer), *packed = scratch_path("arm.myr");
    assert_ok(myr_build_pack(source, packed, NULL, &error));
    assert_int_equal(unlink(source), 0);
    myr_scene *scene = myr_scene_open(packed, NULL, &error);
    assert_ok(scene);
    return scene;
}

// Of the instance that lies highest in z.
static dvec3 corner_at(myr_scene *scene, double seconds)
{
    myr_error error;
    drawable_scene drawn;
    assert_ok(myr_scene_set_time(scene, seconds, &error) && scene_prepare(scene, &drawn, &error));
    const pack *source = drawn.models[0];
    // The pack's coordinates may be shifted from the file's, in which the rest pose puts this corner at (2, 2, 0).
    const myr_transform *rest = &source->placements[0].transform;
    dvec3 local = {(2 - rest->rows[0][3]) / 2, (2 - rest->rows[1][3]) / 2, -rest->rows[2][3] / 2},
          highest = {0, 0, -INFINITY};
    for (uint32_t slot = 0; slot < drawn.cell_count * CELL_INSTANCES; slot++) {
        double corner[3];
        for (int axis = 0; axis < 3; axis++) {
            vec4 row = drawn.instances[slot].rows[axis];
            corner[axis] = dvec3_dot((dvec3){row.x, row.y, row.z}, local) + row.w;
        }
        dvec3 placed = dvec3_add(dvec3_load(corner), drawn.origin);
        if (drawn.instances[slot].mesh_index != NO_INDEX && placed.z > highest.z)
            highest = placed;
    }
    return highest;
}

static void each_interpolation_follows_the_specification(void **state)
{
    (void)state;
    // At 1.5 s, a quarter of the way from 0 to 4. The cubic leaves at 3 a second and arrives at 1.
    const struct {
        const char *method;
        int output;
        double x;
    } cases[] = {{"STEP", 2, 0}, {"LINEAR", 2, 1}, {"CUBICSPLINE", 3, 4 * 5 / 32.0 + 6 * 9 / 64.0 - 2 * 3 / 64.0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gltf_writer writer = {0};
        start_arm(&writer);
        WRITER_FLOATS(&writer, 3, 0, 0, 0, 4, 0, 0);
        WRITER_FLOATS(&writer, 3, 9, 9, 9, 0, 0, 0, 3, 0, 0, 1, 0, 0, 4, 0, 0, 9, 9, 9);
        add_clip(&writer, "translation", cases[i].method, cases[i].output);
        myr_scene *scene = open_through_a_pack(&writer);
        assert_double_equal(myr_scene_duration(scene), 3, 0);
        assert_vector(corner_at(scene, 0.5), 2, 2, 0);
        assert_vector(corner_at(scene, 1.5), 2 + 2 * cases[i].x, 2, 0);
        assert_vector(corner_at(scene, 3), 10, 2, 0);
        assert_vector(corner_at(scene, 7.5), 2 + 2 * cases[i].x, 2, 0);
        assert_double_equal(myr_scene_info(scene).bounds_max[0], 10, 0.3);
        myr_scene_destroy(scene);
    }
}

static void rotations_keep_an_even_pace_and_clips_that_clash_wait(void **state)
{
    (void)state;
    myr_error error;
    gltf_writer writer = {0};
    start_arm(&writer);
    // 120 degrees about Y, written as the quaternion on the far side.
    WRITER_FLOATS(&writer, 4, 0, 0, 0, 1, 0, -0.8660254F, 0, -0.5F);
    WRITER_FLOATS(&writer, 4, 1, 0, 0, 0, 0, 0, 1, 0);
    WRITER_FLOATS(&writer, 3, 1, 1, 1, 1, 5, 1);
    add_clip(&writer, "rotation", "LINEAR", 2);
    add_clip(&writer, "rotation", "LINEAR", 3);
    add_clip(&writer, "scale", "LINEAR", 4);
    myr_scene *scene = open_through_a_pack(&writer);
    assert_vector(corner_at(scene, 1.5), sqrt(3), 4, -1);

    // Instances that are added or moved join in, and those that are removed stay away.
    myr_transform above = myr_transform_make((double[]){0, 0, 50}, (double[]){0, 1, 0}, 0, 1);
    myr_instance second = myr_scene_add_instance(scene, (myr_model){1}, NULL, &error);
    assert_ok(second.id && myr_scene_move_instance(scene, second, &above, &error));
    assert_vector(corner_at(scene, 2.5), 0, 8, 48);
    assert_ok(myr_scene_remove_instance(scene, second, &error));
    assert_vector(corner_at(scene, 2.5), 0, 8, -2);
    assert_fails(myr_scene_set_time(scene, NAN, &error), MYR_ERROR_ARGUMENT, "time");
    myr_scene_destroy(scene);
}

// Shadow maps are laid out by them.
static void the_drawn_bounds_are_the_same_in_every_frame(void **state)
{
    (void)state;
    myr_error error;
    gltf_writer writer = {0};
    start_arm(&writer);
    WRITER_FLOATS(&writer, 4, 0, 0, 0, 1, 0, 0.8660254F, 0, 0.5F);
    add_clip(&writer, "rotation", "LINEAR", 2);
    myr_scene *scene = open_through_a_pack(&writer);
    drawable_scene first, later;
    assert_ok(myr_scene_set_time(scene, 0, &error) && scene_prepare(scene, &first, &error));
    for (int frame = 1; frame < 100; frame++) {
        assert_ok(myr_scene_set_time(scene, frame / 24.0, &error) && scene_prepare(scene, &later, &error));
        assert_double_equal(dvec3_length(dvec3_sub(later.bounds.min, first.bounds.min)), 0, 0);
        assert_double_equal(dvec3_length(dvec3_sub(later.bounds.max, first.bounds.max)), 0, 0);
    }
    myr_scene_destroy(scene);
}

static void a_step_that_is_keyed_on_a_frame_shows_in_that_frame(void **state)
{
    (void)state;
    enum { LAP = 41, KEYS = LAP + 1 };
    float numbers[4 * KEYS] = {0};
    for (int key = 0; key < KEYS; key++) {
        numbers[key] = (float)key / 24;
        numbers[KEYS + 3 * key] = (float)key;
    }
    const moving_node node = {.parent = NO_INDEX};
    const animation_clip clip = {.seconds = numbers[LAP], .plays = 1};
    const animation_track track = {.interpolation = INTERPOLATE_STEP, .key_count = KEYS};
    const animation tables = {&node, NULL, &clip, &track, numbers, 1, 0, 1, 1, 4 * KEYS};
    for (int frame = 1; frame < 100 * LAP; frame++) {
        node_pose pose;
        animation_pose(&tables, CLIPS_THAT_PLAY, frame / 24.0, &pose, NULL);
        int key = (frame - 1) % LAP + 1;
        assert_double_equal(pose.values[NODE_TRANSLATION][0], key, 0);
    }
}

static void a_sampler_that_disagrees_with_itself_is_refused(void **state)
{
    (void)state;
    myr_error error;
    model result;
    gltf_writer writer = {0};
    start_arm(&writer);
    add_clip(&writer, "translation", "LINEAR", 0);
    assert_fails(writer_import(&writer, &result, &error), MYR_ERROR_FORMAT,
                 "animations[0]: channels[0]: its sampler has 2 times and 3 values");
}

static void tables_that_point_outside_themselves_are_unsound(void **state)
{
    (void)state;
    moving_node node = {.parent = NO_INDEX};
    animation_track track = {.key_count = 2};
    const animation tables = {&node, NULL, &(animation_clip){0}, &track, (float[8]){0}, 1, 0, 1, 1, 8};
    assert_true(animation_is_sound(&tables));
    uint32_t *fields[] = {&track.clip,      &track.node,         &track.property,
                          &track.key_count, &track.first_number, &node.parent};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        ++*fields[i];
        assert_false(animation_is_sound(&tables));
        --*fields[i];
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_interpolation_follows_the_specification),
        cmocka_unit_test(rotations_keep_an_even_pace_and_clips_that_clash_wait),
        cmocka_unit_test(the_drawn_bounds_are_the_same_in_every_frame),
        cmocka_unit_test(a_step_that_is_keyed_on_a_frame_shows_in_that_frame),
        cmocka_unit_test(a_sampler_that_disagrees_with_itself_is_refused),
        cmocka_unit_test(tables_that_point_outside_themselves_are_unsound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
