// Block compression and mipmaps, against the source pictures and the Vulkan driver's decoder.
#include "gpu/backend.h"
#include "image/mipmaps.h"
#include "support/device.h"
#include "support/gltf_writer.h"
#include "support/swatch.h"
#include "support/test.h"

static uint32_t scramble(uint32_t x, uint32_t y)
{
    return random_next(&(uint32_t){y << 16 | x});
}

// Smooth, grainy, edged, plain and translucent parts, which call for every mode.
static uint32_t mixed_texel(uint32_t x, uint32_t y)
{
    uint32_t patch = scramble((x + y / 3) / 23, (y + x / 5) / 19), grain = scramble(x, y), color = 0;
    for (uint32_t channel = 0; channel < 4; channel++) {
        double wave = sin(x * (0.03 + 0.02 * channel) + y * (0.09 - 0.02 * channel)) * 30 + (grain & 15);
        wave += patch % 5 == channel ? grain >> 8 & 63 : 0;
        double value = (patch >> 8 * channel & 127) + 32 + (patch % 7 ? wave : 0);
        color |= (uint32_t)(channel == 3 && y < 150 ? 255 : value) << 8 * channel;
    }
    return color;
}

static myr_image round_trip(const myr_image *source, block_desc desc, uint32_t *modes)
{
    myr_error error;
    uint8_t *blocks;
    myr_image decoded = *source;
    assert_ok(ALLOCATE(blocks, blocks_size(desc.format, source->width, source->height), &error) &&
              ALLOCATE(decoded.pixels, (size_t)source->width * source->height * 4, &error) &&
              blocks_encode(source, &desc, blocks, &error));
    const uint8_t *end = blocks_decode_level(desc.format, blocks, &decoded);
    for (const uint8_t *block = blocks; modes && block < end; block += 16)
        *modes |= 1U << __builtin_ctz(*block | 256);
    free(blocks);
    return decoded;
}

static double decibels(const myr_image *source, block_desc desc, int channels)
{
    myr_image decoded = round_trip(source, desc, NULL);
    size_t count = (size_t)source->width * source->height;
    double squares = 1e-9;
    for (size_t i = 0; i < count * 4; i++)
        squares += (int)(i % 4) < channels ? pow(source->pixels[i] - decoded.pixels[i], 2) : 0;
    myr_image_free(&decoded);
    return 10 * log10(255.0 * 255 * (double)count * channels / squares);
}

static void pictures_of_any_size_come_back_close(void **state)
{
    (void)state;
    const uint32_t sizes[][2] = {{1, 1}, {1, 37}, {5, 3}, {67, 2}, {253, 259}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        myr_image source = paint_image(sizes[i][0], sizes[i][1], mixed_texel);
        assert_true(decibels(&source, (block_desc){BLOCKS_COLOR}, 4) > 37);
        assert_true(decibels(&source, (block_desc){BLOCKS_DATA, .unused_channels = 12}, 2) > 39);
        assert_true(decibels(&source, (block_desc){BLOCKS_RED}, 1) > 40);
        myr_image_free(&source);
    }
}

static void the_sample_textures_keep_40_decibels(void **state)
{
    (void)state;
    const char *names[] = {"gltf/ToyCar/glTF/Fabric_baseColor.png", "gltf/SheenChair/glTF/chair_label.png",
                           "gltf/SheenChair/glTF/chair_fabric_normal.png"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        myr_error error;
        myr_image source;
        assert_ok(myr_image_read(test_data_path(names[i]), &source, &error));
        assert_true(decibels(&source, (block_desc){i == 2 ? BLOCKS_NORMAL : BLOCKS_COLOR}, i == 2 ? 2 : 3) > 40);
        myr_image_free(&source);
    }
}

static uint32_t plain_blocks(uint32_t x, uint32_t y)
{
    return x / 4 * 0x01000001U | (scramble(x / 4, y / 4) & 0xffff00);
}

static void plain_blocks_and_opacity_are_exact(void **state)
{
    (void)state;
    myr_image source = paint_image(1024, 8, plain_blocks);
    assert_true(decibels(&source, (block_desc){BLOCKS_COLOR}, 4) > 100);
    myr_image_free(&source);

    uint32_t modes = 0;
    source = paint_image(256, 256, mixed_texel);
    myr_image decoded = round_trip(&source, (block_desc){BLOCKS_COLOR, .threads = 1}, &modes);
    assert_int_equal(modes, 1 << 1 | 1 << 4 | 1 << 5 | 1 << 6);
    for (uint32_t i = 0; i < 256 * 148; i++)
        assert_int_equal(decoded.pixels[i * 4 + 3], 255);
    myr_image again = round_trip(&source, (block_desc){BLOCKS_COLOR, .threads = 3}, NULL);
    assert_int_equal(differing_pixels(&decoded, &again, 0), 0);
    myr_image_free(&again);
    myr_image_free(&decoded);
    myr_image_free(&source);
}

static uint32_t smallest_level(uint32_t width, uint32_t height, const uint32_t *pixels, block_desc desc)
{
    myr_error error;
    mipmaps chain;
    uint32_t last;
    assert_ok(mipmaps_make(&(myr_image){width, height, (uint8_t *)pixels}, &desc, &chain, &error));
    memcpy(&last, chain.levels[chain.count - 1].pixels, sizeof last);
    mipmaps_free(&chain);
    return last;
}

static void levels_average_light_by_area_and_opacity(void **state)
{
    (void)state;
    const uint32_t pair[] = {0xff0000ff, 0x00ff0000}, odd[] = {0, 0, 0, 0, 250};
    assert_int_equal(smallest_level(2, 1, pair, (block_desc){BLOCKS_COLOR}), 0x80bc00bc);
    assert_int_equal(smallest_level(1, 2, pair, (block_desc){BLOCKS_COLOR, true}), 0x800000ff);
    assert_int_equal(smallest_level(2, 1, pair, (block_desc){BLOCKS_DATA}), 0x80800080);
    assert_int_equal(smallest_level(5, 1, odd, (block_desc){BLOCKS_DATA}), 50);
    // Normals of (0.6, 0, 0.8) and (-0.6, 0, 0.8) have a mean of length 0.8.
    const uint32_t ridge[] = {0xffe580cc, 0xffe58033};
    assert_int_equal(smallest_level(2, 1, ridge, (block_desc){BLOCKS_NORMAL}) >> 16,
                     (uint32_t)(255 * sqrt(0.2) + 0.5) << 8 | 255);
}

// The share of the source's pixel `from` in the halved row or column's pixel `to`.
static double overlap(uint32_t from, uint32_t to, uint32_t source_size, uint32_t size)
{
    double span = (double)source_size / size;
    return fmax(fmin(from + 1, (to + 1) * span) - fmax(from, to * span), 0) / span;
}

static void assert_is_area_mean(const myr_image *half, const myr_image *source, uint32_t x, uint32_t y)
{
    for (int channel = 0; channel < 4; channel++) {
        double mean = 0;
        for (uint32_t row = 0; row < source->height; row++)
            for (uint32_t column = 0; column < source->width; column++)
                mean += pixel_at(source, column, row)[channel] * overlap(column, x, source->width, half->width) *
                        overlap(row, y, source->height, half->height);
        assert_double_equal(pixel_at(half, x, y)[channel], mean, 0.501);
    }
}

// Rows are halved several pixels at a time, so each width ends differently.
static void every_width_halves_by_area(void **state)
{
    (void)state;
    for (uint32_t width = 1; width < 40; width++) {
        myr_error error;
        mipmaps chain;
        myr_image source = paint_image(width, 2 + width % 3, scramble);
        assert_ok(mipmaps_make_borrowing(&source, &(block_desc){BLOCKS_DATA}, &chain, &error));
        for (uint32_t y = 0; y < chain.levels[1].height; y++)
            for (uint32_t x = 0; x < chain.levels[1].width; x++)
                assert_is_area_mean(&chain.levels[1], &source, x, y);
        mipmaps_free(&chain);
        myr_image_free(&source);
    }
}

static const char *write_textured_square(void)
{
    myr_error error;
    myr_image picture = paint_image(253, 259, mixed_texel);
    assert_ok(myr_image_write(&picture, scratch_path("mixed.png"), &error));
    for (size_t i = 0; i < (size_t)picture.width * picture.height; i++)
        picture.pixels[i * 4 + 2] = 255;
    assert_ok(myr_image_write(&picture, scratch_path("bumps.png"), &error));
    myr_image_free(&picture);
    gltf_writer writer = {0};
    WRITER_FLOATS(&writer, 3, -1, 0, -1, -1, 0, 1, 1, 0, -1, 1, 0, 1);
    WRITER_FLOATS(&writer, 2, 0, 0, 0, 1, 1, 0, 1, 1);
    writer_set(&writer, "'meshes': [{'primitives': [{'attributes': {'POSITION': 0, 'TEXCOORD_0': 1}, 'mode': 5,"
                        "'material': 0}]}], 'nodes': [{'mesh': 0}], 'scenes': [{'nodes': [0]}],"
                        "'images': [{'uri': 'mixed.png'}, {'uri': 'bumps.png'}],"
                        "'textures': [{'source': 0}, {'source': 1}], 'materials': [{"
                        "'pbrMetallicRoughness': {'baseColorTexture': {'index': 0}, 'roughnessFactor': 0.3,"
                        "'metallicRoughnessTexture': {'index': 0}}, 'normalTexture': {'index': 1}}]");
    return writer_save(&writer);
}

// A renderer decodes blocks on upload for the CPU driver, and leaves them to any other.
static void the_driver_decodes_every_level_as_the_host_does(void **state)
{
    myr_device *device = *state;
    const bool is_cpu = device->info.is_cpu;
    stage sets[2] = {stage_open(device, write_textured_square(), 256, 256, 0)};
    sets[1] = stage_share(device, &sets[0], 0);
    const char *views[] = {"albedo", "normal", "roughness"};
    uint64_t memory[2] = {0};
    for (int height = 2; height < 500; height *= 6)
        for (size_t view = 0; view < COUNT_OF(views); view++) {
            for (int on_host = 0; on_host < 2; on_host++) {
                uint64_t before = gpu_memory_in_use(device);
                device->info.is_cpu = on_host;
                look_down(&sets[on_host], (dvec3){0}, height * 0.97);
                swatch_show(&sets[on_host], views[view]);
                device->info.is_cpu = is_cpu;
                memory[on_host] += gpu_memory_in_use(device) - before;
            }
            assert_true(covered_pixels(&sets[0].picture) > 0);
            assert_int_equal(differing_pixels(&sets[0].picture, &sets[1].picture, view ? 3 : 1), 0);
        }
    assert_true(memory[0] + 700000 < memory[1]);
    stage_close_renderer(&sets[1]);
    stage_close(&sets[0]);
}

static void a_packed_texture_can_be_given_another_use(void **state)
{
    myr_error error;
    stage set = stage_open(*state, write_textured_square(), 253, 259, 0);
    look_down(&set, (dvec3){0}, 2);
    myr_material_desc desc;
    assert_ok(myr_model_get_material(set.scene, (myr_model){1}, 0, &desc, &error));
    desc.textures[MYR_TEXTURE_METALLIC_ROUGHNESS] = desc.textures[MYR_TEXTURE_COLOR];
    set_material(&set, (myr_model){1}, &desc);
    swatch_show(&set, "metallic");
    for (uint32_t y = 0; y < 259; y += 37)
        assert_double_equal(pixel_at(&set.picture, 126, y)[0], (mixed_texel(126, y) >> 16 & 255), 14);
    stage_close(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pictures_of_any_size_come_back_close),
        cmocka_unit_test(the_sample_textures_keep_40_decibels),
        cmocka_unit_test(plain_blocks_and_opacity_are_exact),
        cmocka_unit_test(levels_average_light_by_area_and_opacity),
        cmocka_unit_test(every_width_halves_by_area),
        cmocka_unit_test(the_driver_decodes_every_level_as_the_host_does),
        cmocka_unit_test(a_packed_texture_can_be_given_another_use),
    };
    return cmocka_run_group_tests(tests, device_setup, device_teardown);
}
