// libpng, which checks every checksum, must read what the strips make.
#include "base/maths.h"
#include "base/memory.h"
#include "image/png_writer.h"
#include "support/test.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

// `noise_mask` goes from flat, through compressible, to noise that must be stored.
static myr_image make_picture(uint32_t width, uint32_t height, bool opaque, uint32_t noise_mask, uint32_t *seed)
{
    size_t size = (size_t)width * height * 4;
    myr_image image = {width, height, malloc(size)};
    assert_non_null(image.pixels);
    for (size_t i = 0; i < size; i++)
        image.pixels[i] = opaque && i % 4 == 3 ? 255 : (uint8_t)(i / 4096 + (random_next(seed) >> 8 & noise_mask));
    return image;
}

static void assert_decodes_to(const uint8_t *file, size_t size, const myr_image *image)
{
    png_image png = {.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_memory(&png, file, size));
    png.format = PNG_FORMAT_RGBA;
    size_t pixel_bytes = (size_t)image->width * image->height * 4;
    uint8_t *read = malloc(pixel_bytes);
    assert_true(png_image_finish_read(&png, NULL, read, 0, NULL));
    assert_int_equal(png.warning_or_error, 0);
    assert_int_equal(memcmp(read, image->pixels, pixel_bytes), 0);
    free(read);
}

static void any_picture_survives_and_its_bytes_do_not_depend_on_threads(void **state)
{
    (void)state;
    myr_error error;
    static const uint32_t sizes[][2] = {{1, 1}, {701, 523}, {1, 300000}, {200000, 2}}, masks[] = {0, 3, 255};
    uint32_t seed = 5;
    for (size_t i = 0; i < COUNT_OF(sizes) * COUNT_OF(masks); i++) {
        const uint32_t *size = sizes[i / COUNT_OF(masks)];
        myr_image image = make_picture(size[0], size[1], i % 2, masks[i % COUNT_OF(masks)], &seed);
        uint8_t *alone, *shared;
        size_t alone_size, shared_size;
        assert_ok(png_encode(&image, 1, &alone, &alone_size, &error));
        assert_ok(png_encode(&image, 5, &shared, &shared_size, &error));
        assert_int_equal(alone_size, shared_size);
        assert_int_equal(memcmp(alone, shared, alone_size), 0);
        assert_decodes_to(alone, alone_size, &image);
        free(alone);
        free(shared);
        myr_image_free(&image);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_picture_survives_and_its_bytes_do_not_depend_on_threads)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
