#include "pack/patch.h"

#include <string.h>

// Bounds the search at the hub of a fan of flat-shaded triangles. Equal vertices that stay apart are harmless.
enum { MAX_WEDGES_SEARCHED = 32 };

void cluster_list_free(cluster_list *clusters)
{
    for (size_t i = 0; i < clusters->count; i++)
        free(clusters->items[i]);
    free(clusters->items);
    *clusters = (cluster_list){0};
}

static uint32_t table_size_for(size_t vertices)
{
    uint32_t size = 16;
    while (size < vertices + vertices / 2)
        size *= 2;
    return size;
}

bool patch_create(patch *created, size_t max_vertices, size_t max_triangles, myr_error *error)
{
    *created = (patch){0};
    if (ALLOCATE(created->vertices, max_vertices, error) && ALLOCATE(created->first_wedge, max_vertices, error) &&
        ALLOCATE(created->next_wedge, max_vertices, error) && ALLOCATE(created->flags, max_vertices, error) &&
        ALLOCATE(created->indices, 3 * max_triangles, error) && ALLOCATE(created->witnesses, max_triangles, error) &&
        ALLOCATE(created->table, table_size_for(max_vertices), error))
        return true;
    patch_destroy(created);
    return false;
}

void patch_destroy(patch *target)
{
    free(target->vertices);
    free(target->first_wedge);
    free(target->next_wedge);
    free(target->flags);
    free(target->indices);
    free(target->witnesses);
    free(target->table);
    *target = (patch){0};
}

void patch_reset(patch *target, size_t max_vertices)
{
    target->vertex_count = target->triangle_count = 0;
    target->table_size = table_size_for(max_vertices);
    memset(target->table, 0xff, target->table_size * sizeof *target->table);
}

uint64_t position_hash(vec3 position)
{
    uint32_t bits[3];
    memcpy(bits, &position, sizeof bits);
    uint64_t hash = (bits[0] | (uint64_t)bits[1] << 32) * 0x9e3779b97f4a7c15U;
    hash = (hash ^ hash >> 32 ^ bits[2]) * 0xd6e8feb86659fd93U;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93U;
    return hash ^ hash >> 32;
}

static bool same_bits(const void *a, const void *b, size_t size)
{
    return memcmp(a, b, size) == 0;
}

static bool same_position(const patch *source, const build_vertex *a, const build_vertex *b)
{
    return same_bits(&a->position, &b->position, sizeof a->position) &&
           (!source->hints || source->hints[a->source_vertex].route == source->hints[b->source_vertex].route);
}

static uint32_t *find_position(const patch *source, const build_vertex *vertex)
{
    for (uint64_t probe = position_hash(vertex->position);; probe++) {
        uint32_t *slot = &source->table[probe & (source->table_size - 1)];
        if (*slot == NO_INDEX || same_position(source, &source->vertices[*slot], vertex))
            return slot;
    }
}

static inline uint32_t append_wedge(patch *target, uint32_t *first, const build_vertex *vertex, uint8_t flags)
{
    uint32_t added = target->vertex_count++, position = *first = MIN(*first, added);
    target->flags[added] = 0;
    target->flags[position] |= flags;
    target->next_wedge[added] = NO_INDEX;
    uint32_t second = target->next_wedge[position];
    target->next_wedge[position] = added;
    target->next_wedge[added] = second;
    target->first_wedge[added] = position;
    target->vertices[added] = *vertex;
    return added;
}

uint32_t patch_add_wedge(patch *target, uint32_t *first, const build_vertex *vertex, uint8_t flags)
{
    uint32_t wedge = *first;
    for (int i = 0; i < MAX_WEDGES_SEARCHED && wedge != NO_INDEX; i++, wedge = target->next_wedge[wedge])
        if (same_bits(&target->vertices[wedge], vertex, sizeof *vertex)) {
            target->flags[*first] |= flags;
            return wedge;
        }
    return append_wedge(target, first, vertex, flags);
}

uint32_t patch_add_vertex(patch *target, const build_vertex *vertex, uint8_t flags)
{
    return patch_add_wedge(target, find_position(target, vertex), vertex, flags);
}

void patch_add_cluster(patch *target, const build_cluster *added)
{
    uint32_t numbers[CLUSTER_MAX_VERTICES] = {0}, firsts[CLUSTER_MAX_VERTICES];
    memset(firsts, 0xff, sizeof firsts);
    for (uint32_t v = 0; v < added->vertex_count; v++)
        numbers[v] = added->flags[v] & VERTEX_SHARED
                         ? patch_add_vertex(target, &added->vertices[v], added->flags[v] & ~VERTEX_SHARED)
                         : append_wedge(target, &firsts[added->first_wedges[v]], &added->vertices[v], 0);
    uint32_t *indices = target->indices + 3 * target->triangle_count;
    for (size_t corner = 0, end = 3 * (size_t)added->triangle_count; corner < end; corner++)
        indices[corner] = numbers[added->corners[corner]];
    witness *witnesses = target->witnesses + target->triangle_count;
    if (added->witnesses)
        memcpy(witnesses, added->witnesses, added->triangle_count * sizeof *witnesses);
    else
        memset(witnesses, 0, added->triangle_count * sizeof *witnesses);
    target->triangle_count += added->triangle_count;
}

dvec3 patch_triangle_normal(const patch *source, uint32_t triangle)
{
    vec3 first = patch_corner(source, 3 * triangle);
    return dvec3_cross(dvec3_from(vec3_sub(patch_corner(source, 3 * triangle + 1), first)),
                       dvec3_from(vec3_sub(patch_corner(source, 3 * triangle + 2), first)));
}

float patch_triangle_area(const patch *source, uint32_t triangle, float grid_step)
{
    return (float)(dvec3_length(patch_triangle_normal(source, triangle)) / 2 / grid_step / grid_step);
}

vec3 patch_triangle_center(const patch *source, uint32_t triangle)
{
    vec3 sum = vec3_add(patch_corner(source, 3 * triangle), patch_corner(source, 3 * triangle + 1));
    return vec3_scale(vec3_add(sum, patch_corner(source, 3 * triangle + 2)), 1.0F / 3);
}
