#include "support/schema.h"

#include "scene/file/scene_file.h"
#include "support/test.h"

bool json_lists(const json_t *list, const char *name)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (strcmp(json_string_value(json_array_get(list, i)), name) == 0)
            return true;
    return false;
}

static void check_property(const json_t *schema, const field *spec)
{
    const json_t *property = json_object_get(json_object_get(schema, "properties"), spec->name);
    if (!property)
        fail_msg("the schema lacks \"%s\"", spec->name);
    assert_int_equal(json_lists(json_object_get(schema, "required"), spec->name), spec->required);
    for (const char *const *choice = spec->choices; choice && *choice && spec->choices != shape_names; choice++)
        assert_true(json_lists(json_object_get(property, "enum"), *choice));
    if (spec->length > 1) {
        assert_int_equal(json_integer_value(json_object_get(property, "minItems")), spec->length);
        assert_int_equal(json_integer_value(json_object_get(property, "maxItems")), spec->length);
        property = json_object_get(property, "items");
    }
    if (spec->length > 0) {
        assert_string_equal(json_string_value(json_object_get(property, "type")),
                            spec->type == FIELD_INTEGERS ? "integer" : "number");
        assert_true(json_number_value(json_object_get(property, "minimum")) == spec->min);
        assert_true(json_number_value(json_object_get(property, "maximum")) == spec->max);
    }
}

void check_schema_object(const json_t *schema, object_kind kind)
{
    size_t count = 0;
    for (const field *spec = kind.own; spec->name; spec++, count++)
        check_property(schema, spec);
    for (const field *spec = kind.shared; spec && spec->name; spec++, count++)
        check_property(schema, spec);
    assert_int_equal(json_object_size(json_object_get(schema, "properties")), count);
    assert_true(json_is_false(json_object_get(schema, "additionalProperties")));
}

void check_schema(const char *topic, const char *name, object_kind kind)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, MYRIAD_SOURCE_DIR "/docs/schema/%s.json", topic);
    json_t *schema = json_load_file(path, JSON_REJECT_DUPLICATES, NULL);
    check_schema_object(json_object_get(json_object_get(schema, "$defs"), name), kind);
    json_decref(schema);
}
