// How packs store images.
#include "image/blocks.h"
#include "myriad/image.h"
#include "pack/pack.h"
#include "support/shapes.h"
#include "support/test.h"

enum { WIDTH = 202, HEIGHT = 99 };

static uint8_t channel_at(size_t pixel, size_t channel)
{
    size_t x = pixel % WIDTH, y = pixel / WIDTH;
    return (uint8_t)(size_t[]){x, 2 * y, 255 - x, x / 2 + y}[channel];
}

// Each of the materials has no texture yet. Image 0 is a gradient, and image 1 the first 8 by 8 of its pixels.
static model painted_square(uint32_t material_count)
{
    myr_error error;
    static uint8_t pixels[4 * WIDTH * HEIGHT];
    for (size_t i = 0; i < sizeof pixels; i++)
        pixels[i] = channel_at(i / 4, i % 4);
    mesh square = shape_square();
    square.material = material_count - 1;
    model source = shape_model(square);
    for (int i = 0; i < 2; i++) {
        model_image file = {0};
        assert_ok(myr_image_encode(&(myr_image){i ? 8 : WIDTH, i ? 8 : HEIGHT, pixels}, "texture.png", &file.data,
                                   &file.size, &error) &&
                  ARRAY_PUSH(source.images, file, &error));
    }
    return source;
}

static uint32_t image_of(const pack *source, uint32_t surface, int slot)
{
    return source->materials[surface].textures[slot].image_index;
}

// `channels` has a bit for each that must be within `tolerance` of the source.
static void check_image(const pack *source, uint32_t image, uint32_t format, uint32_t channels, int tolerance)
{
    myr_error error;
    static uint8_t decoded[4 * WIDTH * HEIGHT];
    pack_pixels pixels;
    assert_ok(pack_read_image(source, image, &pixels, &error));
    assert_int_equal(pixels.format, format);
    if (format != NO_INDEX) {
        assert_true(pixels.level_count == 8 && pixels.size == blocks_size(format, WIDTH, HEIGHT));
        blocks_decode_level(format, pixels.data, &(myr_image){WIDTH, HEIGHT, decoded});
    }
    for (size_t i = 0; i < (size_t)4 * pixels.width * pixels.height; i++)
        assert_true(!(channels >> i % 4 & 1) ||
                    abs((format == NO_INDEX ? pixels.data : decoded)[i] - channel_at(i / 4, i % 4)) <= tolerance);
    free(pixels.data);
}

static void each_use_gets_its_format(void **state)
{
    (void)state;
    myr_error error;
    model source = painted_square(3);
    material *materials = source.materials.items;
    materials[0].textures[TEXTURE_BASE_COLOR].image_index = materials[0].textures[TEXTURE_EMISSIVE].image_index = 0;
    materials[0].textures[TEXTURE_NORMAL].image_index = materials[0].textures[TEXTURE_OCCLUSION].image_index = 0;
    materials[1].textures[TEXTURE_METALLIC_ROUGHNESS].image_index = 0;
    materials[1].textures[TEXTURE_BASE_COLOR].image_index = 1;
    materials[2].textures[TEXTURE_BASE_COLOR] = (texture_slot){.sampler_index = SAMPLER_NEAREST};
    pack *opened;
    assert_ok(opened = pack_from_model(&source, "uses", NULL, &error));
    assert_true(opened->image_count == 5 && opened->source_image_count == 2);
    assert_int_equal(image_of(opened, 0, TEXTURE_OCCLUSION), image_of(opened, 1, TEXTURE_METALLIC_ROUGHNESS));
    check_image(opened, image_of(opened, 0, TEXTURE_EMISSIVE), BLOCKS_COLOR, 15, 6);
    check_image(opened, image_of(opened, 0, TEXTURE_OCCLUSION), BLOCKS_DATA, 7, 6);
    check_image(opened, image_of(opened, 0, TEXTURE_NORMAL), BLOCKS_NORMAL, 0, 0);
    check_image(opened, image_of(opened, 1, TEXTURE_BASE_COLOR), NO_INDEX, 15, 0);
    check_image(opened, image_of(opened, 2, TEXTURE_BASE_COLOR), NO_INDEX, 15, 0);
    pack_close(opened);
}

static void an_image_read_only_in_red_keeps_only_that(void **state)
{
    (void)state;
    myr_error error;
    model source = painted_square(1);
    source.materials.items->textures[TEXTURE_TRANSMISSION].image_index = 0;
    pack *opened;
    assert_ok(opened = pack_from_model(&source, "red", NULL, &error));
    assert_int_equal(opened->image_count, 1);
    check_image(opened, 0, BLOCKS_RED, 1, 1);
    pack_close(opened);
}

static void masks_get_a_copy_for_each_of_a_few_cutoffs(void **state)
{
    (void)state;
    myr_error error;
    model source = painted_square(100);
    for (uint32_t m = 0; m < 100; m++) {
        material *surface = &source.materials.items[m];
        surface->flags = MATERIAL_ALPHA_MASK;
        surface->alpha_cutoff = (float)((m >> 1) + 1) / 64;
        surface->textures[TEXTURE_BASE_COLOR].image_index = 0;
    }
    pack *opened;
    assert_ok(opened = pack_from_model(&source, "masks", NULL, &error));
    assert_true(opened->image_count == 8 && image_of(opened, 1, TEXTURE_BASE_COLOR) == 0 &&
                image_of(opened, 2, TEXTURE_BASE_COLOR) == 1);
    pack_close(opened);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_use_gets_its_format),
        cmocka_unit_test(an_image_read_only_in_red_keeps_only_that),
        cmocka_unit_test(masks_get_a_copy_for_each_of_a_few_cutoffs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
