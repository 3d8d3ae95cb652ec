// The parts of the PLY reader: the header, the records, and where in the file they lie.
#pragma once

#include "import/pieces.h"
#include "import/polygon.h"
#include "import/text.h"

typedef enum ply_type {
    PLY_I8,
    PLY_U8,
    PLY_I16,
    PLY_U16,
    PLY_I32,
    PLY_U32,
    PLY_I64,
    PLY_U64,
    PLY_F32,
    PLY_F64
} ply_type;

static inline size_t ply_type_size(ply_type type)
{
    static const uint8_t sizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
    return sizes[type];
}

// What a property means to us. The last two are lists.
typedef enum ply_role {
    ROLE_NONE,
    ROLE_X,
    ROLE_Y,
    ROLE_Z,
    ROLE_NX,
    ROLE_NY,
    ROLE_NZ,
    ROLE_RED,
    ROLE_GREEN,
    ROLE_BLUE,
    ROLE_ALPHA,
    ROLE_U,
    ROLE_V,
    ROLE_TEXTURE,
    ROLE_INDICES,
    ROLE_UVS,
    ROLE_COUNT
} ply_role;

typedef struct ply_property {
    ply_type type, count_type;
    bool is_list;
    ply_role role;
} ply_property;

typedef enum ply_kind { ELEMENT_OTHER, ELEMENT_VERTEX, ELEMENT_FACE, ELEMENT_STRIP } ply_kind;

// A run of one element's records.
typedef struct ply_piece {
    line_reader data; // also for binary, which has no lines
    size_t first_record, record_count;
    size_t first_triangle, triangle_count;
} ply_piece;

typedef struct ply_element {
    text name;
    ply_kind kind;
    size_t count;
    ARRAY(ply_property) properties;
    bool has[ROLE_COUNT];
    ply_type types[ROLE_COUNT];
    size_t record_size; // in a binary file whose records all have lists of the same lengths; else 0
    ARRAY(ply_piece) pieces;
} ply_element;

typedef struct ply_file {
    bool is_text, is_big_endian, has_faces;
    ARRAY(ply_element) elements;
    ARRAY(text) textures;
    line_reader body;
    size_t vertex_count, triangle_count;
    bool has_excess; // data follows the last element
} ply_file;

// Refuses counts that the file is too short for.
bool ply_read_header(bytes file, ply_file *result, myr_error *error);
void ply_free(ply_file *source);

// Cuts every element into pieces and counts the triangles.
bool ply_find_pieces(ply_file *file, read_progress *progress, myr_error *error);

// One record. Zero is empty, and its arrays are reused by the next.
typedef struct ply_record {
    double values[ROLE_COUNT];
    polygon face; // `vertices` are the indices; in a strip, NO_INDEX starts another
    ARRAY(float) uvs;
} ply_record;

// Reads the next record of `data`. Errors name the line or the record, whose number is `index`.
bool ply_read_record(const ply_file *file, const ply_element *element, line_reader *data, size_t index,
                     ply_record *record, myr_error *error);

// Passes over the next record, and adds the triangles that it makes to `triangle_count`.
bool ply_count_record(const ply_file *file, const ply_element *element, line_reader *data, size_t index,
                      ply_record *scratch, size_t *triangle_count, myr_error *error);
void ply_record_free(ply_record *source);

// The binary value at `at`.
double ply_value(const char *at, ply_type type, bool is_big_endian);
