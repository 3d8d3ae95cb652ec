#include "controls.h"

#include "navigation.h"
#include "widgets.h"

#include <math.h>

double scene_size(const myr_info *scene)
{
    const double *low = scene->bounds_min, *high = scene->bounds_max;
    double size = hypot(hypot(high[0] - low[0], high[1] - low[1]), high[2] - low[2]);
    return isnormal(size) ? size : 1;
}

static size_t number_count(const control *spec)
{
    return spec->kind == CONTROL_PAIR ? 2 : spec->kind >= CONTROL_COLOR ? 3 : 1;
}

void controls_read(const control *table, const json_t *object, void *desc)
{
    for (const control *spec = table; spec->key; spec++) {
        const json_t *value = json_object_get(object, spec->key);
        void *field = (char *)desc + spec->offset;
        if (!value)
            continue;
        if (spec->kind == CONTROL_FLAG)
            *(bool *)field = json_is_true(value);
        else if (spec->kind == CONTROL_WHOLE)
            *(uint32_t *)field = (uint32_t)fmin(fmax(json_number_value(value), 0), UINT32_MAX);
        else
            for (size_t i = 0; i < number_count(spec); i++)
                ((double *)field)[i] = json_number_value(json_is_array(value) ? json_array_get(value, i) : value);
    }
}

json_t *numbers_to_json(const double *numbers, size_t count)
{
    return count == 1   ? json_real(numbers[0])
           : count == 2 ? json_pack("[ff]", numbers[0], numbers[1])
                        : json_pack("[fff]", numbers[0], numbers[1], numbers[2]);
}

static json_t *field_to_json(const control *spec, const void *desc)
{
    const void *field = (const char *)desc + spec->offset;
    return spec->kind == CONTROL_FLAG    ? json_boolean(*(const bool *)field)
           : spec->kind == CONTROL_WHOLE ? json_integer(*(const uint32_t *)field)
                                         : numbers_to_json(field, number_count(spec));
}

bool controls_write(const control *table, const void *desc, const void *usual, json_t *object)
{
    int failed = 0;
    for (const control *spec = table; spec->key; spec++) {
        json_t *value = field_to_json(spec, desc), *implied = field_to_json(spec, usual);
        if (json_object_get(object, spec->key) || !json_equal(value, implied))
            failed |= json_object_set(object, spec->key, value);
        json_decref(value);
        json_decref(implied);
    }
    return !failed;
}

static bool edit_direction(const control *spec, double direction[3])
{
    double bearing = atan2(direction[0], direction[2]) * DEGREES;
    double elevation = atan2(direction[1], hypot(direction[0], direction[2])) * DEGREES;
    bool changed = ui_slider("Direction", &bearing, -180, 180, false, "%.0f°");
    changed |= spec->kind == CONTROL_DIRECTION && ui_slider("Elevation", &elevation, spec->min, 89.9, false, "%.0f°");
    if (changed) {
        direction[0] = sin(bearing / DEGREES) * cos(elevation / DEGREES);
        direction[1] = sin(elevation / DEGREES);
        direction[2] = cos(bearing / DEGREES) * cos(elevation / DEGREES);
    }
    return changed;
}

static bool edit_whole(const control *spec, uint32_t *field)
{
    double value = *field;
    bool changed = ui_slider(spec->label, &value, spec->min, spec->max, false, "%.0f") && round(value) != *field;
    *field = (uint32_t)round(value);
    return changed;
}

static bool edit_number(const control *spec, double *value, const myr_info *scene)
{
    bool logarithmic = spec->kind != CONTROL_NUMBER && spec->kind != CONTROL_HEIGHT;
    double unit = spec->kind == CONTROL_LENGTH    ? scene_size(scene)
                  : spec->kind == CONTROL_DENSITY ? 1 / scene_size(scene)
                                                  : 1;
    double origin = spec->kind == CONTROL_HEIGHT ? scene->bounds_min[1] : 0;
    if (spec->kind == CONTROL_HEIGHT)
        unit = fmax(scene->bounds_max[1] - origin, scene_size(scene) / 100);
    const char *format = spec->format ? spec->format : spec->kind == CONTROL_NUMBER ? "%.2f" : "%.4g";
    return ui_slider(spec->label, value, origin + spec->min * unit, origin + spec->max * unit, logarithmic, format);
}

static bool edit_field(const control *spec, void *field, const myr_info *scene)
{
    switch (spec->kind) {
    case CONTROL_WHOLE:
        return edit_whole(spec, field);
    case CONTROL_FLAG:
        return ui_switch(spec->label, field);
    case CONTROL_COLOR:
        return edit_color(spec->label, field);
    case CONTROL_DIRECTION:
    case CONTROL_BEARING:
        return edit_direction(spec, field);
    default:
        return edit_number(spec, field, scene);
    }
}

bool controls_edit(const control *table, void *desc, const myr_info *scene)
{
    bool changed = false;
    for (const control *spec = table; spec->key; spec++)
        changed |= spec->label && edit_field(spec, (char *)desc + spec->offset, scene);
    return changed;
}

bool controls_edit_factors(const control *table, void *desc, const void *first)
{
    bool changed = false;
    for (const control *spec = table; spec->key; spec++) {
        double *now = (double *)((char *)desc + spec->offset);
        const double *before = (const double *)((const char *)first + spec->offset);
        size_t count = number_count(spec), largest = 0;
        for (size_t i = 1; i < count; i++)
            largest = fabs(before[i]) > fabs(before[largest]) ? i : largest;
        if (before[largest] == 0)
            continue;
        double factor = now[largest] / before[largest];
        if (!ui_slider(spec->label, &factor, 0.1, 10, true, "× %.2f"))
            continue;
        for (size_t i = 0; i < count; i++)
            now[i] = before[i] * factor;
        changed = true;
    }
    return changed;
}
