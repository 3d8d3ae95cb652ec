#include "base/jobs.h"
#include "import/obj.h"

typedef struct survey {
    obj_file *file;
    read_progress *progress;
} survey;

uint32_t obj_smoothing_group(text line)
{
    text word = next_word(&line);
    int64_t group = word_is(word, "on");
    scan_integer(&word, &group);
    return group == 0 ? SMOOTHING_FLAT : (uint32_t)((uint64_t)group % (SMOOTHING_FLAT - 1)) + 1;
}

static size_t count_words(text line)
{
    size_t count = 0;
    for (line = without_comment(line); skip_blanks(&line); count++)
        next_word(&line);
    return count;
}

// As count_words, eight characters at a time, for a line that starts with a blank and has no comment or backslash.
// Reads up to 7 bytes past the line.
static inline size_t count_plain_words(text line)
{
    const uint64_t ones = 0x0101010101010101U, high_bits = 0x80 * ones;
    size_t count = 0;
    uint64_t carried = 0;
    for (const char *at = line.at; at < line.end; at += 8) {
        uint64_t characters;
        memcpy(&characters, at, sizeof characters);
        uint64_t filled = (((characters & ~high_bits) + (0x7f - ' ') * ones) | characters) & high_bits;
        if (line.end - at < 8)
            filled &= ((uint64_t)1 << 8 * (line.end - at)) - 1;
        count += ((filled & ~(filled << 8 | carried)) >> 7) * ones >> 56;
        carried = filled >> 56;
    }
    return count;
}

static bool survey_piece(void *context, size_t index, uint32_t worker, myr_error *error)
{
    (void)worker;
    const survey *work = context;
    obj_piece *piece = &work->file->pieces.items[index];
    text all = piece->lines.rest;
    piece->lines.continues = memchr(all.at, '\\', all.end - all.at) != NULL;
    bool is_plain = !piece->lines.continues && !memchr(all.at, '#', all.end - all.at), ok = true;
    line_reader lines = piece->lines;
    obj_state own = {0};
    for (text line; ok && next_line(&lines, &line);) {
        obj_statement statement = obj_next_statement(&line);
        size_t words = 0;
        if (statement == OBJ_FACE || statement == OBJ_POSITION)
            words = is_plain && all.end - line.end >= 8 ? count_plain_words(line) : count_words(line);
        if (statement <= OBJ_NORMAL) {
            own.table_sizes[statement]++;
            own.has_colors |= words >= 6;
        } else if (statement == OBJ_FACE) {
            own.triangle_count += MAX(words, 2) - 2;
            own.has_faces = true;
        } else if (statement == OBJ_SMOOTHING) {
            own.smoothing_group = obj_smoothing_group(line);
            own.has_smoothing = true;
        } else if (statement == OBJ_USE_MATERIAL) {
            piece->starts_with_faces |= own.use_count++ == 0 && own.triangle_count > 0;
            ok = ARRAY_PUSH(piece->uses, trimmed(line), error);
        } else if (statement == OBJ_LIBRARY) {
            ok = ARRAY_PUSH(piece->libraries, line, error);
        } else {
            own.has_points_or_lines |= statement != OBJ_OTHER;
        }
    }
    piece->starts_with_faces |= own.use_count == 0 && own.triangle_count > 0;
    own.line_count = lines.number;
    piece->own = own;
    progress_advance(work->progress, all.at, all.end);
    return ok;
}

static bool add_piece(obj_file *file, obj_piece *piece, myr_error *error)
{
    obj_state *total = &file->total;
    piece->before = *total;
    file->has_faces_without_material |= total->use_count == 0 && piece->starts_with_faces;
    for (int i = 0; i < OBJ_TABLE_COUNT; i++)
        total->table_sizes[i] += piece->own.table_sizes[i];
    total->line_count += piece->own.line_count;
    total->triangle_count += piece->own.triangle_count;
    total->use_count += piece->own.use_count;
    total->has_colors |= piece->own.has_colors;
    total->has_points_or_lines |= piece->own.has_points_or_lines;
    total->has_smoothing |= piece->own.has_smoothing;
    if (piece->own.has_smoothing)
        total->smoothing_group = piece->own.smoothing_group;
    bool ok = true;
    for (size_t i = 0; ok && i < piece->uses.count; i++)
        ok = ARRAY_PUSH(file->uses, (material_use){.name = piece->uses.items[i]}, error);
    for (size_t i = 0; ok && i < piece->libraries.count; i++)
        ok = ARRAY_PUSH(file->libraries, piece->libraries.items[i], error);
    return ok;
}

bool obj_survey(obj_file *result, read_progress *progress, myr_error *error)
{
    const reader_input *input = progress->input;
    *result = (obj_file){.lines = lines_of(input->file, true)};
    size_t size = piece_size(input->file.size, input->desc->threads);
    bool ok = true;
    for (line_reader rest = result->lines; ok && rest.rest.at < rest.rest.end;)
        ok = ARRAY_PUSH(result->pieces, (obj_piece){.lines = lines_take(&rest, size)}, error);
    ok = ok &&
         parallel_for(input->desc->threads, result->pieces.count, survey_piece, &(survey){result, progress}, error);
    for (size_t i = 0; ok && i < result->pieces.count; i++)
        ok = add_piece(result, &result->pieces.items[i], error);
    for (int i = 0; ok && i < OBJ_TABLE_COUNT; i++)
        ok = check_mesh_size(result->total.table_sizes[i], result->total.triangle_count, error);
    return ok;
}

void obj_free(obj_file *source)
{
    for (size_t i = 0; i < source->pieces.count; i++) {
        free(source->pieces.items[i].uses.items);
        free(source->pieces.items[i].libraries.items);
    }
    free(source->pieces.items);
    free(source->uses.items);
    free(source->libraries.items);
}
