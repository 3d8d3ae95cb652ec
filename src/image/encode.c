// PNG is written directly, with one cheap filter and libdeflate, because libpng would take longer than the rendering.
#include "image/encode.h"

#include "base/file.h"
#include "base/memory.h"

#include <libdeflate.h>
#include <string.h>
#include <turbojpeg.h>

enum { PNG_FILTER_UP = 2, PNG_RGB = 2, PNG_RGBA = 6, DEFLATE_LEVEL = 1, JPEG_QUALITY = 95 };

// What surrounds the compressed rows: the signature, four chunk frames, the header and the sRGB intent.
enum { PNG_OVERHEAD = 8 + 4 * 12 + 13 + 1 };

static size_t pixel_count(const myr_image *image)
{
    return (size_t)image->width * image->height;
}

static bool is_opaque(const myr_image *image)
{
    uint32_t common = UINT32_MAX;
    for (size_t i = 0, count = pixel_count(image); i < count; i++) {
        uint32_t pixel;
        memcpy(&pixel, image->pixels + i * 4, 4);
        common &= pixel;
    }
    return common >> 24 == 255;
}

// Subtracts four bytes at once and lets the next pixel overwrite an unwanted alpha, so `rows` needs one spare byte.
static void filter_rows(const myr_image *image, size_t channels, uint8_t *rows)
{
    const uint32_t high_bits = 0x80808080U;
    size_t stride = (size_t)image->width * 4;
    for (size_t y = 0; y < image->height; y++) {
        const uint8_t *row = image->pixels + y * stride;
        *rows++ = PNG_FILTER_UP;
        for (size_t x = 0; x < stride; x += 4, rows += channels) {
            uint32_t pixel, above = 0;
            memcpy(&pixel, row + x, 4);
            if (y > 0)
                memcpy(&above, row + x - stride, 4);
            uint32_t difference = ((pixel | high_bits) - (above & ~high_bits)) ^ ((pixel ^ ~above) & high_bits);
            memcpy(rows, &difference, 4);
        }
    }
}

static void put_big_endian(uint8_t *destination, uint32_t value)
{
    for (int i = 0; i < 4; i++)
        destination[i] = (uint8_t)(value >> (24 - 8 * i));
}

// Frames the `size` bytes that are already at chunk + 8, and returns where the next chunk starts.
static uint8_t *close_chunk(uint8_t *chunk, const char type[4], size_t size)
{
    put_big_endian(chunk, (uint32_t)size);
    memcpy(chunk + 4, type, 4);
    put_big_endian(chunk + 8 + size, libdeflate_crc32(0, chunk + 4, size + 4));
    return chunk + 12 + size;
}

// `file` is zeroed, which is the right value for every field that is not set here.
static uint8_t *put_png_header(uint8_t *file, const myr_image *image, size_t channels)
{
    static const uint8_t signature[8] = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1a, '\n'};
    memcpy(file, signature, sizeof signature);
    uint8_t *chunk = file + sizeof signature, *header = chunk + 8;
    put_big_endian(header, image->width);
    put_big_endian(header + 4, image->height);
    header[8] = 8;
    header[9] = channels == 3 ? PNG_RGB : PNG_RGBA;
    return close_chunk(close_chunk(chunk, "IHDR", 13), "sRGB", 1);
}

bool image_encode_png(const myr_image *image, uint8_t **data, size_t *size, myr_error *error)
{
    size_t channels = is_opaque(image) ? 3 : 4;
    size_t rows_size = pixel_count(image) * channels + image->height;
    size_t bound = libdeflate_zlib_compress_bound(NULL, rows_size);
    if (bound > INT32_MAX)
        return FAIL(error, MYR_ERROR_LIMIT, "%ux%u is too large for a PNG", image->width, image->height);
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(DEFLATE_LEVEL);
    if (!compressor)
        return FAIL(error, MYR_ERROR_MEMORY, "out of memory for the PNG encoder");
    uint8_t *rows;
    bool allocated = ALLOCATE(rows, rows_size + 1, error) && ALLOCATE(*data, bound + PNG_OVERHEAD, error);
    if (allocated) {
        filter_rows(image, channels, rows);
        uint8_t *chunk = put_png_header(*data, image, channels);
        chunk = close_chunk(chunk, "IDAT", libdeflate_zlib_compress(compressor, rows, rows_size, chunk + 8, bound));
        *size = close_chunk(chunk, "IEND", 0) - *data;
    }
    free(rows);
    libdeflate_free_compressor(compressor);
    return allocated;
}

static bool encode_opaque_jpeg(const myr_image *image, uint8_t **data, size_t *size, myr_error *error)
{
    *size = tj3JPEGBufSize((int)image->width, (int)image->height, TJSAMP_444);
    if (!ALLOCATE(*data, *size, error))
        return false;
    tjhandle encoder = tj3Init(TJINIT_COMPRESS);
    bool encoded =
        encoder && tj3Set(encoder, TJPARAM_QUALITY, JPEG_QUALITY) == 0 &&
        tj3Set(encoder, TJPARAM_SUBSAMP, TJSAMP_444) == 0 && tj3Set(encoder, TJPARAM_NOREALLOC, 1) == 0 &&
        tj3Compress8(encoder, image->pixels, (int)image->width, 0, (int)image->height, TJPF_RGBX, data, size) == 0;
    if (!encoded) {
        error_set(error, MYR_ERROR_LIMIT, "cannot encode: %s", tj3GetErrorStr(encoder));
        free(*data);
    }
    tj3Destroy(encoder);
    return encoded;
}

// JPEG has no alpha, so the picture is laid on white, as an image viewer would show it.
static bool encode_jpeg(const myr_image *image, uint8_t **data, size_t *size, myr_error *error)
{
    if (is_opaque(image))
        return encode_opaque_jpeg(image, data, size, error);
    myr_image flat = *image;
    if (!ALLOCATE(flat.pixels, pixel_count(image) * 4, error))
        return false;
    for (size_t i = 0; i < pixel_count(image) * 4; i++)
        flat.pixels[i] = (uint8_t)(255 - ((255 - image->pixels[i]) * image->pixels[i | 3] + 127) / 255);
    bool encoded = encode_opaque_jpeg(&flat, data, size, error);
    free(flat.pixels);
    return encoded;
}

bool myr_image_can_write(const char *path)
{
    return path_has_extension(path, ".png") || path_has_extension(path, ".jpg") || path_has_extension(path, ".jpeg");
}

bool myr_image_encode(const myr_image *image, const char *name, uint8_t **data, size_t *size, myr_error *error)
{
    if (!myr_image_can_write(name))
        return FAIL(error, MYR_ERROR_UNSUPPORTED, "%s: the name must end in .png, .jpg or .jpeg", name);
    if (!image->pixels || pixel_count(image) == 0)
        return FAIL(error, MYR_ERROR_ARGUMENT, "%s: the image is empty", name);
    return (path_has_extension(name, ".png") ? image_encode_png : encode_jpeg)(image, data, size, error) ||
           FAIL_IN(error, "%s", name);
}

bool myr_image_write(const myr_image *image, const char *path, myr_error *error)
{
    uint8_t *data;
    size_t size;
    if (!myr_image_encode(image, path, &data, &size, error))
        return false;
    bool written = myr_write_file(path, data, size, error);
    free(data);
    return written;
}
