// Wavefront OBJ. After the survey, one pass reads the tables and another the faces, which need the positions.
#include "import/obj.h"

#include "base/jobs.h"
#include "import/polygon.h"
#include "import/single_mesh.h"
#include "import/weld.h"

#include <stdatomic.h>

typedef struct obj_reader {
    obj_file file;
    read_progress progress;
    mesh *target;
    corner_attributes corners;
    double full_color;
    atomic_bool has_byte_colors;
    atomic_bool indices_differ; // a corner has another index into one table than into the others
} obj_reader;

// After the position may come a weight, or a colour with or without alpha.
static bool read_color(obj_reader *reader, text line, size_t index, myr_error *error)
{
    double channels[4] = {0};
    int count = 0;
    for (line = without_comment(line); count < 4 && skip_blanks(&line); count++)
        if (!expect_number(&line, &channels[count], error))
            return false;
    if (count >= 3 && reader->full_color == 1 && is_byte_color(channels) && !reader->has_byte_colors)
        reader->has_byte_colors = true;
    reader->target->colors[index] = count >= 3 ? pack_color(channels, reader->full_color) | 0xff000000U : UINT32_MAX;
    return true;
}

static bool read_entry(obj_reader *reader, obj_statement table, text line, size_t index, myr_error *error)
{
    dvec3 value = {0};
    if (index >= reader->file.total.table_sizes[table])
        return FAIL_CHANGED(error);
    if (table == OBJ_POSITION) {
        if (!expect_position(&line, &value, error))
            return false;
        reader->target->positions[index] = vec3_from(dvec3_sub(value, reader->target->origin));
        return !reader->target->colors || read_color(reader, line, index, error);
    }
    if (!expect_number(&line, &value.x, error))
        return false;
    if (table == OBJ_UV) {
        if (skip_blanks(&line) && *line.at != '#' && !expect_number(&line, &value.y, error))
            return false;
        reader->corners.uvs[index] = (vec2){(float)value.x, (float)(1 - value.y)};
        return true;
    }
    if (!expect_number(&line, &value.y, error) || !expect_number(&line, &value.z, error))
        return false;
    reader->corners.normals[index] = vec3_from(value);
    return true;
}

static bool read_tables(void *context, size_t index, uint32_t worker, myr_error *error)
{
    (void)worker;
    obj_reader *reader = context;
    const obj_piece *piece = &reader->file.pieces.items[index];
    const size_t *sizes = piece->own.table_sizes;
    size_t left = sizes[OBJ_POSITION] + sizes[OBJ_UV] + sizes[OBJ_NORMAL];
    obj_state state = piece->before;
    line_reader lines = piece->lines;
    for (text line; left > 0 && next_line(&lines, &line);) {
        obj_statement statement = obj_next_statement(&line);
        if (statement > OBJ_NORMAL)
            continue;
        if (!read_entry(reader, statement, line, state.table_sizes[statement]++, error))
            return FAIL_IN(error, "line %zu", state.line_count + lines.number);
        left--;
    }
    progress_advance(&reader->progress, piece->lines.rest.at, lines.rest.at);
    return true;
}

// Scratch for one piece's faces.
typedef struct face_reader {
    const obj_reader *reader;
    obj_state state;
    polygon face;
    ARRAY(uvec2) attributes; // the uv and normal of each vertex of `face`
    bool indices_differ;
} face_reader;

// Indices count from 1, or back from the last entry so far.
static inline bool resolve_index(const face_reader *faces, int table, int64_t written, uint32_t *index,
                                 myr_error *error)
{
    static const char *const names[] = {"vertex", "texture coordinate", "normal"};
    size_t size = faces->reader->file.total.table_sizes[table];
    int64_t resolved = written < 0 ? (int64_t)faces->state.table_sizes[table] + written : written - 1;
    if ((uint64_t)resolved < size)
        *index = (uint32_t)resolved;
    // Some writers name attributes that they never wrote, or put 0 for none.
    else if (table == OBJ_POSITION || (size > 0 && written != 0))
        return FAIL(error, MYR_ERROR_FORMAT, "%s %lld does not exist: the file has %zu", names[table],
                    (long long)written, size);
    return true;
}

// Reads v, v/vt, v//vn or v/vt/vn.
static inline bool read_corner(const face_reader *faces, text *line, uint32_t indices[OBJ_TABLE_COUNT],
                               myr_error *error)
{
    text rest = *line;
    for (int table = 0; table < OBJ_TABLE_COUNT; table++) {
        int64_t written;
        if (scan_integer(&rest, &written) && !resolve_index(faces, table, written, &indices[table], error))
            return false;
        if (rest.at == rest.end || *rest.at != '/')
            break;
        rest.at++;
    }
    text after = rest;
    skip_blanks(&after);
    if (indices[OBJ_POSITION] != NO_INDEX && (after.at > rest.at || rest.at == rest.end || *rest.at == '#')) {
        *line = after;
        return true;
    }
    text word = next_word(line);
    return FAIL(error, MYR_ERROR_FORMAT, "\"%.*s\" is not a corner of a face", QUOTE(word));
}

static void store_triangles(face_reader *faces)
{
    const obj_reader *reader = faces->reader;
    const polygon *face = &faces->face;
    size_t first = faces->state.triangle_count, end = faces->state.triangle_count += face->corners.count / 3;
    for (size_t i = 0; i < face->corners.count; i++) {
        uint32_t corner = face->corners.items[i];
        reader->target->indices[3 * first + i] = face->vertices.items[corner];
        if (reader->corners.uv_indices)
            reader->corners.uv_indices[3 * first + i] = faces->attributes.items[corner].x;
        if (reader->corners.normal_indices)
            reader->corners.normal_indices[3 * first + i] = faces->attributes.items[corner].y;
    }
    size_t use_count = faces->state.use_count;
    for (size_t i = first; reader->corners.materials && i < end; i++)
        reader->corners.materials[i] = use_count ? reader->file.uses.items[use_count - 1].material : 0;
    for (size_t i = first; reader->target->smoothing_groups && i < end; i++)
        reader->target->smoothing_groups[i] = faces->state.smoothing_group;
}

static bool read_face(face_reader *faces, text line, bool is_last_line, myr_error *error)
{
    const corner_attributes *corners = &faces->reader->corners;
    faces->face.vertices.count = faces->attributes.count = 0;
    for (skip_blanks(&line); line.at < line.end && *line.at != '#';) {
        uint32_t indices[OBJ_TABLE_COUNT] = {NO_INDEX, NO_INDEX, NO_INDEX};
        if (!read_corner(faces, &line, indices, error) ||
            !ARRAY_PUSH(faces->face.vertices, indices[OBJ_POSITION], error) ||
            !ARRAY_PUSH(faces->attributes, ((uvec2){indices[OBJ_UV], indices[OBJ_NORMAL]}), error))
            return false;
        faces->indices_differ |= (corners->uvs && indices[OBJ_UV] != indices[OBJ_POSITION]) ||
                                 (corners->normals && indices[OBJ_NORMAL] != indices[OBJ_POSITION]);
    }
    if (faces->face.vertices.count < 3 && is_last_line)
        return FAIL(error, MYR_ERROR_FORMAT, "truncated: the last face has fewer than three corners");
    if (!polygon_triangulate(&faces->face, faces->reader->target->positions, error))
        return false;
    const obj_state *total = &faces->reader->file.total;
    if (faces->state.triangle_count + faces->face.corners.count / 3 > total->triangle_count ||
        faces->state.use_count > total->use_count)
        return FAIL_CHANGED(error);
    store_triangles(faces);
    return true;
}

static bool read_faces(void *context, size_t index, uint32_t worker, myr_error *error)
{
    (void)worker;
    obj_reader *reader = context;
    const obj_piece *piece = &reader->file.pieces.items[index];
    if (!piece->own.has_faces)
        return true;
    face_reader faces = {.reader = reader, .state = piece->before};
    line_reader lines = piece->lines;
    bool ok = true;
    for (text line; ok && next_line(&lines, &line);) {
        obj_statement statement = obj_next_statement(&line);
        if (statement == OBJ_FACE)
            ok = read_face(&faces, line, lines.rest.at == reader->file.lines.rest.end, error);
        else if (statement <= OBJ_NORMAL)
            faces.state.table_sizes[statement]++;
        else if (statement == OBJ_SMOOTHING)
            faces.state.smoothing_group = obj_smoothing_group(line);
        else if (statement == OBJ_USE_MATERIAL)
            faces.state.use_count++;
    }
    if (faces.indices_differ)
        reader->indices_differ = true;
    polygon_free(&faces.face);
    free(faces.attributes.items);
    progress_advance(&reader->progress, piece->lines.rest.at, piece->lines.rest.end);
    return ok || FAIL_IN(error, "line %zu", piece->before.line_count + lines.number);
}

// Sets the mesh's material, and is true if that is not the only one.
static bool has_several_materials(const obj_file *file, mesh *target)
{
    if (file->uses.count > 0 && !file->has_faces_without_material)
        target->material = file->uses.items[0].material;
    for (size_t i = 0; i < file->uses.count; i++)
        if (file->uses.items[i].material != target->material)
            return true;
    return false;
}

static bool allocate_arrays(obj_reader *reader, myr_error *error)
{
    const obj_state *total = &reader->file.total;
    mesh *target = reader->target;
    corner_attributes *corners = &reader->corners;
    size_t uv_count = total->table_sizes[OBJ_UV], normal_count = total->table_sizes[OBJ_NORMAL];
    size_t count = total->triangle_count;
    spill *pool = target->spill;
    target->vertex_count = (uint32_t)total->table_sizes[OBJ_POSITION];
    target->triangle_count = (uint32_t)count;
    return SPILL_ALLOCATE(pool, target->positions, target->vertex_count, ANY_ORDER, error) &&
           SPILL_ALLOCATE(pool, target->indices, 3 * count, IN_ORDER, error) &&
           (!total->has_colors || SPILL_ALLOCATE(pool, target->colors, target->vertex_count, ANY_ORDER, error)) &&
           (!total->has_smoothing || SPILL_ALLOCATE(pool, target->smoothing_groups, count, IN_ORDER, error)) &&
           (!has_several_materials(&reader->file, target) ||
            SPILL_ALLOCATE(pool, corners->materials, count, IN_ORDER, error)) &&
           (!uv_count || (SPILL_ALLOCATE(pool, corners->uvs, uv_count, ANY_ORDER, error) &&
                          SPILL_ALLOCATE(pool, corners->uv_indices, 3 * count, IN_ORDER, error))) &&
           (!normal_count || (SPILL_ALLOCATE(pool, corners->normals, normal_count, ANY_ORDER, error) &&
                              SPILL_ALLOCATE(pool, corners->normal_indices, 3 * count, IN_ORDER, error)));
}

// Where the tables run in step with the positions, they are the vertices' arrays already.
static void adopt_tables(obj_reader *reader)
{
    const size_t *sizes = reader->file.total.table_sizes;
    for (int table = OBJ_UV; table <= OBJ_NORMAL; table++)
        if (reader->indices_differ || (sizes[table] > 0 && sizes[table] < sizes[OBJ_POSITION]))
            return;
    corner_attributes *corners = &reader->corners;
    reader->target->uvs[0] = corners->uvs;
    reader->target->normals = corners->normals;
    spill_free(reader->target->spill, corners->uv_indices);
    spill_free(reader->target->spill, corners->normal_indices);
    *corners = (corner_attributes){.materials = corners->materials};
}

static bool read_mesh(obj_reader *reader, model *result, uint32_t threads, myr_error *error)
{
    size_t piece_count = reader->file.pieces.count;
    reader->target->origin = choose_text_origin(reader->file.lines, "v");
    reader->full_color = 1;
    if (!allocate_arrays(reader, error) || !parallel_for(threads, piece_count, read_tables, reader, error))
        return false;
    reader->full_color = 255;
    if ((reader->has_byte_colors && !parallel_for(threads, piece_count, read_tables, reader, error)) ||
        !parallel_for(threads, piece_count, read_faces, reader, error))
        return false;
    if (reader->target->triangle_count == 0 && reader->target->vertex_count == 0)
        return FAIL(error, MYR_ERROR_FORMAT, "no vertices: not an OBJ file in ASCII or UTF-8");
    if (reader->file.total.has_points_or_lines && !obj_add_points_and_lines(&reader->file, result, error))
        return false;
    reader->target = result->meshes.items;
    if (reader->target->triangle_count == 0 && result->meshes.count > 1)
        return true;
    if (reader->target->triangle_count == 0)
        return FAIL(error, MYR_ERROR_UNSUPPORTED, "%u points and no faces: a point cloud, curves, or a truncated file",
                    reader->target->vertex_count);
    adopt_tables(reader);
    return mesh_apply_corners(reader->target, &reader->corners, threads, error);
}

bool read_obj(const reader_input *input, model *result, myr_error *error)
{
    obj_reader reader = {.progress = progress_start(input, 2)};
    const obj_file *file = &reader.file;
    bool ok = obj_survey(&reader.file, &reader.progress, error) && single_mesh_start(result, &reader.target, error) &&
              obj_load_materials(input->others, file->libraries.items, file->libraries.count, file->uses.items,
                                 file->uses.count, error) &&
              read_mesh(&reader, result, input->desc->threads, error);
    if (ok)
        single_mesh_settle_colors(result);
    corner_attributes_free(result->spill, &reader.corners);
    obj_free(&reader.file);
    return ok;
}
