#include "scene/fields.h"

#include <stdio.h>

bool fail_unknown(const char *what, const char *typed, const char *const *names, myr_error *error)
{
    const char *nearest = myr_nearest_name(typed, names);
    if (nearest)
        return FAIL(error, MYR_ERROR_FORMAT, "unknown %s \"%.100s\"; did you mean \"%s\"?", what, typed, nearest);
    char known[400] = "";
    for (size_t i = 0, used = 0; names[i] && used < sizeof known; i++)
        used += snprintf(known + used, sizeof known - used, "%s%s", i ? ", " : "; known: ", names[i]);
    return FAIL(error, MYR_ERROR_FORMAT, "unknown %s \"%.100s\"%s", what, typed, known);
}

bool check_fields(const field *table, const void *source, myr_error *error)
{
    for (const field *spec = table; spec->name; spec++) {
        const void *values = (const char *)source + spec->offset;
        bool whole = spec->type == FIELD_INTEGERS || spec->type == FIELD_CHOICE;
        double max = spec->max;
        for (uint32_t i = 0; spec->choices && spec->choices[i]; i++)
            max = i;
        for (uint32_t i = 0; i < (spec->choices ? 1 : spec->length); i++) {
            double value = whole ? ((const uint32_t *)values)[i] : ((const double *)values)[i];
            if (!(value >= spec->min && value <= max))
                return FAIL(error, MYR_ERROR_ARGUMENT, "%s is %g; it must be from %g to %g", spec->name, value,
                            spec->min, max);
        }
    }
    return true;
}
