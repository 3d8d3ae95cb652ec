#include "post/meter_log.h"

// Two keys in the time of adaptation follow its curve well, and after three such times 5% of a change is left.
static const double keys_per_adaptation = 2, remembered_adaptations = 3;
enum { MOST_PERIODS = 1 << 20 };

meter_log meter_log_plan(const myr_effects_desc *effects, double fps, uint32_t least_period)
{
    if (!needs_meter(effects))
        return (meter_log){0};
    double frames = effects->adaptation_seconds * fps;
    uint32_t period =
        least_period * (uint32_t)CLAMP(ceil(frames / keys_per_adaptation / least_period), 1, MOST_PERIODS);
    double memory = CLAMP(ceil(remembered_adaptations * frames / period), 1, LONGEST_METER_MEMORY);
    return (meter_log){period, (uint32_t)memory, *effects, period / fps};
}

void meter_log_add(meter_log *log, const meter *reading, uint32_t frame_number, bool is_first)
{
    if (is_first)
        log->count = 0;
    if (log->count > log->memory)
        memmove(log->readings, log->readings + 1, --log->count * sizeof *log->readings);
    log->readings[log->count++] = *reading;
    log->last_key = frame_number;
}

// Over the readings that end with that one. A reading that saw nothing leaves the aim where it was.
static meter adapted(const meter_log *log, uint32_t last)
{
    uint32_t first = last + 1 - MIN(last + 1, log->memory);
    meter state = log->readings[first];
    for (const meter *reading = log->readings + first + 1; reading <= log->readings + last; reading++) {
        state.wanted_stops = reading->saw_light ? reading->wanted_stops : state.wanted_stops;
        state.wanted_distance = reading->saw_surface ? reading->wanted_distance : state.wanted_distance;
        meter_adapt(&state, &log->effects, log->seconds_per_key);
    }
    return state;
}

void meter_log_apply(const meter_log *log, uint32_t frame_number, myr_frame_desc *frame)
{
    if (log->count == 0)
        return;
    meter from = adapted(log, MAX(log->count, 2U) - 2), to = adapted(log, log->count - 1);
    double share = (double)(frame_number - log->last_key) / log->period;
    if (log->effects.auto_exposure)
        frame->exposure += (float)(from.stops + (to.stops - from.stops) * share);
    if (focuses_itself(&log->effects))
        frame->effects.focus_distance = 1 / ((1 - share) / from.distance + share / to.distance);
}
