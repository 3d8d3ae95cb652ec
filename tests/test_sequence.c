// Sequences: a frame depends only on its number, and the grid that makes it so does not show.
#include "myriad/myriad.h"
#include "support/device.h"
#include "support/stage.h"
#include "support/test.h"

#include <xxhash.h>

enum { WIDTH = 48, HEIGHT = 32, FPS = 10, JUMP = 44, LAST = 49 };

// Something of everything that frames pass on. The camera jumps just before JUMP.
static const char busy_scene[] =
    "{\"version\": 1, \"models\": {\"ground\": {\"generate\": \"plane\", \"size\": 12, \"triangles\": 200},"
    "  \"stone\": {\"generate\": \"rock\", \"triangles\": 200},"
    "  \"grass\": {\"generate\": \"grass\", \"triangles\": 200, \"size\": 0.6, \"fade_distance\": 6}},"
    " \"instances\": [{\"model\": \"ground\"}],"
    " \"scatters\": [{\"model\": \"grass\", \"count\": 100, \"min\": [-3, 0, -3], \"max\": [3, 0, 3]}],"
    " \"wind\": {\"strength\": 0.05}, \"sun\": {\"cascades\": 1}, \"fog\": {\"density\": 0.02},"
    " \"sky\": {\"sun_direction\": [1, 0.15, 0.3], \"cloud_coverage\": 0.4},"
    " \"volumes\": [{\"min\": [-3, 0, -3], \"max\": [3, 2, 3], \"spacing\": 2, \"rays\": 64}],"
    " \"probes\": [{\"center\": [0, 2, 0], \"radius\": 6, \"resolution\": 16}],"
    " \"particles\": ["
    "  {\"rate\": 200, \"lifetime\": 0.9, \"position\": [0, 1.5, 0], \"speed\": 2, \"spread\": 180,"
    "   \"gravity\": [0, -9, 0], \"scene_collision\": 3, \"size\": 0.04, \"color\": 9, \"steps_per_second\": 20},"
    "  {\"rate\": 20, \"lifetime\": 2, \"position\": [1, 0.3, 0], \"speed\": 0.5, \"noise\": 1, \"blend\": \"alpha\","
    "   \"size\": 0.3, \"alpha\": 0.4, \"steps_per_second\": 7},"
    "  {\"life\": {\"count\": 100}, \"position\": [-1, 1, 0], \"size\": 0.04, \"steps_per_second\": 10}],"
    " \"effects\": {\"quality\": \"low\", \"auto_exposure\": true, \"adaptation_seconds\": 0.2, \"f_number\": 1},"
    " \"camera_path\": [{\"time\": 0, \"eye\": [0, 1, 5], \"target\": [0, 0.8, 0]},"
    "  {\"time\": 4.3, \"eye\": [1, 1.3, 4.5], \"target\": [0, 0.8, 0]}]}";

typedef struct film {
    stage set;
    myr_sequence *sequence;
    myr_readback *readback;
    myr_instance mover;
    myr_lamp lamp;
    double radiance;
} film;

static myr_lamp_desc lamp_at(double seconds)
{
    myr_lamp_desc lamp = myr_lamp_default_desc();
    dvec3_store(lamp.position, (dvec3){2 * cos(fmin(seconds, 2)), 1, 2 * sin(fmin(seconds, 2))});
    lamp.intensity = 4;
    lamp.shadows = true;
    return lamp;
}

// The stone rolls through the sparks, and for a while flies far out of the scene's bounds.
static bool pose_busy_scene(void *user, double seconds, myr_camera *camera, myr_error *error)
{
    film *made = user;
    myr_scene *scene = made->set.scene;
    myr_transform place = moved_and_scaled((dvec3){sin(2 * seconds), seconds > 0.3 && seconds < 0.6 ? 40 : 0.3, 0}, 1);
    myr_lamp_desc lamp = lamp_at(seconds);
    *camera = myr_camera_orbit(myr_scene_camera(scene, (double)WIDTH / HEIGHT, seconds),
                               seconds * FPS > JUMP - 0.5 ? 100 : 0);
    return myr_scene_set_time(scene, seconds, error) && myr_scene_move_instance(scene, made->mover, &place, error) &&
           myr_scene_set_lamp(scene, made->lamp, &lamp, error);
}

static void start_film(film *made, myr_device *device,
                       bool (*pose)(void *user, double seconds, myr_camera *camera, myr_error *error), double fps)
{
    myr_error error;
    assert_ok(made->readback = myr_readback_create(device, MYR_PIXELS_LINEAR, 0, 0, &error));
    assert_ok(made->sequence = myr_sequence_create(made->set.renderer,
                                                   &(myr_sequence_desc){made->set.frame, fps, pose, made}, &error));
}

static void start_busy_film(film *made, myr_device *device, const char *path)
{
    myr_error error;
    made->set = stage_open(device, path, WIDTH, HEIGHT, 0);
    myr_lamp_desc lamp = lamp_at(0);
    made->mover = stage_place(&made->set, (myr_model){2}, IDENTITY_TRANSFORM);
    assert_ok((made->lamp = myr_scene_add_lamp(made->set.scene, &lamp, &error)).id);
    myr_frame_desc *frame = &made->set.frame;
    myr_scene_apply_effects(made->set.scene, frame);
    frame->show = "final";
    frame->transparent = false;
    frame->temporal = true;
    start_film(made, device, pose_busy_scene, FPS);
}

static void end_film(film *made)
{
    myr_sequence_destroy(made->sequence);
    myr_readback_destroy(made->readback);
    stage_close(&made->set);
}

// A hash of its half floats.
static uint64_t draw(film *made, uint32_t number)
{
    myr_error error;
    const void *pixels;
    assert_ok(myr_sequence_render(made->sequence, number, made->readback, &error));
    assert_ok(pixels = myr_readback_pixels(made->readback, &error));
    return XXH3_64bits(pixels, 4 * sizeof(uint16_t) * made->set.frame.width * made->set.frame.height);
}

static void expect_frames(film *made, const uint64_t *hashes, const uint32_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (draw(made, numbers[i]) != hashes[numbers[i]])
            fail_msg("frame %u differs from that of the whole run", numbers[i]);
}

static void a_frame_is_the_same_however_it_is_reached(void **state)
{
    const char *path = scratch_text("busy.json", busy_scene);
    uint64_t hashes[LAST + 1];
    film made;
    start_busy_film(&made, *state, path);
    for (uint32_t number = 0; number <= LAST; number++) {
        hashes[number] = draw(&made, number);
        assert_true(number == 0 || hashes[number] != hashes[number - 1]);
    }
    // Backwards, then over a gap.
    expect_frames(&made, hashes, (uint32_t[]){2, 24}, 2);
    end_film(&made);
    // Alone, onwards, and past the jump.
    start_busy_film(&made, *state, path);
    expect_frames(&made, hashes, (uint32_t[]){40, 42, LAST}, 3);
    // After the renderer has been put to another use.
    made.set.frame.camera = myr_scene_camera(made.set.scene, 1, 0);
    made.set.frame.show = "depth";
    stage_draw(&made.set);
    expect_frames(&made, hashes, (uint32_t[]){0}, 1);
    end_film(&made);
}

static bool hold_camera(void *user, double seconds, myr_camera *camera, myr_error *error)
{
    (void)seconds, (void)error;
    *camera = ((film *)user)->set.frame.camera;
    return true;
}

static void add_coplanar_triangles(stage *set)
{
    enum { CORNERS = 3 * 3000 };
    static float positions[CORNERS][3];
    static uint8_t colors[CORNERS][4];
    uint32_t seed = 5;
    for (uint32_t i = 0; i < CORNERS; i++) {
        uint32_t color = random_next(&seed) | 0xffU << 24;
        memcpy(colors[i], &color, sizeof color);
        for (int axis = 0; axis < 2; axis++)
            positions[i][axis] =
                (i % 3 ? positions[i - 1][axis] : 0) + (float)(random_unit(&seed) - 0.5) * (i % 3 ? 0.4F : 2.0F);
    }
    myr_error error;
    myr_mesh_desc desc = myr_mesh_default_desc();
    desc.vertex_count = CORNERS;
    desc.triangle_count = CORNERS / 3;
    desc.positions = positions[0];
    desc.colors = colors[0];
    myr_model added = myr_scene_add_mesh(set->scene, &desc, &error);
    assert_ok(added.id);
    stage_place(set, added, IDENTITY_TRANSFORM);
}

static bool draw_the_curtain(void *user, double seconds, myr_camera *camera, myr_error *error)
{
    film *made = user;
    myr_transform place = moved_and_scaled((dvec3){seconds > 0 ? 99 : 2, 0, 1}, 2);
    return myr_scene_move_instance(made->set.scene, made->mover, &place, error) &&
           hold_camera(user, seconds, camera, error);
}

// What the last frame hid is listed after the rest, unless there was no last frame.
static void surfaces_of_one_depth_always_settle_alike(void **state)
{
    myr_error error;
    uint64_t hashes[2];
    myr_mesh_desc curtain = myr_mesh_default_desc();
    curtain.vertex_count = 3;
    curtain.triangle_count = 1;
    curtain.positions = (const float[]){-1, -9, 0, 9, 0, 0, -1, 9, 0};
    for (uint32_t first = 0; first < 2; first++) {
        film made = {stage_open(*state, NULL, 96, 96, 0)};
        add_coplanar_triangles(&made.set);
        made.mover = stage_place(&made.set, myr_scene_add_mesh(made.set.scene, &curtain, &error), IDENTITY_TRANSFORM);
        made.set.frame.camera = (myr_camera){.eye = {0, 0, 4}, .up = {0, 1, 0}, .ortho_height = 2};
        made.set.frame.show = "albedo";
        made.set.frame.lod_error = 0;
        start_film(&made, *state, draw_the_curtain, FPS);
        for (uint32_t number = first; number < 2; number++)
            hashes[first] = draw(&made, number);
        assert_true(first == 1 || myr_renderer_stats(made.set.renderer)->late_clusters > 0);
        end_film(&made);
    }
    assert_true(hashes[0] == hashes[1]);
}

enum { SWITCH_FRAME = 33, BRIGHTER_STOPS = 4 };

static bool switch_light_on(void *user, double seconds, myr_camera *camera, myr_error *error)
{
    film *made = user;
    double radiance = seconds * 60 > SWITCH_FRAME - 0.5 ? 0.18 * exp2(BRIGHTER_STOPS) : 0.18;
    if (radiance != made->radiance) // a new environment is slow to filter
        stage_furnace(&made->set, made->radiance = radiance);
    return hold_camera(user, seconds, camera, error);
}

static void exposure_adapts_along_its_curve_without_steps(void **state)
{
    film made = {stage_open(*state, NULL, 8, 8, 0)};
    stage_look(&made.set, (dvec3){0, 0, 1}, (dvec3){0}, 40);
    stage_furnace(&made.set, 1);
    made.set.frame.transparent = false;
    made.set.frame.effects.auto_exposure = true;
    start_film(&made, *state, switch_light_on, 60);
    const double frames_to_adapt = made.set.frame.effects.adaptation_seconds * 60;
    double last = 0;
    for (uint32_t number = 0; number < SWITCH_FRAME + 4 * frames_to_adapt; number++) {
        draw(&made, number);
        double stops = myr_renderer_stats(made.set.renderer)->exposure;
        double expected = -BRIGHTER_STOPS * (1 - exp(-fmax((double)number - SWITCH_FRAME, 0) / frames_to_adapt));
        assert_true(fabs(stops - expected) < 0.05 * BRIGHTER_STOPS);
        assert_true(fabs(stops - last) < BRIGHTER_STOPS / frames_to_adapt && stops < last + 0.02);
        last = stops;
    }
    assert_true(fabs(last + BRIGHTER_STOPS) < 0.02);
    end_film(&made);
}

static bool fail_to_pose(void *user, double seconds, myr_camera *camera, myr_error *error)
{
    return seconds * FPS < 3 ? hold_camera(user, seconds, camera, error) : FAIL(error, MYR_ERROR_IO, "no pose");
}

static void faults_are_reported_and_the_sequence_goes_on(void **state)
{
    myr_error error;
    film made = {stage_open(*state, NULL, 8, 8, 0)};
    stage_look(&made.set, (dvec3){0, 0, 1}, (dvec3){0}, 40);
    assert_fails(myr_sequence_create(made.set.renderer, &(myr_sequence_desc){made.set.frame, NAN}, &error),
                 MYR_ERROR_ARGUMENT, "frame rate");
    start_film(&made, *state, fail_to_pose, FPS);
    uint64_t first = draw(&made, 1);
    assert_fails(myr_sequence_render(made.sequence, UINT32_MAX, made.readback, &error), MYR_ERROR_IO, "no pose");
    assert_null(myr_readback_pixels(made.readback, &error));
    assert_fails(myr_sequence_render(made.sequence, 0, NULL, &error), MYR_ERROR_ARGUMENT, "readback");
    assert_true(draw(&made, 1) == first);
    end_film(&made);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frame_is_the_same_however_it_is_reached),
        cmocka_unit_test(surfaces_of_one_depth_always_settle_alike),
        cmocka_unit_test(exposure_adapts_along_its_curve_without_steps),
        cmocka_unit_test(faults_are_reported_and_the_sequence_goes_on),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
