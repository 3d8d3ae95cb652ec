#include "scene/drawable.h"
#include "scene/file/scene_file.h"
#include "support/schema.h"
#include "support/test.h"

#include <glob.h>
#include <string.h>

#define HEAD "{'version': 1, 'models': {'wedge': 'wedge.obj', 'land': " LAND "}, "
#define LAND "{'generate': 'terrain', 'triangles': 800, 'size': 400, 'tiles': [2, 1], 'water': 0.02}"
#define ONE "'instances': [{'model': 'wedge'}]"
#define WEDGE_IS(keys) "{'version': 1, 'models': {'wedge': {'generate': " keys "}}, " ONE "}"

// Single quotes stand for double ones.
static const char *write_scene(const char *text)
{
    char json[2048];
    snprintf(json, sizeof json, "%s", text);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    scratch_text("wedge.obj", "v 0 0 0\nv 1 0 0\nv 0 2 0\nv 0 0 3\nf 1 2 3\nf 1 3 4\n");
    return scratch_text("scene.JSON", json);
}

static myr_scene *open_text(const char *text, uint32_t threads)
{
    myr_error error;
    myr_load_desc desc = {.threads = threads, .cache_dir = scratch_path("cache")};
    myr_scene *scene = myr_scene_open(write_scene(text), &desc, &error);
    assert_ok(scene);
    return scene;
}

static void assert_near(const double actual[3], double x, double y, double z)
{
    if (dvec3_length(dvec3_sub(dvec3_load(actual), (dvec3){x, y, z})) > 1e-6)
        fail_msg("wanted %g %g %g, got %g %g %g", x, y, z, actual[0], actual[1], actual[2]);
}

// Also checks that counting a file agrees with loading it.
static myr_info info_of(const char *text)
{
    myr_error error;
    myr_info counted;
    assert_ok(myr_file_info(write_scene(text), NULL, &counted, &error));
    myr_scene *scene = open_text(text, 0);
    myr_info loaded = myr_scene_info(scene);
    myr_scene_destroy(scene);
    assert_int_equal(counted.triangles, loaded.triangles);
    assert_int_equal(counted.instanced_triangles, loaded.instanced_triangles);
    assert_near(counted.bounds_max, loaded.bounds_max[0], loaded.bounds_max[1], loaded.bounds_max[2]);
    return loaded;
}

static void instances_and_grids_land_where_they_are_put(void **state)
{
    (void)state;
    myr_info info = info_of("\xef\xbb\xbf" HEAD "\r\n\t'instances': [{'model': 'wedge', 'scale': [2, 1, 1], "
                            "'rotation': [90, 90, 0], 'position': [10, 20, 30]}]}");
    assert_near(info.bounds_min, 10, 17, 28); // x goes to -z, y to x, and z to -y
    assert_near(info.bounds_max, 12, 20, 30);
    info = info_of(HEAD "'instances': [{'model': 'wedge', 'matrix': [0,1,0,5, 1,0,0,0, 0,0,1,0], 'scale': 2}]}");
    assert_near(info.bounds_max, 14, 2, 6);
    info = info_of(HEAD "'grids': [{'model': 'wedge', 'count': [3, 2, 5], 'spacing': 10, 'position': [100, 0, 0]}]}");
    assert_int_equal(info.instances, 30);
    assert_int_equal(info.instanced_triangles, 60);
    assert_near(info.bounds_min, 90, -5, -20);
    assert_near(info.bounds_max, 111, 7, 23);
    info = info_of(HEAD "'instances': [{'model': 'land'}]}");
    assert_int_equal(info.instances, 2);
    assert_true(info.bounds_min[0] == -200 && info.bounds_max[0] == 600 && info.bounds_max[2] == 200);
}

static void a_scatter_obeys_its_limits_on_any_number_of_threads(void **state)
{
    (void)state;
    const char *text = HEAD "'scatters': [{'model': ['wedge'], 'count': 1500, 'on': 'land', 'slope': [5, 25], "
                            "'scale': [2, 3], 'min': [0, 0, -999], 'patch_size': 50}]}";
    myr_error error;
    myr_scene *scene = open_text(text, 1), *again = open_text(text, 4);
    drawable_scene one, other;
    assert_ok(scene_prepare(scene, &one, &error) && scene_prepare(again, &other, &error));
    assert_memory_equal(one.instances, other.instances, 1500 * sizeof(mesh_instance));
    recipe land = default_recipe(SHAPE_TERRAIN);
    land.triangles = 800;
    land.size = 400;
    dvec3 foot = transform_point(&one.models[0]->placements[0].transform, (dvec3){0});
    for (const mesh_instance *slot = one.instances; slot < one.instances + 1500; slot++) {
        double at[3];
        for (int i = 0; i < 3; i++)
            at[i] = slot->rows[i].w - dvec3_dot(foot, (dvec3){slot->rows[i].x, slot->rows[i].y, slot->rows[i].z});
        dvec3 point = dvec3_add(one.origin, dvec3_load(at));
        assert_true(point.x >= 0 && point.x <= 600 && fabs(point.z) <= 200 && point.y >= 0.02 * land.height);
        assert_true(fabs(point.y - terrain_height(&land, point.x, point.z)) < 1e-3);
        double slope = acos(terrain_normal(&land, point.x, point.z).y) / RADIANS_PER_DEGREE;
        assert_true(slope > 4.99 && slope < 25.01);
        assert_true(slot->max_scale >= 2 && slot->max_scale <= 3.001 && slot->rows[1].x == 0);
    }
    myr_scene_destroy(scene);
    myr_scene_destroy(again);
}

static void things_stand_on_the_ground_and_keep_out_of_clearings(void **state)
{
    (void)state;
    myr_info info = info_of("{'version': 1, 'models': {'wedge': 'wedge.obj', 'land': {'generate': 'terrain', 'sites': "
                            "[{'from': [0, 10, 0], 'to': [40, 30, 0], 'radius': 5}]}}, 'grids': [{'model': 'wedge', "
                            "'on': 'land', 'position': [20, 1, 0], 'count': [2, 1, 1], 'spacing': 20}]}");
    assert_near(info.bounds_min, 10, 16, 0);
    assert_near(info.bounds_max, 31, 28, 3);
    info = info_of(HEAD "'scatters': [{'model': 'wedge', 'count': 500, 'min': [0, 0, 0], 'max': [10, 0, 10], "
                        "'turn': 'none', 'avoid': [{'from': [0, 99, 0], 'to': [0, 0, 10], 'radius': 6}]}]}");
    assert_true(info.bounds_min[0] >= 6 && info.bounds_min[0] < 6.1);
}

static void generated_textures_are_made_once_and_serve_lists_of_models(void **state)
{
    (void)state;
    myr_scene *scene =
        open_text(HEAD ONE ", 'textures': {'a': {'generate': 'dirt', 'size': 16}, 'unused': {'generate': "
                           "'runes'}}, 'materials': [{'model': ['land', 'wedge'], 'layers': [{"
                           "'normal_texture': 'a.normal', 'color_texture': 'a'}]}]}",
                  0);
    assert_int_equal(scene->materials.textures.count, 2);
    for (uint32_t id = 1; id <= 3; id++) {
        myr_error error;
        myr_material_desc desc;
        assert_ok(myr_model_get_material(scene, (myr_model){id}, 0, &desc, &error));
        const uint8_t *color = scene->materials.textures.items[desc.layers[0].paint.color_texture.id - 1].image.pixels;
        const uint8_t *normal =
            scene->materials.textures.items[desc.layers[0].paint.normal_texture.id - 1].image.pixels;
        assert_true(color[0] > color[2] && normal[2] > 230); // brown, and facing out
    }
    myr_scene_destroy(scene);
}

static void a_file_changes_the_one_that_it_extends(void **state)
{
    (void)state;
    assert_int_equal(rename(write_scene(HEAD ONE ", 'grids': [{'model': 'wedge', 'count': [9, 9, 9], 'spacing': 1}], "
                                                 "'camera': {'eye': [0, 0, 9], 'target': [0, 0, 0]}}"),
                            scratch_path("base.json")),
                     0);
    const char *text =
        "{'version': 1, 'extends': 'base.json', 'grids': null, 'models': {'land': {'tiles': [1, 1]}}, "
        "'instances': [{'model': 'land'}], 'camera_path': [{'time': 2, 'eye': [1, 2, 3], 'target': [0, 0, 0]}]}";
    myr_info info = info_of(text);
    assert_int_equal(info.instances, 2);
    assert_true(info.bounds_min[0] == -200 && info.bounds_max[0] == 200);
    myr_scene *scene = open_text(text, 0);
    assert_near(myr_scene_camera(scene, 1, 0).eye, 1, 2, 3);
    myr_scene_destroy(scene);
}

static size_t count_cached(void)
{
    glob_t found;
    size_t count = glob(scratch_path("cache/*.myr"), 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

static void count_progress(void *user, const char *task, double fraction)
{
    (void)task, (void)fraction;
    ++*(int *)user;
}

static void a_generated_model_is_built_once_for_each_recipe(void **state)
{
    (void)state;
    size_t before = count_cached();
    for (int run = 0; run < 3; run++) {
        char text[256];
        snprintf(text, sizeof text,
                 "{'version': 1, 'models': {'wedge': {'generate': 'knot', 'triangles': 999, "
                 "'size': %d}}, " ONE "}",
                 1 + run / 2);
        myr_error error;
        int reports = 0;
        myr_load_desc desc = {.cache_dir = scratch_path("cache"),
                              .observer = {.progress = count_progress, .user = &reports}};
        myr_scene *scene = myr_scene_open(write_scene(text), &desc, &error);
        assert_ok(scene);
        assert_int_equal(reports > 0, run != 1);
        myr_scene_destroy(scene);
    }
    assert_int_equal(count_cached(), before + 2);
}

static void a_camera_path_meets_its_keys_smoothly(void **state)
{
    (void)state;
    myr_scene *scene = open_text(HEAD ONE ", 'camera_path': [{'time': 0, 'eye': [0, 0, 9], 'target': [0, 0, 0], "
                                          "'fov': 50}, {'time': 1, 'eye': [2, 5, 9], 'target': [0, 0, 0]}, "
                                          "{'time': 4, 'eye': [8, 0, 9], 'target': [1, 0, 0]}]}",
                                 0);
    assert_true(myr_scene_duration(scene) == 4);
    myr_camera early = myr_scene_camera(scene, 1, -1), late = myr_scene_camera(scene, 1, 99);
    assert_near(early.eye, 0, 0, 9);
    assert_near(late.target, 1, 0, 0);
    myr_camera before = myr_scene_camera(scene, 1, 0.9999), at = myr_scene_camera(scene, 1, 1);
    myr_camera after = myr_scene_camera(scene, 1, 1.0001), between = myr_scene_camera(scene, 1, 2.3);
    assert_near(at.eye, 2, 5, 9);
    assert_true(fabs(before.eye[1] - 2 * at.eye[1] + after.eye[1]) < 1e-6); // no kink
    assert_true(fabs(between.eye[0] - 4.6) < 1e-9 && between.fov == 50);    // steady motion stays steady
    myr_scene_destroy(scene);
}

static void faults_are_named_with_their_place(void **state)
{
    (void)state;
    const struct {
        const char *text;
        myr_status status;
        const char *message;
    } cases[] = {
        {"{\n'version': 1,\n}", MYR_ERROR_FORMAT, "scene.JSON:3:1: "},
        {"", MYR_ERROR_FORMAT, "not valid"},
        {"[]", MYR_ERROR_FORMAT, "expected an object"},
        {"{'models': {}}", MYR_ERROR_FORMAT, "\"version\" is missing"},
        {"{'version': 2, 'lights': []}", MYR_ERROR_UNSUPPORTED, "later Myriad"},
        {"{'version': 1, 'models': {}}", MYR_ERROR_FORMAT, "nothing is placed"},
        {HEAD "'instance': []}", MYR_ERROR_FORMAT, "did you mean \"instances\"?"},
        {HEAD ONE ", " ONE "}", MYR_ERROR_FORMAT, "duplicate"},
        {HEAD "'instances': [{'model': 'wedge'}, {'model': 'wedge', 'postion': [0, 0, 0]}]}", MYR_ERROR_FORMAT,
         "scene.JSON: instances[1]: unknown key \"postion\"; did you mean \"position\"?"},
        {HEAD "'instances': [{'model': 'Wegde'}]}", MYR_ERROR_FORMAT, "did you mean \"wedge\"?"},
        {HEAD "'instances': [{'model': 'wedge', 'position': [1, 2]}]}", MYR_ERROR_FORMAT,
         "position: expected a list of 3"},
        {HEAD "'instances': [{'model': 'wedge', 'scale': [1, '2', 3]}]}", MYR_ERROR_FORMAT, "scale: expected a number"},
        {HEAD "'grids': [{'model': 'wedge', 'count': [65536, 65536, 1], 'spacing': 1}]}", MYR_ERROR_LIMIT, "at most"},
        {HEAD "'grids': [{'model': 'wedge', 'count': [1.5, 1, 1], 'spacing': 1}]}", MYR_ERROR_FORMAT, "whole number"},
        {HEAD "'scatters': [{'model': 'wedge', 'count': 5}]}", MYR_ERROR_FORMAT, "give a box"},
        {HEAD "'scatters': [{'model': 'wedge', 'count': 5, 'on': 'wedge'}]}", MYR_ERROR_FORMAT, "not a generated"},
        {HEAD "'scatters': [{'model': 'wedge', 'count': 5, 'on': 'land', 'slope': [89, 90]}]}", MYR_ERROR_FORMAT,
         "scatters[0]: almost no place"},
        {HEAD ONE ", 'camera': {'eye': [1, 1, 1], 'target': [1, 1, 1]}}", MYR_ERROR_FORMAT, "camera: \"eye\" and"},
        {"{'version': 1, 'extends': 'scene.JSON'}", MYR_ERROR_LIMIT, "a loop"},
        {"{'version': 1, 'extends': 'gone.json'}", MYR_ERROR_IO, "gone.json"},
        {"{'version': 1, 'extends': 'a/b.json'}", MYR_ERROR_FORMAT, "in the same folder"},
        {HEAD ONE ", 'textures': {'a': {'generate': 'dirt', 'size': 1e6}}}", MYR_ERROR_LIMIT, "textures: a: size"},
        {HEAD "'instances': [{'model': 'land', 'on': 'wedge'}]}", MYR_ERROR_FORMAT, "not a generated"},
        {WEDGE_IS("'wall', 'profile': [1]"), MYR_ERROR_FORMAT, "profile: expected a list of from 2"},
        {WEDGE_IS("'wall', 'bays': 1, 'size': 2"), MYR_ERROR_FORMAT, "do not fit"},
        {WEDGE_IS("'wall', 'profile': [0, 0], 'decay': 0"), MYR_ERROR_FORMAT, "no stone"},
        {WEDGE_IS("'tower', 'size': 1e6"), MYR_ERROR_LIMIT, "times the \"course\""},
        {WEDGE_IS("'rubble', 'length': 500, 'width': 500"), MYR_ERROR_LIMIT, "over 200000 stones"},
        {WEDGE_IS("'wall', 'size': 0.001"), MYR_ERROR_FORMAT, "lower than"},
        {WEDGE_IS("'tower', 'width': 4"), MYR_ERROR_FORMAT, "under half"},
        {WEDGE_IS("'banner', 'triangles': 2e8"), MYR_ERROR_LIMIT, "the frames hold"},
        {WEDGE_IS("'terrain', 'focus': [0, 501]"), MYR_ERROR_FORMAT, "focus: it is outside"},
        {WEDGE_IS("'terrain', 'sites': [{'radius': 1}]"), MYR_ERROR_FORMAT, "sites[0]: \"from\" is missing"},
        {"{'version': 1, 'models': {'wedge': 'gone.ply'}, " ONE "}", MYR_ERROR_IO, "gone.ply"},
        {"{'version': 1, 'models': {'a': {'generate': 'rokc'}}}", MYR_ERROR_FORMAT, "did you mean \"rock\"?"},
        {"{'version': 1, 'models': {'a': {'generat': 'rock'}}}", MYR_ERROR_FORMAT, "did you mean \"generate\"?"},
        {"{'version': 1, 'models': {'a': {'generate': 'rock', 'triangles': 1e12}}}", MYR_ERROR_LIMIT, "models.a: tri"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        myr_error error;
        myr_load_desc desc = {.no_cache = true};
        assert_fails(myr_scene_open(write_scene(cases[i].text), &desc, &error), cases[i].status, cases[i].message);
    }
}

static void the_schema_agrees_with_the_reader(void **state)
{
    (void)state;
    const struct {
        const char *name;
        object_kind kind;
    } objects[] = {{"model_file", model_file_kind},
                   {"shape", shape_kind},
                   {"terrain", terrain_kind},
                   {"mountain", mountain_kind},
                   {"grass", grass_kind},
                   {"ruin", ruin_kind},
                   {"site", site_kind},
                   {"area", area_kind},
                   {"texture", generated_texture_kind},
                   {"instance", instance_kind},
                   {"grid", grid_kind},
                   {"scatter", scatter_kind},
                   {"camera", camera_kind},
                   {"camera_key", camera_key_kind},
                   {"environment", environment_kind},
                   {"sun", sun_kind}};
    json_t *schema = json_load_file(MYRIAD_SOURCE_DIR "/docs/scene.schema.json", JSON_REJECT_DUPLICATES, NULL);
    json_t *definitions = json_object_get(schema, "$defs");
    check_schema_object(schema, root_kind);
    assert_int_equal(json_object_size(definitions), COUNT_OF(objects));
    for (size_t i = 0; i < COUNT_OF(objects); i++) {
        json_t *definition = json_object_get(definitions, objects[i].name), *shapes = NULL;
        check_schema_object(definition, objects[i].kind);
        if (objects[i].kind.own == generated_texture_kind.own)
            continue;
        json_unpack(definition, "{s{s{so}}}", "properties", "generate", "enum", &shapes);
        for (shape kind = 0; kind < SHAPE_COUNT; kind++)
            assert_int_equal(json_lists(shapes, shape_names[kind]), kind_of_shape(kind)->own == objects[i].kind.own);
    }
    json_decref(schema);
}

// With few triangles and instances, to be quick.
static void the_examples_load(void **state)
{
    (void)state;
    glob_t found;
    assert_int_equal(glob(MYRIAD_SOURCE_DIR "/examples/*.json", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        myr_error error;
        json_t *example = read_document(found.gl_pathv[i], &error), *models = json_object_get(example, "models");
        assert_ok(example);
        json_object_del(example, "extends");
        json_t *effects = json_object_get(example, "effects");
        if (json_object_get(effects, "lut"))
            json_object_set_new(
                effects, "lut",
                json_sprintf(MYRIAD_SOURCE_DIR "/examples/%s", json_string_value(json_object_get(effects, "lut"))));
        for (void *entry = json_object_iter(models); entry; entry = json_object_iter_next(models, entry))
            json_object_set_new(json_object_iter_value(entry), "triangles", json_integer(2000));
        const json_t *scatters = json_object_get(example, "scatters");
        for (size_t index = 0; index < json_array_size(scatters); index++) {
            json_t *scatter = json_array_get(scatters, index);
            json_object_set_new(scatter, "count", json_integer(5));
            if (json_object_get(scatter, "on")) // a coarser terrain has other shores
                json_object_del(scatter, "min");
            json_object_del(scatter, "slope");
        }
        const char *path = scratch_path("example.json");
        myr_info info;
        assert_int_equal(json_dump_file(example, path, 0), 0);
        assert_ok(!models || (myr_file_info(path, NULL, &info, &error) && info.instances > 0));
        json_decref(example);
    }
    globfree(&found);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(instances_and_grids_land_where_they_are_put),
        cmocka_unit_test(a_scatter_obeys_its_limits_on_any_number_of_threads),
        cmocka_unit_test(things_stand_on_the_ground_and_keep_out_of_clearings),
        cmocka_unit_test(generated_textures_are_made_once_and_serve_lists_of_models),
        cmocka_unit_test(a_file_changes_the_one_that_it_extends),
        cmocka_unit_test(a_generated_model_is_built_once_for_each_recipe),
        cmocka_unit_test(a_camera_path_meets_its_keys_smoothly),
        cmocka_unit_test(faults_are_named_with_their_place),
        cmocka_unit_test(the_schema_agrees_with_the_reader),
        cmocka_unit_test(the_examples_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
