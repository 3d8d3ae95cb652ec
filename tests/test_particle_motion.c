// Births, forces and collisions, against a plain simulation in doubles and against exact counts.
#include "support/device.h"
#include "support/emitters.h"
#include "support/test.h"

#define DT (1.0 / 60)

// Every kernel takes the CPU driver a while to compile, so most tests share this one.
static myr_emitter_desc plain_emitter(void)
{
    myr_emitter_desc desc = myr_emitter_default_desc();
    desc.sprite = MYR_SPRITE_SQUARE;
    desc.size[0] = desc.size[1] = 0;
    SET(desc.lifetime, 100, 100);
    return desc;
}

static double apart(const double position[3], dvec3 other)
{
    return dvec3_length(dvec3_sub(dvec3_load(position), other));
}

static dvec3 acceleration_at(const myr_emitter_desc *desc, dvec3 place)
{
    dvec3 sum = dvec3_load(desc->gravity);
    for (const myr_vortex *it = desc->vortices; it < desc->vortices + desc->vortex_count; it++) {
        dvec3 axis = dvec3_normalize(dvec3_load(it->axis));
        dvec3 around = dvec3_cross(axis, dvec3_sub(place, dvec3_load(it->position)));
        double ratio = dvec3_length(around) / it->radius, profile = 2 * ratio / (1 + ratio * ratio);
        around = dvec3_normalize(around);
        sum = dvec3_add(sum, dvec3_scale(around, it->strength * profile));
        sum = dvec3_add(sum, dvec3_scale(dvec3_cross(axis, around), it->pull * profile));
    }
    return sum;
}

// As the article has it: each step adds direction * max(0.01, 1 / distance^2).
static void two_attractors_follow_the_articles_rule(void **state)
{
    stage set = stage_open(*state, MYRIAD_SOURCE_DIR "/examples/attractors.json", 8, 8, 0);
    myr_error error;
    myr_emitter_desc desc;
    assert_ok(myr_scene_get_emitter(set.scene, myr_scene_emitter_at(set.scene, 0), &desc, &error));
    assert_true(desc.count == 1000000 && desc.size[0] == 0.1);
    stage_close(&set);

    set = glow_open(*state, 8, 8);
    desc.count = 2000;
    myr_emitter emitter = stage_emit(&set, &desc);
    stage_draw_at(&set, 0);
    census start = take_census(&set, emitter);
    for (int part = 1; part <= 12; part++)
        stage_draw_at(&set, part / 4.0);
    census played = take_census(&set, emitter);
    stage_draw_at(&set, 0);
    stage_draw_at(&set, 3);
    census end = take_census(&set, emitter);
    assert_true(start.count == 2000 && end.count == 2000);
    for (size_t i = 0; i < end.count; i++)
        assert_memory_equal(&played.particles[i], &end.particles[i], offsetof(myr_particle, id));
    free(played.particles);
    size_t compared = 0;
    box cube = EMPTY_BOX;
    for (size_t i = 0; i < start.count; i++) {
        dvec3 place = dvec3_load(start.particles[i].position), velocity = velocity_of(&start.particles[i]);
        assert_true(dvec3_length(velocity) == 0);
        cube = box_include(cube, place);
        double nearest = INFINITY;
        for (int step = 0; step < 180; step++) {
            for (int side = -1; side <= 1; side += 2) {
                dvec3 way = dvec3_sub((dvec3){12.0 * side, 0, 0}, place);
                nearest = fmin(nearest, dvec3_length(way));
                velocity = dvec3_add(velocity, dvec3_scale(dvec3_normalize(way), fmax(0.01, 1 / dvec3_dot(way, way))));
            }
            place = dvec3_add(place, dvec3_scale(velocity, DT));
        }
        // A close pass magnifies rounding without limit.
        compared += nearest > 1;
        assert_true(nearest <= 1 || apart(end.particles[i].position, place) < 2e-3);
    }
    assert_true(compared > 1800 && cube.min.y >= -30 && cube.min.y < -29.8 && cube.max.z <= 30 && cube.max.z > 29.8);
    free(start.particles);
    free(end.particles);
    stage_close(&set);
}

static void forces_match_a_reference_far_from_the_origin_and_between_steps(void **state)
{
    stage set = glow_open(*state, 8, 8);
    myr_emitter_desc desc = plain_emitter();
    desc.count = 200;
    desc.shape = MYR_EMIT_SPHERE;
    desc.drag = 0.7;
    SET(desc.position, 4e6, 100, -7e6);
    SET(desc.speed, 1, 3);
    SET(desc.gravity, 0, -9.8, 0);
    SET(desc.wind, 2, 0, 1);
    desc.vortices[desc.vortex_count++] = (myr_vortex){{4e6 + 1, 100, -7e6}, {0, 2, 1}, 5, 2, 1.5};
    myr_emitter emitter = stage_emit(&set, &desc);
    stage_draw_at(&set, 0);
    census start = take_census(&set, emitter);
    stage_draw_at(&set, 89.25 * DT);
    census end = take_census(&set, emitter);
    assert_int_equal(end.count, 200);
    for (size_t i = 0; i < start.count; i++) {
        dvec3 place = dvec3_load(start.particles[i].position), velocity = velocity_of(&start.particles[i]);
        assert_true(apart(desc.position, place) <= 1 && dvec3_length(velocity) >= 0.999);
        for (int step = 0; step < 90; step++) {
            velocity = dvec3_add(velocity, dvec3_scale(acceleration_at(&desc, place), DT));
            velocity = dvec3_add(dvec3_load(desc.wind),
                                 dvec3_scale(dvec3_sub(velocity, dvec3_load(desc.wind)), exp(-0.7 * DT)));
            place = dvec3_add(place, dvec3_scale(velocity, step < 89 ? DT : DT / 4));
        }
        assert_true(apart(end.particles[i].position, place) < 1e-3);
        assert_double_equal(end.particles[i].age, 89.25 * DT, 1e-5);
    }
    free(start.particles);
    free(end.particles);
    stage_close(&set);
}

// Through a sphere, as much flows in as out.
static void curl_noise_has_no_divergence(void **state)
{
    stage set = glow_open(*state, 8, 8);
    myr_emitter_desc desc = plain_emitter();
    desc.count = 40000;
    desc.shape = MYR_EMIT_SPHERE;
    desc.hollow = 1;
    desc.noise = 1;
    myr_emitter emitter = stage_emit(&set, &desc);
    stage_draw_at(&set, DT);
    census all = take_census(&set, emitter);
    double net = 0, gross = 0;
    for (size_t i = 0; i < all.count; i++) {
        double flow = dvec3_dot(velocity_of(&all.particles[i]), dvec3_load(all.particles[i].position)) / DT;
        net += flow / (double)all.count;
        gross += fabs(flow) / (double)all.count;
    }
    assert_true(gross > 0.2 && gross < 1.5 && fabs(net) < 0.02 * gross);
    free(all.particles);
    stage_close(&set);
}

static void live_counts_are_exact_and_slots_are_recycled(void **state)
{
    stage set = glow_open(*state, 8, 8);
    myr_emitter_desc desc = plain_emitter();
    desc.count = 7;
    desc.rate = 1000;
    SET(desc.lifetime, 0.5, 0.5);
    desc.bursts[desc.burst_count++] = (myr_burst){1, 2, 300};
    myr_emitter emitter = stage_emit(&set, &desc);
    const double expected[][2] = {{-1, 0},    {0, 7},     {0.1, 107}, {0.3125, 319},    {0.5, 500}, {1, 800},
                                  {1.4, 800}, {1.5, 500}, {3.2, 800}, {1e6 + 1.1, 800}, {1e6, 500}, {0.1, 107}};
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        stage_draw_at(&set, expected[i][0]);
        assert_true(i < 2 || myr_renderer_stats(set.renderer)->allocations == 0);
        assert_int_equal(count_alive(&set, emitter), (uint64_t)expected[i][1]);
    }
    stage_close(&set);
}

static void a_fast_emitter_leaves_no_gaps(void **state)
{
    myr_error error;
    stage set = glow_open(*state, 8, 8);
    myr_emitter_desc desc = plain_emitter();
    desc.rate = 1000;
    desc.prewarm = 0.1;
    desc.path_count = 2;
    SET(desc.path[1], 0.1, 100, 0, 0);
    myr_emitter emitter = stage_emit(&set, &desc);
    stage_draw_at(&set, 0);
    SET(desc.position, 100, 0, 0);
    assert_ok(myr_scene_set_emitter(set.scene, emitter, &desc, &error));
    stage_draw_at(&set, 0.1);
    census all = take_census(&set, emitter);
    assert_int_equal(all.count, 200);
    for (size_t i = 0; i < all.count; i++)
        assert_double_equal(all.particles[i].position[0], (double)i + 1, 1e-3);
    free(all.particles);
    stage_close(&set);
}

static void a_new_rate_or_a_burst_leaves_the_living_alone(void **state)
{
    myr_error error;
    stage sets[2];
    census seen[2];
    myr_emitter_desc desc = plain_emitter();
    desc.spread = 180;
    SET(desc.speed, 1, 2);
    SET(desc.lifetime, 1, 1);
    for (int changes = 0; changes < 2; changes++) {
        stage *set = &sets[changes];
        *set = glow_open(*state, 8, 8);
        desc.rate = 100;
        myr_emitter emitter = stage_emit(set, &desc);
        stage_draw_at(set, 0.9);
        stage_draw_at(set, 1.7); // the ring has wrapped
        desc.rate = 3000;
        assert_ok(!changes || (myr_scene_set_emitter(set->scene, emitter, &desc, &error) &&
                               myr_scene_fire_burst(set->scene, emitter, 5000, &error)));
        stage_draw_at(set, 2);
        seen[changes] = take_census(set, emitter);
    }
    assert_int_equal(seen[0].count, 100);
    assert_int_equal(seen[1].count, 70 + 900 + 5000);
    for (size_t i = 0; i < 70; i++)
        assert_memory_equal(&seen[0].particles[i], &seen[1].particles[i], offsetof(myr_particle, id));
    for (int i = 0; i < 2; i++) {
        free(seen[i].particles);
        stage_close(&sets[i]);
    }
}

static void cones_and_meshes_emit_evenly(void **state)
{
    myr_error error;
    stage set = glow_open(*state, 8, 8);
    // Two triangles, of which the one at z = 5 has four times the area.
    myr_mesh_desc surface = myr_mesh_default_desc();
    surface.positions = (const float[]){0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 5, 2, 0, 5, 0, 2, 5};
    surface.vertex_count = 6;
    surface.triangle_count = 2;
    myr_emitter_desc desc = plain_emitter();
    desc.count = 10000;
    desc.shape = MYR_EMIT_MESH;
    assert_ok((desc.model = myr_scene_add_mesh(set.scene, &surface, &error)).id);
    SET(desc.speed, 1, 1);
    myr_emitter from_mesh = stage_emit(&set, &desc);
    desc.shape = MYR_EMIT_CONE;
    desc.spread = 30;
    SET(desc.direction, 3, 0, 0);
    myr_emitter from_cone = stage_emit(&set, &desc);
    stage_draw_at(&set, 0);
    census on_mesh = take_census(&set, from_mesh), in_cone = take_census(&set, from_cone);
    double on_large = 0, inner = 0;
    for (size_t i = 0; i < 10000; i++) {
        const double *place = on_mesh.particles[i].position;
        on_large += place[2] > 1;
        assert_true(place[0] >= -1e-4 && place[1] >= -1e-4 && place[0] + place[1] <= (place[2] > 1 ? 2.001 : 1.001));
        assert_double_equal(on_mesh.particles[i].velocity[2], 1, 1e-4);
        double radius = apart(in_cone.particles[i].position, (dvec3){0});
        inner += radius < 0.5;
        assert_double_equal(in_cone.particles[i].position[0], 0, 1e-5);
        assert_double_equal(in_cone.particles[i].velocity[0], cos(radius * M_PI / 6), 1e-3);
    }
    assert_double_equal(on_large, 8000, 160);
    assert_double_equal(inner, 2500, 170);
    free(on_mesh.particles);
    free(in_cone.particles);
    stage_close(&set);
}

static void a_mesh_at_survey_coordinates_emits_as_finely_as_any(void **state)
{
    myr_error error;
    stage set = glow_open(*state, 8, 8);
    const char *path =
        scratch_text("far.obj", "v 4000000 0 7000000\nv 4000001 0 7000000\nv 4000000 0 7000001\nf 1 2 3\n");
    myr_emitter_desc desc = plain_emitter();
    desc.count = 4000;
    desc.shape = MYR_EMIT_MESH;
    assert_ok((desc.model = myr_scene_load_model(set.scene, path, &error)).id);
    myr_emitter emitter = stage_emit(&set, &desc);
    stage_draw_at(&set, 0);
    census all = take_census(&set, emitter);
    double in_strip = 0;
    for (size_t i = 0; i < all.count; i++) {
        double x = all.particles[i].position[0] - 4e6, z = all.particles[i].position[2] - 7e6;
        assert_true(x > -1e-4 && z > -1e-4 && x + z < 1.0001);
        in_strip += z > 0.1 && z < 0.2;
    }
    assert_double_equal(in_strip / 4000, 0.17, 0.02);
    free(all.particles);
    stage_close(&set);
}

static void a_time_out_of_reach_is_refused_and_harms_nothing(void **state)
{
    myr_error error;
    stage set = glow_open(*state, 8, 8);
    myr_emitter_desc desc = plain_emitter();
    desc.count = 1;
    SET(desc.speed, 1, 1);
    myr_emitter flying = stage_emit(&set, &desc);
    stage_draw_at(&set, 0);
    desc.prewarm = 1e6;
    SET(desc.lifetime, 0, 0);
    myr_emitter ancient = stage_emit(&set, &desc);
    assert_ok(myr_scene_set_time(set.scene, 1, &error));
    assert_fails(myr_render(set.renderer, &set.frame, NULL, &error), MYR_ERROR_LIMIT, "60000061 steps");
    assert_ok(myr_scene_remove_emitter(set.scene, ancient, &error));
    stage_draw_at(&set, 1);
    census all = take_census(&set, flying);
    assert_int_equal(all.count, 1);
    assert_double_equal(all.particles[0].position[1], 1, 1e-4);
    free(all.particles);

    desc.prewarm = 60000;
    desc.count = 1000000;
    stage_emit(&set, &desc);
    if (myr_device_get_info(*state)->is_cpu)
        assert_fails(myr_render(set.renderer, &set.frame, NULL, &error), MYR_ERROR_LIMIT, "3600001 steps");
    stage_close(&set);
}

static void particles_bounce_off_planes_balls_and_the_scene(void **state)
{
    stage set = glow_open(*state, 8, 8);
    // A wall behind the camera, where no picture could tell of it.
    stage_place(&set, glow_square(&set, (dvec3){0}), moved_and_scaled((dvec3){0, 0, 10}, 3));
    myr_emitter_desc desc = plain_emitter();
    desc.count = 50;
    desc.shape = MYR_EMIT_BOX;
    desc.scene_collision = 16;
    desc.colliders[desc.collider_count++] = (myr_collider){{0, -10, 0}, {0, 3, 0}};
    desc.colliders[desc.collider_count++] = (myr_collider){{10.1, 0, 0}, .radius = 0.1};
    SET(desc.speed, 100, 100);
    const dvec3 ways[] = {{0, -1, 0}, {1, 0, 0}, {0, 0, 1}};
    myr_emitter emitters[COUNT_OF(ways)];
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        dvec3_store(desc.direction, ways[i]);
        SET(desc.extent, 0, 1, 0);
        emitters[i] = stage_emit(&set, &desc);
    }
    SET(desc.speed, 0, 0);
    SET(desc.position, 0, 0, 12);
    SET(desc.gravity, 0.3, 0, -20);
    myr_emitter resting = stage_emit(&set, &desc);
    stage_draw_at(&set, 0);
    census start[COUNT_OF(ways)];
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        start[i] = take_census(&set, emitters[i]);
    stage_draw_at(&set, 0.2);
    for (size_t way = 0; way < COUNT_OF(ways); way++) {
        census end = take_census(&set, emitters[way]);
        assert_int_equal(end.count, 50);
        for (size_t i = 0; i < end.count; i++) {
            double overshoot = dvec3_dot(dvec3_load(start[way].particles[i].position), ways[way]) + 10;
            assert_true(apart(end.particles[i].position, dvec3_scale(ways[way], 10 - overshoot / 2)) < 0.03);
            assert_double_equal(dvec3_dot(velocity_of(&end.particles[i]), ways[way]), -50, 1e-2);
        }
        free(start[way].particles);
        free(end.particles);
    }
    stage_draw_at(&set, 3);
    census settled = take_census(&set, resting);
    for (size_t i = 0; i < settled.count; i++)
        assert_double_equal(settled.particles[i].position[2], 10.02, 0.04);
    free(settled.particles);
    stage_close(&set);
}

static void sub_emitters_fire_on_death_collision_and_in_life(void **state)
{
    myr_error error;
    stage set = glow_open(*state, 8, 8);
    myr_emitter_desc desc = plain_emitter(), child = desc;
    desc.rate = 10;
    SET(desc.speed, 4, 4);
    SET(desc.lifetime, 1, 1);
    desc.colliders[desc.collider_count++] = (myr_collider){{0, 3, 0}, {0, -1, 0}};
    myr_emitter rockets = child.parent = stage_emit(&set, &desc);
    SET(child.lifetime, 0.5, 0.5);
    child.count = 20;
    myr_emitter shells = stage_emit(&set, &child);
    child.trigger = MYR_ON_COLLISION;
    myr_emitter chips = stage_emit(&set, &child);
    child.parent = shells;
    child.trigger = MYR_ON_LIFE;
    child.count = 0;
    child.rate = 25;
    SET(child.lifetime, 0.2, 0.2);
    myr_emitter trails = stage_emit(&set, &child);
    for (int second = 2; second < 6; second++) {
        stage_draw_at(&set, second + 0.025);
        assert_int_equal(count_alive(&set, rockets), 10);
        // Each shell leaves 12, at 0.04 to 0.48 s. The shells' ages are now 0.025, 0.125 and so on.
        assert_int_equal(count_alive(&set, trails), 20 * (0 + 3 + 5 + 5 + 5 + 4 + 2));
        census burst = take_census(&set, shells), struck = take_census(&set, chips);
        assert_true(burst.count == 100 && struck.count == 100);
        for (size_t i = 0; i < 100; i++) {
            assert_double_equal(burst.particles[i].position[1], 2.5, 1e-3);
            assert_double_equal(struck.particles[i].position[1], 3, 0.04);
        }
        free(burst.particles);
        free(struck.particles);
    }
    assert_ok(myr_scene_remove_emitter(set.scene, shells, &error));
    assert_fails(myr_scene_get_emitter(set.scene, trails, &child, &error), MYR_ERROR_ARGUMENT, "removed");
    stage_draw_at(&set, 5.125);
    assert_int_equal(count_alive(&set, chips), 100);
    stage_close(&set);
}

static void particle_life_in_a_scene_is_the_same_world(void **state)
{
    myr_error error;
    myr_life_rules *rules;
    assert_ok(ALLOCATE(rules, 1, &error));
    myr_life_default_rules(rules);
    rules->particle_count = 500;
    myr_life_fit_world(rules, 3);
    stage set = glow_open(*state, 16, 16);
    myr_emitter_desc desc = myr_emitter_default_desc();
    desc.life = rules;
    SET(desc.position, 0, 0, -8);
    SET(desc.extent, 2, 2, 2);
    myr_emitter emitter = stage_emit(&set, &desc);
    rules->seed++;
    assert_fails(myr_scene_set_emitter(set.scene, emitter, &desc, &error), MYR_ERROR_ARGUMENT, "cannot change");
    rules->seed--;
    assert_ok(myr_scene_set_emitter(set.scene, emitter, &desc, &error)); // the caller's rules, not the scene's copy
    stage_draw_at(&set, 9 * DT);
    stage_draw_at(&set, 5 * DT);
    assert_true(linear_at(&set.picture, 8, 8, 0) + linear_at(&set.picture, 8, 8, 1) > 0.01);
    census placed = take_census(&set, emitter);
    myr_life *life = myr_life_create(*state, rules, NULL, &error);
    myr_life_state alone;
    assert_ok(life && myr_life_step(life, &(myr_life_step_desc){5}, &error) &&
              myr_life_get_state(life, &alone, &error));
    assert_int_equal(placed.count, 500);
    for (uint32_t id = 0; id < 500; id++)
        for (int axis = 0; axis < 3; axis++)
            assert_double_equal(particle_with_id(placed, id)->position[axis],
                                desc.position[axis] + alone.particles[id].position[axis] * 4 / rules->size[0], 1e-5);
    myr_life_free_state(&alone);
    myr_life_destroy(life);
    free(placed.particles);
    free(rules);
    stage_close(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_attractors_follow_the_articles_rule),
        cmocka_unit_test(forces_match_a_reference_far_from_the_origin_and_between_steps),
        cmocka_unit_test(curl_noise_has_no_divergence),
        cmocka_unit_test(live_counts_are_exact_and_slots_are_recycled),
        cmocka_unit_test(a_fast_emitter_leaves_no_gaps),
        cmocka_unit_test(a_new_rate_or_a_burst_leaves_the_living_alone),
        cmocka_unit_test(cones_and_meshes_emit_evenly),
        cmocka_unit_test(a_mesh_at_survey_coordinates_emits_as_finely_as_any),
        cmocka_unit_test(a_time_out_of_reach_is_refused_and_harms_nothing),
        cmocka_unit_test(particles_bounce_off_planes_balls_and_the_scene),
        cmocka_unit_test(sub_emitters_fire_on_death_collision_and_in_life),
        cmocka_unit_test(particle_life_in_a_scene_is_the_same_world),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
