#include "survey_parts.h"

#include "build_mesh.h"
#include "command.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PART_TRIANGLES = 400, MATERIALS = 200, SPACING = 3, GLTF_UNSIGNED_INT = 5125, GLTF_FLOAT = 5126 };
enum { ELEMENT_BYTES = 12 }; // of a vertex and of a triangle alike

static uint32_t part_bytes(ring shape)
{
    return 3 * ring_vertex_count(shape) * ELEMENT_BYTES;
}

static void part_position(ring shape, uint32_t part, uint32_t vertex, float position[3])
{
    ring_position(shape, vertex, position);
    position[2] *= 1 + (float)part * 1e-5F;
}

static json_t *position_accessor(ring shape, uint32_t part)
{
    float low[3] = {0}, high[3] = {0}, position[3];
    for (uint32_t vertex = 0; vertex < ring_vertex_count(shape); vertex++) {
        part_position(shape, part, vertex, position);
        for (int axis = 0; axis < 3; axis++) {
            low[axis] = fminf(low[axis], position[axis]);
            high[axis] = fmaxf(high[axis], position[axis]);
        }
    }
    return json_pack("{si si si ss s[fff] s[fff]}", "bufferView", 2 * part, "componentType", GLTF_FLOAT, "count",
                     ring_vertex_count(shape), "type", "VEC3", "min", low[0], low[1], low[2], "max", high[0], high[1],
                     high[2]);
}

static json_t *buffer_view(uint32_t offset, uint32_t bytes)
{
    return json_pack("{si sI si}", "buffer", 0, "byteOffset", (json_int_t)offset, "byteLength", bytes);
}

static json_t *describe(ring shape, uint32_t count)
{
    json_t *views = json_array(), *accessors = json_array(), *meshes = json_array(), *nodes = json_array(),
           *roots = json_array(), *materials = json_array();
    uint32_t side = (uint32_t)ceil(cbrt(count)), position_bytes = ring_vertex_count(shape) * ELEMENT_BYTES;
    for (uint32_t part = 0; part < count; part++) {
        json_array_append_new(views, buffer_view(part * part_bytes(shape), position_bytes));
        json_array_append_new(views, buffer_view(part * part_bytes(shape) + position_bytes, 2 * position_bytes));
        json_array_append_new(accessors, position_accessor(shape, part));
        json_array_append_new(accessors,
                              json_pack("{si si si ss}", "bufferView", 2 * part + 1, "componentType", GLTF_UNSIGNED_INT,
                                        "count", 6 * ring_vertex_count(shape), "type", "SCALAR"));
        json_array_append_new(meshes, json_pack("{s[{s{si} si si}]}", "primitives", "attributes", "POSITION", 2 * part,
                                                "indices", 2 * part + 1, "material", part % MATERIALS));
        json_array_append_new(nodes, json_pack("{si s[iii]}", "mesh", part, "translation", part % side * SPACING,
                                               part / side / side * SPACING, part / side % side * SPACING));
        json_array_append_new(roots, json_integer(part));
    }
    for (int i = 0; i < MATERIALS; i++)
        json_array_append_new(materials,
                              json_pack("{s{s[fffi] si}}", "pbrMetallicRoughness", "baseColorFactor", fmod(i * 0.37, 1),
                                        fmod(i * 0.61, 1), fmod(i * 0.13, 1), 1, "metallicFactor", 0));
    return json_pack("{s{ss} s[{sI}] so so so so so s[{so}]}", "asset", "version", "2.0", "buffers", "byteLength",
                     (json_int_t)count * part_bytes(shape), "bufferViews", views, "accessors", accessors, "meshes",
                     meshes, "materials", materials, "nodes", nodes, "scenes", "nodes", roots);
}

static void write_part(ring shape, uint32_t part, FILE *file)
{
    for (uint32_t vertex = 0; vertex < ring_vertex_count(shape); vertex++) {
        float position[3];
        part_position(shape, part, vertex, position);
        fwrite(position, sizeof position, 1, file);
    }
    for (uint32_t triangle = 0; triangle < 2 * ring_vertex_count(shape); triangle++) {
        uint32_t corners[3];
        ring_triangle(shape, triangle, corners);
        fwrite(corners, sizeof corners, 1, file);
    }
}

static void start_chunk(const char *tag, uint32_t bytes, FILE *file)
{
    fwrite(&bytes, sizeof bytes, 1, file);
    fwrite(tag, 4, 1, file);
}

bool parts_write(uint32_t count, const char *path, myr_error *error)
{
    enum { HEADER_BYTES = 28 }; // the file's, and those of its two chunks
    ring shape = ring_of(PART_TRIANGLES);
    json_t *description = describe(shape, count);
    char *text = json_dumps(description, JSON_COMPACT);
    json_decref(description);
    if (!text)
        return FAIL(error, MYR_ERROR_MEMORY, "%s: out of memory", path);
    uint32_t text_bytes = (uint32_t)(strlen(text) + 3) / 4 * 4, binary_bytes = count * part_bytes(shape);
    FILE *file = fopen(path, "we");
    if (file) {
        fputs("glTF", file);
        fwrite((uint32_t[]){2, HEADER_BYTES + text_bytes + binary_bytes}, sizeof(uint32_t), 2, file);
        start_chunk("JSON", text_bytes, file);
        fprintf(file, "%-*s", (int)text_bytes, text);
        start_chunk("BIN", binary_bytes, file);
        for (uint32_t part = 0; part < count && !ferror(file); part++)
            write_part(shape, part, file);
    }
    free(text);
    return scratch_close(file, path, error);
}
