// What the passes after lighting share with the host.
#ifndef MYRIAD_POST_LAYOUT_H
#define MYRIAD_POST_LAYOUT_H

#include "base/shared.h"

#define POST_GROUP_WIDTH 16u
#define POST_GROUP_HEIGHT 8u

// Rows of items, reached by address since a whole picture can outgrow a bound buffer.
SHARED_STRUCT(plane) {
    uint64_t address;
    uint32_t width, height;
};

// The whole picture, before the tone curve.
SHARED_STRUCT(whole_picture) {
    plane light;      // as pack_radiance writes it
    uint64_t details; // two words for each pixel: see pixel_details
};

SHARED_STRUCT(pixel_area) {
    uint32_t left, top, width, height;
};

// A set of these is specialisation constant 0 of the passes that finish pixels.
#define FINISH_LINEAR 1u
#define FINISH_VIGNETTE 2u
#define FINISH_LEVELS 4u
#define FINISH_CURVES 8u
#define FINISH_CUBE 16u
#define FINISH_DITHER 32u
#define FINISH_OVERLAY 64u
#define FINISH_BLOOM 128u
#define FINISH_DISTORTION 256u
#define FINISH_ABERRATION 512u
#define FINISH_SHOWS_GLOW 1024u
#define FINISH_TRANSPARENT 2048u
#define FINISH_BACKDROP 4096u

// A LUT's buffer has one of these for its curves and one for its cube, then their colours.
#define LUT_DOMAIN_BYTES 28u
SHARED_STRUCT(lut_domain) {
    vec3 low, steps_per_unit;
    uint32_t size;
};

SHARED_STRUCT(finish_settings) {
    plane overlay;
    uint64_t lut, noise, backdrop;
    pixel_area area; // of the picture, to write
    uint32_t picture_width, picture_height;
    uint32_t tone_curve;
    float vignette, brightness, contrast;
};

SHARED_STRUCT(settled_output_parameters) {
    finish_settings finish;
    uint64_t unsettled; // the list of geometry/settled_layout.h
};

SHARED_STRUCT(display_parameters) {
    finish_settings finish;
    plane source;
    uint64_t glow; // at half the size
    float bloom, distortion, aberration;
};

// The circle of confusion of a distance d is `at_infinity + by_nearness / d`, as a share of the widest that is drawn.
// It is negative before the focus.
SHARED_STRUCT(thin_lens) {
    float at_infinity, by_nearness;
};

SHARED_STRUCT(collect_parameters) {
    whole_picture target;
    pixel_area kept;
    thin_lens lens;
};

// Each has two words for a pixel: see history.glsl.
SHARED_STRUCT(history_planes) {
    uint64_t details, means, slopes, tracks;
};

SHARED_STRUCT(temporal_parameters) {
    plane target;
    history_planes next, past;
    pixel_area area; // of the target, to write
    thin_lens lens;
    float scale;           // drawn pixels to one of the target
    float exposure_change; // a factor for the history; 0 if there is none
};

// The meter's buffer has the luminance of a grid over the picture, then the distances of a grid over its middle.
#define METER_COLUMNS 48u
#define METER_ROWS 27u
#define METER_STEPS_PER_STOP 256
#define METER_DARKEST_STOP (-24)
#define FOCUS_METER_SIDE 7u
#define FOCUS_METER_SHARE 0.08F // of the picture's height
#define METER_WORDS (METER_COLUMNS * METER_ROWS + FOCUS_METER_SIDE * FOCUS_METER_SIDE)

#define MAX_SUMMED_LEVELS 12

SHARED_STRUCT(bloom_parameters) {
    plane source;
    plane target; // for a sum, the finest level, which it replaces
    uint32_t level_count;
    float weights[MAX_SUMMED_LEVELS];
};

#define LAYER_NEAR 0u
#define LAYER_FAR 1u
#define LAYER_BEHIND 2u // all that a level's near layer lacks
#define LAYER_COUNT 3u
#define BAND_OVERLAP 0.25F // the top share of a level's radii, which it shares with the next

SHARED_STRUCT(focus_parameters) {
    whole_picture source, target;
    // Each has its blurred result at half the picture's size, then levels from that size down.
    uint64_t layers[LAYER_COUNT];
    plane reaches;       // levels of the largest near and far radius in each workgroup's texels
    float max_radius;    // of a circle of confusion, in pixels
    float kernel_radius; // in texels, at any level
    uint32_t level, level_count;
};

#endif
