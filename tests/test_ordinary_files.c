// Files as people and other systems save them give what clean ones do, and missing or damaged textures give warnings.
#include "base/input.h"
#include "image/hdr.h"
#include "import/lut.h"
#include "myriad/image.h"
#include "pack/load.h"
#include "support/gltf_writer.h"
#include "support/imported.h"
#include "support/json_text.h"
#include "support/program.h"

#include <ctype.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

// In a sample, ~ is a space that a tab may replace, @ is the path of a texture and ^ is one's folder.
typedef struct sample {
    const char *name, *text;
    const void *body; // follows the text as it is
    size_t body_size;
} sample;

#define PLY_HEADER(format)                                                                                             \
    "ply\nformat~" format "~1.0\ncomment~TextureFile~@\nelement~vertex~3\nproperty~float~x\nproperty~float~y\n"        \
    "property~float~z\nproperty~float~s\nproperty~float~t\nelement~face~1\n"                                           \
    "property~list~uint~uint~vertex_indices\nend_header\n"

static const struct {
    float vertices[15];
    uint32_t face[4];
} binary_body = {{0, 0, 0, 0, 0, 2, 0, 0, 1, 0, 0, 3, 0, 0, 1}, {3, 0, 1, 2}};

static const sample library = {"model.mtl", "newmtl~my paint\nKd~1~0.5~0\nNs~20\nmap_Kd~-s~1~1~@\n"};

// Each is a triangle with an area of 3.
static const sample models[] = {
    {"model.obj", "mtllib~model.mtl\nusemtl~my paint\nv~0~0~0\nv~2~0~0\nv~0~3~0\nvt~0~0\nf~1/1~2/1~3/1\n"},
    {"model.ply", PLY_HEADER("ascii") "0~0~0~0~0\n2~0~0~1~0\n0~3~0~0~1\n3~0~1~2\n"},
    {"binary.ply", PLY_HEADER("binary_little_endian"), &binary_body, sizeof binary_body},
    {"model.gltf",
     "{\"asset\":~{\"version\":~\"2.0\"},\n\"buffers\":~[{\"byteLength\":~60,~\"uri\":~\"^my mesh.bin\"}],\n"
     "\"bufferViews\":~[{\"buffer\":~0,~\"byteLength\":~60,~\"byteStride\":~20}],\n\"accessors\":~[\n"
     "{\"bufferView\":~0,~\"componentType\":~5126,~\"count\":~3,~\"type\":~\"VEC3\"},\n"
     "{\"bufferView\":~0,~\"byteOffset\":~12,~\"componentType\":~5126,~\"count\":~3,~\"type\":~\"VEC2\"}],\n"
     "\"images\":~[{\"uri\":~\"@\"}],~\"textures\":~[{\"source\":~0}],\n\"materials\":~[{\"emissiveFactor\":~[1,1,1],\n"
     "\"emissiveTexture\":~{\"index\":~0},~\"pbrMetallicRoughness\":~{\"baseColorTexture\":~{\"index\":~0},\n"
     "\"metallicRoughnessTexture\":~{\"index\":~0}}}],\n\"meshes\":~[{\"primitives\":~[\n"
     "{\"attributes\":~{\"POSITION\":~0,~\"TEXCOORD_0\":~1},~\"material\":~0}]}]}\n"},
    {"model.dae",
     "<?xml version='1.0'?>\n<COLLADA~version='1.4.1'>\n<library_images><image~id='i'><init_from>\n@\n</init_from>"
     "</image></library_images>\n<library_effects><effect~id='e'><profile_COMMON><technique~sid='t'><lambert>\n"
     "<diffuse><texture~texture='i'~texcoord='UV0'/></diffuse></lambert></technique></profile_COMMON></effect>\n"
     "</library_effects><library_materials><material~id='m'><instance_effect~url='#e'/></material>\n"
     "</library_materials><library_geometries><geometry~id='g'><mesh><source~id='p'>\n<float_array~id='a'~count='9'>"
     "0~0~0\n2~0~0\n0~3~0\n</float_array><technique_common><accessor~source='#a'~count='3'~stride='3'>\n"
     "<param~name='X'/><param~name='Y'/><param~name='Z'/></accessor></technique_common></source><vertices~id='v'>\n"
     "<input~semantic='POSITION'~source='#p'/></vertices><triangles~count='1'~material='m'>\n"
     "<input~semantic='VERTEX'~source='#v'~offset='0'/><p>0~1~2</p></triangles></mesh></geometry>\n"
     "</library_geometries><library_visual_scenes><visual_scene~id='s'><node><instance_geometry~url='#g'>\n"
     "<bind_material><technique_common><instance_material~symbol='m'~target='#m'/></technique_common>\n"
     "</bind_material></instance_geometry></node></visual_scene></library_visual_scenes>\n"
     "<scene><instance_visual_scene~url='#s'/></scene></COLLADA>\n"},
    {"model.fbx",
     "FBXHeaderExtension:~{\nFBXVersion:~7400\n}\nObjects:~{\nGeometry:~1,~\"Geometry::\",~\"Mesh\"~{\n"
     "Vertices:~*9~{\na:~0,0,0,2,0,0,0,3,0\n}\nPolygonVertexIndex:~*3~{\na:~0,1,-3\n}\nLayerElementMaterial:~0~{\n"
     "MappingInformationType:~\"AllSame\"\nReferenceInformationType:~\"IndexToDirect\"\nMaterials:~*1~{\na:~0\n}\n}\n"
     "Layer:~0~{\nLayerElement:~{\nType:~\"LayerElementMaterial\"\nTypedIndex:~0\n}\n}\n}\n"
     "Model:~2,~\"Model::m\",~\"Mesh\"~{\nVersion:~232\n}\nMaterial:~3,~\"Material::paint\",~\"\"~{\n}\n"
     "Texture:~4,~\"Texture::t\",~\"\"~{\nRelativeFilename:~\"@\"\n}\n}\nConnections:~{\nC:~\"OO\",2,0\nC:~\"OO\",1,2\n"
     "C:~\"OO\",3,2\nC:~\"OP\",4,3,~\"DiffuseColor\"\n}\n"},
    {"model.stl", "solid~a\nfacet~normal~0~0~1\nouter~loop\nvertex~0~0~0\nvertex~2~0~0\nvertex~0~3~0\nendloop\n"
                  "endfacet\nendsolid~a\n"},
    {"model.ac",
     "AC3Db\nOBJECT~world\nkids~1\nOBJECT~poly\nnumvert~3\n0~0~0\n2~0~0\n0~3~0\nnumsurf~1\nSURF~0x00\nrefs~3\n"
     "0~0~0\n1~0~0\n2~0~0\nkids~0\n"},
    {"model.off", "OFF\n3~1~0\n0~0~0\n2~0~0\n0~3~0\n3~0~1~2\n"},
};

enum { TEXTURED_MODELS = 6, LOCAL_FOLDERS = 4, ROUNDS = 12 };
enum { MARK = 1, CRLF = 2, TABS = 4, BLANK_LINES = 8, TRAILING = 16, NO_LAST_NEWLINE = 32, UPPER_CASE = 64, ALL = 127 };

static const char *const texture_names[] = {"my paint.png", "MY PAINT.PNG", "My Paint.Png"};
// The first LOCAL_FOLDERS are the same one. The others are on another machine.
static const char *const folders[] = {"Art/maps/",
                                      "Art\\maps\\",
                                      ".\\art\\MAPS\\",
                                      "Art/../ART/./maps//",
                                      "C:\\Users\\Some One\\job\\art\\Maps\\",
                                      "/home/one/Art/maps/",
                                      "D:/job/Art/maps/",
                                      "..\\old\\Art\\maps\\"};

static void add_path(draft *file, const sample *clean, const char *path)
{
    for (; *path; path++)
        draft_print(file, *path == '\\' && path_has_extension(clean->name, ".gltf") ? "\\%c" : "%c", *path);
}

static void add_line_end(draft *file, uint32_t habits, bool may_add_line, uint32_t *seed)
{
    const char *newline = habits & CRLF ? "\r\n" : "\n";
    draft_print(file, "%s%s", habits & TRAILING && random_next(seed) % 2 ? " \t" : "", newline);
    if (habits & BLANK_LINES && may_add_line && random_next(seed) % 2)
        draft_print(file, "%s%s", random_next(seed) % 2 ? "" : " \t", newline);
}

static const char *save(const sample *clean, uint32_t habits, const char *folder, const char *texture, uint32_t seed)
{
    draft file = {0};
    draft_print(&file, "%s", habits & MARK ? "\xef\xbb\xbf" : "");
    if (habits & BLANK_LINES)
        add_line_end(&file, habits, true, &seed);
    for (const char *c = clean->text; *c; c++) {
        if (*c == '@' || *c == '^') {
            add_path(&file, clean, folder);
            add_path(&file, clean, *c == '@' ? texture : "");
        } else if (*c != '\n') {
            draft_print(&file, "%c", *c != '~' ? *c : habits & TABS ? '\t' : ' ');
        } else if (c[1] || clean->body || !(habits & NO_LAST_NEWLINE)) {
            add_line_end(&file, habits, c[1] || !clean->body, &seed);
        }
    }
    if (clean->body)
        draft_bytes(&file, clean->body, clean->body_size);
    char name[32];
    snprintf(name, sizeof name, "%s", clean->name);
    for (char *c = strchr(name, '.'); habits & UPPER_CASE && *c; c++)
        *c = (char)toupper(*c);
    unlink(scratch_path(clean->name));
    const char *path = scratch_file(name, file.items, file.count);
    free(file.items);
    return path;
}

// Each habit alone, then all, then any.
static uint32_t habits_for(uint32_t round, uint32_t *seed)
{
    return 1U << round <= ALL ? 1U << round : 1U << round == ALL + 1 ? ALL : random_next(seed) & ALL;
}

static model load(const sample *clean, uint32_t habits, const char *folder, const char *texture, uint32_t seed)
{
    myr_error error;
    model result;
    save(&library, habits, folder, texture, seed);
    assert_ok(import_model(save(clean, habits, folder, texture, seed), NULL, &result, &error));
    assert_true(fabs(mesh_area(result.meshes.items) - 3) < 1e-6);
    return result;
}

static const material *surface_of(const model *source)
{
    return &source->materials.items[source->meshes.items->material];
}

static void untidy_models_read_like_clean_ones(void **state)
{
    (void)state;
    uint32_t seed = 1;
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        model clean = load(&models[i], 0, folders[0], texture_names[0], 1);
        for (uint32_t round = 0; round < ROUNDS; round++) {
            const char *folder = folders[round % COUNT_OF(folders)];
            model untidy = load(&models[i], habits_for(round, &seed), folder,
                                texture_names[round % COUNT_OF(texture_names)], random_next(&seed));
            bool is_moved = i < TEXTURED_MODELS && round % COUNT_OF(folders) >= LOCAL_FOLDERS;
            if ((is_moved ? !model_has_warning(&untidy, "so Art/maps/my paint.png is used")
                          : untidy.warnings.count > 0) ||
                untidy.images.count != (i < TEXTURED_MODELS))
                fail_msg("%s with %s: %s", models[i].name, folder, untidy.warnings.count ? *untidy.warnings.items : "");
            assert_same_mesh(clean.meshes.items, untidy.meshes.items);
            assert_memory_equal(surface_of(&clean), surface_of(&untidy), sizeof(material));
            model_free(&untidy);
        }
        model_free(&clean);
    }
}

static void untidy_tables_and_maps_read_like_clean_ones(void **state)
{
    (void)state;
    myr_error error;
    const sample cube = {"grade.cube", "TITLE~\"a b\"\n# note\nLUT_1D_SIZE~2\nDOMAIN_MAX~2~2~2\n0~0~0\n1~0.5~0.25\n"};
    const sample map = {"sky.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y~1~+X~2\n", "\n \t\x88\1\2\3\x88", 8};
    for (uint32_t round = 0, seed = 1; round < ROUNDS; round++) {
        uint32_t habits = habits_for(round, &seed);
        myr_lut *lut;
        assert_ok(lut = myr_lut_read(save(&cube, habits, "", "", random_next(&seed)), &error));
        assert_true(lut->curves.size == 2 && lut->curves.high.z == 2 && lut->colors[1].z == 0.25F);
        myr_lut_destroy(lut);
        hdr_image sky;
        assert_ok(hdr_read(save(&map, habits, "", "", random_next(&seed)), &sky, &error));
        assert_true(sky.width == 2 && sky.pixels[0].x == '\n' && sky.pixels[1].z == 3);
        free(sky.pixels);
    }
}

static void a_library_in_a_folder_finds_textures_beside_the_model(void **state)
{
    (void)state;
    scratch_text("Art/deep.mtl", "newmtl a\nmap_Kd beside.png\n");
    scratch_picture("beside.png");
    model result = imported_text("deep.obj", "mtllib art\\DEEP.MTL\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    assert_true(result.images.count == 1 && result.warnings.count == 1);
    assert_string_equal(*result.warnings.items, "Art/beside.png is not there, so beside.png is used in its place");
    model_free(&result);
    scratch_text("Art/maps/deep.mtl", "newmtl a\nmap_Kd Art\\maps\\my paint.png\n");
    result = imported_text("deep.obj", "mtllib Art/maps/deep.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    assert_true(model_has_warning(&result, "Art/maps/Art/maps/my paint.png is not there"));
    model_free(&result);
}

static void only_a_path_from_elsewhere_takes_a_namesake_and_it_warns(void **state)
{
    (void)state;
    myr_error error;
    scratch_picture("wall.png");
    model result = load(&models[0], 0, "C:\\job\\", "Wall.png", 1);
    assert_true(result.images.count == 1 && result.warnings.count == 1);
    assert_string_equal(*result.warnings.items, "C:\\job\\Wall.png is not there, so wall.png is used in its place");
    model_free(&result);
    result = load(&models[0], 0, "summer/", "wall.png", 1);
    assert_true(result.images.count == 0 && model_has_warning(&result, "summer/wall.png: not found"));
    model_free(&result);
    assert_fails(import_model(save(&models[3], 0, "coarse/Art/maps/", "a.png", 1), NULL, &result, &error), MYR_ERROR_IO,
                 "coarse/Art/maps/my mesh.bin: not found");
    // Assimp looks for a LightWave scene's objects in other folders itself.
    save(&models[COUNT_OF(models) - 1], 0, "", "", 1);
    assert_ok(
        import_model(scratch_text("set.lws", "LWSC\n3\nLoadObjectLayer 1 props/model.off\n"), NULL, &result, &error));
    assert_true(model_has_warning(&result, "props/model.off is not there, so model.off is used"));
    model_free(&result);
}

static void a_missing_part_of_a_model_is_a_warning(void **state)
{
    (void)state;
    scratch_text("Art/part.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    const char *const scenes[] = {"LWSC\n3\nLoadObjectLayer 1 gone/part.obj\nLoadObjectLayer 1 Art/part.obj\n",
                                  "LWSC\n3\nLoadObjectLayer 1 Art/part.obj\nLoadObjectLayer 1 gone/part.obj\n"};
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        model result = imported_text("parts.lws", scenes[i]);
        assert_int_equal(result.warnings.count, 1);
        assert_string_equal(*result.warnings.items, "gone/part.obj: not found, so that part is left out");
        model_free(&result);
    }
}

static void links_parents_and_absolute_paths_are_followed(void **state)
{
    (void)state;
    char path[PATH_MAX], absolute[PATH_MAX], address[PATH_MAX + 8];
    myr_error error;
    snprintf(absolute, sizeof absolute, "%s", scratch_path("Art/maps/my paint.png"));
    snprintf(address, sizeof address, "file://%s", absolute);
    assert_ok(make_directories(scratch_path("models"), &error));
    assert_int_equal(symlink(absolute, scratch_path("models/link.png")), 0);
    const char *names[] = {"..\\art\\maps\\my paint.png", absolute, address, "LINK.png"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_ok(path_find(path, scratch_path("models/any.obj"), names[i], NULL, &error));
        assert_true(file_version(path) != 0 && file_version(path) == file_version(absolute));
    }
}

static void a_scene_takes_no_namesake_for_a_missing_model(void **state)
{
    (void)state;
    myr_error error;
    scratch_text("statue.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    const char *scene = scratch_json("final.json", "{'version': 1, 'models': {'a': 'final/statue.obj'},"
                                                   " 'instances': [{'model': 'a'}]}");
    assert_fails(myr_scene_open(scene, NULL, &error), MYR_ERROR_IO, "final/statue.obj");
}

static void save_damaged_picture(const char *name, bool is_cut)
{
    myr_error error;
    uint32_t pixels[32 * 32], seed = 1;
    for (size_t i = 0; i < COUNT_OF(pixels); i++)
        pixels[i] = random_next(&seed);
    uint8_t *data;
    size_t size;
    assert_ok(myr_image_encode(&(myr_image){32, 32, (uint8_t *)pixels}, name, &data, &size, &error));
    memset(data + size / 2, 0, 16);
    scratch_file(name, data, is_cut ? size / 2 : size);
    free(data);
}

static void a_texture_that_cannot_be_used_is_a_warning_that_names_it(void **state)
{
    (void)state;
    myr_error error;
    assert_ok(make_directories(scratch_path("Art/maps/folder.png"), &error));
    assert_int_equal(mkfifo(scratch_path("Art/maps/pipe.png"), 0600), 0);
    assert_int_equal(symlink("pipe.png", scratch_path("Art/maps/to-pipe.png")), 0);
    assert_int_equal(symlink("loop.png", scratch_path("Art/maps/loop.png")), 0);
    scratch_text("Art/maps/empty.png", "");
    save_damaged_picture("Art/maps/cut.png", true);
    save_damaged_picture("Art/maps/cut.jpg", true);
    save_damaged_picture("Art/maps/spoilt.png", false);
    static const char *const names[] = {"absent.png", "folder.png", "pipe.png", "to-pipe.png", "loop.png",
                                        "empty.png",  "cut.png",    "cut.jpg",  "spoilt.png"};
    for (size_t i = 0; i < TEXTURED_MODELS; i++) {
        for (size_t k = 0; k < COUNT_OF(names); k++) {
            model result = load(&models[i], 0, folders[0], names[k], 1);
            assert_true(result.images.count == 0 && result.warnings.count == 1 && model_has_warning(&result, names[k]));
            const material *surface = surface_of(&result);
            assert_true(vec3_length(surface->emissive) == 0 && surface->metallic == 0 && surface->base_color.x > 0.5F);
            model_free(&result);
        }
    }
}

static void urls_and_pipes_are_never_opened(void **state)
{
    (void)state;
    myr_error error;
    model result = load(&models[0], 0, "https://example.invalid/", "far.png", 1);
    assert_true(model_has_warning(&result, "example.invalid/far.png: a URL"));
    model_free(&result);
    assert_fails(import_model(save(&models[3], 0, "http://example.invalid/", "far.png", 1), NULL, &result, &error),
                 MYR_ERROR_IO, "my mesh.bin: a URL");
    assert_ok(make_directories(scratch_path("pipes"), &error));
    static const char *const pipes[] = {"pipes/my mesh.bin", "pipes/a.mtl", "pipes/a.ply", "pipes/a.lwo"};
    for (size_t i = 0; i < COUNT_OF(pipes); i++)
        assert_int_equal(mkfifo(scratch_path(pipes[i]), 0600), 0);
    assert_fails(import_model(save(&models[3], 0, "pipes/", "a.png", 1), NULL, &result, &error), MYR_ERROR_IO,
                 "not a regular file");
    assert_fails(import_model(scratch_path("pipes/a.ply"), NULL, &result, &error), MYR_ERROR_IO, "not a regular file");
    result = imported_text("pipes/a.obj", "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    assert_true(model_has_warning(&result, "a.mtl: not found, or not a regular file"));
    model_free(&result);
    // Assimp opens the objects of a LightWave scene itself.
    assert_false(
        import_model(scratch_text("pipes/a.lws", "LWSC\n3\nLoadObjectLayer 1 a.lwo\n"), NULL, &result, &error));
}

static void keep_warning(void *kept, const char *message)
{
    error_set(kept, MYR_OK, "%s", message);
}

static void assert_loads_with(const char *name, uint32_t image_count, const char *warning)
{
    myr_error error, kept = {.message = "no warning"};
    myr_load_desc desc = {.cache_dir = scratch_path("cache"), .observer = {.warn = keep_warning, .user = &kept}};
    pack *loaded;
    assert_ok(loaded = pack_load(scratch_path(name), &desc, &error));
    assert_int_equal(loaded->image_count, image_count);
    assert_contains(kept.message, warning);
    pack_close(loaded);
}

static void a_cached_model_warns_again_and_notices_its_texture_appear(void **state)
{
    (void)state;
    assert_int_equal(chdir(scratch_path("")), 0);
    save(&library, 0, "later\\", "Late.png", 1);
    save(&models[0], 0, "", "", 1);
    for (int run = 0; run < 2; run++)
        assert_loads_with("model.obj", 0, "Late.png: not found");
    assert_contains(RUN(0, "build", "model.obj", "-o", "model.MYR").err, "Late.png");
    assert_loads_with("model.MYR", 0, "Late.png: not found");
    assert_int_equal(mkdir("LATER", 0700), 0);
    save_damaged_picture("LATER/late.PNG", true);
    assert_loads_with("model.obj", 0, "Late.png: damaged PNG");
    scratch_picture("LATER/late.PNG");
    assert_loads_with("model.obj", 1, "no warning");
}

static int save_textures(void **state)
{
    (void)state;
    myr_error error;
    assert_ok(make_directories(scratch_path("Art/maps"), &error));
    scratch_picture("Art/maps/my paint.png");
    scratch_file("Art/maps/My Mesh.bin", binary_body.vertices, sizeof binary_body.vertices);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(untidy_models_read_like_clean_ones),
        cmocka_unit_test(untidy_tables_and_maps_read_like_clean_ones),
        cmocka_unit_test(only_a_path_from_elsewhere_takes_a_namesake_and_it_warns),
        cmocka_unit_test(a_missing_part_of_a_model_is_a_warning),
        cmocka_unit_test(a_library_in_a_folder_finds_textures_beside_the_model),
        cmocka_unit_test(links_parents_and_absolute_paths_are_followed),
        cmocka_unit_test(a_scene_takes_no_namesake_for_a_missing_model),
        cmocka_unit_test(a_texture_that_cannot_be_used_is_a_warning_that_names_it),
        cmocka_unit_test(urls_and_pipes_are_never_opened),
        cmocka_unit_test(a_cached_model_warns_again_and_notices_its_texture_appear),
    };
    return cmocka_run_group_tests(tests, save_textures, NULL);
}
