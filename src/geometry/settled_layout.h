// A still whose samples share their shading, as its passes and the host see it.
//
// The first sample shades every pixel. A pixel is settled while its light runs smoothly into its neighbours' and later
// samples see the same surface. The rest are listed, and only they are shaded again.
#ifndef MYRIAD_GEOMETRY_SETTLED_LAYOUT_H
#define MYRIAD_GEOMETRY_SETTLED_LAYOUT_H

#include "base/shared.h"

#define SETTLING_SAMPLES 4u
#define UNSETTLED_GROUPS_ACROSS 16u

SHARED_STRUCT(pixel_record) {
    uint64_t radiance; // at its centre; the first sample's if that already left it unsettled
    // The least and the greatest depth key of its surface. Or its place in the list plus 1, and 0.
    uint64_t depths;
};

// The list is this, and then its items.
SHARED_STRUCT(unsettled_head) {
    uint32_t groups[3];
    uint32_t count;
};

SHARED_STRUCT(unsettled_pixel) {
    uint32_t pixel;                          // y << 16 | x
    uint32_t since;                          // the first sample that shaded it again
    uint64_t radiance[SETTLING_SAMPLES - 1]; // of each sample after the first
};

#endif
