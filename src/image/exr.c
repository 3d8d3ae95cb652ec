#include "image/exr.h"

#include "base/input.h"
#include "base/jobs.h"
#include "base/memory.h"
#include "image/exr_zip.h"

#include <errno.h>
#include <openexr.h>
#include <unistd.h>

enum { CHUNKS_AT_ONCE = 128, ZIP_CHUNK_ROWS = 16 };

// The library would print its messages.
static void ignore_message(exr_const_context_t context, exr_result_t code, const char *message)
{
    (void)context, (void)code, (void)message;
}

static bool succeeded(exr_result_t result, const char *problem, myr_error *error)
{
    return result == EXR_ERR_SUCCESS ||
           FAIL(error, result == EXR_ERR_OUT_OF_MEMORY ? MYR_ERROR_MEMORY : MYR_ERROR_FORMAT, "%s (%s)", problem,
                exr_get_default_error_message(result));
}

bool is_exr(bytes file)
{
    return has_mark(file, 0, "\x76\x2f\x31\x01");
}

static int64_t read_mapped(exr_const_context_t context, void *user, void *target, uint64_t size, uint64_t offset,
                           exr_stream_error_func_ptr_t report)
{
    (void)context, (void)report;
    const bytes *file = user;
    offset = MIN(offset, file->size);
    size = MIN(size, file->size - offset);
    if (size)
        memcpy(target, file->data + offset, size);
    return (int64_t)size;
}

static int64_t mapped_size(exr_const_context_t context, void *user)
{
    (void)context;
    return (int64_t)((const bytes *)user)->size;
}

typedef struct exr_reader {
    exr_context_t context;
    hdr_image *image;
    exr_attr_box2i_t data, display;
    bool tiled;
    int32_t chunk_width, chunk_height, chunks_across, chunks_down;
    int channels[3];
    bool is_grey; // it has only the first
} exr_reader;

static int channel_count(const exr_reader *reader)
{
    return reader->is_grey ? 1 : 3;
}

static int find_channel(const exr_attr_chlist_t *list, const char *layer, size_t layer_length, const char *name)
{
    for (int i = 0; i < list->num_channels; i++) {
        const char *full = list->entries[i].name.str;
        if (strncmp(full, layer, layer_length) == 0 && strcasecmp(full + layer_length, name) == 0)
            return i;
    }
    return -1;
}

static bool find_colors(exr_reader *reader, const exr_attr_chlist_t *list, const char *layer, size_t layer_length)
{
    static const char *const names[] = {"R", "G", "B"};
    for (int i = 0; i < 3; i++)
        if ((reader->channels[i] = find_channel(list, layer, layer_length, names[i])) < 0)
            return false;
    return true;
}

// Plain RGB, else that of the first layer which has it, else grey.
static bool choose_channels(exr_reader *reader, myr_error *error)
{
    const exr_attr_chlist_t *list;
    if (!succeeded(exr_get_channels(reader->context, 0, &list), "it has no channels", error))
        return false;
    bool colored = find_colors(reader, list, "", 0);
    for (int i = 0; i < list->num_channels && !colored; i++) {
        const char *name = list->entries[i].name.str, *dot = strrchr(name, '.');
        colored = dot && find_colors(reader, list, name, dot + 1 - name);
    }
    if (!colored) {
        reader->is_grey = true;
        reader->channels[0] = list->num_channels == 1 ? 0 : find_channel(list, "", 0, "Y");
        if (reader->channels[0] < 0 || find_channel(list, "", 0, "RY") >= 0)
            return FAIL(error, MYR_ERROR_UNSUPPORTED, "its channels are neither R, G and B nor grey");
    }
    for (int i = 0; i < channel_count(reader); i++)
        if (list->entries[reader->channels[i]].x_sampling != 1 || list->entries[reader->channels[i]].y_sampling != 1)
            return FAIL(error, MYR_ERROR_UNSUPPORTED, "subsampled channels are not read");
    return true;
}

static bool measure_window(exr_attr_box2i_t window, uint32_t *width, uint32_t *height, myr_error *error)
{
    long across = (long)window.max.x - window.min.x + 1, down = (long)window.max.y - window.min.y + 1;
    return hdr_check_size(across, down, width, height, error);
}

static bool read_layout(exr_reader *reader, myr_error *error)
{
    exr_context_t context = reader->context;
    exr_storage_t storage;
    exr_envmap_t projection;
    uint32_t width, height;
    if (!succeeded(exr_get_storage(context, 0, &storage), "it has no picture", error) ||
        !succeeded(exr_get_data_window(context, 0, &reader->data), "it has no data window", error) ||
        !succeeded(exr_get_display_window(context, 0, &reader->display), "it has no display window", error) ||
        !measure_window(reader->data, &width, &height, error) ||
        !measure_window(reader->display, &reader->image->width, &reader->image->height, error))
        return false;
    if (storage != EXR_STORAGE_SCANLINE && storage != EXR_STORAGE_TILED)
        return FAIL(error, MYR_ERROR_UNSUPPORTED, "deep pictures are not read");
    if (exr_attr_get_envmap(context, 0, "envmap", &projection) == EXR_ERR_SUCCESS && projection == EXR_ENVMAP_CUBE)
        return FAIL(error, MYR_ERROR_UNSUPPORTED, "it is a cube map, not an equirectangular one");
    reader->tiled = storage == EXR_STORAGE_TILED;
    reader->chunk_width = (int32_t)width;
    if (!succeeded(reader->tiled ? exr_get_tile_sizes(context, 0, 0, 0, &reader->chunk_width, &reader->chunk_height)
                                 : exr_get_scanlines_per_chunk(context, 0, &reader->chunk_height),
                   "its header is damaged", error))
        return false;
    reader->chunks_across = DIVIDE_UP((int32_t)width, reader->chunk_width);
    reader->chunks_down = DIVIDE_UP((int32_t)height, reader->chunk_height);
    return choose_channels(reader, error);
}

// Channels that are not used are unpacked too, and the display window may be far larger than the data.
static bool check_unpacked_size(const exr_reader *reader, size_t file_size, myr_error *error)
{
    uint64_t chunk_size;
    if (!succeeded(exr_get_chunk_unpacked_size(reader->context, 0, &chunk_size), "its header is damaged", error))
        return false;
    double stored = (double)chunk_size * reader->chunks_across * reader->chunks_down;
    double shown = (double)reader->image->width * reader->image->height * sizeof(vec3);
    return allowance_take(&(allowance){.stored = (double)file_size}, MAX(stored, shown), error);
}

static bool find_chunk(const exr_reader *reader, int32_t column, int32_t row, exr_chunk_info_t *chunk, myr_error *error)
{
    return succeeded(reader->tiled ? exr_read_tile_chunk_info(reader->context, 0, column, row, 0, 0, chunk)
                                   : exr_read_scanline_chunk_info(
                                         reader->context, 0, reader->data.min.y + row * reader->chunk_height, chunk),
                     "it is truncated or damaged", error);
}

static bool unpack_chunk(const exr_reader *reader, const exr_chunk_info_t *chunk, float *values, myr_error *error)
{
    exr_decode_pipeline_t decoder = EXR_DECODE_PIPELINE_INITIALIZER;
    exr_result_t result = exr_decoding_initialize(reader->context, 0, chunk, &decoder);
    for (int i = 0; i < channel_count(reader) && result == EXR_ERR_SUCCESS; i++) {
        exr_coding_channel_info_t *channel = &decoder.channels[reader->channels[i]];
        channel->decode_to_ptr = (uint8_t *)(values + (size_t)i * chunk->width * chunk->height);
        channel->user_data_type = EXR_PIXEL_FLOAT;
        channel->user_bytes_per_element = sizeof(float);
        channel->user_pixel_stride = sizeof(float);
        channel->user_line_stride = chunk->width * channel->user_pixel_stride;
    }
    if (result == EXR_ERR_SUCCESS)
        result = exr_decoding_choose_default_routines(reader->context, 0, &decoder);
    if (result == EXR_ERR_SUCCESS)
        result = exr_decoding_run(reader->context, 0, &decoder);
    exr_decoding_destroy(reader->context, &decoder);
    return succeeded(result, "its pixels are damaged", error);
}

// A sun that overflowed a half float is infinite.
static float usable(float radiance)
{
    return !(radiance > 0) ? 0 : isinf(radiance) ? 65504 : MIN(radiance, 1e19F);
}

static bool read_chunk(void *context, size_t index, uint32_t worker, myr_error *error)
{
    (void)worker;
    const exr_reader *reader = context;
    const hdr_image *image = reader->image;
    int32_t column = (int32_t)(index % reader->chunks_across), row = (int32_t)(index / reader->chunks_across);
    int64_t left = (int64_t)reader->data.min.x - reader->display.min.x + (int64_t)column * reader->chunk_width;
    int64_t top = (int64_t)reader->data.min.y - reader->display.min.y + (int64_t)row * reader->chunk_height;
    int count = channel_count(reader);
    exr_chunk_info_t chunk;
    float *values = NULL;
    bool read = find_chunk(reader, column, row, &chunk, error) &&
                ALLOCATE(values, (size_t)chunk.width * chunk.height * count, error) &&
                unpack_chunk(reader, &chunk, values, error);
    for (int64_t y = MAX(top, 0); read && y < MIN(top + chunk.height, image->height); y++)
        for (int64_t x = MAX(left, 0); x < MIN(left + chunk.width, image->width); x++) {
            const float *value = values + (y - top) * chunk.width + x - left;
            size_t plane = count > 1 ? (size_t)chunk.width * chunk.height : 0;
            image->pixels[y * image->width + x] =
                (vec3){usable(value[0]), usable(value[plane]), usable(value[2 * plane])};
        }
    free(values);
    return read;
}

bool exr_decode(bytes file, hdr_image *image, myr_error *error)
{
    exr_context_initializer_t options = EXR_DEFAULT_CONTEXT_INITIALIZER;
    options.error_handler_fn = ignore_message;
    options.user_data = &file;
    options.read_fn = read_mapped;
    options.size_fn = mapped_size;
    exr_reader reader = {.image = image};
    exr_chunk_info_t last;
    bool read =
        succeeded(exr_start_read(&reader.context, "map", &options), "its header is truncated or damaged", error) &&
        read_layout(&reader, error) && check_unpacked_size(&reader, file.size, error) &&
        find_chunk(&reader, reader.chunks_across - 1, reader.chunks_down - 1, &last, error) &&
        ALLOCATE(image->pixels, (size_t)image->width * image->height, error) &&
        parallel_for(0, (size_t)reader.chunks_across * reader.chunks_down, read_chunk, &reader, error);
    exr_finish(&reader.context);
    return read;
}

typedef struct exr_writer {
    exr_context_t context;
    output_file file;
    int write_errno;
    const uint16_t *halves;
    uint32_t width, height, first_row;
    exr_zip_chunk chunks[CHUNKS_AT_ONCE]; // those in hand
} exr_writer;

static int64_t write_to_file(exr_const_context_t context, void *user, const void *data, uint64_t size, uint64_t offset,
                             exr_stream_error_func_ptr_t report)
{
    (void)context, (void)report;
    exr_writer *writer = user;
    for (uint64_t done = 0; done < size;) {
        ssize_t written =
            pwrite(writer->file.descriptor, (const char *)data + done, size - done, (off_t)(offset + done));
        if (written < 0 && errno != EINTR) {
            writer->write_errno = errno;
            return -1;
        }
        done += MAX(written, 0);
    }
    return (int64_t)size;
}

static const char *const written_channels[] = {"A", "B", "G", "R"}; // in the file's order

static exr_result_t write_header(exr_writer *writer)
{
    exr_context_initializer_t options = EXR_DEFAULT_CONTEXT_INITIALIZER;
    options.error_handler_fn = ignore_message;
    options.user_data = writer;
    options.write_fn = write_to_file;
    int part;
    exr_result_t result = exr_start_write(&writer->context, "picture", EXR_WRITE_FILE_DIRECTLY, &options);
    if (result == EXR_ERR_SUCCESS)
        result = exr_add_part(writer->context, NULL, EXR_STORAGE_SCANLINE, &part);
    if (result == EXR_ERR_SUCCESS)
        result = exr_initialize_required_attr_simple(writer->context, 0, (int32_t)writer->width,
                                                     (int32_t)writer->height, EXR_COMPRESSION_ZIP);
    for (int i = 0; i < 4 && result == EXR_ERR_SUCCESS; i++)
        result = exr_add_channel(writer->context, 0, written_channels[i], EXR_PIXEL_HALF, EXR_PERCEPTUALLY_LOGARITHMIC,
                                 1, 1);
    return result == EXR_ERR_SUCCESS ? exr_write_header(writer->context) : result;
}

// Leaves the chunk in hand, as chunks must be written in order.
static bool compress_chunk(void *context, size_t index, uint32_t worker, myr_error *error)
{
    (void)worker;
    exr_writer *writer = context;
    size_t row = writer->first_row + index * ZIP_CHUNK_ROWS;
    return exr_zip_rows(writer->halves + row * writer->width * 4, writer->width,
                        MIN(writer->height - row, ZIP_CHUNK_ROWS), &writer->chunks[index], error);
}

static bool write_chunks(exr_writer *writer, uint32_t threads, myr_error *error)
{
    uint32_t count = MIN(DIVIDE_UP(writer->height - writer->first_row, ZIP_CHUNK_ROWS), CHUNKS_AT_ONCE);
    bool written = parallel_for(threads, count, compress_chunk, writer, error);
    for (uint32_t i = 0; i < count; i++) {
        exr_zip_chunk *chunk = &writer->chunks[i];
        int row = (int)(writer->first_row + i * ZIP_CHUNK_ROWS);
        written = written && succeeded(exr_write_scanline_chunk(writer->context, 0, row, chunk->data, chunk->size),
                                       "cannot write", error);
        free(chunk->data);
        *chunk = (exr_zip_chunk){0};
    }
    return written;
}

bool exr_write(const char *path, uint32_t width, uint32_t height, const uint16_t *halves, uint32_t threads,
               myr_error *error)
{
    exr_writer writer = {.halves = halves, .width = width, .height = height};
    if (!output_open(&writer.file, path, error))
        return false;
    bool written = succeeded(write_header(&writer), "cannot write", error);
    for (; written && writer.first_row < height; writer.first_row += CHUNKS_AT_ONCE * ZIP_CHUNK_ROWS)
        written = write_chunks(&writer, threads, error);
    exr_result_t finished = exr_finish(&writer.context);
    if (written && !writer.write_errno && succeeded(finished, "cannot write", error))
        return output_commit(&writer.file, error);
    output_discard(&writer.file);
    if (writer.write_errno)
        error_set(error, MYR_ERROR_IO, "cannot write: %s", strerror(writer.write_errno));
    return FAIL_IN(error, "%s", path);
}
