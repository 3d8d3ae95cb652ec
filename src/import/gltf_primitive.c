// The triangles, lines or points of a primitive, and the choice of the vertices that they need.
#include "import/gltf_vertices.h"

#include "import/pieces.h"
#include "import/weld.h"

// In a primitive with this many corners, one vertex in SAMPLE_STEP tells whether welding would save one in
// WORTH_WELDING.
enum { SAMPLED_CORNERS = 1 << 18, SAMPLE_STEP = 61, WORTH_WELDING = 64 };

// Where among `count` vertices an item's corner is.
static size_t corner_place(uint32_t mode, size_t count, size_t item, size_t corner)
{
    switch (mode) {
    case GLTF_TRIANGLES:
        return item * 3 + corner;
    case GLTF_TRIANGLE_STRIP:
        return item + (item % 2 && corner ? 3 - corner : corner);
    case GLTF_TRIANGLE_FAN:
        return corner == 2 ? 0 : item + 1 + corner;
    case GLTF_LINES:
        return item * 2 + corner;
    default:
        return item + corner < count ? item + corner : 0;
    }
}

static void count_items(uint32_t mode, uint32_t count, mesh *target)
{
    if (target->kind == MESH_TRIANGLES)
        target->triangle_count = mode == GLTF_TRIANGLES ? count / 3 : MAX(count, 2) - 2;
    else if (target->kind == MESH_POINTS)
        target->vertex_count = count;
    else if (count > 1)
        target->line_count = mode == GLTF_LINES ? count / 2 : count - (mode == GLTF_LINE_STRIP);
}

static bool assemble_items(const accessor *indices, uint32_t count, uint32_t mode, mesh *target, myr_error *error)
{
    if (indices->data && !accessor_is_unsigned(indices))
        return MALFORMED(error, "indices must be unsigned integers");
    if (mode == GLTF_TRIANGLES && count % 3 != 0)
        return MALFORMED(error, "%u corners do not make whole triangles", count);
    count_items(mode, count, target);
    uint32_t *corners;
    if (!ALLOCATE_BIG(corners, mesh_corner_count(target), error))
        return false;
    target->indices = corners;
    accessor source = *indices;
    if (source.data && mode == GLTF_TRIANGLES && source.type == COMPONENT_UINT32 && source.stride == sizeof *corners) {
        memcpy(corners, source.data, count * sizeof *corners);
        return true;
    }
    for (size_t item = 0, end = mesh_item_count(target), sides = mesh_item_corners(target); item < end; item++)
        for (size_t corner = 0; corner < sides; corner++) {
            size_t place = corner_place(mode, count, item, corner);
            *corners++ = source.data ? accessor_integer(&source, place) : (uint32_t)place;
        }
    return true;
}

static bool read_items(const vertex_source *source, mesh *target, myr_error *error)
{
    if (source->draco) {
        target->triangle_count = draco_triangle_count(source->draco);
        if (!ALLOCATE_BIG(target->indices, mesh_corner_count(target), error))
            return false;
        draco_copy_indices(source->draco, target->indices);
        return true;
    }
    const gltf_primitive *primitive = source->primitive;
    accessor indices;
    bool read =
        accessor_open(source->document, primitive->json, "indices", (accessor_shape){1, 1, 0}, &indices, error) &&
        assemble_items(&indices, indices.data ? indices.count : source->positions.count, primitive->mode, target,
                       error);
    free(indices.owned);
    return read;
}

static void reverse_winding(mesh *target)
{
    for (size_t i = 0; i < mesh_corner_count(target); i += 3) {
        uint32_t first = target->indices[i];
        target->indices[i] = target->indices[i + 1];
        target->indices[i + 1] = first;
    }
}

static vec3 face_normal(const vec3 *corners, const vertex_delta *deltas)
{
    dvec3 at[3];
    for (int i = 0; i < 3; i++)
        at[i] = dvec3_add(dvec3_from(corners[i]), deltas ? dvec3_from(deltas[i].position) : (dvec3){0});
    return vec3_from(dvec3_normalize(dvec3_cross(dvec3_sub(at[1], at[0]), dvec3_sub(at[2], at[0]))));
}

typedef struct flat_work {
    const mesh *target;
    const vertex_motion *motion;
} flat_work;

static bool make_flat_normals(void *context, size_t begin, size_t end, myr_error *error)
{
    (void)error;
    const mesh *target = ((const flat_work *)context)->target;
    const vertex_motion *motion = ((const flat_work *)context)->motion;
    for (size_t i = 3 * begin; i < 3 * end; i += 3) {
        vec3 normal = face_normal(target->positions + i, NULL);
        target->normals[i] = target->normals[i + 1] = target->normals[i + 2] = normal;
        for (size_t t = 0; t < motion->target_count; t++) {
            vertex_delta *deltas = motion->deltas + t * motion->row_count + i;
            vec3 turn = vec3_sub(face_normal(target->positions + i, deltas), normal);
            for (int corner = 0; corner < 3; corner++)
                deltas[corner] = make_vertex_delta(deltas[corner].position, turn);
        }
    }
    return true;
}

// Flat corners are equal only where neighbours lie in one plane, as almost none of a scan's do. `indices` are still
// those of the file, which must share its vertices among triangles for the sample to find neighbours.
static bool has_flat_neighbours(const mesh *target, bool *has_any, myr_error *error)
{
    ARRAY(vec3) positions = {0}, normals = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < target->vertex_count; i++)
        if (target->indices[i] % SAMPLE_STEP == 0)
            ok = ARRAY_PUSH(positions, target->positions[i], error) && ARRAY_PUSH(normals, target->normals[i], error);
    weld_stream streams[] = {FLOAT_STREAM(positions.items), FLOAT_STREAM(normals.items)};
    welding welded = {0};
    ok = ok && weld(streams, COUNT_OF(streams), (uint32_t)positions.count, 1, NULL, &welded, error);
    *has_any = (positions.count - welded.distinct_count) * WORTH_WELDING >= positions.count;
    welding_free(&welded);
    free(positions.items);
    free(normals.items);
    return ok;
}

// Gives each corner a vertex of its own. Unless that is of no use, it drops the indices, so that the mesh is welded
// when it is finished.
static bool read_corners(const vertex_source *source, mesh *target, uint32_t threads, myr_error *error)
{
    if (mesh_corner_count(target) >= UINT32_MAX)
        return FAIL(error, MYR_ERROR_LIMIT, "it has more than %u vertices", UINT32_MAX - 1);
    uint32_t count = target->vertex_count = (uint32_t)mesh_corner_count(target);
    bool is_flat = !source->normals.data && target->kind == MESH_TRIANGLES, is_big = count >= SAMPLED_CORNERS;
    bool needs_welding = true;
    if (!vertex_source_read(source, target->indices, 0, target, threads, error) ||
        (is_flat && !parallel_ranges(is_big ? threads : 1, target->triangle_count, make_flat_normals,
                                     &(flat_work){target, source->motion}, error)) ||
        (is_flat && is_big && source->positions.count < count / 4 &&
         !has_flat_neighbours(target, &needs_welding, error)))
        return false;
    for (uint32_t i = 0; !needs_welding && i < count; i++)
        target->indices[i] = i;
    if (needs_welding) {
        free(target->indices);
        target->indices = NULL;
    }
    return true;
}

// Many primitives may share one long accessor, so each takes only the vertices that it uses.
static bool read_used_vertices(const vertex_source *source, uint32_t first, uint32_t span, mesh *target,
                               uint32_t threads, myr_error *error)
{
    uint32_t *slots, *selection = NULL;
    bool read = ALLOCATE(slots, span, error) && ALLOCATE(selection, MIN(span, mesh_corner_count(target)), error);
    for (size_t i = 0; read && i < mesh_corner_count(target); i++) {
        uint32_t *slot = &slots[target->indices[i] - first];
        if (*slot == 0) {
            selection[target->vertex_count] = target->indices[i];
            *slot = ++target->vertex_count;
        }
        target->indices[i] = *slot - 1;
    }
    free(slots);
    read = read && vertex_source_read(source, selection, 0, target, threads, error);
    free(selection);
    return read;
}

static bool read_vertices(const vertex_source *source, mesh *target, uint32_t threads, myr_error *error)
{
    uint32_t first = UINT32_MAX, last = 0, *indices = target->indices;
    size_t corners = mesh_corner_count(target);
    for (size_t i = 0; i < corners; i++) {
        first = MIN(first, indices[i]);
        last = MAX(last, indices[i]);
    }
    if (last >= source->positions.count)
        return MALFORMED(error, "index %u is past the %u vertices", last, source->positions.count);
    const gltf_primitive *primitive = source->primitive;
    uint32_t span = last - first + 1;
    if (target->kind != MESH_TRIANGLES)
        return target->kind == MESH_POINTS ? read_corners(source, target, threads, error)
                                           : read_used_vertices(source, first, span, target, threads, error);
    if (primitive->shape->pose && transform_determinant(primitive->shape->pose->joints) < 0)
        reverse_winding(target);
    // Exporters also write unwelded triangles with indices that merely count.
    if (!source->normals.data || span == corners)
        return read_corners(source, target, threads, error);
    if (span > corners / 2)
        return read_used_vertices(source, first, span, target, threads, error);
    for (size_t i = 0; first > 0 && i < corners; i++)
        indices[i] -= first;
    target->vertex_count = span;
    return vertex_source_read(source, NULL, first, target, threads, error);
}

bool gltf_decode_primitive(const gltf *document, const gltf_primitive *primitive, uint32_t threads, mesh *target,
                           vertex_motion *motion, myr_error *error)
{
    vertex_source source;
    *target = (mesh){.material = primitive->material, .kind = gltf_kind_of(primitive->mode)};
    *motion = (vertex_motion){.influence_sets = primitive->shape->influence_sets,
                              .target_count = primitive->shape->target_count};
    bool decoded = vertex_source_open(&source, document, primitive, error) && read_items(&source, target, error);
    source.motion = motion;
    decoded = decoded && (mesh_item_count(target) == 0 || read_vertices(&source, target, threads, error));
    vertex_source_close(&source);
    return decoded;
}
