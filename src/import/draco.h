// Draco's mesh decoder, for C.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct draco_mesh draco_mesh;

typedef struct draco_counts {
    uint32_t triangles, vertices;
} draco_counts;

// Those that the header declares, for which the decoder allocates without a check. Zero if it cannot be read.
draco_counts draco_read_counts(const uint8_t *data, size_t size);

// NULL on failure, with the reason in `cause`.
draco_mesh *draco_decode(const uint8_t *data, size_t size, char *cause, size_t cause_size);
void draco_destroy(draco_mesh *source);

uint32_t draco_vertex_count(const draco_mesh *source);
uint32_t draco_triangle_count(const draco_mesh *source);
void draco_copy_indices(const draco_mesh *source, uint32_t *indices);

// 0 if there is no such attribute.
uint32_t draco_component_count(const draco_mesh *source, uint32_t attribute_id);

// Gives each vertex's components as floats. Integers keep their values unless `normalized`.
bool draco_copy_attribute(draco_mesh *source, uint32_t attribute_id, bool normalized, float *values);

#ifdef __cplusplus
}
#endif
