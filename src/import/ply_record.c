#include "import/ply.h"

// A line of text, or the rest of a binary piece.
typedef struct cursor {
    text data;
    bool is_text, is_big_endian;
} cursor;

static inline uint32_t load_32(const char *at, bool is_big_endian)
{
    uint32_t bits;
    memcpy(&bits, at, sizeof bits);
    return is_big_endian ? __builtin_bswap32(bits) : bits;
}

static inline uint64_t load_64(const char *at, bool is_big_endian)
{
    return (uint64_t)load_32(at + 4 * !is_big_endian, is_big_endian) << 32 |
           load_32(at + 4 * is_big_endian, is_big_endian);
}

__attribute__((always_inline)) static inline double load_value(const char *at, ply_type type, bool is_big_endian)
{
    union {
        uint32_t bits_32;
        uint64_t bits_64;
        float as_float;
        double as_double;
    } value;
    switch (type) {
    case PLY_I8:
        return (int8_t)*at;
    case PLY_U8:
        return (uint8_t)*at;
    case PLY_I16:
        return (int8_t)at[!is_big_endian] * 256 + (uint8_t)at[is_big_endian];
    case PLY_U16:
        return (uint8_t)at[!is_big_endian] * 256 + (uint8_t)at[is_big_endian];
    case PLY_I32:
        return (int32_t)load_32(at, is_big_endian);
    case PLY_U32:
        return load_32(at, is_big_endian);
    case PLY_I64:
        return (double)(int64_t)load_64(at, is_big_endian);
    case PLY_U64:
        return (double)load_64(at, is_big_endian);
    case PLY_F32:
        value.bits_32 = load_32(at, is_big_endian);
        return value.as_float;
    default:
        value.bits_64 = load_64(at, is_big_endian);
        return value.as_double;
    }
}

double ply_value(const char *at, ply_type type, bool is_big_endian)
{
    return load_value(at, type, is_big_endian);
}

static bool fail_truncated(myr_error *error)
{
    return FAIL(error, MYR_ERROR_FORMAT, "truncated: the file ends here");
}

__attribute__((always_inline)) static inline bool read_value(cursor *from, ply_type type, double *value,
                                                             myr_error *error)
{
    int64_t whole;
    if (from->is_text && type < PLY_F32 && next_integer(&from->data, &whole)) {
        *value = (double)whole;
        return true;
    }
    if (from->is_text)
        return expect_number(&from->data, value, error);
    if ((size_t)(from->data.end - from->data.at) < ply_type_size(type))
        return fail_truncated(error);
    *value = load_value(from->data.at, type, from->is_big_endian);
    from->data.at += ply_type_size(type);
    return true;
}

static inline bool is_whole_below(double value, double limit)
{
    return value >= 0 && value < limit && (double)(int64_t)value == value;
}

__attribute__((always_inline)) static inline bool read_length(cursor *from, const ply_property *list, size_t *length,
                                                              myr_error *error)
{
    double value;
    if (!read_value(from, list->count_type, &value, error))
        return false;
    if (!is_whole_below(value, 1e15))
        return FAIL(error, MYR_ERROR_FORMAT, "a list's length is not a whole number from 0");
    *length = (size_t)(int64_t)value;
    if (*length * (from->is_text ? 2 : ply_type_size(list->type)) <= (size_t)(from->data.end - from->data.at))
        return true;
    return from->is_text ? FAIL(error, MYR_ERROR_FORMAT, "a list of %zu numbers is cut short", *length)
                         : fail_truncated(error);
}

static inline bool skip_values(cursor *from, ply_type type, size_t count, myr_error *error)
{
    if (!from->is_text) {
        if (count * ply_type_size(type) > (size_t)(from->data.end - from->data.at))
            return fail_truncated(error);
        from->data.at += count * ply_type_size(type);
        return true;
    }
    for (size_t i = 0; i < count; i++) {
        if (!skip_blanks(&from->data))
            return FAIL(error, MYR_ERROR_FORMAT, "a number is missing");
        next_word(&from->data);
    }
    return true;
}

static inline bool read_indices(cursor *from, ply_type type, size_t length, size_t vertex_count, bool is_strip,
                                polygon *face, myr_error *error)
{
    if (!ARRAY_RESERVE(face->vertices, length, error))
        return false;
    face->vertices.count = length;
    for (size_t i = 0; i < length; i++) {
        text rest = from->data;
        int64_t whole;
        if (from->is_text && next_integer(&rest, &whole) && (uint64_t)whole < vertex_count) {
            face->vertices.items[i] = (uint32_t)whole;
            from->data = rest;
            continue;
        }
        double value;
        if (!read_value(from, type, &value, error))
            return false;
        if (is_whole_below(value, (double)(int64_t)vertex_count))
            face->vertices.items[i] = (uint32_t)value;
        else if (is_strip && (value == -1 || value == NO_INDEX))
            face->vertices.items[i] = NO_INDEX;
        else if (is_whole_below(fabs(value), 1e18))
            return FAIL(error, MYR_ERROR_FORMAT, "vertex %lld is used, but there are only %zu vertices",
                        (long long)value, vertex_count);
        else
            return FAIL(error, MYR_ERROR_FORMAT, "a vertex index is not a whole number");
    }
    return true;
}

static bool read_uvs(cursor *from, ply_type type, size_t length, ply_record *record, myr_error *error)
{
    if (!ARRAY_RESERVE(record->uvs, length, error))
        return false;
    record->uvs.count = length;
    for (size_t i = 0; i < length; i++) {
        double value;
        if (!read_value(from, type, &value, error))
            return false;
        record->uvs.items[i] = (float)value;
    }
    return true;
}

static inline bool read_property(const ply_file *file, const ply_element *element, const ply_property *property,
                                 cursor *from, ply_record *record, myr_error *error)
{
    size_t length = 1;
    if (property->is_list && !read_length(from, property, &length, error))
        return false;
    if (property->role == ROLE_NONE)
        return skip_values(from, property->type, length, error);
    if (property->role == ROLE_INDICES)
        return read_indices(from, property->type, length, file->vertex_count, element->kind == ELEMENT_STRIP,
                            &record->face, error);
    if (property->role == ROLE_UVS)
        return read_uvs(from, property->type, length, record, error);
    return read_value(from, property->type, &record->values[property->role], error);
}

static inline cursor start_record(const ply_file *file, line_reader *data)
{
    cursor from = {data->rest, file->is_text, file->is_big_endian};
    if (file->is_text && !next_line(data, &from.data))
        from.data = data->rest;
    return from;
}

static bool fail_in_record(const ply_file *file, const ply_element *element, const line_reader *data, size_t index,
                           myr_error *error)
{
    return file->is_text ? FAIL_IN(error, "line %zu", data->number)
                         : FAIL_IN(error, "%.*s %zu of %zu", QUOTE(element->name), index, element->count);
}

bool ply_read_record(const ply_file *file, const ply_element *element, line_reader *data, size_t index,
                     ply_record *record, myr_error *error)
{
    cursor from = start_record(file, data);
    for (size_t i = 0; i < element->properties.count; i++)
        if (!read_property(file, element, &element->properties.items[i], &from, record, error))
            return fail_in_record(file, element, data, index, error);
    if (!file->is_text) {
        data->rest.at = from.data.at;
    } else if (skip_blanks(&from.data)) {
        error_set(error, MYR_ERROR_FORMAT, "more numbers than the header declares for a %.*s", QUOTE(element->name));
        return fail_in_record(file, element, data, index, error);
    }
    if (file->has_faces && element->kind == ELEMENT_VERTEX && !dvec3_is_finite(dvec3_load(&record->values[ROLE_X]))) {
        error_set(error, MYR_ERROR_FORMAT, "the position is not a finite number");
        return fail_in_record(file, element, data, index, error);
    }
    return true;
}

static size_t count_strip_triangles(const polygon *strip)
{
    size_t total = 0;
    for (size_t i = 0, run = 0; i < strip->vertices.count; i++) {
        run = strip->vertices.items[i] == NO_INDEX ? 0 : run + 1;
        total += run >= 3;
    }
    return total;
}

bool ply_count_record(const ply_file *file, const ply_element *element, line_reader *data, size_t index,
                      ply_record *scratch, size_t *triangle_count, myr_error *error)
{
    if (element->kind == ELEMENT_STRIP) {
        if (!ply_read_record(file, element, data, index, scratch, error))
            return false;
        *triangle_count += count_strip_triangles(&scratch->face);
        return true;
    }
    cursor from = start_record(file, data);
    for (size_t i = 0; i < element->properties.count; i++) {
        const ply_property *property = &element->properties.items[i];
        size_t length = 1;
        if (property->is_list && !read_length(&from, property, &length, error))
            return fail_in_record(file, element, data, index, error);
        if (property->role == ROLE_INDICES && element->kind == ELEMENT_FACE) {
            *triangle_count += MAX(length, 2) - 2;
            if (file->is_text)
                return true;
        }
        if (!skip_values(&from, property->type, length, error))
            return fail_in_record(file, element, data, index, error);
    }
    if (!file->is_text)
        data->rest.at = from.data.at;
    return true;
}

void ply_record_free(ply_record *source)
{
    polygon_free(&source->face);
    free(source->uvs.items);
}
