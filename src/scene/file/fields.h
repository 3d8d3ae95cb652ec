// Reading JSON objects into structs, by tables that also serve to check the schema. Errors name the key.
#pragma once

#include "base/error.h"

#include <jansson.h>

typedef enum field_type {
    FIELD_NUMBERS,  // `length` doubles; a bare number when that is 1
    FIELD_INTEGERS, // the same, as uint32_t
    FIELD_SCALE,    // `length` doubles, or one number for them all
    FIELD_FLAG,     // bool
    FIELD_TEXT,     // const char *, which lives as long as the document
    FIELD_CHOICE,   // uint32_t, an index in `choices`
    FIELD_JSON,     // json_t *, for the caller to read
} field_type;

// A table of these ends with one that has no name.
typedef struct field {
    const char *name;
    size_t offset;
    field_type type;
    uint32_t length;
    double min, max;
    const char *const *choices; // ends with NULL
    bool required;
} field;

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

// For a struct that came through the API: whether its numbers and choices are within the table's ranges.
bool check_fields(const field *table, const void *source, myr_error *error);

// Fails with "unknown WHAT", and the nearest of `names`, which ends with NULL.
bool fail_unknown(const char *what, const char *typed, const char *const *names, myr_error *error);
