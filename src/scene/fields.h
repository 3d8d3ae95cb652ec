// Tables that give the names, types and ranges of a struct's fields.
#pragma once

#include "base/error.h"

#define MAX_COORDINATE 1e12
#define ANY_COORDINATE .min = -MAX_COORDINATE, .max = MAX_COORDINATE
#define MAX_FACTOR 1e6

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

// For a struct that came through the API: whether its numbers and choices are within the table's ranges.
bool check_fields(const field *table, const void *source, myr_error *error);

// Fails with "unknown WHAT", and the nearest of `names`, which ends with NULL.
bool fail_unknown(const char *what, const char *typed, const char *const *names, myr_error *error);
