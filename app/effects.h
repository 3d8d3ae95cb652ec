// The options that override a scene's effects.
#pragma once

#include "settings.h"

// What was not given is NAN, NULL, false or NOT_CHOSEN.
typedef struct effect_settings {
    myr_effects_desc given;
    uint32_t quality;
    double resolution_scale;
    bool ignores_scene;
    const char *lut_path, *overlay_path;
    myr_lut *lut;
    myr_image overlay;
} effect_settings;

extern const option effect_options[];

// NULL past the last.
const char *quality_name(uint32_t index);

// Also marks the picture's tone curve and exposure as not given.
effect_settings no_effect_settings(picture_settings *picture);

bool load_effect_files(effect_settings *settings, myr_error *error);
void free_effect_files(effect_settings *settings);

// Gives `frame` the scene's effects, and over them what the options say.
void apply_effect_settings(const effect_settings *settings, const picture_settings *picture, const myr_scene *scene,
                           myr_frame_desc *frame);
