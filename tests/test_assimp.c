// Formats that go through assimp: a COLLADA file written here, and what assimp exports from it.
#include "import/isolated.h"
#include "import/references.h"
#include "myriad/image.h"
#include "support/gltf_writer.h"
#include "support/test.h"

#include <assimp/cexport.h>
#include <assimp/cimport.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

// A 2 by 1 rectangle of two triangles, one red and one textured, placed twice in a world with +Z up.
static const char collada[] =
    "<?xml version='1.0'?><COLLADA version='1.4.1'><asset><unit meter='0.01'/><up_axis>Z_UP</up_axis></asset>"
    "<library_images><image id='image'><init_from>Paint.png</init_from></image></library_images>"
    "<library_effects><effect id='plain'><profile_COMMON><technique sid='t'><lambert><diffuse><color>0.5 0 0 1</color>"
    "</diffuse></lambert></technique></profile_COMMON></effect><effect id='painted'><profile_COMMON><technique sid='t'>"
    "<lambert><diffuse><texture texture='image' texcoord='UV0'/></diffuse></lambert></technique></profile_COMMON>"
    "</effect></library_effects><library_materials><material id='a'><instance_effect url='#plain'/></material>"
    "<material id='b'><instance_effect url='#painted'/></material></library_materials>"
    "<library_geometries><geometry id='g'><mesh><source id='p'><float_array id='pa' count='12'>0 0 0 2 0 0 2 1 0 0 1 0"
    "</float_array><technique_common><accessor source='#pa' count='4' stride='3'><param name='X'/><param name='Y'/>"
    "<param name='Z'/></accessor></technique_common></source><source id='t'><float_array id='ta' count='2'>0.5 0.25"
    "</float_array><technique_common><accessor source='#ta' count='1' stride='2'><param name='S'/><param name='T'/>"
    "</accessor></technique_common></source><vertices id='v'><input semantic='POSITION' source='#p'/></vertices>"
    "<triangles count='1' material='a'><input semantic='VERTEX' source='#v' offset='0'/><p>0 1 2</p></triangles>"
    "<triangles count='1' material='b'><input semantic='VERTEX' source='#v' offset='0'/>"
    "<input semantic='TEXCOORD' source='#t' offset='1' set='0'/><p>0 0 2 0 3 0</p></triangles></mesh></geometry>"
    "</library_geometries><library_nodes><node id='tile'><instance_geometry url='#g'><bind_material><technique_common>"
    "<instance_material symbol='a' target='#a'/><instance_material symbol='b' target='#b'/></technique_common>"
    "</bind_material></instance_geometry></node></library_nodes><library_visual_scenes><visual_scene id='s'>"
    "<node id='low'><instance_node url='#tile'/></node><node id='high'><translate>0 0 5</translate><scale>2 2 2</scale>"
    "<instance_node url='#tile'/></node></visual_scene></library_visual_scenes>"
    "<scene><instance_visual_scene url='#s'/></scene></COLLADA>";

static model load(const char *path)
{
    myr_error error;
    model result;
    assert_ok(import_model(path, &(myr_load_desc){0}, &result, &error));
    return result;
}

static const char *write_collada(void)
{
    myr_error error;
    assert_ok(myr_image_write(&(myr_image){1, 1, (uint8_t[4]){0}}, scratch_path("paint.png"), &error));
    return scratch_text("tiles.DAE", collada);
}

static const char *convert(const char *source, const char *format, const char *name)
{
    const struct aiScene *scene = aiImportFile(source, 0);
    assert_non_null(scene);
    assert_int_equal(aiExportScene(scene, format, scratch_path(name), 0), aiReturn_SUCCESS);
    aiReleaseImport(scene);
    return scratch_path(name);
}

static void collada_keeps_instances_materials_and_stands_upright(void **state)
{
    (void)state;
    model result = load(write_collada());
    assert_int_equal(result.meshes.count, 1);
    assert_int_equal(result.placements.count, 2);
    assert_vector(corner_position(&result, 0, 2), 2, 0, -1);
    assert_vector(corner_position(&result, 1, 2), 4, 5, -2);
    const mesh *tile = result.meshes.items;
    uint32_t red = corner_vertex(tile, 0), painted = corner_vertex(tile, 3);
    assert_true(result.materials.items[tile->vertex_materials[red]].base_color.x == 0.5F);
    assert_int_equal(result.materials.items[tile->vertex_materials[painted]].textures->image_index, 0);
    assert_true(tile->uvs[0][painted].x == 0.5F && tile->uvs[0][painted].y == 0.75F);
    assert_int_equal(result.dependencies.count, 1);
    model_free(&result);
}

static void fbx_keeps_shape_and_embedded_textures(void **state)
{
    (void)state;
    myr_error error;
    bytes png;
    write_collada();
    assert_ok(file_map(scratch_path("paint.png"), &png, &error));
    gltf_writer writer = {0};
    WRITER_FLOATS(&writer, 3, 1, 0, 0, 0, 2, 0, 0, 0, 3);
    WRITER_FLOATS(&writer, 2, 0, 0.25F, 0, 0, 0, 0);
    writer_view(&writer, png.data, png.size, "");
    writer_set(&writer,
               "'images':[{'bufferView':2,'mimeType':'image/png'}],'textures':[{'source':0}],'materials':["
               "{'pbrMetallicRoughness':{'baseColorTexture':{'index':0}}}],'meshes':[{'primitives':[{"
               "'attributes':{'POSITION':0,'TEXCOORD_0':1},'material':0}]}],'scene':0,'scenes':[{'nodes':[0]}],"
               "'nodes':[{'children':[1]},{'mesh':0,'translation':[0,7,0]}]");
    model result = load(convert(writer_save(&writer), "fbx", "converted.fbx"));
    assert_vector(corner_position(&result, 0, 0), 1, 7, 0);
    assert_vector(corner_position(&result, 0, 2), 0, 7, 3);
    assert_true(result.meshes.items->uvs[0][corner_vertex(result.meshes.items, 0)].y == 0.25F);
    assert_int_equal(result.images.count, 1);
    assert_memory_equal(result.images.items->data, png.data, png.size);
    model_free(&result);
    file_unmap(&png);
}

static void fbx_with_z_up_stands_upright(void **state)
{
    (void)state;
    model result = load(scratch_text(
        "z-up.fbx",
        "FBXHeaderExtension: {\nFBXVersion: 7400\n}\nGlobalSettings: {\nProperties70: {\n"
        "P: \"UpAxis\", \"int\", \"Integer\", \"\",2\nP: \"FrontAxis\", \"int\", \"Integer\", \"\",1\n"
        "P: \"FrontAxisSign\", \"int\", \"Integer\", \"\",-1\nP: \"UnitScaleFactor\", \"double\", \"Number\", "
        "\"\",100\n}\n}\n"
        "Objects: {\nGeometry: 1, \"Geometry::\", \"Mesh\" {\nVertices: *9 {\na: 1,0,0,0,2,0,0,0,3\n}\n"
        "PolygonVertexIndex: *3 {\na: 0,1,-3\n}\n}\nModel: 2, \"Model::m\", \"Mesh\" {\nVersion: 232\n}\n}\n"
        "Connections: {\nC: \"OO\",2,0\nC: \"OO\",1,2\n}\n"));
    assert_vector(corner_position(&result, 0, 1), 0, 0, -2);
    assert_vector(corner_position(&result, 0, 2), 0, 3, 0);
    model_free(&result);
}

static void vertex_colours_are_the_whole_colour(void **state)
{
    (void)state;
    const char *off = scratch_text("red.off", "COFF\n3 1 0\n1 0 0 1 0 0 1\n0 2 0 1 0 0 1\n0 0 3 1 0 0 1\n3 0 1 2\n");
    model result = load(off);
    assert_int_equal(result.meshes.items->colors[0], 0xff0000ff);
    assert_true(result.materials.items[result.meshes.items->material].base_color.y == 1);
    model_free(&result);
}

static void a_3mf_has_z_up_and_srgb_colours(void **state)
{
    (void)state;
    gltf_writer writer = {0};
    WRITER_FLOATS(&writer, 3, 1, 0, 0, 0, 2, 0, 0, 0, 3);
    // The exporter writes the colour's numbers as they are.
    writer_set(&writer,
               "'materials':[{'pbrMetallicRoughness':{'baseColorFactor':[1,0.4,0.2,1]}}],'meshes':[{'primitives':"
               "[{'attributes':{'POSITION':0},'material':0}]}],'scene':0,'scenes':[{'nodes':[0]}],"
               "'nodes':[{'children':[1]},{'mesh':0}]");
    model result = load(convert(writer_save(&writer), "3mf", "print.3mf"));
    vec4 color = result.materials.items[result.meshes.items->material].base_color;
    assert_vector(((dvec3){color.x, color.y, color.z}), 1, 0.13287, 0.03310);
    assert_vector(model_world_bounds(&result).max, 1, 3, 0);
    assert_vector(model_world_bounds(&result).min, 0, 0, -2);
    model_free(&result);
}

static void only_regular_files_are_opened(void **state)
{
    (void)state;
    write_collada();
    assert_int_equal(remove(scratch_path("paint.png")) + mkfifo(scratch_path("paint.png"), 0600), 0);
    model result = load(scratch_path("tiles.DAE"));
    assert_true(result.images.count == 0 && model_has_warning(&result, "Paint.png"));
    model_free(&result);
    assert_int_equal(remove(scratch_path("paint.png")), 0);
}

static void ignore_signal(int number)
{
    (void)number;
}

static void the_signals_of_a_host_do_not_disturb_reading(void **state)
{
    (void)state;
    const char *path = write_collada();
    assert_int_equal(sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore_signal}, NULL), 0);
    signal(SIGCHLD, SIG_IGN);
    ualarm(2000, 2000);
    for (int i = 0; i < 5; i++) {
        model result = load(path);
        assert_int_equal(result.placements.count, 2);
        model_free(&result);
    }
    ualarm(0, 0);
    signal(SIGCHLD, SIG_DFL);
}

static void a_small_model_may_have_large_textures(void **state)
{
    (void)state;
    enum { SIZE = 260 << 20 }; // with its copy, more than the model's own size allows
    const char *path = write_collada();
    assert_int_equal(truncate(scratch_path("paint.png"), SIZE), 0);
    model result = load(path);
    assert_true(result.images.count == 1 && result.images.items->size == SIZE);
    model_free(&result);
}

static bool run_isolated(reader_function *reader, model *result, myr_error *error)
{
    references others = {.target = result};
    *result = (model){0};
    return read_isolated(reader, &(reader_input){.path = "none", .others = &others}, result, error);
}

// The first child finds the mark and waits for ever, as for a lock that was held when it was forked.
static bool stall_once(const reader_input *input, model *result, myr_error *error)
{
    (void)input;
    if (remove(scratch_path("locked")) == 0)
        pause();
    return model_add_warning(result, error, "it got through");
}

static void a_child_that_stalls_is_replaced(void **state)
{
    (void)state;
    myr_error error;
    model result;
    scratch_text("locked", "x");
    assert_ok(run_isolated(stall_once, &result, &error));
    assert_true(model_has_warning(&result, "it got through"));
    model_free(&result);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
}

// Brings its own cap forward, and runs into it.
static bool spin(const reader_input *input, model *result, myr_error *error)
{
    (void)input, (void)result;
    struct rlimit cap;
    if (getrlimit(RLIMIT_CPU, &cap) != 0 || cap.rlim_cur != 10)
        return FAIL(error, MYR_ERROR_ARGUMENT, "the cap is not 10 seconds");
    setrlimit(RLIMIT_CPU, &(struct rlimit){1, cap.rlim_max});
    while (clock() < 3 * CLOCKS_PER_SEC) {
    }
    return true;
}

static void a_child_ends_at_its_cap_on_time(void **state)
{
    (void)state;
    myr_error error;
    model result;
    signal(SIGXCPU, SIG_IGN);
    assert_fails(run_isolated(spin, &result, &error), MYR_ERROR_LIMIT, "the time that its size allows");
    signal(SIGXCPU, SIG_DFL);
}

static void unknown_and_truncated_files_are_refused(void **state)
{
    (void)state;
    myr_error error;
    model result;
    const myr_load_desc desc = {0};
    assert_fails(import_model(scratch_text("notes.doc", "x"), &desc, &result, &error), MYR_ERROR_UNSUPPORTED,
                 "notes.doc");
    assert_fails(import_model(scratch_file("cut.dae", collada, sizeof collada / 2), &desc, &result, &error),
                 MYR_ERROR_FORMAT, "cut.dae");
    bytes whole;
    assert_ok(file_map(convert(write_collada(), "fbx", "whole.fbx"), &whole, &error));
    assert_fails(import_model(scratch_file("cut.fbx", whole.data, whole.size / 2), &desc, &result, &error),
                 MYR_ERROR_FORMAT, "cut.fbx");
    file_unmap(&whole);
}

static void an_off_file_cut_in_its_last_face_is_refused(void **state)
{
    (void)state;
    myr_error error;
    static const char off[] = "OFF\n4 2 0\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n3 0 1 2\n3 2 3 0";
    model result = load(scratch_text("whole.off", off));
    assert_int_equal(result.meshes.items->triangle_count, 2);
    model_free(&result);
    for (size_t cut = 1; cut <= strlen("\n3 2 3 0"); cut++)
        assert_fails(import_model(scratch_file("cut.OFF", off, strlen(off) - cut), NULL, &result, &error),
                     MYR_ERROR_FORMAT, "cut.OFF");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(collada_keeps_instances_materials_and_stands_upright),
        cmocka_unit_test(fbx_keeps_shape_and_embedded_textures),
        cmocka_unit_test(fbx_with_z_up_stands_upright),
        cmocka_unit_test(vertex_colours_are_the_whole_colour),
        cmocka_unit_test(a_3mf_has_z_up_and_srgb_colours),
        cmocka_unit_test(only_regular_files_are_opened),
        cmocka_unit_test(the_signals_of_a_host_do_not_disturb_reading),
        cmocka_unit_test(a_small_model_may_have_large_textures),
        cmocka_unit_test(a_child_that_stalls_is_replaced),
        cmocka_unit_test(a_child_ends_at_its_cap_on_time),
        cmocka_unit_test(unknown_and_truncated_files_are_refused),
        cmocka_unit_test(an_off_file_cut_in_its_last_face_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
