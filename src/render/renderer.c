// A frame: uploads, shadow maps, then the camera's view, shaded and read back.
#include "render/renderer.h"

#include "base/jobs.h"
#include "post/display.h"
#include "post/output_layout.h"
#include "render/frame.h"
#include "shaders.h"

#include <assert.h>

static_assert(TONEMAP_NEUTRAL == MYR_TONEMAP_NEUTRAL && TONEMAP_ACES == MYR_TONEMAP_ACES &&
                  TONEMAP_REINHARD == MYR_TONEMAP_REINHARD && TONEMAP_NONE == MYR_TONEMAP_NONE,
              "shaders number the tone curves as the API does");

enum { GPU_SAMPLES = 16, CPU_SAMPLES = 4 };

struct myr_renderer {
    myr_scene *scene;
    myr_renderer_desc desc;
    uint32_t list_limit;
    frame_context context; // its geometry is made by the first frame, and again after a failure
    deferred_frame deferred;
    gpu_buffer *sums, *picture, *readback;
};

typedef struct picture_job {
    myr_renderer *renderer;
    const myr_frame_desc *desc;
    drawable_scene scene;
    myr_image *image;
    double pixels_done;
} picture_job;

myr_frame_desc myr_frame_default_desc(void)
{
    return (myr_frame_desc){.width = 1920, .height = 1080, .lod_error = 1, .show = "final", .occlusion_culling = true};
}

myr_renderer *myr_renderer_create(myr_device *device, myr_scene *scene, const myr_renderer_desc *desc, myr_error *error)
{
    myr_renderer *renderer;
    if (!ALLOCATE(renderer, 1, error))
        return NULL;
    *renderer = (myr_renderer){.context.device = device, .scene = scene, .desc = desc ? *desc : (myr_renderer_desc){0}};
    // The CPU driver's memory is the host's, which the rest of the program needs too.
    const myr_device_info *info = myr_device_get_info(device);
    if (!renderer->desc.geometry_memory)
        renderer->desc.geometry_memory = info->memory / (info->is_cpu ? 8 : 3);
    if ((renderer->context.commands = gpu_commands_create(device, error)))
        return renderer;
    myr_renderer_destroy(renderer);
    return NULL;
}

static void drop_scene_copy(myr_renderer *renderer)
{
    deferred_free(&renderer->deferred, renderer->context.device);
    geometry_destroy(renderer->context.geometry);
    renderer->context.geometry = NULL;
}

void myr_renderer_destroy(myr_renderer *renderer)
{
    if (!renderer)
        return;
    myr_device *device = renderer->context.device;
    gpu_commands_destroy(renderer->context.commands);
    drop_scene_copy(renderer);
    graph_free(&renderer->context.frame, device);
    gpu_buffer_destroy(device, renderer->sums);
    gpu_buffer_destroy(device, renderer->picture);
    gpu_buffer_destroy(device, renderer->readback);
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

static bool check_frame(const myr_frame_desc *desc, myr_error *error)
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
    if (find_view(desc->show) == NO_INDEX)
        return FAIL(error, MYR_ERROR_ARGUMENT, "there is no view named \"%s\"", desc->show);
    return camera_check(&desc->camera, error);
}

static uint32_t default_samples(const frame_context *context, const myr_frame_desc *desc)
{
    if (desc->interactive)
        return 1;
    uint32_t samples = gpu_get_traits(context->device)->is_cpu ? CPU_SAMPLES : GPU_SAMPLES;
    // Blended surfaces show in a share of the samples, and look grainy with few.
    return geometry_store(context->geometry)->has_blending ? 4 * samples : samples;
}

static bool reserve_targets(const picture_job *job, const view_request *request, myr_error *error)
{
    myr_renderer *renderer = job->renderer;
    myr_device *device = renderer->context.device;
    uint64_t pixels = tile_pixels(request->area), sum_bytes = request->sample_count > 1 ? pixels * sizeof(vec4) : 0;
    return gpu_buffer_reserve(device, &renderer->sums, sum_bytes, GPU_MEMORY_DEVICE, "antialiasing", error) &&
           gpu_buffer_reserve(device, &renderer->picture, pixels * 4, GPU_MEMORY_DEVICE, "the picture", error) &&
           (!job->image ||
            gpu_buffer_reserve(device, &renderer->readback, pixels * 4, GPU_MEMORY_HOST, "the picture", error));
}

static bool is_last_sample(const view_request *request)
{
    return request->sample_index + 1 == request->sample_count;
}

static bool declare_picture(void *user, const view_request *request, const geometry_targets *targets, myr_error *error)
{
    const picture_job *job = user;
    myr_renderer *renderer = job->renderer;
    graph *frame = &renderer->context.frame;
    if (!reserve_targets(job, request, error))
        return false;
    uint64_t size = tile_pixels(request->area) * 4;
    graph_resource picture = graph_import(frame, "picture", renderer->picture, size);
    screen on = {&renderer->context,  frame, request, job->desc, &job->scene, find_view(job->desc->show),
                 .geometry = *targets};
    if (!deferred_declare(&renderer->deferred, &on, error))
        return false;
    output_parameters parameters = {on.shown ? TONEMAP_NONE : job->desc->tonemap, job->desc->transparent, !on.shown};
    graph_resource sums = graph_import(frame, "sums", renderer->sums, renderer->sums->size);
    frame->stage = "display";
    graph_add(frame,
              &(graph_pass){
                  "display",
                  .uses = {SCREEN_USES(&on), READS(on.shown ? on.shown : on.radiance), WRITES(sums), WRITES(picture)},
                  PARAMETERS(parameters), .kernel.shader = &shader_output_comp, SCREEN_GROUPS(&on, 0)});
    if (job->image && is_last_sample(request)) {
        frame->stage = "read back";
        graph_resource readback = graph_import(frame, "readback", renderer->readback, size);
        graph_add(frame, &(graph_pass){"read back", GRAPH_COPY, .uses = {WRITES(readback), READS(picture)}});
    }
    return true;
}

static void collect_sample(void *user, const view_request *request)
{
    picture_job *job = user;
    myr_renderer *renderer = job->renderer;
    tile area = request->kept, drawn = request->area;
    double done = job->pixels_done + (double)tile_pixels(area) * (request->sample_index + 1) / request->sample_count;
    if (!request->interactive)
        report_progress(&renderer->desc.observer, "Rendering", done / ((double)job->desc->width * job->desc->height));
    if (!is_last_sample(request))
        return;
    job->pixels_done = done;
    geometry_add_stats(renderer->context.geometry, &renderer->context.stats);
    renderer->context.stats.tiles++;
    for (size_t row = 0; job->image && row < area.height; row++)
        memcpy(job->image->pixels + ((area.top + row) * job->image->width + area.left) * 4,
               (const uint8_t *)renderer->readback->mapped +
                   ((area.top - drawn.top + row) * drawn.width + area.left - drawn.left) * 4,
               (size_t)area.width * 4);
}

static bool draw_frame(picture_job *job, myr_error *error)
{
    myr_renderer *renderer = job->renderer;
    frame_context *context = &renderer->context;
    const myr_frame_desc *desc = job->desc;
    if (!context->geometry) {
        if (!(context->geometry = geometry_create(context->device, renderer->desc.geometry_memory, error)))
            return false;
        if (renderer->list_limit)
            geometry_limit_lists(context->geometry, renderer->list_limit);
        gpu_begin(context->commands);
    }
    if (!scene_prepare(renderer->scene, &job->scene, error) ||
        !geometry_begin_frame(context->geometry, &job->scene, context->commands, error))
        return false;
    geometry_release_pages(context->geometry);
    context->stats.samples = desc->samples ? desc->samples : default_samples(context, desc);
    view_request request = {.camera = desc->camera,
                            .picture_width = desc->width,
                            .picture_height = desc->height,
                            .sample_count = context->stats.samples,
                            .lod_error = desc->lod_error,
                            .interactive = desc->interactive,
                            .occlusion_culling = desc->occlusion_culling,
                            .hardware_only = desc->raster == MYR_RASTER_HARDWARE};
    return deferred_prepare(&renderer->deferred, context, &job->scene, desc, &request, error) &&
           draw_view(context, request, &(view_consumer){declare_picture, collect_sample, job}, error);
}

bool myr_render(myr_renderer *renderer, const myr_frame_desc *frame, myr_image *image, myr_error *error)
{
    double start = clock_seconds();
    frame_context *context = &renderer->context;
    if (image)
        *image = (myr_image){frame->width, frame->height, NULL};
    if (!check_frame(frame, error) ||
        (image && !ALLOCATE(image->pixels, (size_t)frame->width * frame->height * 4, error)))
        return false;
    context->stats = (myr_frame_stats){0};
    context->time_passes = frame->time_passes;
    context->seconds_waiting = 0;
    if (!draw_frame(&(picture_job){.renderer = renderer, .desc = frame, .image = image}, error)) {
        // Uploads that were recorded but never run leave the GPU's copy of the scene incomplete.
        gpu_begin(context->commands);
        graph_reset(&context->frame);
        drop_scene_copy(renderer);
        myr_image_free(image);
        return false;
    }
    context->stats.cpu_milliseconds = (clock_seconds() - start - context->seconds_waiting) * 1000;
    context->stats.gpu_memory = gpu_memory_in_use(context->device);
    return true;
}
