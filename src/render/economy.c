#include "render/economy.h"

enum { SMALLEST_POOL_BYTES = 2 << 20, FEWEST_TILE_PIXELS = 128 * 128 };

economy economy_begin(myr_renderer *renderer)
{
    return (economy){renderer, renderer->desc.geometry_memory, renderer->context.most_tile_pixels,
                     gpu_get_counts(renderer->context.device).refusals};
}

static bool halve_demands(myr_renderer *renderer, const myr_frame_desc *desc)
{
    frame_context *context = &renderer->context;
    uint64_t pixels = (uint64_t)desc->width * desc->height, tile_bytes = 0;
    if (context->most_tile_pixels)
        pixels = MIN(pixels, context->most_tile_pixels);
    for (size_t i = 0; pixels / 2 >= FEWEST_TILE_PIXELS && i < context->frame.blocks.count; i++)
        tile_bytes += context->frame.blocks.items[i].size;
    uint64_t pool_bytes = MIN(renderer->last_pool_appetite, renderer->desc.geometry_memory);
    if (pool_bytes / 2 >= SMALLEST_POOL_BYTES && pool_bytes >= tile_bytes)
        renderer->desc.geometry_memory = pool_bytes / 2;
    else if (tile_bytes > 0)
        context->most_tile_pixels = pixels / 2;
    else
        return false;
    graph_free(&context->frame, context->device);
    return true;
}

bool economy_tries_again(economy *tries, bool succeeded, const myr_frame_desc *desc, myr_error *error)
{
    myr_renderer *renderer = tries->renderer;
    myr_device *device = renderer->context.device;
    if (succeeded) {
        if (tries->cause.status != MYR_OK)
            report_warning(
                &renderer->desc.observer,
                "%s is short of memory, so it draws in smaller tiles or keeps less geometry, which is slower",
                myr_device_get_info(device)->name);
        return false;
    }
    uint64_t before = tries->refusals;
    tries->refusals = gpu_get_counts(device).refusals;
    if (tries->cause.status == MYR_OK)
        tries->cause = *error;
    if (error->status == MYR_ERROR_MEMORY && tries->refusals > before && halve_demands(renderer, desc))
        return true;
    renderer->desc.geometry_memory = tries->first_page_budget;
    renderer->context.most_tile_pixels = tries->first_tile_pixels;
    // A later try may blame a budget that the user never chose.
    if (error->status == MYR_ERROR_MEMORY)
        *error = tries->cause;
    return false;
}
