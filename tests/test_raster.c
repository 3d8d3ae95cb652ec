// With no error allowed, the GPU must draw what a plain CPU renderer does.
#include "gpu/backend.h"
#include "support/device.h"
#include "support/reference_raster.h"
#include "support/shapes.h"
#include "support/stage.h"
#include "support/test.h"

#include <string.h>

enum { WIDTH = 211, HEIGHT = 157, PIXELS = WIDTH * HEIGHT };

static void paint(mesh *shape)
{
    myr_error error;
    assert_ok(ALLOCATE(shape->colors, shape->vertex_count, &error));
    for (uint32_t vertex = 0; vertex < shape->vertex_count; vertex++) {
        vec3 at = shape->positions[vertex];
        shape->colors[vertex] = (uint32_t)(128 + 100 * sinf(3 * at.x)) | (uint32_t)(128 + 100 * sinf(4 * at.y)) << 8 |
                                (uint32_t)(128 + 100 * cosf(5 * at.z)) << 16 | 0xffU << 24;
    }
}

static dvec3 expected_value(const reference_pixel *pixel, const char *view, const stage *set)
{
    if (strcmp(view, "albedo") == 0)
        return (dvec3){linear_to_srgb((float)pixel->color.x), linear_to_srgb((float)pixel->color.y),
                       linear_to_srgb((float)pixel->color.z)};
    if (strcmp(view, "normal") == 0)
        return dvec3_add(dvec3_scale(pixel->normal, pixel->back_face ? -0.5 : 0.5), (dvec3){0.5, 0.5, 0.5});
    const myr_camera *camera = &set->frame.camera;
    myr_info info = myr_scene_info(set->scene);
    dvec3 forward = dvec3_normalize(dvec3_sub(dvec3_load(camera->target), dvec3_load(camera->eye)));
    double nearest = INFINITY, farthest = -INFINITY;
    for (int corner = 0; corner < 8; corner++) {
        dvec3 point = {(corner & 1 ? info.bounds_max : info.bounds_min)[0],
                       (corner & 2 ? info.bounds_max : info.bounds_min)[1],
                       (corner & 4 ? info.bounds_max : info.bounds_min)[2]};
        double depth = dvec3_dot(forward, dvec3_sub(point, dvec3_load(camera->eye)));
        nearest = MIN(nearest, MAX(depth, 0));
        farthest = MAX(farthest, depth);
    }
    double grey = (farthest - pixel->depth) / (farthest - nearest);
    return (dvec3){grey, grey, grey};
}

// Vertices snap to 1/256 pixel, so a sample that close to an outline may fall on its other side.
static void compare_view(stage *set, const reference_picture *reference, const char *view)
{
    set->frame.show = view;
    stage_draw(set);
    size_t hit = 0, wrong_coverage = 0, wrong_value = 0;
    for (size_t i = 0; i < PIXELS; i++) {
        const uint8_t *drawn = set->picture.pixels + 4 * i;
        bool expected = isfinite(reference->pixels[i].depth);
        hit += expected;
        wrong_coverage += expected != (drawn[3] == 255);
        if (expected && drawn[3] == 255) {
            dvec3 value = dvec3_scale(expected_value(&reference->pixels[i], view, set), 255);
            wrong_value += dvec3_length(dvec3_sub(value, (dvec3){drawn[0], drawn[1], drawn[2]})) > 3;
        }
    }
    if (hit < PIXELS / 20 || wrong_coverage > 8 || wrong_value > hit / 400)
        fail_msg("%s: of %zu pixels, %zu have the wrong coverage and %zu the wrong value", view, hit, wrong_coverage,
                 wrong_value);
}

static void compare_all_views(stage *set, const reference_picture *reference)
{
    set->frame.lod_error = 0;
    for (myr_raster raster = MYR_RASTER_AUTO; raster <= MYR_RASTER_HARDWARE; raster++) {
        set->frame.raster = raster;
        compare_view(set, reference, "normal");
        compare_view(set, reference, "albedo");
        compare_view(set, reference, "depth");
    }
}

static myr_transform random_placement(uint32_t *seed, dvec3 center, bool mirrored)
{
    double turn[4], size = 0.3 + 0.5 * random_unit(seed), half_angle = M_PI * random_unit(seed);
    dvec3_store(turn, dvec3_scale(random_direction(seed), sin(half_angle)));
    turn[3] = cos(half_angle);
    return transform_compose(dvec3_add(center, dvec3_scale(random_direction(seed), 1.3)), turn,
                             (dvec3){mirrored ? -size : size, size * (0.5 + random_unit(seed)), size});
}

// Triangles from far under a pixel to most of the picture, mirrored and stretched, one- and two-sided.
static void check_random_scene(myr_device *device, uint32_t seed, dvec3 center, double ortho_height)
{
    mesh shapes[] = {shape_sphere(48, 0.08F), shape_sphere(2, 0), shape_terrain(12, seed), shape_faceted(6)};
    stage set = stage_open(device, NULL, WIDTH, HEIGHT, 0);
    stage_look(&set, dvec3_add(center, dvec3_scale(random_direction(&seed), 3.5)), center, 55);
    set.frame.camera.ortho_height = ortho_height;
    reference_picture reference = reference_begin(WIDTH, HEIGHT, set.frame.camera);
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        paint(&shapes[i]);
        bool double_sided = (i + seed) % 2;
        myr_model added = stage_add_mesh(&set, &shapes[i], double_sided);
        for (int mirrored = 0; mirrored < 2; mirrored++) {
            myr_transform transform = random_placement(&seed, center, mirrored);
            stage_place(&set, added, transform);
            reference_draw(&reference, &shapes[i], &transform, double_sided);
        }
        mesh_free(&shapes[i]);
    }
    compare_all_views(&set, &reference);
    free(reference.pixels);
    stage_close(&set);
}

static void random_scenes_match(void **state)
{
    for (uint32_t seed = 1; seed <= 3; seed++)
        check_random_scene(*state, seed, (dvec3){0}, 0);
}

static void an_orthographic_view_matches(void **state)
{
    check_random_scene(*state, 4, (dvec3){0}, 4);
}

static void a_scene_at_survey_coordinates_matches(void **state)
{
    check_random_scene(*state, 5, (dvec3){512345.678, 301.5, 6712345.678}, 0);
}

static void triangles_that_cross_the_near_plane_match(void **state)
{
    mesh room = shape_sphere(3, 0.1F);
    paint(&room);
    stage set = stage_open(*state, NULL, WIDTH, HEIGHT, 0);
    stage_place(&set, stage_add_mesh(&set, &room, true), IDENTITY_TRANSFORM);
    for (int cut = 0; cut < 2; cut++) {
        stage_look(&set, (dvec3){0.1, -0.7, 0.3}, (dvec3){0.5, -0.6, -1}, 110);
        set.frame.camera.near = cut * 0.35;
        reference_picture reference = reference_begin(WIDTH, HEIGHT, set.frame.camera);
        reference_draw(&reference, &room, &IDENTITY_TRANSFORM, true);
        compare_all_views(&set, &reference);
        assert_int_equal(covered_pixels(&set.picture) < PIXELS, cut);
        free(reference.pixels);
    }
    mesh_free(&room);
    stage_close(&set);
}

// The shapes are sunk into a floor of two triangles, up to a million times as wide as the eye is high.
static void a_vast_floor_matches(void **state)
{
    mesh ball = shape_sphere(16, 0.05F);
    for (int power = 3; power <= 6; power++) {
        float side = powf(10, (float)power);
        const mesh floor = {.vertex_count = 4,
                            .triangle_count = 2,
                            .positions =
                                (vec3[]){{-side, 0, side}, {side, 0, side}, {side, 0, -side}, {-side, 0, -side}},
                            .normals = (vec3[]){{0, 1, 0}, {0, 1, 0}, {0, 1, 0}, {0, 1, 0}},
                            .indices = (uint32_t[]){0, 1, 2, 0, 2, 3}};
        stage set = stage_open(*state, NULL, WIDTH, HEIGHT, 0);
        stage_look(&set, (dvec3){1.3, 1.5, 3.5}, (dvec3){0, 0.4, 0}, 50);
        set.frame.lod_error = 0;
        reference_picture reference = reference_begin(WIDTH, HEIGHT, set.frame.camera);
        for (int i = 0; i < 2; i++) {
            stage_place(&set, stage_add_mesh(&set, i ? &floor : &ball, false), IDENTITY_TRANSFORM);
            reference_draw(&reference, i ? &floor : &ball, &IDENTITY_TRANSFORM, false);
        }
        compare_view(&set, &reference, "normal");
        free(reference.pixels);
        stage_close(&set);
    }
    mesh_free(&ball);
}

// The scene's origin cannot be near both, and the far one pushes the near plane out.
static void a_model_matches_when_another_is_a_continent_away(void **state)
{
    mesh ball = shape_sphere(16, 0.1F);
    const dvec3 site = {512345.678, 301.5, 6712345.678};
    myr_transform at_site = moved_and_scaled(site, 1);
    stage set = stage_open(*state, NULL, WIDTH, HEIGHT, 0);
    myr_model added = stage_add_mesh(&set, &ball, false);
    stage_place(&set, added, at_site);
    stage_place(&set, added, IDENTITY_TRANSFORM);
    stage_look(&set, dvec3_add(site, (dvec3){0.5, 1, 4}), site, 45);
    set.frame.lod_error = 0;
    reference_picture reference = reference_begin(WIDTH, HEIGHT, set.frame.camera);
    reference_draw(&reference, &ball, &at_site, false);
    compare_view(&set, &reference, "normal");
    free(reference.pixels);
    mesh_free(&ball);
    stage_close(&set);
}

// Beside the wall, one picture has triangles for every tier of the compute rasteriser, large ones, and some behind
// the eye.
static void check_closed_room(myr_device *device, bool with_hardware)
{
    gpu_traits traits = device->traits;
    device->traits.weak_rasterizer = !with_hardware;
    mesh room = shape_sphere(20, 0);
    stage set = stage_open(device, NULL, 640, 400, 0);
    stage_place(&set, stage_add_mesh(&set, &room, true), IDENTITY_TRANSFORM);
    set.frame.lod_error = 0;
    set.frame.samples = 3;
    uint32_t seed = 11;
    uint64_t hardware = 0, all = 0;
    for (int round = 0; round < 12; round++) {
        dvec3 outward = random_direction(&seed);
        dvec3 along = dvec3_normalize(dvec3_cross(outward, random_direction(&seed)));
        stage_look(&set, dvec3_scale(outward, 0.99), dvec3_add(dvec3_scale(outward, 0.7), along), 40 + 5 * round);
        const myr_frame_stats *stats = stage_draw(&set);
        hardware += stats->hardware_triangles;
        all += stats->triangles;
        for (size_t i = 0; i < 640 * 400; i++)
            assert_int_equal(set.picture.pixels[4 * i + 3], 255);
    }
    assert_true((hardware > 0) == with_hardware && hardware < all);
    mesh_free(&room);
    stage_close(&set);
    device->traits = traits;
}

static void a_closed_room_has_no_crack_between_the_rasterisers(void **state)
{
    check_closed_room(*state, false);
    check_closed_room(*state, true);
}

static void antialiasing_measures_coverage(void **state)
{
    mesh ball = shape_sphere(32, 0);
    stage set = stage_open(*state, NULL, 64, 64, 0);
    stage_place(&set, stage_add_mesh(&set, &ball, false), IDENTITY_TRANSFORM);
    stage_look(&set, (dvec3){0, 0, 5}, (dvec3){0}, 0);
    set.frame.camera.ortho_height = 64 / 25.3;
    set.frame.lod_error = 0;
    set.frame.samples = 64;
    stage_draw(&set);
    for (uint32_t y = 0; y < 64; y++)
        for (uint32_t x = 0; x < 64; x++) {
            int inside = 0;
            for (int row = 0; row < 32; row++)
                for (int column = 0; column < 32; column++)
                    inside += hypot(x + (column + 0.5) / 32 - 32, y + (row + 0.5) / 32 - 32) < 25.3;
            assert_double_equal(pixel_at(&set.picture, x, y)[3] / 255.0, inside / 1024.0, 0.08);
        }
    mesh_free(&ball);
    stage_close(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_scenes_match),
        cmocka_unit_test(an_orthographic_view_matches),
        cmocka_unit_test(a_scene_at_survey_coordinates_matches),
        cmocka_unit_test(triangles_that_cross_the_near_plane_match),
        cmocka_unit_test(a_vast_floor_matches),
        cmocka_unit_test(a_model_matches_when_another_is_a_continent_away),
        cmocka_unit_test(a_closed_room_has_no_crack_between_the_rasterisers),
        cmocka_unit_test(antialiasing_measures_coverage),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
