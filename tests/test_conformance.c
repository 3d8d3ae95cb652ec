// The public models under MYRIAD_TEST_DATA, and their silhouettes against Blender Cycles.
#include "myriad/animation.h"
#include "support/device.h"
#include "support/stage.h"
#include "support/test.h"

#include <glob.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>

static void every_public_model_renders(void **state)
{
    const char *patterns[] = {"gltf/*/*/*.gl[bt]*", "scans/*/*.glb", "scans/*/*.obj", "scans/*/*.ply"};
    glob_t files;
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        assert_int_equal(glob(test_data_path(patterns[i]), i ? GLOB_APPEND : 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        stage set = stage_open(*state, files.gl_pathv[i], 128, 96, 0);
        set.frame.show = "final";
        stage_draw(&set);
        if (covered_pixels(&set.picture) < 128 * 96 / 100)
            fail_msg("%s covers only %zu pixels", files.gl_pathv[i], covered_pixels(&set.picture));
        stage_close(&set);
    }
    globfree(&files);
}

static double intersection_over_union(const myr_image *a, const myr_image *b)
{
    double both = 0, either = 0;
    for (size_t i = 3; i < (size_t)a->width * a->height * 4; i += 4) {
        both += a->pixels[i] >= 128 && b->pixels[i] >= 128;
        either += a->pixels[i] >= 128 || b->pixels[i] >= 128;
    }
    return both / either;
}

static double scenario_overlap(myr_device *device, json_t *scenario)
{
    myr_error error;
    const char *model_name, *image_name;
    dvec3 target;
    double theta, phi, radius;
    assert_ok(json_unpack(scenario, "{ss s[FFF] sF sF sF s{ss}}", "model", &model_name, "target", &target.x, &target.y,
                          &target.z, "theta", &theta, "phi", &phi, "radius", &radius, "images", "blender-cycles",
                          &image_name) == 0 ||
              FAIL(&error, MYR_ERROR_FORMAT, "unreadable scenario"));
    char name[256];
    snprintf(name, sizeof name, "reference/%s", image_name);
    myr_image reference;
    assert_ok(myr_image_read(test_data_path(name), &reference, &error));

    stage set = stage_open(device, test_data_path(model_name), reference.width, reference.height, 0);
    theta *= RADIANS_PER_DEGREE;
    phi *= RADIANS_PER_DEGREE;
    dvec3 backward = {sin(phi) * sin(theta), cos(phi), sin(phi) * cos(theta)};
    dvec3 eye = dvec3_add(target, dvec3_scale(backward, radius));
    stage_look(&set, eye, dvec3_sub(eye, backward), 45);
    set.frame.samples = 4;
    set.frame.show = "instances";
    stage_draw(&set);
    double overlap = intersection_over_union(&set.picture, &reference);
    myr_image_free(&reference);
    stage_close(&set);
    return overlap;
}

static void silhouettes_match_cycles(void **state)
{
    // Its reference shows one black box: the mesh without its skins.
    const char *unlike_its_reference = "RecursiveSkeletons";
    json_t *root = json_load_file(test_data_path("reference/scenarios.json"), 0, NULL), *scenario;
    size_t index, compared = 0, mismatched = 0;
    json_array_foreach(json_object_get(root, "scenarios"), index, scenario)
    {
        const char *name = json_string_value(json_object_get(scenario, "name"));
        if (json_is_true(json_object_get(scenario, "renderSkybox")) || strcmp(name, unlike_its_reference) == 0)
            continue;
        double overlap = scenario_overlap(*state, scenario);
        print_message("%-28s %.4f\n", name, overlap);
        compared++;
        mismatched += !(overlap >= 0.98);
    }
    json_decref(root);
    assert_true(compared >= 20);
    assert_int_equal(mismatched, 0);
}

// The baker skins and morphs on the host, in doubles. Each moment is one of its frames.
static void compare_with_baked(myr_device *device, const char *path, int32_t clip, double seconds)
{
    myr_error error;
    enum { FRAMES = 7 };
    stage live = stage_open(device, path, 160, 120, 0), baked = stage_open(device, NULL, 160, 120, 0);
    myr_model frames =
        myr_scene_load_baked_model(baked.scene, path, &(myr_animation_bake_desc){NULL, clip, FRAMES / seconds}, &error);
    assert_ok(frames.id &&
              myr_scene_set_model_playback(live.scene, (myr_model){1}, &(myr_playback_desc){NULL, clip, 0, 1}, &error));
    stage_place(&baked, frames, IDENTITY_TRANSFORM);
    live.frame.camera = myr_scene_camera(live.scene, 4.0 / 3, 0);
    live.frame.lod_error = 0;
    baked.frame = live.frame;
    for (int frame = 2; frame < FRAMES; frame += 3) {
        assert_ok(myr_scene_set_time(live.scene, seconds * frame / FRAMES, &error) &&
                  myr_scene_set_time(baked.scene, seconds * frame / FRAMES, &error));
        stage_draw(&live);
        stage_draw(&baked);
        size_t covered = covered_pixels(&live.picture), differing = differing_pixels(&live.picture, &baked.picture, 6);
        if (covered < 200 || differing > covered / 40)
            fail_msg("%s, clip %d: %zu of %zu pixels differ", path, clip, differing, covered);
    }
    stage_close(&live);
    stage_close(&baked);
}

static void animated_models_match_their_baked_frames(void **state)
{
    myr_error error;
    glob_t files;
    size_t compared = 0;
    assert_int_equal(glob(test_data_path("gltf/*/*/*.gl[bt]*"), 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        myr_clip_info clips[3];
        uint32_t count;
        assert_ok(myr_file_clips(files.gl_pathv[i], NULL, clips, COUNT_OF(clips), &count, &error));
        if (count > 0) {
            uint32_t last = MIN(count, (uint32_t)COUNT_OF(clips)) - 1;
            compare_with_baked(*state, files.gl_pathv[i], (int32_t)last, clips[last].seconds);
            compared++;
        }
    }
    globfree(&files);
    assert_true(compared >= 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_public_model_renders),
        cmocka_unit_test(silhouettes_match_cycles),
        cmocka_unit_test(animated_models_match_their_baked_frames),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
