// A JSON document for reading only. It is parsed by simdjson, since a glTF file may hold tens of megabytes of JSON,
// over which jansson takes ten times as long.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum dom_kind { DOM_NULL, DOM_FALSE, DOM_TRUE, DOM_NUMBER, DOM_TEXT, DOM_ARRAY, DOM_OBJECT } dom_kind;

typedef struct dom_value {
    const char *key; // if it is a member of an object
    dom_kind kind;
    uint32_t size; // bytes, items or members
    union {
        double number;
        const char *text;
        const struct dom_value *items; // an object's are in no promised order
    };
} dom_value;

typedef struct dom_document dom_document;

// NULL on failure, with a constant text in `cause`, or NULL there if memory ran out.
dom_document *dom_parse(const uint8_t *text, size_t size, const char **cause);
void dom_destroy(dom_document *document);
const dom_value *dom_root(const dom_document *document);

// All of these take NULL, and give NULL, false or 0 for a value of another kind.

// Of a key that is repeated, the last.
const dom_value *dom_get(const dom_value *object, const char *key);

static inline bool dom_is(const dom_value *value, dom_kind kind)
{
    return value && value->kind == kind;
}

static inline size_t dom_count(const dom_value *array)
{
    return dom_is(array, DOM_ARRAY) ? array->size : 0;
}

static inline const dom_value *dom_at(const dom_value *array, size_t index)
{
    return index < dom_count(array) ? &array->items[index] : NULL;
}

static inline double dom_number(const dom_value *value)
{
    return dom_is(value, DOM_NUMBER) ? value->number : 0;
}

static inline const char *dom_text(const dom_value *value)
{
    return dom_is(value, DOM_TEXT) ? value->text : NULL;
}

#ifdef __cplusplus
}
#endif
