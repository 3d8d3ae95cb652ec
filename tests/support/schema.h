// Checking that a JSON schema has the keys and ranges that the scene file's reader has.
#pragma once

#include "scene/file/fields.h"

bool json_lists(const json_t *list, const char *name);
void check_schema_object(const json_t *schema, object_kind kind);

// Checks "$defs"/`name` of docs/schema/`topic`.json.
void check_schema(const char *topic, const char *name, object_kind kind);
