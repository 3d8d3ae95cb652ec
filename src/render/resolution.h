// Dynamic resolution: choosing the size to draw at from the time that frames take.
#pragma once

#include <stdint.h>

enum { RESOLUTION_STEPS = 8 }; // from the full scale down to half

// Zero is the full scale. It moves in steps, and rises slowly, since every change costs some history.
typedef struct resolution_control {
    uint32_t steps_down;
    int32_t streak; // of frames that had time to spare, or if negative that were too slow
} resolution_control;

double resolution_scale(const resolution_control *control);

// Takes the time of a frame that was drawn at the present scale.
void resolution_follow(resolution_control *control, double milliseconds, double target);
