// Pictures of meshes that bend, fade and move, against rigid meshes posed on the CPU and distances worked out by hand.
#include "myriad/animation.h"
#include "myriad/light.h"
#include "support/device.h"
#include "support/shapes.h"
#include "support/sheet.h"
#include "support/stage.h"
#include "support/test.h"

enum { SIDE = 128 };

// Every scene has every kind of motion, so that the shaders are compiled once.
typedef struct theatre {
    stage set;
    myr_model puppet, flag, plant;
} theatre;

static void look_squarely(stage *set, dvec3 target, double height)
{
    stage_look(set, dvec3_add(target, (dvec3){0, 0, 20}), target, 30);
    set->frame.camera.ortho_height = height;
    set->frame.camera.near = 1;
}

static void set_time(theatre *play, double seconds)
{
    myr_error error;
    assert_ok(myr_scene_set_time(play->set.scene, seconds, &error));
}

// It shows 32 pixels a unit.
static theatre open_theatre(myr_device *device, const char *method)
{
    myr_error error;
    theatre play = {.set = stage_open(device, NULL, SIDE, SIDE, 0)};
    myr_scene *scene = play.set.scene;
    sheet flat;
    sheet_pose_flag(&flat, 0);
    play.plant = sheet_add(scene, &flat);
    play.flag = sheet_add_flag(scene);
    play.puppet = myr_scene_load_model(scene, sheet_write_puppet(method), &error);
    assert_ok(play.puppet.id && myr_scene_set_wind(scene, &(myr_wind_desc){{1, 0, 0}, 1, 0.5, 40, 7}, &error) &&
              myr_scene_set_model_sway(scene, play.plant, &(myr_sway_desc){0.4, 0.5, 0}, &error));
    for (uint32_t id = 1; id <= 3; id++)
        assert_ok(myr_scene_set_model_fade_distance(scene, (myr_model){id}, 1000, &error));
    look_squarely(&play.set, (dvec3){0, 1, 0}, 4);
    play.set.frame.lod_error = 0;
    return play;
}

static void remove_instance(theatre *play, myr_instance instance)
{
    myr_error error;
    assert_ok(myr_scene_remove_instance(play->set.scene, instance, &error));
}

static void play_as(theatre *play, myr_instance instance, const char *clip, double offset, double speed)
{
    myr_error error;
    myr_playback_desc timing = {clip, MYR_DEFAULT_CLIPS, offset, speed};
    assert_ok(myr_scene_set_instance_playback(play->set.scene, instance, &timing, &error));
}

static myr_image take_picture(stage *set)
{
    stage_draw(set);
    myr_image taken = set->picture;
    set->picture = (myr_image){0};
    return taken;
}

// Between the instance and a rigid sheet in the same place.
static size_t differences(theatre *play, myr_instance instance, const sheet *expected, myr_transform place,
                          int tolerance)
{
    myr_error error;
    myr_image actual = take_picture(&play->set);
    assert_true(covered_pixels(&actual) > SIDE * SIDE / 16);
    assert_ok(myr_scene_set_instance_opacity(play->set.scene, instance, 0, &error));
    myr_instance rigid = stage_place(&play->set, sheet_add(play->set.scene, expected), place);
    stage_draw(&play->set);
    size_t count = differing_pixels(&actual, &play->set.picture, tolerance);
    remove_instance(play, rigid);
    assert_ok(myr_scene_set_instance_opacity(play->set.scene, instance, 1, &error));
    myr_image_free(&actual);
    return count;
}

static void expect_puppet(theatre *play, myr_instance instance, double angle, double weight, double slide)
{
    sheet expected;
    sheet_pose_puppet(&expected, angle, weight, slide);
    assert_uint_in_range(differences(play, instance, &expected, IDENTITY_TRANSFORM, 3), 0, 12);
}

static void skins_and_morphs_follow_each_interpolation(void **state)
{
    // A quarter of the way. A cubic blends the quaternions, whose sum is then scaled to unit length.
    const double eased = 5 / 32.0, eased_angle = 2 * atan2(eased * sin(0.75), 1 - eased + eased * cos(0.75));
    const struct {
        const char *method;
        double angle, weight;
    } cases[] = {{"STEP", 0, 0}, {"LINEAR", 1.5 / 4, 0.25}, {"CUBICSPLINE", eased_angle, eased}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        theatre play = open_theatre(*state, cases[i].method);
        myr_instance puppet = stage_place(&play.set, play.puppet, IDENTITY_TRANSFORM);
        expect_puppet(&play, puppet, 0.3, 0.25, 0);
        set_time(&play, 4.5);
        expect_puppet(&play, puppet, cases[i].angle, cases[i].weight, 0);
        set_time(&play, 2);
        expect_puppet(&play, puppet, 1.5, 1, 0);
        stage_close(&play.set);
    }
}

static void an_instance_plays_its_own_clip_on_its_own_clock(void **state)
{
    myr_error error;
    theatre play = open_theatre(*state, "LINEAR");
    stage_place(&play.set, play.puppet, moved_and_scaled((dvec3){0, 50, 0}, 1));
    myr_instance puppet = stage_place(&play.set, play.puppet, IDENTITY_TRANSFORM);
    set_time(&play, 1);
    play_as(&play, puppet, "bow", 0.5, -3);
    expect_puppet(&play, puppet, 1.5 * 0.75, 0.75, 0);
    // Out of sight of the bind pose.
    play_as(&play, puppet, "slide", 0.4, 0.5);
    look_squarely(&play.set, (dvec3){3.6, 1, 0}, 4);
    expect_puppet(&play, puppet, 0.3, 0, 3.6);
    assert_ok(
        myr_scene_set_model_playback(play.set.scene, play.puppet, &(myr_playback_desc){NULL, 1, 0, 0.75}, &error));
    expect_puppet(&play, puppet, 0.3, 0, 3);
    stage_close(&play.set);
}

// Close-ups leave out most clusters, so one whose box did not follow it would be missed.
static void close_ups_of_random_poses_lose_no_cluster(void **state)
{
    theatre play = open_theatre(*state, "LINEAR");
    uint32_t seed = 5;
    for (int round = 0; round < 12; round++) {
        double seconds = random_between(&seed, 0.1, 1.9), scale = round % 3 ? 1.5 : -0.7;
        sheet expected;
        if (round % 2)
            sheet_pose_puppet(&expected, 0.75 * seconds, seconds / 2, 0);
        else
            sheet_pose_flag(&expected, 4 * seconds);
        myr_transform place = myr_transform_make((double[]){4e6, 20, -3e5}, (double[]){0.2, 0.1, 1}, 40 * round, scale);
        myr_instance instance = stage_place(&play.set, round % 2 ? play.puppet : play.flag, place);
        set_time(&play, seconds);
        const float *corner = expected.positions[SHEET_VERTICES - 2 * SHEET_SIDE + 3 + random_next(&seed) % 27];
        look_squarely(&play.set, transform_point(&place, (dvec3){corner[0], corner[1], corner[2]}), 0.4);
        assert_uint_in_range(differences(&play, instance, &expected, place, 3), 0, 30);
        remove_instance(&play, instance);
    }
    stage_close(&play.set);
}

static void vertex_animation_blends_and_loops_however_late(void **state)
{
    theatre play = open_theatre(*state, "LINEAR");
    myr_instance flag = stage_place(&play.set, play.flag, IDENTITY_TRANSFORM);
    const struct {
        double seconds, offset, speed, frame;
    } cases[] = {{0.6, 0, 1, 2.4}, {1.9, 0, 1, 7.6}, {3e7 + 0.6, 0, 1, 2.4}, {1, 0.3, -0.5, 7.2}, {9, -1.1, 0, 3.6}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        sheet expected;
        sheet_pose_flag(&expected, cases[i].frame);
        set_time(&play, cases[i].seconds);
        play_as(&play, flag, NULL, cases[i].offset, cases[i].speed);
        assert_uint_in_range(differences(&play, flag, &expected, IDENTITY_TRANSFORM, 3), 0, 12);
    }
    stage_close(&play.set);
}

// Its first frame simplifies to two triangles without error.
static void a_flat_flag_keeps_the_detail_that_its_waves_need(void **state)
{
    theatre play = open_theatre(*state, "LINEAR");
    stage_place(&play.set, play.flag, IDENTITY_TRANSFORM);
    set_time(&play, 1);
    myr_image exact = take_picture(&play.set);
    play.set.frame.lod_error = 1;
    stage_draw(&play.set);
    assert_uint_in_range(differing_pixels(&exact, &play.set.picture, 120), 0, 2 * 64);
    look_squarely(&play.set, (dvec3){0, 1, 0}, 64);
    assert_uint_in_range(stage_draw(&play.set)->triangles, 1, SHEET_TRIANGLES / 8);
    myr_image_free(&exact);
    stage_close(&play.set);
}

static void a_baked_clip_looks_like_the_skin(void **state)
{
    myr_error error;
    theatre play = open_theatre(*state, "LINEAR");
    myr_model baked = myr_scene_load_baked_model(play.set.scene, sheet_write_puppet("LINEAR"),
                                                 &(myr_animation_bake_desc){"bow", 0, 10}, &error);
    assert_ok(baked.id);
    myr_instance puppet = stage_place(&play.set, baked, IDENTITY_TRANSFORM);
    set_time(&play, 3.3);
    expect_puppet(&play, puppet, 0.75 * 1.3, 1.3 / 2, 0);
    stage_close(&play.set);
}

// The map of the first moment is kept wherever the scene reports no change.
static void shadows_follow_the_pose(void **state)
{
    myr_error error;
    theatre play = open_theatre(*state, "LINEAR");
    myr_sun sun = myr_sun_default_desc();
    dvec3_store(sun.direction, (dvec3){0.3, 0.2, 1});
    sheet expected;
    sheet_pose_flag(&expected, 0);
    stage_place(&play.set, sheet_add(play.set.scene, &expected), moved_and_scaled((dvec3){0, -7, -3}, 8));
    assert_ok(myr_scene_set_sun(play.set.scene, &sun, &error));
    play.set.frame.show = "final";
    for (int kind = 0; kind < 2; kind++) {
        myr_instance instance = stage_place(&play.set, kind ? play.puppet : play.flag, IDENTITY_TRANSFORM);
        set_time(&play, 0);
        stage_draw(&play.set);
        set_time(&play, 1);
        if (kind)
            sheet_pose_puppet(&expected, 0.75, 0.5, 0);
        else
            sheet_pose_flag(&expected, 4);
        assert_uint_in_range(differences(&play, instance, &expected, IDENTITY_TRANSFORM, 30), 0, 60);
        remove_instance(&play, instance);
    }
    stage_close(&play.set);
}

// In units, of a sheet's left edge at this height.
static double left_edge(const myr_image *picture, double height)
{
    uint32_t x = 0;
    while (x < SIDE && pixel_at(picture, x, (uint32_t)((3 - height) * 32))[3] == 0)
        x++;
    return x / 32.0 - 2;
}

static void wind_bends_a_plant_by_its_height_whichever_way_it_stands(void **state)
{
    myr_error error;
    theatre play = open_theatre(*state, "LINEAR");
    for (int turn = 0; turn < 2; turn++) {
        myr_instance plant =
            stage_place(&play.set, play.plant, myr_transform_make((double[3]){0}, (double[]){0, 1, 0}, 180 * turn, 1));
        double least = INFINITY, most = 0;
        for (int step = 0; step < 8; step++) {
            set_time(&play, step * 0.9);
            stage_draw(&play.set);
            double high = left_edge(&play.set.picture, 1.7) + 1, middle = left_edge(&play.set.picture, 0.85) + 1;
            assert_double_equal(left_edge(&play.set.picture, 0.05), -1, 0);
            assert_double_equal(middle, high / 4, 0.06);
            least = MIN(least, high), most = MAX(most, high);
        }
        assert_true(least > 0.1 && most > least + 0.1 && most < 0.8);
        remove_instance(&play, plant);
    }
    stage_place(&play.set, play.plant, IDENTITY_TRANSFORM);
    assert_ok(myr_scene_set_wind(play.set.scene, NULL, &error));
    stage_draw(&play.set);
    assert_int_equal(covered_pixels(&play.set.picture), 64 * 64);
    stage_close(&play.set);
}

// From inside a closed shape, a crack or a lost cluster shows the background.
static void a_swaying_shape_stays_closed(void **state)
{
    myr_error error;
    theatre play = open_theatre(*state, "LINEAR");
    mesh ball = shape_sphere(40, 0.05F);
    myr_model shell = stage_add_mesh(&play.set, &ball, true);
    mesh_free(&ball);
    stage_place(&play.set, shell, IDENTITY_TRANSFORM);
    stage_draw(&play.set);
    assert_ok(myr_scene_set_model_sway(play.set.scene, shell, &(myr_sway_desc){0.5, 1, 0.02}, &error));
    uint32_t seed = 2;
    for (int round = 0; round < 24; round++) {
        set_time(&play, round * 0.37);
        stage_look(&play.set, (dvec3){0.1, -0.2, 0}, random_direction(&seed), round % 2 ? 15 : 100);
        play.set.frame.lod_error = (float)(round % 3 * 3);
        stage_draw(&play.set);
        assert_int_equal(covered_pixels(&play.set.picture), SIDE * SIDE);
    }
    stage_close(&play.set);
}

static void opacity_and_distance_thin_an_instance_out(void **state)
{
    myr_error error;
    theatre play = open_theatre(*state, "LINEAR");
    myr_instance flag = stage_place(&play.set, play.flag, IDENTITY_TRANSFORM);
    const struct {
        double opacity, fade_distance, share;
    } cases[] = {{1, 27, 1}, {0.3, 0, 0.3}, {1, 20 / 0.875, 0.5}, {0.5, 20 / 0.875, 0.25}, {1, 19.9, 0}, {0, 0, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_ok(myr_scene_set_instance_opacity(play.set.scene, flag, cases[i].opacity, &error) &&
                  myr_scene_set_model_fade_distance(play.set.scene, play.flag, cases[i].fade_distance, &error));
        assert_int_equal(stage_draw(&play.set)->instances, cases[i].share > 0);
        assert_double_equal((double)covered_pixels(&play.set.picture) / (64 * 64), cases[i].share, 0.02);
    }
    stage_close(&play.set);
}

// Draws, and checks how far the surface at a place has come since the renderer's last frame.
static void check_motion(stage *set, double x, double y, double right, double up)
{
    set->frame.show = "motion";
    stage_draw(set);
    const uint8_t *pixel = pixel_at(&set->picture, (uint32_t)((x + 2) * 32), (uint32_t)((3 - y) * 32));
    assert_int_equal(pixel[3], 255);
    double seen_right = (pixel[0] / 255.0 - 0.5) * 2, seen_up = (0.5 - pixel[1] / 255.0) * 2;
    if (hypot(seen_right - right, seen_up - up) > (right == 0 && up == 0 ? 0.006 : 0.03))
        fail_msg("at %g, %g it moved by %g, %g instead of %g, %g", x, y, seen_right, seen_up, right, up);
}

static void move_to(theatre *play, myr_instance instance, dvec3 position, double scale)
{
    myr_error error;
    myr_transform place = moved_and_scaled(position, scale);
    assert_ok(myr_scene_move_instance(play->set.scene, instance, &place, &error));
}

static void motion_vectors_follow_moves_through_sorting_for_each_renderer(void **state)
{
    theatre play = open_theatre(*state, "LINEAR");
    sheet flat;
    sheet_pose_flag(&flat, 0);
    myr_model rigid = sheet_add(play.set.scene, &flat);
    myr_instance moved = stage_place(&play.set, rigid, IDENTITY_TRANSFORM);
    stage other = stage_share(*state, &play.set, 0);
    check_motion(&play.set, 0, 1, 0, 0);
    check_motion(&other, 0, 1, 0, 0);
    move_to(&play, moved, (dvec3){9, 9, 0}, 1);
    move_to(&play, moved, (dvec3){0.25, 0, 0}, 1);
    check_motion(&play.set, 0, 1, 0.25, 0);
    // Enough newcomers to give the scene new cells and a new origin.
    for (int i = 0; i < 1000; i++)
        stage_place(&play.set, rigid, moved_and_scaled((dvec3){-900 + i % 7, i % 5, 0}, 1));
    move_to(&play, moved, (dvec3){0.25, 0, 0}, 1.25);
    check_motion(&play.set, 0.25, 1.25, 0, 0.25);
    check_motion(&play.set, 0.25, 1.25, 0, 0);
    check_motion(&other, 0.25, 1.25, 0.25, 0.25);
    // A newcomer that inherits its actor has no past.
    remove_instance(&play, moved);
    moved = stage_place(&play.set, play.flag, IDENTITY_TRANSFORM);
    play_as(&play, moved, NULL, 2, 0);
    check_motion(&play.set, 0, 1, 0, 0);
    stage_close_renderer(&other);
    stage_close(&play.set);
}

static void check_sheet_motion(theatre *play, const sheet *before, const sheet *now)
{
    const int vertex = 28 * SHEET_SIDE + 20;
    const float *from = before->positions[vertex], *to = now->positions[vertex];
    check_motion(&play->set, to[0], to[1], to[0] - from[0], to[1] - from[1]);
}

static void motion_vectors_follow_skins_frames_and_wind(void **state)
{
    theatre play = open_theatre(*state, "LINEAR");
    sheet poses[3];
    myr_instance instance = stage_place(&play.set, play.puppet, IDENTITY_TRANSFORM);
    for (int i = 0; i < 3; i++)
        sheet_pose_puppet(&poses[i], 0.3 * (i + 1), 0.2 * (i + 1), 0);
    set_time(&play, 0.4);
    check_sheet_motion(&play, &poses[0], &poses[0]);
    set_time(&play, 0.8);
    check_sheet_motion(&play, &poses[0], &poses[1]);
    play_as(&play, instance, "bow", 1.2, 0);
    check_sheet_motion(&play, &poses[1], &poses[2]);
    set_time(&play, 0.25);
    check_sheet_motion(&play, &poses[2], &poses[2]);
    remove_instance(&play, instance);

    instance = stage_place(&play.set, play.flag, IDENTITY_TRANSFORM);
    for (int i = 0; i < 3; i++)
        sheet_pose_flag(&poses[i], 1 + 1.2 * i);
    check_sheet_motion(&play, &poses[0], &poses[0]);
    set_time(&play, 0.55);
    check_sheet_motion(&play, &poses[0], &poses[1]);
    play_as(&play, instance, NULL, 0.3, 1);
    check_sheet_motion(&play, &poses[1], &poses[2]);
    remove_instance(&play, instance);

    myr_error error;
    stage_place(&play.set, play.plant, IDENTITY_TRANSFORM);
    check_motion(&play.set, 0, 1, 0, 0);
    double lean = left_edge(&play.set.picture, 1) + 1;
    assert_ok(myr_scene_set_wind(play.set.scene, NULL, &error));
    assert_true(lean > 0.05);
    check_motion(&play.set, 0, 1, -lean, 0.015);
    check_motion(&play.set, 0, 1, 0, 0);
    stage_close(&play.set);
}

// Draco reorders the vertices, and their joints must go with them.
static void a_draco_skin_moves_as_the_plain_one_does(void **state)
{
    myr_error error;
    const char *const files[] = {"gltf/RiggedFigure/glTF/RiggedFigure.gltf", "gltf/RiggedFigure/glTF/RiggedFigure.gltf",
                                 "gltf/RiggedFigure/glTF-Draco/RiggedFigure.gltf"};
    stage sets[COUNT_OF(files)];
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        sets[i] = stage_open(*state, test_data_path(files[i]), 128, 128, 0);
        assert_ok(myr_scene_set_time(sets[i].scene, i == 0 ? 0.05 : 1.1, &error));
        stage_look(&sets[i], (dvec3){1, 1, 3}, (dvec3){0, 0.7, 0}, 30);
        stage_draw(&sets[i]);
    }
    assert_true(differing_pixels(&sets[0].picture, &sets[1].picture, 16) > 200);
    assert_true(differing_pixels(&sets[1].picture, &sets[2].picture, 16) < 20);
    for (size_t i = 0; i < COUNT_OF(files); i++)
        stage_close(&sets[i]);
}

// A change of time poses the players in batches on several threads; giving one its playback poses it alone.
static void a_crowd_that_time_moves_is_one_that_was_posed_in_turn(void **state)
{
    myr_image pictures[2];
    for (int in_turn = 0; in_turn < 2; in_turn++) {
        theatre play = open_theatre(*state, "LINEAR");
        set_time(&play, in_turn ? 0.6 : 0);
        for (int i = 0; i < 200; i++) {
            int column = i % 20, row = i / 20;
            myr_transform place = moved_and_scaled((dvec3){column * 0.2 - 1.9, row * 0.4 - 1, 0}, 0.15);
            play_as(&play, stage_place(&play.set, play.puppet, place), NULL, i * 0.013, 1);
        }
        set_time(&play, 0.6);
        pictures[in_turn] = take_picture(&play.set);
        stage_close(&play.set);
    }
    assert_true(covered_pixels(pictures) > SIDE * SIDE / 16);
    assert_int_equal(differing_pixels(pictures, pictures + 1, 1), 0);
    myr_image_free(pictures);
    myr_image_free(pictures + 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(skins_and_morphs_follow_each_interpolation),
        cmocka_unit_test(an_instance_plays_its_own_clip_on_its_own_clock),
        cmocka_unit_test(close_ups_of_random_poses_lose_no_cluster),
        cmocka_unit_test(vertex_animation_blends_and_loops_however_late),
        cmocka_unit_test(a_flat_flag_keeps_the_detail_that_its_waves_need),
        cmocka_unit_test(a_baked_clip_looks_like_the_skin),
        cmocka_unit_test(shadows_follow_the_pose),
        cmocka_unit_test(wind_bends_a_plant_by_its_height_whichever_way_it_stands),
        cmocka_unit_test(a_swaying_shape_stays_closed),
        cmocka_unit_test(opacity_and_distance_thin_an_instance_out),
        cmocka_unit_test(motion_vectors_follow_moves_through_sorting_for_each_renderer),
        cmocka_unit_test(motion_vectors_follow_skins_frames_and_wind),
        cmocka_unit_test(a_draco_skin_moves_as_the_plain_one_does),
        cmocka_unit_test(a_crowd_that_time_moves_is_one_that_was_posed_in_turn),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
