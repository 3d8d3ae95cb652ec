// Turns the records of a PLY file into a mesh, or with no faces into a point cloud.
#include "import/ply.h"

#include "base/jobs.h"
#include "import/single_mesh.h"
#include "import/weld.h"

#include <stdatomic.h>

typedef struct ply_reader {
    ply_file file;
    read_progress progress;
    uint32_t threads;
    mesh *target;
    corner_attributes corners;
    // Of the element being read.
    const ply_element *element;
    double full_color;
    atomic_bool has_byte_colors;
} ply_reader;

static bool has_three(const ply_element *element, ply_role first)
{
    return element->has[first] && element->has[first + 1] && element->has[first + 2];
}

static uint32_t record_color(ply_reader *reader, const ply_record *record)
{
    const double *channels = &record->values[ROLE_RED];
    if (reader->full_color == 1 && is_byte_color(channels) && !reader->has_byte_colors)
        reader->has_byte_colors = true;
    return pack_color(channels, reader->full_color) | (reader->element->has[ROLE_ALPHA] ? 0 : 0xff000000U);
}

static void store_vertex(ply_reader *reader, const ply_record *record, size_t index)
{
    const mesh *target = reader->target;
    const double *values = record->values;
    target->positions[index] = vec3_from(dvec3_sub(dvec3_load(&values[ROLE_X]), target->origin));
    if (target->normals)
        target->normals[index] = vec3_from(dvec3_load(&values[ROLE_NX]));
    if (target->uvs[0])
        target->uvs[0][index] = (vec2){(float)values[ROLE_U], (float)(1 - values[ROLE_V])};
    if (target->colors)
        target->colors[index] = record_color(reader, record);
}

static bool unroll_strip(polygon *strip, myr_error *error)
{
    if (!ARRAY_RESERVE(strip->corners, 3 * strip->vertices.count, error))
        return false;
    strip->corners.count = 0;
    for (uint32_t i = 0, run = 0; i < strip->vertices.count; i++) {
        run = strip->vertices.items[i] == NO_INDEX ? 0 : run + 1;
        if (run < 3)
            continue;
        strip->corners.items[strip->corners.count++] = i - 1 - run % 2;
        strip->corners.items[strip->corners.count++] = i - 2 + run % 2;
        strip->corners.items[strip->corners.count++] = i;
    }
    return true;
}

// Advances `triangle` past those that it stores.
static bool store_face(ply_reader *reader, ply_record *record, size_t *triangle, myr_error *error)
{
    polygon *face = &record->face;
    const corner_attributes *corners = &reader->corners;
    if (!(reader->element->kind == ELEMENT_STRIP ? unroll_strip(face, error)
                                                 : polygon_triangulate(face, reader->target->positions, error)))
        return false;
    size_t first = *triangle;
    *triangle += face->corners.count / 3;
    if (*triangle > reader->target->triangle_count)
        return FAIL_CHANGED(error);
    for (size_t i = 0; i < face->corners.count; i++)
        reader->target->indices[3 * first + i] = face->vertices.items[face->corners.items[i]];
    bool has_uvs = corners->uvs && record->uvs.count >= 2 * face->vertices.count;
    for (size_t i = 0; has_uvs && i < face->corners.count; i++) {
        const float *uv = &record->uvs.items[2 * (size_t)face->corners.items[i]];
        corners->uvs[3 * first + i] = (vec2){uv[0], 1 - uv[1]};
    }
    for (size_t i = first; corners->colors && i < *triangle; i++)
        corners->colors[i] = has_three(reader->element, ROLE_RED) ? record_color(reader, record) : UINT32_MAX;
    // Material 0 has no picture.
    double texture = record->values[ROLE_TEXTURE];
    for (size_t i = first; corners->materials && i < *triangle; i++)
        corners->materials[i] =
            texture >= 0 && texture < (double)reader->file.textures.count ? (uint32_t)texture + 1 : 0;
    return true;
}

// The layouts of most big files are copied without decoding. These two return false for any other, and for bad data.

static bool copy_positions(const ply_reader *reader, const ply_piece *piece)
{
    const ply_element *element = reader->element;
    const mesh *target = reader->target;
    if (element->kind != ELEMENT_VERTEX || target->normals || target->uvs[0] || target->colors)
        return false;
    for (int i = 0; i < 3; i++)
        if ((int)element->properties.items[i].role != ROLE_X + i || element->properties.items[i].type != PLY_F32)
            return false;
    for (size_t i = 0; i < piece->record_count; i++)
        memcpy(&target->positions[piece->first_record + i], piece->data.rest.at + i * element->record_size,
               sizeof(vec3));
    return true;
}

static bool copy_triangles(const ply_reader *reader, const ply_piece *piece)
{
    const ply_element *element = reader->element;
    const ply_property *list = element->properties.items;
    if (element->kind != ELEMENT_FACE || list->role != ROLE_INDICES ||
        (list->type != PLY_I32 && list->type != PLY_U32) || piece->triangle_count != piece->record_count ||
        reader->corners.uvs || reader->corners.colors || reader->corners.materials)
        return false;
    uint32_t *indices = reader->target->indices + 3 * piece->first_triangle;
    const char *at = piece->data.rest.at + ply_type_size(list->count_type);
    size_t count = piece->record_count, stride = element->record_size;
    for (size_t i = 0; i < count; i++)
        memcpy(indices + 3 * i, at + i * stride, 3 * sizeof *indices);
    uint32_t any_outside = 0, vertex_count = reader->target->vertex_count;
    for (size_t i = 0; i < 3 * count; i++)
        any_outside |= indices[i] >= vertex_count;
    return !any_outside;
}

static bool decode_piece(ply_reader *reader, const ply_piece *piece, myr_error *error)
{
    line_reader data = piece->data;
    ply_record record = {0};
    size_t triangle = piece->first_triangle;
    bool ok = true;
    for (size_t i = piece->first_record; ok && i < piece->first_record + piece->record_count; i++) {
        ok = ply_read_record(&reader->file, reader->element, &data, i, &record, error);
        if (ok && reader->element->kind == ELEMENT_VERTEX)
            store_vertex(reader, &record, i);
        else if (ok)
            ok = store_face(reader, &record, &triangle, error);
    }
    ply_record_free(&record);
    return ok;
}

static bool read_piece(void *context, size_t index, uint32_t worker, myr_error *error)
{
    (void)worker;
    ply_reader *reader = context;
    const ply_piece *piece = &reader->element->pieces.items[index];
    bool is_plain = reader->element->record_size && !reader->file.is_big_endian;
    bool ok = (is_plain && (copy_positions(reader, piece) || copy_triangles(reader, piece))) ||
              decode_piece(reader, piece, error);
    progress_advance(&reader->progress, piece->data.rest.at, piece->data.rest.end);
    return ok;
}

static bool read_element(ply_reader *reader, const ply_element *element, myr_error *error)
{
    ply_type color_type = element->types[ROLE_RED];
    reader->element = element;
    reader->full_color = color_type >= PLY_F32 ? 1 : color_type == PLY_U16 ? 65535 : 255;
    reader->has_byte_colors = false;
    if (!parallel_for(reader->threads, element->pieces.count, read_piece, reader, error))
        return false;
    reader->full_color = 255;
    return !reader->has_byte_colors || parallel_for(reader->threads, element->pieces.count, read_piece, reader, error);
}

static bool find_origin(ply_reader *reader, const ply_element *vertices, myr_error *error)
{
    const ply_type *types = vertices->types;
    if (!reader->file.is_text && types[ROLE_X] == PLY_F32 && types[ROLE_Y] == PLY_F32 && types[ROLE_Z] == PLY_F32)
        return true;
    line_reader data = vertices->pieces.items[0].data;
    data.rest.end = reader->file.body.rest.end;
    origin_samples samples = {0};
    ply_record record = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < vertices->count && samples.count < ORIGIN_SAMPLES; i++) {
        ok = ply_read_record(&reader->file, vertices, &data, i, &record, error);
        samples.positions[samples.count] = dvec3_load(&record.values[ROLE_X]);
        keep_origin_sample(&samples);
    }
    ply_record_free(&record);
    if (ok)
        reader->target->origin = choose_origin(&samples);
    return ok;
}

static bool read_vertices(ply_reader *reader, const ply_element *vertices, myr_error *error)
{
    mesh *target = reader->target;
    spill *pool = target->spill;
    size_t count = vertices->count;
    bool has_uvs = vertices->has[ROLE_U] && vertices->has[ROLE_V] && !reader->corners.uvs;
    return SPILL_ALLOCATE(pool, target->positions, count, ANY_ORDER, error) &&
           (!has_three(vertices, ROLE_NX) || SPILL_ALLOCATE(pool, target->normals, count, ANY_ORDER, error)) &&
           (!has_three(vertices, ROLE_RED) || SPILL_ALLOCATE(pool, target->colors, count, ANY_ORDER, error)) &&
           (!has_uvs || SPILL_ALLOCATE(pool, target->uvs[0], count, ANY_ORDER, error)) &&
           find_origin(reader, vertices, error) && read_element(reader, vertices, error);
}

static bool allocate_faces(ply_reader *reader, myr_error *error)
{
    bool has_uvs = false, has_colors = false, has_vertex_colors = false, has_textures = false;
    for (size_t i = 0; i < reader->file.elements.count; i++) {
        const ply_element *element = &reader->file.elements.items[i];
        if (element->kind == ELEMENT_VERTEX) {
            has_vertex_colors = has_three(element, ROLE_RED);
        } else {
            has_uvs |= element->has[ROLE_UVS];
            has_colors |= has_three(element, ROLE_RED);
            has_textures |= element->has[ROLE_TEXTURE] && reader->file.textures.count > 1;
        }
    }
    spill *pool = reader->target->spill;
    size_t count = reader->file.triangle_count;
    return SPILL_ALLOCATE(pool, reader->target->indices, 3 * count, IN_ORDER, error) &&
           (!has_uvs || SPILL_ALLOCATE(pool, reader->corners.uvs, 3 * count, IN_ORDER, error)) &&
           (!has_colors || has_vertex_colors || SPILL_ALLOCATE(pool, reader->corners.colors, count, IN_ORDER, error)) &&
           (!has_textures || SPILL_ALLOCATE(pool, reader->corners.materials, count, IN_ORDER, error));
}

static bool read_mesh(ply_reader *reader, myr_error *error)
{
    const ply_file *file = &reader->file;
    reader->target->vertex_count = (uint32_t)file->vertex_count;
    reader->target->triangle_count = (uint32_t)file->triangle_count;
    reader->target->kind = file->has_faces ? MESH_TRIANGLES : MESH_POINTS;
    bool ok = !file->has_faces || allocate_faces(reader, error);
    // Cutting polygons needs the positions, wherever they are in the file.
    for (size_t i = 0; ok && i < file->elements.count; i++)
        if (file->elements.items[i].kind == ELEMENT_VERTEX)
            ok = read_vertices(reader, &file->elements.items[i], error);
    for (size_t i = 0; ok && i < file->elements.count; i++)
        if (file->elements.items[i].kind >= ELEMENT_FACE)
            ok = read_element(reader, &file->elements.items[i], error);
    return ok && mesh_apply_corners(reader->target, &reader->corners, reader->threads, error);
}

// Some programs write zeros for the normals that a cloud lacks.
static bool has_real_normals(const mesh *cloud)
{
    for (size_t v = 0; cloud->normals && v < cloud->vertex_count; v++)
        if (vec3_dot(cloud->normals[v], cloud->normals[v]) > 0)
            return true;
    return false;
}

static bool add_materials(const ply_reader *reader, const reader_input *input, model *result, myr_error *error)
{
    for (size_t i = 0; reader->target->uvs[0] && i < reader->file.textures.count; i++) {
        char name[PATH_MAX];
        text_copy(name, sizeof name, reader->file.textures.items[i]);
        material surface = default_material();
        if (!material_set_picture(input->others, &surface, input->path, name, error) ||
            !ARRAY_PUSH(result->materials, surface, error))
            return false;
        reader->target->material = 1;
    }
    if (!reader->target->uvs[0]) {
        spill_free(reader->target->spill, reader->target->vertex_materials);
        reader->target->vertex_materials = NULL;
    }
    single_mesh_settle_colors(result);
    mesh *only = reader->target;
    if (only->kind == MESH_POINTS) {
        // With neither normals nor colours, an unlit cloud would be a bare silhouette.
        bool has_normals = has_real_normals(only), is_bare = !has_normals && !only->colors && !only->uvs[0];
        result->materials.items[only->material].flags |=
            material_flags_for(MESH_POINTS, has_normals || is_bare) | (is_bare ? MATERIAL_NO_NORMALS : 0);
    }
    return true;
}

bool read_ply(const reader_input *input, model *result, myr_error *error)
{
    ply_reader reader = {.threads = input->desc->threads};
    bool ok = ply_read_header(input->file, &reader.file, error);
    reader.progress = progress_start(input, reader.file.is_text ? 3 : 2);
    ok = ok && ply_find_pieces(&reader.file, &reader.progress, error) &&
         single_mesh_start(result, &reader.target, error) && read_mesh(&reader, error) &&
         add_materials(&reader, input, result, error);
    if (ok && reader.file.has_excess)
        ok = model_add_warning(result, error, "there is more data than the header declares; the rest is left out");
    corner_attributes_free(result->spill, &reader.corners);
    ply_free(&reader.file);
    return ok;
}
