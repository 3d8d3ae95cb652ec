// Typed arrays in glTF buffers.
#pragma once

#include "import/gltf.h"

#include <string.h>

typedef enum component_type {
    COMPONENT_INT8 = 5120,
    COMPONENT_UINT8 = 5121,
    COMPONENT_INT16 = 5122,
    COMPONENT_UINT16 = 5123,
    COMPONENT_UINT32 = 5125,
    COMPONENT_FLOAT = 5126,
} component_type;

// Every element below `count` is safe to read. `data` is NULL for an accessor that is absent.
typedef struct accessor {
    const uint8_t *data;
    size_t stride;
    uint32_t count, components;
    component_type type;
    bool normalized;
    uint8_t *owned; // what `data` points to when it is not in a buffer; the user frees it
} accessor;

// What a use allows. A `count` of 0 allows any.
typedef struct accessor_shape {
    uint32_t min_components, max_components, count;
} accessor_shape;

// Opens the accessor whose index is at `key` in `object`, if there is one, with its sparse values applied.
bool accessor_open(const gltf *document, const dom_value *object, const char *key, accessor_shape shape,
                   accessor *result, myr_error *error);

bool accessor_check_shape(const accessor *source, accessor_shape shape, myr_error *error);

static inline bool accessor_is_unsigned(const accessor *source)
{
    return source->type == COMPONENT_UINT8 || source->type == COMPONENT_UINT16 || source->type == COMPONENT_UINT32;
}

// The first component of an unsigned element.
static inline uint32_t accessor_integer(const accessor *source, size_t index)
{
    const uint8_t *element = source->data + index * source->stride;
    uint16_t narrow;
    uint32_t wide;
    if (source->type == COMPONENT_UINT32)
        return memcpy(&wide, element, sizeof wide), wide;
    if (source->type == COMPONENT_UINT16)
        return memcpy(&narrow, element, sizeof narrow), narrow;
    return *element;
}

// One component of an element.
static inline float accessor_float(const accessor *source, size_t index, size_t component)
{
    const uint8_t *element = source->data + index * source->stride;
    float real;
    uint32_t wide;
    uint16_t narrow;
    if (source->type == COMPONENT_FLOAT)
        return memcpy(&real, element + component * 4, sizeof real), real;
    if (source->type == COMPONENT_UINT32)
        return memcpy(&wide, element + component * 4, sizeof wide), (float)wide;
    bool is_signed = !accessor_is_unsigned(source);
    float largest;
    if (source->type >= COMPONENT_INT16) {
        memcpy(&narrow, element + component * 2, sizeof narrow);
        real = is_signed ? (float)(int16_t)narrow : (float)narrow;
        largest = is_signed ? INT16_MAX : UINT16_MAX;
    } else {
        real = is_signed ? (float)(int8_t)element[component] : (float)element[component];
        largest = is_signed ? INT8_MAX : UINT8_MAX;
    }
    return source->normalized ? MAX(real / largest, -1) : real;
}

static inline vec3 accessor_vec3(const accessor *source, size_t index)
{
    return (vec3){accessor_float(source, index, 0), accessor_float(source, index, 1), accessor_float(source, index, 2)};
}
