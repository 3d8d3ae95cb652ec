// What the binning passes share with the host.
//
// There is a record for each tile, row by row, then one for each bin of 4x4 tiles. A tile lists the items that may
// touch its surfaces; a bin, those that may touch its rays at any distance. A record is a header, summary words with a
// bit for each word of items that is not zero, and those words. The words that are zero are never written or read.
#ifndef MYRIAD_LIGHT_BINNING_LAYOUT_H
#define MYRIAD_LIGHT_BINNING_LAYOUT_H

#include "base/shared.h"

#define MAX_BINNED_ITEMS 65536u
#define BIN_SHIFT 2u // from a tile's side to a bin's
#define STRIP_GROUP_SIZE 64u

#define UNBOUNDED 1e18F // as a radius
#define NO_CONE (-2.0F) // as a cosine

// The words of a tile's header. The range of its surfaces' distances is cut into 32 slices.
#define BIN_ITEM_COUNT 0u
#define BIN_NEAREST 1u
#define BIN_SLICES_PER_UNIT 2u
#define BIN_OCCUPIED 3u // a bit for each slice
#define BIN_SHAPE 4u    // the words of items << 8 | the shift from a tile's side to a pixel's
#define BIN_HEADER_WORDS 5u

#define BIN_SUMMARY_WORDS(item_words) (((item_words) + 31) / 32)
#define BIN_RECORD_WORDS(item_words) (BIN_HEADER_WORDS + BIN_SUMMARY_WORDS(item_words) + (item_words))

// A ball, or the part of it within a cone from its centre. One whose radius is 0 touches nothing.
SHARED_STRUCT(bounded_item) {
    vec3 center; // from the eye
    float radius;
    vec3 axis;
    float cosine; // of the angle from the axis to the cone's side: 0 or more, or NO_CONE
};

SHARED_STRUCT(binning_parameters) {
    uint32_t count, stride; // of the items; the stride in vec4s
    uint32_t shape;         // as BIN_SHAPE
};

#endif
