#include "pacing.h"

#include "console.h"

#include <math.h>
#include <string.h>

enum { GPU_REFINEMENTS = 32, CPU_REFINEMENTS = 12, MOST_SHRINK = 4, STREAK = 3, STALLED_FRAMES = 16 };

#define GPU_MILLISECONDS 14.0F
#define CPU_MILLISECONDS 50.0F
#define PAUSE_SECONDS 0.2
#define STALLED_SECONDS 2.0

static float target_milliseconds(const pacing *pace)
{
    return pace->is_cpu ? CPU_MILLISECONDS : GPU_MILLISECONDS;
}

static uint32_t refinements(const pacing *pace)
{
    return pace->is_cpu ? CPU_REFINEMENTS : GPU_REFINEMENTS;
}

static bool is_quick(const pacing *pace)
{
    return pace->is_stale || pace->streams;
}

pacing pacing_start(bool is_cpu)
{
    return (pacing){.is_cpu = is_cpu, .is_stale = true, .shrink = is_cpu ? 2 : 1, .refinement_seconds = is_cpu};
}

void pacing_disturb(pacing *pace)
{
    pace->is_stale = true;
}

void pacing_want_frame(pacing *pace)
{
    pace->refinements_left += pace->refinements_left == 0;
}

void pacing_hold(pacing *pace)
{
    if (pace->refinement_seconds * 1000 > target_milliseconds(pace))
        pace->quiet_until = now_seconds() + PAUSE_SECONDS;
}

void pacing_stop(pacing *pace)
{
    pace->is_stale = pace->streams = false;
    pace->refinements_left = 0;
}

double pacing_due(const pacing *pace)
{
    return is_quick(pace) ? 0 : pace->refinements_left ? pace->quiet_until - now_seconds() : INFINITY;
}

void pacing_plan(const pacing *pace, myr_frame_desc *frame)
{
    // History would smear the views that are not of light, so one frame of several samples finishes those.
    frame->temporal = strcmp(frame->show, "final") == 0;
    frame->interactive = true;
    if (is_quick(pace)) {
        frame->width = (frame->width + pace->shrink - 1) / pace->shrink;
        frame->height = (frame->height + pace->shrink - 1) / pace->shrink;
        // What a frozen camera keeps must not change with the size.
        frame->target_milliseconds = frame->temporal && !frame->culling_camera ? target_milliseconds(pace) : 0;
        frame->lod_error /= frame->culling_camera ? (float)pace->shrink : 1;
        frame->samples = 1;
        return;
    }
    frame->samples = frame->temporal ? 1 : frame->samples ? frame->samples : 4;
    frame->resolution_scale = 1;
    // Exposure and focus have adapted by the last frame.
    frame->elapsed_seconds = 5 * frame->effects.adaptation_seconds / refinements(pace);
}

static void follow_speed(pacing *pace, const myr_frame_desc *frame, const myr_frame_stats *stats)
{
    double load = stats->gpu_milliseconds / target_milliseconds(pace);
    bool is_smallest = frame->target_milliseconds == 0 || 2 * stats->drawn_height <= frame->height + 1;
    int wish = load > 1.5 && is_smallest && pace->shrink < MOST_SHRINK                  ? 1
               : load < 0.5 && stats->drawn_height == frame->height && pace->shrink > 1 ? -1
                                                                                        : 0;
    // Without dynamic resolution to take up the slack, a step must not bring the opposite wish.
    wish = wish < 0 && frame->target_milliseconds == 0 && load > 0.3 ? 0 : wish;
    pace->streak = pace->streak * wish > 0 ? pace->streak + wish : wish;
    if (pace->streak == STREAK * wish) {
        pace->shrink += wish;
        pace->streak = 0;
    }
}

static void follow_streaming(pacing *pace, const myr_frame_stats *stats)
{
    bool starts = pace->is_stale || stats->resident_pages > pace->most_resident;
    if (starts || stats->missing_pages < pace->least_missing) {
        pace->most_resident = starts ? stats->resident_pages : pace->most_resident;
        pace->least_missing = stats->missing_pages;
        pace->gained_at = now_seconds();
        pace->stalled_frames = 0;
    }
    bool has_stalled = ++pace->stalled_frames > STALLED_FRAMES && now_seconds() - pace->gained_at > STALLED_SECONDS;
    pace->streams = stats->missing_pages > 0 && !has_stalled;
}

void pacing_follow(pacing *pace, const myr_frame_desc *frame, const myr_frame_stats *stats)
{
    bool was_quick = is_quick(pace);
    follow_streaming(pace, stats);
    // Larger frames want finer pages than quick ones, so they wait for those themselves.
    bool waits = !was_quick && pace->streams;
    pace->streams &= was_quick;
    if (was_quick) {
        follow_speed(pace, frame, stats);
        pacing_hold(pace);
    } else if (stats->pipelines == 0) {
        pace->refinement_seconds = stats->gpu_milliseconds / 1000;
        // So that the next drag starts at about the right size.
        double excess = sqrt(stats->gpu_milliseconds / stats->samples / target_milliseconds(pace));
        pace->shrink = (uint32_t)fmin(fmax(round(frame->temporal ? excess / 1.4 : excess + 0.3), 1), MOST_SHRINK);
    }
    pace->refinements_left =
        was_quick || waits ? (frame->temporal ? refinements(pace) : 1) : pace->refinements_left - 1;
    pace->is_stale = false;
}
