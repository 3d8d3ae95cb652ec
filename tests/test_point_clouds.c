// Points and lines, from files to every level of a pack.
#include "pack/build.h"
#include "pack/codec.h"
#include "support/cut.h"
#include "support/gltf_writer.h"
#include "support/imported.h"
#include "support/shapes.h"

enum { SIDE = 384 };

static void every_gltf_mode_is_assembled(void **state)
{
    (void)state;
    static const uint32_t expected[][8] = {{3, 2, 1, 0}, {3, 2, 1, 0}, {3, 2, 2, 1, 1, 0, 0, 3}, {3, 2, 2, 1, 1, 0}};
    for (int mode = 0; mode < 4; mode++) {
        gltf_writer writer = {0};
        WRITER_FLOATS(&writer, 3, 0, 0, 0, 1, 5, 0, 2, 0, 0, 3, 0, 7, 99, 0, 0);
        writer_accessor(&writer, (uint8_t[]){3, 2, 1, 0}, 4, "'componentType':5121,'count':4,'type':'SCALAR'");
        char members[256];
        snprintf(members, sizeof members, ONE_MESH("'attributes':{'POSITION':0},'indices':1,'mode':%d"), mode);
        model source = writer_load(&writer, members);
        const mesh *only = source.meshes.items;
        size_t corners = mesh_corner_count(only);
        assert_true(source.meshes.count == 1 && corners == (mode < 2 ? 4 : mode == 2 ? 8 : 6));
        for (size_t i = 0; i < corners; i++)
            assert_true(only->positions[mesh_corner_vertex(only, i)].x == (float)expected[mode][i]);
        assert_int_equal(source.materials.items->flags & ~MATERIAL_DOUBLE_SIDED,
                         MATERIAL_UNLIT | (mode ? MATERIAL_LINES : MATERIAL_POINTS));
        decoded_pack decoded = decode_model(source);
        triangle_list cut = select_cut(&decoded, (cut_desc){0});
        assert_true(cut.count == corners / (mode ? 2 : 1) && cut.items->point_radius == 0);
        assert_vector(decoded.source->bounds.max, 3, 5, 7);
        float sum = 0;
        for (size_t i = 0; i < cut.count; i++)
            sum += cut.items[i].corners[0].position.x - cut.items[i].corners[2].position.x;
        assert_true(sum == ((float[]){0, 2, 0, 3})[mode] && decoded.source->meshes->triangle_count == 0);
        free(cut.items);
        decoded_pack_free(&decoded);
    }
}

#define CLOUD                                                                                                          \
    "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"                  \
    "property float nx\nproperty float ny\nproperty float nz\nproperty uchar red\nproperty uchar green\n"              \
    "property uchar blue\nelement face 0\nproperty list uchar int vertex_indices\nend_header\n"

static void a_ply_without_faces_is_a_cloud(void **state)
{
    (void)state;
    static const char lit[] = CLOUD "1 2 3 0 2 0 255 0 0\nnan nan nan 0 0 0 0 0 0\n4 5 6 0 1 0 0 0 255\n";
    model source = imported_text("lit.ply", lit);
    const mesh *cloud = source.meshes.items;
    assert_true(cloud->kind == MESH_POINTS && cloud->vertex_count == 2 && cloud->colors[1] == 0xffff0000);
    assert_true(cloud->normals[0].y == 1 && source.materials.items->flags == (MATERIAL_POINTS | MATERIAL_DOUBLE_SIDED));
    model_free(&source);
    source = imported_text("unlit.ply", CLOUD "1 2 3 0 0 0 1 1 1\n2 2 3 0 0 0 1 1 1\n3 2 3 0 0 0 1 1 1\n");
    assert_true(source.materials.items->flags & MATERIAL_UNLIT);
    model_free(&source);
    import_mutations("cloud.ply", lit, sizeof lit - 1);
}

static void misses_at_zero_are_left_out_of_a_survey(void **state)
{
    (void)state;
    draft file = {0};
    draft_print(&file, "ply\nformat ascii 1.0\nelement vertex 40\nproperty double x\nproperty double y\nproperty "
                       "double z\nend_header\n");
    for (int i = 0; i < 20; i++)
        draft_print(&file, "0 0 0\n500000.%03d 6000000 12\n", i);
    decoded_pack decoded = decode_model(imported_draft("survey.ply", &file));
    assert_int_equal(decoded.source->meshes->point_count, 20);
    assert_vector_near(box_size(decoded.source->bounds), (dvec3){0.019, 0, 0}, 1e-6);
    decoded_pack_free(&decoded);
}

static void obj_points_and_lines_are_meshes_of_their_own(void **state)
{
    (void)state;
    myr_error error;
    static const char file[] = "v 0 0 0\nv 1 0 0\nv 2 1 0\nf 1 2 3\nl 1/1 2/1 -1\r\nl 1\np 3 1 # two\n";
    model source = imported_text("loose.obj", file);
    const mesh *points = &source.meshes.items[1], *lines = points + 1;
    assert_true(source.meshes.count == 3 && points->vertex_count == 2 && points->positions->x == 2);
    assert_true(lines->line_count == 2 && lines->positions[lines->indices[2]].x == 1 &&
                lines->positions[lines->indices[3]].x == 2);
    assert_true(source.materials.items[lines->vertex_materials[0]].flags & MATERIAL_LINES);
    model_free(&source);
    assert_fails(import_checked_text("bad.obj", "v 0 0 0\nl 1 2\n", NULL, &error), MYR_ERROR_FORMAT, "line 2: \"2\"");
    import_mutations("loose.obj", file, sizeof file - 1);
}

// Points over the unit square at z = 0, black and white by turns, on a grid or at random. The last is a stray.
static model square_cloud(bool is_random)
{
    myr_error error;
    mesh cloud = {.kind = MESH_POINTS, .vertex_count = SIDE * SIDE + 1};
    assert_ok(ALLOCATE(cloud.positions, cloud.vertex_count, &error) &&
              ALLOCATE(cloud.colors, cloud.vertex_count, &error));
    for (uint32_t v = 0, seed = 1; v < SIDE * SIDE; v++) {
        uint32_t column = v % SIDE, row = v / SIDE;
        cloud.positions[v].x = (float)(is_random ? random_unit(&seed) : (column + 0.5) / SIDE);
        cloud.positions[v].y = (float)(is_random ? random_unit(&seed) : (row + 0.5) / SIDE);
        cloud.colors[v] = (row + column) % 2 ? UINT32_MAX : 0xff000000;
    }
    cloud.positions[SIDE * SIDE] = (vec3){0.5F, 0.5F, 3};
    return shape_model(cloud);
}

static double covered_share(const triangle_list *discs)
{
    enum { PROBES = 400 };
    int covered = 0;
    for (uint32_t i = 0, seed = 9; i < PROBES; i++) {
        vec3 probe = {(float)random_unit(&seed), (float)random_unit(&seed), 0};
        const cut_triangle *disc = discs->items;
        for (; disc < discs->items + discs->count; disc++) {
            vec3 offset = vec3_sub(disc->corners->position, probe);
            if (vec3_dot(offset, offset) <= disc->point_radius * disc->point_radius)
                break;
        }
        covered += disc < discs->items + discs->count;
    }
    return (double)covered / PROBES;
}

static void check_level(const triangle_list *cut, float error)
{
    double red = 0;
    size_t strays = 0;
    for (const cut_triangle *disc = cut->items; disc < cut->items + cut->count; disc++) {
        float height = disc->corners->position.z;
        assert_true(disc->point_radius <= MAX(error, 3.5F / SIDE) && (height == 0 || fabsf(height - 3) < 0.01F));
        red += srgb_to_linear((float)(disc->corners->color & 0xff) / 255) / (double)cut->count;
        strays += height > 0;
    }
    assert_true(strays == 1 && fabs(red - 0.5) < 0.06 && covered_share(cut) >= 0.98);
}

static void a_cloud_stays_closed_and_keeps_its_colour_at_every_level(void **state)
{
    (void)state;
    for (int is_random = 0; is_random < 2; is_random++) {
        decoded_pack decoded = decode_model(square_cloud(is_random));
        assert_int_equal(decoded.source->meshes->point_count, SIDE * SIDE + 1);
        for (int step = 0; step < 5; step++) {
            float error = step ? ldexpf(0.004F, step) : 0;
            triangle_list cut = select_cut(&decoded, (cut_desc){.error = error});
            assert_true(step ? (float)cut.count * error * error < 4 : cut.count == SIDE * SIDE + 1);
            check_level(&cut, error);
            free(cut.items);
        }
        decoded_pack_free(&decoded);
    }
}

static void bytes_do_not_depend_on_threads(void **state)
{
    (void)state;
    myr_error error;
    model source = square_cloud(true);
    pack_sink sinks[2] = {0};
    for (uint32_t i = 0; i < 2; i++)
        assert_ok(
            pack_build_in_regions(&source, &(myr_load_desc){.threads = 1 + 3 * i}, 2, (bytes){0}, &sinks[i], &error));
    assert_int_equal(sinks[0].memory.count, sinks[1].memory.count);
    assert_memory_equal(sinks[0].memory.items, sinks[1].memory.items, sinks[0].memory.count);
    free(sinks[0].memory.items);
    free(sinks[1].memory.items);
    model_free(&source);
}

static void a_circle_of_lines_keeps_its_shape(void **state)
{
    (void)state;
    myr_error error;
    enum { COUNT = 70000 };
    mesh circle = {.kind = MESH_LINES, .vertex_count = COUNT, .line_count = COUNT};
    assert_ok(ALLOCATE(circle.positions, COUNT, &error) && ALLOCATE(circle.indices, 2 * COUNT, &error));
    for (uint32_t v = 0; v < COUNT; v++) {
        circle.positions[v] = (vec3){(float)cos(2 * M_PI * v / COUNT), (float)sin(2 * M_PI * v / COUNT), 0};
        circle.indices[2 * v] = v;
        circle.indices[2 * v + 1] = (v + 1) % COUNT;
    }
    decoded_pack decoded = decode_model(shape_model(circle));
    for (int step = 0; step < 4; step++) {
        float limit = 0.01F * (float)step;
        triangle_list cut = select_cut(&decoded, (cut_desc){.error = limit});
        double length = 0;
        for (size_t i = 0; i < cut.count; i++) {
            const cut_corner *ends = cut.items[i].corners;
            assert_true(fabsf(vec3_length(ends[0].position) - 1) <= limit + 1e-6F);
            length += vec3_length(vec3_sub(ends[0].position, ends[1].position));
        }
        assert_true(fabs(length / (2 * M_PI) - 1) < 0.05 && (step ? cut.count < COUNT / 10 : cut.count == COUNT));
        free(cut.items);
    }
    decoded_pack_free(&decoded);
}

static void any_bits_decode_in_range_or_are_refused(void **state)
{
    (void)state;
    static group_borders borders;
    static uint8_t code[MAX_CLUSTER_CODE + CODE_PADDING];
    static uint32_t page[PAGE_BYTES / 4];
    uint32_t seed = 5, accepted = 0;
    for (uint32_t trial = 0; trial < 3000; trial++) {
        for (size_t i = 0; i < 2048; i++)
            code[i] = (uint8_t)(random_next(&seed) >> i % 4 * 9);
        // The start of a group, up to 4 items, any flags of points or lines, level 0 and material 0.
        uint32_t flags = (1 + trial % 2) << 4 | trial / 2 % 16;
        memcpy(code, &(uint32_t){1 | trial / 32 % 4 << 1 | 5 << 8 | flags << 13}, 4);
        cluster header;
        uint32_t words = cluster_decode(&(bytes){code, MAX_CLUSTER_CODE}, &borders, &header, page, COUNT_OF(page));
        for (uint32_t i = 0; words > 0 && i < CLUSTER_TRIANGLES(header.counts); i++)
            assert_true(MAX(page[i] & 0xff, page[i] >> 16) < CLUSTER_VERTICES(header.counts));
        assert_true(words == 0 || (vec3_is_finite(header.extent) && header.point_radius >= 0));
        accepted += words > 0;
    }
    assert_true(accepted > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_gltf_mode_is_assembled),
        cmocka_unit_test(a_ply_without_faces_is_a_cloud),
        cmocka_unit_test(misses_at_zero_are_left_out_of_a_survey),
        cmocka_unit_test(obj_points_and_lines_are_meshes_of_their_own),
        cmocka_unit_test(a_cloud_stays_closed_and_keeps_its_colour_at_every_level),
        cmocka_unit_test(bytes_do_not_depend_on_threads),
        cmocka_unit_test(a_circle_of_lines_keeps_its_shape),
        cmocka_unit_test(any_bits_decode_in_range_or_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
