// What the passes that finish pixels need: their settings, and the tables that those point to.
#pragma once

#include "post/buffers.h"

// What the tables hold. Zero is nothing.
typedef struct finish_tables {
    uint64_t lut_hash, overlay_revision;
    myr_image overlay; // never read through
} finish_tables;

// Records the upload of those that have changed, and frees those that the frame does without.
bool finish_upload(finish_tables *tables, post_buffers *buffers, frame_context *context,
                   const myr_effects_desc *effects, myr_error *error);

// The FINISH_ bits of the effects.
uint32_t finish_steps(const myr_effects_desc *effects);

finish_settings describe_finish(const post_buffers *buffers, const myr_frame_desc *desc, tile area, uint64_t backdrop);

#define FINISH_USES(buffers)                                                                                           \
    READS((buffers)->resources[POST_LUT]), READS((buffers)->resources[POST_NOISE]),                                    \
        READS((buffers)->resources[POST_OVERLAY])
