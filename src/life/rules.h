// Rules, inside the library.
#pragma once

#include "import/text.h"
#include "myriad/life.h"

#include <jansson.h>

// Of any number in the rules. LIFE_FORCE_SCALE counts on it.
#define LIFE_MAX_VALUE 1e9
#define LIFE_DEFAULT_DT (1.0 / 60)

static inline bool is_deep(const myr_life_rules *rules)
{
    return rules->size[2] > 0;
}

// Where the border is, as the device sees it.
static inline float half_extent(const myr_life_rules *rules, int axis)
{
    return (float)(rules->size[axis] / 2);
}

// These take a number that a file or a link gave for the named field.
bool to_count(double value, const char *field, uint32_t most, uint32_t *count, myr_error *error);
bool to_seed(double value, uint32_t *seed, myr_error *error);

bool parse_law(const char *name, myr_life_law *law, myr_error *error);

bool rules_from_json(bytes file, myr_life_rules *rules, myr_error *error);
// Release the text with free().
char *rules_to_json(const myr_life_rules *rules, myr_error *error);

// A whole number has no fraction in its text. NULL if memory ran out.
json_t *json_from_number(double value);
// The text holds one number and nothing else but blanks.
bool text_to_number(text span, double *value);
