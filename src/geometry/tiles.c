#include "geometry/tiles.h"

#include "base/jobs.h"

enum { LARGEST_BYTES_PER_PIXEL = 16, MARGIN_ALIGNMENT = 16 };

bool run_declared_passes(frame_context *context, myr_error *error)
{
    gpu_commands *commands = context->commands;
    myr_frame_stats *stats = &context->stats;
    if (!graph_execute(&context->frame, context->device, commands, context->time_passes, error) ||
        !gpu_submit(commands, error))
        return false;
    double start = clock_seconds();
    if (!gpu_wait(commands, error))
        return false;
    context->seconds_waiting += clock_seconds() - start;
    stats->gpu_milliseconds += graph_stage_time(commands, NULL);
    stats->geometry_milliseconds += graph_stage_time(commands, GEOMETRY_STAGE);
    stats->particle_milliseconds += graph_stage_time(commands, PARTICLE_STAGE);
    if (context->time_passes)
        graph_add_pass_times(commands, stats->passes, &stats->pass_count);
    if (context->watcher)
        context->watcher(context->watcher_user, &context->frame, commands);
    graph_reset(&context->frame);
    gpu_begin(commands);
    return true;
}

static bool draw_sample(frame_context *context, const view_request *request, const view_consumer *consumer,
                        geometry_verdict *verdict, myr_error *error)
{
    geometry_targets targets;
    return geometry_declare(context->geometry, request, context->commands, &context->frame, &targets, error) &&
           consumer->declare(consumer->user, request, &targets, error) && run_declared_passes(context, error) &&
           geometry_review(context->geometry, context->commands, verdict, error);
}

// `finished` is false if the tile is too dense, and `error` then says why.
static bool draw_tile(frame_context *context, view_request request, const view_consumer *consumer, bool *finished,
                      myr_error *error)
{
    // The first try has no depth of its own to cull with, so it may ask for far more than can be seen.
    int tries_left = request.occlusion_culling ? 2 : 1;
    if (!request.interactive)
        geometry_release_pages(context->geometry);
    for (request.sample_index = 0; request.sample_index < request.sample_count && tries_left > 0;) {
        geometry_verdict verdict;
        if (!draw_sample(context, &request, consumer, &verdict, error))
            return false;
        if (verdict == GEOMETRY_COMPLETE && consumer->review)
            verdict = consumer->review(consumer->user, error);
        if (verdict == GEOMETRY_COMPLETE) {
            if (consumer->completed)
                consumer->completed(consumer->user, &request);
            request.sample_index++;
        } else if (verdict == GEOMETRY_TOO_DENSE) {
            tries_left--;
            geometry_release_pages(context->geometry);
        }
    }
    *finished = tries_left > 0;
    return true;
}

static uint32_t longer_side(tile area)
{
    return MAX(MAX(area.width, area.height), SMALLEST_TILE_SIDE);
}

static tile with_margin(const view_request *request, bool is_cramped)
{
    tile kept = request->kept;
    uint32_t margin = MIN(request->margin, is_cramped ? (longer_side(kept) - SMALLEST_TILE_SIDE) / 2 : UINT32_MAX);
    if (margin == 0)
        return kept;
    uint32_t left = (kept.left - MIN(kept.left, margin)) / MARGIN_ALIGNMENT * MARGIN_ALIGNMENT;
    uint32_t top = (kept.top - MIN(kept.top, margin)) / MARGIN_ALIGNMENT * MARGIN_ALIGNMENT;
    return (tile){left, top, MIN(kept.left + kept.width + margin, request->picture_width) - left,
                  MIN(kept.top + kept.height + margin, request->picture_height) - top};
}

static bool splits_to_save_memory(const frame_context *context, const view_request *request)
{
    uint32_t half = MAX(request->kept.width, request->kept.height) / 2;
    return context->most_tile_pixels && tile_pixels(request->area) > context->most_tile_pixels &&
           half >= SMALLEST_TILE_SIDE + DIVIDE_UP(request->margin, 2);
}

// Splitting cannot help a tile whose margin alone is too dense. From then on the view is cramped, and margins are
// narrow.
static bool draw_area(frame_context *context, view_request request, const view_consumer *consumer, bool *is_cramped,
                      myr_error *error)
{
    tile area = request.area = with_margin(&request, *is_cramped);
    uint64_t most_pixels = gpu_get_traits(context->device)->max_bound_bytes / LARGEST_BYTES_PER_PIXEL;
    if (MAX(area.width, area.height) <= TILE_MAX_SIDE && tile_pixels(area) <= most_pixels &&
        !splits_to_save_memory(context, &request)) {
        bool finished;
        if (!draw_tile(context, request, consumer, &finished, error))
            return false;
        if (finished)
            return true;
    }
    if (!*is_cramped && request.margin > 0 && longer_side(request.kept) <= MAX(request.margin, SMALLEST_TILE_SIDE)) {
        *is_cramped = true;
        return draw_area(context, request, consumer, is_cramped, error);
    }
    view_request second = request;
    return tile_split(&request.kept, &second.kept) && draw_area(context, request, consumer, is_cramped, error) &&
           draw_area(context, second, consumer, is_cramped, error);
}

bool draw_view(frame_context *context, view_request request, const view_consumer *consumer, myr_error *error)
{
    request.kept = (tile){0, 0, request.picture_width, request.picture_height};
    request.settles_ties = context->is_repeatable;
    return draw_area(context, request, consumer, &(bool){false}, error);
}
