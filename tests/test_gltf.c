// Each feature of glTF, on generated files with known answers.
#include "myriad/image.h"
#include "support/gltf_writer.h"
#include "support/imported.h"
#include "support/test.h"

#include <meshoptimizer.h>

static dvec3 corner_normal(const model *source, size_t corner)
{
    return dvec3_from(source->meshes.items->normals[corner_vertex(source->meshes.items, corner)]);
}

static void nodes_compose_and_only_the_scene_is_kept(void **state)
{
    (void)state;
    gltf_writer writer = writer_triangle();
    writer_append(&writer, "meshes", "'primitives':[{'attributes':{'POSITION':0}}]");
    model result =
        writer_load(&writer, "'scene':1,'scenes':[{'nodes':[0]},{'nodes':[3]}],'nodes':[{'mesh':0},"
                             "{'mesh':1,'scale':[-2,1,1],'rotation':[0,0,0.7071,0.7071],'translation':[0,0,3]},"
                             "{'mesh':1,'matrix':[0,0,1,0, 0,1,0,0, 1,0,0,0, 4,5,6,1]},"
                             "{'children':[1,2,4,5],'translation':[6378137.125,0,0]},{'mesh':0,'scale':[0,0,0]},"
                             "{'mesh':0,'extensions':{'KHR_node_visibility':{'visible':false}}}]");
    assert_int_equal(result.meshes.count, 1);
    assert_int_equal(result.placements.count, 2);
    assert_vector(corner_position(&result, 0, 0), 6378137.125, -2, 3);
    assert_vector(corner_position(&result, 1, 0), 6378141.125, 5, 7);
    model_free(&result);
}

static void a_deep_chain_of_nodes_needs_no_stack(void **state)
{
    (void)state;
    gltf_writer writer = writer_triangle();
    for (int i = 1; i <= 20000; i++) {
        char node[64];
        snprintf(node, sizeof node, "'children':[%d],'translation':[1,0,0]", i);
        writer_append(&writer, "nodes", node);
    }
    writer_append(&writer, "nodes", "'mesh':0");
    model result = writer_load(&writer, "'scenes':[{'nodes':[0]}]");
    assert_vector(corner_position(&result, 0, 0), 20001, 0, 0);
    model_free(&result);
}

static void strips_and_fans_keep_their_winding(void **state)
{
    (void)state;
    gltf_writer writer = {0};
    WRITER_FLOATS(&writer, 3, 0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0, 0, 2, 0);
    writer_accessor(&writer, (uint8_t[]){0, 1, 3, 2}, 4, "'componentType':5121,'count':4,'type':'SCALAR'");
    model result = writer_load(&writer, "'meshes':[{'primitives':["
                                        "{'attributes':{'POSITION':0},'mode':5},"
                                        "{'attributes':{'POSITION':0},'mode':6,'indices':1}]}]");
    assert_int_equal(result.meshes.count, 1);
    assert_int_equal(result.meshes.items->triangle_count, 5);
    for (size_t corner = 0; corner < 15; corner += 3) {
        dvec3 a = corner_position(&result, 0, corner);
        dvec3 b = corner_position(&result, 0, corner + 1), c = corner_position(&result, 0, corner + 2);
        assert_vector(dvec3_cross(dvec3_sub(b, a), dvec3_sub(c, a)), 0, 0, 1);
    }
    model_free(&result);
}

static void a_primitive_without_normals_is_flat(void **state)
{
    (void)state;
    gltf_writer writer = {0};
    WRITER_FLOATS(&writer, 3, 0, 0, 0, 1, 0, 0, 0, 1, 0, -24, 0, 7);
    writer_accessor(&writer, (uint32_t[]){0, 1, 2, 0, 2, 3}, 24, "'componentType':5125,'count':6,'type':'SCALAR'");
    model result = writer_load(&writer, ONE_MESH("'attributes':{'POSITION':0},'indices':1"));
    assert_vector(corner_normal(&result, 0), 0, 0, 1);
    assert_vector(corner_normal(&result, 3), 0.28, 0, 0.96);
    model_free(&result);
}

static void interleaved_quantised_and_sparse_accessors_are_read(void **state)
{
    (void)state;
    gltf_writer writer = {0};
    const struct {
        int16_t position[4];
        int8_t normal[4];
    } vertices[3] = {{{-300, 0, 0}, {-128, 0, 0}}, {{0, 5, 0}, {0, 127, 0}}, {{9, 9, 9}, {0, 30, 40}}};
    writer_view(&writer, vertices, sizeof vertices, "'byteStride':12");
    writer_view(&writer, (int16_t[]){2, 7, -8, 9}, 8, "");
    model result = writer_load(
        &writer, "'accessors':[{'bufferView':0,'componentType':5122,'count':3,'type':'VEC3','sparse':{'count':1,"
                 "'indices':{'bufferView':1,'componentType':5123},'values':{'bufferView':1,'byteOffset':2}}},"
                 "{'bufferView':0,'byteOffset':8,'componentType':5120,'normalized':true,'count':3,'type':'VEC3'}"
                 "]," ONE_MESH("'attributes':{'POSITION':0,'NORMAL':1}"));
    assert_vector(corner_position(&result, 0, 0), -300, 0, 0);
    assert_vector(corner_position(&result, 0, 2), 7, -8, 9);
    assert_vector(corner_normal(&result, 0), -1, 0, 0);
    assert_vector(corner_normal(&result, 2), 0, 0.6, 0.8);
    model_free(&result);
}

static void add_compressed(gltf_writer *writer, const uint8_t *data, size_t size, const char *members,
                           const char *extension)
{
    json_t *view = writer_view(writer, data, size, members), *compression = json_copy(view);
    json_object_set_new(view, "extensions", json_pack("{so}", extension, compression));
}

static void add_compressed_vertices(gltf_writer *writer, const void *vertices, size_t stride, const char *filter)
{
    uint8_t encoded[1024];
    char members[128];
    snprintf(members, sizeof members, "'mode':'ATTRIBUTES','count':3,'byteStride':%zu,'filter':'%s'", stride, filter);
    size_t size = meshopt_encodeVertexBuffer(encoded, sizeof encoded, vertices, 3, stride);
    add_compressed(writer, encoded, size, members, "KHR_meshopt_compression");
}

static void every_meshopt_mode_and_filter_is_undone(void **state)
{
    (void)state;
    gltf_writer writer = {0};
    uint32_t filtered[9];
    uint8_t encoded[256];
    meshopt_encodeFilterExp(filtered, 3, 12, 20, (float[]){1.5F, 0, 0, 0, 2, 0, 0, 0, 3}, meshopt_EncodeExpSeparate);
    add_compressed_vertices(&writer, filtered, 12, "EXPONENTIAL");
    meshopt_encodeFilterOct(filtered, 3, 8, 16, (float[]){0, 0.6F, -0.8F, 0, 0, 1, 0, 0, 1, 0, 0, 0});
    add_compressed_vertices(&writer, filtered, 8, "OCTAHEDRAL");
    meshopt_encodeFilterColor(filtered, 3, 8, 16, (float[12]){1, 0.5F, 0.1F, 1});
    add_compressed_vertices(&writer, filtered, 8, "COLOR");
    meshopt_encodeFilterQuat(filtered, 3, 8, 16, (float[]){0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 1});
    add_compressed_vertices(&writer, filtered, 8, "QUATERNION");
    add_compressed(&writer, encoded, meshopt_encodeIndexBuffer(encoded, sizeof encoded, (unsigned[]){0, 1, 2}, 3),
                   "'mode':'TRIANGLES','count':3,'byteStride':2", "EXT_meshopt_compression");
    add_compressed(&writer, encoded, meshopt_encodeIndexSequence(encoded, sizeof encoded, (unsigned[]){2, 1, 0}, 3),
                   "'mode':'INDICES','count':3,'byteStride':4", "EXT_meshopt_compression");
    model result =
        writer_load(&writer, "'accessors':[{'bufferView':0,'componentType':5126,'count':3,'type':'VEC3'},"
                             "{'bufferView':1,'componentType':5122,'normalized':true,'count':3,'type':'VEC3'},"
                             "{'bufferView':2,'componentType':5123,'normalized':true,'count':3,'type':'VEC4'},"
                             "{'bufferView':3,'componentType':5122,'normalized':true,'count':3,'type':'VEC4'},"
                             "{'bufferView':4,'componentType':5123,'count':3,'type':'SCALAR'},"
                             "{'bufferView':5,'componentType':5125,'count':3,'type':'SCALAR'}],"
                             "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'NORMAL':1,'COLOR_0':2},"
                             "'indices':4},{'attributes':{'POSITION':0},'indices':5}]}],'nodes':[{'mesh':0,"
                             "'extensions':{'EXT_mesh_gpu_instancing':{'attributes':{'ROTATION':3}}}}]");
    assert_vector(corner_position(&result, 0, 0), -1.5, 0, 0);
    assert_vector(corner_position(&result, 1, 3), 0, 0, 3);
    assert_vector(corner_normal(&result, 0), 0, 0.6, -0.8);
    assert_int_equal(result.meshes.items->colors[corner_vertex(result.meshes.items, 0)], 0xff59bcff);
    model_free(&result);
}

static void instances_apply_before_their_node(void **state)
{
    (void)state;
    gltf_writer writer = writer_triangle();
    WRITER_FLOATS(&writer, 3, 10, 0, 0, 0, 20, 0);
    WRITER_FLOATS(&writer, 3, 1, 1, 1, 3, 3, 3);
    model result = writer_load(&writer, "'nodes':[{'mesh':0,'scale':[2,2,2],'extensions':{'EXT_mesh_gpu_instancing':"
                                        "{'attributes':{'TRANSLATION':1,'SCALE':2}}}}]");
    assert_int_equal(result.placements.count, 2);
    assert_vector(corner_position(&result, 0, 0), 22, 0, 0);
    assert_vector(corner_position(&result, 1, 0), 6, 40, 0);
    model_free(&result);
}

static void cameras_look_down_their_negative_z(void **state)
{
    (void)state;
    gltf_writer writer = writer_triangle();
    model result =
        writer_load(&writer, "'cameras':[{'type':'perspective','perspective':{'yfov':0.5235988,'znear':0.25}},"
                             "{'type':'orthographic','orthographic':{'xmag':1,'ymag':3,'znear':0,'zfar':9}}],"
                             "'nodes':[{'camera':0,'translation':[1,2,3],'rotation':[0,0.7071,0,0.7071]},"
                             "{'camera':1,'mesh':0}]");
    const myr_camera *cameras = result.cameras.items;
    assert_int_equal(result.cameras.count, 2);
    assert_vector(dvec3_load(cameras->eye), 1, 2, 3);
    assert_vector(dvec3_load(cameras->target), 0, 2, 3);
    assert_vector(dvec3_load(cameras->up), 0, 1, 0);
    assert_vector(((dvec3){cameras->fov, cameras->near, cameras->ortho_height}), 30, 0.25, 0);
    assert_true(cameras[1].ortho_height == 6);
    model_free(&result);
}

static void primitives_join_and_take_only_their_own_vertices(void **state)
{
    (void)state;
    gltf_writer writer = {0};
    WRITER_FLOATS(&writer, 3, 1, 0, 0, 0, 1, 0, 0, 0, 1, 5, 5, 5, 6, 6, 6, 2, 0, 0);
    WRITER_FLOATS(&writer, 3, 0.5F, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    writer_accessor(&writer, (uint8_t[]){0, 1, 2}, 3, "'componentType':5121,'count':3,'type':'SCALAR'");
    writer_accessor(&writer, (uint8_t[]){5, 1, 2}, 3, "'componentType':5121,'count':3,'type':'SCALAR'");
    model result = writer_load(&writer, "'materials':[{},{'doubleSided':true}],'meshes':[{'primitives':["
                                        "{'attributes':{'POSITION':0,'COLOR_0':1},'indices':2},"
                                        "{'attributes':{'POSITION':0,'NORMAL':0},'indices':3,'material':1}]}]");
    const mesh *joined = result.meshes.items;
    assert_int_equal(joined->vertex_count, 6);
    assert_vector(corner_position(&result, 0, 3), 2, 0, 0);
    assert_int_equal(joined->colors[corner_vertex(joined, 0)], 0xffff00bc);
    assert_int_equal(joined->colors[corner_vertex(joined, 3)], 0xffffffff);
    assert_int_equal(result.materials.count, 2);
    assert_true(result.materials.items[joined->vertex_materials[corner_vertex(joined, 0)]].base_color.x == 1);
    assert_int_equal(result.materials.items[joined->vertex_materials[corner_vertex(joined, 3)]].flags,
                     MATERIAL_DOUBLE_SIDED);
    model_free(&result);
}

static void default_morph_weights_are_baked(void **state)
{
    (void)state;
    gltf_writer writer = writer_triangle();
    WRITER_FLOATS(&writer, 3, -1, 2, 0, 0, 0, 0, 0, 0, 0);
    model result =
        writer_load(&writer, "'meshes':[{'weights':[0,0.5],'primitives':[{'attributes':{'POSITION':0,'NORMAL':0},"
                             "'targets':[{'POSITION':0},{'POSITION':1,'NORMAL':1}]}]}],"
                             "'nodes':[{'mesh':0},{'mesh':0,'weights':[1,0]},{'mesh':0}]");
    assert_int_equal(result.meshes.count, 2);
    assert_vector(corner_position(&result, 2, 0), 0.5, 1, 0);
    assert_vector(corner_normal(&result, 0), 1 / sqrt(5), 2 / sqrt(5), 0);
    assert_vector(corner_position(&result, 1, 0), 2, 0, 0);
    model_free(&result);
}

static void a_skin_is_posed_by_its_joints_alone(void **state)
{
    (void)state;
    gltf_writer writer = writer_triangle();
    writer_accessor(&writer, (uint8_t[]){1, 0, 0, 0, 0, 1, 0, 0, 0, 9, 9, 9}, 12,
                    "'componentType':5121,'count':3,'type':'VEC4'");
    WRITER_FLOATS(&writer, 4, 1, 0, 0, 0, 0.5F, 0.5F, 0, 0, 1, 0, 0, 0);
    WRITER_FLOATS(&writer, 16, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, //
                  1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1, 0, 1);
    writer_set(&writer, ONE_MESH("'attributes':{'POSITION':0,'NORMAL':0,'JOINTS_0':1,'WEIGHTS_0':2}"));
    model result =
        writer_load(&writer, "'skins':[{'joints':[3,4],'inverseBindMatrices':3},"
                             "{'joints':[3,5],'inverseBindMatrices':3}],'nodes':["
                             "{'mesh':0,'skin':0,'translation':[99,0,0]},{'mesh':0,'skin':1},{'mesh':0},"
                             "{'translation':[0,0,1e8],'children':[4,5]},"
                             "{'translation':[0,1,0],'rotation':[0,0,0.7071,0.7071]},{'translation':[0,1,0]}]");
    assert_vector(corner_position(&result, 0, 0), 1, 2, 1e8);
    assert_vector(corner_position(&result, 0, 1), 0, 1, 1e8);
    assert_vector(corner_position(&result, 0, 2), 0, 0, 1e8 + 1);
    assert_vector(corner_normal(&result, 0), 0, 1, 0);
    assert_vector(corner_position(&result, 1, 0), 1, 0, 1e8);
    assert_int_equal(result.meshes.count, 2); // the second skin bends nothing
    model_free(&result);
}

static void materials_and_textures_are_read(void **state)
{
    (void)state;
    myr_error error;
    assert_ok(myr_image_write(&(myr_image){1, 1, (uint8_t[4]){0}}, scratch_path("a b\xc3\xa9.png"), &error));
    gltf_writer writer = writer_triangle();
    WRITER_FLOATS(&writer, 2, 0.25F, 0.75F, 0, 0, 0, 0);
    writer_set(&writer, ONE_MESH("'attributes':{'POSITION':0,'TEXCOORD_0':1,'TEXCOORD_1':1},'material':0"));
    model result = writer_load(
        &writer, "'images':[{'uri':'a%20b%C3%A9.png'},{'uri':'gone.png'}],'samplers':[{'wrapS':33071,'wrapT':33648,"
                 "'magFilter':9728}],'textures':[{'source':1,'sampler':0,'extensions':{'EXT_texture_webp':"
                 "{'source':0}}},{'source':1}],'materials':[{'alphaMode':'MASK','alphaCutoff':0.25,'emissiveFactor':"
                 "[1,0.5,0],'normalTexture':{'index':0,'scale':2},'occlusionTexture':{'index':1},'extensions':"
                 "{'KHR_materials_unlit':{},'KHR_materials_emissive_strength':{'emissiveStrength':4}},"
                 "'pbrMetallicRoughness':{'roughnessFactor':0.5,'baseColorTexture':{'index':0,'extensions':"
                 "{'KHR_texture_transform':{'texCoord':1,'offset':[5,6],'scale':[2,3],'rotation':1.5707963}}}}}]");
    const material *surface = result.materials.items;
    const texture_slot *base = &surface->textures[TEXTURE_BASE_COLOR];
    assert_int_equal(surface->flags, MATERIAL_ALPHA_MASK | MATERIAL_UNLIT);
    assert_vector(dvec3_from(surface->emissive), 4, 2, 0);
    assert_vector(((dvec3){surface->metallic, surface->roughness, surface->normal_scale}), 1, 0.5, 2);
    assert_true(surface->alpha_cutoff == 0.25F && base->image_index == 0 && base->uv_set == 1);
    assert_int_equal(base->sampler_index, WRAP_CLAMP | WRAP_MIRROR << SAMPLER_WRAP_V_SHIFT | SAMPLER_NEAREST);
    assert_vector(dvec3_from(base->u_row), 0, 3, 5);
    assert_vector(dvec3_from(base->v_row), -2, 0, 6);
    assert_int_equal(surface->textures[TEXTURE_OCCLUSION].image_index, NO_INDEX);
    assert_true(result.images.count == 1 && model_has_warning(&result, "gone.png"));
    for (int set = 0; set < UV_SET_COUNT; set++)
        assert_true(result.meshes.items->uvs[set][corner_vertex(result.meshes.items, 0)].y == 0.75F);
    model_free(&result);
}

static void buffers_come_from_data_uris_and_files(void **state)
{
    (void)state;
    myr_error error;
    scratch_file("100% mesh.bin", (float[]){7, 0, 0, 0, 1, 0, 0, 0, 1}, 36);
    const char *uris[] = {"100%%20mesh.bin", "100% MESH.bin",
                          "data:application/octet-stream;base64,AADgQAAAAAAAAAAAAAAAAAAAgD8AAAAAAAAAAAAAAAAAAIA/"};
    for (size_t i = 0; i < COUNT_OF(uris); i++) {
        char text[1024];
        snprintf(text, sizeof text,
                 "\xef\xbb\xbf{\"asset\":{\"version\":\"2.0\"},\r\n\t\"buffers\":[{\"byteLength\":36,\"uri\":\"%s\"}],"
                 "\"bufferViews\":[{\"buffer\":0,\"byteLength\":36.0}],\"accessors\":[{\"bufferView\":0,\"count\":3,"
                 "\"componentType\":5126,\"type\":\"VEC3\"}],\"meshes\":[{\"primitives\":[{\"attributes\":"
                 "{\"POSITION\":0}}]}]}\r\n",
                 uris[i]);
        model result;
        assert_ok(import_model(scratch_text("text.GLTF", text), &(myr_load_desc){0}, &result, &error));
        assert_vector(corner_position(&result, 0, 0), 7, 0, 0);
        assert_int_equal(result.dependencies.count, i < 2);
        model_free(&result);
    }
}

#define POSITIONS(members) "'accessors':[{'componentType':5126,'type':'VEC3'," members "}]"

static void inconsistent_files_are_refused_by_place(void **state)
{
    (void)state;
    myr_error error;
    static const char *const cases[][2] = {
        {"'nodes':[{'children':[1]},{'children':[0],'mesh':0}]", "nodes[0]: its ancestors form a cycle"},
        {"'nodes':[{'children':[1,1]},{'mesh':0}]", "nodes[1] already has a parent"},
        {"'nodes':[{'mesh':1}]", "nodes[0]: mesh refers to item 1"},
        {"'nodes':[{'mesh':0.5}]", "nodes[0]: mesh must be a whole number"},
        {"'nodes':[{'mesh':0,'scale':[1,1]}]", "nodes[0]: scale must be 3"},
        {"'nodes':[{'camera':0}],'cameras':[{}]", "cameras[0]: yfov"},
        {"'nodes':[7]", "nodes[0] must be an object"},
        {"'scene':0", "scene refers"},
        {"'bufferViews':[{'buffer':0,'byteOffset':80,'byteLength':36}]", "bufferViews[0]: it ends at byte 116"},
        {"'bufferViews':[{'buffer':0,'byteLength':80,'byteStride':8}]", "byteStride"},
        {"'bufferViews':[{'extensions':{'EXT_meshopt_compression':{'buffer':0,'byteLength':9,'mode':'ATTRIBUTES',"
         "'byteStride':12,'count':4e6}}}]",
         "cannot fit"},
        {POSITIONS("'bufferView':0,'count':4"), "POSITION: accessors[0]: it ends at byte 48"},
        {POSITIONS("'bufferView':0,'count':-3"), "count must be"},
        {POSITIONS("'bufferView':0,'count':2"), "whole triangles"},
        {POSITIONS("'count':6e6"), "no bufferView"},
        {POSITIONS("'count':3,'sparse':{'count':3,'indices':{'bufferView':1,'componentType':5121},"
                   "'values':{'bufferView':0}}"),
         "sparse: index 3"},
        {ONE_MESH("'attributes':{'POSITION':0},'indices':1"), "meshes[0].primitives[0]: index 3 is past"},
        {ONE_MESH("'attributes':{'POSITION':0,'NORMAL':1}"), "NORMAL: accessors[1]: type"},
        {ONE_MESH("'attributes':{'POSITION':0,'NORMAL':3}"), "count is 1 where 3"},
        {ONE_MESH("'attributes':{'POSITION':2}"), "POSITION of vertex 1 is not finite"},
        {ONE_MESH("'attributes':{'POSITION':0},'material':0"), "material refers"},
        {ONE_MESH("'attributes':{'POSITION':0},'extensions':{'KHR_draco_mesh_compression':{'bufferView':0}}"), "Draco"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gltf_writer writer = writer_triangle();
        writer_accessor(&writer, (uint8_t[]){0, 1, 3}, 3, "'componentType':5121,'count':3,'type':'SCALAR'");
        WRITER_FLOATS(&writer, 3, 0, 0, 0, NAN, 0, 0, 0, 0, 0);
        WRITER_FLOATS(&writer, 3, 0, 0, 1);
        writer_set(&writer, cases[i][0]);
        model result;
        assert_fails(writer_import(&writer, &result, &error), MYR_ERROR_FORMAT, cases[i][1]);
    }
}

static void a_big_flat_shaded_grid_is_welded_only_where_it_is_flat(void **state)
{
    (void)state;
    enum { SIDE = 220, TRIANGLES = 2 * (SIDE - 1) * (SIDE - 1) };
    static vec3 points[SIDE * SIDE];
    static uint32_t corners[3 * TRIANGLES];
    for (uint32_t bumpy = 0, seed = 1; bumpy < 2; bumpy++) {
        for (uint32_t i = 0, x = 0, y = 0, *next = corners; i < SIDE * SIDE; i++, x = i % SIDE, y = i / SIDE) {
            points[i] = (vec3){(float)x, (float)y, (float)(bumpy * random_next(&seed) % 65536) / 65536};
            for (int k = 0; x > 0 && y > 0 && k < 6; k++)
                *next++ = i - (uint32_t[]){SIDE + 1, SIDE, 0, SIDE + 1, 0, 1}[k];
        }
        gltf_writer writer = {0};
        char members[96];
        snprintf(members, sizeof members, "'componentType':5125,'type':'SCALAR','count':%d", 3 * TRIANGLES);
        writer_floats(&writer, (const float *)points, 3 * COUNT_OF(points), 3);
        writer_accessor(&writer, corners, sizeof corners, members);
        model result = writer_load(&writer, ONE_MESH("'attributes':{'POSITION':0},'indices':1"));
        const mesh *grid = result.meshes.items;
        assert_int_equal(grid->vertex_count, bumpy ? 3 * TRIANGLES : SIDE * SIDE);
        for (size_t t = 0; t < TRIANGLES; t += 97) {
            assert_vector_near(position_at_corner(grid, 3 * t), dvec3_from(points[corners[3 * t]]), 0);
            assert_vector_near(dvec3_from(grid->normals[grid->indices[3 * t + t % 3]]),
                               dvec3_normalize(triangle_cross(grid, t)), 1e-6);
        }
        model_free(&result);
    }
}

static void json_of_any_valid_shape_is_read(void **state)
{
    (void)state;
    myr_error error;
    char text[2048] = "{\"asset\":{\"version\":\"1\"},\"nodes\":[{\"mesh\":7,\"m\\u0065sh\":0,"
                      "\"translation\":[1,-2,25e-1]}],";
    for (int i = 0; i < 40; i++)
        snprintf(text + strlen(text), 40, "\"%cextra%d\":[{},[],null],", 'z' - i % 26, i);
    snprintf(text + strlen(text), 512, "%s",
             "\"asset\":{\"version\":\"2.0\"},\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0}}]}],"
             "\"accessors\":[{\"componentType\":5126,\"type\":\"VEC3\",\"count\":3}]}");
    model result;
    assert_ok(import_model(scratch_text("wide.gltf", text), NULL, &result, &error));
    assert_vector(corner_position(&result, 0, 0), 1, -2, 2.5);
    model_free(&result);
    // JavaScript writes numbers below 1e21 as whole ones.
    const char *huge = "{\"nodes\":[{\"mesh\":0,\"translation\":[100000000000000000000,20000000000000000000,0.1]}],";
    char whole[sizeof text];
    snprintf(whole, sizeof whole, "%s%s", huge, strstr(text, "\"zextra0"));
    assert_ok(import_model(scratch_text("huge.gltf", whole), NULL, &result, &error));
    assert_vector(corner_position(&result, 0, 0), 1e20, 2e19, 0.1);
    model_free(&result);
    assert_fails(import_model(scratch_text("bad.gltf", "{\n\"asset\":{},\n}"), NULL, &result, &error), MYR_ERROR_FORMAT,
                 "invalid JSON at line 3, column 1");
}

static void what_cannot_be_read_is_refused_by_name(void **state)
{
    (void)state;
    myr_error error;
    model result;
    gltf_writer writer = writer_triangle();
    writer_set(&writer, "'extensionsRequired':['KHR_texture_basisu']");
    assert_fails(writer_import(&writer, &result, &error), MYR_ERROR_UNSUPPORTED, "KHR_texture_basisu");
    writer_set(&writer, "'asset':{'version':'1.0'}");
    assert_fails(writer_import(&writer, &result, &error), MYR_ERROR_UNSUPPORTED, "glTF 1.0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nodes_compose_and_only_the_scene_is_kept),
        cmocka_unit_test(a_deep_chain_of_nodes_needs_no_stack),
        cmocka_unit_test(strips_and_fans_keep_their_winding),
        cmocka_unit_test(a_primitive_without_normals_is_flat),
        cmocka_unit_test(interleaved_quantised_and_sparse_accessors_are_read),
        cmocka_unit_test(every_meshopt_mode_and_filter_is_undone),
        cmocka_unit_test(instances_apply_before_their_node),
        cmocka_unit_test(cameras_look_down_their_negative_z),
        cmocka_unit_test(primitives_join_and_take_only_their_own_vertices),
        cmocka_unit_test(default_morph_weights_are_baked),
        cmocka_unit_test(a_skin_is_posed_by_its_joints_alone),
        cmocka_unit_test(materials_and_textures_are_read),
        cmocka_unit_test(buffers_come_from_data_uris_and_files),
        cmocka_unit_test(inconsistent_files_are_refused_by_place),
        cmocka_unit_test(a_big_flat_shaded_grid_is_welded_only_where_it_is_flat),
        cmocka_unit_test(json_of_any_valid_shape_is_read),
        cmocka_unit_test(what_cannot_be_read_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
