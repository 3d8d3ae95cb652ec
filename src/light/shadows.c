#include "light/shadows.h"

#include "shaders.h"

#include <assert.h>

static_assert(CASCADE_LIMIT == MYR_MAX_CASCADES && CASCADE_LIMIT < GEOMETRY_HISTORIES, "each cascade has a history");

typedef struct map_job {
    sun_shadows *shadows;
    frame_context *context;
    const drawable_scene *scene;
    uint32_t cascade;
    bool lacks_pages;
} map_job;

static bool declare_store(void *user, const view_request *request, const geometry_targets *targets, myr_error *error)
{
    (void)error;
    const map_job *job = user;
    graph *frame = &job->context->frame;
    // Undoes the projection, whose depth falls linearly with distance.
    geometry_view view = camera_view(request, job->scene->origin, job->scene->bounds);
    vec4 row = view.now.rows[2];
    float texels_per_depth = view.focal_length / vec3_dot((vec3){row.x, row.y, row.z}, view.forward);
    shadow_parameters parameters = {job->cascade, texels_per_depth, -row.w * texels_per_depth};
    graph_resource maps = graph_import(frame, "shadow maps", job->shadows->maps, job->shadows->maps->size);
    graph_add(frame,
              &(graph_pass){SHADOW_STAGE, .uses = {READS(targets->view), READS(targets->visibility), WRITES(maps)},
                            PARAMETERS(parameters), .kernel.shader = &shader_store_shadow_comp,
                            .groups = {DIVIDE_UP(request->area.width, 64), request->area.height}});
    return true;
}

static void note_sample(void *user, const view_request *request)
{
    (void)request;
    map_job *job = user;
    myr_frame_stats counts = {0};
    geometry_add_stats(job->context->geometry, &counts);
    job->lacks_pages |= counts.missing_pages > 0;
    job->context->stats.missing_pages += counts.missing_pages;
}

static bool same_view(const myr_camera *a, const myr_camera *b)
{
    bool same = a->ortho_height == b->ortho_height;
    for (int axis = 0; axis < 3; axis++)
        same &= a->eye[axis] == b->eye[axis] && a->target[axis] == b->target[axis];
    return same;
}

static bool draw_map(map_job *job, const myr_camera *camera, const myr_frame_desc *desc, myr_error *error)
{
    const view_request request = {.camera = *camera,
                                  .picture_width = SHADOW_SIDE,
                                  .picture_height = SHADOW_SIDE,
                                  .sample_count = 1,
                                  .lod_error = SHADOW_ERROR,
                                  .history = 1 + job->cascade,
                                  .interactive = desc->interactive,
                                  .occlusion_culling = desc->occlusion_culling,
                                  .for_shadows = true};
    if (!draw_view(job->context, request, &(view_consumer){declare_store, note_sample, job}, error))
        return false;
    job->shadows->cameras[job->cascade] = *camera;
    job->shadows->revisions[job->cascade] = job->lacks_pages ? 0 : job->scene->revision;
    job->context->stats.shadow_maps++;
    return true;
}

bool shadows_update(sun_shadows *shadows, frame_context *context, const drawable_scene *scene,
                    const myr_frame_desc *desc, const light_sources *sources, myr_error *error)
{
    myr_camera cameras[CASCADE_LIMIT] = {0};
    const myr_sun *sun = &sources->sun;
    shadow_values *lights = &shadows->values;
    lights->cascade_count = 0;
    if (sources->has_sun)
        lights->cascade_count =
            plan_cascades(sun, &desc->camera, (double)desc->width / desc->height, scene->bounds, cameras);
    uint64_t size = (uint64_t)lights->cascade_count * SHADOW_SIDE * SHADOW_SIDE * sizeof(float);
    bool regrown = !shadows->maps || shadows->maps->size < size;
    if (!gpu_buffer_reserve(context->device, &shadows->maps, size, GPU_MEMORY_DEVICE, "shadow maps", error))
        return false;
    lights->maps = shadows->maps->address;
    for (uint32_t i = 0; i < lights->cascade_count; i++) {
        bool kept =
            !regrown && shadows->revisions[i] == scene->revision && same_view(&shadows->cameras[i], &cameras[i]);
        if (!kept && !draw_map(&(map_job){shadows, context, scene, i}, &cameras[i], desc, error))
            return false;
        lights->cascades[i] = describe_cascade(&cameras[i], dvec3_load(desc->camera.eye));
    }
    return true;
}

void shadows_free(sun_shadows *shadows, myr_device *device)
{
    gpu_buffer_destroy(device, shadows->maps);
    *shadows = (sun_shadows){0};
}
