// Draws a few pixels, of the picture's own size, with a camera that looks straight at the place.
#include "render/pick.h"

#include "geometry/screen.h"
#include "shaders.h"

enum { REACH = 3, SIDE = 2 * REACH + 1 };

typedef struct picking {
    frame_context *context;
    gpu_buffer *distances;
} picking;

// At a distance of 1, unless the camera is orthographic.
static double pixel_size(const myr_camera *camera, uint32_t height)
{
    return (camera->ortho_height > 0 ? camera->ortho_height : 2 * tan(camera->fov / 2 * RADIANS_PER_DEGREE)) / height;
}

// The point at that distance along the view direction, in the pixel that is (x, y) from the picture's centre.
static dvec3 point_at(const myr_camera *camera, uint32_t height, double x, double y, double distance)
{
    camera_axes axes = camera_get_axes(camera);
    dvec3 across = dvec3_sub(dvec3_scale(axes.right, x), dvec3_scale(axes.up, y));
    across = dvec3_scale(across, pixel_size(camera, height) * (camera->ortho_height > 0 ? 1 : distance));
    return dvec3_add(dvec3_load(camera->eye), dvec3_add(across, dvec3_scale(axes.forward, distance)));
}

static myr_camera aim_at(const myr_frame_desc *desc, double x, double y)
{
    const myr_camera *whole = &desc->camera;
    myr_camera camera = *whole;
    double distance = dvec3_length(dvec3_sub(dvec3_load(whole->target), dvec3_load(whole->eye)));
    double span = SIDE * pixel_size(whole, desc->height);
    x -= desc->width / 2.0;
    y -= desc->height / 2.0;
    dvec3_store(camera.eye, point_at(whole, desc->height, x, y, 0));
    dvec3_store(camera.target, point_at(whole, desc->height, x, y, distance));
    camera.fov = 2 * atan(span / 2) / RADIANS_PER_DEGREE;
    camera.ortho_height = whole->ortho_height > 0 ? span : 0;
    return camera;
}

static bool declare_reading(void *user, const view_request *request, const geometry_targets *targets, myr_error *error)
{
    (void)request, (void)error;
    const picking *work = user;
    graph *frame = &work->context->frame;
    graph_resource distances = graph_import(frame, "picked distances", work->distances, work->distances->size);
    graph_add(frame, &(graph_pass){"pick",
                                   .uses = {READS(targets->view), READS(targets->counters), READS(targets->visibility),
                                            WRITES(distances)},
                                   .kernel.shader = &shader_pick_comp, .groups = {1}});
    return true;
}

static void keep_reading(void *user, const view_request *request)
{
    (void)user, (void)request;
}

static myr_pick nearest_to_centre(const myr_camera *camera, const float *distances)
{
    myr_pick pick = {0};
    int least = INT32_MAX;
    for (int i = 0; i < SIDE * SIDE; i++) {
        int x = i % SIDE - REACH, y = i / SIDE - REACH;
        if (distances[i] >= NO_SURFACE || x * x + y * y >= least)
            continue;
        least = x * x + y * y;
        pick.hit = true;
        dvec3_store(pick.position, point_at(camera, SIDE, x, y, distances[i]));
    }
    return pick;
}

bool pick_surface(frame_context *context, const myr_frame_desc *desc, double x, double y, myr_pick *pick,
                  myr_error *error)
{
    view_request request = {.camera = aim_at(desc, x, y),
                            .picture_width = SIDE,
                            .picture_height = SIDE,
                            .sample_count = 1,
                            .lod_error = desc->lod_error,
                            .interactive = desc->interactive};
    picking work = {context,
                    gpu_buffer_create(context->device, sizeof(float[SIDE][SIDE]), GPU_MEMORY_HOST, "picking", error)};
    geometry_release_pages(context->geometry);
    bool ok =
        work.distances && draw_view(context, request, &(view_consumer){declare_reading, keep_reading, &work}, error);
    if (ok)
        *pick = nearest_to_centre(&request.camera, work.distances->mapped);
    gpu_buffer_destroy(context->device, work.distances);
    return ok;
}
