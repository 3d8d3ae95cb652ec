// Points and lines, against their distances from each pixel.
#include "myriad/light.h"
#include "support/device.h"
#include "support/gltf_writer.h"
#include "support/stage.h"
#include "support/test.h"

#include <stdio.h>

enum { WIDTH = 200, HEIGHT = 150, POINTS = 0, LINES = 1 };

// Mesh 0 is red at even vertices and green at odd ones. With a floor, mesh 1 is a blue square in the plane z = 0.
static stage open_primitives(myr_device *device, int mode, const vec3 *positions, size_t count, bool with_floor)
{
    myr_error error;
    vec3 *colors;
    assert_ok(ALLOCATE(colors, count, &error));
    for (size_t i = 0; i < count; i++)
        colors[i] = i % 2 ? (vec3){0, 1, 0} : (vec3){1, 0, 0};
    gltf_writer writer = {0};
    writer_floats(&writer, &positions->x, 3 * count, 3);
    writer_floats(&writer, &colors->x, 3 * count, 3);
    WRITER_FLOATS(&writer, 3, -2, -2, 0, 2, -2, 0, -2, 2, 0, 2, 2, 0);
    char json[128];
    snprintf(json, sizeof json, "'primitives': [{'attributes': {'POSITION': 0, 'COLOR_0': 1}, 'mode': %d}]", mode);
    writer_append(&writer, "meshes", json);
    writer_append(&writer, "meshes", "'primitives': [{'attributes': {'POSITION': 2}, 'mode': 5, 'material': 0}]");
    writer_set(&writer, "'materials': [{'pbrMetallicRoughness': {'baseColorFactor': [0, 0, 1, 1]}}], 'nodes': "
                        "[{'mesh': 0}, {'mesh': 1}]");
    writer_set(&writer, with_floor ? "'scenes': [{'nodes': [0, 1]}]" : "'scenes': [{'nodes': [0]}]");
    free(colors);
    stage set = stage_open(device, writer_save(&writer), WIDTH, HEIGHT, 0);
    set.frame.show = "albedo";
    set.frame.lod_error = 0;
    return set;
}

// For an eye at the origin that looks along -Z with a field of view of 90 degrees.
static dvec3 ray_of(uint32_t x, uint32_t y)
{
    return (dvec3){(x + 0.5 - WIDTH / 2.0) / (HEIGHT / 2.0), (HEIGHT / 2.0 - y - 0.5) / (HEIGHT / 2.0), -1};
}

// Each line has one end behind the eye or outside the picture.
static void a_line_is_a_pixel_wide_and_takes_its_colour_in_perspective(void **state)
{
    const vec3 lines[][2] = {
        {{0.3F, 0.2F, -2}, {-0.5F, -0.1F, 1}}, {{-0.2F, -40, -3}, {0.1F, 0.5F, -1}}, {{-1, 0.3F, -2}, {900, 50, -6}}};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        stage set = open_primitives(*state, LINES, lines[i], 2, false);
        stage_look(&set, (dvec3){0}, (dvec3){0, 0, -1}, 90);
        stage_draw(&set);
        dvec3 from = dvec3_from(lines[i][0]), along = dvec3_sub(dvec3_from(lines[i][1]), from),
              normal = dvec3_cross(from, along);
        dvec3 tangent = {normal.y, -normal.x, 0};
        uint32_t drawn = 0;
        for (uint32_t y = 0; y < HEIGHT; y++)
            for (uint32_t x = 0; x < WIDTH; x++) {
                dvec3 ray = ray_of(x, y), across = {tangent.x, tangent.y, dvec3_dot(tangent, ray)};
                double pixels_off = fabs(dvec3_dot(normal, ray)) / hypot(normal.x, normal.y) * HEIGHT / 2;
                double share = -dvec3_dot(across, from) / dvec3_dot(across, along);
                bool covered = pixel_at(&set.picture, x, y)[3],
                     between = share >= 0 && share <= 1 && from.z + share * along.z < 0;
                assert_true(covered ? pixels_off < 0.52 : pixels_off > 0.48 || !between);
                drawn += covered ? between ? 1 : 1000 : 0;
                if (covered && between)
                    assert_double_equal(linear_at(&set.picture, x, y, 1), share, 0.01);
            }
        assert_true(drawn % 1000 > 50 && drawn / 1000 <= 2);
        stage_close(&set);
    }
}

static void lone_points_are_small_discs_even_at_the_edge_of_the_picture(void **state)
{
    const vec3 points[] = {{0.31F, 0.2F, -2}, {-1.339F, 0.1F, -1}, {0, 0, 1}};
    stage set = open_primitives(*state, POINTS, points, COUNT_OF(points), false);
    stage_look(&set, (dvec3){0}, (dvec3){0, 0, -1}, 90);
    stage_draw(&set);
    for (uint32_t y = 0; y < HEIGHT; y++)
        for (uint32_t x = 0; x < WIDTH; x++) {
            int nearest = x < WIDTH / 4;
            dvec3 seen = dvec3_scale(dvec3_from(points[nearest]), -1 / points[nearest].z);
            double pixels_off = dvec3_length(dvec3_sub(seen, ray_of(x, y))) * HEIGHT / 2;
            if (fabs(pixels_off - 1.5) > 0.02)
                assert_int_equal(pixel_at(&set.picture, x, y)[nearest], pixels_off < 1.5 ? 255 : 0);
        }
    assert_true(covered_pixels(&set.picture) > 6);
    stage_close(&set);
}

static void lines_and_points_win_against_the_face_that_they_lie_in(void **state)
{
    vec3 ends[16];
    for (int i = 0; i < 16; i++)
        ends[i] = (vec3){cosf((float)i * 2.4F), sinf((float)i * 2.4F), 0};
    for (int mode = POINTS; mode <= LINES; mode++) {
        stage alone = open_primitives(*state, mode, ends, mode == LINES ? 16 : 3, false);
        stage floored = open_primitives(*state, mode, ends, mode == LINES ? 16 : 3, true);
        for (int orthographic = 0; orthographic < 2; orthographic++) {
            stage_look(&alone, (dvec3){0.5, -3, 2.2}, (dvec3){0}, 40);
            alone.frame.camera.ortho_height = 3 * orthographic;
            floored.frame = alone.frame;
            stage_draw(&alone);
            stage_draw(&floored);
            assert_true(covered_pixels(&alone.picture) > 15);
            for (size_t i = 0; i < WIDTH * HEIGHT; i++)
                assert_true(!alone.picture.pixels[4 * i + 3] || floored.picture.pixels[4 * i + 2] == 0);
        }
        stage_close(&alone);
        stage_close(&floored);
    }
}

static void a_sheet_of_points_is_closed_and_casts_a_shadow(void **state)
{
    enum { ACROSS = 80 };
    myr_error error;
    static vec3 points[ACROSS * ACROSS];
    for (int row = 0; row < ACROSS; row++)
        for (int column = 0; column < ACROSS; column++)
            points[row * ACROSS + column] = (vec3){(float)column / ACROSS - 1, (float)row / ACROSS - 0.5F, 1};
    stage set = open_primitives(*state, POINTS, points, COUNT_OF(points), true);
    set.frame.camera = (myr_camera){.eye = {0, 0, 5}, .up = {0, 1, 0}, .ortho_height = HEIGHT / 100.0};
    stage_draw(&set);
    for (uint32_t y = 30; y < 120; y++)
        for (uint32_t x = 5; x < 95; x++)
            assert_int_equal(pixel_at(&set.picture, x, y)[2], 0);

    assert_ok(myr_scene_set_sun(set.scene, &(myr_sun){{-1, 0, 1}, {1, 1, 1}, 1, MYR_MAX_CASCADES}, &error));
    set.frame.show = "shadow";
    stage_draw(&set);
    for (uint32_t y = 0; y < HEIGHT; y++)
        for (uint32_t x = 106; x < 194; x++)
            if (y < 20 || (y >= 30 && y < 120))
                assert_int_equal(pixel_at(&set.picture, x, y)[0], y < 20 ? 255 : 0);
    stage_close(&set);
}

// One invocation draws many of these, and the picture is wider than a tile.
static void long_lines_are_whole(void **state)
{
    enum { COUNT = 128, LONG = 8000 };
    vec3 ends[2 * COUNT];
    for (int line = 0; line < COUNT; line++)
        for (int end = 0; end < 2; end++)
            ends[2 * line + end] = (vec3){end ? LONG : -LONG, (float)line - COUNT / 2.0F + 0.5F, 0};
    stage set = open_primitives(*state, LINES, ends, COUNT_OF(ends), false);
    set.frame.width = LONG;
    set.frame.height = COUNT;
    set.frame.camera = (myr_camera){.eye = {0, 0, 5}, .up = {0, 1, 0}, .ortho_height = COUNT};
    stage_draw(&set);
    assert_int_equal(covered_pixels(&set.picture), LONG * COUNT);
    stage_close(&set);
}

// The points are spread evenly over a ball of radius 1 about (0, 0, -2).
static void a_cloud_with_no_normals_or_colours_is_lit_as_its_surface(void **state)
{
    enum { COUNT = 30000 };
    const char *path = scratch_path("ball.ply");
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fprintf(file,
            "ply\nformat ascii 1.0\nelement vertex %d\nproperty float x\nproperty float y\nproperty float z\n"
            "end_header\n",
            COUNT);
    for (int i = 0; i < COUNT; i++) {
        double y = (2 * i + 1.0) / COUNT - 1, ring = sqrt(1 - y * y), angle = i * M_PI * (3 - sqrt(5));
        fprintf(file, "%f %f %f\n", ring * cos(angle), y, ring * sin(angle) - 2);
    }
    fclose(file);
    stage set = stage_open(*state, path, WIDTH, HEIGHT, 0);
    stage_look(&set, (dvec3){0}, (dvec3){0, 0, -1}, 90);
    stage_draw(&set);
    double total = 0, pixels = 0;
    for (uint32_t i = 0; i < WIDTH * HEIGHT; i++) {
        dvec3 ray = dvec3_normalize(ray_of(i % WIDTH, i / WIDTH));
        double inside = 4 * ray.z * ray.z - 3;
        if (inside < 0.1)
            continue;
        dvec3 normal = dvec3_add(dvec3_scale(ray, -2 * ray.z - sqrt(inside)), (dvec3){0, 0, 2});
        const uint8_t *shown = pixel_at(&set.picture, i % WIDTH, i / WIDTH);
        dvec3 found = dvec3_normalize((dvec3){shown[0] - 127.5, shown[1] - 127.5, shown[2] - 127.5});
        total += acos(fmin(dvec3_dot(found, normal), 1));
        pixels++;
    }
    assert_true(pixels > 4000 && total / pixels < 6 * RADIANS_PER_DEGREE);
    stage_close(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_is_a_pixel_wide_and_takes_its_colour_in_perspective),
        cmocka_unit_test(lone_points_are_small_discs_even_at_the_edge_of_the_picture),
        cmocka_unit_test(lines_and_points_win_against_the_face_that_they_lie_in),
        cmocka_unit_test(a_sheet_of_points_is_closed_and_casts_a_shadow),
        cmocka_unit_test(long_lines_are_whole),
        cmocka_unit_test(a_cloud_with_no_normals_or_colours_is_lit_as_its_surface),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
