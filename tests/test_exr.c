// OpenEXR files, against ffmpeg's own codec.
#include "base/memory.h"
#include "image/exr.h"
#include "support/test.h"

#include <meshoptimizer.h>
#include <openexr.h>
#include <stdio.h>
#include <unistd.h>

enum { WIDTH = 37, HEIGHT = 41, PIXELS = WIDTH * HEIGHT };

// Half floats hold these exactly.
static float value_at(int pixel, int channel)
{
    return (float)(1 + (pixel * 7 + channel * 301) % 1000) * (pixel % 5 ? 0.0078125F : 32);
}

static void run_ffmpeg(const char *input, const char *output)
{
    char command[256];
    assert_int_equal(chdir(scratch_path(".")), 0);
    snprintf(command, sizeof command, "ffmpeg -v error -y %s %s", input, output);
    assert_int_equal(system(command), 0); // NOLINT(bugprone-command-processor)
}

static void assert_pixel(vec3 read, int pixel, bool grey)
{
    if (read.x != value_at(pixel, grey) || read.y != value_at(pixel, 1) || read.z != value_at(pixel, 2 - grey))
        fail_msg("pixel %d is %g, %g, %g", pixel, read.x, read.y, read.z);
}

static void files_of_another_writer_are_read(void **state)
{
    (void)state;
    static const char *const kinds[][2] = {{"gbrpf32le", "-compression none -format float"},
                                           {"gbrapf32le", "-compression zip16 -format half"},
                                           {"gbrpf32le", "-compression rle -format half"},
                                           {"grayf32le", "-compression zip1 -format float"}};
    static const int plane_channels[] = {1, 2, 0};
    static float planes[4][PIXELS];
    for (int i = 0; i < 4 * PIXELS; i++)
        planes[i / PIXELS][i % PIXELS] = i < 3 * PIXELS ? value_at(i % PIXELS, plane_channels[i / PIXELS]) : 1;
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        myr_error error;
        char input[100], output[100];
        hdr_image map;
        scratch_file("planes", planes, sizeof planes[0] * (kind == 3 ? 1 : kind == 1 ? 4 : 3));
        snprintf(input, sizeof input, "-f rawvideo -s %dx%d -pix_fmt %s -i planes", WIDTH, HEIGHT, kinds[kind][0]);
        snprintf(output, sizeof output, "%s theirs.EXR", kinds[kind][1]);
        run_ffmpeg(input, output);
        assert_ok(hdr_read("theirs.EXR", &map, &error));
        assert_true(map.width == WIDTH && map.height == HEIGHT);
        for (int pixel = 0; pixel < PIXELS; pixel++)
            assert_pixel(map.pixels[pixel], pixel, kind == 3);
        free(map.pixels);
    }
}

static const uint16_t *sample_halves(void)
{
    static uint16_t halves[PIXELS * 4];
    for (int i = 0; i < PIXELS * 4; i++)
        halves[i] = meshopt_quantizeHalf(value_at(i / 4, i % 4));
    return halves;
}

static void another_reader_gets_back_what_was_written(void **state)
{
    (void)state;
    static const int plane_channels[] = {1, 2, 0, 3};
    myr_error error;
    bytes planes;
    assert_ok(exr_write(scratch_path("ours.exr"), WIDTH, HEIGHT, sample_halves(), 0, &error));
    run_ffmpeg("-i ours.exr", "-f rawvideo back");
    assert_ok(file_map("back", &planes, &error));
    // Older versions widen half floats.
    bool wide = planes.size == sizeof(float) * PIXELS * 4;
    assert_true(wide || planes.size == sizeof(uint16_t) * PIXELS * 4);
    for (int i = 0; i < 4 * PIXELS; i++)
        assert_true(
            (wide ? ((const float *)planes.data)[i] : meshopt_dequantizeHalf(((const uint16_t *)planes.data)[i])) ==
            value_at(i % PIXELS, plane_channels[i / PIXELS]));
    file_unmap(&planes);
    assert_fails(exr_write(scratch_path("none/ours.exr"), WIDTH, HEIGHT, sample_halves(), 0, &error), MYR_ERROR_IO,
                 "none/ours.exr");
}

static void a_tall_picture_is_written_in_order(void **state)
{
    (void)state;
    enum { ROWS = 5000 };
    static uint16_t halves[ROWS * 4];
    myr_error error;
    hdr_image map;
    for (int i = 0; i < ROWS * 4; i++)
        halves[i] = meshopt_quantizeHalf(value_at(i / 4, i % 4));
    assert_ok(exr_write(scratch_path("tall.exr"), 1, ROWS, halves, 3, &error) &&
              hdr_read(scratch_path("tall.exr"), &map, &error));
    for (int row = 0; row < ROWS; row++)
        assert_pixel(map.pixels[row], row, false);
    free(map.pixels);
}

// A chunk of noise is stored plain, and a smooth one compressed.
static void chunks_come_back_whether_or_not_they_shrink(void **state)
{
    (void)state;
    enum { SIDE = 64, COUNT = SIDE * SIDE * 4 };
    static uint16_t halves[COUNT];
    for (int noisy = 0; noisy < 2; noisy++) {
        myr_error error;
        hdr_image map;
        bytes file;
        for (uint32_t i = 0, seed = 1; i < COUNT; i++)
            halves[i] = (uint16_t)(noisy ? random_next(&seed) >> 16 : 0x2000 + i);
        assert_ok(exr_write(scratch_path("chunks.exr"), SIDE, SIDE, halves, 0, &error) &&
                  hdr_read(scratch_path("chunks.exr"), &map, &error) &&
                  file_map(scratch_path("chunks.exr"), &file, &error));
        assert_true(noisy ? file.size > sizeof halves : file.size < sizeof halves / 4);
        for (size_t i = 0; i < COUNT; i += 4) {
            float red = meshopt_dequantizeHalf(halves[i]);
            assert_true(!isnormal(red) || map.pixels[i / 4].x == fmaxf(red, 0));
        }
        file_unmap(&file);
        free(map.pixels);
    }
}

enum { TILE = 16, SHIFT_X = 3, SHIFT_Y = -2 };

// ffmpeg writes no tiles, layers or windows.
static const char *write_tiled(exr_compression_t compression, int32_t display_width, const char *const names[3])
{
    const char *path = scratch_path("tiled.exr");
    const exr_attr_box2i_t display = {{.x = -10, .y = 5}, {.x = display_width - 11, .y = HEIGHT + 4}};
    const exr_attr_box2i_t data = {{.x = SHIFT_X - 10, .y = SHIFT_Y + 5},
                                   {.x = SHIFT_X + WIDTH - 11, .y = SHIFT_Y + HEIGHT + 4}};
    exr_context_t file;
    int part, failures = exr_start_write(&file, path, EXR_WRITE_FILE_DIRECTLY, NULL);
    failures += exr_add_part(file, NULL, EXR_STORAGE_TILED, &part);
    failures += exr_initialize_required_attr(file, 0, &display, &data, 1, &(exr_attr_v2f_t){.x = 0}, 1,
                                             EXR_LINEORDER_INCREASING_Y, compression);
    failures += exr_set_tile_descriptor(file, 0, TILE, TILE, EXR_TILE_ONE_LEVEL, EXR_TILE_ROUND_DOWN);
    for (int i = 0; i < 3; i++)
        failures += exr_add_channel(file, 0, names[i], EXR_PIXEL_HALF, EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1);
    failures += exr_write_header(file);
    for (int y = 0; y < HEIGHT; y += TILE)
        for (int x = 0; x < WIDTH; x += TILE) {
            exr_chunk_info_t chunk;
            exr_encode_pipeline_t encoder = EXR_ENCODE_PIPELINE_INITIALIZER;
            failures += exr_write_tile_chunk_info(file, 0, x / TILE, y / TILE, 0, 0, &chunk);
            assert_int_equal(failures + exr_encoding_initialize(file, 0, &chunk, &encoder), 0);
            for (int i = 0; i < 3; i++) {
                encoder.channels[i].encode_from_ptr = (const uint8_t *)&sample_halves()[(y * WIDTH + x) * 4 + 2 - i];
                encoder.channels[i].user_pixel_stride = 8;
                encoder.channels[i].user_line_stride = 8 * WIDTH;
            }
            failures += exr_encoding_choose_default_routines(file, 0, &encoder);
            failures += exr_encoding_run(file, 0, &encoder);
            exr_encoding_destroy(file, &encoder);
        }
    assert_int_equal(failures + exr_finish(&file), 0);
    return path;
}

static void tiles_and_layers_fall_in_the_display_window(void **state)
{
    (void)state;
    const exr_compression_t lossless[] = {EXR_COMPRESSION_PIZ, EXR_COMPRESSION_PXR24, EXR_COMPRESSION_ZIP};
    for (size_t i = 0; i < COUNT_OF(lossless); i++) {
        myr_error error;
        hdr_image map;
        assert_ok(hdr_read(write_tiled(lossless[i], WIDTH, (const char *[]){"sky.R", "sky.G", "sky.B"}), &map, &error));
        assert_true(map.width == WIDTH && map.height == HEIGHT);
        for (int pixel = 0; pixel < PIXELS; pixel++)
            if (pixel % WIDTH >= SHIFT_X && pixel / WIDTH < HEIGHT + SHIFT_Y)
                assert_pixel(map.pixels[pixel], pixel - SHIFT_X - SHIFT_Y * WIDTH, false);
            else
                assert_true(vec3_length(map.pixels[pixel]) == 0);
        free(map.pixels);
    }
}

static void values_that_are_not_light_are_mended(void **state)
{
    (void)state;
    myr_error error;
    hdr_image map;
    const uint16_t nan_negative_infinite[] = {0x7e00, 0xbc00, 0x7c00, 0};
    assert_ok(exr_write(scratch_path("odd.exr"), 1, 1, nan_negative_infinite, 1, &error) &&
              hdr_read(scratch_path("odd.exr"), &map, &error));
    assert_true(map.pixels->x == 0 && map.pixels->y == 0 && map.pixels->z == 65504);
    free(map.pixels);
}

static void bad_files_are_refused(void **state)
{
    (void)state;
    myr_error error;
    hdr_image map;
    bytes whole;
    const char *const colors[] = {"R", "G", "B"};
    assert_fails(hdr_read(write_tiled(EXR_COMPRESSION_ZIP, 99999, colors), &map, &error), MYR_ERROR_LIMIT, "99999");
    assert_fails(hdr_read(write_tiled(EXR_COMPRESSION_ZIP, WIDTH, (const char *[]){"U", "V", "Z"}), &map, &error),
                 MYR_ERROR_UNSUPPORTED, "channels");
    assert_ok(exr_write(scratch_path("whole.exr"), WIDTH, HEIGHT, sample_halves(), 0, &error) &&
              file_map(scratch_path("whole.exr"), &whole, &error));
    for (size_t size = whole.size - 1; size >= 41; size -= 37)
        assert_fails(hdr_read(scratch_file("cut.exr", whole.data, size), &map, &error), MYR_ERROR_FORMAT, "cut.exr");
    file_unmap(&whole);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_of_another_writer_are_read),
        cmocka_unit_test(another_reader_gets_back_what_was_written),
        cmocka_unit_test(a_tall_picture_is_written_in_order),
        cmocka_unit_test(chunks_come_back_whether_or_not_they_shrink),
        cmocka_unit_test(tiles_and_layers_fall_in_the_display_window),
        cmocka_unit_test(values_that_are_not_light_are_mended),
        cmocka_unit_test(bad_files_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
