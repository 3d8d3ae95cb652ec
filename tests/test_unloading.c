// Removing models and textures leaves the picture of a scene that never had them, and gives their memory back.
#include "myriad/myriad.h"
#include "scene/state.h"
#include "support/device.h"
#include "support/shapes.h"
#include "support/stage.h"
#include "support/test.h"

enum { PLACES = 5 };

typedef struct exhibit {
    uint32_t seed; // 0 for none
    myr_model model;
    myr_texture texture;
} exhibit;

static myr_texture add_color(stage *set, uint32_t seed)
{
    myr_error error;
    uint32_t color = random_next(&seed) | 0xff000000;
    myr_texture added = myr_scene_add_texture(set->scene, &(myr_image){1, 1, (uint8_t *)&color}, &error);
    assert_ok(added.id);
    return added;
}

static void paint(stage *set, myr_model painted, uint32_t index, myr_texture texture)
{
    myr_error error;
    myr_material_desc desc = myr_material_default_desc();
    desc.textures[MYR_TEXTURE_COLOR].texture = texture;
    assert_ok(myr_model_set_material(set->scene, painted, index, &desc, &error));
}

static myr_model add_flag(stage *set, uint32_t seed)
{
    myr_error error;
    float frames[4 * 9];
    for (size_t i = 0; i < COUNT_OF(frames); i++)
        frames[i] = (float)((i % 9 % 4 == 0) - random_unit(&seed));
    myr_mesh_desc flag = myr_mesh_default_desc();
    flag.vertex_count = 3;
    flag.triangle_count = 1;
    myr_model added =
        myr_scene_add_animated_mesh(set->scene, &flag, &(myr_vertex_animation_desc){2 + seed % 3, 1, frames}, &error);
    assert_ok(added.id);
    return added;
}

// The numbers of meshes, materials, pages and frames differ, so that what comes later fits a hole only sometimes.
static exhibit put_on_show(stage *set, int place, uint32_t seed)
{
    myr_error error;
    exhibit shown = {seed, .texture = add_color(set, seed)};
    if (seed % 3 == 0) {
        shown.model = add_flag(set, seed);
    } else {
        model parts = {0};
        for (uint32_t i = 0; i <= seed / 3 % 3; i++)
            shape_add_to_model(&parts, i ? shape_terrain(3, seed) : shape_seamed(2 + seed / 9 % 12, 1, 1 + seed % 4));
        shown.model = scene_add_model(set->scene, &parts, "parts", &error);
        assert_ok(shown.model.id);
    }
    paint(set, shown.model, seed % myr_model_info(set->scene, shown.model).materials, shown.texture);
    stage_place(set, shown.model, moved_and_scaled((dvec3){2.5 * (place - 2), 0, 0}, 1));
    return shown;
}

static stage open_gallery(myr_device *device)
{
    myr_error error;
    stage set = stage_open(device, NULL, 96, 24, 0);
    stage_look(&set, (dvec3){0, 3, 10}, (dvec3){0}, 18);
    set.frame.camera.near = 1;
    set.frame.show = "albedo";
    assert_ok(myr_scene_set_time(set.scene, 0.25, &error));
    return set;
}

static void the_picture_is_that_of_a_fresh_scene(void **state)
{
    myr_error error;
    stage set = open_gallery(*state);
    exhibit exhibits[PLACES] = {0};
    uint32_t seed = 1;
    for (int turn = 0; turn < 60; turn++) {
        int place = (int)(random_next(&seed) % PLACES);
        if (exhibits[place].seed)
            assert_ok(myr_scene_remove_model(set.scene, exhibits[place].model, &error) &&
                      myr_scene_remove_texture(set.scene, exhibits[place].texture, &error));
        exhibits[place] =
            random_next(&seed) % 4 ? put_on_show(&set, place, 1 + random_next(&seed) % 999) : (exhibit){0};
        if (turn % 3)
            stage_draw(&set);
        if (turn % 6 != 5)
            continue;
        stage fresh = open_gallery(*state);
        for (int i = 0; i < PLACES; i++)
            if (exhibits[i].seed)
                put_on_show(&fresh, i, exhibits[i].seed);
        assert_int_equal(stage_draw(&fresh)->pages, myr_renderer_stats(set.renderer)->pages);
        assert_true(covered_pixels(&fresh.picture) > 0);
        // The scenes' origins differ, and so may an edge.
        assert_true(differing_pixels(&set.picture, &fresh.picture, 1) <= 2);
        assert_int_equal(myr_scene_info(set.scene).triangles, myr_scene_info(fresh.scene).triangles);
        stage_close(&fresh);
    }
    stage_close(&set);
}

// Each model takes the slot and the place of the one before it, so only its shape tells that kept shadows are stale.
static void a_removed_model_leaves_no_shadow(void **state)
{
    myr_error error;
    stage set = open_gallery(*state);
    set.frame.show = "final";
    set.frame.transparent = false;
    set.frame.quality = MYR_QUALITY_LOW;
    put_on_show(&set, 1, 1);
    put_on_show(&set, 3, 2);
    myr_lamp_desc lamp = myr_lamp_default_desc();
    lamp.position[1] = 2;
    lamp.shadows = true;
    const uint32_t seeds[] = {100, 4, 0, 7, 100, 0};
    exhibit shown = {0};
    for (size_t i = 0; i < COUNT_OF(seeds); i++) {
        if (shown.seed)
            assert_ok(myr_scene_remove_model(set.scene, shown.model, &error));
        shown = seeds[i] ? put_on_show(&set, 2, seeds[i]) : (exhibit){0};
        if (i == 3) // in place of the studio
            assert_ok(myr_scene_add_lamp(set.scene, &lamp, &error).id);
        stage fresh = stage_share(*state, &set, 0);
        stage_draw(&set);
        stage_draw(&fresh);
        assert_int_equal(differing_pixels(&set.picture, &fresh.picture, 0), 0);
        stage_close_renderer(&fresh);
    }
    stage_close(&set);
}

static void old_handles_stay_invalid(void **state)
{
    myr_error error;
    stage set = open_gallery(*state);
    exhibit old = put_on_show(&set, 0, 1);
    myr_instance instance = stage_place(&set, old.model, IDENTITY_TRANSFORM);
    assert_ok(myr_scene_remove_model(set.scene, old.model, &error) &&
              myr_scene_remove_texture(set.scene, old.texture, &error));
    exhibit later = put_on_show(&set, 0, 2);
    assert_true(later.model.id == old.model.id && later.texture.id == old.texture.id);
    assert_fails(myr_scene_remove_model(set.scene, old.model, &error), MYR_ERROR_ARGUMENT, "removed");
    assert_fails(myr_scene_add_instance(set.scene, old.model, NULL, &error).id, MYR_ERROR_ARGUMENT, "removed");
    assert_fails(myr_scene_remove_instance(set.scene, instance, &error), MYR_ERROR_ARGUMENT, "removed");
    assert_fails(myr_scene_remove_texture(set.scene, old.texture, &error), MYR_ERROR_ARGUMENT, "removed");
    assert_true(myr_model_info(set.scene, old.model).triangles == 0 &&
                !myr_model_material_name(set.scene, old.model, 0));
    stage_close(&set);
}

static void a_texture_in_use_stays(void **state)
{
    myr_error error;
    stage set = open_gallery(*state);
    exhibit shown = put_on_show(&set, 0, 3);
    assert_fails(myr_scene_remove_texture(set.scene, shown.texture, &error), MYR_ERROR_ARGUMENT, "by material 0 of");

    myr_decal_desc decal = myr_decal_default_desc();
    myr_emitter_desc sparks = myr_emitter_default_desc();
    decal.mask_texture = add_color(&set, 1);
    sparks.texture = add_color(&set, 2);
    assert_ok(myr_scene_add_decal(set.scene, &decal, &error).id &&
              myr_scene_add_emitter(set.scene, &sparks, &error).id);
    assert_fails(myr_scene_remove_texture(set.scene, decal.mask_texture, &error), MYR_ERROR_ARGUMENT, "by a decal");
    assert_fails(myr_scene_remove_texture(set.scene, sparks.texture, &error), MYR_ERROR_ARGUMENT, "by an emitter");
    stage_close(&set);
}

static void a_model_stays_while_another_wears_its_texture(void **state)
{
    myr_error error;
    const char *path = test_data_path("gltf/TextureCoordinateTest/glTF-Binary/TextureCoordinateTest.glb");
    stage set = open_gallery(*state);
    exhibit wearer = put_on_show(&set, 0, 3);
    uint64_t with = 0, without = 0;
    for (int round = 0; round < 2; round++) { // the first also makes the frame's targets
        myr_model owner = myr_scene_load_model(set.scene, path, &error);
        assert_ok(owner.id);
        paint(&set, wearer.model, 0, (myr_texture){1, owner});
        assert_fails(myr_scene_remove_model(set.scene, owner, &error), MYR_ERROR_ARGUMENT, "a texture of the model");
        with = stage_draw(&set)->gpu_memory;
        paint(&set, wearer.model, 0, wearer.texture);
        assert_ok(myr_scene_remove_model(set.scene, owner, &error));
        without = stage_draw(&set)->gpu_memory;
    }
    assert_uint_in_range(without, 0, with - 512 * 512);
    stage_close(&set);
}

static void the_others_keep_their_pages_and_the_last_frees_the_pool(void **state)
{
    myr_error error;
    stage set = open_gallery(*state);
    mesh ball = shape_sphere(30, 0.1F);
    myr_model balls[16];
    for (size_t i = 0; i < COUNT_OF(balls); i++)
        balls[i] = stage_add_mesh(&set, &ball, true);
    mesh_free(&ball);
    stage_place(&set, balls[9], IDENTITY_TRANSFORM);
    set.frame.lod_error = 0;
    myr_frame_stats before = *stage_draw(&set);
    assert_true(before.resident_pages < before.pages);
    assert_ok(myr_scene_remove_model(set.scene, balls[2], &error));
    set.frame.interactive = true;
    const myr_frame_stats *after = stage_draw(&set);
    assert_true(after->pages < before.pages && after->missing_pages == 0 && after->triangles > before.triangles / 2);
    for (size_t i = 0; i < COUNT_OF(balls); i++)
        assert_ok(i == 2 || myr_scene_remove_model(set.scene, balls[i], &error));
    assert_int_equal(stage_draw(&set)->geometry_memory, 0);
    assert_int_equal(covered_pixels(&set.picture), 0);
    stage_close(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_picture_is_that_of_a_fresh_scene),
        cmocka_unit_test(a_removed_model_leaves_no_shadow),
        cmocka_unit_test(old_handles_stay_invalid),
        cmocka_unit_test(a_texture_in_use_stays),
        cmocka_unit_test(a_model_stays_while_another_wears_its_texture),
        cmocka_unit_test(the_others_keep_their_pages_and_the_last_frees_the_pool),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
