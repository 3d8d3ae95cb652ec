// Big models of several meshes: their first pictures, and their hierarchies.
#include "pack/build.h"
#include "pack/hull.h"
#include "pack/preview.h"
#include "pack/reader.h"
#include "support/cut.h"
#include "support/shapes.h"
#include "support/test.h"

// The same for the same triangles in any order.
static uint64_t checksum_and_free(triangle_list triangles)
{
    uint64_t sum = 0;
    for (const cut_triangle *at = triangles.items; at < triangles.items + triangles.count; at++) {
        uint64_t own = at->material + 1;
        for (int corner = 0; corner < 3; corner++) {
            uint32_t words[5];
            memcpy(words, &at->corners[corner].position, sizeof(vec3));
            memcpy(words + 3, at->corners[corner].uvs, sizeof(vec2));
            for (size_t i = 0; i < COUNT_OF(words); i++)
                own = (own ^ own >> 29 ^ words[i]) * 0x9e3779b97f4a7c15U;
        }
        sum += own;
    }
    free(triangles.items);
    return sum;
}

// Of each size that is treated in a way of its own, with and without texture coordinates.
static model mixed_model(void)
{
    model source = shape_model(shape_square());
    shape_add_to_model(&source, shape_faceted(12));
    shape_add_to_model(&source, shape_terrain(501, 1));
    shape_add_to_model(&source, shape_seamed(40, 5, 3));
    shape_add_to_model(&source, shape_seamed(10, 2, 3));
    shape_add_to_model(&source, shape_sphere(2, 0));
    return source;
}

static void a_preview_holds_every_mesh(void **state)
{
    (void)state;
    myr_error error;
    model source = mixed_model();
    uint64_t expected[6];
    for (size_t m = 0; m < COUNT_OF(expected); m++)
        expected[m] = checksum_and_free(mesh_triangles(&source.meshes.items[m]));
    pack *preview;
    assert_ok(preview = pack_preview(&source, "parts", 3, &error));
    decoded_pack decoded = decode_pack(preview);
    for (uint32_t m = 0; m < COUNT_OF(expected); m++)
        assert_int_equal(checksum_and_free(select_cut(&decoded, (cut_desc){.mesh = m, .error = 1000})), expected[m]);
    decoded_pack_free(&decoded);
}

static void a_preview_keeps_to_the_limits(void **state)
{
    (void)state;
    myr_error error;
    model source = shape_model(shape_square());
    shape_add_to_model(&source, shape_square());
    source.meshes.items[1].positions[0].x = 1e16F;
    assert_fails(pack_preview(&source, "parts", 2, &error), MYR_ERROR_LIMIT, "1e15");
}

static void each_mesh_has_its_share_of_the_hull(void **state)
{
    (void)state;
    myr_error error;
    model source = shape_model(shape_square());
    shape_add_to_model(&source, shape_sphere(20, 0));
    box_list hull = {0};
    assert_ok(hull_measure(&source, (box){{-1, -1, -1}, {1, 1, 1}}, 2, &hull, &error));
    assert_int_equal(hull.count % 2, 0);
    float reaches[2] = {0}; // along (1, 1, 1)
    for (size_t i = 0; i < hull.count; i++) {
        float *reach = &reaches[2 * i / hull.count];
        *reach = MAX(*reach, hull.items[i].max.x + hull.items[i].max.y + hull.items[i].max.z);
    }
    assert_true(reaches[0] == 2);
    assert_true(fabsf(reaches[1] - sqrtf(3)) < 0.08F);
    free(hull.items);
    model_free(&source);
}

static void much_repeated_meshes_need_a_hierarchy(void **state)
{
    (void)state;
    mesh parts[] = {{.triangle_count = 1999000}, {.triangle_count = 1000}, {.kind = MESH_POINTS}};
    placement placed[6] = {{.mesh = 1}};
    model source = {.meshes = {parts, 2}, .placements = {placed, 5}};
    assert_true(is_big_model(&source));
    source.placements.count = 6;
    assert_false(is_big_model(&source));
    source.placements.count = 2;
    source.meshes.count = 3;
    assert_false(is_big_model(&source));
}

static bytes build_bytes(const model *source, uint32_t threads)
{
    myr_error error;
    pack_sink sink = {0};
    assert_ok(pack_build(source, &(myr_load_desc){.threads = threads}, (bytes){0}, &sink, &error));
    return (bytes){sink.memory.items, sink.memory.count};
}

static void chunks_of_one_job_meet_without_cracks(void **state)
{
    (void)state;
    myr_error error;
    model source = {0};
    for (int i = 0; i < 4; i++)
        shape_add_to_model(&source, shape_sphere(74, 0.1F)); // of two chunks
    bytes alone = build_bytes(&source, 1), together = build_bytes(&source, 3);
    assert_int_equal(alone.size, together.size);
    assert_memory_equal(alone.data, together.data, alone.size);
    free((void *)alone.data);
    pack *built;
    assert_ok(built = pack_open_memory(together, "balls", &error));
    decoded_pack decoded = decode_pack(built);
    const vec3 eye = {2.7F, 1.8F, 0.45F}; // outside the root's sphere, or no error would choose the root
    for (int exponent = -30; exponent <= 6; exponent += exponent < -10 ? 20 : 2) {
        triangle_list cut = select_cut(&decoded, (cut_desc){.mesh = 2, .error = ldexpf(1, exponent), .eye = &eye});
        assert_int_equal(count_open_edges(&cut), 0);
        assert_true(exponent > -30 || cut.count == 12 * 74 * 74);
        assert_true(exponent < 6 || (cut.count >= 4 && cut.count <= 100));
        free(cut.items);
    }
    decoded_pack_free(&decoded);
    model_free(&source);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_preview_holds_every_mesh),
        cmocka_unit_test(a_preview_keeps_to_the_limits),
        cmocka_unit_test(each_mesh_has_its_share_of_the_hull),
        cmocka_unit_test(much_repeated_meshes_need_a_hierarchy),
        cmocka_unit_test(chunks_of_one_job_meet_without_cracks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
