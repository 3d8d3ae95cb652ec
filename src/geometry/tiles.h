// Drawing one view to the end. It is drawn in tiles, and a tile in samples. A sample that lacked room or pages is drawn
// again, and a tile that can never have enough is split, so nothing is ever left out.
#pragma once

#include "geometry/geometry.h"

#define PARTICLE_STAGE "particles"

// What all the views of a frame are drawn with. `commands` is always begun. Passes that are added to `frame`
// between views run with the next sample.
typedef struct frame_context {
    myr_device *device;
    geometry *geometry;
    gpu_commands *commands;
    graph frame;
    // Depth views that wait for others to share a run with, and where to say that they lacked detail.
    depth_target waiting[DEPTH_VIEWS_AT_ONCE];
    uint32_t waiting_count;
    bool *waiting_coarse;
    uint64_t most_tile_pixels; // 0, or a cap that saves memory and never costs a tile its margin
    bool time_passes;
    bool is_repeatable; // a frame of a myr_sequence
    double seconds_waiting;
    myr_frame_stats stats;
    // If set, sees each graph that has run, with its timers in `commands`. See graph/describe.h.
    void (*watcher)(void *user, const graph *frame, const gpu_commands *commands);
    void *watcher_user;
    const myr_observer *observer; // of long work within a frame; may be NULL
} frame_context;

// Runs what `frame` holds, waits, adds the times to the statistics and begins afresh.
bool run_declared_passes(frame_context *context, myr_error *error);

typedef struct view_consumer {
    // Adds the passes that read a sample's visibility buffer. The sample may turn out to be spoiled.
    bool (*declare)(void *user, const view_request *request, const geometry_targets *targets, myr_error *error);
    // If set, follows each sample that was complete.
    void (*completed)(void *user, const view_request *request);
    void *user;
    // If set, judges a sample whose geometry was complete.
    geometry_verdict (*review)(void *user, myr_error *error);
} view_consumer;

// Sets the request's areas and sample index itself.
bool draw_view(frame_context *context, view_request request, const view_consumer *consumer, myr_error *error);
