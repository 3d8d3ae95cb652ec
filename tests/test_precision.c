// How closely a pack keeps its source's numbers.
#include "pack/hull.h"
#include "support/cut.h"
#include "support/shapes.h"
#include "support/test.h"

#include <stdio.h>

// A millimetre-sized triangle far from zero, after `strays` vertices at zero that nothing uses.
static const char *write_survey(bool ply, int strays)
{
    const char *path = scratch_path(ply ? "survey.ply" : "survey.obj"), *mark = ply ? "" : "v ";
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    if (ply)
        (void)fprintf(file,
                      "ply\nformat ascii 1.0\nelement vertex %d\nproperty double x\nproperty double y\n"
                      "property double z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n",
                      strays + 3);
    for (int i = 0; i < strays; i++)
        (void)fprintf(file, "%s0 0 0\n", mark);
    (void)fprintf(file, "%s4500000.001 300 -5400000\n%s4500000.004 300 -5400000\n%s4500000.001 300.004 -5400000\n",
                  mark, mark, mark);
    (void)fprintf(file, "%s %d %d %d\n", ply ? "3" : "f", strays + !ply, strays + !ply + 1, strays + !ply + 2);
    assert_int_equal(fclose(file), 0);
    return path;
}

static void unused_vertices_cost_no_precision(void **state)
{
    (void)state;
    myr_error error;
    for (int trial = 0; trial < 4; trial++) {
        pack *loaded;
        assert_ok(loaded = pack_load(write_survey(trial % 2, trial < 2 ? 1 : 100), &(myr_load_desc){.no_cache = true},
                                     &error));
        assert_true(fabs(loaded->bounds.min.x - 4500000.001) < 1e-7);
        decoded_pack decoded = decode_pack(loaded);
        triangle_list cut = select_cut(&decoded, (cut_desc){0});
        assert_int_equal(cut.count, 1);
        double perimeter = 0;
        for (int c = 0; c < 3; c++)
            perimeter +=
                vec3_length(vec3_sub(cut.items->corners[c].position, cut.items->corners[(c + 1) % 3].position));
        assert_true(fabs(perimeter - (0.003 + 0.004 + 0.005)) < 1e-7);
        free(cut.items);
        decoded_pack_free(&decoded);
    }
}

static void the_hull_leaves_out_stray_vertices(void **state)
{
    (void)state;
    myr_error error;
    model source = shape_model(shape_terrain(8, 1));
    mesh *shape = source.meshes.items;
    shape->triangle_count = 1;
    float_box used = sample_box(shape);
    shape->positions[shape->vertex_count - 1] = (vec3){0, 1e6F, 0};
    box_list hull = {0};
    assert_ok(hull_measure(&source, (box){{-1, -9, -1}, {1, 9, 1}}, 1, &hull, &error));
    float highest = -INFINITY;
    for (size_t i = 0; i < hull.count; i++)
        highest = MAX(highest, hull.items[i].max.y);
    assert_true(highest >= used.max.y && highest < 9);
    free(hull.items);
    model_free(&source);
}

// The texture is projected from above, so each position says where it should be.
static void a_scans_texture_slides_far_less_than_the_error(void **state)
{
    (void)state;
    myr_error error;
    mesh scan = shape_terrain(104, 2);
    for (uint32_t v = 0; v < scan.vertex_count; v++) {
        vec3 *at = &scan.positions[v];
        *at = (vec3){roundf(at->x * 1024) / 1024, at->y, roundf(at->z * 1024) / 1024};
        scan.uvs[0][v] = (vec2){at->x * 0.45F + 0.5F, at->z * 0.45F + 0.5F};
    }
    model source = shape_model(scan);
    pack *built;
    assert_ok(built = pack_from_model(&source, "scan", NULL, &error));
    decoded_pack decoded = decode_pack(built);
    for (int step = 0; step < 5; step++) {
        float allowed = step ? ldexpf(0.002F, step) : 0, worst = 0;
        triangle_list cut = select_cut(&decoded, (cut_desc){.error = allowed});
        for (size_t i = 0; i < 3 * cut.count; i++) {
            const cut_corner *at = &cut.items[i / 3].corners[i % 3];
            worst = MAX(worst, fabsf(at->uvs[0].x - (at->position.x * 0.45F + 0.5F)));
            worst = MAX(worst, fabsf(at->uvs[0].y - (at->position.z * 0.45F + 0.5F)));
        }
        assert_true(worst <= MAX(0.251F / 8192, 0.45F * allowed / 8));
        assert_true(step < 4 || worst > 1.0F / 8192);
        free(cut.items);
    }
    decoded_pack_free(&decoded);
}

static void a_fragmented_scan_is_first_simplified_to_a_quarter(void **state)
{
    (void)state;
    for (uint32_t charts = 2; charts <= 21; charts += 19) {
        mesh scan = shape_seamed(42, charts, 1);
        triangle_list source = mesh_triangles(&scan);
        decoded_pack decoded = decode_model(shape_model(scan));
        size_t counts[2] = {0};
        float first_error = 0;
        for (const hierarchy_node *node = decoded.source->nodes;
             node < decoded.source->nodes + decoded.source->node_count; node++)
            for (uint32_t c = 0; node->page != NO_INDEX && c < node->count; c++) {
                uint32_t packed = leaf_cluster(&decoded, node, c)->counts;
                if (CLUSTER_LEVEL(packed) < 2)
                    counts[CLUSTER_LEVEL(packed)] += CLUSTER_TRIANGLES(packed);
                first_error = CLUSTER_LEVEL(packed) == 0 ? MAX(first_error, node->lod_error) : first_error;
            }
        assert_int_equal(counts[0], source.count);
        assert_true(fabs((double)counts[1] / (double)source.count - (charts == 2 ? 0.5 : 0.25)) < 0.03);
        triangle_list cut = select_cut(&decoded, (cut_desc){.error = first_error});
        assert_int_equal(count_open_edges(&cut), 0);
        source.count /= 16; // enough for brute force
        assert_true(farthest_distance(&source, &cut, 1) <= first_error);
        free(cut.items);
        free(source.items);
        decoded_pack_free(&decoded);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unused_vertices_cost_no_precision),
        cmocka_unit_test(the_hull_leaves_out_stray_vertices),
        cmocka_unit_test(a_fragmented_scan_is_first_simplified_to_a_quarter),
        cmocka_unit_test(a_scans_texture_slides_far_less_than_the_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
