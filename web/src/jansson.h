// The part of Jansson's interface that the rules file uses, on the browser's own JSON.
//
// A json_t pointer is a number that json.js knows a value by. They all lapse when no value has an owner any more.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct json_t json_t;
typedef long long json_int_t;

// Browsers do not tell where an error is, except in its text.
typedef struct json_error_t {
    int line, column, position;
    char text[160];
} json_error_t;

// Only the indent has an effect.
#define JSON_INDENT(spaces) (spaces)
enum { JSON_DECODE_INT_AS_REAL = 0, JSON_REJECT_DUPLICATES = 0, JSON_ENCODE_ANY = 0 };

json_t *json_loadb(const char *buffer, size_t size, size_t flags, json_error_t *error);
char *json_dumps(const json_t *value, size_t flags);
size_t json_dumpb(const json_t *value, char *buffer, size_t size, size_t flags);
void json_decref(json_t *value);

bool json_is_number(const json_t *value);
bool json_is_string(const json_t *value);
bool json_is_boolean(const json_t *value);
bool json_is_true(const json_t *value);
bool json_is_null(const json_t *value);

double json_number_value(const json_t *value);
const char *json_string_value(const json_t *value);
size_t json_array_size(const json_t *array);
json_t *json_array_get(const json_t *array, size_t index);
json_t *json_object_get(const json_t *object, const char *key);

json_t *json_real(double number);
json_t *json_integer(json_int_t number);
json_t *json_boolean(bool on);
json_t *json_string(const char *text);
json_t *json_array(void);
json_t *json_object(void);
int json_array_append_new(json_t *array, json_t *item);
int json_object_set_new(json_t *object, const char *key, json_t *item);
// Makes one object, whose values have the formats f, I, b and o.
json_t *json_pack(const char *format, ...);
