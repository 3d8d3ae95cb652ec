#include "scene/generate/generate.h"
#include "support/test.h"

#include <string.h>

static model generated(recipe plan, uint32_t threads)
{
    myr_error error;
    model result;
    assert_ok(generate_model(&plan, threads, &result, &error));
    return result;
}

static recipe small(shape kind)
{
    recipe plan = default_recipe(kind);
    plan.triangles = 12000;
    return plan;
}

static dvec3 face_normal(const mesh *source, size_t triangle)
{
    const uint32_t *corners = &source->indices[3 * triangle];
    vec3 first = source->positions[corners[0]];
    return dvec3_from(
        vec3_cross(vec3_sub(source->positions[corners[1]], first), vec3_sub(source->positions[corners[2]], first)));
}

static uint32_t count_triangles(const model *source)
{
    uint32_t count = 0;
    for (size_t i = 0; i < source->meshes.count; i++)
        count += source->meshes.items[i].triangle_count;
    return count;
}

static void every_shape_is_sound_and_depends_on_its_seed_alone(void **state)
{
    (void)state;
    for (shape kind = 0; kind < SHAPE_COUNT; kind++) {
        recipe plan = small(kind);
        model first = generated(plan, 1), again = generated(plan, 4);
        plan.seed++;
        model other = generated(plan, 2);
        const mesh *made = first.meshes.items;
        bool is_exact = kind <= SHAPE_MOUNTAIN;
        assert_uint_in_range(count_triangles(&first), is_exact ? 11400 : 9000, is_exact ? 12600 : 13500);
        assert_memory_equal(made->positions, again.meshes.items->positions, made->vertex_count * sizeof(vec3));
        assert_memory_equal(made->colors, again.meshes.items->colors, made->vertex_count * sizeof(uint32_t));
        size_t shared = MIN(made->vertex_count, other.meshes.items->vertex_count) * sizeof(vec3);
        assert_int_equal(memcmp(made->positions, other.meshes.items->positions, shared) == 0, kind == SHAPE_PLANE);
        for (uint32_t i = 0; i < made->vertex_count; i++) {
            assert_true(vec3_length(made->positions[i]) < (kind >= SHAPE_WALL ? 2.3 : 1.7 * plan.size));
            assert_true(fabsf(vec3_length(made->normals[i]) - 1) < 1e-4F);
        }
        uint32_t agreeing = 0;
        for (size_t i = 0; i < made->triangle_count; i++)
            agreeing += dvec3_dot(face_normal(made, i), dvec3_from(made->normals[made->indices[3 * i]])) > 0;
        if (agreeing <= 0.97 * made->triangle_count)
            fail_msg("only %u triangles of the %s face as their normals do", agreeing, shape_names[kind]);
        model_free(&first);
        model_free(&again);
        model_free(&other);
        plan.triangles = MIN_GENERATED_TRIANGLES;
        first = generated(plan, 1);
        assert_uint_in_range(count_triangles(&first), is_exact ? 190 : 90, is_exact ? 210 : 1100);
        model_free(&first);
    }
}

// A closed surface's areas cancel, and its volume is positive if it faces outwards.
static void rocks_and_knots_are_closed_and_face_outwards(void **state)
{
    (void)state;
    const shape solids[] = {SHAPE_ROCK, SHAPE_KNOT};
    for (size_t i = 0; i < COUNT_OF(solids); i++) {
        model solid = generated(small(solids[i]), 0);
        const mesh *made = solid.meshes.items;
        dvec3 area = {0};
        double volume = 0;
        for (size_t triangle = 0; triangle < made->triangle_count; triangle++) {
            area = dvec3_add(area, face_normal(made, triangle));
            volume +=
                dvec3_dot(face_normal(made, triangle), dvec3_from(made->positions[made->indices[3 * triangle]])) / 6;
        }
        assert_true(dvec3_length(area) < 1e-5);
        assert_true(volume > 0.03 && volume < M_PI / 6);
        assert_int_equal(made->vertex_count - made->triangle_count / 2, solids[i] == SHAPE_ROCK ? 2 : 0); // Euler
        model_free(&solid);
    }
}

static void terrain_tiles_meet_exactly_and_follow_the_height_function(void **state)
{
    (void)state;
    enum { SIDE = 50 };
    recipe plan = default_recipe(SHAPE_TERRAIN);
    plan.triangles = 2 * SIDE * SIDE;
    plan.size = 333;
    plan.skirt = 1;
    plan.tile[0] = -1001;
    plan.tile[1] = 7;
    model west = generated(plan, 0);
    plan.tile[0]++;
    model east = generated(plan, 0);
    const mesh *a = west.meshes.items, *b = east.meshes.items;
    for (size_t row = 0; row <= SIDE; row++) {
        size_t right = row * (SIDE + 1) + SIDE, left = row * (SIDE + 1);
        dvec3 point = dvec3_add(a->origin, dvec3_from(a->positions[right]));
        assert_true(dvec3_length(dvec3_sub(point, dvec3_add(b->origin, dvec3_from(b->positions[left])))) == 0);
        assert_memory_equal(&a->normals[right], &b->normals[left], sizeof(vec3));
        assert_int_equal(a->colors[right], b->colors[left]);
        assert_true(fabs(terrain_height(&plan, point.x, point.z) - point.y) < 1e-3);
        assert_true(dvec3_dot(terrain_normal(&plan, point.x, point.z), dvec3_from(a->normals[right])) > 0.9999);
    }
    model_free(&west);
    model_free(&east);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shape_is_sound_and_depends_on_its_seed_alone),
        cmocka_unit_test(rocks_and_knots_are_closed_and_face_outwards),
        cmocka_unit_test(terrain_tiles_meet_exactly_and_follow_the_height_function),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
