// What only big models meet, tried on small ones: the memory cap, regions, grouping in parts, and previews.
#include "import/import.h"
#include "pack/build.h"
#include "pack/cache.h"
#include "pack/chunks.h"
#include "pack/grouping.h"
#include "pack/hull.h"
#include "pack/preview.h"
#include "pack/reader.h"
#include "support/cut.h"
#include "support/shape_files.h"
#include "support/shapes.h"
#include "support/test.h"

#include <stdio.h>

static void the_cap_does_not_change_a_mesh(void **state)
{
    (void)state;
    myr_error error;
    const char *names[] = {"pebbles.ply", "pebbles.stl", "pebbles.obj"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *path = write_shape(names[i], shape_many_parts(480, 1));
        model roomy, capped;
        myr_load_desc tight = {.threads = 3, .cache_dir = scratch_path("spill"), .build_memory_mib = 1};
        assert_ok(import_model(path, NULL, &roomy, &error) && import_model(path, &tight, &capped, &error));
        assert_false(spill_has_overflowed(roomy.spill));
        assert_true(spill_has_overflowed(capped.spill));
        triangle_list expected = mesh_triangles(roomy.meshes.items), found = mesh_triangles(capped.meshes.items);
        assert_int_equal(found.count, 480 * 48);
        assert_memory_equal(expected.items, found.items, found.count * sizeof *found.items);
        free(expected.items);
        free(found.items);
        model_free(&roomy);
        model_free(&capped);
    }
    assert_int_equal(remove(scratch_path("spill")), 0); // only an empty folder can be removed
}

static void note_progress(void *user, const char *task, double fraction)
{
    assert_string_equal(task, "Building");
    assert_true(fraction >= *(double *)user && fraction <= 1);
    *(double *)user = fraction;
}

static void the_cap_does_not_change_a_pack(void **state)
{
    (void)state;
    myr_error error;
    double progress = 0;
    const char *path = write_shape("ball.ply", shape_sphere(76, 0.1F));
    myr_load_desc tight = {.threads = 1, .build_memory_mib = 1, .observer = {NULL, note_progress, &progress}};
    bytes roomy, capped;
    assert_ok(myr_build_pack(path, scratch_path("roomy.myr"), &(myr_load_desc){.threads = 3}, &error));
    assert_ok(myr_build_pack(path, scratch_path("capped.myr"), &tight, &error));
    assert_true(progress == 1);
    assert_ok(file_map(scratch_path("roomy.myr"), &roomy, &error));
    assert_ok(file_map(scratch_path("capped.myr"), &capped, &error));
    assert_int_equal(roomy.size, capped.size);
    assert_memory_equal(roomy.data, capped.data, roomy.size);
    file_unmap(&roomy);
    file_unmap(&capped);
}

static void regions_meet_without_cracks(void **state)
{
    (void)state;
    myr_error error;
    model source = shape_model(shape_sphere(106, 0.1F)); // two regions of two chunks
    pack_sink sink = {0};
    pack *built;
    assert_ok(pack_build_in_regions(&source, &(myr_load_desc){0}, 2, (bytes){0}, &sink, &error));
    assert_ok(built = pack_open_memory((bytes){sink.memory.items, sink.memory.count}, "ball", &error));
    decoded_pack decoded = decode_pack(built);
    triangle_list cut = select_cut(&decoded, (cut_desc){.error = 100});
    assert_uint_in_range(cut.count, 4, 100);
    free(cut.items);
    for (int exponent = -10; exponent <= 2; exponent += 2) {
        cut = select_cut(&decoded, (cut_desc){.error = ldexpf(1, exponent), .eye = &(vec3){1.8F, 1.2F, 0.3F}});
        assert_int_equal(count_open_edges(&cut), 0);
        free(cut.items);
    }
    decoded_pack_free(&decoded);
    model_free(&source);
}

typedef struct position_use {
    uint64_t hash;
    uint32_t group;
    bool locked;
} position_use;

static int compare_uses(const void *left, const void *right)
{
    const position_use *a = left, *b = right;
    return a->hash != b->hash ? (a->hash > b->hash) - (a->hash < b->hash) : (int)a->group - (int)b->group;
}

static void parts_lock_exactly_where_groups_meet(void **state)
{
    (void)state;
    myr_error error;
    mesh shape = shape_sphere(120, 0.1F);
    mesh_grid grid;
    mesh_chunks chunks;
    cluster_list clusters = {0};
    assert_ok(grid_choose(&shape, true, 0, &grid, &error) && chunks_divide(&chunks, &shape, &grid, 8, 2, &error));
    for (uint32_t i = 0; i < chunks.count; i++)
        assert_ok(chunks_load(&chunks, i, &clusters, &error));
    uint32_t starts[2048], group_count;
    assert_uint_in_range(clusters.count, 1025, COUNT_OF(starts) - 1);
    assert_ok(group_clusters(&clusters, 1, 3, starts, &group_count, &error));
    assert_int_equal(starts[group_count], clusters.count);
    position_use *uses;
    size_t count = 0;
    assert_ok(ALLOCATE(uses, clusters.count * CLUSTER_MAX_VERTICES, &error));
    for (uint32_t c = 0, group = 0; c < clusters.count; c++) {
        const build_cluster *member = clusters.items[c];
        group += c == starts[group + 1];
        for (uint32_t v = 0; v < member->vertex_count; v++)
            uses[count++] =
                (position_use){position_hash(member->vertices[v].position), group, member->flags[v] & VERTEX_LOCKED};
    }
    qsort(uses, count, sizeof *uses, compare_uses);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && uses[end].hash == uses[first].hash)
            end++;
        for (size_t i = first; i < end; i++)
            assert_int_equal(uses[i].locked, uses[first].group != uses[end - 1].group);
    }
    free(uses);
    cluster_list_free(&clusters);
    chunks_free(&chunks);
    mesh_free(&shape);
}

static int compare_triangles(const void *left, const void *right)
{
    const cut_triangle *a = left, *b = right;
    uint64_t first = 0, second = 0;
    for (int corner = 0; corner < 3; corner++) {
        first = 3 * first + position_hash(a->corners[corner].position);
        second = 3 * second + position_hash(b->corners[corner].position);
    }
    return (first > second) - (first < second);
}

static void check_preview(mesh shape)
{
    myr_error error;
    triangle_list expected = mesh_triangles(&shape);
    model source = shape_model(shape);
    pack *preview;
    assert_ok(preview = pack_preview(&source, "shape", 3, &error));
    decoded_pack decoded = decode_pack(preview);
    triangle_list found = select_cut(&decoded, (cut_desc){.error = 1000});
    assert_int_equal(found.count, expected.count);
    qsort(expected.items, expected.count, sizeof *expected.items, compare_triangles);
    qsort(found.items, found.count, sizeof *found.items, compare_triangles);
    for (size_t t = 0; t < found.count; t++) {
        assert_int_equal(found.items[t].material, expected.items[t].material);
        for (int corner = 0; corner < 3; corner++) {
            cut_corner a = found.items[t].corners[corner], b = expected.items[t].corners[corner];
            assert_memory_equal(&a.position, &b.position, sizeof a.position);
            assert_memory_equal(a.uvs, b.uvs, sizeof a.uvs);
            assert_true(vec3_length(vec3_sub(a.normal, b.normal)) < 2e-4F);
        }
    }
    free(expected.items);
    free(found.items);
    decoded_pack_free(&decoded);
}

static void a_preview_holds_the_source(void **state)
{
    (void)state;
    check_preview(shape_seamed(60, 5, 7));
    check_preview(shape_faceted(30));
    // A stray point crowds the others into one bucket, where clusters fill up.
    mesh crowded = shape_terrain(60, 1);
    crowded.positions[crowded.indices[0]].x = 100;
    check_preview(crowded);
}

static void the_hull_holds_every_vertex(void **state)
{
    (void)state;
    myr_error error;
    model source = shape_model(shape_sphere(40, 0.1F));
    mesh shape = source.meshes.items[0];
    box_list hull = {0};
    assert_ok(hull_measure(&source, (box){{-2, -2, -2}, {2, 2, 2}}, 2, &hull, &error));
    uint32_t seed = 1;
    for (int i = 0; i < 50; i++) {
        dvec3 along = {random_unit(&seed) - 0.5, random_unit(&seed) - 0.5, random_unit(&seed) - 0.5};
        vec3 way = vec3_normalize(vec3_from(along));
        float exact = 0, rough = 0;
        for (uint32_t v = 0; v < shape.vertex_count; v++)
            exact = MAX(exact, vec3_dot(way, shape.positions[v]));
        for (size_t c = 0; c < hull.count; c++) {
            vec3 low = hull.items[c].min, high = hull.items[c].max;
            rough = MAX(rough, vec3_dot(way, (vec3){way.x > 0 ? high.x : low.x, way.y > 0 ? high.y : low.y,
                                                    way.z > 0 ? high.z : low.z}));
        }
        assert_true(rough >= exact && rough < exact + 0.05F);
    }
    free(hull.items);
    model_free(&source);
}

static bool was_seen(const char *path)
{
    myr_error error;
    cache_stamp stamp = {0};
    assert_ok(cache_stamp_add(&stamp, path, &error));
    bool seen = cache_was_seen(scratch_path("entry"), &stamp);
    free(stamp.items);
    return seen;
}

static void a_changed_file_is_new_again(void **state)
{
    (void)state;
    assert_false(was_seen(scratch_text("scan.ply", "first")));
    assert_null(cache_open(scratch_path("entry"), "scan.ply"));
    assert_true(was_seen(scratch_path("scan.ply")));
    assert_false(was_seen(scratch_text("scan.ply", "second")));
    assert_true(was_seen(scratch_path("scan.ply")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cap_does_not_change_a_mesh), cmocka_unit_test(the_cap_does_not_change_a_pack),
        cmocka_unit_test(regions_meet_without_cracks),    cmocka_unit_test(parts_lock_exactly_where_groups_meet),
        cmocka_unit_test(a_preview_holds_the_source),     cmocka_unit_test(the_hull_holds_every_vertex),
        cmocka_unit_test(a_changed_file_is_new_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
