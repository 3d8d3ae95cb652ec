// Layers, against the shares and places that their rules give.
#include "support/device.h"
#include "support/shapes.h"
#include "support/swatch.h"
#include "support/test.h"

enum { SIDE = SWATCH_SIDE, MIDDLE = SIDE / 2 };

static const myr_model square = {1};

// Black, with a red, a green and a blue layer that fade evenly.
static myr_material_desc layered(uint32_t count)
{
    myr_material_desc desc = myr_material_default_desc();
    desc.color[0] = desc.color[1] = desc.color[2] = 0;
    desc.layer_count = count;
    for (int i = 0; i < MYR_MAX_LAYERS; i++) {
        for (int channel = 0; channel < 3; channel++)
            desc.layers[i].paint.color[channel] = channel == i % 3;
        desc.layers[i].height_blend = 0;
    }
    return desc;
}

static void draw_with(stage *set, const myr_material_desc *desc)
{
    set_material(set, square, desc);
    swatch_show(set, "albedo");
}

static void assert_shares(const stage *set, uint32_t x, uint32_t y, dvec3 expected)
{
    double shares[3];
    dvec3_store(shares, expected);
    for (int channel = 0; channel < 3; channel++)
        assert_double_equal(linear_at(&set->picture, x, y, channel), shares[channel], 0.012);
}

static void masks_cover_in_order_or_by_weight(void **state)
{
    const dvec3 place = {5e6, 0, 7e6};
    stage set = swatch_open(*state, place, (uint32_t[]){0x00000000, 0xff000000, 0x00000000, 0xff000000});
    myr_material_desc desc = layered(2);
    desc.masks[0] = add_texture(&set, SIDE, gradient_texel);
    desc.layers[0].mask = MYR_MASK_FIRST_TEXTURE;
    desc.layers[1].mask = MYR_MASK_FIRST_TEXTURE + 1;
    draw_with(&set, &desc);
    double red = 40 / 255.0, green = 160 / 255.0;
    assert_shares(&set, 10, 40, (dvec3){red * (1 - green), green, 0});
    desc.layers_by_weight = true;
    draw_with(&set, &desc);
    assert_shares(&set, 10, 40, (dvec3){red, green, 0});
    assert_shares(&set, 60, 60, (dvec3){0.5, 0.5, 0});

    // The area is the square turned half round.
    memcpy(desc.mask_area, (double[]){place.x + 1, place.z + 1, place.x - 1, place.z - 1}, sizeof desc.mask_area);
    draw_with(&set, &desc);
    assert_shares(&set, SIDE - 11, SIDE - 41, (dvec3){red, green, 0});

    desc = layered(MYR_MAX_LAYERS);
    desc.masks[1] = add_plain_texture(&set, 0x00330000);
    desc.layers[6].mask = MYR_MASK_SECOND_TEXTURE + 2;
    desc.layers[7].mask = MYR_MASK_VERTEX_COLOR + 3;
    desc.layers[7].opacity = 0.5;
    draw_with(&set, &desc);
    double top = 0.5 * 47.5 / SIDE;
    assert_shares(&set, 47, 5, (dvec3){0.2 * (1 - top), top, 0.8 * (1 - top)});
    desc.layer_count = 0;
    draw_with(&set, &desc);
    assert_shares(&set, 47, 5, (dvec3){0});
    stage_close(&set);
}

static stage open_ball(myr_device *device, dvec3 place)
{
    stage set = stage_open(device, NULL, SIDE, SIDE, 0);
    mesh ball = shape_sphere(24, 0);
    stage_place(&set, stage_add_mesh(&set, &ball, false), moved_and_scaled(place, 1));
    mesh_free(&ball);
    look_down(&set, place, 2);
    set.frame.lod_error = 0;
    return set;
}

static void slope_and_altitude_draw_their_bands(void **state)
{
    stage set = open_ball(*state, (dvec3){0, 3000, 0});
    myr_material_desc desc = layered(2);
    desc.layers[0].slope[1] = 45;
    desc.layers[0].slope_fade = 30;
    desc.layers[1].altitude[0] = 3000.95;
    desc.layers[1].altitude_fade = 0.2;
    draw_with(&set, &desc);
    for (uint32_t x = 2; x < SIDE - 2; x++) {
        double height = sqrt(1 - pow((x + 0.5) / MIDDLE - 1, 2) - pow(0.5 / MIDDLE, 2));
        double red = CLAMP((60 - acos(height) / RADIANS_PER_DEGREE) / 30, 0, 1),
               green = CLAMP((height - 0.85) / 0.2, 0, 1);
        assert_shares(&set, x, MIDDLE, (dvec3){red * (1 - green), green, 0});
    }
    stage_close(&set);
}

static double mean_red(const stage *set)
{
    double sum = 0;
    for (uint32_t i = 0; i < SIDE * SIDE; i++)
        sum += linear_at(&set->picture, i % SIDE, i / SIDE, 0);
    return sum / (SIDE * SIDE);
}

static void patches_keep_their_share_and_the_higher_side_shows(void **state)
{
    stage set = swatch_open(*state, (dvec3){0}, NULL);
    myr_material_desc desc = layered(1);
    desc.layers[0].patch_size = 0.0713;
    for (int tenths = 0; tenths <= 10; tenths += 2) {
        desc.layers[0].patch_share = tenths / 10.0;
        draw_with(&set, &desc);
        assert_double_equal(mean_red(&set), tenths / 10.0, (tenths % 10 ? 0.1 : 0));
    }

    desc = layered(2);
    desc.masks[0] = add_plain_texture(&set, 0x80);
    desc.layers[0].height_texture = add_texture(&set, SIDE, gradient_texel);
    desc.layers[0].projection = MYR_PROJECT_UV;
    desc.layers[0].hide_tiling = false;
    desc.layers[1].mask = MYR_MASK_FIRST_TEXTURE;
    desc.layers[1].height_blend = 1;
    desc.layers[1].size = 8;
    draw_with(&set, &desc);
    assert_shares(&set, MIDDLE - 5, 9, (dvec3){0, 1, 0});
    assert_shares(&set, MIDDLE + 5, 9, (dvec3){1, 0, 0});
    // Heights too fine to see leave an even mix.
    desc.layers[1].size = 1e-3;
    draw_with(&set, &desc);
    assert_shares(&set, MIDDLE + 5, 9, (dvec3){0.5, 0.5, 0});
    stage_close(&set);
}

static myr_material_desc projected(stage *set, double size)
{
    myr_material_desc desc = myr_material_default_desc();
    desc.layer_count = 1;
    desc.layers[0].paint.color_texture = add_texture(set, SIDE, gradient_texel);
    desc.layers[0].size = size;
    desc.layers[0].hide_tiling = false;
    return desc;
}

// The scene's origin and the eye are both far from zero, and from each other.
static void a_projection_stays_exact_at_survey_coordinates(void **state)
{
    const dvec3 place = {6543210.123, 1234.5, -4321098.765};
    const double size = 0.037;
    stage set = swatch_open(*state, place, NULL);
    stage_place(&set, square, moved_and_scaled((dvec3){place.x - 9e4, 0, place.z + 7e4}, 1));
    myr_material_desc desc = projected(&set, size);
    look_down(&set, place, size);
    draw_with(&set, &desc);
    for (uint32_t i = 0; i < SIDE; i++) {
        double u = place.x / size + (i + 0.5) / SIDE - 0.5, v = place.z / size + (i + 0.5) / SIDE - 0.5;
        u -= floor(u), v -= floor(v);
        if (MIN(u, v) > 0.05 && MAX(u, v) < 0.95)
            assert_pixel(&set, i, i, (uint32_t)(u * 256 - 1.5) | (uint32_t)(v * 256 - 1.5) << 8 | 0xffU << 24, 2);
    }
    stage_close(&set);
}

static void each_side_gets_an_upright_picture_and_its_normals(void **state)
{
    const dvec3 sides[] = {{1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}, {0, 1, 0}};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        const dvec3 place = {1, 1, 1}, up = sides[i].y > 0 ? (dvec3){0, 0, -1} : (dvec3){0, 1, 0};
        stage set = open_ball(*state, place);
        dvec3_store(set.frame.camera.eye, dvec3_add(place, dvec3_scale(sides[i], 3)));
        dvec3_store(set.frame.camera.up, up);
        myr_material_desc desc = projected(&set, 2);
        desc.layers[0].paint.normal_texture = add_plain_texture(&set, 0xffd3c2a0);
        draw_with(&set, &desc);
        assert_pixel(&set, 24, 41, gradient_texel(24, 41), 2);
        swatch_show(&set, "normal");
        dvec3 expected = dvec3_add(dvec3_scale(sides[i], 0xd3 - 127.5), dvec3_scale(up, 0xc2 - 127.5));
        expected = dvec3_normalize(dvec3_add(expected, dvec3_scale(dvec3_cross(up, sides[i]), 0xa0 - 127.5)));
        assert_true(dvec3_length(dvec3_sub(normal_shown(&set, MIDDLE, MIDDLE), expected)) < 0.04);
        stage_close(&set);
    }
}

static void hidden_tiling_does_not_repeat(void **state)
{
    stage set = swatch_open(*state, (dvec3){0}, NULL);
    myr_material_desc desc = projected(&set, 0.25);
    double means[2];
    for (int hidden = 0; hidden < 2; hidden++) {
        desc.layers[0].hide_tiling = hidden;
        draw_with(&set, &desc);
        means[hidden] = mean_red(&set);
        int repeats = 0;
        for (uint32_t i = 0; i < SIDE * (SIDE - 16); i++)
            repeats += abs(set.picture.pixels[i * 4] - set.picture.pixels[(i + SIDE * 16) * 4]) < 2;
        assert_uint_in_range(repeats, hidden ? 0 : SIDE * (SIDE - 16), hidden ? SIDE * SIDE / 4 : SIDE * SIDE);
    }
    assert_double_equal(means[0], means[1], 0.03);
    stage_close(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(masks_cover_in_order_or_by_weight),
        cmocka_unit_test(slope_and_altitude_draw_their_bands),
        cmocka_unit_test(patches_keep_their_share_and_the_higher_side_shows),
        cmocka_unit_test(a_projection_stays_exact_at_survey_coordinates),
        cmocka_unit_test(each_side_gets_an_upright_picture_and_its_normals),
        cmocka_unit_test(hidden_tiling_does_not_repeat),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
