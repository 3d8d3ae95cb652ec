// Tone curves, grading, dither and the overlay, and the files that they come from.
#include "scene/file/scene_file.h"
#include "support/device.h"
#include "support/glow.h"
#include "support/schema.h"
#include "support/test.h"

enum { PATCHES = 24, PATCH_WIDTH = 4 };

typedef struct chart {
    stage set;
    double colors[PATCHES][3];
} chart;

// A row of patches whose channels are spread over `stops` below `peak`.
static chart open_chart(myr_device *device, double peak, double stops)
{
    chart it = {glow_open(device, PATCHES * PATCH_WIDTH, 8)};
    uint32_t random = 11;
    for (int i = 0; i < PATCHES; i++) {
        for (int channel = 0; channel < 3; channel++)
            it.colors[i][channel] = peak * exp2(-stops * (i + 6 * random_unit(&random)) / (PATCHES + 6));
        stage_place(&it.set, glow_square(&it.set, dvec3_load(it.colors[i])),
                    glow_covering(&it.set, i * PATCH_WIDTH, -1, PATCH_WIDTH, 7.5, 5));
    }
    return it;
}

static double encoded(double linear)
{
    linear = CLAMP(linear, 0, 1);
    return linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055;
}

static void check_patch(const chart *it, int patch, int channel, double expected)
{
    assert_double_equal(pixel_at(&it->set.picture, patch * PATCH_WIDTH + 1, 2)[channel], 255 * CLAMP(expected, 0, 1),
                        1);
}

// With the symbols of the Khronos specification.
static double pbr_neutral(const double in[3], int channel)
{
    const double f90 = 0.04, ks = 0.8 - f90, kd = 0.15;
    double x = fmin(in[0], fmin(in[1], in[2])), f = x <= 2 * f90 ? x - x * x / (4 * f90) : f90;
    double p = fmax(in[0], fmax(in[1], in[2])) - f;
    if (p <= ks)
        return in[channel] - f;
    double pn = 1 - pow(1 - ks, 2) / (p + 1 - 2 * ks), g = 1 / (kd * (p - pn) + 1);
    return (in[channel] - f) * pn / p * g + pn * (1 - g);
}

static void tone_curves_match_their_formulas(void **state)
{
    chart it = open_chart(*state, 30, 13);
    for (int curve = 0; curve < 8; curve++) {
        it.set.frame.tonemap = (myr_tonemap)(curve % 4);
        it.set.frame.effects.chromatic_aberration = curve < 4 ? 0 : 1e-9; // which takes the other way to the display
        stage_draw(&it.set);
        for (int i = 0; i < 3 * PATCHES; i++) {
            double x = it.colors[i / 3][i % 3];
            const double expected[] = {[MYR_TONEMAP_NEUTRAL] = pbr_neutral(it.colors[i / 3], i % 3),
                                       [MYR_TONEMAP_ACES] = x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14),
                                       [MYR_TONEMAP_REINHARD] = x / (1 + x),
                                       [MYR_TONEMAP_NONE] = x};
            check_patch(&it, i / 3, i % 3, encoded(expected[curve % 4]));
        }
    }
    stage_close(&it.set);
}

static void draw_with_lut(stage *set, const char *path)
{
    myr_error error;
    myr_lut *lut = myr_lut_read(path, &error);
    assert_ok(lut);
    set->frame.effects.lut = lut;
    stage_draw(set);
    myr_lut_destroy(lut);
}

// Output channel c is input channel (c + turn) % 3.
static const char *write_strip(bool is_tall, int turn)
{
    myr_error error;
    uint8_t pixels[16 * 256 * 4];
    for (int i = 0; i < 16 * 256; i++) {
        const int tall[] = {i % 16, i / 16 % 16, i / 256}, wide[] = {i % 16, i / 256, i / 16 % 16};
        for (int channel = 0; channel < 4; channel++)
            pixels[4 * i + channel] =
                (uint8_t)(channel == 3 ? 255 : 17 * (is_tall ? tall : wide)[(channel + turn) % 3]);
    }
    const char *path = scratch_path("strip.png");
    assert_ok(myr_image_write(&(myr_image){is_tall ? 16 : 256, is_tall ? 256 : 16, pixels}, path, &error));
    return path;
}

#define CORNERS "0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 1\n0 1 1\n1 1 1\n"

static void an_identity_lut_changes_nothing(void **state)
{
    chart it = open_chart(*state, 3, 10);
    it.set.frame.tonemap = MYR_TONEMAP_NEUTRAL;
    it.set.frame.samples = 4;
    stage_draw(&it.set);
    myr_image plain = take_picture(&it.set);
    for (int kind = 0; kind < 3; kind++) {
        const char *saved = "\xef\xbb\xbf# Made by hand\r\nTITLE \"None\"\r\n\r\nlut_3d_size\t2 \r\n" CORNERS "\r\n";
        draw_with_lut(&it.set, kind == 2 ? scratch_text("same.CUBE", saved) : write_strip(kind, 0));
        assert_int_equal(differing_pixels(&plain, &it.set.picture, 0), 0);
    }
    myr_image_free(&plain);
    stage_close(&it.set);
}

static void luts_and_levels_act_on_encoded_values(void **state)
{
    chart it = open_chart(*state, 1, 7);
    for (int is_tall = 0; is_tall < 2; is_tall++) {
        draw_with_lut(&it.set, write_strip(is_tall, 1));
        for (int i = 0; i < 3 * PATCHES; i++)
            check_patch(&it, i / 3, i % 3, encoded(it.colors[i / 3][(i + 1) % 3]));
    }
    // The curves give 4 - 4x, or 2 from x = 0.5 up. Tetrahedra make the least channel out of the cube's last corner.
    it.set.frame.effects.brightness = -0.1;
    it.set.frame.effects.contrast = 0.25;
    draw_with_lut(&it.set, scratch_text("both.cube", "LUT_1D_SIZE 3\nLUT_1D_INPUT_RANGE -0.5 0.5\nLUT_3D_SIZE 2\n"
                                                     "LUT_3D_INPUT_RANGE 0 4\n9 9 9\n4 4 4\n2 2 2\n0 0 0\n0 1 0\n"
                                                     "0 0 0\n0 1 0\n0 0 1\n0 1 1\n0 0 1\n1 1 1\n"));
    for (int i = 0; i < PATCHES; i++) {
        double shaped[3];
        for (int channel = 0; channel < 3; channel++)
            shaped[channel] = 1 - CLAMP((encoded(it.colors[i][channel]) - 0.5) * 1.25 + 0.4, 0, 0.5);
        check_patch(&it, i, 0, fmin(shaped[0], fmin(shaped[1], shaped[2])));
        check_patch(&it, i, 1, shaped[0]);
        check_patch(&it, i, 2, shaped[2]);
    }
    stage_close(&it.set);
}

static void a_bad_lut_is_refused_by_line_and_cause(void **state)
{
    (void)state;
    myr_error error;
    const struct {
        const char *text, *message;
        myr_status status;
    } cases[] = {
        {"", "no colours", MYR_ERROR_FORMAT},
        {CORNERS, "line 1: LUT_1D_SIZE or", MYR_ERROR_FORMAT},
        {"LUT_3D_SIZE 257\n", "at most 256", MYR_ERROR_LIMIT},
        {"LUT_3D_SIZE 256\n" CORNERS, "too short", MYR_ERROR_FORMAT},
        {"LUT_1D_SIZE 9\n" CORNERS, "after 8 of 9", MYR_ERROR_FORMAT},
        {"LUT_1D_SIZE 7\n" CORNERS, "line 9: more than", MYR_ERROR_FORMAT},
        {"LUT_1D_SIZE 2\n0 0 0\n1 nan 1\n", "line 3", MYR_ERROR_FORMAT},
        {"LUT_1D_SIZE 2\n0 0 0 0\n1 1 1\n", "expected 3 numbers", MYR_ERROR_FORMAT},
        {"LUT_3D_SIZE 2\nDOMAIN_MAX 1 0 1\n" CORNERS, "domain", MYR_ERROR_FORMAT},
        {"LUT_2D_SIZE 2\n", "\"LUT_2D_SIZE\"", MYR_ERROR_UNSUPPORTED},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_fails(myr_lut_read(scratch_text("bad.cube", cases[i].text), &error), cases[i].status, cases[i].message);
        assert_non_null(strstr(error.message, "bad.cube: "));
    }
    assert_ok(myr_image_write(&(myr_image){3, 2, (uint8_t[24]){0}}, scratch_path("bad.png"), &error));
    assert_fails(myr_lut_read(scratch_path("bad.png"), &error), MYR_ERROR_FORMAT, "3x2");
}

static void dither_keeps_the_mean_and_the_overlay_blends_over_it(void **state)
{
    stage set = glow_open(*state, 64, 64);
    double grey = srgb_to_linear(100.3F / 255);
    glow_set_sky(&set, (dvec3){grey, grey, grey});
    uint8_t pixels[64 * 64 * 4] = {[4 * 70] = 200, 0, 0, 255, 0, 0, 200, 128};
    set.frame.effects.dither = true;
    set.frame.effects.overlay = &(myr_image){64, 64, pixels};
    stage_draw(&set);
    double sum = 0;
    for (uint32_t i = 128; i < 64 * 64; i++) {
        assert_uint_in_range(set.picture.pixels[4 * i + 1], 100, 101);
        sum += set.picture.pixels[4 * i + 1];
    }
    assert_double_equal(sum / (62 * 64), 100.3, 0.06);
    assert_memory_equal(pixel_at(&set.picture, 6, 1), ((uint8_t[]){200, 0, 0, 255}), 4);
    assert_uint_in_range(pixel_at(&set.picture, 7, 1)[2], 150, 151);
    pixels[4 * 70] = 90;
    stage_draw(&set);
    assert_int_equal(pixel_at(&set.picture, 6, 1)[0], 90);
    stage_close(&set);
}

static myr_scene *open_with_effects(const char *effects, myr_error *error)
{
    char text[512];
    scratch_text("one.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    snprintf(
        text, sizeof text,
        "{\"version\": 1, \"models\": {\"m\": \"one.obj\"}, \"instances\": [{\"model\": \"m\"}], \"effects\": {%s}}",
        effects);
    return myr_scene_open(scratch_text("effects.json", text), &(myr_load_desc){.no_cache = true}, error);
}

static void effects_come_from_the_scene_file_and_are_checked(void **state)
{
    myr_error error;
    check_schema("effects", "effects", effects_kind);
    write_strip(false, 0);
    myr_scene *scene =
        open_with_effects("\"tonemap\": \"aces\", \"quality\": \"low\", \"exposure\": 2, \"bloom\": 0.25,"
                          "\"lut\": \"strip.png\", \"overlay\": \"strip.png\", \"dither\": true",
                          &error);
    assert_ok(scene);
    myr_frame_desc frame = myr_frame_default_desc();
    myr_scene_apply_effects(scene, &frame);
    assert_true(frame.tonemap == MYR_TONEMAP_ACES && frame.quality == MYR_QUALITY_LOW && frame.exposure == 2);
    assert_true(frame.effects.bloom == 0.25 && frame.effects.bloom_spread == 0.6 && frame.effects.dither);
    assert_true(frame.effects.lut && frame.effects.overlay->width == 256);
    myr_scene_destroy(scene);
    assert_fails(open_with_effects("\"lut\": \"none.cube\"", &error), MYR_ERROR_IO, "effects: lut: ");
    assert_fails(open_with_effects("\"blom\": 1", &error), MYR_ERROR_FORMAT, "\"bloom\"?");

    stage set = glow_open(*state, 8, 8);
    set.frame.effects.vignette = NAN;
    assert_fails(myr_render(set.renderer, &set.frame, NULL, &error), MYR_ERROR_ARGUMENT, "vignette");
    set.frame.effects = (myr_effects_desc){.f_number = 2};
    assert_fails(myr_render(set.renderer, &set.frame, NULL, &error), MYR_ERROR_ARGUMENT, "unit_metres");
    stage_close(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tone_curves_match_their_formulas),
        cmocka_unit_test(an_identity_lut_changes_nothing),
        cmocka_unit_test(luts_and_levels_act_on_encoded_values),
        cmocka_unit_test(a_bad_lut_is_refused_by_line_and_cause),
        cmocka_unit_test(dither_keeps_the_mean_and_the_overlay_blends_over_it),
        cmocka_unit_test(effects_come_from_the_scene_file_and_are_checked),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
