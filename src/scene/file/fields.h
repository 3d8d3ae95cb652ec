// Reading JSON objects into structs, by tables that also serve to check the schema. Errors name the key.
#pragma once

#include "scene/fields.h"

#include <jansson.h>

// The keys of an object: its own, and those that it shares with another kind, which may be NULL.
typedef struct object_kind {
    const field *own, *shared;
} object_kind;

// Fields whose keys are absent keep their values.
bool read_object(json_t *object, object_kind kind, void *target, myr_error *error);

// Reads a value that has no key, such as an item of a list, to `target` itself.
bool read_value(json_t *value, const field *spec, void *target, myr_error *error);

// Reads the one key, ignoring the others.
bool read_field(json_t *object, const field *spec, void *target, myr_error *error);
