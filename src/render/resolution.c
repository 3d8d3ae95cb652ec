#include "render/resolution.h"

#include "base/maths.h"

enum { SLOW_FRAMES = 2, SPARE_FRAMES = 12 }; // in a row; one slow frame may only have loaded something

static double scale_at(uint32_t steps_down)
{
    return 1 - 0.5 * steps_down / RESOLUTION_STEPS;
}

double resolution_scale(const resolution_control *control)
{
    return scale_at(control->steps_down);
}

// As if all the time went to pixels, so a fall is never too far and a rise never too early.
static double expected_time(const resolution_control *control, double milliseconds, uint32_t steps_down)
{
    return milliseconds * pow(scale_at(steps_down) / resolution_scale(control), 2);
}

void resolution_follow(resolution_control *control, double milliseconds, double target)
{
    uint32_t steps = control->steps_down;
    bool has_spare = steps > 0 && expected_time(control, milliseconds, steps - 1) < 0.95 * target;
    control->streak = milliseconds > target ? MIN(control->streak, 0) - 1 : has_spare ? MAX(control->streak, 0) + 1 : 0;
    if (control->streak == SPARE_FRAMES) {
        *control = (resolution_control){steps - 1};
    } else if (control->streak == -SLOW_FRAMES) {
        while (steps < RESOLUTION_STEPS && expected_time(control, milliseconds, steps) > target)
            steps++;
        *control = (resolution_control){steps};
    }
}
