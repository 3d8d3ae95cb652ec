// The first pass over an OBJ file, which finds what each piece holds so that threads can fill the arrays in place.
#pragma once

#include "import/obj_materials.h"
#include "import/pieces.h"

typedef enum obj_statement {
    OBJ_POSITION,
    OBJ_UV,
    OBJ_NORMAL, // the three tables, in the order in which a corner names them
    OBJ_FACE,
    OBJ_SMOOTHING,
    OBJ_USE_MATERIAL,
    OBJ_LIBRARY,
    OBJ_POINTS,
    OBJ_LINE,
    OBJ_OTHER
} obj_statement;

enum { OBJ_TABLE_COUNT = 3 };

// What a part of the file adds up to.
typedef struct obj_state {
    size_t table_sizes[OBJ_TABLE_COUNT];
    size_t line_count, triangle_count, use_count;
    uint32_t smoothing_group; // the last one set
    bool has_smoothing, has_colors, has_faces, has_points_or_lines;
} obj_state;

typedef struct obj_piece {
    line_reader lines;
    obj_state own, before;
    ARRAY(text) uses;
    ARRAY(text) libraries;
    bool starts_with_faces; // before its first usemtl
} obj_piece;

typedef struct obj_file {
    line_reader lines;
    ARRAY(obj_piece) pieces;
    ARRAY(material_use) uses;
    ARRAY(text) libraries;
    obj_state total;
    bool has_faces_without_material;
} obj_file;

bool obj_survey(obj_file *result, read_progress *progress, myr_error *error);
void obj_free(obj_file *source);

// Reads the keyword of a line.
static inline obj_statement obj_next_statement(text *line)
{
    text word = next_word(line);
    if (word_is(word, "v"))
        return OBJ_POSITION;
    if (word_is(word, "f"))
        return OBJ_FACE;
    if (word_is(word, "vt"))
        return OBJ_UV;
    if (word_is(word, "vn"))
        return OBJ_NORMAL;
    if (word_is(word, "s"))
        return OBJ_SMOOTHING;
    if (word_is(word, "usemtl"))
        return OBJ_USE_MATERIAL;
    if (word_is(word, "p"))
        return OBJ_POINTS;
    if (word_is(word, "l"))
        return OBJ_LINE;
    return word_is(word, "mtllib") ? OBJ_LIBRARY : OBJ_OTHER;
}

// Up to where a comment starts.
static inline text without_comment(text line)
{
    const char *mark = memchr(line.at, '#', line.end - line.at);
    return (text){line.at, mark ? mark : line.end};
}

// The group that the rest of an `s` line names.
uint32_t obj_smoothing_group(text line);

// obj_loose.c: adds a mesh for the file's points and one for its lines, from the positions of the model's first mesh.
bool obj_add_points_and_lines(const obj_file *file, model *result, myr_error *error);
