// The renderer object, and what surrounds a frame: checks, uploads, statistics and recovery.
#include "render/renderer.h"

#include "base/jobs.h"
#include "render/anatomy.h"
#include "render/economy.h"
#include "render/pick.h"

myr_frame_desc myr_frame_default_desc(void)
{
    return (myr_frame_desc){.width = 1920,
                            .height = 1080,
                            .lod_error = 1,
                            .show = "final",
                            .occlusion_culling = true,
                            .effects = myr_effects_default_desc()};
}

myr_renderer *myr_renderer_create(myr_device *device, myr_scene *scene, const myr_renderer_desc *desc, myr_error *error)
{
    myr_renderer *renderer;
    if (!ALLOCATE(renderer, 1, error))
        return NULL;
    renderer->context.device = device;
    renderer->scene = scene;
    renderer->desc = desc ? *desc : (myr_renderer_desc){0};
    // The CPU driver's memory is the host's, which the rest of the program needs too.
    const myr_device_info *info = myr_device_get_info(device);
    if (!renderer->desc.geometry_memory)
        renderer->desc.geometry_memory = info->memory / (info->is_cpu ? 8 : 3);
    if ((renderer->context.commands = gpu_commands_create(device, error)) &&
        (renderer->readback = myr_readback_create(device, MYR_PIXELS_SRGB, 0, 0, error)))
        return renderer;
    myr_renderer_destroy(renderer);
    return NULL;
}

static void drop_scene_copy(myr_renderer *renderer)
{
    picture_state_free(&renderer->pictures, renderer->context.device);
    geometry_destroy(renderer->context.geometry);
    renderer->context.geometry = NULL;
}

void myr_renderer_destroy(myr_renderer *renderer)
{
    if (!renderer)
        return;
    gpu_commands_destroy(renderer->context.commands);
    myr_readback_destroy(renderer->readback);
    drop_scene_copy(renderer);
    graph_free(&renderer->context.frame, renderer->context.device);
    free(renderer);
}

void renderer_limit_lists(myr_renderer *renderer, uint32_t items)
{
    renderer->list_limit = items;
}

const myr_frame_stats *myr_renderer_stats(const myr_renderer *renderer)
{
    return &renderer->context.stats;
}

const myr_frame_anatomy *myr_renderer_anatomy(const myr_renderer *renderer)
{
    return &renderer->anatomy;
}

bool myr_renderer_read_particles(myr_renderer *renderer, myr_emitter emitter, myr_particle *particles,
                                 uint64_t capacity, uint64_t *count, myr_error *error)
{
    return emitters_read(&renderer->pictures.deferred.particles.emitters, &renderer->context, emitter, particles,
                         capacity, count, error);
}

static bool check_series(const myr_frame_desc *desc, myr_error *error)
{
    if (!(desc->elapsed_seconds >= 0) || !(desc->target_milliseconds >= 0))
        return FAIL(error, MYR_ERROR_ARGUMENT, "the elapsed time and the target time must be 0 or more");
    if (desc->resolution_scale != 0 && !(desc->resolution_scale >= 0.25F && desc->resolution_scale <= 1))
        return FAIL(error, MYR_ERROR_ARGUMENT, "the resolution scale is %g; it must be from 0.25 to 1",
                    desc->resolution_scale);
    return true;
}

bool check_frame(const myr_frame_desc *desc, myr_error *error)
{
    if (desc->width == 0 || desc->height == 0 || MAX(desc->width, desc->height) > MYR_MAX_IMAGE_SIDE)
        return FAIL(error, MYR_ERROR_LIMIT, "the picture is %ux%u; each side must be from 1 to %d", desc->width,
                    desc->height, MYR_MAX_IMAGE_SIDE);
    if (desc->samples > MYR_MAX_SAMPLES)
        return FAIL(error, MYR_ERROR_LIMIT, "%u samples are more than %d", desc->samples, MYR_MAX_SAMPLES);
    if (!(desc->lod_error >= 0 && desc->lod_error <= MYR_MAX_IMAGE_SIDE))
        return FAIL(error, MYR_ERROR_ARGUMENT, "the level-of-detail error is %g; it must be from 0 to %d pixels",
                    desc->lod_error, MYR_MAX_IMAGE_SIDE);
    if (!(fabsf(desc->exposure) <= 64))
        return FAIL(error, MYR_ERROR_ARGUMENT, "the exposure is %g; it must be from -64 to 64", desc->exposure);
    if ((unsigned)desc->tonemap > MYR_TONEMAP_NONE)
        return FAIL(error, MYR_ERROR_ARGUMENT, "there is no tone curve %d", desc->tonemap);
    if ((unsigned)desc->quality > MYR_QUALITY_LOW)
        return FAIL(error, MYR_ERROR_ARGUMENT, "there is no quality %d", desc->quality);
    if (find_view(desc->show) == NO_INDEX)
        return FAIL(error, MYR_ERROR_ARGUMENT, "there is no view named \"%s\"", desc->show);
    return check_series(desc, error) && effects_check(&desc->effects, error) && camera_check(&desc->camera, error) &&
           (!desc->culling_camera || camera_check(desc->culling_camera, error));
}

static bool begin_frame(myr_renderer *renderer, const myr_frame_desc *desc, drawable_scene *scene, myr_error *error)
{
    frame_context *context = &renderer->context;
    if (!context->geometry) {
        if (!(context->geometry = geometry_create(context->device, renderer->desc.geometry_memory, error)))
            return false;
        if (renderer->list_limit)
            geometry_limit_lists(context->geometry, renderer->list_limit);
        gpu_begin(context->commands);
    }
    renderer->frames_begun++;
    context->observer = &renderer->desc.observer;
    scene_set_viewer(renderer->scene, dvec3_load(desc->camera.eye));
    return scene_prepare(renderer->scene, scene, error) &&
           geometry_begin_frame(context->geometry, scene, context->commands, error);
}

// It follows any failure, as uploads that were recorded but never run leave the GPU's copy of the scene incomplete.
void renderer_forget(myr_renderer *renderer)
{
    gpu_begin(renderer->context.commands);
    graph_reset(&renderer->context.frame);
    renderer->last_pool_appetite = renderer->context.geometry ? geometry_pool_appetite(renderer->context.geometry) : 0;
    drop_scene_copy(renderer);
}

// The time that this takes is no part of a frame's.
static void note_graph(void *user, const graph *frame, const gpu_commands *commands)
{
    (void)commands;
    myr_renderer *renderer = user;
    double start = clock_seconds();
    anatomy_add(&renderer->anatomy, frame);
    renderer->context.seconds_waiting += clock_seconds() - start;
}

bool renderer_run(myr_renderer *renderer, const myr_frame_desc *desc, frame_work work, myr_error *error)
{
    double start = clock_seconds();
    frame_context *context = &renderer->context;
    myr_frame_stats *stats = &context->stats;
    gpu_counts before = gpu_get_counts(context->device);
    *stats = (myr_frame_stats){0};
    context->time_passes = desc->time_passes;
    context->is_repeatable = work.is_repeatable;
    context->seconds_waiting = 0;
    context->watcher = desc->time_passes ? note_graph : NULL;
    context->watcher_user = renderer;
    anatomy_clear(&renderer->anatomy);
    drawable_scene scene;
    picture_job job = {&renderer->pictures, context, &scene, work.readback, work.delivers};
    if (!begin_frame(renderer, desc, &scene, error) || !work.run(work.user, &job, desc, error)) {
        renderer_forget(renderer);
        return false;
    }
    gpu_counts after = gpu_get_counts(context->device);
    stats->allocations = (uint32_t)(after.allocations - before.allocations);
    stats->pipelines = (uint32_t)(after.pipelines - before.pipelines);
    stats->cpu_milliseconds = (clock_seconds() - start - context->seconds_waiting) * 1000;
    stats->gpu_memory = gpu_memory_in_use(context->device);
    anatomy_finish(&renderer->anatomy, stats);
    return true;
}

static bool draw_plainly(void *user, const picture_job *job, const myr_frame_desc *frame, myr_error *error)
{
    (void)user;
    return draw_picture(job, frame, error);
}

static bool draw_frame(myr_renderer *renderer, const myr_frame_desc *frame, myr_readback *readback, bool delivers,
                       myr_error *error)
{
    economy tries = economy_begin(renderer);
    bool drawn;
    do
        drawn = renderer_run(renderer, frame, (frame_work){draw_plainly, NULL, readback, delivers}, error);
    while (economy_tries_again(&tries, drawn, frame, error));
    return drawn;
}

bool myr_render(myr_renderer *renderer, const myr_frame_desc *frame, myr_image *image, myr_error *error)
{
    myr_image picture = {frame->width, frame->height};
    bool ok = check_frame(frame, error) &&
              (!image || ALLOCATE_BIG(picture.pixels, (size_t)frame->width * frame->height * 4, error)) &&
              readback_begin(renderer->readback, frame->width, frame->height, picture.pixels, error) &&
              draw_frame(renderer, frame, renderer->readback, image != NULL, error);
    if (!ok)
        myr_image_free(&picture);
    if (image)
        *image = picture;
    return ok;
}

bool myr_renderer_pick(myr_renderer *renderer, const myr_frame_desc *frame, double x, double y, myr_pick *pick,
                       myr_error *error)
{
    if (!check_frame(frame, error))
        return false;
    if (!(x >= 0 && x <= frame->width && y >= 0 && y <= frame->height))
        return FAIL(error, MYR_ERROR_ARGUMENT, "(%g, %g) is outside the picture", x, y);
    frame_context *context = &renderer->context;
    myr_frame_stats kept = context->stats;
    drawable_scene scene;
    context->watcher = NULL;
    bool ok = begin_frame(renderer, frame, &scene, error) && pick_surface(context, frame, x, y, pick, error);
    if (!ok)
        renderer_forget(renderer);
    context->stats = kept;
    return ok;
}

bool renderer_begin_readback(const myr_renderer *renderer, const myr_frame_desc *frame, myr_readback *readback,
                             myr_error *error)
{
    if (!readback || readback->device != renderer->context.device)
        return FAIL(error, MYR_ERROR_ARGUMENT, "the readback must be one of the renderer's device");
    readback->is_whole = false;
    return check_frame(frame, error) && readback_begin(readback, frame->width, frame->height, NULL, error);
}

bool myr_render_into(myr_renderer *renderer, const myr_frame_desc *frame, myr_readback *readback, myr_error *error)
{
    if (!renderer_begin_readback(renderer, frame, readback, error))
        return false;
    readback->is_whole = draw_frame(renderer, frame, readback, true, error);
    return readback->is_whole;
}
