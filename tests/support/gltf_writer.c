#include "support/gltf_writer.h"

#include "support/json_text.h"
#include "support/test.h"

#include <string.h>

static json_t *parse(const char *text)
{
    char quoted[4096];
    snprintf(quoted, sizeof quoted, "{%s}", text);
    double_quotes(quoted);
    json_error_t cause;
    json_t *value = json_loads(quoted, 0, &cause);
    if (!value)
        fail_test(__FILE__, __LINE__, cause.text);
    return value;
}

static json_t *root_of(gltf_writer *writer)
{
    if (!writer->root)
        writer->root = parse("'asset':{'version':'2.0'}");
    return writer->root;
}

void writer_set(gltf_writer *writer, const char *text)
{
    json_object_update_new(root_of(writer), parse(text));
}

json_t *writer_append(gltf_writer *writer, const char *list, const char *text)
{
    if (!json_object_get(root_of(writer), list))
        json_object_set_new(writer->root, list, json_array());
    json_t *item = parse(text);
    json_array_append_new(json_object_get(writer->root, list), item);
    return item;
}

static void append_padded(gltf_writer *writer, const void *data, size_t size)
{
    myr_error error;
    size_t start = writer->binary.count, padded = DIVIDE_UP(size, 4) * 4;
    if (size == 0)
        return;
    assert_ok(ARRAY_RESERVE(writer->binary, start + padded, &error));
    memset(writer->binary.items + start, ' ', padded);
    memcpy(writer->binary.items + start, data, size);
    writer->binary.count += padded;
}

json_t *writer_view(gltf_writer *writer, const void *data, size_t size, const char *members)
{
    json_t *view = writer_append(writer, "bufferViews", members);
    json_object_update_new(view, json_pack("{si sI sI}", "buffer", 0, "byteOffset", (json_int_t)writer->binary.count,
                                           "byteLength", (json_int_t)size));
    append_padded(writer, data, size);
    return view;
}

void writer_accessor(gltf_writer *writer, const void *data, size_t size, const char *members)
{
    size_t view = json_array_size(json_object_get(writer->root, "bufferViews"));
    writer_view(writer, data, size, "");
    json_object_set_new(writer_append(writer, "accessors", members), "bufferView", json_integer((json_int_t)view));
}

void writer_floats(gltf_writer *writer, const float *values, size_t count, size_t components)
{
    char members[128];
    snprintf(members, sizeof members, "'componentType':5126,'count':%zu,'type':'%s%zu'", count / components,
             components == 16 ? "MAT" : "VEC", MIN(components, 4));
    writer_accessor(writer, values, count * sizeof *values, members);
}

const char *writer_save(gltf_writer *writer)
{
    json_object_set_new(root_of(writer), "buffers",
                        json_pack("[{sI}]", "byteLength", (json_int_t)writer->binary.count));
    char *text = json_dumps(writer->root, JSON_COMPACT);
    uint32_t text_size = (uint32_t)DIVIDE_UP(strlen(text), 4) * 4, binary_size = (uint32_t)writer->binary.count;
    gltf_writer file = {0};
    append_padded(&file, (uint32_t[]){0x46546c67, 2, 28 + text_size + binary_size, text_size, 0x4e4f534a}, 20);
    append_padded(&file, text, strlen(text));
    append_padded(&file, (uint32_t[]){binary_size, 0x004e4942}, 8);
    append_padded(&file, writer->binary.items, binary_size);
    const char *path = scratch_file("written.glb", file.binary.items, file.binary.count);
    free(file.binary.items);
    free(text);
    free(writer->binary.items);
    json_decref(writer->root);
    *writer = (gltf_writer){0};
    return path;
}

bool writer_import(gltf_writer *writer, model *result, myr_error *error)
{
    return import_model(writer_save(writer), &(myr_load_desc){0}, result, error);
}

model writer_load(gltf_writer *writer, const char *members)
{
    myr_error error;
    model result;
    writer_set(writer, members);
    assert_ok(writer_import(writer, &result, &error));
    return result;
}

gltf_writer writer_triangle(void)
{
    gltf_writer writer = {0};
    WRITER_FLOATS(&writer, 3, 1, 0, 0, 0, 1, 0, 0, 0, 1);
    writer_set(&writer, ONE_MESH("'attributes':{'POSITION':0}"));
    return writer;
}

uint32_t corner_vertex(const mesh *source, size_t corner)
{
    assert_true(corner < mesh_corner_count(source) && mesh_corner_vertex(source, corner) < source->vertex_count);
    return mesh_corner_vertex(source, corner);
}

dvec3 corner_position(const model *source, size_t placed, size_t corner)
{
    assert_true(placed < source->placements.count);
    const placement *place = &source->placements.items[placed];
    const mesh *shape = &source->meshes.items[place->mesh];
    return transform_point(&place->transform,
                           dvec3_add(shape->origin, dvec3_from(shape->positions[corner_vertex(shape, corner)])));
}

box model_world_bounds(const model *source)
{
    box bounds = EMPTY_BOX;
    for (size_t i = 0; i < source->placements.count; i++) {
        const mesh *shape = &source->meshes.items[source->placements.items[i].mesh];
        for (size_t corner = 0; corner < mesh_corner_count(shape); corner++)
            bounds = box_include(bounds, corner_position(source, i, corner));
    }
    return bounds;
}

bool model_has_warning(const model *source, const char *text)
{
    for (size_t i = 0; i < source->warnings.count; i++)
        if (strstr(source->warnings.items[i], text))
            return true;
    return false;
}

void check_vector(const char *file, int line, dvec3 actual, dvec3 expected)
{
    if (!(dvec3_length(dvec3_sub(actual, expected)) < 1e-4))
        fail_msg("%s:%d: wanted (%g, %g, %g), got (%g, %g, %g)", file, line, expected.x, expected.y, expected.z,
                 actual.x, actual.y, actual.z);
}
