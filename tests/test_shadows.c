// The sun's shadows, against where geometry says that they fall.
#include "light/cascades.h"
#include "myriad/light.h"
#include "support/device.h"
#include "support/shapes.h"
#include "support/stage.h"
#include "support/test.h"

enum { WIDTH = 320, HEIGHT = 240, BALLS = 4, FOV = 50 };

// They rest on the ground, each about three times as far and as large as the one before.
static const struct {
    dvec3 center;
    double radius;
} balls[BALLS] = {{{-1, 0.5, -6}, 0.5}, {{3, 1.5, -16}, 1.5}, {{-8, 4, -45}, 4}, {{20, 12, -120}, 12}};

static const myr_sun sun = {{-0.7, 0.5, -0.4}, {1, 1, 1}, 3, MYR_MAX_CASCADES};

static stage open_field(myr_device *device, myr_instance *first_ball)
{
    myr_error error;
    mesh ball = shape_sphere(32, 0);
    const mesh ground = {.vertex_count = 4,
                         .triangle_count = 2,
                         .positions = (vec3[]){{-200, 0, 10}, {200, 0, 10}, {200, 0, -200}, {-200, 0, -200}},
                         .normals = (vec3[]){{0, 1, 0}, {0, 1, 0}, {0, 1, 0}, {0, 1, 0}},
                         .indices = (uint32_t[]){0, 1, 2, 0, 2, 3}};
    const myr_mesh_desc chalk = {.color = {1, 1, 1}, .roughness = 1};
    stage set = stage_open(device, NULL, WIDTH, HEIGHT, 0);
    stage_place(&set, stage_add_surface(&set, &ground, chalk), IDENTITY_TRANSFORM);
    myr_model added = stage_add_surface(&set, &ball, chalk);
    for (int i = BALLS - 1; i >= 0; i--)
        *first_ball = stage_place(&set, added, moved_and_scaled(balls[i].center, balls[i].radius));
    mesh_free(&ball);
    assert_ok(myr_scene_set_sun(set.scene, &sun, &error));
    stage_look(&set, (dvec3){0, 2, 0}, (dvec3){0, 2, -1}, FOV);
    set.frame.show = "final";
    set.frame.tonemap = MYR_TONEMAP_NONE;
    set.frame.lod_error = 0.5F;
    return set;
}

// How far a ray passes from the nearest ball's surface; negative if it hits.
static double clearance(dvec3 origin, dvec3 direction)
{
    double least = INFINITY;
    for (int i = 0; i < BALLS; i++) {
        dvec3 offset = dvec3_sub(balls[i].center, origin);
        dvec3 closest = dvec3_scale(direction, MAX(dvec3_dot(offset, direction), 0));
        least = MIN(least, dvec3_length(dvec3_sub(offset, closest)) - balls[i].radius);
    }
    return least;
}

static void shadows_fall_where_geometry_puts_them_in_every_cascade(void **state)
{
    myr_error error;
    myr_instance unused;
    stage set = open_field(*state, &unused), plain = stage_share(*state, &set, 0);
    assert_int_equal(stage_draw(&set)->shadow_maps, MYR_MAX_CASCADES);
    myr_sun shadowless = sun;
    shadowless.cascades = 0;
    assert_ok(myr_scene_set_sun(set.scene, &shadowless, &error));
    assert_int_equal(stage_draw(&plain)->shadow_maps, 0);

    const double pixel_angle = 2 * tan(FOV * RADIANS_PER_DEGREE / 2) / HEIGHT;
    const dvec3 eye = {0, 2, 0}, to_sun = dvec3_normalize(dvec3_load(sun.direction));
    size_t lit = 0, dark = 0, lit_on_balls = 0;
    for (uint32_t y = 0; y < HEIGHT; y++)
        for (uint32_t x = 0; x < WIDTH; x++) {
            dvec3 ray = {(x + 0.5 - WIDTH / 2.0) * pixel_angle, (HEIGHT / 2.0 - y - 0.5) * pixel_angle, -1};
            double distance = -2 / ray.y, margin = 2 * pixel_angle * distance;
            double with = linear_at(&set.picture, x, y, 0), without = linear_at(&plain.picture, x, y, 0);
            double view_clearance = clearance(eye, dvec3_normalize(ray));
            // No ball shades another, so acne is all that could darken one away from its terminator.
            if (view_clearance < -0.1 && ray.y > 0 && without > 0.25) {
                assert_double_equal(with, without, 0.01);
                lit_on_balls++;
            }
            if (distance < 0 || distance > 190 || view_clearance < margin)
                continue;
            double sun_clearance = clearance(dvec3_add(eye, dvec3_scale(ray, distance)), to_sun);
            if (fabs(sun_clearance) > margin && fabs(with - (sun_clearance > 0 ? without : 0)) > 0.004)
                fail_msg("%.3f for %.3f, %.1f pixels from the edge at a distance of %.0f", with, without,
                         2 * sun_clearance / margin, distance);
            lit += sun_clearance > margin && without > 0.3;
            dark += sun_clearance < -margin;
        }
    assert_true(lit > 20000 && dark > 1000 && lit_on_balls > 300);
    stage_close_renderer(&plain);
    stage_close(&set);
}

static void maps_are_kept_until_something_moves(void **state)
{
    myr_error error;
    myr_instance ball;
    stage set = open_field(*state, &ball);
    myr_sun two = sun;
    two.cascades = 2;
    assert_ok(myr_scene_set_sun(set.scene, &two, &error));
    assert_int_equal(stage_draw(&set)->shadow_maps, 2);
    stage_look(&set, (dvec3){0.01, 2, 0}, (dvec3){0.01, 2, -1}, FOV);
    assert_int_equal(stage_draw(&set)->shadow_maps, 0);

    myr_transform moved = moved_and_scaled((dvec3){1, 1, -7}, 1);
    assert_ok(myr_scene_move_instance(set.scene, ball, &moved, &error));
    assert_uint_in_range(stage_draw(&set)->shadow_maps, 1, 2);
    stage fresh = stage_share(*state, &set, 0);
    stage_draw(&fresh);
    assert_int_equal(differing_pixels(&set.picture, &fresh.picture, 0), 0);
    stage_close_renderer(&fresh);
    stage_close(&set);
}

static dvec3 place_in_map(const cascade *map, dvec3 point)
{
    shadow_cascade described = describe_cascade(map, point);
    return (dvec3){described.rows[0].w, described.rows[1].w, described.rows[2].w};
}

// Every cascade that may be chosen for the point must have drawn the texels around it, and all that lies above it.
static void assert_covered(const cascade_request *request, const cascade *maps, uint32_t count, dvec3 point)
{
    double distance =
        dvec3_dot(dvec3_sub(point, dvec3_load(request->camera.eye)), camera_get_axes(&request->camera).forward);
    bool chosen = false;
    for (const cascade *map = maps; map < maps + count; map++) {
        if (distance < map->start || distance > map->end)
            continue;
        chosen = true;
        dvec3 place = place_in_map(map, point);
        assert_true(place.z > 0 && map->view.camera.near < map->top);
        for (int corner = 0; corner < 4; corner++) {
            double x = place.x + (corner & 1 ? 4 : -4), y = place.y + (corner & 2 ? 4 : -4),
                   region = depth_region_side(map->view.side);
            assert_true(MIN(x, y) >= 0 && MAX(x, y) < map->view.side);
            assert_false(map->view.skipped[(int)(y / region)] >> (int)(x / region) & 1);
        }
    }
    assert_true(chosen);
}

// Stable means that a point of the scene stays at the same spot within a texel.
static void cascades_cover_the_view_and_move_by_whole_texels(void **state)
{
    (void)state;
    uint32_t seed = 3, skipped = 0, regions = 0;
    for (int round = 0; round < 400; round++) {
        dvec3 eye = dvec3_scale(random_direction(&seed), 40), forward = random_direction(&seed);
        cascade_request request = {{.up = {0, 1, 0}, .fov = 20 + round % 80},
                                   1500,
                                   1000,
                                   true,
                                   MYR_QUALITY_HIGH,
                                   {{-500, -50, -500}, {500, 50, 500}},
                                   random_direction(&seed),
                                   0.005,
                                   CASCADE_LIMIT};
        dvec3_store(request.camera.eye, eye);
        dvec3_store(request.camera.target, dvec3_add(eye, forward));
        cascade maps[CASCADE_LIMIT], turned[CASCADE_LIMIT];
        uint32_t count = plan_cascades(&request, maps);
        assert_uint_in_range(count, 1, CASCADE_LIMIT);

        camera_axes axes = camera_get_axes(&request.camera);
        double spread = tan(request.camera.fov * RADIANS_PER_DEGREE / 2);
        for (int i = 0; i < 20; i++) {
            double across = fmin(fmax(4 * random_unit(&seed) - 2, -1), 1);
            dvec3 corner = dvec3_add(dvec3_scale(axes.right, 1.5 * spread * across),
                                     dvec3_scale(axes.up, i % 2 ? spread : -spread));
            dvec3 seen = dvec3_add(eye, dvec3_scale(dvec3_add(forward, corner), pow(700, random_unit(&seed))));
            if (fabs(seen.x) < 500 && fabs(seen.y) < 50 && fabs(seen.z) < 500)
                assert_covered(&request, maps, count, seen);
        }
        dvec3_store(request.camera.target, dvec3_add(eye, random_direction(&seed)));
        assert_int_equal(plan_cascades(&request, turned), count);
        for (uint32_t i = 0; i < count; i++) {
            dvec3 anchor = place_in_map(&maps[i], (dvec3){0});
            assert_double_equal(remainder(anchor.x, 1), 0, 0.01);
            assert_double_equal(remainder(anchor.y, 1), 0, 0.01);
            assert_true(turned[i].view.camera.ortho_height == maps[i].view.camera.ortho_height);
            for (uint32_t row = 0; row < DEPTH_REGIONS; row++, regions += DEPTH_REGIONS)
                skipped += (uint32_t)__builtin_popcount(maps[i].view.skipped[row]);
        }
    }
    assert_true(skipped > regions / 2);
}

static void an_orthographic_close_up_of_a_wide_scene_gets_fine_maps(void **state)
{
    (void)state;
    uint32_t seed = 5;
    for (int round = 0; round < 200; round++) {
        dvec3 back = random_direction(&seed), seen = {30, 20 * random_unit(&seed), -70};
        back.y = 0.5 + fabs(back.y);
        cascade_request request = {{.up = {0, 1, 0}, .ortho_height = 4},
                                   1500,
                                   1000,
                                   false,
                                   MYR_QUALITY_HIGH,
                                   {{-500, 0, -500}, {500, 20, 500}},
                                   random_direction(&seed),
                                   0.005,
                                   CASCADE_LIMIT};
        myr_camera *camera = &request.camera;
        dvec3_store(camera->eye, back);
        camera_axes axes = camera_get_axes(camera);
        dvec3 corner = dvec3_add(dvec3_scale(axes.right, 3), dvec3_scale(axes.up, round % 2 ? 2 : -2));
        dvec3_store(camera->target, dvec3_sub(seen, corner));
        dvec3_store(camera->eye, dvec3_add(dvec3_load(camera->target), dvec3_scale(back, 100)));
        cascade maps[CASCADE_LIMIT];
        uint32_t count = plan_cascades(&request, maps);
        assert_covered(&request, maps, count, seen);
        for (uint32_t i = 0; i < count; i++)
            assert_true(maps[i].view.camera.ortho_height < 6 * camera->ortho_height);
    }
}

static void a_change_redraws_only_the_maps_that_it_touches(void **state)
{
    myr_error error;
    myr_instance ball;
    stage set = open_field(*state, &ball);
    set.frame.show = "shadow";
    set.frame.quality = MYR_QUALITY_LOW;
    stage_draw(&set);
    // Far out, back into the near cascades, and then the view turns to regions that were never drawn.
    const dvec3 places[] = {{-30, 3, -100}, {-32, 4, -95}, {1, 0.5, -5}, {1, 0.5, -5}};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        myr_transform moved = moved_and_scaled(places[i], places[i].y);
        if (i < 3)
            assert_ok(myr_scene_move_instance(set.scene, ball, &moved, &error));
        else
            stage_look(&set, (dvec3){0, 2, 0}, (dvec3){0.03, 1.98, -1}, FOV);
        uint32_t drawn = stage_draw(&set)->shadow_maps;
        assert_uint_in_range(drawn, 1, i == 1 ? 2 : MYR_MAX_CASCADES);
        stage fresh = stage_share(*state, &set, 0);
        stage_draw(&fresh);
        assert_int_equal(differing_pixels(&set.picture, &fresh.picture, 0), 0);
        stage_close_renderer(&fresh);
    }
    stage_close(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shadows_fall_where_geometry_puts_them_in_every_cascade),
        cmocka_unit_test(maps_are_kept_until_something_moves),
        cmocka_unit_test(a_change_redraws_only_the_maps_that_it_touches),
        cmocka_unit_test(cascades_cover_the_view_and_move_by_whole_texels),
        cmocka_unit_test(an_orthographic_close_up_of_a_wide_scene_gets_fine_maps),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
