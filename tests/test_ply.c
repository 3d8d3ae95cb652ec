#include "support/imported.h"

#include <string.h>

#define XYZ "property float x\nproperty float y\nproperty float z\n"
#define INDICES "property list uchar int vertex_indices\n"
#define TEXT_START "ply\nformat ascii 1.0\n"
#define TRIANGLE_HEADER TEXT_START "element vertex 3\n" XYZ "element face 1\n" INDICES "end_header\n"
#define SQUARE "0 0 0\n1 0 0\n1 1 0\n0 1 0\n"

enum { TEXT, LITTLE, BIG, SIDE = 9 };
static const char *const formats[] = {"ascii", "binary_little_endian", "binary_big_endian"};
static const char *const types[] = {"char", "uint8", "short", "ushort", "int32", "uint", "float", "float64"};

static void put(draft *file, int format, uint32_t type, double value)
{
    if (format == TEXT) {
        draft_print(file, "%.17g ", value);
        return;
    }
    static const size_t sizes[] = {1, 1, 2, 2, 4, 4, 4, 8};
    int64_t whole = (int64_t)value;
    float single = (float)value;
    const char *source = type == 7 ? (char *)&value : type == 6 ? (char *)&single : (char *)&whole;
    for (size_t i = 0; i < sizes[type]; i++)
        draft_bytes(file, source + (format == BIG ? sizes[type] - 1 - i : i), 1);
}

static void end_record(draft *file, int format)
{
    draft_print(file, "%s", format == TEXT ? "\n" : "");
}

// A grid at z = 7, with seeded types, with properties and an element to pass over, and with quads or not.
static draft write_grid(int format, uint32_t seed, bool mix_quads)
{
    uint32_t type[6];
    for (size_t i = 0; i < COUNT_OF(type); i++)
        type[i] = random_next(&seed) % COUNT_OF(types);
    int cells = (SIDE - 1) * (SIDE - 1);
    draft file = {0};
    draft_print(&file,
                "ply\nformat %s 1.0\nobj_info x\nelement vertex %d\nproperty %s z\nproperty %s quality\nproperty %s x\n"
                "property %s y\nelement camera 2\nproperty list uchar short x\nelement face %d\nproperty %s flags\n"
                "property list %s %s vertex_index\nend_header\n",
                formats[format], SIDE * SIDE, types[type[0]], types[type[1]], types[type[2]], types[type[3]],
                mix_quads ? cells * 3 / 2 : cells * 2, types[type[1]], types[type[4]], types[type[5]]);
    for (int i = 0; i < SIDE * SIDE; i++) {
        int values[] = {7, 99, i % SIDE, i / SIDE};
        for (int k = 0; k < 4; k++)
            put(&file, format, type[k], values[k]);
        end_record(&file, format);
    }
    for (int length = 1; length <= 2; length++) {
        for (int k = 0; k <= length; k++)
            put(&file, format, k ? 2 : 1, length);
        end_record(&file, format);
    }
    for (int cell = 0; cell < cells; cell++) {
        int low = cell + cell / (SIDE - 1), quad[] = {low, low + 1, low + SIDE + 1, low + SIDE};
        int length = mix_quads && cell % 2 ? 4 : 3;
        for (int half = 0; half < 5 - length; half++) {
            put(&file, format, type[1], 1);
            put(&file, format, type[4], length);
            for (int k = 0; k < length; k++)
                put(&file, format, type[5], quad[k ? k + half : 0]);
            end_record(&file, format);
        }
    }
    return file;
}

static void every_format_type_and_order_gives_the_same_mesh(void **state)
{
    (void)state;
    draft file = write_grid(TEXT, 0, false);
    model expected = imported_draft("grid.ply", &file);
    const mesh *grid = expected.meshes.items;
    assert_int_equal(grid->vertex_count, SIDE * SIDE);
    assert_true(mesh_area(grid) == (SIDE - 1) * (SIDE - 1));
    assert_vector_near(position_at_corner(grid, 1), (dvec3){1, 0, 7}, 0);
    assert_true(expected.materials.items[grid->material].flags & MATERIAL_DOUBLE_SIDED);
    for (uint32_t seed = 1; seed <= 48; seed++) {
        file = write_grid((int)seed % 3, seed, seed % 2);
        model actual = imported_draft("grid.PLY", &file);
        assert_same_mesh(actual.meshes.items, grid);
        assert_int_equal(actual.warnings.count, 0);
        model_free(&actual);
    }
    model_free(&expected);
}

static void survey_coordinates_keep_their_precision(void **state)
{
    (void)state;
    static const dvec3 points[] = {
        {512345.001, 5412345.002, -3.5}, {512346.003, 5412345.004, -3.5}, {512345.005, 5412346.006, -3.25}};
    for (int format = TEXT; format <= BIG; format++) {
        draft file = {0};
        draft_print(&file,
                    "ply\nformat %s 1.0\nelement face 1\n" INDICES
                    "element vertex 3\nproperty double x\nproperty double y\nproperty double z\nend_header\n",
                    formats[format]);
        for (int i = -1; i < 3; i++)
            put(&file, format, i < 0 ? 1 : 4, i < 0 ? 3 : i);
        for (int i = 0; i < 3; i++) {
            end_record(&file, format);
            put(&file, format, 7, points[i].x), put(&file, format, 7, points[i].y), put(&file, format, 7, points[i].z);
        }
        model result = imported_draft("survey.ply", &file);
        for (int i = 0; i < 3; i++)
            assert_vector_near(position_at_corner(result.meshes.items, i), points[i], 1e-6);
        model_free(&result);
    }
}

static void vertex_attributes_are_read_at_every_depth(void **state)
{
    (void)state;
    static const char *const cases[][3] = {{"uchar", "255 51 0", "1 1 1"},
                                           {"ushort", "65535 13107 0", "257 257 257"},
                                           {"float", "1 0.2 0", "0.004 0.004 0.004"},
                                           {"float", "255 51 0", "1 1 1"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        draft file = {0};
        draft_print(&file,
                    TEXT_START "element vertex 3\n" XYZ "property %s red\nproperty %s green\nproperty %s blue\n"
                               "property float nx\nproperty float ny\nproperty float nz\nproperty float s\n"
                               "property float t\nelement face 1\n" INDICES "end_header\n"
                               "0 0 0 %s 0 3 4 0.5 0.25\n1 0 0 %s nan 0 0 0 0\n0 1 0 %s 0 0 0 0 0\n3 0 1 2\n",
                    cases[i][0], cases[i][0], cases[i][0], cases[i][2], cases[i][1], cases[i][1]);
        model result = imported_draft("colors.ply", &file);
        const mesh *only = result.meshes.items;
        assert_int_equal(only->colors[0], 0xff010101);
        assert_int_equal(only->colors[1], 0xff0033ff);
        assert_true(result.materials.items[only->material].base_color.y == 1);
        assert_true(only->uvs[0][0].x == 0.5F && only->uvs[0][0].y == 0.75F);
        for (int k = 0; k < 3; k++)
            assert_vector_near(dvec3_from(only->normals[k]), k ? (dvec3){0, 0, 1} : (dvec3){0, 0.6, 0.8}, 1e-6);
        model_free(&result);
    }
}

static const char textured[] =
    TEXT_START "comment TextureFile first page.png\ncomment TextureFile absent.png\nelement vertex 4\n" XYZ
               "element face 2\n" INDICES "property list uchar float texcoord\nproperty int texnumber\n"
               "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n" SQUARE
               "3 0 1 2 6 0 0 1 0 1 1 0 1 2 3\n3 0 2 3 6 0 0 0.5 0.25 0 1 1 4 5 6\n";

static void faces_carry_colors_coordinates_and_textures(void **state)
{
    (void)state;
    scratch_picture("first page.png");
    model result = imported_text("textured.ply", textured);
    const mesh *only = result.meshes.items;
    assert_int_equal(only->vertex_count, 6);
    for (int corner = 0; corner < 6; corner++) {
        uint32_t vertex = only->indices[corner];
        const material *surface = &result.materials.items[only->vertex_materials[vertex]];
        assert_int_equal(only->colors[vertex], corner < 3 ? 0xff030201 : 0xff060504);
        assert_int_equal(surface->textures[TEXTURE_BASE_COLOR].image_index, corner < 3 ? 0 : NO_INDEX);
    }
    assert_true(only->uvs[0][only->indices[4]].x == 0.5F && only->uvs[0][only->indices[4]].y == 0.75F);
    assert_int_equal(result.warnings.count, 1);
    assert_non_null(strstr(result.warnings.items[0], "absent.png"));
    model_free(&result);
}

static const char strips[] = "\xef\xbb\xbfply\r\nformat ascii 1.0\r\nelement vertex 6\r\n" XYZ
                             "element tristrips 1\r\nproperty list int int vertex_indices\r\nend_header\r\n\r\n"
                             "0 1 0\r\n\t0 0 0\r\n1 1 0 \r\n\r\n1 0 0\r\n2 1 0\r\n2 0 0\r\n9 0 1 2 3 4 -1 4 3 5";

static void strips_alternate_and_restart(void **state)
{
    (void)state;
    model result = imported_text("strips.ply", strips);
    assert_int_equal(result.meshes.items->triangle_count, 4);
    for (int i = 0; i < 4; i++)
        assert_vector_near(triangle_cross(result.meshes.items, i), (dvec3){0, 0, 1}, 0);
    model_free(&result);
}

static void bad_files_name_their_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "empty"},
        {"solid", "not a PLY"},
        {TEXT_START "element vertex 3\n", "no end_header"},
        {TEXT_START "element vertex -3\n", "line 3: \"-3\" is not a count"},
        {TEXT_START "element vertex 3\nproperty real x\n", "line 4: \"real\""},
        {TEXT_START "element vertex 1\nproperty float x\nend_header\n0\n", "lack an x, y or z"},
        {TEXT_START "element vertex 999999999999\n" XYZ "end_header\n0 0 0\n", "too short for the 999999999999 vertex"},
        {TRIANGLE_HEADER "0.0 0.0 0.0\n1 0 0\n0 1 0\n", "ends after 0 of 1 face"},
        {TRIANGLE_HEADER "0 0 0\n\n1,5 0 0\n0 1 0\n3 0 1 2\n", "line 12: \"1,5\" is not a number"},
        {TRIANGLE_HEADER "0 0 0\n1 inf 0\n0 1 0\n3 0 1 2\n", "line 11: the position is not a finite"},
        {TRIANGLE_HEADER "0 0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n", "line 10: more numbers"},
        {TRIANGLE_HEADER "0 0 0\n1 0 0\n0 1 0\n3 0 1 3\n", "line 13: vertex 3 is used"},
        {TRIANGLE_HEADER "0 0 0\n1 0 0\n0 1 0\n3 0 1", "line 13: a list of 3 numbers is cut short"},
    };
    myr_error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(import_checked_text("bad.ply", cases[i][0], NULL, &error), MYR_ERROR_FORMAT, cases[i][1]);
    draft file = write_grid(LITTLE, 5, false);
    for (size_t size = 20; size < file.count; size += 41)
        assert_false(import_checked("cut.ply", file.items, size, NULL, &error));
    assert_fails(import_checked("cut.ply", file.items, file.count - 1, NULL, &error), MYR_ERROR_FORMAT,
                 "face 127 of 128: truncated");
    draft_print(&file, "more");
    model result = imported_draft("long.ply", &file);
    assert_int_equal(result.warnings.count, 1);
    model_free(&result);
}

static void damaged_files_are_refused_or_sound(void **state)
{
    (void)state;
    import_mutations("damaged.ply", textured, sizeof textured - 1);
    import_mutations("damaged.ply", strips, sizeof strips - 1);
    for (int format = LITTLE; format <= BIG; format++) {
        draft file = write_grid(format, format, format == BIG);
        import_mutations("damaged.ply", file.items, file.count);
        free(file.items);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_type_and_order_gives_the_same_mesh),
        cmocka_unit_test(survey_coordinates_keep_their_precision),
        cmocka_unit_test(vertex_attributes_are_read_at_every_depth),
        cmocka_unit_test(faces_carry_colors_coordinates_and_textures),
        cmocka_unit_test(strips_alternate_and_restart),
        cmocka_unit_test(bad_files_name_their_cause),
        cmocka_unit_test(damaged_files_are_refused_or_sound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
