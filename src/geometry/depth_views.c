#include "geometry/depth_views.h"

typedef struct depth_job {
    frame_context *context;
    bool coarse;
} depth_job;

static bool draw_batch(depth_job *job, depth_batch batch, myr_error *error);

static bool draw_halves(depth_job *job, depth_batch first, myr_error *error)
{
    depth_batch second = first;
    if (first.count > 1) {
        first.count /= 2;
        second.views += first.count;
        second.count -= first.count;
    } else {
        first.area =
            tile_pixels(first.area) ? first.area : (tile){0, 0, first.views->view.side, first.views->view.side};
        if (!tile_split(&first.area, &second.area))
            return false;
    }
    return draw_batch(job, first, error) && draw_batch(job, second, error);
}

static bool draw_batch(depth_job *job, depth_batch batch, myr_error *error)
{
    frame_context *context = job->context;
    if (batch.count > geometry_most_depth_views(context->geometry))
        return draw_halves(job, batch, error);
    if (!batch.interactive)
        geometry_release_pages(context->geometry);
    geometry_verdict verdict = GEOMETRY_REPEAT;
    while (verdict == GEOMETRY_REPEAT)
        if (!geometry_declare_depth(context->geometry, &batch, context->commands, &context->frame, error) ||
            !run_declared_passes(context, error) ||
            !geometry_review(context->geometry, context->commands, &verdict, error))
            return false;
    if (verdict == GEOMETRY_TOO_DENSE)
        return draw_halves(job, batch, error);
    job->coarse |= geometry_missing_pages(context->geometry) > 0;
    context->stats.missing_pages += geometry_missing_pages(context->geometry);
    return true;
}

void defer_depth_views(frame_context *context, gpu_buffer *maps, const depth_view *views, uint32_t count, bool *coarse)
{
    for (uint32_t i = 0; i < count; i++)
        context->waiting[i] = (depth_target){views[i], maps};
    context->waiting_count = count;
    context->waiting_coarse = count ? coarse : NULL;
}

bool draw_depth_views(frame_context *context, gpu_buffer *maps, const depth_view *views, uint32_t count,
                      bool interactive, bool *coarse, myr_error *error)
{
    depth_job job = {context};
    uint32_t taken = context->waiting_count;
    bool *also_coarse = context->waiting_coarse;
    defer_depth_views(context, NULL, NULL, 0, NULL);
    context->stats.shadow_maps += taken + count;
    for (uint32_t done = 0; done < count || taken > 0; taken = 0) {
        while (done < count && taken < DEPTH_VIEWS_AT_ONCE)
            context->waiting[taken++] = (depth_target){views[done++], maps};
        if (!draw_batch(&job, (depth_batch){context->waiting, taken, interactive}, error))
            return false;
    }
    *coarse = job.coarse;
    if (also_coarse)
        *also_coarse = job.coarse;
    return true;
}
