// Decals, against where their boxes must put them.
#include "scene/file/materials.h"
#include "support/device.h"
#include "support/schema.h"
#include "support/swatch.h"
#include "support/test.h"

enum { SIDE = SWATCH_SIDE, MIDDLE = SIDE / 2 };

#define WHITE 0xffffffffU
#define RED 0xff0000ffU
#define BLUE 0xffff0000U

static const double down[3] = {0, -1, 0};

static myr_decal_desc red_decal(dvec3 place, double side)
{
    myr_decal_desc desc = myr_decal_default_desc();
    desc.transform =
        myr_decal_transform((double[3]){place.x, place.y, place.z}, down, 0, (double[3]){side, side, side});
    desc.paint.color[1] = desc.paint.color[2] = 0;
    return desc;
}

static myr_decal add(stage *set, myr_decal_desc desc)
{
    myr_error error;
    myr_decal added = myr_scene_add_decal(set->scene, &desc, &error);
    assert_ok(added.id);
    return added;
}

static void change(stage *set, myr_decal decal, myr_decal_desc desc, const char *view)
{
    myr_error error;
    assert_ok(myr_scene_set_decal(set->scene, decal, &desc, &error));
    swatch_show(set, view);
}

static bool ran_decals(stage *set)
{
    set->frame.time_passes = true;
    const myr_frame_stats *stats = stage_draw(set);
    for (uint32_t i = 0; i < stats->pass_count; i++)
        if (strstr(stats->passes[i].name, "decals"))
            return true;
    return false;
}

static void a_picture_lands_texel_for_pixel_far_from_the_origin(void **state)
{
    const dvec3 place = {6e6, 1000, -4e6};
    stage set = swatch_open(*state, place, NULL);
    myr_decal_desc desc = red_decal(place, 2);
    desc.paint = WHITE_PAINT;
    desc.paint.color_texture = add_texture(&set, SIDE, gradient_texel);
    myr_decal decal = add(&set, desc);
    swatch_show(&set, "albedo");
    for (uint32_t i = 0; i < SIDE * SIDE; i++)
        assert_pixel(&set, i % SIDE, i / SIDE, gradient_texel(i % SIDE, i / SIDE), 2);

    // A quarter turn anticlockwise brings the top right corner to the top left.
    desc.transform = myr_decal_transform((double[3]){place.x, place.y, place.z}, down, 90, (double[3]){2, 2, 1});
    change(&set, decal, desc, "albedo");
    assert_pixel(&set, 5, 9, gradient_texel(SIDE - 1 - 9, 5), 2);

    desc.transform = red_decal(place, 2).transform;
    memcpy(desc.area, (double[4]){0.5, 0.25, 1, 0.75}, sizeof desc.area);
    change(&set, decal, desc, "albedo");
    assert_pixel(&set, MIDDLE, MIDDLE, gradient_texel(48, 32), 2);
    stage_close(&set);
}

static void a_glowing_decal_adds_its_light_times_the_exposure(void **state)
{
    stage set = swatch_open(*state, (dvec3){0}, NULL);
    myr_error error;
    assert_ok(myr_scene_set_environment(set.scene, &(myr_environment_desc){.intensity = 1}, &error)); // black
    myr_decal_desc desc = red_decal((dvec3){0}, 1);
    desc.paint.color_texture = add_plain_texture(&set, 0xff00ffffU);
    memcpy(desc.emissive, (double[3]){0.25, 0.05, 9}, sizeof desc.emissive);
    add(&set, desc);
    set.frame.tonemap = MYR_TONEMAP_NONE;
    set.frame.exposure = 1;
    swatch_show(&set, "final");
    assert_pixel(&set, MIDDLE, MIDDLE, 0xff0059bcU, 2); // 0.5, 0.1 and 0 in sRGB
    assert_pixel(&set, 2, 2, 0xff000000U, 1);
    stage_close(&set);
}

static size_t count_red(const stage *set)
{
    size_t count = 0;
    for (uint32_t i = 0; i < SIDE * SIDE; i++)
        count += pixel_at(&set->picture, i % SIDE, i / SIDE)[1] < 128;
    return count;
}

static void a_prism_tapers_and_fades_with_depth_and_angle(void **state)
{
    stage set = swatch_open(*state, (dvec3){0}, NULL);
    myr_decal_desc desc = red_decal((dvec3){0, -0.5, 0}, 2);
    desc.taper[0] = 0;
    desc.taper[1] = 0.5;
    myr_decal decal = add(&set, desc);
    swatch_show(&set, "albedo");
    // The square cuts it three quarters of the way up.
    assert_int_equal(count_red(&set), (SIDE / 4) * (SIDE * 5 / 8));

    desc.depth_fade = 0.5;
    change(&set, decal, desc, "albedo");
    assert_double_equal(linear_at(&set.picture, MIDDLE, MIDDLE, 1), 0.5, 0.01);
    change(&set, decal, red_decal((dvec3){0, 0.51, 0}, 1), "albedo");
    assert_int_equal(count_red(&set), 0);

    desc = red_decal((dvec3){0}, 1);
    for (int degrees = 55; degrees <= 185; degrees += 13) {
        double angle = degrees * RADIANS_PER_DEGREE, faded = cos(80 * RADIANS_PER_DEGREE);
        desc.transform =
            myr_decal_transform((double[3]){0}, (double[3]){sin(angle), -cos(angle)}, 0, (double[3]){1, 1, 1});
        change(&set, decal, desc, "albedo");
        double cover = (cos(angle) - faded) / (0.5 - faded);
        assert_double_equal(linear_at(&set.picture, MIDDLE, MIDDLE, 1), 1 - CLAMP(cover, 0, 1), 0.01);
    }
    stage_close(&set);
}

static void each_channel_has_its_own_opacity(void **state)
{
    stage set = swatch_open(*state, (dvec3){0}, NULL);
    myr_decal_desc desc = red_decal((dvec3){0}, 1);
    desc.color_opacity = 0;
    desc.paint.metallic = 1;
    desc.paint.metallic_roughness_texture = add_plain_texture(&set, 0xffcc3300);
    desc.paint.normal_texture = add_plain_texture(&set, 0xffd3c2bc); // (0.47, 0.52, 0.71)
    myr_decal decal = add(&set, desc);
    swatch_show(&set, "albedo");
    assert_int_equal(count_red(&set), 0);
    swatch_show(&set, "roughness");
    assert_pixel(&set, MIDDLE, MIDDLE, 0xff333333, 1);
    assert_pixel(&set, 2, 2, WHITE, 0);
    swatch_show(&set, "metallic");
    assert_pixel(&set, MIDDLE, MIDDLE, 0xffcccccc, 3);
    swatch_show(&set, "normal");
    dvec3 expected = dvec3_normalize((dvec3){0xbc - 127.5, 0xd3 - 127.5, 127.5 - 0xc2});
    assert_true(dvec3_length(dvec3_sub(normal_shown(&set, MIDDLE, MIDDLE), expected)) < 0.02);

    myr_decal_desc puddle = red_decal((dvec3){0}, 1);
    puddle.flatten = 1;
    myr_decal upper = add(&set, puddle);
    swatch_show(&set, "normal");
    assert_pixel(&set, MIDDLE, MIDDLE, 0xff80ff80, 1);

    change(&set, upper, red_decal((dvec3){5, 0, 0}, 1), "albedo");
    desc.color_opacity = 1;
    desc.opacity = 0.5;
    desc.mask_texture = add_plain_texture(&set, 0xff0000cc);
    desc.paint.color_texture = add_plain_texture(&set, 0x80ffffff);
    change(&set, decal, desc, "albedo");
    assert_double_equal(linear_at(&set.picture, MIDDLE, MIDDLE, 1), 1 - 0.5 * 0.8 * 0.5, 0.01);
    stage_close(&set);
}

static uint32_t checker(uint32_t x, uint32_t y)
{
    return (x + y) % 2 ? WHITE : 0xff000000;
}

// At the edge of the small square, differences between neighbouring pixels would pick the coarsest level.
static void levels_follow_the_surface_and_not_the_depth_buffer(void **state)
{
    stage set = swatch_open(*state, (dvec3){0}, NULL);
    stage_place(&set, (myr_model){1}, moved_and_scaled((dvec3){0, 0.5, 0}, 0.4));
    myr_decal_desc desc = red_decal((dvec3){0}, 2);
    desc.paint = WHITE_PAINT;
    desc.paint.color_texture = add_texture(&set, SIDE, checker);
    myr_decal decal = add(&set, desc);
    swatch_show(&set, "albedo");
    for (uint32_t i = 0; i < SIDE * SIDE; i++)
        assert_double_equal(linear_at(&set.picture, i % SIDE, i / SIDE, 0), (checker(i % SIDE, i / SIDE) & 1), 0.03);

    desc.paint.color_texture = add_texture(&set, 512, checker);
    stage_look(&set, (dvec3){0.3, 1, 1.5}, (dvec3){0}, 20);
    change(&set, decal, desc, "albedo");
    for (uint32_t i = 0; i < 16 * 16; i++)
        assert_pixel(&set, 24 + i % 16, 24 + i / 16, 0xffbcbcbc, 2);
    stage_close(&set);
}

static void handles_order_move_and_remove(void **state)
{
    myr_error error;
    stage set = swatch_open(*state, (dvec3){0}, NULL);
    myr_decal_desc red = red_decal((dvec3){0}, 1), blue = red;
    memcpy(blue.paint.color, (double[3]){0, 0, 1}, sizeof blue.paint.color);
    myr_decal first = add(&set, red), second = add(&set, blue);
    swatch_show(&set, "albedo");
    assert_pixel(&set, MIDDLE, MIDDLE, BLUE, 0);
    red.order = 1;
    change(&set, first, red, "albedo");
    assert_pixel(&set, MIDDLE, MIDDLE, RED, 0);
    add(&set, red_decal((dvec3){-0.75, 0, 0.75}, 0.1));
    swatch_show(&set, "decals");
    assert_memory_not_equal(pixel_at(&set.picture, 0, SIDE - 1), pixel_at(&set.picture, 0, 0), 3);
    assert_ok(myr_scene_remove_decal(set.scene, (myr_decal){3}, &error));

    set.frame.show = "albedo";
    red.transform.rows[0][3] = 3;
    assert_ok(myr_scene_move_decal(set.scene, first, &red.transform, &error));
    assert_true(ran_decals(&set));
    assert_pixel(&set, MIDDLE, MIDDLE, BLUE, 0);
    assert_ok(myr_scene_remove_decal(set.scene, second, &error));
    assert_false(ran_decals(&set));
    assert_pixel(&set, MIDDLE, MIDDLE, WHITE, 0);

    assert_int_equal(add(&set, blue).id, second.id);
    assert_fails(myr_scene_remove_decal(set.scene, second, &error), MYR_ERROR_ARGUMENT, "removed");
    blue.opacity = NAN;
    assert_fails(myr_scene_add_decal(set.scene, &blue, &error).id, MYR_ERROR_ARGUMENT, "opacity");
    red.mask_texture.id = 1;
    assert_fails(myr_scene_set_decal(set.scene, first, &red, &error), MYR_ERROR_ARGUMENT, "mask texture");
    assert_fails(myr_scene_move_decal(set.scene, first, &(myr_transform){0}, &error), MYR_ERROR_ARGUMENT, "no volume");
    stage_close(&set);
}

// Each pixel must show the top one of all the boxes that hold its point.
static void thousands_agree_with_testing_every_box(void **state)
{
    enum { COUNT = 6000 };
    stage set = swatch_open(*state, (dvec3){0}, NULL);
    set.frame.camera.ortho_height = 0;
    set.frame.camera.fov = 2 * atan(0.375) / RADIANS_PER_DEGREE;
    uint32_t seed = 7, expected[SIDE * SIDE] = {0}, orders[SIDE * SIDE] = {0};
    for (uint32_t i = 0; i < COUNT; i++) {
        // Edges lie between the pixels, which are 1.5 / SIDE wide.
        int left = (int)(random_next(&seed) % 96) - 16, top = (int)(random_next(&seed) % 96) - 16;
        int side = 1 + (int)(random_next(&seed) % 5);
        uint32_t color = random_next(&seed) | 0xff404040;
        double pixel = 1.5 / SIDE, lift = i % 7 ? 0 : side * pixel;
        myr_decal_desc desc = red_decal(
            (dvec3){(left + side / 2.0) * pixel - 0.75, lift, (top + side / 2.0) * pixel - 0.75}, side * pixel);
        for (int channel = 0; channel < 3; channel++)
            desc.paint.color[channel] = srgb_to_linear((float)(color >> 8 * channel & 255) / 255);
        desc.order = random_next(&seed) % 4;
        add(&set, desc);
        for (int y = MAX(top, 0); lift == 0 && y < MIN(top + side, SIDE); y++)
            for (int x = MAX(left, 0); x < MIN(left + side, SIDE); x++)
                if (desc.order >= orders[y * SIDE + x]) {
                    orders[y * SIDE + x] = desc.order;
                    expected[y * SIDE + x] = color;
                }
    }

    myr_error error;
    // These are in view, but in the air.
    myr_decal_desc extra = red_decal((dvec3){0, 1, 0}, 0.01);
    extra.order = 3;
    for (uint32_t i = COUNT; i < MYR_MAX_DECALS; i++)
        add(&set, extra);
    assert_fails(myr_scene_add_decal(set.scene, &extra, &error).id, MYR_ERROR_LIMIT, "65536");
    swatch_show(&set, "albedo");
    for (uint32_t i = 0; i < SIDE * SIDE; i++)
        assert_pixel(&set, i % SIDE, i / SIDE, expected[i] ? expected[i] : WHITE, 1);
    stage_close(&set);
}

static void the_scene_file_places_decals(void **state)
{
    myr_error error;
    myr_image picture = paint_image(SIDE, SIDE, gradient_texel);
    assert_ok(myr_image_write(&picture, scratch_path("sign.png"), &error));
    myr_image_free(&picture);
    scratch_text("wall.obj", "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n");
    stage set =
        stage_open(*state,
                   scratch_text("decals.json", "{\"version\": 1, \"models\": {\"wall\": \"wall.obj\"},"
                                               "\"instances\": [{\"model\": \"wall\"}], \"decals\": [{\"size\": 2,"
                                               "\"direction\": [0, 0, -3], \"color_texture\": \"sign.png\"}]}"),
                   SIDE, SIDE, 0);
    stage_look(&set, (dvec3){0, 0, 1}, (dvec3){0}, 90);
    swatch_show(&set, "albedo");
    assert_pixel(&set, 10, 50, gradient_texel(10, 50), 2);
    stage_close(&set);
    check_schema("decals", "decal", decal_kind);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_glowing_decal_adds_its_light_times_the_exposure),
        cmocka_unit_test(a_picture_lands_texel_for_pixel_far_from_the_origin),
        cmocka_unit_test(a_prism_tapers_and_fades_with_depth_and_angle),
        cmocka_unit_test(each_channel_has_its_own_opacity),
        cmocka_unit_test(levels_follow_the_surface_and_not_the_depth_buffer),
        cmocka_unit_test(handles_order_move_and_remove),
        cmocka_unit_test(thousands_agree_with_testing_every_box),
        cmocka_unit_test(the_scene_file_places_decals),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
