#include "image/decode.h"

#include "base/input.h"
#include "base/memory.h"
#include "image/pixels.h"
#include "myriad/material.h"

#include <libdeflate.h>
#include <png.h>
#include <string.h>
#include <turbojpeg.h>
#include <webp/decode.h>

// Each scan of a progressive JPEG goes over the whole picture. Real ones have about ten.
enum { MAX_JPEG_SCANS = 100, PNG_SIGNATURE_BYTES = 8, PNG_FRAME_BYTES = 12 };

// A check does the least work that finds damage, and its pixels are of no use.
typedef enum decode_goal { GOAL_SIZE, GOAL_CHECK, GOAL_PIXELS } decode_goal;

// Each decoder fills in the size, and the pixels if its goal needs them. The caller frees them on failure.
static bool set_size(myr_image *image, uint32_t width, uint32_t height, myr_error *error)
{
    if (width > MYR_MAX_TEXTURE_SIDE || height > MYR_MAX_TEXTURE_SIDE)
        return FAIL(error, MYR_ERROR_LIMIT, "the image is %ux%u, past the limit of %d pixels a side", width, height,
                    MYR_MAX_TEXTURE_SIDE);
    image->width = width;
    image->height = height;
    return true;
}

static bool allocate_pixels(myr_image *image, myr_error *error)
{
    return ALLOCATE_BIG(image->pixels, pixel_count(image) * 4, error);
}

// For a format that cannot put more than `most_pixels` in a byte.
static bool check_length(const myr_image *image, size_t size, size_t most_pixels, myr_error *error)
{
    return pixel_count(image) / most_pixels <= size ||
           FAIL(error, MYR_ERROR_FORMAT, "truncated: too short for %ux%u pixels", image->width, image->height);
}

static void on_png_error(png_structp png, const char *message)
{
    error_set(png_get_error_ptr(png), MYR_ERROR_FORMAT, "damaged PNG: %s", message);
    png_longjmp(png, 1);
}

static void on_png_warning(png_structp png, const char *message)
{
    (void)png, (void)message;
}

static void on_png_read(png_structp png, uint8_t *destination, size_t size)
{
    bytes *rest = png_get_io_ptr(png);
    if (size > rest->size)
        png_error(png, "it is truncated");
    memcpy(destination, rest->data, size);
    *rest = (bytes){rest->data + size, rest->size - size};
}

static void read_png_pixels(png_structp png, png_infop info, const myr_image *image)
{
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xffff, PNG_FILLER_AFTER);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < image->height; y++)
            png_read_row(png, image->pixels + y * image->width * 4, NULL);
}

static bool read_png(png_structp png, png_infop info, size_t size, decode_goal goal, myr_image *image, myr_error *error)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    // Skips colour profiles and text, which cost time and change nothing.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    size_t bits = (size_t)png_get_bit_depth(png, info) * png_get_channels(png, info);
    if (!set_size(image, png_get_image_width(png, info), png_get_image_height(png, info), error) ||
        !check_length(image, size, 8 * MAX_DEFLATE_RATIO / bits, error) ||
        (goal == GOAL_PIXELS && !allocate_pixels(image, error)))
        return false;
    if (goal == GOAL_PIXELS)
        read_png_pixels(png, info, image);
    return true;
}

// Checksums find damage in a hundredth of the time that decoding takes.
static bool png_chunks_are_whole(bytes encoded)
{
    for (size_t at = PNG_SIGNATURE_BYTES; encoded.size - at >= PNG_FRAME_BYTES;) {
        const uint8_t *chunk = encoded.data + at;
        size_t size = png_get_uint_32(chunk);
        if (size > encoded.size - at - PNG_FRAME_BYTES ||
            libdeflate_crc32(0, chunk + 4, size + 4) != png_get_uint_32(chunk + 8 + size))
            return false;
        if (memcmp(chunk + 4, "IEND", 4) == 0)
            return true;
        at += size + PNG_FRAME_BYTES;
    }
    return false;
}

static bool decode_png(bytes encoded, decode_goal goal, myr_image *image, myr_error *error)
{
    // One that fails them may still have all of its pixels.
    if (goal == GOAL_CHECK)
        goal = encoded.size > PNG_SIGNATURE_BYTES && png_chunks_are_whole(encoded) ? GOAL_SIZE : GOAL_PIXELS;
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, error, on_png_error, on_png_warning);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &encoded, on_png_read);
    bool decoded = info ? read_png(png, info, encoded.size, goal, image, error)
                        : FAIL(error, MYR_ERROR_MEMORY, "out of memory for the PNG decoder");
    png_destroy_read_struct(&png, &info, NULL);
    return decoded;
}

static bool fail_jpeg(tjhandle decoder, myr_error *error)
{
    return FAIL(error, MYR_ERROR_FORMAT, "damaged JPEG: %s", tj3GetErrorStr(decoder));
}

// Cameras write harmless quirks that draw warnings; only those about missing data spoil the picture.
static bool jpeg_survived(tjhandle decoder, int result)
{
    return result == 0 ||
           (tj3GetErrorCode(decoder) == TJERR_WARNING && !strcasestr(tj3GetErrorStr(decoder), "premature"));
}

// JPEG stores ink amounts inverted.
static void cmyk_to_rgba(const myr_image *image)
{
    for (size_t i = 0; i < pixel_count(image); i++) {
        uint8_t *pixel = image->pixels + i * 4;
        for (int channel = 0; channel < 3; channel++)
            pixel[channel] = (uint8_t)((pixel[channel] * pixel[3] + 127) / 255);
        pixel[3] = 255;
    }
}

static bool read_jpeg(tjhandle decoder, bytes encoded, decode_goal goal, myr_image *image, myr_error *error)
{
    if (!jpeg_survived(decoder, tj3DecompressHeader(decoder, encoded.data, encoded.size)) ||
        tj3Get(decoder, TJPARAM_JPEGWIDTH) < 1)
        return fail_jpeg(decoder, error);
    // Huffman codes take at least a bit for each block of 8 by 8.
    if (!set_size(image, tj3Get(decoder, TJPARAM_JPEGWIDTH), tj3Get(decoder, TJPARAM_JPEGHEIGHT), error) ||
        (!tj3Get(decoder, TJPARAM_ARITHMETIC) && !check_length(image, encoded.size, (size_t)8 * 8 * 8, error)))
        return false;
    if (goal == GOAL_SIZE)
        return true;
    const tjscalingfactor eighth = {1, 8};
    if (goal == GOAL_CHECK && !tj3Get(decoder, TJPARAM_LOSSLESS) && tj3SetScalingFactor(decoder, eighth) == 0)
        *image = (myr_image){TJSCALED(image->width, eighth), TJSCALED(image->height, eighth)};
    if (!allocate_pixels(image, error))
        return false;
    tj3Set(decoder, TJPARAM_SCANLIMIT, MAX_JPEG_SCANS);
    int space = tj3Get(decoder, TJPARAM_COLORSPACE);
    int layout = space == TJCS_CMYK || space == TJCS_YCCK ? TJPF_CMYK : TJPF_RGBA;
    if (!jpeg_survived(decoder, tj3Decompress8(decoder, encoded.data, encoded.size, image->pixels, 0, layout)))
        return fail_jpeg(decoder, error);
    if (layout == TJPF_CMYK)
        cmyk_to_rgba(image);
    return true;
}

static bool decode_jpeg(bytes encoded, decode_goal goal, myr_image *image, myr_error *error)
{
    tjhandle decoder = tj3Init(TJINIT_DECOMPRESS);
    if (!decoder)
        return FAIL(error, MYR_ERROR_MEMORY, "out of memory for the JPEG decoder");
    bool decoded = read_jpeg(decoder, encoded, goal, image, error);
    tj3Destroy(decoder);
    return decoded;
}

static bool decode_webp(bytes encoded, decode_goal goal, myr_image *image, myr_error *error)
{
    int width, height;
    if (!WebPGetInfo(encoded.data, encoded.size, &width, &height))
        return FAIL(error, MYR_ERROR_FORMAT, "damaged WebP: its header is unreadable");
    if (!set_size(image, width, height, error) || (goal != GOAL_SIZE && !allocate_pixels(image, error)))
        return false;
    return goal == GOAL_SIZE ||
           WebPDecodeRGBAInto(encoded.data, encoded.size, image->pixels, (size_t)width * height * 4, width * 4) ||
           FAIL(error, MYR_ERROR_FORMAT, "damaged WebP: it is truncated, corrupt or animated");
}

static bool decode(bytes encoded, decode_goal goal, myr_image *image, myr_error *error)
{
    *image = (myr_image){0};
    if (has_mark(encoded, 0, "\x89PNG"))
        return decode_png(encoded, goal, image, error);
    if (has_mark(encoded, 0, "\xff\xd8"))
        return decode_jpeg(encoded, goal, image, error);
    if (has_mark(encoded, 0, "RIFF") && has_mark(encoded, 8, "WEBP"))
        return decode_webp(encoded, goal, image, error);
    return FAIL(error, MYR_ERROR_UNSUPPORTED, "not a PNG, JPEG or WebP image");
}

bool image_decode(bytes encoded, myr_image *image, myr_error *error)
{
    if (decode(encoded, GOAL_PIXELS, image, error))
        return true;
    myr_image_free(image);
    return false;
}

bool image_measure(bytes encoded, uint32_t *width, uint32_t *height, myr_error *error)
{
    myr_image header;
    bool measured = decode(encoded, GOAL_SIZE, &header, error);
    *width = header.width;
    *height = header.height;
    return measured;
}

bool image_check(bytes encoded, myr_error *error)
{
    myr_image unused;
    bool is_sound = decode(encoded, GOAL_CHECK, &unused, error);
    myr_image_free(&unused);
    return is_sound;
}

bool myr_image_read(const char *path, myr_image *image, myr_error *error)
{
    bytes file;
    *image = (myr_image){0};
    if (!file_read(path, &file, error))
        return false;
    bool decoded = image_decode(file, image, error);
    file_unmap(&file);
    return decoded || FAIL_IN(error, "%s", path);
}

void myr_image_free(myr_image *image)
{
    if (!image)
        return;
    free(image->pixels);
    *image = (myr_image){0};
}
