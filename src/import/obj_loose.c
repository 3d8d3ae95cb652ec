// The `p` and `l` statements of an OBJ file. Few files have any, so one thread reads them in a pass of their own.
#include "import/obj.h"

typedef struct loose_corner {
    uint32_t vertex, material;
} loose_corner;

typedef ARRAY(loose_corner) corner_list;

static bool read_corners(text line, bool is_line, size_t vertices_so_far, uint32_t vertex_count,
                         uint32_t material_index, corner_list *corners, myr_error *error)
{
    line = without_comment(line);
    for (size_t count = 0; skip_blanks(&line); count++) {
        text word = next_word(&line), digits = word;
        int64_t written = 0;
        scan_integer(&digits, &written);
        int64_t vertex = written < 0 ? (int64_t)vertices_so_far + written : written - 1;
        if ((uint64_t)vertex >= vertex_count || (digits.at < digits.end && *digits.at != '/'))
            return FAIL(error, MYR_ERROR_FORMAT, "\"%.*s\" is not one of the %u vertices", QUOTE(word), vertex_count);
        if (is_line && count > 1) {
            loose_corner last = corners->items[corners->count - 1];
            if (!ARRAY_PUSH(*corners, last, error))
                return false;
        }
        if (!ARRAY_PUSH(*corners, ((loose_corner){(uint32_t)vertex, material_index}), error))
            return false;
    }
    corners->count -= is_line ? corners->count % 2 : 0;
    return true;
}

static bool list_corners(const obj_file *file, corner_list lists[MESH_KIND_COUNT], myr_error *error)
{
    line_reader lines = file->lines;
    size_t vertices = 0, uses = 0;
    for (text line; next_line(&lines, &line);) {
        obj_statement statement = obj_next_statement(&line);
        vertices += statement == OBJ_POSITION;
        uses += statement == OBJ_USE_MATERIAL;
        if (uses > file->uses.count)
            return FAIL_CHANGED(error);
        bool is_line = statement == OBJ_LINE;
        if ((is_line || statement == OBJ_POINTS) &&
            !read_corners(line, is_line, vertices, (uint32_t)file->total.table_sizes[OBJ_POSITION],
                          uses ? file->uses.items[uses - 1].material : 0, &lists[is_line ? MESH_LINES : MESH_POINTS],
                          error))
            return FAIL_IN(error, "line %zu", lines.number);
    }
    return true;
}

// `copies` has, for each material of the file, the one that stands for it in this kind of mesh, or 0.
static bool use_material(model *result, mesh_kind kind, uint32_t source, uint32_t *copies, myr_error *error)
{
    if (copies[source])
        return true;
    material surface = default_material();
    surface.base_color = result->materials.items[source].base_color;
    surface.flags = material_flags_for(kind, false);
    copies[source] = (uint32_t)result->materials.count;
    return model_add_material(result, &surface,
                              source < result->material_names.count ? result->material_names.items[source] : "", error);
}

static bool add_mesh(model *result, mesh_kind kind, const corner_list *corners, myr_error *error)
{
    size_t count = corners->count;
    mesh faces = result->meshes.items[0];
    mesh blank = {.origin = faces.origin, .kind = kind, .vertex_count = (uint32_t)count};
    blank.line_count = kind == MESH_LINES ? blank.vertex_count / 2 : 0;
    placement placed = {IDENTITY_TRANSFORM, (uint32_t)result->meshes.count};
    if (!check_mesh_size(count, 0, error) || !ARRAY_PUSH(result->meshes, blank, error))
        return false;
    mesh *added = &result->meshes.items[placed.mesh];
    uint32_t *copies;
    bool ok = ALLOCATE(copies, result->materials.count, error) && ALLOCATE(added->positions, count, error) &&
              ALLOCATE(added->vertex_materials, count, error) &&
              (!faces.colors || ALLOCATE(added->colors, count, error)) &&
              (kind == MESH_POINTS || ALLOCATE(added->indices, count, error));
    for (uint32_t v = 0; ok && v < count; v++) {
        loose_corner corner = corners->items[v];
        ok = use_material(result, kind, corner.material, copies, error);
        added->positions[v] = faces.positions[corner.vertex];
        added->vertex_materials[v] = copies[corner.material];
        if (faces.colors)
            added->colors[v] = faces.colors[corner.vertex];
        if (added->indices)
            added->indices[v] = v;
    }
    free(copies);
    return ok && ARRAY_PUSH(result->placements, placed, error);
}

bool obj_add_points_and_lines(const obj_file *file, model *result, myr_error *error)
{
    corner_list lists[MESH_KIND_COUNT] = {0};
    bool ok = list_corners(file, lists, error);
    for (mesh_kind kind = MESH_POINTS; kind < MESH_KIND_COUNT; kind++) {
        ok = ok && (lists[kind].count == 0 || add_mesh(result, kind, &lists[kind], error));
        free(lists[kind].items);
    }
    return ok;
}
