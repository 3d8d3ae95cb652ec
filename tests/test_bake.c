// Irradiance volumes and reflection probes, against analytic values.
#include "gpu/gpu.h"
#include "myriad/myriad.h"
#include "scene/file/scene_file.h"
#include "support/device.h"
#include "support/schema.h"
#include "support/shapes.h"
#include "support/stage.h"
#include "support/test.h"

#include <stdio.h>

enum { SIDE = 64, PIXELS = SIDE * SIDE, ALL_FACES = 63 };

// Face 2 a + s of a box is across axis a, at its upper end if s is 1.
enum { LOW_X = 1, HIGH_X = 2, LOW_Y = 4, HIGH_Y = 8, LOW_Z = 16, HIGH_Z = 32 };

static const myr_mesh_desc white = {.color = {1, 1, 1}, .roughness = 1, .double_sided = true};
static const myr_mesh_desc black = {.roughness = 1, .double_sided = true};
static const myr_mesh_desc mirror = {.color = {1, 1, 1}, .metallic = 1, .double_sided = true};

static myr_instance add_faces(stage *set, box bounds, uint32_t faces, myr_mesh_desc surface, myr_transform transform)
{
    static const int corners[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
    myr_error error;
    double ends[2][3];
    float positions[36][3];
    dvec3_store(ends[0], bounds.min);
    dvec3_store(ends[1], bounds.max);
    for (int face = 0; face < 6; face++)
        for (int i = 0; i < 6 && faces >> face & 1; i++) {
            float *position = positions[surface.vertex_count++];
            const int *corner = corners[face % 2 ? i : 5 - i];
            position[face / 2] = (float)ends[face % 2][face / 2];
            for (int along = 0, axis = (face / 2 + 1) % 3; along < 2; along++, axis = (axis + 1) % 3)
                position[axis] = (float)ends[corner[along]][axis];
        }
    surface.positions = positions[0];
    surface.triangle_count = surface.vertex_count / 3;
    myr_model added = myr_scene_add_mesh(set->scene, &surface, &error);
    assert_ok(added.id);
    return stage_place(set, added, transform);
}

static void add_ball(stage *set, myr_mesh_desc surface, dvec3 center, double radius)
{
    mesh ball = shape_sphere(8, 0);
    stage_place(set, stage_add_surface(set, &ball, surface), moved_and_scaled(center, radius));
    mesh_free(&ball);
}

static void set_lights(stage *set, double sky, dvec3 to_sun, double sun)
{
    myr_error error;
    assert_ok(myr_scene_set_environment(set->scene, &(myr_environment_desc){NULL, {1, 1, 1}, {1, 1, 1}, {1, 1, 1}, sky},
                                        &error));
    assert_ok(myr_scene_set_sun(set->scene, &(myr_sun){{to_sun.x, to_sun.y, to_sun.z}, {1, 1, 1}, sun, 1}, &error));
}

static stage open_stage(myr_device *device, const char *show)
{
    myr_error error;
    stage set = stage_open(device, NULL, SIDE, SIDE, 0);
    set.frame.show = show;
    set.frame.tonemap = MYR_TONEMAP_NONE;
    set.frame.quality = MYR_QUALITY_LOW;
    assert_ok(myr_scene_set_occlusion(set.scene, NULL, &error));
    return set;
}

// +X is to the right, and +Z down the picture.
static void look_down(stage *set, dvec3 eye, double width)
{
    stage_look(set, eye, dvec3_sub(eye, (dvec3){0, 1, 0}), 0);
    set->frame.camera.ortho_height = width;
}

static myr_volume add_volume(stage *set, myr_volume_desc desc)
{
    myr_error error;
    myr_volume added = myr_scene_add_volume(set->scene, &desc, &error);
    assert_ok(added.id);
    return added;
}

static myr_probe add_probe(stage *set, myr_probe_desc desc)
{
    myr_error error;
    myr_probe added = myr_scene_add_probe(set->scene, &desc, &error);
    assert_ok(added.id);
    return added;
}

static double drawn(const stage *set, uint32_t pixel, int channel)
{
    return linear_at(&set->picture, pixel % SIDE, pixel / SIDE, channel);
}

static double mean_drawn(const stage *set)
{
    double sum = 0;
    for (uint32_t pixel = 0; pixel < PIXELS; pixel++)
        sum += drawn(set, pixel, 0);
    return sum / PIXELS;
}

// A long red wall, 2 high, faces a level sun across a black floor, so the wall's is the only light on the floor.
static stage open_red_wall(myr_device *device, dvec3 place, myr_bake_update update, myr_instance *wall)
{
    stage set = open_stage(device, "irradiance");
    const box room = {{0, 0, -12}, {4, 2, 12}};
    add_faces(&set, room, LOW_Y, black, moved_and_scaled(place, 1));
    *wall = add_faces(&set, room, LOW_X, (myr_mesh_desc){.color = {0.8F}, .roughness = 1, .double_sided = true},
                      moved_and_scaled(place, 1));
    set_lights(&set, 0, (dvec3){1, 0, 0}, M_PI);
    add_volume(&set,
               (myr_volume_desc){{{place.x + 1, place.y + 0.1, place.z}, {2, 0.2, 0.4}, .update = update}, 0.1, 128});
    look_down(&set, dvec3_add(place, (dvec3){1, 1, 0}), 2);
    return set;
}

static double by_the_wall(const stage *set)
{
    return drawn(set, SIDE / 2 * SIDE + SIDE / 4, 0);
}

static void a_red_wall_tints_the_floor_by_its_form_factor(void **state)
{
    myr_instance wall;
    stage set = open_red_wall(*state, (dvec3){500000, 300, 4000000}, MYR_BAKE_AUTO, &wall);
    stage_draw(&set);
    for (uint32_t column = 8; column < SIDE; column += 4) {
        double x = (column + 0.5) * 2 / SIDE, form_factor = (1 - x / hypot(x, 2)) / 2;
        uint32_t pixel = SIDE / 2 * SIDE + column;
        // The paint's clear surface reflects 4% of every colour.
        assert_double_equal(drawn(&set, pixel, 0) / (0.808 * form_factor), 1, 0.1);
        assert_double_equal(drawn(&set, pixel, 1) / (0.04 * form_factor), 1, 0.15);
    }
    stage_close(&set);
}

static void a_closed_room_stays_dark(void **state)
{
    uint32_t seed = 7;
    for (int variant = 0; variant < 3; variant++) {
        stage set = open_stage(*state, variant == 1 ? "reflections" : "irradiance");
        double angle = variant ? random_unit(&seed) : 0;
        myr_transform turned = transform_compose((dvec3){random_unit(&seed), 0, random_unit(&seed)},
                                                 (double[]){0, sin(angle), 0, cos(angle)}, (dvec3){1, 1, 1});
        add_faces(&set, (box){{-2, 0, -1.6}, {2, 2.3, 1.6}}, ALL_FACES, white, turned);
        add_faces(&set, (box){{-3.5, -0.001, -3.5}, {3.5, 0, 3.5}}, LOW_Y, white, IDENTITY_TRANSFORM);
        add_ball(&set, mirror, transform_point(&turned, (dvec3){-1.4, 0.5, -1}), 0.5);
        set_lights(&set, 2, (dvec3){-1, 0.8, -0.5}, 10);
        stage_look(&set, transform_point(&turned, (dvec3){1.5, 1.2, 1.2}),
                   transform_point(&turned, (dvec3){-2, 1.1, -1.6}), 100);
        add_volume(&set, (myr_volume_desc){.spacing = 0.7, .rays = 128});
        stage_draw(&set);
        for (uint32_t pixel = 0; pixel < PIXELS; pixel++)
            assert_double_equal(drawn(&set, pixel, 1), 0, 0.004);
        stage_look(&set, (dvec3){0.5, 9, 0.5}, (dvec3){0.5, 0, 0.6}, 5);
        stage_draw(&set);
        assert_true(mean_drawn(&set) > 0.99);
        stage_close(&set);
    }
}

// A unit ball of points.
static myr_model load_cloud(stage *set)
{
    enum { POINTS = 8000 };
    myr_error error;
    const char *path = scratch_path("cloud.ply");
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fprintf(file,
            "ply\nformat ascii 1.0\nelement vertex %d\nproperty float x\nproperty float y\nproperty float z\n"
            "property float nx\nproperty float ny\nproperty float nz\nend_header\n",
            POINTS);
    for (int i = 0; i < POINTS; i++) {
        double y = 1 - 2 * (i + 0.5) / POINTS, x = sqrt(1 - y * y) * cos(2.4 * i), z = sqrt(1 - y * y) * sin(2.4 * i);
        fprintf(file, "%f %f %f %f %f %f\n", x, y, z, x, y, z);
    }
    fclose(file);
    myr_model cloud = myr_scene_load_model(set->scene, path, &error);
    assert_ok(cloud.id);
    return cloud;
}

static void no_light_comes_through_the_floor_under_a_ball(void **state)
{
    stage set = open_stage(*state, "irradiance");
    add_faces(&set, (box){{-3, 0, -3}, {3, 3, 3}}, ALL_FACES, white, IDENTITY_TRANSFORM);
    add_ball(&set, white, (dvec3){-0.8, 0.3, -1}, 0.3);
    stage_place(&set, load_cloud(&set), moved_and_scaled((dvec3){-2, 0.4, -2}, 0.4));
    set_lights(&set, 20, (dvec3){0, 1, 0}, 0);
    stage_look(&set, (dvec3){-0.5, 0.5, 1.5}, (dvec3){-1.4, 0.1, -1.5}, 35);
    add_volume(&set, (myr_volume_desc){{{0, 1.5, 0}, {6, 3, 6}}, 0.75, 128});
    stage_draw(&set);
    for (uint32_t pixel = 0; pixel < PIXELS; pixel++)
        assert_double_equal(drawn(&set, pixel, 1), 0, 0.004);
    stage_close(&set);
}

static void a_furnace_stays_a_furnace(void **state)
{
    stage set = open_stage(*state, "final");
    add_faces(&set, (box){{-1, 0, -1}, {1, 2, 1}}, LOW_X | LOW_Y | LOW_Z, white, IDENTITY_TRANSFORM);
    for (int i = 0; i < 4; i++)
        add_ball(&set, (myr_mesh_desc){.color = {1, 1, 1}, .metallic = i != 1, .roughness = (float)i / 3},
                 (dvec3){i % 2 - 0.5, i < 2 ? 0.4 : 1.4, 0}, 0.4);
    set_lights(&set, 0.5, (dvec3){0, 1, 0}, 0);
    add_volume(&set, (myr_volume_desc){.spacing = 0.3, .rays = 512});
    add_probe(&set, (myr_probe_desc){{{0, 1, 0}}, 0.8, .resolution = 16});
    stage_look(&set, (dvec3){0.7, 1.3, 4}, (dvec3){0, 1, 0}, 35);
    stage_draw(&set);
    assert_true(covered_pixels(&set.picture) > PIXELS / 2);
    for (uint32_t pixel = 0; pixel < PIXELS; pixel++)
        if (pixel_at(&set.picture, pixel % SIDE, pixel / SIDE)[3] == 255)
            assert_double_equal(drawn(&set, pixel, 1), 0.5, 0.01);
    stage_close(&set);
}

// All that a lamp gives out is absorbed in the end, which fixes the mean of the light that has bounced.
static void every_bounce_of_a_lamp_is_counted(void **state)
{
    myr_error error;
    stage set = open_stage(*state, "irradiance");
    const double albedo = 0.04 + 0.96 * 0.7, area = 24;
    add_faces(&set, (box){{-1, -1, -1}, {1, 1, 1}}, ALL_FACES,
              (myr_mesh_desc){.color = {0.7F, 0.7F, 0.7F}, .roughness = 1, .double_sided = true}, IDENTITY_TRANSFORM);
    set_lights(&set, 0, (dvec3){0, 1, 0}, 0);
    myr_lamp_desc lamp = myr_lamp_default_desc();
    lamp.intensity = 1;
    assert_ok(myr_scene_add_lamp(set.scene, &lamp, &error).id);
    // The walls keep this one out.
    lamp = (myr_lamp_desc){
        .position = {1.5, 0.3, 0.2}, .direction = {0, 1, 0}, .color = {1, 1, 1}, .intensity = 50, .shadows = true};
    assert_ok(myr_scene_add_lamp(set.scene, &lamp, &error).id);
    add_volume(&set, (myr_volume_desc){.spacing = 0.3, .rays = 128});
    look_down(&set, (dvec3){0}, 1.99);
    stage_draw(&set);
    assert_double_equal(mean_drawn(&set) / (4 / area * albedo / (1 - albedo)), 1, 0.06);
    stage_close(&set);
}

static void a_mirror_shows_the_walls_where_they_are(void **state)
{
    stage set = open_stage(*state, "reflections");
    const double turn = 25 * RADIANS_PER_DEGREE;
    const myr_transform turned =
        transform_compose((dvec3){0}, (double[]){0, sin(turn / 2), 0, cos(turn / 2)}, (dvec3){1, 1, 1});
    const box room = {{-3, 0, -2}, {3, 1.5, 2}};
    const uint32_t walls[] = {LOW_X | HIGH_X, HIGH_Y, LOW_Z | HIGH_Z};
    for (int axis = 0; axis < 3; axis++)
        add_faces(&set, room, walls[axis],
                  (myr_mesh_desc){.color = {axis == 0, axis == 1, axis == 2}, .roughness = 1, .double_sided = true},
                  turned);
    add_faces(&set, room, LOW_Y, mirror, turned);
    set_lights(&set, 0.8, (dvec3){0, 1, 0}, 0);
    add_probe(&set, (myr_probe_desc){{{0, 0.75, 0}, {6, 1.5, 4}, 25}, .offset = {0.4, 0.2, -0.3}, .resolution = 128});
    const dvec3 eye = {1, 1.2, 1.5}, forward = dvec3_normalize((dvec3){-1, -0.45, -0.8});
    const dvec3 right = dvec3_normalize(dvec3_cross(forward, (dvec3){0, 1, 0})), up = dvec3_cross(right, forward);
    stage_look(&set, transform_point(&turned, eye), transform_point(&turned, dvec3_add(eye, forward)),
               2 * atan(0.5) / RADIANS_PER_DEGREE);
    stage_draw(&set);
    uint32_t seen[3] = {0};
    for (uint32_t pixel = 0; pixel < PIXELS; pixel++) {
        uint32_t row = pixel / SIDE;
        dvec3 ray = dvec3_add(forward, dvec3_add(dvec3_scale(right, (pixel % SIDE + 0.5) / SIDE - 0.5),
                                                 dvec3_scale(up, 0.5 - (row + 0.5) / SIDE)));
        // The reflection goes straight on into the room's mirror image.
        double to_floor = -eye.y / ray.y, to[] = {(-3 - eye.x) / ray.x, (-1.5 - eye.y) / ray.y, (-2 - eye.z) / ray.z};
        for (int axis = 0; axis < 3 && ray.y < 0; axis++)
            if (to[axis] > 1.03 * to_floor && 1.06 * to[axis] < MIN(to[(axis + 1) % 3], to[(axis + 2) % 3])) {
                assert_double_equal(drawn(&set, pixel, axis), 0.7, 0.15);
                seen[axis]++;
            }
    }
    assert_true(seen[0] > 100 && seen[1] > 100 && seen[2] > 100);
    stage_close(&set);
}

static void assert_no_edge(const stage *set, double least_range)
{
    double lowest = 1, highest = 0;
    for (uint32_t pixel = SIDE / 2 * SIDE + 1; pixel < (SIDE / 2 + 1) * SIDE; pixel++) {
        assert_double_equal(drawn(set, pixel, 0), drawn(set, pixel - 1, 0), least_range / 5);
        lowest = MIN(lowest, drawn(set, pixel, 0));
        highest = MAX(highest, drawn(set, pixel, 0));
    }
    assert_true(highest - lowest > least_range);
}

// Under a wide black roof, regions are dark and the unshaded sky is bright.
static void overlaps_and_borders_have_no_edge(void **state)
{
    myr_error error;
    stage set = open_stage(*state, "irradiance");
    add_faces(&set, (box){{-9, 0, -9}, {9, 1, 9}}, HIGH_Y, black, IDENTITY_TRANSFORM);
    add_faces(&set, (box){{-9, 0, -9}, {9, 1, 9}}, LOW_Y, mirror, IDENTITY_TRANSFORM);
    set_lights(&set, 0.8, (dvec3){0, 1, 0}, 0);
    const myr_bake_region large = {{-1, 0.5, 0}, {2, 1, 1}, .blend = 1},
                          small = {{0.2, 0.5, 0}, {0.8, 1, 0.5}, .blend = 1};
    myr_volume volumes[] = {add_volume(&set, (myr_volume_desc){small, 0.4, 64}),
                            add_volume(&set, (myr_volume_desc){large, 0.5, 64})};
    look_down(&set, (dvec3){0, 0.5, 0}, 4);
    stage_draw(&set);
    assert_no_edge(&set, 0.6);
    assert_true(drawn(&set, SIDE / 2 * SIDE + 40, 0) < 0.15);
    for (int i = 0; i < 2; i++)
        assert_ok(myr_scene_remove_volume(set.scene, volumes[i], &error));
    add_probe(&set, (myr_probe_desc){large, .resolution = 16});
    add_probe(&set, (myr_probe_desc){small, .resolution = 16});
    set.frame.show = "reflections";
    stage_draw(&set);
    assert_no_edge(&set, 0.6);
    stage_close(&set);
}

static void set_sun_intensity(stage *set, double intensity)
{
    myr_error error;
    assert_ok(myr_scene_set_sun(set->scene, &(myr_sun){{1, 0, 0}, {1, 1, 1}, intensity, 1}, &error));
}

static void interactive_frames_follow_the_light_and_stills_forget_them(void **state)
{
    myr_instance wall;
    stage set = open_red_wall(*state, (dvec3){0}, MYR_BAKE_AUTO, &wall), fresh = stage_share(*state, &set, 0);
    set.frame.interactive = true;
    stage_draw(&set);
    double first = by_the_wall(&set), last = first;
    gpu_counts warm = {0};
    set_sun_intensity(&set, 2 * M_PI);
    for (int frame = 0; frame < 44; frame++) {
        stage_draw(&set);
        assert_double_equal(by_the_wall(&set), last, 0.2 * first);
        last = by_the_wall(&set);
        warm = frame == 10 ? gpu_get_counts(*state) : warm;
    }
    assert_double_equal(last / first, 2, 0.08);
    assert_true(gpu_get_counts(*state).allocations == warm.allocations &&
                gpu_get_counts(*state).pipelines == warm.pipelines);
    set.frame.interactive = false;
    stage_draw(&set);
    stage_draw(&fresh);
    assert_int_equal(differing_pixels(&set.picture, &fresh.picture, 0), 0);
    set.frame.time_passes = true;
    const myr_frame_stats *stats = stage_draw(&set);
    for (uint32_t i = 0; i < stats->pass_count; i++)
        assert_null(strstr(stats->passes[i].name, "surfels"));
    stage_close_renderer(&fresh);
    stage_close(&set);
}

static void interactive_frames_follow_the_scene_if_asked(void **state)
{
    myr_error error;
    myr_instance wall;
    stage set = open_red_wall(*state, (dvec3){0}, MYR_BAKE_ALWAYS, &wall);
    set.frame.interactive = true;
    stage_draw(&set);
    assert_ok(myr_scene_remove_instance(set.scene, wall, &error));
    int frames = 0;
    for (; frames < 200 && by_the_wall(&set) > 0.02; frames++)
        stage_draw(&set);
    // A frame draws at most one of the 64 views.
    assert_true(frames >= 64 && frames < 200);
    stage_close(&set);
}

static void note_progress(void *user, const char *task, double fraction)
{
    double *reached = user;
    if (strcmp(task, "Baking light") == 0) {
        assert_true(fraction >= *reached || *reached == 1);
        *reached = fraction;
    }
}

static void each_way_of_updating_follows_what_it_says(void **state)
{
    const myr_bake_update updates[] = {MYR_BAKE_AUTO, MYR_BAKE_LIGHTS, MYR_BAKE_MANUAL};
    for (size_t i = 0; i < COUNT_OF(updates); i++) {
        myr_error error;
        myr_instance wall;
        double reached = 0;
        stage set = open_red_wall(*state, (dvec3){0}, updates[i], &wall);
        myr_renderer_destroy(set.renderer);
        set.renderer = myr_renderer_create(*state, set.scene,
                                           &(myr_renderer_desc){.observer = {NULL, note_progress, &reached}}, &error);
        stage_draw(&set);
        assert_true(reached == 1);
        double first = by_the_wall(&set);
        set_sun_intensity(&set, 2 * M_PI);
        stage_draw(&set);
        assert_double_equal(by_the_wall(&set) / first, updates[i] == MYR_BAKE_MANUAL ? 1 : 2, 0.05);
        assert_ok(myr_scene_remove_instance(set.scene, wall, &error));
        stage_draw(&set);
        assert_int_equal(by_the_wall(&set) < 0.01, updates[i] == MYR_BAKE_AUTO);
        if (updates[i] == MYR_BAKE_MANUAL) {
            myr_scene_bake_again(set.scene);
            stage_draw(&set);
            assert_true(by_the_wall(&set) < 0.01);
        }
        stage_close(&set);
    }
}

static void bad_regions_are_refused(void **state)
{
    (void)state;
    myr_error error;
    myr_scene *scene = myr_scene_create(NULL, &error);
    const myr_probe_desc plain = myr_probe_default_desc();
    assert_fails(myr_scene_add_volume(scene, &(myr_volume_desc){{.size = {9, 9, 9}}, 1e-30}, &error).id,
                 MYR_ERROR_LIMIT, "spacing");
    assert_fails(myr_scene_add_volume(scene, &(myr_volume_desc){{.size = {9, 9, 9}}, 0.3, 4096}, &error).id,
                 MYR_ERROR_LIMIT, "rays");
    assert_fails(myr_scene_add_volume(scene, &(myr_volume_desc){{.center = {NAN}}}, &error).id, MYR_ERROR_ARGUMENT,
                 "centre");
    assert_fails(myr_scene_add_probe(scene, &(myr_probe_desc){{.size = {1, 1, 1}}, 1}, &error).id, MYR_ERROR_ARGUMENT,
                 "not both");
    myr_probe last = {0};
    for (int i = 0; i < MYR_MAX_PROBES; i++)
        assert_ok((last = myr_scene_add_probe(scene, &plain, &error)).id);
    assert_fails(myr_scene_add_probe(scene, &plain, &error).id, MYR_ERROR_LIMIT, "64 probes");
    assert_fails(myr_scene_set_probe(scene, last, &(myr_probe_desc){.resolution = 9999}, &error), MYR_ERROR_ARGUMENT,
                 "9999");
    assert_fails(myr_scene_remove_volume(scene, (myr_volume){last.id}, &error), MYR_ERROR_ARGUMENT, "no such volume");
    assert_ok(myr_scene_remove_probe(scene, last, &error) && myr_scene_add_probe(scene, &plain, &error).id);
    assert_fails(myr_scene_set_probe(scene, last, &plain, &error), MYR_ERROR_ARGUMENT, "no such probe");
    myr_scene_destroy(scene);
}

static void a_volume_that_the_scene_outgrows_is_refused_until_it_is_set_anew(void **state)
{
    myr_error error;
    stage set = open_stage(*state, "irradiance");
    add_faces(&set, (box){{-1, 0, -1}, {1, 1, 1}}, LOW_Y, black, IDENTITY_TRANSFORM);
    set_lights(&set, 0.5, (dvec3){0, 1, 0}, 0);
    look_down(&set, (dvec3){0, 1, 0}, 1);
    myr_volume_desc desc = myr_volume_default_desc();
    desc.spacing = 1;
    desc.rays = 64;
    myr_volume whole = add_volume(&set, desc);
    stage_draw(&set);
    add_faces(&set, (box){{999, 0, -1}, {1000, 1, 1}}, LOW_Y, black, IDENTITY_TRANSFORM);
    for (int attempt = 0; attempt < 2; attempt++)
        assert_fails(myr_render(set.renderer, &set.frame, NULL, &error), MYR_ERROR_LIMIT, "spacing");
    desc.region = (myr_bake_region){{0, 1, 0}, {2, 2, 2}};
    assert_ok(myr_scene_set_volume(set.scene, whole, &desc, &error));
    stage_draw(&set);
    assert_double_equal(mean_drawn(&set), 0.5, 0.03);
    stage_close(&set);
}

static myr_scene *open_text(const char *regions, myr_error *error)
{
    char text[512];
    scratch_text("one.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    snprintf(text, sizeof text,
             "{\"version\": 1, \"models\": {\"a\": \"one.obj\"}, \"instances\": [{\"model\": \"a\"}], %s}", regions);
    return myr_scene_open(scratch_text("regions.json", text), &(myr_load_desc){.no_cache = true}, error);
}

static void the_scene_file_has_them(void **state)
{
    (void)state;
    myr_error error;
    check_schema("probes", "probe", probe_kind);
    check_schema("probes", "volume", volume_kind);
    myr_scene *scene = open_text(
        "\"probes\": [{\"min\": [0, 0, 0], \"max\": [2, 4, 6], \"update\": \"manual\"}], \"volumes\": [{\"rays\": 99}]",
        &error);
    assert_ok(scene);
    const light_region *regions = scene->probes.regions.items;
    assert_true(regions[0].probe.region.center[1] == 2 && regions[0].probe.region.size[2] == 6 &&
                regions[0].probe.region.update == MYR_BAKE_MANUAL);
    assert_true(covers_scene(&regions[1]) && regions[1].volume.rays == 99);
    myr_scene_destroy(scene);
    assert_fails(open_text("\"volumes\": [{\"center\": [1, 2, 3]}]", &error), MYR_ERROR_FORMAT, "volumes[0]");
    assert_fails(open_text("\"probes\": [{\"min\": [1, 2, 3], \"max\": [0, 5, 5]}]", &error), MYR_ERROR_FORMAT,
                 "below");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_red_wall_tints_the_floor_by_its_form_factor),
        cmocka_unit_test(a_closed_room_stays_dark),
        cmocka_unit_test(no_light_comes_through_the_floor_under_a_ball),
        cmocka_unit_test(a_furnace_stays_a_furnace),
        cmocka_unit_test(every_bounce_of_a_lamp_is_counted),
        cmocka_unit_test(a_mirror_shows_the_walls_where_they_are),
        cmocka_unit_test(overlaps_and_borders_have_no_edge),
        cmocka_unit_test(interactive_frames_follow_the_light_and_stills_forget_them),
        cmocka_unit_test(interactive_frames_follow_the_scene_if_asked),
        cmocka_unit_test(each_way_of_updating_follows_what_it_says),
        cmocka_unit_test(bad_regions_are_refused),
        cmocka_unit_test(a_volume_that_the_scene_outgrows_is_refused_until_it_is_set_anew),
        cmocka_unit_test(the_scene_file_has_them),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
