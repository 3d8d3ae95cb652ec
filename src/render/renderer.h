// The inside of a renderer, for sequences and for tests.
#pragma once

#include "render/picture.h"

struct myr_renderer {
    myr_scene *scene;
    myr_renderer_desc desc;
    uint32_t list_limit;
    frame_context context; // its geometry is made by the first frame, and again after a failure
    picture_state pictures;
    myr_readback *readback; // for myr_render
    myr_frame_anatomy anatomy;
    uint64_t frames_begun;
    uint64_t last_pool_appetite; // of the geometry that was last dropped
};

// What is done with the scene once the GPU has it.
typedef struct frame_work {
    bool (*run)(void *user, const picture_job *job, const myr_frame_desc *frame, myr_error *error);
    void *user;
    myr_readback *readback; // begun; NULL if there is no picture
    bool delivers, is_repeatable;
} frame_work;

bool check_frame(const myr_frame_desc *desc, myr_error *error);
bool renderer_begin_readback(const myr_renderer *renderer, const myr_frame_desc *frame, myr_readback *readback,
                             myr_error *error);

// One frame, with its statistics.
bool renderer_run(myr_renderer *renderer, const myr_frame_desc *desc, frame_work work, myr_error *error);

// Drops all that earlier frames have left on the GPU.
void renderer_forget(myr_renderer *renderer);

// Lowers the most items that any GPU list may hold, as a small device would. Call it before the first frame.
void renderer_limit_lists(myr_renderer *renderer, uint32_t items);
