// When an emitter's particles are born, and which slots of its ring they hold. Nothing here needs a GPU.
#pragma once

#include "scene/particles.h"

// The particles that were born in one step.
typedef struct cohort {
    int64_t step;
    uint32_t count;
} cohort;

// It has emitted `offset` plus `rate` times the seconds since `start`, up to `stop`.
typedef struct birth_stream {
    double rate, start, stop, offset;
} birth_stream;

typedef struct schedule {
    int64_t step; // the last that was taken, or -1
    birth_stream stream;
    uint32_t next_id;
    size_t fired_count; // of the emitter's fired bursts
    ARRAY(cohort) cohorts;
    size_t oldest;                   // of the cohorts that still hold slots
    uint32_t first, count, capacity; // of the ring
} schedule;

typedef struct step_births {
    double count;
    uint32_t first_id, streamed;
    float first_age, age_gap; // of the streamed ones at the step's end, in steps
} step_births;

// Goes back to before the first step, and keeps the ring's capacity.
void schedule_restart(schedule *plan);

// Takes on the emitter's rate, from the next step.
void schedule_follow(schedule *plan, const myr_emitter_desc *desc);

// Goes on to `step` and frees the slots that were filled over `window` steps before it. Returns all births on the way.
step_births schedule_advance(schedule *plan, const scene_emitter *emitter, int64_t step, double window);

// Gives that step's births their slots, for which the ring must have room.
bool schedule_admit(schedule *plan, uint32_t count, myr_error *error);
