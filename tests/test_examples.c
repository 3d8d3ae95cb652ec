// The programs in examples/, run as their comments say.
#include "support/program.h"
#include "support/stage.h"
#include "support/test.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define EXAMPLE(code, name, ...) run_program(code, (const char *const[]){MYRIAD_EXAMPLES "/" name, __VA_ARGS__, NULL})

enum { WIDTH = 960, HEIGHT = 540 };

// Pixels that are clearly more red than blue, as nothing of the studio is.
typedef struct warm_area {
    double share, x, y; // of the picture, and its middle in pixels
    bool touches_edge;
} warm_area;

static myr_image read_picture(const char *path)
{
    myr_error error;
    myr_image picture;
    assert_ok(myr_image_read(path, &picture, &error));
    assert_true(picture.width == WIDTH && picture.height == HEIGHT);
    return picture;
}

static bool is_warm(const myr_image *picture, uint32_t x, uint32_t y)
{
    return pixel_at(picture, x, y)[0] > pixel_at(picture, x, y)[2] + 50;
}

static warm_area find_warm_area(const myr_image *picture)
{
    double count = 0;
    warm_area area = {0};
    for (uint32_t y = 0; y < HEIGHT; y++)
        for (uint32_t x = 0; x < WIDTH; x++)
            if (is_warm(picture, x, y)) {
                count++;
                area.x += x + 0.5;
                area.y += y + 0.5;
                area.touches_edge |= x == 0 || y == 0 || x == WIDTH - 1 || y == HEIGHT - 1;
            }
    return (warm_area){count / (WIDTH * HEIGHT), area.x / count, area.y / count, area.touches_edge};
}

// The camera sees 4 units from top to bottom where the square is.
static void a_host_gets_the_picture_that_the_shortest_program_does(void **state)
{
    (void)state;
    scratch_text("red.obj", "v 0 0 0 1 0 0\nv 1 0 0 1 0 0\nv 1 1 0 1 0 0\nv 0 1 0 1 0 0\nf 1 2 3 4\n");
    scratch_text("red.json", "{\"version\": 1, \"models\": {\"m\": \"red.obj\"}, \"instances\": [{\"model\": \"m\"}],"
                             "\"camera\": {\"eye\": [0, 0, 2], \"target\": [0, 0, 0], \"fov\": 90},"
                             "\"environment\": {\"zenith\": [1, 1, 1], \"horizon\": [1, 1, 1], \"ground\": [1, 1, 1]},"
                             "\"effects\": {\"tonemap\": \"none\", \"exposure\": -1}}");
    EXAMPLE(0, "picture", "red.json", "plain.png");
    myr_image plain = read_picture("plain.png");
    warm_area square = find_warm_area(&plain);
    assert_double_equal(square.share, 135.0 * 135 / (WIDTH * HEIGHT), 0.001);
    assert_double_equal(square.x, WIDTH / 2.0 + 67.5, 1);
    assert_double_equal(square.y, HEIGHT / 2.0 - 67.5, 1);
    assert_double_equal(linear_at(&plain, 10, 10, 1), 0.5, 0.01);

    // The host's instance is its own, so the loader is told of the driver and the layer, which reports on stdout.
    setenv("VK_ADD_DRIVER_FILES", MYRIAD_CPU_MANIFEST, 1);
    setenv("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation", 1);
    setenv("VK_KHRONOS_VALIDATION_VALIDATE_SYNC", "true", 1);
    assert_string_equal(EXAMPLE(0, "vulkan_host", "red.json", "hosted.png").out, "");
    unsetenv("VK_INSTANCE_LAYERS");
    myr_image hosted = read_picture("hosted.png");
    assert_int_equal(differing_pixels(&plain, &hosted, 0), 0);
    myr_image_free(&hosted);
    myr_image_free(&plain);

    assert_contains(EXAMPLE(1, "picture", "absent.ply", "none.png").err, "absent.ply");
    assert_false(exists("none.png"));
}

static void the_shell_is_striped_and_in_full_view(void **state)
{
    (void)state;
    EXAMPLE(0, "mesh", "shell.png");
    myr_image picture = read_picture("shell.png");
    warm_area stripes = find_warm_area(&picture);
    assert_true(stripes.share > 0.03 && stripes.share < 0.2 && !stripes.touches_edge);
    assert_double_equal(stripes.x, WIDTH / 2.0, WIDTH / 8.0);
    int crossed = 0;
    for (uint32_t y = 1; y < HEIGHT; y++)
        crossed += is_warm(&picture, WIDTH / 2, y) && !is_warm(&picture, WIDTH / 2, y - 1);
    assert_int_in_range(crossed, 4, 20);
    myr_image_free(&picture);
}

static void the_block_is_where_each_frame_puts_it(void **state)
{
    (void)state;
    const dvec3 eye = {0, 42, 66}, forward = dvec3_scale((dvec3){0, -42, -64}, 1 / hypot(42, 64));
    const dvec3 up = {0, -forward.z, forward.y};
    const double focal_length = HEIGHT / 2.0 / tan(14 * M_PI / 180);
    EXAMPLE(0, "instances", "2");
    for (int frame = 0; frame < 2; frame++) {
        myr_image picture = read_picture(frame ? "ripple001.png" : "ripple000.png");
        warm_area block = find_warm_area(&picture);
        dvec3 centre = dvec3_sub((dvec3){frame ? -10 : 10, 10, 0}, eye);
        double scale = focal_length / dvec3_dot(centre, forward);
        assert_double_equal(block.x, WIDTH / 2.0 + scale * centre.x, 5);
        assert_double_equal(block.y, HEIGHT / 2.0 - scale * dvec3_dot(centre, up), 5);
        // A cube's outline has from one to the root of three times the area of a face.
        double faces = block.share * WIDTH * HEIGHT / pow(4 * scale, 2);
        assert_true(faces > 1 && faces < 1.8);
        myr_image_free(&picture);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_host_gets_the_picture_that_the_shortest_program_does),
        cmocka_unit_test(the_shell_is_striped_and_in_full_view),
        cmocka_unit_test(the_block_is_where_each_frame_puts_it),
    };
    return chdir(scratch_path("")) || cmocka_run_group_tests(tests, NULL, NULL);
}
