// A renderer keeps maps, tables and textures between frames. After any edits, its still must be a new renderer's.
#include "myriad/animation.h"
#include "myriad/lamps.h"
#include "myriad/light.h"
#include "myriad/material.h"
#include "support/device.h"
#include "support/plates.h"
#include "support/shapes.h"
#include "support/test.h"

enum { SIDE = 64, SLOTS = 4, ROUNDS = 10, EDITS_PER_ROUND = 4 };

// A null handle is an empty slot.
typedef struct workshop {
    stage set;
    uint32_t random;
    myr_model balls[2];
    myr_instance instances[SLOTS];
    myr_lamp lamps[SLOTS];
    myr_decal decals[SLOTS];
} workshop;

static uint32_t pick(workshop *shop, uint32_t count)
{
    return MIN((uint32_t)random_between(&shop->random, 0, count), count - 1);
}

static dvec3 pick_place(workshop *shop, double height)
{
    double x = random_between(&shop->random, -2, 2);
    return (dvec3){x, random_between(&shop->random, -2, 2), height};
}

static void edit_instance(workshop *shop)
{
    myr_error error;
    myr_instance *slot = &shop->instances[pick(shop, SLOTS)];
    myr_transform place = moved_and_scaled(pick_place(shop, 0.7), 0.5);
    uint32_t choice = pick(shop, 3);
    if (!slot->id) {
        *slot = stage_place(&shop->set, shop->balls[choice % 2], place);
    } else if (choice == 0) {
        assert_ok(myr_scene_move_instance(shop->set.scene, *slot, &place, &error));
    } else if (choice == 1) {
        assert_ok(myr_scene_set_instance_opacity(shop->set.scene, *slot, pick(shop, 3) / 2.0, &error));
    } else {
        assert_ok(myr_scene_remove_instance(shop->set.scene, *slot, &error));
        *slot = (myr_instance){0};
    }
}

static void edit_lamp(workshop *shop)
{
    myr_error error;
    myr_lamp *slot = &shop->lamps[pick(shop, SLOTS)];
    myr_lamp_desc desc = point_lamp(pick_place(shop, 2), 2, 6);
    desc.shadows = pick(shop, 3) > 0;
    desc = pick(shop, 2) ? spot_lamp(desc, (dvec3){0, 0, -1}, 30, 50) : desc;
    if (!slot->id) {
        assert_ok((*slot = myr_scene_add_lamp(shop->set.scene, &desc, &error)).id);
    } else if (pick(shop, 2)) {
        assert_ok(myr_scene_set_lamp(shop->set.scene, *slot, &desc, &error));
    } else {
        assert_ok(myr_scene_remove_lamp(shop->set.scene, *slot, &error));
        *slot = (myr_lamp){0};
    }
}

static myr_texture add_noise_texture(workshop *shop)
{
    myr_error error;
    uint8_t texels[4 * 4 * 4];
    for (size_t i = 0; i < sizeof texels; i++)
        texels[i] = (uint8_t)pick(shop, 256);
    myr_texture added =
        myr_scene_add_texture(shop->set.scene, &(myr_image){.width = 4, .height = 4, .pixels = texels}, &error);
    assert_ok(added.id);
    return added;
}

static void edit_decal(workshop *shop)
{
    myr_error error;
    myr_decal *slot = &shop->decals[pick(shop, SLOTS)];
    myr_decal_desc desc = myr_decal_default_desc();
    desc.transform = moved_and_scaled(pick_place(shop, 0), 2);
    desc.paint.color_texture = add_noise_texture(shop);
    desc.order = pick(shop, 3);
    if (!slot->id) {
        assert_ok((*slot = myr_scene_add_decal(shop->set.scene, &desc, &error)).id);
    } else if (pick(shop, 2)) {
        assert_ok(myr_scene_set_decal(shop->set.scene, *slot, &desc, &error));
    } else {
        assert_ok(myr_scene_remove_decal(shop->set.scene, *slot, &error));
        *slot = (myr_decal){0};
    }
}

static void edit_material(workshop *shop)
{
    myr_error error;
    myr_material_desc desc = myr_material_default_desc();
    desc.alpha_mode = pick(shop, 3);
    desc.opacity = random_between(&shop->random, 0.3, 1);
    desc.metallic = 0;
    desc.textures[MYR_TEXTURE_COLOR].texture = add_noise_texture(shop);
    assert_ok(myr_model_set_material(shop->set.scene, shop->balls[pick(shop, 2)], 0, &desc, &error));
}

static void edit_sun(workshop *shop)
{
    myr_error error;
    myr_sun sun = myr_sun_default_desc();
    dvec3_store(sun.direction, pick_place(shop, 3));
    sun.intensity = 1;
    assert_ok(myr_scene_set_sun(shop->set.scene, &sun, &error));
}

// It starts with one of every feature, so that few shaders are compiled.
static workshop open_workshop(myr_device *device)
{
    myr_error error;
    workshop shop = {stage_open(device, NULL, SIDE, SIDE, 0), .random = 5};
    material veil = default_material();
    veil.flags = MATERIAL_ALPHA_BLEND;
    myr_model wall = stage_add_material(&shop.set, shape_square(), veil);
    assert_ok(myr_scene_set_instance_opacity(
        shop.set.scene, stage_place(&shop.set, wall, moved_and_scaled((dvec3){0}, 3)), 0.99, &error));
    stage_place(&shop.set, stage_add_material(&shop.set, shape_square(), default_material()),
                moved_and_scaled((dvec3){0, 0, 0.1}, 2.5));
    for (size_t i = 0; i < COUNT_OF(shop.balls); i++)
        shop.balls[i] = stage_add_material(&shop.set, shape_sphere(6, 0), default_material());
    myr_lamp_desc lamp = point_lamp((dvec3){0, 0, 3}, 2, 6);
    lamp.shadows = true;
    assert_ok(myr_scene_add_lamp(shop.set.scene, &lamp, &error).id);
    edit_sun(&shop);
    edit_material(&shop);
    stage_look(&shop.set, (dvec3){1, -2, 7}, (dvec3){0}, 45);
    shop.set.frame.show = "final";
    return shop;
}

static void a_still_after_edits_is_that_of_a_new_renderer(void **state)
{
    void (*const edits[])(workshop *) = {edit_instance, edit_instance, edit_instance, edit_lamp,
                                         edit_lamp,     edit_decal,    edit_material, edit_sun};
    workshop shop = open_workshop(*state);
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < EDITS_PER_ROUND; i++) {
            edits[pick(&shop, COUNT_OF(edits))](&shop);
            // What an interactive frame leaves undone must not be forgotten.
            shop.set.frame.interactive = true;
            if (pick(&shop, 3) == 0)
                stage_draw(&shop.set);
        }
        shop.set.frame.interactive = false;
        stage_draw(&shop.set);
        stage fresh = stage_share(*state, &shop.set, 0);
        stage_draw(&fresh);
        assert_true(covered_pixels(&fresh.picture) > SIDE * SIDE / 2);
        assert_int_equal(differing_pixels(&shop.set.picture, &fresh.picture, 1), 0);
        stage_close_renderer(&fresh);
    }
    stage_close(&shop.set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_still_after_edits_is_that_of_a_new_renderer)};
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
