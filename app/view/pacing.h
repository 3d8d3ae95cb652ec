// Which frame comes next, and when: quick ones while things change, then ones that refine the picture, then none.
#pragma once

#include "myriad/render.h"

typedef struct pacing {
    bool is_cpu;
    bool is_stale;   // something has changed since the last frame
    uint32_t shrink; // of quick frames, for a device that dynamic resolution alone does not make quick enough
    int streak;      // of quick frames that asked for more shrinking, or below 0 for less
    uint32_t refinements_left;
    double quiet_until; // slow frames wait for a pause in the input
    double refinement_seconds;
    // Streaming goes on until nothing is missing, or it gains no ground because the pool is full.
    bool streams;
    uint32_t most_resident, least_missing, stalled_frames;
    double gained_at;
} pacing;

pacing pacing_start(bool is_cpu);

void pacing_disturb(pacing *pace);
// For figures that the last frame lacks.
void pacing_want_frame(pacing *pace);
// The user is busy with the interface.
void pacing_hold(pacing *pace);
// After a failure: no more frames until something changes.
void pacing_stop(pacing *pace);

// Seconds until the next frame; 0 or less if it is due, and INFINITY if the picture is finished.
double pacing_due(const pacing *pace);

// Sets the size and the manner of a frame that comes with the picture's size.
void pacing_plan(const pacing *pace, myr_frame_desc *frame);
void pacing_follow(pacing *pace, const myr_frame_desc *frame, const myr_frame_stats *stats);
