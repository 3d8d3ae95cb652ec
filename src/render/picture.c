#include "render/picture.h"

enum { GPU_SAMPLES = 16, CPU_SAMPLES = 4, METERED_HEIGHT = 128, METER_TRIES = 3 };

// The job, and the frame as the stages that draw it see it.
typedef struct drawing {
    picture_job job;
    myr_frame_desc desc;
    uint32_t frame_number; // as in a view_request
    bool is_finished;      // with its effects, and displayed
    double pixels_done;
    myr_error failure; // of delivering a tile
} drawing;

void picture_state_free(picture_state *state, myr_device *device)
{
    deferred_free(&state->deferred, device);
    post_free(&state->post, device);
    *state = (picture_state){0};
}

static geometry_verdict review_sample(void *user, myr_error *error)
{
    const picture_job *job = &((drawing *)user)->job;
    return particles_review(&job->state->deferred.particles, job->context->device, error);
}

static bool draw_tiles(drawing *work, uint32_t samples, view_consumer consumer, myr_error *error)
{
    const picture_job *job = &work->job;
    const myr_frame_desc *desc = &work->desc;
    view_request request = {.camera = desc->camera,
                            .picture_width = desc->width,
                            .picture_height = desc->height,
                            .sample_count = samples,
                            .frame_number = work->frame_number,
                            .lod_error = desc->lod_error,
                            .interactive = desc->interactive,
                            .culling_camera = desc->culling_camera,
                            .occlusion_culling = desc->occlusion_culling && !desc->culling_camera,
                            .hardware_only = desc->raster == MYR_RASTER_HARDWARE};
    geometry_release_pages(job->context->geometry);
    if (!deferred_prepare(&job->state->deferred, job->context, job->scene, desc, &request, error))
        return false;
    request.margin += desc->temporal ? TEMPORAL_MARGIN : 0;
    consumer.user = work;
    consumer.review = review_sample;
    return draw_view(job->context, request, &consumer, error);
}

static bool declare_screen(drawing *work, const view_request *request, const geometry_targets *targets, screen *on,
                           myr_error *error)
{
    const picture_job *job = &work->job;
    *on = (screen){job->context,
                   &job->context->frame,
                   request,
                   &work->desc,
                   job->scene,
                   find_view(work->desc.show),
                   .wants_motion = work->desc.temporal,
                   .geometry = *targets};
    return deferred_declare(&job->state->deferred, on, error);
}

static bool declare_metered_sample(void *user, const view_request *request, const geometry_targets *targets,
                                   myr_error *error)
{
    drawing *work = user;
    post_buffers *buffers = &work->job.state->post.buffers;
    screen on;
    if (!declare_screen(work, request, targets, &on, error))
        return false;
    post_import(buffers, on.frame);
    declare_meter(buffers, &on);
    return true;
}

static void ignore_sample(void *user, const view_request *request)
{
    (void)user, (void)request;
}

// It is drawn again if it was so dark or bright that half floats may have clipped it.
bool meter_picture(const picture_job *job, const myr_frame_desc *desc, meter *state, myr_error *error)
{
    post_buffers *buffers = &job->state->post.buffers;
    deferred_frame *deferred = &job->state->deferred;
    const myr_camera last_camera = job->state->post.desc.width ? deferred->camera : desc->camera;
    drawing work = {*job, *desc};
    post_choose_effects(&work.desc, false);
    const myr_effects_desc *effects = &work.desc.effects;
    if (!meter_hold(buffers, job->context->device, effects, error))
        return false;
    uint32_t shrink = MAX(MIN(desc->width, desc->height) / METERED_HEIGHT, 1U);
    work.desc.width = DIVIDE_UP(desc->width, shrink);
    work.desc.height = DIVIDE_UP(desc->height, shrink);
    work.desc.show = effects->auto_exposure ? "radiance" : "depth";
    work.desc.temporal = false;
    *state = (meter){0};
    for (int tries = 0; tries == 0 || (tries < METER_TRIES && fabs(state->stops - work.desc.exposure) > 8); tries++) {
        work.desc.exposure = (float)state->stops;
        if (!draw_tiles(&work, 1, (view_consumer){declare_metered_sample, ignore_sample}, error))
            return false;
        meter_read(state, buffers, &work.desc);
        meter_adapt(state, effects, 0);
    }
    deferred->camera = last_camera; // for the motion of the picture itself
    return true;
}

bool update_baked_light(const picture_job *job, const myr_frame_desc *frame, myr_error *error)
{
    bool bakes = job->scene->probes->regions.count > 0 && view_needs_lights(find_view(frame->show));
    myr_frame_desc desc = *frame;
    desc.show = "shadow"; // a view with lights and no particles
    return (!bakes ||
            deferred_prepare(&job->state->deferred, job->context, job->scene, &desc, &(view_request){0}, error)) &&
           run_declared_passes(job->context, error);
}

static bool settle_exposure_and_focus(const picture_job *job, myr_frame_desc *desc, myr_error *error)
{
    meter *state = &job->state->meter;
    myr_effects_desc *effects = &desc->effects;
    if (!meter_hold(&job->state->post.buffers, job->context->device, effects, error))
        return false;
    if (!needs_meter(effects)) {
        *state = (meter){0};
        return true;
    }
    bool is_still = !desc->temporal && desc->elapsed_seconds == 0;
    desc->cut |= (effects->auto_exposure && !state->has_light) || (focuses_itself(effects) && !state->has_distance);
    if ((is_still || desc->cut) && !meter_picture(job, desc, state, error))
        return false;
    meter_adapt(state, effects, desc->elapsed_seconds);
    desc->exposure += effects->auto_exposure ? (float)state->stops : 0;
    effects->focus_distance = focuses_itself(effects) ? state->distance : effects->focus_distance;
    return true;
}

bool camera_jumped(const myr_camera *from, const myr_camera *to, box bounds)
{
    dvec3 eye = dvec3_load(to->eye);
    double travel = dvec3_length(dvec3_sub(eye, dvec3_load(from->eye)));
    double turn = dvec3_dot(camera_get_axes(from).forward, camera_get_axes(to).forward);
    return turn < cos(30 * RADIANS_PER_DEGREE) || (from->ortho_height > 0) != (to->ortho_height > 0) ||
           (travel > dvec3_length(box_size(bounds)) / 10 &&
            travel > dvec3_length(dvec3_sub(dvec3_load(to->target), eye)) / 2);
}

static bool is_last_sample(const view_request *request)
{
    return request->sample_index + 1 == request->sample_count;
}

// Of the rows from `top`, as many as a buffer may hold.
static tile band_from(const myr_frame_desc *desc, uint32_t top)
{
    return (tile){0, top, desc->width, MIN(MAX_PIECE_PIXELS / desc->width, desc->height - top)};
}

static bool declare_band(const picture_job *job, tile band, myr_error *error)
{
    graph *frame = &job->context->frame;
    graph_resource piece = readback_import_piece(job->readback, frame, band, error);
    if (piece)
        post_declare_display(&job->state->post, frame, band, piece);
    return piece != 0;
}

// A temporal frame's effects and first band go with its last tile, which saves a wait.
static bool declare_sample(void *user, const view_request *request, const geometry_targets *targets, myr_error *error)
{
    drawing *work = user;
    const picture_job *job = &work->job;
    post_state *post = &job->state->post;
    graph *frame = &job->context->frame;
    tile kept = request->kept;
    screen on;
    graph_resource piece = 0;
    if (!declare_screen(work, request, targets, &on, error) ||
        (!post_collects(post) && !(piece = readback_import_piece(job->readback, frame, kept, error))) ||
        !post_declare_sample(post, &on, piece, error))
        return false;
    bool is_last_tile = kept.left + kept.width == work->desc.width && kept.top + kept.height == work->desc.height;
    if (!work->desc.temporal || !is_last_tile || !work->is_finished)
        return true;
    post_declare_effects(post, frame);
    return declare_band(job, band_from(&post->desc, 0), error);
}

static void finish_sample(void *user, const view_request *request)
{
    drawing *work = user;
    const picture_job *job = &work->job;
    double done =
        work->pixels_done + (double)tile_pixels(request->kept) * (request->sample_index + 1) / request->sample_count;
    if (!request->interactive && !(job->context->is_repeatable && work->desc.temporal)) // that sequence reports
        report_progress(job->context->observer, "Rendering", done / ((double)work->desc.width * work->desc.height));
    if (!is_last_sample(request))
        return;
    work->pixels_done = done;
    geometry_add_stats(job->context->geometry, &job->context->stats);
    job->context->stats.tiles++;
    if (job->delivers && !post_collects(&job->state->post) && work->failure.status == MYR_OK)
        readback_deliver(job->readback, request->kept, &work->failure);
}

// A still's effects replace its picture, so they wait until no sample can be spoiled and drawn again.
static bool display_bands(const picture_job *job, myr_error *error)
{
    post_state *post = &job->state->post;
    graph *frame = &job->context->frame;
    for (tile band = band_from(&post->desc, 0); band.height; band = band_from(&post->desc, band.top + band.height)) {
        if (band.top > 0 || !post->desc.temporal) {
            post_import(&post->buffers, frame);
            if (band.top == 0)
                post_declare_effects(post, frame);
            if (!declare_band(job, band, error) || !run_declared_passes(job->context, error))
                return false;
        }
        if (job->delivers && !readback_deliver(job->readback, band, error))
            return false;
    }
    return true;
}

// Pixels stay square, and the drawn picture is at least as wide as the finished one.
static void choose_drawn_size(picture_state *state, myr_frame_desc *desc)
{
    if (!desc->temporal || desc->target_milliseconds == 0)
        state->resolution = (resolution_control){0};
    double most = desc->temporal && desc->resolution_scale > 0 ? desc->resolution_scale : 1;
    uint32_t height = (uint32_t)ceil(desc->height * most * resolution_scale(&state->resolution));
    desc->width = DIVIDE_UP(desc->width * height, desc->height);
    desc->height = height;
}

static bool is_linear(const picture_job *job)
{
    return job->readback->format == MYR_PIXELS_LINEAR;
}

// `work` has the frame with its final exposure and focus.
static bool draw_exposed(drawing *work, const picture_cue *cue, myr_error *error)
{
    const picture_job *job = &work->job;
    picture_state *state = job->state;
    myr_frame_stats *stats = &job->context->stats;
    myr_frame_desc *desc = &work->desc, whole = *desc;
    whole.cut = cue->forgets;
    if (!post_begin(&state->post, job->context, &whole, is_linear(job), cue->relay, error))
        return false;
    choose_drawn_size(state, desc);
    job->context->frame.keeps_sizes = desc->temporal && desc->target_milliseconds > 0;
    work->frame_number = desc->temporal ? cue->frame_number : 0;
    uint32_t usual_samples = gpu_get_traits(job->context->device)->is_cpu ? CPU_SAMPLES : GPU_SAMPLES;
    stats->samples = desc->samples ? desc->samples : desc->interactive || desc->temporal ? 1 : usual_samples;
    stats->temporal_frames = desc->temporal ? state->post.history_frames : 0;
    stats->drawn_width = desc->width;
    stats->drawn_height = desc->height;
    stats->exposure = desc->exposure;
    stats->focus_distance = desc->effects.f_number > 0 ? desc->effects.focus_distance : 0;
    if (!draw_tiles(work, stats->samples, (view_consumer){declare_sample, finish_sample}, error))
        return false;
    if (work->failure.status != MYR_OK) {
        *error = work->failure;
        return false;
    }
    return !work->is_finished || !post_collects(&state->post) || display_bands(job, error);
}

bool draw_cued_picture(const picture_job *job, const myr_frame_desc *frame, const picture_cue *cue, myr_error *error)
{
    drawing work = {*job, *frame, .is_finished = job->delivers};
    post_choose_effects(&work.desc, is_linear(job));
    return draw_exposed(&work, cue, error);
}

bool draw_picture(const picture_job *job, const myr_frame_desc *frame, myr_error *error)
{
    picture_state *state = job->state;
    const myr_frame_desc *last = &state->post.desc;
    drawing work = {*job, *frame, .is_finished = true};
    myr_frame_desc *desc = &work.desc;
    desc->temporal &= desc->samples <= 1;
    desc->cut |= !last->width || desc->temporal != last->temporal ||
                 camera_jumped(&last->camera, &desc->camera, job->scene->bounds);
    post_choose_effects(desc, is_linear(job));
    myr_frame_desc metered = *desc;
    if (!settle_exposure_and_focus(job, desc, error))
        return false;
    desc->cut = desc->temporal ? desc->cut : frame->cut; // what a still keeps is exact, from any camera
    picture_cue cue = {desc->cut ? 1 : MAX(state->post.history_frames + 1, 1U), RELAY_NONE, desc->cut};
    if (!draw_exposed(&work, &cue, error))
        return false;
    metered.exposure = desc->exposure;
    if (needs_meter(&metered.effects))
        meter_read(&state->meter, &state->post.buffers, &metered);
    if (!desc->cut && desc->target_milliseconds > 0)
        resolution_follow(&state->resolution, job->context->stats.gpu_milliseconds, desc->target_milliseconds);
    return true;
}
