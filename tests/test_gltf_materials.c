// Material extensions, variants and lights, from the file to the pack.
#include "pack/pack.h"
#include "support/gltf_writer.h"
#include "support/imported.h"

#include <stdio.h>

#define TEXTURED "'attributes':{'POSITION':0,'TEXCOORD_0':1,'TEXCOORD_1':1}"

static gltf_writer textured_triangle(void)
{
    gltf_writer writer = writer_triangle();
    scratch_picture("picture.png");
    WRITER_FLOATS(&writer, 2, 0, 0, 1, 0, 0, 1);
    writer_set(&writer,
               ONE_MESH(TEXTURED ",'material':0") ",'images':[{'uri':'picture.png'}],'textures':[{'source':0}]");
    return writer;
}

static pack *packed(gltf_writer *writer, const char *members)
{
    myr_error error;
    model source = writer_load(writer, members);
    pack *opened;
    assert_ok(opened = pack_from_model(&source, "test", NULL, &error));
    return opened;
}

static void every_layer_is_read(void **state)
{
    (void)state;
    gltf_writer writer = textured_triangle();
    model result = writer_load(
        &writer, "'extensionsRequired':['KHR_materials_volume'],'materials':[{'extensions':{"
                 "'KHR_materials_ior':{'ior':1.25},'KHR_materials_specular':{'specularFactor':0.5,"
                 "'specularColorFactor':[2,1,0],'specularTexture':{'index':0},'specularColorTexture':{'index':0}},"
                 "'KHR_materials_clearcoat':{'clearcoatFactor':3,'clearcoatRoughnessFactor':0.25,"
                 "'clearcoatTexture':{'index':0},'clearcoatRoughnessTexture':{'index':0},"
                 "'clearcoatNormalTexture':{'index':0,'scale':4}},'KHR_materials_sheen':{'sheenColorFactor':[0,1,0.5],"
                 "'sheenRoughnessFactor':0.75,'sheenColorTexture':{'index':0},'sheenRoughnessTexture':{'index':0}},"
                 "'KHR_materials_transmission':{'transmissionFactor':0.5,'transmissionTexture':{'index':0}},"
                 "'KHR_materials_volume':{'thicknessFactor':7,'thicknessTexture':{'index':0,'texCoord':1},"
                 "'attenuationColor':[1,0.5,0.25],'attenuationDistance':2}}}]");
    const material *surface = result.materials.items;
    assert_true(surface->flags == 0 && result.warnings.count == 0 && result.meshes.items->uvs[1]);
    assert_vector(((dvec3){surface->ior, surface->specular, surface->transmission}), 1.25, 0.5, 0.5);
    assert_vector(dvec3_from(surface->specular_color), 2, 1, 0);
    assert_vector(((dvec3){surface->clearcoat, surface->clearcoat_roughness, surface->clearcoat_normal_scale}), 1, 0.25,
                  4);
    assert_vector(dvec3_from(surface->sheen_color), 0, 1, 0.5);
    assert_true(surface->sheen_roughness == 0.75F && surface->thickness == 7);
    assert_vector(dvec3_from(surface->absorption), 0, M_LN2 / 2, M_LN2);
    for (int slot = 0; slot < TEXTURE_SLOT_COUNT; slot++)
        assert_int_equal(surface->textures[slot].image_index, slot < TEXTURE_SPECULAR ? NO_INDEX : 0);
    model_free(&result);
}

static void glossiness_keeps_its_own_terms(void **state)
{
    (void)state;
    gltf_writer writer = textured_triangle();
    model result =
        writer_load(&writer, "'materials':[{'extensions':{'KHR_materials_pbrSpecularGlossiness':{"
                             "'diffuseFactor':[0.5,0,0,1],'specularFactor':[0,0.5,1],'glossinessFactor':0.75,"
                             "'specularGlossinessTexture':{'index':0}}}}]");
    const material *surface = result.materials.items;
    assert_int_equal(surface->flags, MATERIAL_SPECULAR_GLOSSINESS);
    assert_vector(((dvec3){surface->base_color.x, surface->metallic, surface->roughness}), 0.5, 0, 0.25);
    assert_vector(dvec3_from(surface->specular_color), 0, 0.5, 1);
    assert_int_equal(surface->textures[TEXTURE_SPECULAR_COLOR].image_index, 0);
    model_free(&result);
}

static void a_missing_extension_is_refused_only_if_required(void **state)
{
    (void)state;
    myr_error error;
    gltf_writer writer = writer_triangle();
    model result = writer_load(&writer, "'extensionsUsed':['KHR_materials_iridescence']");
    assert_true(model_has_warning(&result, "KHR_materials_iridescence"));
    model_free(&result);
    writer_set(&writer, "'extensionsRequired':['KHR_materials_iridescence']");
    assert_fails(writer_import(&writer, &result, &error), MYR_ERROR_UNSUPPORTED, "KHR_materials_iridescence");
}

#define MAPPED(material, variant)                                                                                      \
    "{" TEXTURED ",'material':0,'extensions':{'KHR_materials_variants':{'mappings':[{'material':" material             \
    ",'variants':[" variant "]}]}}}"

static const char *name_in_variant(const pack *source, uint32_t from, uint32_t variant)
{
    for (uint32_t i = 0; i < source->swap_count; i++)
        if (source->swaps[i].variant == variant && source->swaps[i].from == from)
            return source->material_names[source->swaps[i].to];
    return source->material_names[from];
}

static void primitives_that_share_a_material_vary_apart(void **state)
{
    (void)state;
    myr_error error;
    gltf_writer writer = textured_triangle();
    writer_set(&writer,
               "'meshes':[{'primitives':[" MAPPED("1", "0") "]},{'primitives':[" MAPPED(
                   "2", "0,1") "]},"
                               "{'primitives':[{" TEXTURED ",'material':0}]},{'primitives':[" MAPPED("1", "0") "]}]");
    model source =
        writer_load(&writer, "'materials':[{'name':'plain'},{'name':'red','emissiveTexture':{'index':0,'texCoord':1}},"
                             "{'name':'blue'}],'extensions':{'KHR_materials_variants':{'variants':["
                             "{'name':'day'},{'name':'night'}]}}");
    uint32_t defaults[4];
    for (int m = 0; m < 4; m++)
        defaults[m] = source.meshes.items[m].material;
    assert_true(source.meshes.items[0].uvs[1] && !source.meshes.items[1].uvs[1] && source.meshes.items[3].uvs[1]);
    pack *opened;
    assert_ok(opened = pack_from_model(&source, "variants", NULL, &error));
    assert_true(opened->variant_count == 2 && opened->swap_count == 3 && defaults[0] == defaults[3]);
    assert_string_equal(opened->variant_names[1], "night");
    static const char *const expected[3][3] = {
        {"red", "plain", "plain"}, {"blue", "blue", "plain"}, {"plain", "plain", "plain"}};
    for (uint32_t i = 0; i < 9; i++)
        assert_string_equal(name_in_variant(opened, defaults[i / 3], i % 3), expected[i / 3][i % 3]);
    pack_close(opened);
}

static void lights_hang_on_their_nodes(void **state)
{
    (void)state;
    gltf_writer writer = writer_triangle();
    writer_accessor(&writer, (float[]){0, 1, 2}, 12, "'componentType':5126,'count':3,'type':'SCALAR'");
    pack *opened =
        packed(&writer,
               "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'directional'},{'type':'spot','range':9,"
               "'color':[1,0.5,0],'intensity':20,'spot':{'innerConeAngle':0.25}}]}},'nodes':[{'mesh':0,'children':[1],"
               "'translation':[5,0,0]},{'translation':[0,2,0],'extensions':{'KHR_lights_punctual':{'light':1}}},"
               "{'extensions':{'KHR_lights_punctual':{'light':0}}}],'animations':[{'samplers':[{'input':1,"
               "'output':0}],'channels':[{'sampler':0,'target':{'node':0,'path':'translation'}}]}]");
    const model_lamp *spot = opened->lamps, *sun = spot + 1;
    assert_true(opened->lamp_count == 2 && spot->shape == LAMP_SHAPE_SPOT && spot->node == 0);
    assert_vector(transform_point(&spot->transform, (dvec3){0}), 5, 2, 0);
    assert_vector(transform_point(&spot->held, (dvec3){0}), 0, 2, 0);
    assert_vector(dvec3_from(vec3_scale(spot->color, spot->intensity)), 20, 10, 0);
    assert_vector(((dvec3){spot->range, spot->inner_angle, spot->outer_angle}), 9, 0.25, M_PI_4);
    assert_true(sun->shape == LAMP_SHAPE_DIRECTIONAL && sun->node == NO_INDEX && sun->intensity == 1);
    pack_close(opened);
}

static void a_mesh_may_have_16384_materials(void **state)
{
    (void)state;
    enum { COUNT = 16384 };
    gltf_writer writer = writer_triangle();
    json_t *primitives = json_object_get(json_array_get(json_object_get(writer.root, "meshes"), 0), "primitives");
    json_array_clear(primitives);
    for (int i = 0; i < COUNT; i++) {
        char text[64];
        snprintf(text, sizeof text, "'name':'m%d','alphaCutoff':%d", i, i);
        writer_append(&writer, "materials", text);
        json_array_append_new(primitives, json_pack("{s{si} si}", "attributes", "POSITION", 0, "material", i));
    }
    pack *opened = packed(&writer, "");
    assert_true(opened->material_count == COUNT && opened->materials[COUNT - 1].alpha_cutoff == COUNT - 1);
    assert_string_equal(opened->material_names[COUNT - 1], "m16383");
    pack_close(opened);
}

static void mtl_glass_needs_a_refracting_illumination_model(void **state)
{
    (void)state;
    scratch_text("glass.mtl", "newmtl glass\nd 0.25\nNi 1.33\nillum 7\nPc 0.5\nnewmtl veil\nd 0.25\nNi 1\nillum 2\n");
    model result = imported_text("glass.obj", "mtllib glass.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\n"
                                              "usemtl glass\nf 1 2 3\nusemtl veil\nf 1 3 2\n");
    const material *glass = &result.materials.items[1], *veil = glass + 1;
    assert_string_equal(result.material_names.items[1], "glass");
    assert_vector(((dvec3){glass->transmission, glass->ior, glass->clearcoat}), 0.75, 1.33, 0.5);
    assert_true(glass->base_color.w == 1 && !(glass->flags & MATERIAL_ALPHA_BLEND));
    assert_true(veil->transmission == 0 && veil->ior == 1.5F && veil->flags & MATERIAL_ALPHA_BLEND);
    model_free(&result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_layer_is_read),
        cmocka_unit_test(glossiness_keeps_its_own_terms),
        cmocka_unit_test(a_missing_extension_is_refused_only_if_required),
        cmocka_unit_test(primitives_that_share_a_material_vary_apart),
        cmocka_unit_test(lights_hang_on_their_nodes),
        cmocka_unit_test(a_mesh_may_have_16384_materials),
        cmocka_unit_test(mtl_glass_needs_a_refracting_illumination_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
