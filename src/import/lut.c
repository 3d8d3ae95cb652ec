// The .cube format in Adobe's and Resolve's dialects, and pictures of a cube's slices.
#include "import/lut.h"

#include "base/input.h"
#include "image/decode.h"
#include "import/text.h"

#include <xxhash.h>

enum { MAX_CURVE_SIZE = 65536, MAX_CUBE_SIZE = 256, SHORTEST_ROW = 6 };

static const double largest_value = 1e6;

static bool read_values(text *line, float *values, int count, myr_error *error)
{
    for (int i = 0; i < count; i++) {
        double value;
        if (!expect_number(line, &value, error))
            return false;
        if (!(fabs(value) <= largest_value))
            return FAIL(error, MYR_ERROR_FORMAT, "%g is not from %g to %g", value, -largest_value, largest_value);
        values[i] = (float)value;
    }
    return !skip_blanks(line) || *line->at == '#' ||
           FAIL(error, MYR_ERROR_FORMAT, "expected %d numbers, but \"%.*s\" follows", count, QUOTE(*line));
}

static bool read_color(text *line, vec3 *color, myr_error *error)
{
    float values[3] = {0};
    bool ok = read_values(line, values, 3, error);
    *color = (vec3){values[0], values[1], values[2]};
    return ok;
}

static bool read_size(text *line, lut_table *table, int most, myr_error *error)
{
    int64_t size;
    if (!next_integer(line, &size) || size < 2)
        return FAIL(error, MYR_ERROR_FORMAT, "expected a size of 2 or more");
    table->size = (uint32_t)size;
    return size <= most || FAIL(error, MYR_ERROR_LIMIT, "the size may be at most %d", most);
}

static bool read_range(text *line, lut_table *table, myr_error *error)
{
    float ends[2] = {0};
    bool ok = read_values(line, ends, 2, error);
    table->low = (vec3){ends[0], ends[0], ends[0]};
    table->high = (vec3){ends[1], ends[1], ends[1]};
    return ok;
}

// DOMAIN_MIN and DOMAIN_MAX go to `domain`, as they are those of whichever table comes first.
static bool read_keyword(text line, myr_lut *lut, lut_table *domain, myr_error *error)
{
    text word = next_word(&line);
    if (word_is(word, "lut_1d_size"))
        return read_size(&line, &lut->curves, MAX_CURVE_SIZE, error);
    if (word_is(word, "lut_3d_size"))
        return read_size(&line, &lut->cube, MAX_CUBE_SIZE, error);
    if (word_is(word, "lut_1d_input_range") || word_is(word, "lut_3d_input_range"))
        return read_range(&line, word.at[4] == '1' ? &lut->curves : &lut->cube, error);
    if (word_is(word, "domain_min") || word_is(word, "domain_max")) {
        domain->size = 1;
        return read_color(&line, word_is(word, "domain_min") ? &domain->low : &domain->high, error);
    }
    return word_is(word, "title") || FAIL(error, MYR_ERROR_UNSUPPORTED, "unknown keyword \"%.*s\"", QUOTE(word));
}

static bool begin_colors(myr_lut *lut, const lut_table *domain, size_t file_size, myr_error *error)
{
    lut_table *first = lut->curves.size ? &lut->curves : &lut->cube;
    if (!first->size)
        return FAIL(error, MYR_ERROR_FORMAT, "LUT_1D_SIZE or LUT_3D_SIZE must come before the colours");
    if (domain->size)
        *first = (lut_table){first->size, domain->low, domain->high};
    for (int i = 0; i < 2; i++) {
        const lut_table *table = i ? &lut->cube : &lut->curves;
        vec3 span = vec3_sub(table->high, table->low);
        if (MIN(span.x, MIN(span.y, span.z)) < 1e-6F)
            return FAIL(error, MYR_ERROR_FORMAT, "the end of a domain must be above its start");
    }
    if (lut_color_count(lut) > file_size / SHORTEST_ROW)
        return FAIL(error, MYR_ERROR_FORMAT, "the file is too short for its %zu colours", lut_color_count(lut));
    return ALLOCATE(lut->colors, lut_color_count(lut), error);
}

static bool read_cube_file(bytes file, myr_lut *lut, myr_error *error)
{
    lut_table domain = lut->cube;
    line_reader lines = lines_of(file, false);
    size_t count = 0;
    for (text line; next_line(&lines, &line);) {
        if (*line.at == '#')
            continue;
        bool is_keyword = !lut->colors && *line.at >= 'A';
        if (lut->colors && count == lut_color_count(lut))
            return FAIL(error, MYR_ERROR_FORMAT, "line %zu: more than the %zu colours that the sizes call for",
                        lines.number, count);
        if (is_keyword ? !read_keyword(line, lut, &domain, error)
                       : (!lut->colors && !begin_colors(lut, &domain, file.size, error)) ||
                             !read_color(&line, &lut->colors[count++], error))
            return FAIL_IN(error, "line %zu", lines.number);
    }
    if (count == 0)
        return FAIL(error, MYR_ERROR_FORMAT, "it has no colours");
    return count == lut_color_count(lut) ||
           FAIL(error, MYR_ERROR_FORMAT, "it ends after %zu of %zu colours", count, lut_color_count(lut));
}

// In each slice red runs to the right and green down. Blue runs from slice to slice.
static bool read_strip(bytes file, myr_lut *lut, myr_error *error)
{
    myr_image strip;
    if (!image_measure(file, &strip.width, &strip.height, error))
        return false;
    size_t size = MIN(strip.width, strip.height);
    if (size < 2 || size > MAX_CUBE_SIZE || MAX(strip.width, strip.height) != size * size)
        return FAIL(error, MYR_ERROR_FORMAT, "it is %ux%u; a LUT is N slices of NxN in a line, such as 256x16",
                    strip.width, strip.height);
    if (!ALLOCATE(lut->colors, size * size * size, error) || !image_decode(file, &strip, error))
        return false;
    lut->cube.size = (uint32_t)size;
    for (size_t i = 0; i < size * size * size; i++) {
        size_t red = i % size, green = i / size % size, blue = i / size / size;
        const uint8_t *pixel = strip.pixels + 4 * (strip.width == size ? i : (green * size + blue) * size + red);
        lut->colors[i] = vec3_scale((vec3){pixel[0], pixel[1], pixel[2]}, 1.0F / 255);
    }
    myr_image_free(&strip);
    return true;
}

myr_lut *myr_lut_read(const char *path, myr_error *error)
{
    bytes file;
    myr_lut *lut;
    if (!file_read(path, &file, error))
        return NULL;
    bool ok = ALLOCATE(lut, 1, error);
    if (ok) {
        lut->curves.high = lut->cube.high = (vec3){1, 1, 1};
        ok = path_has_extension(path, ".cube") ? read_cube_file(file, lut, error) : read_strip(file, lut, error);
    }
    file_unmap(&file);
    if (!ok) {
        error_prefix(error, "%s", path);
        myr_lut_destroy(lut);
        return NULL;
    }
    lut->hash = XXH3_64bits_withSeed(lut->colors, lut_color_count(lut) * sizeof *lut->colors,
                                     XXH3_64bits(lut, offsetof(myr_lut, colors)));
    return lut;
}

void myr_lut_destroy(myr_lut *lut)
{
    if (lut)
        free(lut->colors);
    free(lut);
}
