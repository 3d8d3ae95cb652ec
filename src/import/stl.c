// STL, text and binary. Facet normals are often wrong and never smooth, so they are ignored.
#include "base/jobs.h"
#include "import/pieces.h"
#include "import/single_mesh.h"
#include "import/text.h"
#include "import/weld.h"

enum { COUNT_OFFSET = 80, HEADER_SIZE = 84, FACET_SIZE = 50, NORMAL_SIZE = 12, SNIFFED_SIZE = 512 };

static uint32_t declared_count(bytes file)
{
    uint32_t count;
    memcpy(&count, file.data + COUNT_OFFSET, sizeof count);
    return count;
}

static bool begins_with(text word, const char *name)
{
    return word_is((text){word.at, word.at + MIN((size_t)(word.end - word.at), strlen(name))}, name);
}

// Binary files may begin with "solid" too, but they have control characters in their count and facets.
static bool is_text(bytes file)
{
    if (file.size >= HEADER_SIZE && file.size == HEADER_SIZE + (size_t)declared_count(file) * FACET_SIZE)
        return false;
    for (size_t i = COUNT_OFFSET; i < MIN(file.size, (size_t)SNIFFED_SIZE); i++)
        if (file.data[i] < '\t')
            return false;
    text start = lines_of(file, false).rest;
    skip_blanks(&start);
    return file.size >= HEADER_SIZE || begins_with(start, "solid");
}

// Welds straight from the file, which saves a copy of every corner.
static bool read_binary(const reader_input *input, model *result, mesh *target, myr_error *error)
{
    if (input->file.size < HEADER_SIZE)
        return FAIL(error, MYR_ERROR_FORMAT, "truncated: too short for an STL header");
    uint32_t count = declared_count(input->file);
    size_t room = (input->file.size - HEADER_SIZE) / FACET_SIZE;
    if (count > room)
        return FAIL(error, MYR_ERROR_FORMAT, "truncated: the header declares %u triangles, but there is room for %zu",
                    count, room);
    if (count == 0)
        return room == 0 || FAIL(error, MYR_ERROR_FORMAT, "the header declares no triangles, yet data follows it");
    if (!check_mesh_size(0, count, error) ||
        (count < room && !model_add_warning(result, error, "data after the %u declared triangles is left out", count)))
        return false;
    read_progress progress = progress_start(input, 3);
    weld_stream corners = {
        input->file.data + HEADER_SIZE + NORMAL_SIZE, sizeof(vec3), FACET_SIZE, sizeof(vec3), true, &progress};
    welding welded;
    bool ok = weld(&corners, 1, 3 * count, input->desc->threads, target->spill, &welded, error) &&
              weld_gather(&welded, corners, NULL, 0, &target->positions, error);
    target->triangle_count = count;
    target->vertex_count = welded.distinct_count;
    target->indices = welded.numbers;
    spill_free(target->spill, welded.firsts);
    return ok;
}

typedef struct stl_piece {
    line_reader lines;
    // Those in the piece, and then those before it.
    size_t line_count, vertex_count, facet_count;
} stl_piece;

typedef struct stl_reader {
    ARRAY(stl_piece) pieces;
    read_progress progress;
    mesh *target;
} stl_reader;

static bool count_piece(void *context, size_t index, uint32_t worker, myr_error *error)
{
    (void)worker, (void)error;
    stl_reader *reader = context;
    stl_piece piece = reader->pieces.items[index];
    line_reader lines = piece.lines;
    for (text line; next_line(&lines, &line);) {
        text keyword = next_word(&line);
        piece.vertex_count += word_is(keyword, "vertex");
        piece.facet_count += word_is(keyword, "endfacet");
    }
    piece.line_count = lines.number;
    reader->pieces.items[index] = piece;
    progress_advance(&reader->progress, piece.lines.rest.at, piece.lines.rest.end);
    return true;
}

static bool read_line(const mesh *target, stl_piece *before, text line, myr_error *error)
{
    text keyword = next_word(&line);
    if (word_is(keyword, "vertex")) {
        dvec3 position;
        if (!expect_position(&line, &position, error))
            return false;
        if (before->vertex_count == target->vertex_count)
            return FAIL_CHANGED(error);
        target->positions[before->vertex_count++] = vec3_from(dvec3_sub(position, target->origin));
        return true;
    }
    if (word_is(keyword, "endfacet"))
        return before->vertex_count == 3 * ++before->facet_count ||
               FAIL(error, MYR_ERROR_FORMAT, "the facet does not have three vertices");
    return word_is(keyword, "facet") || begins_with(keyword, "outer") || begins_with(keyword, "end") ||
           begins_with(keyword, "solid") || word_is(keyword, "color") ||
           FAIL(error, MYR_ERROR_FORMAT, "\"%.*s\" is not an STL keyword", QUOTE(keyword));
}

static bool read_piece(void *context, size_t index, uint32_t worker, myr_error *error)
{
    (void)worker;
    stl_reader *reader = context;
    stl_piece piece = reader->pieces.items[index];
    line_reader lines = piece.lines;
    for (text line; next_line(&lines, &line);)
        if (!read_line(reader->target, &piece, line, error))
            return FAIL_IN(error, "line %zu", piece.line_count + lines.number);
    progress_advance(&reader->progress, piece.lines.rest.at, piece.lines.rest.end);
    return true;
}

static bool ends_with_endsolid(line_reader lines)
{
    text last = trimmed(lines.rest);
    const char *newline = memrchr(last.at, lines.newline, last.end - last.at);
    last.at = newline ? newline : last.at;
    text word = next_word(&last);
    return begins_with(word, "endsolid") || (word_is(word, "end") && word_is(next_word(&last), "solid"));
}

static bool read_pieces(stl_reader *reader, line_reader all, uint32_t threads, myr_error *error)
{
    size_t size = piece_size(all.rest.end - all.rest.at, threads);
    for (line_reader rest = all; rest.rest.at < rest.rest.end;)
        if (!ARRAY_PUSH(reader->pieces, (stl_piece){.lines = lines_take(&rest, size)}, error))
            return false;
    if (!parallel_for(threads, reader->pieces.count, count_piece, reader, error))
        return false;
    stl_piece total = {0};
    for (size_t i = 0; i < reader->pieces.count; i++) {
        stl_piece own = reader->pieces.items[i];
        total.lines = own.lines;
        reader->pieces.items[i] = total;
        total.line_count += own.line_count;
        total.vertex_count += own.vertex_count;
        total.facet_count += own.facet_count;
    }
    if (!ends_with_endsolid(all))
        return FAIL(error, MYR_ERROR_FORMAT, "line %zu: truncated, or not STL: there is no endsolid", total.line_count);
    mesh *target = reader->target;
    target->origin = choose_text_origin(all, "vertex");
    target->vertex_count = (uint32_t)total.vertex_count;
    target->triangle_count = (uint32_t)total.facet_count;
    return check_mesh_size(total.vertex_count, total.facet_count, error) &&
           SPILL_ALLOCATE(target->spill, target->positions, total.vertex_count, IN_ORDER, error) &&
           parallel_for(threads, reader->pieces.count, read_piece, reader, error) &&
           (total.vertex_count == 3 * total.facet_count ||
            FAIL(error, MYR_ERROR_FORMAT, "line %zu: the last facet has no endfacet", total.line_count));
}

bool read_stl(const reader_input *input, model *result, myr_error *error)
{
    stl_reader reader = {.progress = progress_start(input, 2)};
    if (!single_mesh_start(result, &reader.target, error))
        return false;
    if (!is_text(input->file))
        return read_binary(input, result, reader.target, error);
    bool ok = read_pieces(&reader, lines_of(input->file, false), input->desc->threads, error);
    free(reader.pieces.items);
    return ok;
}
