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
    RUN(0, "render", SCENE, SMALL, "--no-effects", "--turntable", "1", "--fps", "9", "--frames", "8-9", "-o",
        "jump##.png");
    RUN(0, "render", TURNING, "0", "-o", "start##.png");
    assert_true(error_between("jump09.png", "start00.png") < 0.5);
    json_t *stats = json_load_file("turn.json", 0, NULL), *frames = json_object_get(stats, "frames");
    assert_int_equal(json_array_size(frames), 8);
    for (size_t i = 0; i < 8; i++) {
        int samples, allocations, pipelines;
        assert_int_equal(json_unpack(json_array_get(frames, i), "{si si si}", "samples", &samples, "allocations",
                                     &allocations, "pipelines", &pipelines),
                         0);
        assert_true(samples == 1 && allocations == 0 && pipelines == 0);
    }
    json_decref(stats);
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
        snprintf(row, sizeof row, "<td>%.*f&nbsp;ms<td>%d<td>", time < 10 ? 3 : 1, time, runs);
        assert_contains(page, row);
    }
    json_decref(stats);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_override_the_scene_in_a_linear_picture),
        cmocka_unit_test(a_sequence_is_temporal_and_clean_from_its_first_frame),
        cmocka_unit_test(the_anatomy_page_stands_alone_and_agrees_with_the_statistics),
    };
    return cmocka_run_group_tests(tests, write_scene, NULL);
}
