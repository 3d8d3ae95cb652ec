#include "support/cut.h"
#include "support/shapes.h"
#include "support/test.h"

#include <string.h>

enum { SPHERE, TERRAIN, SEAMED, FACETED, PEBBLES, FOLIAGE, CHUNKED, SHAPE_COUNT };

typedef struct built_shape {
    triangle_list source;
    decoded_pack decoded;
    bool closed;
} built_shape;

static int build_shapes(void **state)
{
    static built_shape shapes[SHAPE_COUNT];
    mesh meshes[SHAPE_COUNT] = {shape_sphere(24, 0.1F), shape_terrain(50, 1),     shape_seamed(20, 5, 7),
                                shape_faceted(16),      shape_many_parts(150, 2), shape_foliage(3000, 0.04F, 3),
                                shape_sphere(76, 0.1F)};
    for (int i = 0; i < SHAPE_COUNT; i++) {
        shapes[i].source = mesh_triangles(&meshes[i]);
        shapes[i].decoded = decode_model(shape_model(meshes[i]));
        shapes[i].closed = i != TERRAIN && i != FOLIAGE;
    }
    *state = shapes;
    return 0;
}

static int free_shapes(void **state)
{
    built_shape *shapes = *state;
    for (int i = 0; i < SHAPE_COUNT; i++) {
        free(shapes[i].source.items);
        decoded_pack_free(&shapes[i].decoded);
    }
    return 0;
}

static void no_error_gives_the_source(void **state)
{
    const built_shape *shapes = *state;
    for (int i = 0; i < SHAPE_COUNT; i++) {
        triangle_list cut = select_cut(&shapes[i].decoded, (cut_desc){0});
        assert_int_equal(cut.count, shapes[i].source.count);
        assert_int_equal(count_open_edges(&cut), count_open_edges(&shapes[i].source));
        if (i == SPHERE || i == TERRAIN)
            assert_true(farthest_distance(&cut, &shapes[i].source, 1) < 2e-7);
        free(cut.items);
    }
}

// Root pages, and a random choice of those whose parents are there.
static void choose_resident(const pack *source, bool *resident, uint32_t *seed)
{
    for (uint32_t p = 0; p < source->page_count; p++) {
        resident[p] = p < source->root_page_count || random_unit(seed) < 0.85;
        for (uint32_t i = 0; i < source->pages[p].parent_count; i++)
            resident[p] &= resident[source->page_parents[source->pages[p].first_parent + i]];
    }
}

static void every_cut_of_a_closed_mesh_is_closed(void **state)
{
    const built_shape *shapes = *state;
    uint32_t seed = 1;
    bool resident[64];
    for (int i = 0; i < SHAPE_COUNT; i++)
        for (int trial = 0; shapes[i].closed && trial < 24; trial++) {
            vec3 eye = {(float)random_unit(&seed) * 3, (float)random_unit(&seed) - 0.5F, (float)random_unit(&seed)};
            assert_true(shapes[i].decoded.source->page_count <= COUNT_OF(resident));
            choose_resident(shapes[i].decoded.source, resident, &seed);
            cut_desc desc = {.error = 0.002F * powf(1.3F, (float)trial),
                             .eye = trial % 2 ? &eye : NULL,
                             .resident = trial % 3 ? NULL : resident};
            triangle_list cut = select_cut(&shapes[i].decoded, desc);
            assert_true(cut.count > 0);
            assert_int_equal(count_open_edges(&cut), 0);
            free(cut.items);
        }
}

static void assert_sphere_holds(vec4 outer, vec4 inner)
{
    dvec3 apart = {(double)outer.x - inner.x, (double)outer.y - inner.y, (double)outer.z - inner.z};
    assert_true((dvec3_length(apart) + inner.w) * (1 + 5e-5) <= outer.w);
}

static void assert_box_holds(const hierarchy_node *outer, vec3 center, vec3 extent)
{
    dvec3 apart = dvec3_sub(dvec3_from(center), dvec3_from(outer->center));
    assert_true(fabs(apart.x) + extent.x <= outer->extent.x + 1e-6 &&
                fabs(apart.y) + extent.y <= outer->extent.y + 1e-6 &&
                fabs(apart.z) + extent.z <= outer->extent.z + 1e-6);
}

static void errors_and_bounds_grow_towards_the_root(void **state)
{
    const built_shape *shapes = *state;
    for (int i = 0; i < SHAPE_COUNT; i++) {
        const pack *source = shapes[i].decoded.source;
        for (const hierarchy_node *node = source->nodes; node < source->nodes + source->node_count; node++)
            for (uint32_t c = 0; c < node->count; c++) {
                const cluster *member = node->page == NO_INDEX ? NULL : leaf_cluster(&shapes[i].decoded, node, c);
                uint32_t below = member ? member->source_node : node->first + c;
                if (member)
                    assert_box_holds(node, member->center, member->extent);
                else
                    assert_box_holds(node, source->nodes[below].center, source->nodes[below].extent);
                if (below == NO_INDEX)
                    continue;
                assert_true(node->lod_error >= source->nodes[below].lod_error * (member ? 1.0009F : 1));
                assert_sphere_holds(node->lod_sphere, source->nodes[below].lod_sphere);
            }
    }
}

static float largest_error_up_to(const pack *source, float limit)
{
    float largest = 0;
    for (uint32_t n = 0; n < source->node_count; n++)
        if (source->nodes[n].lod_error <= limit)
            largest = MAX(largest, source->nodes[n].lod_error);
    return largest;
}

static void the_stored_error_bounds_the_true_distance_closely(void **state)
{
    const built_shape *shapes = *state;
    for (int i = 0; i < CHUNKED; i++) {
        double closest = 0;
        for (int step = 0; step < 4; step++) {
            float stored = largest_error_up_to(shapes[i].decoded.source, 0.015F * powf(3, (float)step));
            if (stored == 0)
                continue;
            triangle_list cut = select_cut(&shapes[i].decoded, (cut_desc){.error = stored});
            double distance = fmax(farthest_distance(&shapes[i].source, &cut, 1),
                                   farthest_distance(&cut, &shapes[i].source, cut.count > 500 ? 2 : 5));
            // The error of merged flakes is half of a root mean square, not a maximum.
            assert_true(distance <= stored * (i >= PEBBLES ? 5 : 1));
            closest = fmax(closest, distance / stored);
            free(cut.items);
        }
        assert_true(closest > 0.4);
    }
}

static void every_shape_ends_in_a_small_root_at_the_top(void **state)
{
    const built_shape *shapes = *state;
    for (int i = 0; i < SHAPE_COUNT; i++) {
        const pack *source = shapes[i].decoded.source;
        triangle_list root = select_cut(&shapes[i].decoded, (cut_desc){.error = ROOT_ERROR / 2});
        assert_true(root.count >= 4 && root.count <= 20);
        assert_int_equal(source->root_page_count, 1);
        assert_int_equal(source->nodes[source->meshes->first_node].page, 0);
        assert_true(source->meshes->depth >= 1 && source->meshes->depth <= 3);
        free(root.items);
    }
}

// The seamed sphere's charts are in 5 columns and 30 rows, and take 7 materials in turn.
static void no_triangle_mixes_charts_or_materials(void **state)
{
    const built_shape *shapes = *state;
    for (int step = 0; step < 10; step++) {
        triangle_list cut = select_cut(&shapes[SEAMED].decoded, (cut_desc){.error = ldexpf(0.005F, step)});
        for (const cut_triangle *triangle = cut.items; triangle < cut.items + cut.count; triangle++) {
            uint32_t charts[3];
            for (int c = 0; c < 3; c++)
                charts[c] =
                    (uint32_t)(triangle->corners[c].uvs[0].x * 5) + 5 * (uint32_t)(triangle->corners[c].uvs[0].y * 30);
            assert_true(charts[0] == charts[1] && charts[1] == charts[2]);
            assert_int_equal(triangle->material, charts[0] % 7);
        }
        free(cut.items);
    }
}

// The area that the triangles hide along `view`.
static double coverage_along(const triangle_list *triangles, vec3 view)
{
    enum { SIDE = 256 };
    bool hit[SIDE][SIDE] = {0};
    int hits = 0;
    vec3 across = vec3_normalize(vec3_cross(view, (vec3){0, 1, 0})), up = vec3_cross(vec3_normalize(view), across);
    for (const cut_triangle *triangle = triangles->items; triangle < triangles->items + triangles->count; triangle++) {
        vec3 p[3];
        for (int c = 0; c < 3; c++) {
            vec3 at = triangle->corners[c].position;
            p[c] = vec3_scale((vec3){vec3_dot(at, across) + 2, vec3_dot(at, up) + 2, 0}, SIDE / 4.0F);
        }
        vec3 low = vec3_min(p[0], vec3_min(p[1], p[2])), high = vec3_max(p[0], vec3_max(p[1], p[2]));
        for (int y = MAX((int)low.y, 0); y <= MIN((int)high.y, SIDE - 1); y++)
            for (int x = MAX((int)low.x, 0); x <= MIN((int)high.x, SIDE - 1); x++) {
                int sides = 0;
                for (int c = 0; c < 3; c++)
                    sides +=
                        vec3_cross(vec3_sub(p[(c + 1) % 3], p[c]), vec3_sub((vec3){(float)x, (float)y, 0}, p[c])).z > 0;
                hits += sides % 3 == 0 && !hit[y][x];
                hit[y][x] |= sides % 3 == 0;
            }
    }
    return 16.0 * hits / (SIDE * SIDE);
}

// The pebbles all lie the same way, so one view would show only how their corners happen to point.
static double coverage(const triangle_list *triangles)
{
    return (coverage_along(triangles, (vec3){0, 0, 1}) + coverage_along(triangles, (vec3){3, 1, 1}) +
            coverage_along(triangles, (vec3){-2, 3, 2})) /
           3;
}

static void loose_parts_keep_their_coverage(void **state)
{
    const built_shape *shapes = *state;
    for (int i = PEBBLES; i <= FOLIAGE; i++) {
        double full = coverage(&shapes[i].source);
        size_t fewest = SIZE_MAX;
        for (int step = 0; fewest > shapes[i].source.count / 20; step++) {
            triangle_list cut = select_cut(&shapes[i].decoded, (cut_desc){.error = 0.02F * powf(1.2F, (float)step)});
            assert_int_in_range(lrint(100 * coverage(&cut) / full), 90, 110);
            fewest = cut.count;
            free(cut.items);
        }
    }
}

// The least and the most, in percent, over the cuts down to 64 triangles.
static void measure_sphere_coverage(uint32_t segments, double *least, double *most)
{
    decoded_pack decoded = decode_model(shape_model(shape_sphere(segments, 0)));
    *least = INFINITY;
    *most = 0;
    for (size_t step = 0, fewest = SIZE_MAX; fewest > 64; step++) {
        triangle_list cut = select_cut(&decoded, (cut_desc){.error = 0.05F * powf(1.2F, (float)step)});
        double covered = 100 * coverage(&cut) / M_PI;
        *least = fmin(*least, covered);
        *most = fmax(*most, covered);
        fewest = cut.count;
        free(cut.items);
    }
    decoded_pack_free(&decoded);
}

// A polyhedron of 64 triangles with its corners on a sphere covers only about 90% of it.
static void a_distant_body_keeps_its_size(void **state)
{
    (void)state;
    enum { SPHERES = 8 }; // each is a few percent off by chance
    double mean_least = 0, mean_most = 0;
    for (uint32_t i = 0; i < SPHERES; i++) {
        double least, most;
        measure_sphere_coverage(12 + i, &least, &most);
        assert_true(least > 93 && most < 108);
        mean_least += least / SPHERES;
        mean_most += most / SPHERES;
    }
    assert_true(mean_least > 95 && mean_most < 105);
}

static mesh with_back_faces(mesh sheet)
{
    size_t corners = mesh_corner_count(&sheet);
    uint32_t *both_sides = realloc(sheet.indices, 2 * corners * sizeof *both_sides);
    assert_non_null(both_sides);
    sheet.indices = both_sides;
    for (size_t i = 0; i < corners; i++)
        sheet.indices[corners + i] = sheet.indices[corners - 1 - i];
    sheet.triangle_count *= 2;
    return sheet;
}

// The mean of the logarithms of the cuts' sizes, over errors from 0.01 to 0.3.
static double mean_log_triangles(mesh shape)
{
    enum { ERRORS = 25 };
    decoded_pack decoded = decode_model(shape_model(shape));
    double mean = 0;
    for (int step = 0; step < ERRORS; step++) {
        triangle_list cut = select_cut(&decoded, (cut_desc){.error = 0.01F * powf(1.15F, (float)step)});
        mean += log((double)cut.count) / ERRORS;
        free(cut.items);
    }
    decoded_pack_free(&decoded);
    return mean;
}

static void a_second_side_little_more_than_doubles_the_triangles(void **state)
{
    (void)state;
    enum { SHEETS = 20 };
    double log_ratio = 0;
    for (uint32_t i = 0; i < SHEETS; i++)
        log_ratio += mean_log_triangles(with_back_faces(shape_terrain(40 + i, i + 1))) -
                     mean_log_triangles(shape_terrain(40 + i, i + 1));
    assert_true(exp(log_ratio / SHEETS) < 2.5);
}

static void distant_foliage_has_few_triangles_for_its_pixels(void **state)
{
    const built_shape *leaves = (const built_shape *)*state + FOLIAGE;
    double area = coverage(&leaves->source);
    for (int step = 0; step < 4; step++) {
        float pixel = ldexpf(0.03F, step);
        triangle_list cut = select_cut(&leaves->decoded, (cut_desc){.error = pixel});
        assert_true((double)cut.count < 2.5 * area / (pixel * pixel));
        free(cut.items);
    }
}

static void a_scan_in_two_meshes_is_compact_and_closed(void **state)
{
    (void)state;
    model divided = {0};
    for (int half = 0; half < 2; half++) {
        mesh piece = shape_sphere(42, 0.1F);
        uint32_t first = piece.triangle_count / 3;
        piece.triangle_count = half ? piece.triangle_count - first : first;
        memmove(piece.indices, piece.indices + (half ? 3 * first : 0), sizeof(uint32_t[3]) * piece.triangle_count);
        shape_add_to_model(&divided, piece);
    }
    decoded_pack decoded = decode_model(divided);
    triangle_list whole = select_cut(&decoded, (cut_desc){0}), other = select_cut(&decoded, (cut_desc){.mesh = 1});
    myr_error error;
    assert_true(count_open_edges(&whole) > 0);
    assert_ok(ARRAY_APPEND(whole, other.items, other.count, &error));
    assert_int_equal(count_open_edges(&whole), 0);
    for (size_t t = 0; t < whole.count; t++)
        assert_true(fmodf(whole.items[t].corners[0].position.x, 0x1p-13F) == 0);
    free(whole.items);
    free(other.items);
    decoded_pack_free(&decoded);
}

// Depth scanners put their invalid samples at the origin.
static void triangles_without_area_leave_a_small_root(void **state)
{
    (void)state;
    for (int all = 0; all < 2; all++) {
        mesh sheet = shape_terrain(120, 1);
        for (uint32_t v = 0; v < sheet.vertex_count; v++)
            if (all || sheet.positions[v].x < 0.9F)
                sheet.positions[v] = (vec3){0};
        decoded_pack decoded = decode_model(shape_model(sheet));
        triangle_list root = select_cut(&decoded, (cut_desc){.error = ROOT_ERROR / 2});
        triangle_list source = select_cut(&decoded, (cut_desc){0});
        assert_int_in_range(root.count, 1, 20);
        assert_int_equal(source.count, 2 * 120 * 120);
        free(root.items);
        free(source.items);
        decoded_pack_free(&decoded);
    }
}

static void spaced_tiles_stay_whole_while_they_are_several_pixels_wide(void **state)
{
    (void)state;
    enum { SIDE = 24 };
    const float width = 0.02F;
    mesh tiles = shape_foliage(SIDE * SIDE, width, 1);
    for (uint32_t tile = 0; tile < SIDE * SIDE; tile++) {
        uint32_t row = tile / SIDE;
        for (uint32_t corner = 0; corner < 4; corner++) {
            vec3 at = {(float)(tile % SIDE * 3 + (corner == 1 || corner == 2)), (float)(row * 3 + (corner > 1)), 0};
            tiles.positions[4 * tile + corner] = vec3_scale(at, width);
            tiles.normals[4 * tile + corner] = (vec3){0, 0, 1};
        }
        for (int i = 0; i < 6; i++)
            tiles.indices[6 * tile + i] = 4 * tile + (uint32_t[]){0, 1, 2, 0, 2, 3}[i];
    }
    decoded_pack decoded = decode_model(shape_model(tiles));
    triangle_list cut = select_cut(&decoded, (cut_desc){.error = width / 2});
    assert_int_equal(cut.count, 2 * SIDE * SIDE);
    free(cut.items);
    decoded_pack_free(&decoded);
}

// On a flat sheet only the colours can hold triangles in place.
static void a_colour_edge_outlasts_plain_areas(void **state)
{
    (void)state;
    myr_error error;
    mesh sheet = shape_terrain(40, 1);
    assert_ok(ALLOCATE(sheet.colors, sheet.vertex_count, &error));
    for (uint32_t v = 0; v < sheet.vertex_count; v++) {
        sheet.positions[v].y = 0;
        sheet.normals[v] = (vec3){0, 1, 0};
        sheet.colors[v] = vec3_length(sheet.positions[v]) < 0.5F ? 0xff0000ff : 0xff000000;
    }
    decoded_pack decoded = decode_model(shape_model(sheet));
    triangle_list cut = select_cut(&decoded, (cut_desc){.error = 0.01F});
    assert_true(cut.count < 500);
    double red_area = 0;
    for (const cut_triangle *triangle = cut.items; triangle < cut.items + cut.count; triangle++) {
        const cut_corner *c = triangle->corners;
        double area = vec3_cross(vec3_sub(c[1].position, c[0].position), vec3_sub(c[2].position, c[0].position)).y / 2;
        red_area += area * ((c[0].color & 1) + (c[1].color & 1) + (c[2].color & 1)) / 3;
    }
    assert_true(fabs(red_area - M_PI / 4) < 0.04);
    free(cut.items);
    decoded_pack_free(&decoded);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_error_gives_the_source),
        cmocka_unit_test(every_cut_of_a_closed_mesh_is_closed),
        cmocka_unit_test(errors_and_bounds_grow_towards_the_root),
        cmocka_unit_test(the_stored_error_bounds_the_true_distance_closely),
        cmocka_unit_test(every_shape_ends_in_a_small_root_at_the_top),
        cmocka_unit_test(no_triangle_mixes_charts_or_materials),
        cmocka_unit_test(loose_parts_keep_their_coverage),
        cmocka_unit_test(a_distant_body_keeps_its_size),
        cmocka_unit_test(a_second_side_little_more_than_doubles_the_triangles),
        cmocka_unit_test(distant_foliage_has_few_triangles_for_its_pixels),
        cmocka_unit_test(a_scan_in_two_meshes_is_compact_and_closed),
        cmocka_unit_test(triangles_without_area_leave_a_small_root),
        cmocka_unit_test(spaced_tiles_stay_whole_while_they_are_several_pixels_wide),
        cmocka_unit_test(a_colour_edge_outlasts_plain_areas),
    };
    return cmocka_run_group_tests(tests, build_shapes, free_shapes);
}
