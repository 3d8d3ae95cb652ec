// Environment maps, textures and colour tables.
#include "base/memory.h"
#include "image/decode.h"
#include "image/hdr.h"
#include "import/lut.h"
#include "targets.h"

// A few bytes of WebP can rightly hold the largest picture allowed, and decoding it is the library's work.
enum { MAX_DECODED_PIXELS = 1 << 18 };

bool fuzz_hdr(const char *path, bytes input, myr_error *error)
{
    (void)input;
    hdr_image image;
    if (!hdr_read(path, &image, error))
        return false;
    for (size_t i = 0; i < MIN((size_t)image.width * image.height, (size_t)MAX_DECODED_PIXELS); i++)
        REQUIRE(vec3_is_finite(image.pixels[i]) && image.pixels[i].x >= 0);
    free(image.pixels);
    return true;
}

bool fuzz_image(const char *path, bytes input, myr_error *error)
{
    (void)path;
    uint32_t width, height;
    myr_image image;
    if (!image_measure(input, &width, &height, error))
        return false;
    REQUIRE(width > 0 && height > 0);
    if ((uint64_t)width * height > MAX_DECODED_PIXELS)
        return true;
    if (!image_decode(input, &image, error))
        return false;
    REQUIRE(image.width == width && image.height == height);
    myr_image_free(&image);
    return true;
}

bool fuzz_cube(const char *path, bytes input, myr_error *error)
{
    (void)input;
    myr_lut *lut = myr_lut_read(path, error);
    if (!lut)
        return false;
    REQUIRE(lut->curves.size != 1 && lut->cube.size != 1 && lut_color_count(lut) > 0);
    for (size_t i = 0; i < lut_color_count(lut); i++)
        REQUIRE(vec3_is_finite(lut->colors[i]));
    myr_lut_destroy(lut);
    return true;
}
