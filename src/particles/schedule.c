#include "particles/schedule.h"

// Times such as 0.1 are not exact, and must not fall just short of their step.
#define SLACK 1e-7

void schedule_restart(schedule *plan)
{
    *plan = (schedule){.step = -1, .cohorts = plan->cohorts, .capacity = plan->capacity};
    plan->cohorts.count = 0;
}

static double emitted_by(const birth_stream *stream, double seconds)
{
    return stream->offset +
           stream->rate * fmax(fmin(seconds, stream->stop > 0 ? stream->stop : INFINITY) - stream->start, 0);
}

void schedule_follow(schedule *plan, const myr_emitter_desc *desc)
{
    birth_stream wanted = {desc->rate, desc->start, desc->stop};
    if (wanted.rate == plan->stream.rate && wanted.start == plan->stream.start && wanted.stop == plan->stream.stop)
        return;
    double now = (double)plan->step / desc->steps_per_second;
    wanted.offset = emitted_by(&plan->stream, now) - emitted_by(&wanted, now);
    plan->stream = wanted;
}

static double burst_by(const myr_emitter_desc *desc, int64_t step)
{
    double sum = step >= 0 ? (double)desc->count : 0;
    for (const myr_burst *burst = desc->bursts; burst < desc->bursts + desc->burst_count; burst++) {
        double since = ((double)step + SLACK) / desc->steps_per_second - burst->time;
        if (since >= 0)
            sum += burst->count * (burst->interval > 0 && burst->count ? floor(since / burst->interval) + 1 : 1);
    }
    return sum;
}

static void retire(schedule *plan, double window)
{
    cohort *cohorts = plan->cohorts.items;
    for (; plan->oldest < plan->cohorts.count && (double)(plan->step - cohorts[plan->oldest].step) >= window;
         plan->oldest++) {
        plan->first = (plan->first + cohorts[plan->oldest].count) % plan->capacity;
        plan->count -= cohorts[plan->oldest].count;
    }
    if (plan->oldest > plan->cohorts.count / 2) {
        plan->cohorts.count -= plan->oldest;
        memmove(cohorts, cohorts + plan->oldest, plan->cohorts.count * sizeof *cohorts);
        plan->oldest = 0;
    }
}

step_births schedule_advance(schedule *plan, const scene_emitter *emitter, int64_t step, double window)
{
    const myr_emitter_desc *desc = &emitter->desc;
    const birth_stream *stream = &plan->stream;
    double per_second = desc->steps_per_second;
    double before = floor(emitted_by(stream, (double)plan->step / per_second) + SLACK);
    double streamed = floor(emitted_by(stream, (double)step / per_second) + SLACK) - before;
    step_births births = {streamed + burst_by(desc, step) - burst_by(desc, plan->step), plan->next_id,
                          (uint32_t)fmin(streamed, UINT32_MAX)};
    if (streamed > 0) {
        births.first_age =
            (float)((double)step - (stream->start + (before + 1 - stream->offset) / stream->rate) * per_second);
        births.age_gap = (float)fmin(per_second / stream->rate, 1);
    }
    const fired_burst *fired = emitter->fired.items;
    for (; plan->fired_count < emitter->fired.count && fired[plan->fired_count].step <= step; plan->fired_count++)
        births.count += fired[plan->fired_count].count;
    plan->next_id += (uint32_t)fmod(births.count, 0x1p32);
    plan->step = step;
    retire(plan, window);
    return births;
}

bool schedule_admit(schedule *plan, uint32_t count, myr_error *error)
{
    plan->count += count;
    return count == 0 || ARRAY_PUSH(plan->cohorts, ((cohort){plan->step, count}), error);
}
