#include "import/import.h"
#include "import/normals.h"
#include "import/pieces.h"
#include "import/weld.h"

#include <stdatomic.h>

enum { MANY_ZEROS = 16 };

typedef struct checking {
    mesh *target;
    atomic_bool lacks_normals;
} checking;

// Unit length, or zero if it has no direction.
static vec3 repair_normal(vec3 normal)
{
    if (fabsf(vec3_dot(normal, normal) - 1) < 1e-5F)
        return normal;
    return vec3_is_finite(normal) ? vec3_from(dvec3_normalize(dvec3_from(normal))) : (vec3){0};
}

static bool check_vertices(void *context, size_t begin, size_t end, myr_error *error)
{
    checking *work = context;
    const mesh *target = work->target;
    for (size_t i = begin; i < end; i++)
        if (!vec3_is_finite(target->positions[i]))
            return FAIL(error, MYR_ERROR_FORMAT, "the position of vertex %zu is not a finite number", i);
    bool lacks_normals = !target->normals;
    for (size_t i = begin; target->normals && i < end; i++) {
        target->normals[i] = repair_normal(target->normals[i]);
        lacks_normals |= vec3_dot(target->normals[i], target->normals[i]) == 0;
    }
    if (lacks_normals)
        work->lacks_normals = true;
    for (int set = 0; set < UV_SET_COUNT; set++)
        for (size_t i = begin; target->uvs[set] && i < end; i++)
            if (!isfinite(target->uvs[set][i].x) || !isfinite(target->uvs[set][i].y))
                target->uvs[set][i] = (vec2){0};
    return true;
}

static bool check_indices(void *context, size_t begin, size_t end, myr_error *error)
{
    const mesh *target = context;
    uint32_t any_outside = 0;
    for (size_t i = begin; i < end; i++)
        any_outside |= target->indices[i] >= target->vertex_count;
    for (size_t i = begin; any_outside && i < end; i++)
        if (target->indices[i] >= target->vertex_count)
            return FAIL(error, MYR_ERROR_FORMAT, "%s %zu uses vertex %u, but there are only %u vertices",
                        target->kind == MESH_LINES ? "line" : "triangle", i / mesh_item_corners(target),
                        target->indices[i], target->vertex_count);
    return true;
}

static bool is_at(vec3 position, vec3 place)
{
    return position.x == place.x && position.y == place.y && position.z == place.z;
}

// Scanners that keep a place for every ray write NaN or zero for those that met nothing.
static void drop_missing_points(mesh *target)
{
    vec3 zero = vec3_from(dvec3_scale(target->origin, -1));
    size_t zeros = 0;
    for (size_t v = 0; !target->source_vertices && v < target->vertex_count; v++)
        zeros += is_at(target->positions[v], zero);
    bool zeros_are_misses = zeros >= MANY_ZEROS && zeros < target->vertex_count;
    vertex_array arrays[VERTEX_ARRAY_COUNT];
    mesh_vertex_arrays(target, arrays);
    size_t kept = 0;
    for (size_t v = 0; v < target->vertex_count; v++) {
        if (!vec3_is_finite(target->positions[v]) || (zeros_are_misses && is_at(target->positions[v], zero)))
            continue;
        for (int i = 0; kept < v && i < VERTEX_ARRAY_COUNT; i++) {
            char *items = vertex_array_items(&arrays[i]);
            if (items)
                memcpy(items + kept * arrays[i].size, items + v * arrays[i].size, arrays[i].size);
        }
        kept++;
    }
    target->vertex_count = (uint32_t)kept;
}

static bool finish_points_or_lines(mesh *target, uint32_t threads, myr_error *error)
{
    if (mesh_item_count(target) > MAX_MESH_TRIANGLES)
        return FAIL(error, MYR_ERROR_LIMIT, "a mesh has %u points or lines, and the limit is %u",
                    mesh_item_count(target), MAX_MESH_TRIANGLES);
    if (target->kind == MESH_POINTS)
        drop_missing_points(target);
    return parallel_ranges(threads, target->vertex_count, check_vertices, &(checking){.target = target}, error) &&
           (!target->indices || parallel_ranges(threads, mesh_corner_count(target), check_indices, target, error));
}

bool mesh_finish(mesh *target, uint32_t threads, myr_error *error)
{
    if (mesh_item_count(target) == 0)
        return true;
    if (target->kind != MESH_TRIANGLES)
        return finish_points_or_lines(target, threads, error);
    if (!check_mesh_size(target->vertex_count, target->triangle_count, error))
        return false;
    size_t corner_count = 3 * (size_t)target->triangle_count;
    if (!target->positions || (!target->indices && target->vertex_count < corner_count))
        return FAIL(error, MYR_ERROR_FORMAT, "there are too few positions for %u triangles", target->triangle_count);
    checking work = {.target = target};
    if (!parallel_ranges(threads, target->vertex_count, check_vertices, &work, error) ||
        (target->indices && !parallel_ranges(threads, corner_count, check_indices, target, error)))
        return false;
    // Some writers give indices but still repeat the vertices for each triangle.
    bool is_loose = !target->indices || (work.lacks_normals && target->vertex_count == corner_count);
    if ((is_loose && !mesh_weld(target, threads, error)) ||
        (work.lacks_normals && !mesh_make_normals(target, threads, error)))
        return false;
    spill_free(target->spill, target->smoothing_groups);
    target->smoothing_groups = NULL;
    return true;
}
