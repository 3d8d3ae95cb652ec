// Ruins, props, sites and textures, against the sizes that their recipes ask for.
#include "scene/generate/generate.h"
#include "scene/generate/texture.h"
#include "support/test.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>

static model generated(recipe plan)
{
    myr_error error;
    model result;
    plan.triangles = 2000;
    assert_ok(generate_model(&plan, 0, &result, &error));
    return result;
}

static recipe intact(shape kind)
{
    recipe plan = default_recipe(kind);
    plan.ruin.decay = 0;
    return plan;
}

static box placed_bounds(const model *ruin, const placement *stone)
{
    const mesh *own = &ruin->meshes.items[stone->mesh];
    box bounds = EMPTY_BOX;
    for (uint32_t i = 0; i < own->vertex_count; i++)
        bounds = box_include(bounds, transform_point(&stone->transform, dvec3_from(own->positions[i])));
    return bounds;
}

static box whole_bounds(const model *ruin)
{
    box bounds = EMPTY_BOX;
    for (size_t i = 0; i < ruin->placements.count; i++)
        bounds = box_union(bounds, placed_bounds(ruin, &ruin->placements.items[i]));
    return bounds;
}

// Whether the line along Z through the point meets a triangle.
static bool blocks_view(const model *ruin, double x, double y)
{
    for (const placement *stone = ruin->placements.items; stone < ruin->placements.items + ruin->placements.count;
         stone++) {
        const mesh *own = &ruin->meshes.items[stone->mesh];
        if (hypot(stone->transform.rows[0][3] - x, stone->transform.rows[1][3] - y) > 1.5)
            continue;
        for (const uint32_t *corners = own->indices; corners < own->indices + mesh_corner_count(own); corners += 3) {
            int left = 0;
            for (int i = 0; i < 3; i++) {
                dvec3 a = transform_point(&stone->transform, dvec3_from(own->positions[corners[i]]));
                dvec3 b = transform_point(&stone->transform, dvec3_from(own->positions[corners[(i + 1) % 3]]));
                left += (b.x - a.x) * (y - a.y) > (b.y - a.y) * (x - a.x);
            }
            if (left == 3)
                return true;
        }
    }
    return false;
}

// The arch is 6 wide with its crown at 8: a half circle from 5 up, or two arcs of radius 6 from 2.5 up.
static void a_wall_is_solid_around_an_open_arch(void **state)
{
    (void)state;
    for (int pointed = 0; pointed <= 1; pointed++) {
        recipe plan = intact(SHAPE_WALL);
        plan.size = plan.ruin.length = 10;
        plan.ruin.bays = 1;
        plan.ruin.pointed = pointed;
        plan.ruin.width = 2;
        model wall = generated(plan);
        uint32_t random = 1, solid = 0, closed = 0;
        for (int i = 0; i < 400; i++) {
            double x = 9.8 * random_unit(&random) - 4.9, y = 0.1 + 9.8 * random_unit(&random);
            double outside = hypot(fabs(x) + 3 * pointed, MAX(y - (pointed ? 2.5 : 5), 0.0)) - 3 * (1 + pointed);
            if (outside < -0.1)
                assert_false(blocks_view(&wall, x, y));
            solid += outside > 0.1;
            closed += outside > 0.1 && blocks_view(&wall, x, y);
        }
        assert_true(solid > 150 && closed > 0.98 * solid); // light may pass where four corners meet
        model_free(&wall);
    }
}

static void ruins_have_the_sizes_that_they_were_given(void **state)
{
    (void)state;
    const struct {
        shape kind;
        dvec3 top; // the far corner of its box
    } cases[] = {{SHAPE_WALL, {6, 6, 0.5}},
                 {SHAPE_TOWER, {4.1, 24, 4.1}},
                 {SHAPE_COLONNADE, {6.7, 7 + 1.55 * 0.9, 0.7}},
                 {SHAPE_STEPS, {2.6, 2, 2}},
                 {SHAPE_PAVING, {6, 0.1, 2}}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        model ruin = generated(intact(cases[i].kind));
        assert_true(dvec3_length(dvec3_sub(whole_bounds(&ruin).max, cases[i].top)) < 0.15);
        for (size_t stone = 0; stone < ruin.placements.count; stone++)
            assert_true(transform_determinant(&ruin.placements.items[stone].transform) > 0);
        model_free(&ruin);
    }
}

static void a_profile_says_what_stands_and_ivy_moves_no_stone(void **state)
{
    (void)state;
    recipe plan = intact(SHAPE_WALL);
    plan.ruin.profile_count = 2;
    plan.ruin.profile[1] = 1;
    model bare = generated(plan);
    for (int x = -4; x <= 4; x += 2) {
        assert_true(blocks_view(&bare, x + 0.03, 3 + x / 2.0 - 0.75));
        assert_false(blocks_view(&bare, x, 3 + x / 2.0 + 0.75));
    }
    plan.ruin.ivy = 0.8;
    model green = generated(plan);
    size_t stones = 0;
    for (const placement *own = green.placements.items; own < green.placements.items + green.placements.count; own++)
        if (own->mesh < bare.meshes.count)
            assert_memory_equal(own, &bare.placements.items[stones++], sizeof *own);
    assert_true(stones == bare.placements.count && green.placements.count > stones + 20);
    model_free(&bare);
    model_free(&green);
}

static void banners_and_torches_have_frames(void **state)
{
    (void)state;
    for (shape kind = SHAPE_BANNER; kind <= SHAPE_TORCH; kind++) {
        model prop = generated(default_recipe(kind));
        assert_int_equal(prop.deformables.count, 1);
        assert_true(prop.deltas.count >= (size_t)24 * prop.meshes.items->vertex_count);
        assert_true(fabs(whole_bounds(&prop).max.y / default_recipe(kind).size - 1.15) < 0.4);
        assert_int_equal(prop.meshes.items->uvs[0] != NULL, kind == SHAPE_BANNER);
        model_free(&prop);
    }
}

static void a_focused_terrain_follows_its_sites(void **state)
{
    (void)state;
    recipe plan = default_recipe(SHAPE_TERRAIN), natural;
    plan.triangles = 2000;
    dvec3_store(plan.focus, (dvec3){100, -50, 10});
    natural = plan;
    plan.sites[plan.site_count++] = (site){{100, 30, -50}, {100, 50, -10}, .radius = 8, .blend = 20};
    assert_true(fabs(terrain_height(&plan, 107, -40) - 35) < 1e-9);
    assert_true(fabs(terrain_height(&plan, 118, -50) - (30 + terrain_height(&natural, 118, -50)) / 2) < 1e-9);
    assert_true(terrain_height(&plan, 100, 19) == terrain_height(&natural, 100, 19));
    plan.erosion = 1;
    model land = generated(plan);
    const mesh *made = land.meshes.items;
    uint32_t near = 0;
    for (const vec3 *point = made->positions; point < made->positions + made->vertex_count; point++) {
        assert_true(fabs(MAX(terrain_height(&plan, point->x, point->z), 0.0) - point->y) < 0.01);
        near += fabsf(point->x - 100) < 50 && fabsf(point->z + 50) < 50;
    }
    assert_true(near > made->vertex_count / 5); // on a hundredth of the area
    assert_true(fabs(whole_bounds(&land).min.x + 500) < 1e-3 && fabs(whole_bounds(&land).max.z - 500) < 1e-3);
    model_free(&land);
}

static void patterns_tile_or_end_clear(void **state)
{
    (void)state;
    for (pattern kind = 0; kind < PATTERN_EMBLEM; kind++) {
        texture_recipe plan = default_texture_recipe(kind);
        for (int i = 0; i < 50; i++) {
            double along = (i + 0.31) / 50;
            const texel edges[2][2] = {{paint_pattern(&plan, 0, along), paint_pattern(&plan, 1, along)},
                                       {paint_pattern(&plan, along, 0), paint_pattern(&plan, along, 1)}};
            for (int axis = 0; axis < 2; axis++) {
                const texel *pair = edges[axis];
                assert_true(pair[0].clearness == (kind >= PATTERN_STAIN) && pair[1].clearness == pair[0].clearness);
                assert_true(fabs(pair[0].height - pair[1].height) < 1e-9);
                assert_true(pair[0].clearness == 1 || dvec3_length(dvec3_sub(pair[0].color, pair[1].color)) < 1e-9);
            }
        }
    }
}

static void a_normal_map_leans_away_from_rising_ground(void **state)
{
    (void)state;
    enum { SIDE = 256 };
    texture_recipe plan = default_texture_recipe(PATTERN_RIPPLES);
    plan.side = SIDE;
    myr_error error;
    myr_image both;
    assert_ok(generate_texture(&plan, 3, &both, &error));
    double squared_error = 0, squared_slope = 0;
    for (size_t i = 0; i < SIDE; i++) {
        double u = ((double)i + 0.5) / SIDE, height = paint_pattern(&plan, u, u).height;
        double right = (paint_pattern(&plan, u + 1e-6, u).height - height) / 1e-6;
        double up = (paint_pattern(&plan, u, u - 1e-6).height - height) / 1e-6;
        const uint8_t *normal = &both.pixels[4 * ((SIDE + i) * SIDE + i)];
        squared_error += pow((normal[0] - 127.5) / (normal[2] - 127.5) + right, 2) +
                         pow((normal[1] - 127.5) / (normal[2] - 127.5) + up, 2);
        squared_slope += right * right + up * up;
    }
    assert_true(squared_error < 0.05 * squared_slope);
    myr_image_free(&both);
}

static void a_texture_is_read_from_the_cache_unless_it_is_damaged(void **state)
{
    (void)state;
    texture_recipe plan = default_texture_recipe(PATTERN_STAIN);
    plan.side = 32;
    myr_error error;
    myr_load_desc desc = {.cache_dir = scratch_path("textures")};
    myr_image made, again;
    glob_t found;
    assert_ok(cached_texture(&plan, &desc, &made, &error));
    assert_true(glob(scratch_path("textures/*"), 0, NULL, &found) == 0 && found.gl_pathc == 1);
    made.pixels[0] ^= 1;
    assert_ok(myr_image_write(&made, scratch_path("marked.png"), &error));
    assert_int_equal(rename(scratch_path("marked.png"), found.gl_pathv[0]), 0);
    for (int damaged = 0; damaged < 2; damaged++) {
        assert_ok(cached_texture(&plan, &desc, &again, &error));
        assert_memory_equal(made.pixels, again.pixels, (size_t)8 * 32 * 32);
        myr_image_free(&again);
        made.pixels[0] ^= 1;
        assert_int_equal(rename(scratch_text("broken", "\x89PNG"), found.gl_pathv[0]), 0);
    }
    myr_image_free(&made);
    globfree(&found);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wall_is_solid_around_an_open_arch),
        cmocka_unit_test(ruins_have_the_sizes_that_they_were_given),
        cmocka_unit_test(a_profile_says_what_stands_and_ivy_moves_no_stone),
        cmocka_unit_test(banners_and_torches_have_frames),
        cmocka_unit_test(a_focused_terrain_follows_its_sites),
        cmocka_unit_test(patterns_tile_or_end_clear),
        cmocka_unit_test(a_normal_map_leans_away_from_rising_ground),
        cmocka_unit_test(a_texture_is_read_from_the_cache_unless_it_is_damaged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
