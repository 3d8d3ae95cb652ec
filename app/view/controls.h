// Tables that tie a descriptor's fields to their keys in a scene file and to their widgets.
#pragma once

#include "myriad/scene.h"

#include <jansson.h>

typedef enum control_kind {
    CONTROL_NUMBER,
    CONTROL_FACTOR,  // on a logarithmic scale
    CONTROL_LENGTH,  // likewise, with a range in sizes of the scene
    CONTROL_DENSITY, // likewise, with a range per size of the scene
    CONTROL_HEIGHT,  // a y coordinate, with a range in heights of the scene
    CONTROL_WHOLE,   // a uint32_t
    CONTROL_FLAG,
    CONTROL_COLOR,
    CONTROL_DIRECTION, // at least `min` degrees high
    CONTROL_BEARING,   // a level direction
    CONTROL_PAIR,      // two doubles, with no widget but a factor's
    CONTROL_VECTOR,    // three, likewise
} control_kind;

// A table ends with one that has no key.
typedef struct control {
    const char *key;
    size_t offset;
    const char *label; // NULL has no widget
    control_kind kind;
    double min, max;
    const char *format; // of one double; NULL picks one
} control;

// The first two members of a control, for a field that has its key's name.
#define FIELD(type, member) #member, offsetof(type, member)

// Fields whose keys are absent keep their values.
void controls_read(const control *table, const json_t *object, void *desc);
// Sets the keys that `object` has, and those whose values differ from `usual`'s. False if memory ran out.
bool controls_write(const control *table, const void *desc, const void *usual, json_t *object);
bool controls_edit(const control *table, void *desc, const myr_info *scene);
// Sliders of factors on the numbers of `first`. Those that are zero there have none.
bool controls_edit_factors(const control *table, void *desc, const void *first);

// The length of its diagonal, or 1 if it has none.
double scene_size(const myr_info *scene);
json_t *numbers_to_json(const double *numbers, size_t count);
