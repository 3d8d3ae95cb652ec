// Effects, linear pictures, sequences and the anatomy page, as a user asks for them.
#include "image/hdr.h"
#include "support/glow.h"
#include "support/program.h"
#include "support/test.h"

#include <jansson.h>
#include <unistd.h>

#define SCENE "<b>&\"lamp\".json"
#define SMALL "--size", "48x32"

static int write_scene(void **state)
{
    (void)state;
    scratch_text("lamp.mtl", "newmtl glow\nKd 0 0 0\nPm 1\nKe 8 0.5 0.125\n");
    scratch_text("lamp.obj", "mtllib lamp.mtl\nusemtl glow\nv -1 -0.7 0\nv 1 -1 0\nv 0.2 1 0\nf 1 2 3\n");
    scratch_text("plate.obj", "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n");
    scratch_text(SCENE, "{\"version\": 1, \"models\": {\"m\": \"lamp.obj\"}, \"instances\": [{\"model\": \"m\"}],"
                        "\"environment\": {\"intensity\": 0}, \"camera\": {\"eye\": [0, 0, 5], \"target\": [0, 0, 0]},"
                        "\"effects\": {\"exposure\": -1, \"bloom\": 0.2}}");
    return chdir(scratch_path("."));
}

static vec3 linear_pixel(const char *path, uint32_t x, uint32_t y)
{
    myr_error error;
    hdr_image image;
    assert_ok(hdr_read(path, &image, &error));
    vec3 pixel = image.pixels[y * image.width + x];
    free(image.pixels);
    return pixel;
}

static void options_override_the_scene_in_a_linear_picture(void **state)
{
    (void)state;
    RUN(0, "render", SCENE, "-o", "scene.exr", SMALL);
    assert_true(linear_pixel("scene.exr", 2, 2).x > 0);
    RUN(0, "render", SCENE, "-o", "plain.EXR", SMALL, "--bloom", "0");
    vec3 middle = linear_pixel("plain.EXR", 24, 18);
    assert_true(middle.x == 4 && middle.y == 0.25F && middle.z == 0.0625F && linear_pixel("plain.EXR", 2, 2).x == 0);
    RUN(0, "render", SCENE, "-o", "bare.exr", SMALL, "--tonemap", "none");
    assert_true(linear_pixel("bare.exr", 24, 18).x == 8);
    assert_contains(RUN(2, "render", SCENE, "-o", "a.png", "--focus", "near").err, "auto or a number");
    assert_contains(RUN(2, "render", SCENE, "-o", "a.png", "--sky", "7:75").err, "17:30");
    assert_contains(RUN(1, "render", SCENE, "-o", "a.png", "--lut", "lamp.obj").err, "lamp.obj");
    assert_contains(RUN(1, "render", "lamp.obj", "-o", "a.png", "--animation", "walk").err, "walk");
    assert_contains(RUN(1, "render", SCENE, "--explain", "lamp.obj").err, "needs a folder");
    assert_false(exists("a.png"));
}

static double error_between(const char *path, const char *other_path)
{
    myr_error error;
    myr_image image, other;
    assert_ok(myr_image_read(path, &image, &error) && myr_image_read(other_path, &other, &error));
    double difference = picture_error(&image, &other);
    myr_image_free(&image);
    myr_image_free(&other);
    return difference;
}

#define TURNING SCENE, SMALL, "--no-effects", "--turntable", "9", "--frames"

static void a_sequence_is_temporal_and_clean_from_its_first_frame(void **state)
{
    (void)state;
    RUN(0, "render", TURNING, "20-27", "-o", "turn##.png", "--stats", "turn.json");
    RUN(0, "render", TURNING, "20,27", "-o", "exact##.png", "--samples", "64");
    RUN(0, "render", TURNING, "20,27", "-o", "rough##.png", "--samples", "1");
    assert_true(error_between("turn20.png", "exact20.png") < 0.5 * error_between("rough20.png", "exact20.png"));
    assert_true(error_between("turn27.png", "exact27.png") < 0.5 * error_between("rough27.png", "exact27.png"));
    RUN(0, "render", SCENE, SMALL, "--no-effects", "--turntable", "1", "--fps", "8", "--frames", "7-8", "-o",
        "jump##.png");
    RUN(0, "render", TURNING, "0", "-o", "start##.png");
    assert_true(error_between("jump08.png", "start00.png") < 0.5);
    json_t *stats = json_load_file("turn.json", 0, NULL), *frames = json_object_get(stats, "frames");
    assert_int_equal(json_array_size(frames), 8);
    for (size_t i = 0; i < 8; i++) {
        int samples, allocations, pipelines;
        assert_int_equal(json_unpack(json_array_get(frames, i), "{si si si}", "samples", &samples, "allocations",
                                     &allocations, "pipelines", &pipelines),
                         0);
        assert_true(samples == 1 && (i == 0 || (allocations == 0 && pipelines == 0))); // the first is the first shown
    }
    json_decref(stats);
}

static void a_lone_frame_shows_its_motion(void **state)
{
    (void)state;
    RUN(0, "render", TURNING, "2-3", "-o", "both##.png", "--show", "motion", "--fps", "3");
    RUN(0, "render", TURNING, "3", "-o", "lone.png", "--show", "motion", "--fps", "3");
    RUN(0, "render", TURNING, "0", "-o", "rest.png", "--show", "motion", "--fps", "3");
    assert_true(error_between("lone.png", "both03.png") == 0 && error_between("lone.png", "rest.png") > 0.2);
}

static void a_map_lights_alone(void **state)
{
    (void)state;
    scratch_text("black.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n\1\1\1\1\1\1\1\1");
    scratch_text("lit.json", "{\"version\": 1, \"models\": {\"m\": \"plate.obj\"}, \"instances\": [{\"model\": \"m\"}],"
                             "\"lamps\": [{\"position\": [0, 0, 2]}, {\"model\": \"m\", \"position\": [0, 0, 1]}]}");
    RUN(0, "render", "lit.json", "-o", "lit.exr", SMALL);
    RUN(0, "render", "lit.json", "-o", "dark.exr", SMALL, "--env", "black.hdr");
    assert_true(linear_pixel("lit.exr", 24, 16).x > 0.1 && linear_pixel("dark.exr", 24, 16).x == 0);
}

static void a_model_stands_under_the_sky_at_any_coordinates(void **state)
{
    (void)state;
    scratch_text("far.obj", "v -1 3999999 0\nv 1 3999999 0\nv 1 4000001 0\nv -1 4000001 0\nf 1 2 3 4\n");
    RUN(0, "render", "plate.obj", "-o", "near.png", SMALL, "--sky", "12", "--show", "sky");
    RUN(0, "render", "far.obj", "-o", "far.png", SMALL, "--sky", "12", "--show", "sky");
    assert_true(error_between("near.png", "far.png") < 0.5);
    RUN(0, "render", "far.obj", "-o", "far.exr", SMALL, "--sky", "12", "--show", "sky");
    vec3 top = linear_pixel("far.exr", 24, 0);
    assert_true(top.z > 0.3 && top.z > 1.3 * top.x);
}

// A white plate before a light backdrop: no channel may be darker at its edge than on both sides.
static void colour_fringes_leave_no_dark_outline_on_the_backdrop(void **state)
{
    (void)state;
    scratch_text("white.mtl", "newmtl glow\nKd 0 0 0\nPm 1\nKe 1 1 1\n");
    scratch_text("white.obj", "mtllib white.mtl\nusemtl glow\nv -1 -9 0\nv 1 -9 0\nv 1 9 0\nv -1 9 0\nf 1 2 3 4\n");
    RUN(0, "render", "white.obj", "-o", "plain.exr", SMALL, "--eye", "0,0,4");
    RUN(0, "render", "white.obj", "-o", "fringed.exr", SMALL, "--eye", "0,0,4", "--chromatic-aberration", "0.1");
    vec3 backdrop = linear_pixel("plain.exr", 0, 16);
    for (uint32_t x = 0; x < 24; x++) {
        vec3 pixel = linear_pixel("fringed.exr", x, 16);
        assert_true(pixel.x > 0.9 * backdrop.x && pixel.y > 0.9 * backdrop.y && pixel.z > 0.9 * backdrop.z);
    }
}

static void the_anatomy_page_stands_alone_and_agrees_with_the_statistics(void **state)
{
    (void)state;
    RUN(0, "render", SCENE, SMALL, "--explain", "page", "--stats", "page.json");
    static char page[1 << 20];
    read_text("page/index.html", page, sizeof page);
    assert_contains(page, "<h1>&#60;b&#62;&#38;&#34;lamp&#34;.json</h1>");
    assert_contains(page, "<figcaption>bloom</figcaption>");
    assert_contains(page, "</html>");
    assert_true(!strstr(page, "<figcaption>focus") && !strstr(page, "://") && !strstr(page, "<script"));
    json_t *stats = json_load_file("page.json", 0, NULL), *passes = json_object_get(stats, "passes");
    assert_true(json_array_size(passes) > 5);
    for (size_t i = 0; i < json_array_size(passes); i++) {
        const char *name;
        double time;
        int runs;
        char row[128];
        assert_int_equal(
            json_unpack(json_array_get(passes, i), "{ss sF si}", "name", &name, "ms", &time, "runs", &runs), 0);
        snprintf(row, sizeof row, "<td>%s<td", name);
        assert_contains(page, row);
        snprintf(row, sizeof row, "<td>%.*f&nbsp;ms<td>%d<td>", time < 10 ? 3 : 1, time - 1e-9, runs);
        if (!strstr(page, row)) // a time halfway between two may be rounded either way
            snprintf(row, sizeof row, "<td>%.*f&nbsp;ms<td>%d<td>", time < 10 ? 3 : 1, time + 1e-9, runs);
        assert_contains(page, row);
    }
    json_decref(stats);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_override_the_scene_in_a_linear_picture),
        cmocka_unit_test(a_sequence_is_temporal_and_clean_from_its_first_frame),
        cmocka_unit_test(a_lone_frame_shows_its_motion),
        cmocka_unit_test(a_map_lights_alone),
        cmocka_unit_test(a_model_stands_under_the_sky_at_any_coordinates),
        cmocka_unit_test(colour_fringes_leave_no_dark_outline_on_the_backdrop),
        cmocka_unit_test(the_anatomy_page_stands_alone_and_agrees_with_the_statistics),
    };
    return cmocka_run_group_tests(tests, write_scene, NULL);
}
