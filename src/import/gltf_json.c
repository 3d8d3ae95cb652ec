#include "import/gltf_json.h"

#include "base/shared.h"

#include <float.h>
#include <string.h>

const dom_value *gltf_extension(const dom_value *object, const char *name)
{
    return dom_get(dom_get(object, "extensions"), name);
}

bool gltf_text_is(const dom_value *object, const char *key, const char *text)
{
    const char *value = dom_text(dom_get(object, key));
    return value && strcmp(value, text) == 0;
}

const char *gltf_name(const dom_value *object)
{
    const char *name = dom_text(dom_get(object, "name"));
    return name ? name : "";
}

bool gltf_require(const dom_value *object, const char *key, myr_error *error)
{
    return dom_get(object, key) || MALFORMED(error, "%s is missing", key);
}

bool gltf_get_array(const dom_value *object, const char *key, const dom_value **array, myr_error *error)
{
    *array = dom_get(object, key);
    return !*array || dom_is(*array, DOM_ARRAY) || MALFORMED(error, "%s must be an array", key);
}

bool gltf_get_list(const dom_value *object, const char *key, gltf_list *list, myr_error *error)
{
    if (!gltf_get_array(object, key, &list->items, error))
        return false;
    list->count = (uint32_t)dom_count(list->items);
    for (uint32_t i = 0; i < list->count; i++)
        if (!dom_is(gltf_item(*list, i), DOM_OBJECT))
            return MALFORMED(error, "%s[%u] must be an object", key, i);
    return true;
}

// The bound keeps the product of a size and any stride from overflowing.
static bool as_size(const dom_value *value, const char *name, size_t *size, myr_error *error)
{
    double number = dom_number(value);
    if (!dom_is(value, DOM_NUMBER) || number < 0 || number > 0x1p48 || number != floor(number))
        return MALFORMED(error, "%s must be a whole number from 0 to 2^48", name);
    *size = (size_t)number;
    return true;
}

bool gltf_get_size(const dom_value *object, const char *key, size_t *size, myr_error *error)
{
    const dom_value *value = dom_get(object, key);
    return !value || as_size(value, key, size, error);
}

static bool fits_float(const dom_value *value)
{
    return dom_is(value, DOM_NUMBER) && fabs(dom_number(value)) <= FLT_MAX;
}

bool gltf_get_float(const dom_value *object, const char *key, float *number, myr_error *error)
{
    const dom_value *value = dom_get(object, key);
    if (!value)
        return true;
    if (!fits_float(value))
        return MALFORMED(error, "%s must be a finite number", key);
    *number = (float)dom_number(value);
    return true;
}

bool gltf_get_numbers(const dom_value *object, const char *key, size_t count, double *numbers, myr_error *error)
{
    const dom_value *array = dom_get(object, key);
    for (size_t i = 0; array && i < count; i++) {
        if (dom_count(array) != count || !fits_float(dom_at(array, i)))
            return MALFORMED(error, "%s must be %zu finite numbers", key, count);
        numbers[i] = dom_number(dom_at(array, i));
    }
    return true;
}

bool gltf_get_floats(const dom_value *object, const char *key, size_t count, float *numbers, myr_error *error)
{
    double wide[4] = {0};
    if (!gltf_get_numbers(object, key, count, wide, error))
        return false;
    for (size_t i = 0; dom_get(object, key) && i < count; i++)
        numbers[i] = (float)wide[i];
    return true;
}

bool gltf_as_index(const dom_value *value, const char *name, uint32_t count, uint32_t *index, myr_error *error)
{
    size_t number;
    if (!as_size(value, name, &number, error))
        return false;
    *index = (uint32_t)number;
    return number < count || MALFORMED(error, "%s refers to item %zu of a list of %u", name, number, count);
}

bool gltf_get_index(const dom_value *object, const char *key, uint32_t count, uint32_t *index, myr_error *error)
{
    const dom_value *value = dom_get(object, key);
    *index = NO_INDEX;
    return !value || gltf_as_index(value, key, count, index, error);
}

bool gltf_need_index(const dom_value *object, const char *key, uint32_t count, uint32_t *index, myr_error *error)
{
    return gltf_require(object, key, error) && gltf_get_index(object, key, count, index, error);
}
