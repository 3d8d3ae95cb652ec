// Drawing one picture: its exposure and focus, its tiles and samples, its effects and its way to the host.
#pragma once

#include "post/meter.h"
#include "post/post.h"
#include "render/frame.h"
#include "render/readback.h"
#include "render/resolution.h"

// What a picture leaves for the next. Zero is ready for use.
typedef struct picture_state {
    deferred_frame deferred;
    post_state post;
    meter meter;
    resolution_control resolution;
    uint32_t temporal_frames; // since the last cut
} picture_state;

typedef struct picture_job {
    picture_state *state;
    frame_context *context; // its geometry has begun the frame
    const drawable_scene *scene;
    myr_readback *readback; // begun
    bool delivers;          // otherwise the picture stays on the device
} picture_job;

bool draw_picture(const picture_job *job, const myr_frame_desc *frame, myr_error *error);
void picture_state_free(picture_state *state, myr_device *device);
