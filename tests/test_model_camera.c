// The camera that a model brings, which has a direction but no target.
#include "base/maths.h"
#include "support/test.h"

#include "myriad/scene.h"

#include <stdio.h>

// A triangle from (-1, 0, 0) to (1, 1, 0), and a camera that looks 30 degrees down along -Z from `eye`.
static myr_scene *open_model(const char *eye)
{
    char text[1024];
    snprintf(text, sizeof text,
             "{\"asset\": {\"version\": \"2.0\"}, \"scenes\": [{\"nodes\": [0, 1]}],"
             "\"nodes\": [{\"mesh\": 0}, {\"camera\": 0, \"translation\": [%s],"
             "\"rotation\": [-0.25881905, 0, 0, 0.96592583]}],"
             "\"cameras\": [{\"type\": \"perspective\", \"perspective\": {\"yfov\": 0.8, \"znear\": 0.01}}],"
             "\"meshes\": [{\"primitives\": [{\"attributes\": {\"POSITION\": 0}}]}],"
             "\"accessors\": [{\"bufferView\": 0, \"componentType\": 5126, \"count\": 3, \"type\": \"VEC3\"}],"
             "\"bufferViews\": [{\"buffer\": 0, \"byteLength\": 36}], \"buffers\": [{\"byteLength\": 36, \"uri\":"
             "\"data:application/octet-stream;base64,AACAvwAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA\"}]}",
             eye);
    myr_error error;
    myr_scene *scene = myr_scene_open(scratch_text("model.gltf", text), &(myr_load_desc){.no_cache = true}, &error);
    assert_ok(scene);
    return scene;
}

static void a_turntable_goes_level_around_the_model(void **state)
{
    (void)state;
    myr_scene *scene = open_model("0, 4, 6");
    myr_camera start = myr_scene_turntable_camera(scene, 1);
    assert_double_equal((start.eye[1] - start.target[1]) / (start.eye[2] - start.target[2]), 1 / sqrt(3), 1e-6);
    for (int degrees = 0; degrees < 360; degrees += 30) {
        myr_camera camera = myr_camera_orbit(start, degrees);
        assert_double_equal(camera.eye[1], 4, 1e-6);
        assert_double_equal(hypot(camera.eye[0], camera.eye[2]), 6, 0.01);
    }
    myr_scene_destroy(scene);
}

static void a_camera_that_looks_away_keeps_its_direction(void **state)
{
    (void)state;
    myr_scene *scene = open_model("0, 4, -6");
    myr_camera camera = myr_scene_camera(scene, 1, 0);
    assert_true(camera.target[2] < camera.eye[2] && camera.target[1] < camera.eye[1]);
    myr_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_turntable_goes_level_around_the_model),
        cmocka_unit_test(a_camera_that_looks_away_keeps_its_direction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
