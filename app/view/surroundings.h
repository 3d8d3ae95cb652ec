// A scene's sun, environment, sky, fog and wind, as the panels edit them and a saved view keeps them.
#pragma once

#include "controls.h"
#include "myriad/myriad.h"

#include <limits.h>

typedef enum part { PART_SUN, PART_ENVIRONMENT, PART_SKY, PART_FOG, PART_WIND, PART_COUNT } part;

typedef struct surroundings {
    myr_sun sun;
    myr_environment_desc environment; // its path is `map`
    myr_sky_desc sky;
    myr_fog_desc fog;
    myr_wind_desc wind;
    char map[PATH_MAX]; // empty for a gradient
    bool is_on[PART_COUNT];
    bool is_edited[PART_COUNT];  // it differs from the scene file's
    bool is_pending[PART_COUNT]; // and from the scene's
} surroundings;

// Those of a scene that was opened from `path`, whose contents are `document`.
void surroundings_read(surroundings *around, const myr_scene *scene, const char *path, const json_t *document);

// As --env does.
void surroundings_use_map(surroundings *around, const char *path);

// A heading with a switch, and while that is on the part's widgets.
void surroundings_edit(surroundings *around, part which, const myr_info *scene);

// Gives the scene the edits. A map is read anew each time, so one waits while `is_dragging`.
bool surroundings_apply(surroundings *around, myr_scene *scene, bool is_dragging, bool *changed, myr_error *error);

// Puts the edited parts in a document that will be saved as `path`.
bool surroundings_write(const surroundings *around, json_t *document, const char *path);
