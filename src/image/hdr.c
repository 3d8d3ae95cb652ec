#include "image/hdr.h"

#include "base/input.h"
#include "base/memory.h"
#include "image/exr.h"
#include "myriad/render.h"

#include <stdio.h>
#include <string.h>

enum { LINE_BYTES = 128, LONGEST_RUN = 127 };

static const uint8_t *take(bytes *rest, size_t size)
{
    if (size > rest->size)
        return NULL;
    *rest = (bytes){rest->data + size, rest->size - size};
    return rest->data - size;
}

// Takes the next line that is not blank, from its first word. Keeps the start of a long one.
static bool take_line(bytes *rest, char line[LINE_BYTES])
{
    while (rest->size > 0 && rest->data[0] <= ' ')
        take(rest, 1);
    const uint8_t *end = memchr(rest->data, '\n', rest->size);
    if (!end)
        return false;
    size_t length = end - rest->data;
    snprintf(line, LINE_BYTES, "%.*s", (int)MIN(length, (size_t)LINE_BYTES), (const char *)take(rest, length + 1));
    line[strcspn(line, "\r")] = '\0';
    return true;
}

bool hdr_check_size(long width, long height, uint32_t *kept_width, uint32_t *kept_height, myr_error *error)
{
    if (MIN(width, height) < 1 || MAX(width, height) > MYR_MAX_IMAGE_SIDE)
        return FAIL(error, MYR_ERROR_LIMIT, "the map is %ldx%ld; each side must be from 1 to %d pixels", width, height,
                    MYR_MAX_IMAGE_SIDE);
    *kept_width = (uint32_t)width;
    *kept_height = (uint32_t)height;
    return true;
}

static bool read_size(const char *line, hdr_image *image, bool *bottom_up, myr_error *error)
{
    char *end = NULL;
    *bottom_up = line[0] == '+';
    long height = line[1] == 'Y' ? strtol(line + 2, &end, 10) : 0;
    const char *across = end ? end + strspn(end, " \t") : "";
    long width = strncmp(across, "+X", 2) == 0 ? strtol(across + 2, NULL, 10) : 0;
    if (width < 1 || height < 1)
        return FAIL(error, MYR_ERROR_FORMAT, "expected a size such as \"-Y 512 +X 1024\", not \"%.40s\"", line);
    return hdr_check_size(width, height, &image->width, &image->height, error);
}

static bool is_size_line(const char *line)
{
    return (line[0] == '-' || line[0] == '+') && (line[1] == 'X' || line[1] == 'Y');
}

static bool read_header(bytes *rest, hdr_image *image, bool *bottom_up, myr_error *error)
{
    char line[LINE_BYTES];
    *rest = without_byte_order_mark(*rest);
    if (!take_line(rest, line) || strncmp(line, "#?", 2) != 0)
        return FAIL(error, MYR_ERROR_UNSUPPORTED, "not a Radiance (.hdr) or OpenEXR (.exr) picture");
    while (!is_size_line(line)) {
        if (strncmp(line, "FORMAT=", 7) == 0 && !strstr(line, "rgbe"))
            return FAIL(error, MYR_ERROR_UNSUPPORTED, "only RGBE pixels are read, not \"%.40s\"", line + 7);
        if (!take_line(rest, line))
            return FAIL(error, MYR_ERROR_FORMAT,
                        "the file ends in its header, before a size such as \"-Y 512 +X 1024\"");
    }
    return read_size(line, image, bottom_up, error);
}

static bool read_coded_channel(bytes *rest, uint8_t *channel, uint32_t width)
{
    for (uint32_t x = 0; x < width;) {
        const uint8_t *code = take(rest, 1);
        bool repeats = code && *code > 128;
        uint32_t count = code ? *code - 128U * repeats : 0;
        const uint8_t *values = take(rest, repeats ? 1 : count);
        if (count == 0 || count > width - x || !values)
            return false;
        for (uint32_t i = 0; i < count; i++)
            channel[4 * (size_t)x++] = values[repeats ? 0 : i];
    }
    return true;
}

static bool read_row(bytes *rest, uint8_t *row, uint32_t width)
{
    const uint8_t mark[] = {2, 2, (uint8_t)(width >> 8), (uint8_t)width};
    if (rest->size < sizeof mark || memcmp(rest->data, mark, sizeof mark) != 0) {
        const uint8_t *flat = take(rest, 4 * (size_t)width);
        return flat && memcpy(row, flat, 4 * (size_t)width);
    }
    take(rest, sizeof mark);
    for (int channel = 0; channel < 4; channel++)
        if (!read_coded_channel(rest, row + channel, width))
            return false;
    return true;
}

static bool read_pixels(bytes rest, hdr_image *image, myr_error *error)
{
    bool bottom_up;
    if (!read_header(&rest, image, &bottom_up, error))
        return false;
    if (rest.size < (size_t)image->width * image->height * 8 / LONGEST_RUN)
        return FAIL(error, MYR_ERROR_FORMAT, "the file is too short for %ux%u pixels", image->width, image->height);
    uint8_t row[4 * MYR_MAX_IMAGE_SIDE];
    if (!ALLOCATE(image->pixels, (size_t)image->width * image->height, error))
        return false;
    for (uint32_t y = 0; y < image->height; y++) {
        if (!read_row(&rest, row, image->width))
            return FAIL(error, MYR_ERROR_FORMAT, "row %u is truncated or damaged", y + 1);
        vec3 *pixels = image->pixels + (size_t)(bottom_up ? image->height - 1 - y : y) * image->width;
        for (const uint8_t *rgbe = row; rgbe < row + 4 * (size_t)image->width; rgbe += 4)
            *pixels++ = vec3_scale((vec3){rgbe[0], rgbe[1], rgbe[2]}, rgbe[3] ? ldexpf(1, MIN(rgbe[3], 192) - 136) : 0);
    }
    return true;
}

bool hdr_read(const char *path, hdr_image *image, myr_error *error)
{
    bytes file;
    *image = (hdr_image){0};
    if (!file_read(path, &file, error))
        return false;
    bool read = is_exr(file) ? exr_decode(file, image, error) : read_pixels(file, image, error);
    file_unmap(&file);
    if (read)
        return true;
    free(image->pixels);
    *image = (hdr_image){0};
    return FAIL_IN(error, "%s", path);
}
