// Cutting a patch into full clusters by recursive bisection of its triangles.
#include "pack/patch.h"
#include "pack/spatial.h"

#include <string.h>

// Runs of up to this many triangles are cut evenly, into more clusters if their vertices do not fit.
enum { RUN_TRIANGLES = 8 * CLUSTER_MAX_TRIANGLES };

typedef struct position_use {
    uint32_t last_cluster; // counted from 1
    uint8_t first_wedge;   // in that cluster
    bool shared;
} position_use;

typedef struct splitter {
    const patch *source;
    position_use *uses;
    // Each part that is tried takes the next numbers for its vertices, so lower ones are from earlier parts.
    uint32_t *numbers, next_number;
    cluster_list *clusters;
    ARRAY(uint32_t) positions; // of each vertex of each new cluster
    // Of the parts of the run under way. A part's corners and vertices start at those of its first triangle.
    uint8_t *corners;
    uint32_t *members, *vertex_counts;
} splitter;

// Lists a part's vertices and numbers its corners, which come out right if it fits in a cluster.
static uint32_t number_vertices(splitter *work, const sort_point *triangles, size_t count, uint8_t *restrict corners,
                                uint32_t *restrict members)
{
    const uint32_t *indices = work->source->indices;
    uint32_t *numbers = work->numbers, first = work->next_number, total = 0;
    for (size_t t = 0; t < count; t++)
        for (int corner = 0; corner < 3; corner++) {
            uint32_t vertex = indices[3 * (size_t)triangles[t].index + corner];
            uint32_t number = MIN(numbers[vertex] - first, total);
            members[total] = vertex;
            numbers[vertex] = first + number;
            corners[3 * t + corner] = (uint8_t)number;
            total += number == total;
        }
    work->next_number += total;
    return total;
}

static void set_own_sphere(build_cluster *made)
{
    vec3 low = made->vertices[0].position, high = low;
    for (uint32_t v = 1; v < made->vertex_count; v++) {
        low = vec3_min(low, made->vertices[v].position);
        high = vec3_max(high, made->vertices[v].position);
    }
    vec3 center = vec3_scale(vec3_add(low, high), 0.5F);
    float squared = 0;
    for (uint32_t v = 0; v < made->vertex_count; v++) {
        vec3 offset = vec3_sub(made->vertices[v].position, center);
        squared = MAX(squared, vec3_dot(offset, offset));
    }
    made->center = center;
    made->lod_sphere = (vec4){center.x, center.y, center.z, sqrtf(squared)};
}

// Of the run's triangles from `start` to `end`.
static bool make_cluster(splitter *work, const sort_point *triangles, size_t start, size_t end, uint32_t vertex_count,
                         myr_error *error)
{
    const patch *source = work->source;
    size_t count = end - start, witness_count = source->witnesses ? count : 0;
    if (!ARRAY_RESERVE(work->positions, work->positions.count + vertex_count, error) ||
        !ARRAY_RESERVE(*work->clusters, work->clusters->count + 1, error))
        return false;
    build_cluster *made =
        allocate(1, sizeof *made + vertex_count * sizeof(build_vertex) + witness_count * sizeof(witness), error);
    if (!made)
        return false;
    work->clusters->items[work->clusters->count++] = made;
    made->source = NO_INDEX;
    made->triangle_count = (uint32_t)count;
    made->vertex_count = vertex_count;
    memcpy(made->corners, work->corners + 3 * start, 3 * count);
    made->witnesses = witness_count > 0 ? (witness *)(made->vertices + vertex_count) : NULL;
    for (size_t t = 0; t < witness_count; t++)
        made->witnesses[t] = source->witnesses[triangles[start + t].index];
    const uint32_t *members = work->members + 3 * start;
    uint32_t *positions = work->positions.items + work->positions.count, own = (uint32_t)work->clusters->count;
    for (uint32_t v = 0; v < vertex_count; v++) {
        position_use *use = &work->uses[positions[v] = source->first_wedge[members[v]]];
        use->shared |= (use->last_cluster != 0) & (use->last_cluster != own);
        made->first_wedges[v] = use->first_wedge = use->last_cluster == own ? use->first_wedge : (uint8_t)v;
        use->last_cluster = own;
        made->vertices[v] = source->vertices[members[v]];
    }
    work->positions.count += vertex_count;
    set_own_sphere(made);
    return true;
}

// Divides the run and returns `parts` if each part fits in a cluster, else a larger number to try.
static size_t try_parts(splitter *work, sort_point *triangles, size_t count, size_t parts)
{
    divide_points(triangles, count, parts);
    size_t total = 0, most = 0;
    for (size_t part = 0; part < parts; part++) {
        size_t start = part_start(count, parts, part), end = part_start(count, parts, part + 1);
        size_t vertices = work->vertex_counts[part] =
            number_vertices(work, triangles + start, end - start, work->corners + 3 * start, work->members + 3 * start);
        total += vertices;
        most = MAX(most, vertices);
    }
    return most <= CLUSTER_MAX_VERTICES ? parts : MAX(parts + 1, DIVIDE_UP(total, CLUSTER_MAX_VERTICES));
}

static bool split_run(splitter *work, sort_point *triangles, size_t count, myr_error *error)
{
    size_t parts = DIVIDE_UP(count, CLUSTER_MAX_TRIANGLES);
    if (count > RUN_TRIANGLES) {
        size_t split = DIVIDE_UP(count, RUN_TRIANGLES) / 2 * RUN_TRIANGLES;
        split = count < 3 * RUN_TRIANGLES ? parts / 2 * CLUSTER_MAX_TRIANGLES : split;
        bisect_points(triangles, count, split);
        return split_run(work, triangles, split, error) && split_run(work, triangles + split, count - split, error);
    }
    for (size_t needed; (needed = try_parts(work, triangles, count, parts)) != parts;)
        parts = needed;
    for (size_t part = 0; part < parts; part++)
        if (!make_cluster(work, triangles, part_start(count, parts, part), part_start(count, parts, part + 1),
                          work->vertex_counts[part], error))
            return false;
    return true;
}

static bool split_by_material(splitter *work, sort_point *triangles, myr_error *error)
{
    const patch *source = work->source;
    size_t count = source->triangle_count;
    bool mixed = false;
    for (uint32_t t = 0; t < count; t++) {
        size_t first = 3 * (size_t)t;
        vec3 sum = vec3_add(vec3_add(patch_corner(source, first), patch_corner(source, first + 1)),
                            patch_corner(source, first + 2));
        triangles[t] = (sort_point){sum, t, (float)source->vertices[source->indices[first]].material};
        mixed |= triangles[t].key != triangles[0].key;
    }
    if (mixed)
        sort_points_by_key(triangles, count);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && triangles[end].key == triangles[start].key)
            end++;
        if (!split_run(work, triangles + start, end - start, error))
            return false;
    }
    return true;
}

static void set_flags(const splitter *work, size_t first_cluster)
{
    const uint32_t *position = work->positions.items;
    for (size_t c = first_cluster; position && c < work->clusters->count; c++) {
        build_cluster *made = work->clusters->items[c];
        for (uint32_t v = 0; v < made->vertex_count; v++, position++) {
            uint8_t flags = work->source->flags[*position];
            made->flags[v] = (flags & VERTEX_PINNED) | (flags || work->uses[*position].shared ? VERTEX_SHARED : 0);
        }
    }
}

bool patch_split(const patch *source, cluster_list *clusters, myr_error *error)
{
    uint8_t corners[3 * RUN_TRIANGLES];
    uint32_t members[3 * RUN_TRIANGLES], vertex_counts[RUN_TRIANGLES];
    splitter work = {.source = source,
                     .next_number = 1,
                     .clusters = clusters,
                     .corners = corners,
                     .members = members,
                     .vertex_counts = vertex_counts};
    size_t first_cluster = clusters->count;
    sort_point *triangles = NULL;
    bool done = ALLOCATE(work.uses, source->vertex_count, error) &&
                ALLOCATE(work.numbers, source->vertex_count, error) &&
                ALLOCATE(triangles, source->triangle_count, error) && split_by_material(&work, triangles, error);
    if (done)
        set_flags(&work, first_cluster);
    free(triangles);
    free(work.uses);
    free(work.numbers);
    free(work.positions.items);
    return done;
}
