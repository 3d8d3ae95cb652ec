#include "render/readback.h"

#include "image/encode.h"
#include "image/exr.h"

static uint64_t pixel_bytes(const myr_readback *readback)
{
    return readback->format == MYR_PIXELS_LINEAR ? 8 : 4;
}

bool readback_begin(myr_readback *readback, uint32_t width, uint32_t height, uint8_t *elsewhere, myr_error *error)
{
    readback->width = width;
    readback->height = height;
    readback->elsewhere = elsewhere;
    readback->is_whole = false;
    return gpu_wait(readback->commands, error);
}

// The CPU driver's memory is the host's, so a piece needs no copy unless it must be put in its place.
static bool is_written_in_place(const myr_readback *readback, tile area)
{
    return gpu_get_traits(readback->device)->is_cpu && !readback->divert &&
           (readback->elsewhere || (area.width == readback->width && area.height == readback->height));
}

static bool reserve_pixels(myr_readback *readback, tile area, myr_error *error)
{
    uint64_t count = readback->elsewhere ? tile_pixels(area) : (uint64_t)readback->width * readback->height;
    return gpu_buffer_reserve(readback->device, &readback->pixels, count * pixel_bytes(readback), GPU_MEMORY_HOST,
                              "the picture", error);
}

static bool reserve_piece(myr_readback *readback, tile area, myr_error *error)
{
    return is_written_in_place(readback, area)
               ? reserve_pixels(readback, area, error)
               : gpu_buffer_reserve(readback->device, &readback->piece, tile_pixels(area) * pixel_bytes(readback),
                                    GPU_MEMORY_DEVICE, "the picture", error);
}

myr_readback *myr_readback_create(myr_device *device, myr_pixel_format format, uint32_t width, uint32_t height,
                                  myr_error *error)
{
    myr_readback *readback;
    if ((unsigned)format > MYR_PIXELS_LINEAR || MAX(width, height) > MYR_MAX_IMAGE_SIDE) {
        error_set(error, MYR_ERROR_ARGUMENT, "a readback needs a known format, and at most %d pixels a side",
                  MYR_MAX_IMAGE_SIDE);
        return NULL;
    }
    if (!ALLOCATE(readback, 1, error))
        return NULL;
    *readback = (myr_readback){device, gpu_commands_create(device, error), format, width, height};
    tile whole = {0, 0, width, height};
    if (readback->commands &&
        (tile_pixels(whole) == 0 || (reserve_pixels(readback, whole, error) &&
                                     (tile_pixels(whole) > MAX_PIECE_PIXELS || reserve_piece(readback, whole, error)))))
        return readback;
    myr_readback_destroy(readback);
    return NULL;
}

void myr_readback_destroy(myr_readback *readback)
{
    if (!readback)
        return;
    gpu_commands_destroy(readback->commands);
    gpu_buffer_destroy(readback->device, readback->piece);
    gpu_buffer_destroy(readback->device, readback->pixels);
    free(readback);
}

graph_resource readback_import_piece(myr_readback *readback, graph *frame, tile area, myr_error *error)
{
    if (!gpu_wait(readback->commands, error) || !reserve_piece(readback, area, error))
        return 0;
    gpu_buffer *buffer = is_written_in_place(readback, area) ? readback->pixels : readback->piece;
    graph_resource piece = graph_import(frame, "the picture", buffer, tile_pixels(area) * pixel_bytes(readback));
    if (!piece)
        *error = frame->failure;
    return piece;
}

static bool start_copy(myr_readback *readback, tile area, myr_error *error)
{
    if (!reserve_pixels(readback, area, error))
        return false;
    uint64_t size = pixel_bytes(readback), stride = readback->width * size;
    uint64_t start = readback->elsewhere ? 0 : area.top * stride + area.left * size;
    uint32_t runs = readback->elsewhere || area.width == readback->width ? 1 : area.height;
    uint64_t run_bytes = tile_pixels(area) / runs * size;
    gpu_begin(readback->commands);
    for (uint32_t run = 0; run < runs; run++)
        gpu_copy(readback->commands, readback->pixels, start + run * stride, readback->piece, run * run_bytes,
                 run_bytes);
    return gpu_submit(readback->commands, error);
}

bool readback_deliver(myr_readback *readback, tile area, myr_error *error)
{
    if (readback->divert) {
        gpu_begin(readback->commands);
        readback->divert(readback->divert_user, readback->commands, readback->piece, area);
        return gpu_submit(readback->commands, error);
    }
    if (!is_written_in_place(readback, area) && !start_copy(readback, area, error))
        return false;
    if (!readback->elsewhere)
        return true;
    if (!gpu_wait(readback->commands, error))
        return false;
    size_t size = pixel_bytes(readback);
    for (size_t row = 0; row < area.height; row++)
        memcpy(readback->elsewhere + ((area.top + row) * readback->width + area.left) * size,
               (const uint8_t *)readback->pixels->mapped + row * area.width * size, area.width * size);
    return true;
}

const void *myr_readback_pixels(myr_readback *readback, myr_error *error)
{
    if (!readback->is_whole) {
        error_set(error, MYR_ERROR_ARGUMENT, "no frame has been drawn into the readback");
        return NULL;
    }
    return gpu_wait(readback->commands, error) ? readback->pixels->mapped : NULL;
}

bool myr_readback_write(myr_readback *readback, const char *path, uint32_t threads, myr_error *error)
{
    if (!myr_readback_pixels(readback, error))
        return FAIL_IN(error, "%s", path);
    void *pixels = readback->pixels->mapped;
    if (readback->format == MYR_PIXELS_SRGB)
        return image_write(&(myr_image){readback->width, readback->height, pixels}, path, threads, error);
    if (!path_has_extension(path, ".exr"))
        return FAIL(error, MYR_ERROR_UNSUPPORTED, "%s: the name of a linear picture must end in .exr", path);
    return exr_write(path, readback->width, readback->height, pixels, threads, error);
}
