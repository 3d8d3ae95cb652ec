// Changing materials through the API and the scene file.
#include "scene/file/materials.h"
#include "support/device.h"
#include "support/gltf_writer.h"
#include "support/json_text.h"
#include "support/schema.h"
#include "support/shapes.h"
#include "support/swatch.h"
#include "support/test.h"

enum { SIDE = SWATCH_SIDE, MIDDLE = SIDE / 2 };

static const myr_model first = {1};

static void changes_reach_every_renderer_at_once(void **state)
{
    stage set = swatch_open(*state, (dvec3){0}, NULL);
    stage other = stage_share(*state, &set, 0);
    swatch_show(&set, "albedo");
    swatch_show(&other, "albedo");
    myr_material_desc desc = myr_material_default_desc();
    desc.textures[MYR_TEXTURE_COLOR].texture = add_texture(&set, SIDE, gradient_texel);
    set_material(&set, first, &desc);
    stage_draw(&set);
    assert_pixel(&set, 9, 40, gradient_texel(9, 40), 1);

    uint64_t memory = stage_draw(&set)->gpu_memory;
    desc.color[1] = 0;
    set_material(&set, first, &desc);
    assert_int_equal(stage_draw(&set)->gpu_memory, memory);
    stage_draw(&other);
    assert_pixel(&other, 9, 40, gradient_texel(9, 0), 1);
    assert_int_equal(differing_pixels(&set.picture, &other.picture, 0), 0);

    desc.alpha_mode = MYR_ALPHA_MASK;
    desc.opacity = 0.4;
    set_material(&set, first, &desc);
    stage_draw(&set);
    assert_int_equal(covered_pixels(&set.picture), 0);
    desc.alpha_mode = MYR_ALPHA_OPAQUE;
    look_down(&set, (dvec3){0}, 2);
    set.frame.camera.eye[1] = -2;
    for (int sides = 1; sides <= 2; sides++) {
        desc.double_sided = sides == 2;
        set_material(&set, first, &desc);
        stage_draw(&set);
        assert_int_equal(covered_pixels(&set.picture), sides == 2 ? SIDE * SIDE : 0);
    }
    stage_close_renderer(&other);
    stage_close(&set);
}

static void kept_shadows_follow_a_change_of_outline_only(void **state)
{
    myr_error error;
    stage set = swatch_open(*state, (dvec3){0}, NULL);
    myr_model roof = add_square(&set, NULL);
    stage_place(&set, roof, moved_and_scaled((dvec3){0.6, 0.6, 0}, 0.25));
    assert_ok(myr_scene_set_sun(set.scene, &(myr_sun){{1, 1, 0}, {1, 1, 1}, 1, .cascades = 1}, &error));
    myr_material_desc desc = myr_material_default_desc();
    desc.alpha_mode = MYR_ALPHA_MASK;
    set_material(&set, roof, &desc);
    swatch_show(&set, "shadow");
    assert_pixel(&set, MIDDLE, MIDDLE, 0xff000000, 2);
    desc.color[0] = 0.2;
    set_material(&set, roof, &desc);
    assert_int_equal(stage_draw(&set)->shadow_maps, 0);
    desc.opacity = 0.1;
    set_material(&set, roof, &desc);
    stage_draw(&set);
    assert_pixel(&set, MIDDLE, MIDDLE, 0xffffffff, 2);
    stage_close(&set);
}

enum { GRID_SIDE = 144, GRID_CELLS = GRID_SIDE * GRID_SIDE };

// A triangle for each pixel, with a material of its own.
static myr_model add_grid(stage *set)
{
    myr_error error;
    mesh grid = {.vertex_count = GRID_CELLS * 3, .triangle_count = GRID_CELLS};
    assert_ok(ALLOCATE(grid.positions, grid.vertex_count, &error) &&
              ALLOCATE(grid.vertex_materials, grid.vertex_count, &error));
    for (uint32_t i = 0; i < grid.vertex_count; i++) {
        uint32_t cell = i / 3, row = cell / GRID_SIDE;
        grid.positions[i] =
            (vec3){(float)(cell % GRID_SIDE) + (i % 3 == 2 ? 1.2F : 0.2F), 0, (float)row + (i % 3 == 1 ? 1.2F : 0.2F)};
        grid.vertex_materials[i] = cell;
    }
    assert_ok(mesh_finish(&grid, 0, &error));
    model source = shape_model(grid);
    myr_model added = scene_add_model(set->scene, &source, "grid", &error);
    assert_ok(added.id);
    return added;
}

static uint32_t cell_color(uint32_t cell)
{
    return random_next(&cell) | 0xff202020;
}

static void twenty_thousand_materials_share_a_frame(void **state)
{
    myr_error error;
    stage set = stage_open(*state, NULL, GRID_SIDE, GRID_SIDE, 0);
    myr_model grid = add_grid(&set);
    stage_place(&set, grid, IDENTITY_TRANSFORM);
    look_down(&set, (dvec3){GRID_SIDE / 2.0, 0, GRID_SIDE / 2.0}, GRID_SIDE);
    set.frame.lod_error = 0;
    for (uint32_t round = 0; round < 2; round++) {
        for (uint32_t cell = 0; cell < GRID_CELLS; cell += round ? 997 : 1) {
            uint32_t color = cell_color(cell + round);
            myr_material_desc desc = myr_material_default_desc();
            if (cell % 8 == 0)
                desc.textures[MYR_TEXTURE_COLOR].texture = add_plain_texture(&set, color);
            for (int channel = 0; cell % 8 && channel < 3; channel++)
                desc.color[channel] = srgb_to_linear((float)(color >> 8 * channel & 255) / 255);
            assert_ok(myr_model_set_material(set.scene, grid, cell, &desc, &error));
        }
        swatch_show(&set, "albedo");
        for (uint32_t cell = 0; cell < GRID_CELLS; cell++)
            assert_pixel(&set, cell % GRID_SIDE, cell / GRID_SIDE, cell_color(cell + (round && cell % 997 == 0)), 1);
    }
    stage_close(&set);
}

static const char *write_varied_square(void)
{
    myr_error error;
    myr_image picture = paint_image(SIDE, SIDE, gradient_texel);
    assert_ok(myr_image_write(&picture, scratch_path("gradient.png"), &error));
    myr_image_free(&picture);
    gltf_writer writer = {0};
    WRITER_FLOATS(&writer, 3, -1, 0, -1, -1, 0, 1, 1, 0, -1, 1, 0, 1);
    WRITER_FLOATS(&writer, 2, 0, 0, 0, 1, 1, 0, 1, 1);
    writer_set(&writer,
               "'meshes': [{'primitives': [{'attributes': {'POSITION': 0, 'TEXCOORD_0': 1}, 'mode': 5, 'material': 0,"
               "'extensions': {'KHR_materials_variants': {'mappings': [{'material': 1, 'variants': [1]}]}}}]}],"
               "'nodes': [{'mesh': 0}], 'scenes': [{'nodes': [0]}], 'images': [{'uri': 'gradient.png'}],"
               "'textures': [{'source': 0}], 'materials': [{'name': 'painted', 'pbrMetallicRoughness': {"
               "'baseColorTexture': {'index': 0, 'extensions': {'KHR_texture_transform': {'offset': [0.25, 0.5],"
               "'rotation': 0.5, 'scale': [0.5, -0.25]}}}}}, {'name': 'blue', 'pbrMetallicRoughness': {"
               "'baseColorFactor': [0, 0, 1, 1]}, 'extensions': {'KHR_materials_volume': {'thicknessFactor': 1,"
               "'attenuationDistance': 2, 'attenuationColor': [0.5, 0.25, 1]}}}],"
               "'extensions': {'KHR_materials_variants': {'variants': [{'name': 'day'}, {'name': 'night'}]}}");
    return writer_save(&writer);
}

static uint32_t index_of(const stage *set, const char *name)
{
    myr_error error;
    uint32_t index;
    assert_ok(myr_model_find_material(set->scene, first, name, &index, &error));
    assert_string_equal(myr_model_material_name(set->scene, first, index), name);
    return index;
}

static void a_model_gives_back_its_materials_and_variants(void **state)
{
    myr_error error;
    stage set = stage_open(*state, write_varied_square(), SIDE, SIDE, 0);
    look_down(&set, (dvec3){0}, 2);
    stage before = stage_share(*state, &set, 0);
    swatch_show(&before, "albedo");
    myr_material_desc desc;
    assert_ok(myr_model_get_material(set.scene, first, index_of(&set, "painted"), &desc, &error));
    assert_double_equal(desc.textures[MYR_TEXTURE_COLOR].rotation, 0.5 / RADIANS_PER_DEGREE, 1e-4);
    assert_double_equal(desc.textures[MYR_TEXTURE_COLOR].scale[1], -0.25, 1e-6);
    assert_ok(myr_model_set_material(set.scene, first, index_of(&set, "painted"), &desc, &error));

    assert_string_equal(myr_model_variant_name(set.scene, first, 1), "night");
    assert_null(myr_model_variant_name(set.scene, first, 2));
    assert_ok(myr_scene_set_variant(set.scene, "night", &error));
    swatch_show(&set, "albedo");
    assert_pixel(&set, 3, 3, 0xffff0000, 0);
    assert_ok(myr_model_get_material(set.scene, first, index_of(&set, "blue"), &desc, &error));
    assert_double_equal(pow(desc.attenuation_color[0], 2 / desc.attenuation_distance), 0.5, 1e-6);
    desc.color[0] = 1;
    assert_ok(myr_model_set_material(set.scene, first, index_of(&set, "blue"), &desc, &error));
    stage_draw(&set);
    assert_pixel(&set, 3, 3, 0xffff00ff, 0);
    assert_fails(myr_scene_set_variant(set.scene, "nigth", &error), MYR_ERROR_ARGUMENT, "did you mean \"night\"");
    assert_ok(myr_model_set_variant(set.scene, first, NULL, &error));
    stage_draw(&set);
    assert_int_equal(differing_pixels(&set.picture, &before.picture, 1), 0);
    stage_close_renderer(&before);
    stage_close(&set);
}

static void bad_arguments_change_nothing(void **state)
{
    myr_error error;
    stage set = swatch_open(*state, (dvec3){0}, NULL);
    myr_material_desc good = myr_material_default_desc(), bad[9];
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        bad[i] = good, bad[i].layer_count = 1;
    bad[0].roughness = NAN;
    bad[1].alpha_mode = (myr_alpha_mode)3;
    bad[2].textures[MYR_TEXTURE_NORMAL].texture.id = 1;
    bad[3].textures[MYR_TEXTURE_EMISSIVE].uv_set = 2;
    bad[4].layers[0].size = 0;
    bad[5].layers[0].mask = MYR_MASK_SECOND_TEXTURE;
    bad[6].layers[0].paint.color_texture = (myr_texture){1, {7}};
    bad[7].mask_area[2] = 1;
    bad[8].layers[0].altitude[0] = 2e12;
    const char *causes[] = {"roughness",       "alpha_mode", "normal texture", "textures.emissive: uv_set",
                            "layers[0]: size", "masks[1]",   "colour",         "mask_area",
                            "low to high"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_fails(myr_model_set_material(set.scene, first, 0, &bad[i], &error), MYR_ERROR_ARGUMENT, causes[i]);
    assert_fails(myr_model_set_material(set.scene, first, 1, &good, &error), MYR_ERROR_ARGUMENT, "no material 1");
    assert_fails(myr_model_get_material(set.scene, (myr_model){2}, 0, &good, &error), MYR_ERROR_ARGUMENT, "no model");
    assert_fails(myr_scene_set_variant(set.scene, "x", &error), MYR_ERROR_ARGUMENT, "no model has variants");
    assert_fails(myr_scene_add_texture(set.scene, &(myr_image){1 << 15, 1, (uint8_t *)&good}, &error).id,
                 MYR_ERROR_LIMIT, "16384");
    assert_fails(myr_scene_load_texture(set.scene, scratch_text("a.png", "no"), &error).id, MYR_ERROR_UNSUPPORTED,
                 "a.png");
    assert_ok(myr_model_get_material(set.scene, first, 0, &good, &error));
    assert_true(good.roughness == 1 && good.layer_count == 0);
    stage_close(&set);
}

// Single quotes stand for double ones.
static const char *write_scene(const char *materials)
{
    return scratch_json("scene.json",
                        "{'version': 1, 'models': {'m': '%s'}, 'instances': [{'model': 'm'}], 'materials': [%s]}",
                        write_varied_square(), materials);
}

static void the_scene_file_changes_only_what_it_names(void **state)
{
    myr_error error;
    const char *path = write_scene(
        "{'model': 'm', 'variant': 'night', 'metallic': 0.25}, {'model': 'm', 'material': 'blue', 'color': [1, 1, 1],"
        "'textures': {'color': 'gradient.png', 'emissive': {'path': 'gradient.png', 'wrap_u': 'mirror'}}},"
        "{'model': 'm', 'material': 0, 'textures': {'color': null}, 'masks': ['gradient.png'],"
        "'layers': [{'color_texture': 'gradient.png', 'mask': 'first.b', 'projection': 'top', 'slope': [5, 50]}]}");
    myr_info info;
    assert_ok(myr_file_info(path, NULL, &info, &error));
    stage set = stage_open(*state, path, SIDE, SIDE, 0);
    myr_material_desc painted, blue;
    assert_ok(myr_model_get_material(set.scene, first, 0, &painted, &error) &&
              myr_model_get_material(set.scene, first, index_of(&set, "blue"), &blue, &error));
    assert_true(painted.metallic == 0.25 && blue.metallic == 0.25 && blue.thickness == 1);
    assert_true(!painted.textures[MYR_TEXTURE_COLOR].texture.id && painted.layer_count == 1 && blue.layer_count == 0);
    assert_true(painted.layers[0].mask == MYR_MASK_FIRST_TEXTURE + 2 && painted.layers[0].slope[1] == 50);
    assert_int_equal(blue.textures[MYR_TEXTURE_EMISSIVE].wrap_u, MYR_WRAP_MIRROR);
    assert_int_equal(set.scene->materials.textures.count, 1);
    assert_ok(myr_model_set_material(set.scene, first, 0, &blue, &error));
    look_down(&set, (dvec3){0}, 2);
    swatch_show(&set, "albedo");
    assert_pixel(&set, 9, 40, gradient_texel(9, 40), 1);
    stage_close(&set);

    const char *faults[][2] = {{"{'model': 'm', 'material': 'bleu'}", "materials[0]: unknown material \"bleu\""},
                               {"{'model': 'm', 'material': 9}", "no material 9"},
                               {"{'model': 'm', 'material': 0.5}", "a name or an index"},
                               {"{'model': 'm', 'textures': {'normal': 7}}", "textures.normal: "},
                               {"{'model': 'm', 'layers': [{'sizes': 1}]}", "layers[0]: unknown key"},
                               {"{'model': 'm', 'masks': []}", "one or two paths"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        assert_null(myr_scene_open(write_scene(faults[i][0]), NULL, &error));
        check_error(__FILE__, __LINE__, &error, error.status, faults[i][1]);
    }
    check_schema("materials", "material", material_kind);
    check_schema("materials", "textures", textures_kind);
    check_schema("materials", "texture", texture_map_kind);
    check_schema("materials", "layer", layer_kind);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(changes_reach_every_renderer_at_once),
        cmocka_unit_test(kept_shadows_follow_a_change_of_outline_only),
        cmocka_unit_test(twenty_thousand_materials_share_a_frame),
        cmocka_unit_test(a_model_gives_back_its_materials_and_variants),
        cmocka_unit_test(bad_arguments_change_nothing),
        cmocka_unit_test(the_scene_file_changes_only_what_it_names),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
