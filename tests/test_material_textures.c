// How a material's textures are read, against the glTF specifications, and how they are filtered.
#include "myriad/light.h"
#include "support/device.h"
#include "support/swatch.h"
#include "support/test.h"

enum { SIDE = SWATCH_SIDE, MIDDLE = SIDE / 2 };

static const myr_model square = {1};

static void draw_with(stage *set, const myr_material_desc *desc, const char *view)
{
    set_material(set, square, desc);
    swatch_show(set, view);
}

static double wrapped(double place, myr_wrap wrap)
{
    return wrap == MYR_WRAP_CLAMP    ? CLAMP(place, 0, 0.999)
           : wrap == MYR_WRAP_MIRROR ? fabs(place - 2 * round(place / 2))
                                     : place - floor(place);
}

// The matrices are those of KHR_texture_transform. Each slot has its own coordinates.
static void coordinates_are_scaled_turned_offset_and_wrapped(void **state)
{
    stage set = swatch_open(*state, (dvec3){0}, NULL);
    myr_material_desc desc = myr_material_default_desc();
    myr_texture gradient = add_texture(&set, SIDE, gradient_texel);
    desc.textures[MYR_TEXTURE_COLOR].texture = gradient;
    desc.emissive[0] = desc.emissive[1] = 1;
    for (myr_wrap wrap = 0; wrap < 3; wrap++) {
        desc.textures[MYR_TEXTURE_EMISSIVE] =
            (myr_texture_map){gradient, 1, {0.9, 0.6}, 30, {0.4, -0.1}, wrap, wrap, true};
        draw_with(&set, &desc, "emission");
        for (uint32_t i = 0; i < SIDE * SIDE; i += 7) {
            uint32_t x = i % SIDE, y = i / SIDE;
            double u = 0.9 * (1 - (x + 0.5) / SIDE), v = 0.6 * (1 - (y + 0.5) / SIDE), cosine = sqrt(0.75);
            double across = wrapped(cosine * u + 0.5 * v + 0.4, wrap), down = wrapped(cosine * v - 0.5 * u - 0.1, wrap);
            if (MIN(across, down) > 0.1 && MAX(across, down) < 0.9995)
                assert_pixel(&set, x, y, gradient_texel((uint32_t)(across * SIDE), (uint32_t)(down * SIDE)), 6);
        }
    }
    swatch_show(&set, "albedo");
    assert_pixel(&set, 9, 40, gradient_texel(9, 40), 1);
    stage_close(&set);
}

static void colours_multiply_in_linear_light(void **state)
{
    stage set = swatch_open(*state, (dvec3){0}, (uint32_t[]){0xffffbc80, 0xffffbc80, 0xffffbc80, 0xffffbc80});
    myr_material_desc desc = myr_material_default_desc();
    desc.color[2] = 0.25;
    desc.metallic = 1;
    desc.textures[MYR_TEXTURE_COLOR].texture = add_plain_texture(&set, 0xffbcbcbc);
    desc.textures[MYR_TEXTURE_METALLIC_ROUGHNESS].texture = add_plain_texture(&set, 0xff33ccff);
    draw_with(&set, &desc, "albedo");
    for (int channel = 0; channel < 3; channel++)
        assert_double_equal(linear_at(&set.picture, 5, 5, channel), ((double[]){0.108, 0.253, 0.126})[channel], 0.003);
    swatch_show(&set, "roughness");
    assert_pixel(&set, 5, 5, 0xff666666, 1);
    swatch_show(&set, "metallic");
    assert_pixel(&set, 5, 5, 0xff333333, 2);
    stage_close(&set);
}

// Red points to where u rises and green to where v falls, however the picture or the instance is mirrored; a back is
// the exact opposite.
static void normal_maps_hold_on_mirrors_and_backs(void **state)
{
    for (int form = 0; form < 8; form++) {
        double u_sign = form & 1 ? -1 : 1, z_sign = form & 2 ? -1 : 1, side = form & 4 ? -1 : 1;
        stage set = stage_open(*state, NULL, SIDE, SIDE, 0);
        stage_place(&set, add_square(&set, NULL), (myr_transform){{{1}, {0, 1}, {0, 0, z_sign}}});
        look_down(&set, (dvec3){0}, 2);
        set.frame.camera.eye[1] *= side;
        myr_material_desc desc = myr_material_default_desc();
        desc.normal_scale = 0.5;
        desc.textures[MYR_TEXTURE_NORMAL].texture = add_plain_texture(&set, 0xffd3c2a0);
        desc.textures[MYR_TEXTURE_NORMAL].scale[0] = u_sign;
        draw_with(&set, &desc, "normal");
        dvec3 expected = {0.5 * u_sign * (0xa0 - 127.5), 0xd3 - 127.5, -0.5 * z_sign * (0xc2 - 127.5)};
        expected = dvec3_scale(dvec3_normalize(expected), side);
        assert_true(dvec3_length(dvec3_sub(normal_shown(&set, 20, 30), expected)) < 0.02);
        stage_close(&set);
    }
}

// A texture that is a fifth in the right channel must equal a factor of a fifth, and differ from none.
static void each_extension_reads_its_own_channel(void **state)
{
    myr_error error;
    stage set = swatch_open(*state, (dvec3){0}, NULL);
    stage_furnace(&set, 0.3);
    assert_ok(myr_scene_set_sun(set.scene, &(myr_sun){{0, 0.5, -1}, {1, 1, 1}, 0.3}, &error));
    stage_look(&set, (dvec3){0, 0.6, 1.2}, (dvec3){0}, 50);
    myr_material_desc full = myr_material_default_desc();
    full.color[0] = full.color[1] = 0.1;
    full.clearcoat = full.transmission = 0.5;
    full.clearcoat_roughness = full.sheen_roughness = full.thickness = full.sheen_color[1] = 0.8;
    full.attenuation_color[2] = 0.3;
    full.attenuation_distance = 1;
#define SCALES(member) offsetof(myr_material_desc, member)
    const struct {
        myr_texture_use use;
        uint32_t texel;
        size_t field;
    } cases[] = {{MYR_TEXTURE_SPECULAR, 0x33ffffff, SCALES(specular)},
                 {MYR_TEXTURE_SPECULAR_COLOR, 0x00ffff7c, SCALES(specular_color[0])},
                 {MYR_TEXTURE_CLEARCOAT, 0xffffff33, SCALES(clearcoat)},
                 {MYR_TEXTURE_CLEARCOAT_ROUGHNESS, 0xffff33ff, SCALES(clearcoat_roughness)},
                 {MYR_TEXTURE_SHEEN_COLOR, 0x00ff7cff, SCALES(sheen_color[1])},
                 {MYR_TEXTURE_SHEEN_ROUGHNESS, 0x33ffffff, SCALES(sheen_roughness)},
                 {MYR_TEXTURE_TRANSMISSION, 0xffffff33, SCALES(transmission)},
                 {MYR_TEXTURE_THICKNESS, 0xffff33ff, SCALES(thickness)},
                 {MYR_TEXTURE_CLEARCOAT_NORMAL, 0xfffd9980, SCALES(clearcoat_normal_scale)}};
    stage plain = stage_share(*state, &set, 0), factor = stage_share(*state, &set, 0);
    draw_with(&plain, &full, "final");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        myr_material_desc textured = full, scaled = full;
        textured.textures[cases[i].use].texture = add_plain_texture(&set, cases[i].texel);
        *(double *)((char *)&scaled + cases[i].field) *= 0.2;
        if (cases[i].use == MYR_TEXTURE_CLEARCOAT_NORMAL) // five times the slope
            scaled.textures[cases[i].use].texture = add_plain_texture(&set, 0xffd9da82);
        draw_with(&set, &textured, "final");
        draw_with(&factor, &scaled, "final");
        if (differing_pixels(&set.picture, &factor.picture, 1) ||
            differing_pixels(&set.picture, &plain.picture, 1) < 50)
            fail_msg("texture use %d", cases[i].use);
    }
    stage_close_renderer(&plain);
    stage_close_renderer(&factor);

    myr_material_desc glossy = myr_material_default_desc();
    glossy.specular_glossiness = true;
    glossy.textures[MYR_TEXTURE_SPECULAR_COLOR].texture = add_plain_texture(&set, 0x66ffffff);
    draw_with(&set, &glossy, "roughness");
    assert_pixel(&set, MIDDLE, MIDDLE, 0xffcccccc, 1);
    stage_close(&set);
}

static uint32_t ridges(uint32_t x, uint32_t y)
{
    (void)y;
    return x / 2 % 2 ? 0xfffc809a : 0xfffc8065;
}

static void bumps_too_small_to_see_become_roughness(void **state)
{
    stage set = swatch_open(*state, (dvec3){0}, NULL);
    myr_material_desc desc = myr_material_default_desc();
    desc.roughness = 0.2;
    desc.textures[MYR_TEXTURE_NORMAL].texture = add_texture(&set, SIDE, ridges);
    draw_with(&set, &desc, "roughness");
    assert_pixel(&set, 9, 9, 0xff333333, 1);
    desc.textures[MYR_TEXTURE_NORMAL].scale[0] = desc.textures[MYR_TEXTURE_NORMAL].scale[1] = 8;
    draw_with(&set, &desc, "roughness");
    // The square of GGX's width grows by the mean square of the slopes.
    double slope = (0x9a - 127.5) / (0xfc - 127.5);
    assert_double_equal(pixel_at(&set.picture, 9, 9)[0] / 255.0, pow(pow(0.2, 4) + slope * slope, 0.25), 0.015);
    swatch_show(&set, "normal");
    assert_pixel(&set, 9, 9, 0xff80ff80, 1);
    stage_close(&set);
}

// Small leaves in clumps.
static uint32_t leaves(uint32_t x, uint32_t y)
{
    uint32_t leaf = random_next(&(uint32_t){(y + x / 2) / 5 << 16 | x / 3});
    uint32_t clump = random_next(&(uint32_t){y / 40 << 16 | x / 40});
    return leaf % 1000 < clump % 500 ? 0xff20c040 : 0;
}

static void distant_foliage_keeps_its_coverage_and_holds_still(void **state)
{
    enum { TEXELS = 512, PIXELS = 128 };
    stage set = swatch_open(*state, (dvec3){0}, NULL);
    set.frame.width = set.frame.height = PIXELS;
    double covered = 0;
    for (uint32_t i = 0; i < TEXELS * TEXELS; i++)
        covered += leaves(i % TEXELS, i / TEXELS) ? 1.0 / (TEXELS * TEXELS) : 0;
    myr_material_desc desc = myr_material_default_desc();
    desc.alpha_mode = MYR_ALPHA_MASK;
    desc.textures[MYR_TEXTURE_COLOR].texture = add_texture(&set, TEXELS, leaves);
    stage moved = stage_share(*state, &set, 0);
    for (int power = 0; power < 7; power++) {
        double repeats = 0.31 * pow(2.3, power);
        desc.textures[MYR_TEXTURE_COLOR].scale[0] = desc.textures[MYR_TEXTURE_COLOR].scale[1] = repeats;
        desc.textures[MYR_TEXTURE_COLOR].offset[0] = 0;
        draw_with(&set, &desc, "albedo");
        if (repeats > 1)
            assert_double_equal((double)covered_pixels(&set.picture) / (PIXELS * PIXELS), covered, 0.025);
        for (uint32_t x = 0; x < PIXELS; x++)
            if (pixel_at(&set.picture, x, 40)[3])
                assert_pixel(&set, x, 40, 0xff20c040, 12);
        // Unfiltered, a shift of a quarter of a pixel would draw the smallest leaves anew at random.
        desc.textures[MYR_TEXTURE_COLOR].offset[0] = 0.25 * repeats / PIXELS;
        draw_with(&moved, &desc, "albedo");
        if (repeats < 10)
            assert_uint_in_range(differing_pixels(&set.picture, &moved.picture, 100), 1, PIXELS * PIXELS / 6);
    }
    stage_close_renderer(&moved);
    stage_close(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(coordinates_are_scaled_turned_offset_and_wrapped),
        cmocka_unit_test(colours_multiply_in_linear_light),
        cmocka_unit_test(normal_maps_hold_on_mirrors_and_backs),
        cmocka_unit_test(each_extension_reads_its_own_channel),
        cmocka_unit_test(bumps_too_small_to_see_become_roughness),
        cmocka_unit_test(distant_foliage_keeps_its_coverage_and_holds_still),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
