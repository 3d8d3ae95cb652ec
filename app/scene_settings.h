// The options that change a scene once it is open.
#pragma once

#include "myriad/scene.h"
#include "options.h"

typedef struct optional_hour {
    double hour;
    bool given;
} optional_hour;

// Zero changes nothing.
typedef struct scene_settings {
    const char *environment, *animation, *variant;
    optional_hour sky;
    double unit_metres; // for a sky that the scene did not have; 1 unless it is above 0
} scene_settings;

extern const option scene_options[];

// What is wrong with the settings for this input, or NULL.
const char *scene_settings_fault(const scene_settings *settings, const char *input);

bool apply_scene_settings(const scene_settings *settings, myr_scene *scene, myr_error *error);
