// The host's side of motion: what it reports as changed, what it leaves alone, and the scene file's keys.
#include "scene/drawable.h"
#include "scene/file/scene_file.h"
#include "scene/generate/noise.h"
#include "support/gltf_writer.h"
#include "support/json_text.h"
#include "support/schema.h"
#include "support/sheet.h"
#include "support/stage.h"
#include "support/test.h"

#include <stdio.h>

static const myr_load_desc no_cache = {.no_cache = true};

static drawable_scene prepared(myr_scene *scene)
{
    myr_error error;
    drawable_scene drawable;
    assert_ok(scene_prepare(scene, &drawable, &error));
    return drawable;
}

static drawable_scene prepared_at(myr_scene *scene, double seconds)
{
    myr_error error;
    assert_ok(myr_scene_set_time(scene, seconds, &error));
    return prepared(scene);
}

static myr_instance place(myr_scene *scene, myr_model placed, dvec3 position)
{
    return stage_place(&(stage){.scene = scene}, placed, moved_and_scaled(position, 1));
}

static myr_model add_flat_sheet(myr_scene *scene)
{
    sheet flat;
    sheet_pose_flag(&flat, 0);
    return sheet_add(scene, &flat);
}

// Of a corner of a sheet at `position`.
static bool has_changed(const drawable_scene *drawable, uint64_t revision, dvec3 position)
{
    scene_changes found;
    assert_true(changes_since(drawable->changes, revision, &found));
    bool inside = false;
    dvec3 corner = dvec3_add(position, (dvec3){0.99, 0.01, 0});
    for (uint32_t i = 0; i < found.count; i++) {
        box bounds = found.items[i].bounds;
        inside |= dvec3_length(dvec3_sub(dvec3_max(bounds.min, dvec3_min(bounds.max, corner)), corner)) < 1e-6;
    }
    return inside;
}

static void changes_cover_old_and_new_places_and_little_else(void **state)
{
    (void)state;
    enum { COUNT = 2000 };
    myr_error error;
    myr_scene *scene = myr_scene_create(&no_cache, &error);
    myr_model flat = add_flat_sheet(scene);
    static myr_instance instances[COUNT];
    static dvec3 places[COUNT], left[COUNT];
    uint32_t seed = 1;
    for (int i = 0; i < COUNT; i++)
        instances[i] = place(scene, flat, places[i] = dvec3_scale(random_direction(&seed), 500));
    drawable_scene drawable = prepared(scene);
    const uint64_t first = drawable.revision;
    assert_false(changes_since(drawable.changes, 0, &(scene_changes){0}));
    for (int round = 0; round < 60; round++) {
        uint64_t before = drawable.revision;
        int count = round % 10 == 9 ? COUNT / 2 : 1 + round % 4, start = (int)(random_next(&seed) % (COUNT / 2));
        for (int i = start; i < start + count; i++) {
            left[i] = places[i];
            myr_transform moved = moved_and_scaled(places[i] = dvec3_scale(random_direction(&seed), 500), 1);
            assert_ok(myr_scene_move_instance(scene, instances[i], &moved, &error));
        }
        drawable = prepared(scene);
        for (int i = start; i < start + count; i++)
            assert_true(has_changed(&drawable, before, left[i]) && has_changed(&drawable, before, places[i]));
        assert_true(count > 4 || !has_changed(&drawable, before, (dvec3){0}));
        assert_false(has_changed(&drawable, drawable.revision, places[start]));
    }
    assert_false(changes_since(drawable.changes, first, &(scene_changes){0}));
    uint64_t before = drawable.revision;
    assert_ok(myr_scene_remove_instance(scene, instances[0], &error) &&
              myr_scene_set_instance_opacity(scene, instances[1], 0.5, &error));
    drawable = prepared(scene);
    assert_true(has_changed(&drawable, before, places[0]) && has_changed(&drawable, before, places[1]));
    myr_scene_destroy(scene);
}

static void crowds_and_forests_change_with_time_at_no_cost_to_the_host(void **state)
{
    (void)state;
    myr_error error;
    myr_scene *scene = myr_scene_create(&no_cache, &error);
    myr_model flag = sheet_add_flag(scene), plant = add_flat_sheet(scene), rock = add_flat_sheet(scene);
    myr_sway_desc sway = myr_sway_default_desc();
    myr_wind_desc wind = myr_wind_default_desc();
    assert_ok(myr_scene_set_model_sway(scene, plant, &sway, &error));
    const dvec3 crowd = {0}, forest = {0, 500, 0}, rocks = {0, 1000, 0};
    for (int i = 0; i < 640; i++) {
        myr_instance walker = place(scene, flag, dvec3_add(crowd, (dvec3){0, 0, i / 64.0}));
        assert_ok(myr_scene_set_instance_playback(scene, walker, &(myr_playback_desc){NULL, MYR_DEFAULT_CLIPS, i, 2},
                                                  &error));
        place(scene, plant, dvec3_add(forest, (dvec3){0, 0, i / 64.0}));
        place(scene, rock, dvec3_add(rocks, (dvec3){0, 0, i / 64.0}));
    }
    const drawable_scene first = prepared_at(scene, 1), calm = prepared_at(scene, 2);
    assert_true(has_changed(&calm, first.revision, crowd));
    assert_false(has_changed(&calm, first.revision, forest));
    assert_ok(myr_scene_set_wind(scene, &wind, &error));
    const drawable_scene windy = prepared(scene), later = prepared_at(scene, 3);
    assert_true(has_changed(&later, windy.revision, forest));
    assert_false(has_changed(&later, first.revision, rocks));
    assert_int_equal(prepared_at(scene, 3).revision, later.revision);

    assert_int_equal(later.cell_revision, first.revision);
    assert_int_equal(later.cast->pose_revision, first.revision);
    for (size_t i = 0; i < later.cast->block_revisions.count; i++)
        assert_int_equal(later.cast->block_revisions.items[i], first.revision);
    myr_scene_destroy(scene);
}

static void a_rigid_scene_has_no_actors_and_ignores_time(void **state)
{
    (void)state;
    myr_error error;
    myr_scene *scene = myr_scene_create(&no_cache, &error);
    place(scene, add_flat_sheet(scene), (dvec3){0});
    uint64_t revision = prepared(scene).revision;
    scene_set_viewer(scene, (dvec3){1, 2, 3});
    drawable_scene later = prepared_at(scene, 5);
    assert_int_equal(later.revision, revision);
    assert_int_equal(later.cast->actors.count + later.cast->features, 0);
    assert_double_equal(later.seconds, 5, 0);
    myr_scene_destroy(scene);
}

static void lamps_ride_on_their_joints(void **state)
{
    (void)state;
    myr_error error;
    myr_scene *scene = myr_scene_create(&no_cache, &error);
    myr_model puppet = myr_scene_load_model(scene, sheet_write_puppet("LINEAR"), &error);
    assert_ok(puppet.id);
    myr_instance first = place(scene, puppet, (dvec3){0}), second = place(scene, puppet, (dvec3){0, 0, 7});
    drawable_scene drawable = prepared(scene);
    assert_int_equal(drawable.model_lamps->items.count, 2);
    assert_vector(dvec3_load(drawable.model_lamps->items.items[0].desc.position), -sin(0.3), 1 + cos(0.3), 0);
    assert_ok(myr_scene_set_instance_playback(scene, second, &(myr_playback_desc){NULL, 0, 0, 2}, &error) &&
              myr_scene_remove_instance(scene, first, &error));
    uint64_t revision = drawable.model_lamps->revision;
    drawable = prepared_at(scene, 0.5);
    assert_true(drawable.model_lamps->items.count == 1 && drawable.model_lamps->revision > revision);
    assert_vector(dvec3_load(drawable.model_lamps->items.items[0].desc.position), -sin(0.75), 1 + cos(0.75), 7);
    myr_scene_destroy(scene);
}

static void playbacks_share_and_reuse_poses(void **state)
{
    (void)state;
    myr_error error;
    myr_scene *scene = myr_scene_create(&no_cache, &error);
    myr_model puppet = myr_scene_load_model(scene, sheet_write_puppet("LINEAR"), &error);
    myr_instance instances[20];
    for (size_t i = 0; i < COUNT_OF(instances); i++)
        instances[i] = place(scene, puppet, (dvec3){0});
    for (int round = 0; round < 50; round++) {
        for (size_t i = 0; i < COUNT_OF(instances); i++)
            assert_ok(myr_scene_set_instance_playback(scene, instances[i], &(myr_playback_desc){"slide", 0, round, 1},
                                                      &error));
        assert_uint_in_range(prepared(scene).cast->poses.count, 3, 4);
    }
    myr_scene_destroy(scene);
}

static void clips_are_listed_and_bad_arguments_are_refused(void **state)
{
    (void)state;
    myr_error error;
    const char *path = sheet_write_puppet("LINEAR");
    myr_clip_info clips[2];
    uint32_t count;
    assert_ok(myr_file_clips(path, NULL, clips, 1, &count, &error));
    assert_true(count == 2 && clips[0].seconds == 2 && clips[0].plays_by_default);
    myr_scene *scene = myr_scene_create(&no_cache, &error);
    myr_model puppet = myr_scene_load_model(scene, path, &error);
    myr_instance instance = place(scene, puppet, (dvec3){0});
    assert_int_equal(myr_model_clips(scene, puppet, clips, 2), 2);
    assert_string_equal(clips[1].name, "slide");
    assert_false(clips[1].plays_by_default);

    assert_fails(myr_scene_set_model_playback(scene, puppet, &(myr_playback_desc){.clip_name = "run"}, &error),
                 MYR_ERROR_ARGUMENT, "no clip named \"run\"; it has \"bow\", \"slide\"");
    assert_fails(myr_scene_set_instance_playback(scene, instance, &(myr_playback_desc){.clip = -2}, &error),
                 MYR_ERROR_ARGUMENT, "no clip -2");
    assert_fails(myr_scene_set_instance_playback(scene, instance, &(myr_playback_desc){.speed = NAN}, &error),
                 MYR_ERROR_ARGUMENT, "speed");
    assert_fails(myr_scene_set_instance_opacity(scene, instance, 1.5, &error), MYR_ERROR_ARGUMENT, "opacity");
    assert_fails(myr_scene_set_model_sway(scene, (myr_model){9}, NULL, &error), MYR_ERROR_ARGUMENT, "no model 9");
    assert_fails(myr_scene_set_wind(scene, &(myr_wind_desc){.direction = {0, 1, 0}}, &error), MYR_ERROR_ARGUMENT,
                 "direction");

    const myr_mesh_desc triangle = {.vertex_count = 3, .triangle_count = 1};
    const float positions[18] = {[3] = 1, [7] = 1, [13] = INFINITY};
    assert_fails(
        myr_scene_add_animated_mesh(scene, &triangle, &(myr_vertex_animation_desc){2, 30, positions, NULL}, &error).id,
        MYR_ERROR_ARGUMENT, "vertex 1 of frame 1");
    assert_fails(myr_scene_add_animated_mesh(scene, &triangle,
                                             &(myr_vertex_animation_desc){1 << 30, 30, positions, NULL}, &error)
                     .id,
                 MYR_ERROR_LIMIT, "limit");
    assert_ok(
        myr_scene_add_animated_mesh(scene, &triangle, &(myr_vertex_animation_desc){1, 30, positions, NULL}, &error).id);
    myr_scene_destroy(scene);
}

static myr_scene *open_text(const char *model_keys, const char *rest, myr_error *error)
{
    const char *path = scratch_json("motion.json", "{'version': 1, 'models': {'m': {'path': '%s', %s}}, %s}",
                                    sheet_write_puppet("LINEAR"), model_keys, rest);
    return myr_scene_open(path, &no_cache, error);
}

static void a_scene_file_bakes_a_crowd_with_random_clocks(void **state)
{
    (void)state;
    myr_error error;
    myr_scene *scene =
        open_text("'bake': {'clip': 'slide', 'fps': 12}, 'sway': {'bend': 0.5}, 'fade_distance': 90",
                  "'wind': {'strength': 0.25}, 'grids': [{'model': 'm', 'count': [10, 1, 10], 'spacing': 3, "
                  "'time_offset': [0, 1]}],"
                  "'scatters': [{'model': 'm', 'count': 100, 'min': [0, 0, 0], 'max': [9, 0, 9], 'time_offset': [0, 1],"
                  "'speed': [2, 3], 'opacity': 0.5}]",
                  &error);
    assert_ok(scene);
    drawable_scene drawable = prepared(scene);
    assert_double_equal(drawable.wind.strength, 0.25, 0);
    int quarters[2][4] = {0};
    for (uint32_t slot = 0; slot < drawable.cell_count * CELL_INSTANCES; slot++) {
        uint32_t bits = drawable.instances[slot].traits;
        if (drawable.instances[slot].mesh_index == NO_INDEX)
            continue;
        actor role = drawable.cast->actors.items[INSTANCE_ACTOR(bits)].now.role;
        const mesh_pose *pose = &drawable.cast->poses.items[role.pose_index];
        bool is_scattered = INSTANCE_TRANSPARENCY(bits) != 0;
        assert_true(pose->frame_count == 12 && pose->bend_share == 0.5F && pose->fade_distance == 90);
        assert_uint_in_range(role.rate, (is_scattered ? 2 : 1) << RATE_BITS, (is_scattered ? 3 : 1) << RATE_BITS);
        quarters[is_scattered][role.phase >> 30]++;
    }
    for (int i = 0; i < 8; i++)
        assert_uint_in_range(quarters[i / 4][i % 4], 12, 40);
    myr_scene_destroy(scene);
}

static void a_scene_file_chooses_clips_and_names_its_faults(void **state)
{
    (void)state;
    myr_error error;
    myr_scene *scene = open_text("'clip': 'slide'", "'instances': [{'model': 'm', 'time_offset': 0.5}]", &error);
    assert_ok(scene);
    assert_double_equal(myr_scene_duration(scene), 1, 0);
    assert_vector(dvec3_load(prepared(scene).model_lamps->items.items[0].desc.position), 2 - sin(0.3), 1 + cos(0.3), 0);
    myr_scene_destroy(scene);
    const char *one = "'instances': [{'model': 'm'}]";
    assert_fails(open_text("'clip': 1.5", one, &error), MYR_ERROR_FORMAT, "models.m: clip: expected a name");
    assert_fails(open_text("'sway': {'bnd': 1}", one, &error), MYR_ERROR_FORMAT, "sway: unknown key \"bnd\"");
    assert_fails(open_text("'bake': {'clip': 2}", one, &error), MYR_ERROR_ARGUMENT, "no clip 2");
    assert_fails(open_text("'clip': 0", "'instances': [{'model': 'm', 'clip': 'x'}]", &error), MYR_ERROR_ARGUMENT,
                 "instances[0]");
    check_schema("animation", "wind", wind_kind);
    check_schema("animation", "sway", sway_kind);
    check_schema("animation", "bake", bake_kind);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(changes_cover_old_and_new_places_and_little_else),
        cmocka_unit_test(crowds_and_forests_change_with_time_at_no_cost_to_the_host),
        cmocka_unit_test(a_rigid_scene_has_no_actors_and_ignores_time),
        cmocka_unit_test(lamps_ride_on_their_joints),
        cmocka_unit_test(playbacks_share_and_reuse_poses),
        cmocka_unit_test(clips_are_listed_and_bad_arguments_are_refused),
        cmocka_unit_test(a_scene_file_bakes_a_crowd_with_random_clocks),
        cmocka_unit_test(a_scene_file_chooses_clips_and_names_its_faults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
