// Effects on the picture, as a scene file gives them.
#pragma once

#include "myriad/effects.h"

// Zero is none.
typedef struct scene_effects {
    myr_effects_desc desc; // first, for effect_numbers; it points at the LUT and overlay below
    bool is_given;
    uint32_t tonemap, quality;
    double exposure;
    const char *lut_path, *overlay_path; // only while the file is read
    myr_lut *lut;
    myr_image overlay;
} scene_effects;

// Against the ranges that the scene file has too.
bool effects_check(const myr_effects_desc *effects, myr_error *error);
void scene_effects_free(scene_effects *effects);
