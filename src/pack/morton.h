// A quick spatial order for a mesh's triangles.
#pragma once

#include "import/model.h"

enum { MORTON_BUCKETS = 4096 };

typedef struct morton_entry {
    uint32_t key, triangle;
} morton_entry;

typedef struct morton_order {
    morton_entry *entries;
    uint32_t starts[MORTON_BUCKETS + 1]; // a bucket is a cube of space
} morton_order;

// Near each other, triangles of one material come together. Free the entries with the mesh's spill, also on failure.
bool morton_sort(const mesh *source, uint32_t threads, morton_order *order, myr_error *error);

static inline uint32_t triangle_material(const mesh *source, size_t triangle)
{
    return source->vertex_materials ? source->vertex_materials[source->indices[3 * triangle]] : source->material;
}
