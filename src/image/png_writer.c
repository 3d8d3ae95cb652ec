// libpng would take longer than the rendering, so the file is put together here: one cheap filter, then strips of rows
// that ISA-L deflates independently, a chunk each.
#include "image/png_writer.h"

#include "base/jobs.h"
#include "base/maths.h"
#include "base/memory.h"
#include "image/deflate.h"
#include "image/pixels.h"

#include <isa-l/crc.h>
#include <string.h>

enum {
    PNG_FILTER_UP = 2,
    PNG_RGB = 2,
    PNG_RGBA = 6,
    CHUNK_FRAME = 12,                      // its length, type and checksum
    HEAD_BYTES = 8 + 3 * CHUNK_FRAME + 16, // the signature, the header, the sRGB intent and zlib's header
    TAIL_BYTES = 2 * CHUNK_FRAME + 4,      // zlib's checksum and the end
    STRIP_BYTES = 1 << 19,                 // stays in a core's cache
};

typedef struct strip {
    size_t row_bytes, chunk_bytes;
    uint32_t adler;
} strip;

typedef struct strip_scratch {
    deflater packer;
    uint8_t rows[];
} strip_scratch;

typedef struct png_writer {
    const myr_image *image;
    size_t channels, strip_rows, strip_count;
    size_t slot_bytes; // of the file, in which a strip's chunk is made
    strip *strips;
    strip_scratch **scratch; // by worker
    uint8_t *file;
} png_writer;

bool image_is_opaque(const myr_image *image)
{
    uint32_t common = UINT32_MAX;
    for (size_t i = 0, count = pixel_count(image); i < count; i++) {
        uint32_t pixel;
        memcpy(&pixel, image->pixels + i * 4, 4);
        common &= pixel;
    }
    return common >> 24 == 255;
}

static size_t row_bytes(const png_writer *writer)
{
    return 1 + writer->image->width * writer->channels;
}

// Subtracts four bytes at once and lets the next pixel overwrite an unwanted alpha, so `rows` needs one spare byte.
static void filter_rows(const myr_image *image, size_t channels, size_t first, size_t end, uint8_t *rows)
{
    const uint32_t high_bits = 0x80808080U;
    size_t stride = (size_t)image->width * 4;
    for (size_t y = first; y < end; y++) {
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
    put_big_endian(chunk + 8 + size, crc32_gzip_refl(0, chunk + 4, size + 4));
    return chunk + 12 + size;
}

// Returns where the next chunk starts. `file` is zeroed, which is the right value for every field that is not set here.
static uint8_t *put_png_header(uint8_t *file, const myr_image *image, size_t channels)
{
    static const uint8_t signature[8] = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1a, '\n'};
    memcpy(file, signature, sizeof signature);
    uint8_t *chunk = file + sizeof signature, *header = chunk + 8;
    put_big_endian(header, image->width);
    put_big_endian(header + 4, image->height);
    header[8] = 8;
    header[9] = channels == 3 ? PNG_RGB : PNG_RGBA;
    chunk = close_chunk(close_chunk(chunk, "IHDR", 13), "sRGB", 1);
    chunk[8] = 0x78; // deflate, with a window of 32 KiB
    chunk[9] = 0x01; // which makes these two a multiple of 31
    return close_chunk(chunk, "IDAT", 2);
}

static bool deflate_strip(void *context, size_t index, uint32_t worker, myr_error *error)
{
    const png_writer *writer = context;
    size_t first = index * writer->strip_rows, end = MIN(first + writer->strip_rows, writer->image->height);
    size_t size = (end - first) * row_bytes(writer);
    if (!writer->scratch[worker] &&
        !(writer->scratch[worker] = calloc(1, sizeof(strip_scratch) + writer->strip_rows * row_bytes(writer) + 1)))
        return FAIL(error, MYR_ERROR_MEMORY, "out of memory for the PNG encoder");
    strip_scratch *scratch = writer->scratch[worker];
    filter_rows(writer->image, writer->channels, first, end, scratch->rows);

    uint8_t *chunk = writer->file + HEAD_BYTES + index * writer->slot_bytes;
    deflate_form form = index + 1 == writer->strip_count ? DEFLATE_LAST_PART : DEFLATE_PART;
    size_t packed = deflate_bytes(&scratch->packer, scratch->rows, size, form, chunk + 8, deflate_bound(size));
    if (packed == 0)
        return FAIL(error, MYR_ERROR_LIMIT, "cannot compress");
    writer->strips[index] =
        (strip){size, close_chunk(chunk, "IDAT", packed) - chunk, isal_adler32(1, scratch->rows, size)};
    return true;
}

// The Adler-32 of some bytes followed by a strip's, from the sums of each.
static uint32_t extend_adler(uint32_t before, const strip *next)
{
    const uint64_t prime = 65521;
    uint64_t carried = (before & 0xffff) + prime - 1;
    uint64_t low = carried + (next->adler & 0xffff);
    uint64_t high = (before >> 16) + (next->adler >> 16) + carried * next->row_bytes;
    return (uint32_t)(high % prime << 16 | low % prime);
}

// Closes the gaps between the strips' chunks, and returns the file's size.
static size_t join_strips(const png_writer *writer)
{
    uint8_t *chunk = put_png_header(writer->file, writer->image, writer->channels);
    uint32_t adler = 1;
    for (size_t i = 0; i < writer->strip_count; i++) {
        memmove(chunk, writer->file + HEAD_BYTES + i * writer->slot_bytes, writer->strips[i].chunk_bytes);
        chunk += writer->strips[i].chunk_bytes;
        adler = extend_adler(adler, &writer->strips[i]);
    }
    put_big_endian(chunk + 8, adler);
    return close_chunk(close_chunk(chunk, "IDAT", 4), "IEND", 0) - writer->file;
}

bool png_encode(const myr_image *image, uint32_t threads, uint8_t **data, size_t *size, myr_error *error)
{
    png_writer writer = {.image = image, .channels = image_is_opaque(image) ? 3 : 4};
    if (row_bytes(&writer) > INT32_MAX / 2 || image->height > INT32_MAX)
        return FAIL(error, MYR_ERROR_LIMIT, "%ux%u is too large for a PNG", image->width, image->height);
    writer.strip_rows = MIN(DIVIDE_UP(STRIP_BYTES, row_bytes(&writer)), image->height);
    writer.strip_count = DIVIDE_UP(image->height, writer.strip_rows);
    writer.slot_bytes = CHUNK_FRAME + deflate_bound(writer.strip_rows * row_bytes(&writer));
    threads = thread_count(threads);
    bool encoded = ALLOCATE(writer.strips, writer.strip_count, error) && ALLOCATE(writer.scratch, threads, error) &&
                   ALLOCATE(writer.file, HEAD_BYTES + writer.strip_count * writer.slot_bytes + TAIL_BYTES, error) &&
                   parallel_for(threads, writer.strip_count, deflate_strip, &writer, error);
    if (encoded) {
        *size = join_strips(&writer);
        *data = writer.file;
    } else {
        free(writer.file);
    }
    for (uint32_t worker = 0; writer.scratch && worker < threads; worker++)
        free(writer.scratch[worker]);
    free((void *)writer.scratch);
    free(writer.strips);
    return encoded;
}
