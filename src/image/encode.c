// Pictures to PNG and JPEG files.
#include "image/encode.h"

#include "base/file.h"
#include "base/memory.h"
#include "image/pixels.h"
#include "image/png_writer.h"

#include <turbojpeg.h>

enum { JPEG_QUALITY = 95 };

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
    if (image_is_opaque(image))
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

static bool encode(const myr_image *image, const char *name, uint32_t threads, uint8_t **data, size_t *size,
                   myr_error *error)
{
    if (!myr_image_can_write(name))
        return FAIL(error, MYR_ERROR_UNSUPPORTED, "%s: the name must end in .png, .jpg or .jpeg", name);
    if (!image->pixels || pixel_count(image) == 0)
        return FAIL(error, MYR_ERROR_ARGUMENT, "%s: the image is empty", name);
    return (path_has_extension(name, ".png") ? png_encode(image, threads, data, size, error)
                                             : encode_jpeg(image, data, size, error)) ||
           FAIL_IN(error, "%s", name);
}

bool myr_image_encode(const myr_image *image, const char *name, uint8_t **data, size_t *size, myr_error *error)
{
    return encode(image, name, 0, data, size, error);
}

bool image_write(const myr_image *image, const char *path, uint32_t threads, myr_error *error)
{
    uint8_t *data;
    size_t size;
    if (!encode(image, path, threads, &data, &size, error))
        return false;
    bool written = myr_write_file(path, data, size, error);
    free(data);
    return written;
}

bool myr_image_write(const myr_image *image, const char *path, myr_error *error)
{
    return image_write(image, path, 0, error);
}
