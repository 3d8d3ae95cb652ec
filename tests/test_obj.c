#include "support/imported.h"

#include <string.h>

#define SQUARE "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"

static const char varied[] =
    "\xef\xbb\xbf# from C:\\models\\\r\no thing\r\nv 0 0 0\r\n\tv  1 0 0 1\r\nv 1 \\\r\n 1 0 # note\r\n"
    "vt 0.25 0.125 0\nvt 1\nvn 0 3 4\nf -3/1/1 -2/-1/-1 \\\n -1/1/1 # 4\nl 1 2\nf 1 2\n"
    "g other\nf 1//1 3// 4/2\nv 0 1 0\n";

static void every_spelling_of_a_face_is_read(void **state)
{
    (void)state;
    model result = imported_text("varied.obj", varied);
    const mesh *only = result.meshes.items;
    static const dvec3 positions[] = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 0, 0}, {1, 1, 0}, {0, 1, 0}};
    static const vec2 uvs[] = {{0.25F, 0.875F}, {1, 1}, {0.25F, 0.875F}, {0, 0}, {0, 0}, {1, 1}};
    assert_int_equal(only->triangle_count, 2);
    for (int i = 0; i < 6; i++) {
        uint32_t vertex = only->indices[i];
        assert_vector_near(position_at_corner(only, i), positions[i], 0);
        assert_memory_equal(&only->uvs[0][vertex], &uvs[i], sizeof(vec2));
        assert_vector_near(dvec3_from(only->normals[vertex]), i < 4 ? (dvec3){0, 0.6, 0.8} : (dvec3){0, 0, 1}, 1e-6);
    }
    model_free(&result);
}

// Relative indices, materials and continued lines all reach across the pieces.
static void seeded_concave_faces_survive_the_round_trip(void **state)
{
    (void)state;
    enum { FACES = 200 };
    static const int outline[6][2] = {{2, 1}, {1, 1}, {1, 2}, {0, 2}, {0, 0}, {2, 0}};
    scratch_text("two.mtl", "newmtl m0\nKd 0\nnewmtl m1\nKd 1\n");
    draft file = {0};
    draft_print(&file, "mtllib two.mtl\n");
    uint32_t seed = 3;
    for (int face = 0; face < FACES; face++) {
        if (face % 30 == 0)
            draft_print(&file, "usemtl m%d\n", face / 30 % 2);
        for (int i = 0; i < 6; i++)
            draft_print(&file, "v %.3f %d %d\nvn 0 0 1\n", 5412345.001 + outline[i][0], outline[i][1], face);
        draft_print(&file, "f");
        for (int i = 0; i < 6; i++) {
            int index = (face + i) % 6 + (random_next(&seed) % 2 ? -6 : 6 * face + 1);
            draft_print(&file, "%s%d//%d", random_next(&seed) % 8 ? " " : " \\\n", index, index);
        }
        draft_print(&file, "\n");
    }
    model result = imported_draft("concave.obj", &file);
    const mesh *only = result.meshes.items;
    assert_int_equal(only->triangle_count, 4 * FACES);
    assert_true(fabs(mesh_area(only) - 3 * FACES) < 1e-3);
    for (int i = 0; i < 12 * FACES; i++) {
        int face = i / 12;
        dvec3 position = position_at_corner(only, i);
        assert_true(position.z == face && fabs(remainder(position.x - 0.001, 1)) < 1e-6);
        assert_int_equal(result.materials.items[only->vertex_materials[only->indices[i]]].base_color.x, face / 30 % 2);
    }
    model_free(&result);
}

static void vertex_colors_run_to_one_or_to_255(void **state)
{
    (void)state;
    static const char *const files[] = {"v 0 0 0 0.004 0 0\nv 1 0 0 1 0.2 0\nv 0 1 0\nf 1 2 3\n",
                                        "v 0 0 0 1 0 0\nv 1 0 0 255 51 0\nv 0 1 0\nf 1 2 3\n"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        model result = imported_text("colors.obj", files[i]);
        assert_memory_equal(result.meshes.items->colors, ((uint32_t[]){0xff000001, 0xff0033ff, 0xffffffff}), 12);
        assert_true(result.materials.items[0].base_color.x == 1);
        model_free(&result);
    }
}

static void smoothing_groups_overrule_the_angle(void **state)
{
    (void)state;
    static const struct {
        const char *first, *second;
        double height;
        uint32_t vertex_count;
    } cases[] = {{"", "", 0.1, 4},       {"", "", 5, 6},        {"s 1", "", 5, 4},
                 {"s 1", "s 2", 0.1, 6}, {"s off", "", 0.1, 6}, {"s 0", "", 0, 4}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        draft file = {0};
        draft_print(&file, "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 %g\n%s\nf 1 2 3\n%s\nf 1 3 4\n", cases[i].height,
                    cases[i].first, cases[i].second);
        model result = imported_draft("groups.obj", &file);
        assert_int_equal(result.meshes.items->vertex_count, cases[i].vertex_count);
        model_free(&result);
    }
}

static const char library[] =
    "newmtl unused\nmap_Kd never.png\nnewmtl red glass\r\nKd 0.5 0.25 0\r\nKe 2 0 0\r\nNs 30\r\n"
    "d 0.5\r\nTr 0.9\r\nnewmtl wood\nPr 0.25\nNs 900\nPm 1\nTr 1\n"
    "map_Kd -s 2 4 -o 0.5 0.25 0 -clamp on -bm 1 C:\\Users\\me\\MAPS\\Old Oak.PNG\nKd 0 0 0\n"
    "newmtl again\nmap_Kd maps/old oak.png\n";
static const char furnished[] =
    "mtllib My Library.MTL\n" SQUARE "vt 0 0\nf 1 2 3\nusemtl red glass\nf 1 3 4\nusemtl wood\n"
    "f 1/1 2/1 4/1\nusemtl again\nf 2/1 3/1 4/1\n";

static void materials_come_from_the_library(void **state)
{
    (void)state;
    myr_error error;
    assert_ok(make_directories(scratch_path("maps"), &error));
    scratch_picture("maps/old oak.png");
    scratch_text("my library.mtl", library);
    model result = imported_text("furnished.obj", furnished);
    const mesh *only = result.meshes.items;
    material used[4];
    for (size_t i = 0; i < 4; i++)
        used[i] = result.materials.items[only->vertex_materials[only->indices[3 * i]]];
    assert_true(result.warnings.count == 1 && strstr(*result.warnings.items, "so maps/old oak.png is used"));
    assert_int_equal(result.images.count, 1);
    assert_true(used[0].base_color.x == default_material().base_color.x);
    assert_memory_equal(&used[1].base_color, (&(vec4){0.5F, 0.25F, 0, 0.5F}), sizeof(vec4));
    assert_true(used[1].emissive.x == 2 && used[1].roughness == 0.5F);
    assert_int_equal(used[1].flags, MATERIAL_DOUBLE_SIDED | MATERIAL_ALPHA_BLEND);
    assert_memory_equal(&used[2].base_color, (&(vec4){1, 1, 1, 1}), sizeof(vec4));
    assert_true(used[2].roughness == 0.25F && used[2].metallic == 1);
    // The file's (0, 0) moves to (0.5, 0.25), which is 0.75 from the top.
    const texture_slot *slot = &used[2].textures[TEXTURE_BASE_COLOR];
    assert_true(vec3_dot(slot->u_row, (vec3){0, 1, 1}) == 0.5F && vec3_dot(slot->v_row, (vec3){0, 1, 1}) == 0.75F);
    assert_true(slot->u_row.x == 2 && slot->v_row.y == 4 && slot->sampler_index != 0);
    assert_true(slot->image_index == 0 && used[3].textures[TEXTURE_BASE_COLOR].image_index == 0);
    model_free(&result);
}

static void what_is_missing_is_a_warning_and_a_dependency(void **state)
{
    (void)state;
    myr_error error;
    assert_ok(make_directories(scratch_path("folder.mtl"), &error));
    scratch_text("junk.png", "not a picture");
    scratch_text("junk.mtl", "newmtl a\nmap_Kd junk.png\n");
    scratch_text("other.mtl", "newmtl b\n");
    static const char *const cases[][3] = {{"absent.mtl", "absent.mtl: not found", "absent.mtl"},
                                           {"folder.mtl", "not a regular file", "folder.mtl"},
                                           {"other.mtl junk.mtl", "junk.png", "junk.png"},
                                           {"other.mtl", "\"a\" is not defined", "other.mtl"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        draft file = {0};
        draft_print(&file, "mtllib %s\n" SQUARE "usemtl a\nf 1 2 3\n", cases[i][0]);
        model result = imported_draft("missing.obj", &file);
        assert_int_equal(result.warnings.count, 1);
        assert_non_null(strstr(result.warnings.items[0], cases[i][1]));
        assert_string_equal(result.dependencies.items[result.dependencies.count - 1], scratch_path(cases[i][2]));
        assert_null(result.meshes.items->vertex_materials);
        model_free(&result);
    }
}

static void bad_files_name_their_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"hello\n", "not an OBJ"},
        {SQUARE "v 1 2\nf 1 2 3\n", "line 5: a number is missing"},
        {SQUARE "v 1,5 2 3\nf 1 2 3\n", "line 5: \"1,5\" is not a number"},
        {SQUARE "v 1e300 2 3\nf 1 2 3\n", "not a finite"},
        {SQUARE "\nf 1 2 5\n", "line 6: vertex 5 does not exist"},
        {SQUARE "f 0 1 2\n", "vertex 0 does not exist"},
        {SQUARE "f -5 1 2\n", "vertex -5 does not exist"},
        {SQUARE "vn 0 0 1\nf 1//2 2//1 3//1\n", "line 6: normal 2 does not exist"},
        {SQUARE "f 1 2 3x\n", "\"3x\" is not a corner"},
        {SQUARE "f 1 2 3\nf 1 3", "line 6: truncated"},
    };
    myr_error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(import_checked_text("bad.obj", cases[i][0], NULL, &error), MYR_ERROR_FORMAT, cases[i][1]);
    assert_fails(import_checked_text("cloud.obj", SQUARE, NULL, &error), MYR_ERROR_UNSUPPORTED, "point cloud");
}

static void damaged_files_are_refused_or_sound(void **state)
{
    (void)state;
    import_mutations("damaged.obj", varied, sizeof varied - 1);
    import_mutations("damaged.obj", furnished, sizeof furnished - 1);
    myr_error error;
    for (size_t size = 0; size < sizeof library; size += 3) {
        scratch_file("my library.mtl", library, size);
        assert_ok(import_checked_text("furnished.obj", furnished, NULL, &error));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_of_a_face_is_read),
        cmocka_unit_test(seeded_concave_faces_survive_the_round_trip),
        cmocka_unit_test(vertex_colors_run_to_one_or_to_255),
        cmocka_unit_test(smoothing_groups_overrule_the_angle),
        cmocka_unit_test(materials_come_from_the_library),
        cmocka_unit_test(what_is_missing_is_a_warning_and_a_dependency),
        cmocka_unit_test(bad_files_name_their_cause),
        cmocka_unit_test(damaged_files_are_refused_or_sound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
