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
} picture_state;

typedef struct picture_job {
    picture_state *state;
    frame_context *context; // its geometry has begun the frame
    const drawable_scene *scene;
    myr_readback *readback; // begun
    bool delivers;          // otherwise the picture stays on the device
} picture_job;

// What a sequence decides for a picture, in place of the frames before it.
typedef struct picture_cue {
    uint32_t frame_number; // picks the sample point and the noise; from 1
    history_relay relay;
    bool forgets; // the antialiasing's history. The frame's `cut` is for everything else
} picture_cue;

// Its exposure, focus and cuts follow from the last picture.
bool draw_picture(const picture_job *job, const myr_frame_desc *frame, myr_error *error);

// The frame's exposure and focus distance are final. A temporal picture that is not delivered only adds to the history.
bool draw_cued_picture(const picture_job *job, const myr_frame_desc *frame, const picture_cue *cue, myr_error *error);

// Meters a small still of the frame, and adopts the result.
bool meter_picture(const picture_job *job, const myr_frame_desc *frame, meter *reading, myr_error *error);

// As a picture of the frame would, without drawing one. It runs the scene's uploads in any case.
bool update_baked_light(const picture_job *job, const myr_frame_desc *frame, myr_error *error);

// Whether the motion of pixels cannot account for the change.
bool camera_jumped(const myr_camera *from, const myr_camera *to, box bounds);

void picture_state_free(picture_state *state, myr_device *device);
