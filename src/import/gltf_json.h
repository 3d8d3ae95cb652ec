// Checked access to glTF's JSON. A key that is absent leaves the output as it was, which is how defaults are given.
// Errors name the key, and callers put the enclosing place before it.
#pragma once

#include "base/error.h"
#include "import/dom.h"

#define MALFORMED(error, ...) FAIL(error, MYR_ERROR_FORMAT, __VA_ARGS__)

// One of the lists at the top of a document. Every item is an object.
typedef struct gltf_list {
    const dom_value *items;
    uint32_t count;
} gltf_list;

static inline const dom_value *gltf_item(gltf_list list, size_t index)
{
    return dom_at(list.items, index);
}

const dom_value *gltf_extension(const dom_value *object, const char *name);
bool gltf_text_is(const dom_value *object, const char *key, const char *text);

// "" if it has none.
const char *gltf_name(const dom_value *object);

bool gltf_require(const dom_value *object, const char *key, myr_error *error);
bool gltf_get_array(const dom_value *object, const char *key, const dom_value **array, myr_error *error);
bool gltf_get_list(const dom_value *object, const char *key, gltf_list *list, myr_error *error);
bool gltf_get_size(const dom_value *object, const char *key, size_t *size, myr_error *error);
bool gltf_get_float(const dom_value *object, const char *key, float *number, myr_error *error);
bool gltf_get_numbers(const dom_value *object, const char *key, size_t count, double *numbers, myr_error *error);
bool gltf_get_floats(const dom_value *object, const char *key, size_t count, float *numbers,
                     myr_error *error); // up to 4

// Indices below `count`. These three give NO_INDEX, an error and an error for what is absent.
bool gltf_get_index(const dom_value *object, const char *key, uint32_t count, uint32_t *index, myr_error *error);
bool gltf_need_index(const dom_value *object, const char *key, uint32_t count, uint32_t *index, myr_error *error);
bool gltf_as_index(const dom_value *value, const char *name, uint32_t count, uint32_t *index, myr_error *error);
