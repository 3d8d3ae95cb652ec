#include "import/gltf_accessor.h"

// With no data to bound it, a count could ask for any amount of memory.
enum { MAX_UNBACKED_COUNT = 1 << 22 };

static size_t element_size(const accessor *source)
{
    return (size_t)source->components * (source->type >= COMPONENT_UINT32  ? 4
                                         : source->type >= COMPONENT_INT16 ? 2
                                                                           : 1);
}

static bool get_component_type(const dom_value *json, accessor *result, myr_error *error)
{
    size_t type = 0;
    if (!gltf_get_size(json, "componentType", &type, error))
        return false;
    if (type < COMPONENT_INT8 || type > COMPONENT_FLOAT || type == COMPONENT_UINT32 - 1)
        return MALFORMED(error, "componentType is missing or unknown");
    result->type = (component_type)type;
    return true;
}

static bool get_count(const dom_value *json, accessor *result, myr_error *error)
{
    size_t count = 0;
    if (!gltf_require(json, "count", error) || !gltf_get_size(json, "count", &count, error))
        return false;
    result->count = (uint32_t)count;
    return count < UINT32_MAX || MALFORMED(error, "count %zu is too large", count);
}

// The other matrix types have no use here, and are left with no components.
static uint32_t component_count(const dom_value *json)
{
    static const char *const types[] = {"SCALAR", "VEC2", "VEC3", "VEC4"};
    for (uint32_t i = 0; i < COUNT_OF(types); i++)
        if (gltf_text_is(json, "type", types[i]))
            return i + 1;
    return gltf_text_is(json, "type", "MAT4") ? 16 : 0;
}

bool accessor_check_shape(const accessor *source, accessor_shape shape, myr_error *error)
{
    if (source->components < shape.min_components || source->components > shape.max_components)
        return MALFORMED(error, "type must have %u components here", shape.max_components);
    return shape.count == 0 || source->count == shape.count ||
           MALFORMED(error, "count is %u where %u is needed", source->count, shape.count);
}

static bool locate(const gltf *document, const dom_value *json, accessor *result, myr_error *error)
{
    uint32_t index;
    size_t offset = 0, size = element_size(result);
    if (!gltf_need_index(json, "bufferView", document->views.count, &index, error) ||
        !gltf_get_size(json, "byteOffset", &offset, error))
        return false;
    const gltf_view *view = &document->view_data[index];
    result->stride = view->stride ? view->stride : size;
    if (result->stride < size)
        return MALFORMED(error, "its %zu-byte elements exceed the byteStride of bufferViews[%u]", size, index);
    size_t end = offset + (result->count ? (result->count - 1) * result->stride + size : 0);
    if (end > view->data.size)
        return MALFORMED(error, "it ends at byte %zu, but bufferViews[%u] has %zu", end, index, view->data.size);
    result->data = view->data.data + offset;
    return true;
}

static bool make_writable(accessor *result, myr_error *error)
{
    size_t size = element_size(result);
    if (!ALLOCATE(result->owned, result->count * size, error))
        return false;
    for (size_t i = 0; result->stride && i < result->count; i++)
        memcpy(result->owned + i * size, result->data + i * result->stride, size);
    result->data = result->owned;
    result->stride = size;
    return true;
}

static bool apply_sparse(const gltf *document, const dom_value *json, accessor *result, myr_error *error)
{
    accessor indices = {.components = 1}, values = {.components = result->components, .type = result->type};
    if (!get_count(json, &indices, error))
        return false;
    values.count = indices.count;
    const dom_value *indices_json = dom_get(json, "indices");
    if (!get_component_type(indices_json, &indices, error) || !locate(document, indices_json, &indices, error))
        return FAIL_IN(error, "indices");
    if (!accessor_is_unsigned(&indices))
        return MALFORMED(error, "indices must be unsigned integers");
    if (!locate(document, dom_get(json, "values"), &values, error))
        return FAIL_IN(error, "values");
    if (!make_writable(result, error))
        return false;
    for (size_t i = 0; i < indices.count; i++) {
        uint32_t index = accessor_integer(&indices, i);
        if (index >= result->count)
            return MALFORMED(error, "index %u is past the %u elements", index, result->count);
        memcpy(result->owned + index * result->stride, values.data + i * values.stride, result->stride);
    }
    return true;
}

static bool read_accessor(const gltf *document, const dom_value *json, accessor_shape shape, accessor *result,
                          myr_error *error)
{
    static const uint8_t zeros[16 * sizeof(float)];
    result->data = zeros;
    result->components = component_count(json);
    result->normalized = dom_is(dom_get(json, "normalized"), DOM_TRUE);
    if (!get_component_type(json, result, error) || !get_count(json, result, error) ||
        !accessor_check_shape(result, shape, error))
        return false;
    if (dom_get(json, "bufferView")) {
        if (!locate(document, json, result, error))
            return false;
    } else if (shape.count == 0 && result->count > MAX_UNBACKED_COUNT) {
        return MALFORMED(error, "count is %u, but there is no bufferView", result->count);
    }
    const dom_value *sparse = dom_get(json, "sparse");
    return !sparse || apply_sparse(document, sparse, result, error) || FAIL_IN(error, "sparse");
}

bool accessor_open(const gltf *document, const dom_value *object, const char *key, accessor_shape shape,
                   accessor *result, myr_error *error)
{
    uint32_t index;
    *result = (accessor){0};
    if (!gltf_get_index(object, key, document->accessors.count, &index, error))
        return false;
    return index == NO_INDEX || read_accessor(document, gltf_item(document->accessors, index), shape, result, error) ||
           FAIL_IN(error, "%s: accessors[%u]", key, index);
}
