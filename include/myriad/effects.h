// What a lens, a sensor and a grade do to the picture. An effect that is off runs no pass and holds no memory.
#pragma once

#include "myriad/image.h"

// A table that grades colours.
typedef struct myr_lut myr_lut;

// Reads a .cube file with a 1D table, a 3D table or both, or a picture of a cube's slices in one row or column, such as
// 256x16 or 16x256.
MYR_API myr_lut *myr_lut_read(const char *path, myr_error *error);
MYR_API void myr_lut_destroy(myr_lut *lut);

// With every field zero, all are off.
typedef struct myr_effects_desc {
    bool dither; // hides bands in the smooth gradients of an 8-bit picture

    // Brings the picture's middle tones to 18% grey. The frame's `exposure` then adds to that.
    bool auto_exposure;
    double exposure_range[2];  // the least and the most stops that it may choose, from -64 to 64
    double adaptation_seconds; // in which exposure and focus cover 63% of a change

    // Depth of field, of a thin lens before a sensor that is 24 mm tall.
    double f_number;       // from 0.01 to 1000; 0 is off
    double focus_distance; // along the view direction; 0 focuses on what is in the middle of the picture
    double unit_metres;    // the length of the scene's unit
    double max_blur;       // the widest circle of confusion, as a share of the picture's height, up to 0.25

    double bloom;        // from 0 to 1: the share of the light that scatters
    double bloom_spread; // from 0 for a tight glow to 1 for a wide veil

    double distortion;           // from -0.25 for a pincushion to 1 for a barrel
    double chromatic_aberration; // from 0 to 0.1: how much larger red is drawn than blue, as a share
    double vignette;             // from 0 to 1: the share of the light that the corners lose

    // These follow the tone curve, and act on sRGB values. Linear pictures do without them.
    double brightness;  // from -1 to 1: added
    double contrast;    // from -1 to 1: distances from the middle grow by this share
    const myr_lut *lut; // NULL is none

    // Stretched over the finished picture, and blended by its alpha. NULL is none.
    const myr_image *overlay;
    // 0 uploads the overlay in every frame. Otherwise it is uploaded when this number, its size or its address changes.
    uint64_t overlay_revision;
} myr_effects_desc;

// All off, with the usual settings for each: 16 stops either way in 0.5 seconds, metres, a blur of up to 0.06 and a
// spread of 0.6.
MYR_API myr_effects_desc myr_effects_default_desc(void);
