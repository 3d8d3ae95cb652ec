// What the passes of the deferred frame share with the host.
#ifndef MYRIAD_RENDER_LAYOUT_H
#define MYRIAD_RENDER_LAYOUT_H

#include "compute/layout.h"
#include "geometry/material_class.h"
#include "geometry/screen_layout.h"

#define TILES_PER_CLASSIFIER 8u // side by side, in one workgroup

#define BLUR_LEVELS 7u
#define REFRACTION_REACH 0.2F // as a share of the picture's height

#define CLOUD_NORMAL_REACH 16u // pixels

// The head of the list of the tiles of one class.
SHARED_STRUCT(tile_queue) {
    uint32_t groups[3];
    uint32_t count;
};

// The steps of settle.comp.
#define SETTLE_SURVEY 0u
#define SETTLE_CHECK 1u
#define SETTLE_SPREAD 2u

SHARED_STRUCT(settle_parameters) {
    uint64_t unsettled; // the list of geometry/settled_layout.h
};

SHARED_STRUCT(surface_parameters) {
    uint64_t unsettled; // see unsettled_address
    // From a position relative to the eye to (x w, y w, w, distance) in the last frame, with x and y in pixels from the
    // picture's centre.
    vec4 to_previous[4];
    float exposure;
    uint32_t padding;
};

SHARED_STRUCT(show_parameters) {
    float nearest, farthest; // the distances that the depth view shows as white and black
};

SHARED_STRUCT(shade_parameters) {
    uint64_t unsettled; // see unsettled_address
    uint32_t draws_background, tone_curve;
    uint32_t turn; // varies the noise from sample to sample, and between interactive frames
    uint32_t padding;
};

#endif
