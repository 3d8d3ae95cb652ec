// Builds small glTF files. JSON is given with single quotes for double ones.
#pragma once

#include "import/import.h"

#include <jansson.h>

// Zero is the empty document. Views and accessors are numbered as they are added.
typedef struct gltf_writer {
    json_t *root;
    ARRAY(uint8_t) binary;
} gltf_writer;

// Merges in top-level keys, replacing those that exist.
void writer_set(gltf_writer *writer, const char *text);

// Appends to a top-level list.
json_t *writer_append(gltf_writer *writer, const char *list, const char *text);

// Adds a view of `data`, with `members` as its other keys.
json_t *writer_view(gltf_writer *writer, const void *data, size_t size, const char *members);

// Adds a view and an accessor of it.
void writer_accessor(gltf_writer *writer, const void *data, size_t size, const char *members);
void writer_floats(gltf_writer *writer, const float *values, size_t count, size_t components);
#define WRITER_FLOATS(writer, components, ...)                                                                         \
    writer_floats(writer, (float[]){__VA_ARGS__}, sizeof((float[]){__VA_ARGS__}) / sizeof(float), components)

// Writes a GLB in the scratch folder and empties the writer.
const char *writer_save(gltf_writer *writer);

// Saves and imports.
bool writer_import(gltf_writer *writer, model *result, myr_error *error);

// Sets `members` first, and must succeed.
model writer_load(gltf_writer *writer, const char *members);

#define ONE_MESH(primitive) "'meshes':[{'primitives':[{" primitive "}]}]"

// Accessor 0 and mesh 0 are a triangle with a corner on each axis.
gltf_writer writer_triangle(void);

// These look at a corner of a placed mesh, counting three to a triangle.
uint32_t corner_vertex(const mesh *source, size_t corner);
dvec3 corner_position(const model *source, size_t placed, size_t corner);

box model_world_bounds(const model *source);
bool model_has_warning(const model *source, const char *text);

#define assert_vector(actual, x, y, z) check_vector(__FILE__, __LINE__, actual, (dvec3){x, y, z})
void check_vector(const char *file, int line, dvec3 actual, dvec3 expected);
