#include "import/parts.h"

#include "import/import.h"

#include <string.h>

static bool allocate_whole(const mesh *parts, size_t count, mesh *whole, myr_error *error)
{
    size_t vertices = 0, items = 0;
    for (size_t i = 0; i < count; i++) {
        vertices += parts[i].vertex_count;
        items += mesh_item_count(&parts[i]);
    }
    if (MAX(vertices, items) >= UINT32_MAX)
        return FAIL(error, MYR_ERROR_LIMIT, "it has more than %u vertices or triangles", UINT32_MAX - 1);
    for (const mesh *part = parts; part < parts + count; part++) {
        for (int set = 0; set < UV_SET_COUNT; set++)
            if (part->uvs[set] && !whole->uvs[set] && !ALLOCATE_BIG(whole->uvs[set], vertices, error))
                return false;
        if (part->colors && !whole->colors && !ALLOCATE_BIG(whole->colors, vertices, error))
            return false;
        if (part->source_vertices && !whole->source_vertices && !ALLOCATE_BIG(whole->source_vertices, vertices, error))
            return false;
        if (part->material != parts->material && !whole->vertex_materials &&
            !ALLOCATE_BIG(whole->vertex_materials, vertices, error))
            return false;
    }
    whole->material = parts->material;
    whole->kind = parts->kind;
    return ALLOCATE_BIG(whole->positions, vertices, error) && ALLOCATE_BIG(whole->normals, vertices, error) &&
           (whole->kind == MESH_POINTS || ALLOCATE_BIG(whole->indices, items * mesh_item_corners(whole), error));
}

static void append(mesh *whole, const mesh *part)
{
    uint32_t base = whole->vertex_count;
    size_t count = part->vertex_count;
    memcpy(whole->positions + base, part->positions, count * sizeof(vec3));
    memcpy(whole->normals + base, part->normals, count * sizeof(vec3));
    for (int set = 0; set < UV_SET_COUNT; set++)
        if (part->uvs[set])
            memcpy(whole->uvs[set] + base, part->uvs[set], count * sizeof(vec2));
    for (size_t i = 0; whole->colors && i < count; i++)
        whole->colors[base + i] = part->colors ? part->colors[i] : UINT32_MAX;
    for (size_t i = 0; whole->vertex_materials && i < count; i++)
        whole->vertex_materials[base + i] = part->material;
    if (part->source_vertices)
        memcpy(whole->source_vertices + base, part->source_vertices, count * sizeof(uint32_t));
    for (size_t i = 0, first = mesh_corner_count(whole), end = mesh_corner_count(part); whole->indices && i < end; i++)
        whole->indices[first + i] = part->indices[i] + base;
    whole->line_count += part->line_count;
    whole->vertex_count += part->vertex_count;
    whole->triangle_count += part->triangle_count;
}

bool mesh_merge(mesh *parts, size_t count, uint32_t threads, mesh *whole, myr_error *error)
{
    if (count == 1) {
        *whole = *parts;
        *parts = (mesh){0};
    }
    if (count <= 1)
        return true;
    for (mesh *part = parts; part < parts + count; part++)
        if (part->triangle_count > 0 && (!part->indices || !part->normals) && !mesh_finish(part, threads, error))
            return false;
    if (!allocate_whole(parts, count, whole, error))
        return false;
    for (mesh *part = parts; part < parts + count; part++) {
        if (mesh_item_count(part) > 0)
            append(whole, part);
        mesh_free(part);
    }
    return true;
}

bool material_uses_uv_set(const material *surface, uint32_t set)
{
    for (int slot = 0; slot < TEXTURE_SLOT_COUNT; slot++)
        if (surface->textures[slot].image_index != NO_INDEX && surface->textures[slot].uv_set == set)
            return true;
    return false;
}
