// Automatic exposure and focus in a sequence, where they must not depend on which frames were drawn. Only some frames,
// the keys, are metered. Each gives a value that has adapted over its last few readings, and the frames up to the next
// key go there in even steps.
#pragma once

#include "post/meter.h"

enum { LONGEST_METER_MEMORY = 6 };

typedef struct meter_log {
    uint32_t period; // frames between keys; 0 if nothing is automatic
    uint32_t memory; // readings in a value, which are as many as a frame needs before that of its own key
    myr_effects_desc effects;
    double seconds_per_key;
    meter readings[LONGEST_METER_MEMORY + 1]; // the newest is last
    uint32_t count, last_key;
} meter_log;

// The period is a multiple of `least_period`.
meter_log meter_log_plan(const myr_effects_desc *effects, double fps, uint32_t least_period);

// With `is_first`, the earlier readings no longer count.
void meter_log_add(meter_log *log, const meter *reading, uint32_t frame_number, bool is_first);

// Gives a frame from the last key on its exposure and focus distance.
void meter_log_apply(const meter_log *log, uint32_t frame_number, myr_frame_desc *frame);
