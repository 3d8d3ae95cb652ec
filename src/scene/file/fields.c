#include "scene/file/fields.h"

#include <math.h>
#include <string.h>

enum { MAX_FIELDS = 64 };

static bool read_numbers(const json_t *value, const field *spec, void *target, myr_error *error)
{
    bool whole = spec->type == FIELD_INTEGERS;
    bool bare = spec->length == 1 || (spec->type == FIELD_SCALE && json_is_number(value));
    if (!bare && json_array_size(value) != spec->length)
        return FAIL(error, MYR_ERROR_FORMAT, "expected a list of %u numbers", spec->length);
    for (uint32_t i = 0; i < spec->length; i++) {
        const json_t *item = bare ? value : json_array_get(value, i);
        double number = json_number_value(item);
        if (!json_is_number(item) || (whole && number != floor(number)))
            return FAIL(error, MYR_ERROR_FORMAT, "expected a %snumber", whole ? "whole " : "");
        if (number < spec->min || number > spec->max)
            return FAIL(error, MYR_ERROR_LIMIT, "%.10g is not from %.10g to %.10g", number, spec->min, spec->max);
        if (whole)
            ((uint32_t *)target)[i] = (uint32_t)number;
        else
            ((double *)target)[i] = number;
    }
    return true;
}

bool read_value(json_t *value, const field *spec, void *target, myr_error *error)
{
    if (spec->type == FIELD_JSON) {
        *(json_t **)target = value;
        return true;
    }
    if (spec->type == FIELD_FLAG) {
        *(bool *)target = json_is_true(value);
        return json_is_boolean(value) || FAIL(error, MYR_ERROR_FORMAT, "expected true or false");
    }
    if (spec->type != FIELD_TEXT && spec->type != FIELD_CHOICE)
        return read_numbers(value, spec, target, error);
    const char *text = json_string_value(value);
    if (!text)
        return FAIL(error, MYR_ERROR_FORMAT, "expected a string");
    if (spec->type == FIELD_TEXT) {
        *(const char **)target = text;
        return true;
    }
    for (uint32_t i = 0; spec->choices[i]; i++) {
        if (strcmp(text, spec->choices[i]) == 0) {
            *(uint32_t *)target = i;
            return true;
        }
    }
    return fail_unknown("value", text, spec->choices, error);
}

bool read_field(json_t *object, const field *spec, void *target, myr_error *error)
{
    json_t *value = json_object_get(object, spec->name);
    if (!value)
        return !spec->required || FAIL(error, MYR_ERROR_FORMAT, "\"%s\" is missing", spec->name);
    return read_value(value, spec, (char *)target + spec->offset, error) || FAIL_IN(error, "%s", spec->name);
}

bool read_object(json_t *object, object_kind kind, void *target, myr_error *error)
{
    if (!json_is_object(object))
        return FAIL(error, MYR_ERROR_FORMAT, "expected an object");
    const field *fields[MAX_FIELDS], *tables[] = {kind.shared, kind.own};
    const char *names[MAX_FIELDS + 1] = {0};
    size_t count = 0;
    for (int table = 0; table < 2; table++) {
        for (const field *spec = tables[table]; spec && spec->name && count < MAX_FIELDS; spec++) {
            fields[count] = spec;
            names[count++] = spec->name;
        }
    }
    // Unknown keys come first, since a slip in a required key is better told as a slip.
    for (void *entry = json_object_iter(object); entry; entry = json_object_iter_next(object, entry)) {
        const char *key = json_object_iter_key(entry);
        size_t found = 0;
        while (found < count && strcmp(key, names[found]) != 0)
            found++;
        if (found == count)
            return fail_unknown("key", key, names, error);
    }
    for (size_t i = 0; i < count; i++)
        if (!read_field(object, fields[i], target, error))
            return false;
    return true;
}
