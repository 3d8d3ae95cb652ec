#include "light/shadows.h"

#include "geometry/depth_views.h"
#include "scene/changes.h"

#include <assert.h>

static_assert(CASCADE_LIMIT == MYR_MAX_CASCADES, "shaders have room for the API's cascades");

// A real-time frame does without the penumbra of a smaller sun, which is seldom wider than the filter.
static const double least_real_time_spread = 0.02;

static bool same_view(const depth_view *a, const depth_view *b)
{
    bool same = a->camera.ortho_height == b->camera.ortho_height && a->camera.near == b->camera.near &&
                a->far == b->far && a->side == b->side && a->lod_error == b->lod_error &&
                a->error_growth == b->error_growth;
    for (int axis = 0; axis < 3; axis++)
        same &= a->camera.eye[axis] == b->camera.eye[axis] && a->camera.target[axis] == b->camera.target[axis];
    return same;
}

static void forget_regions(kept_map *map, const scene_changes *changes, bool real_time)
{
    double texel = map->view.camera.ortho_height / map->view.side;
    uint32_t touched[DEPTH_REGIONS] = {0};
    for (uint32_t i = 0; i < changes->count; i++)
        if (!real_time || changes->items[i].travel > texel / 2)
            mark_box_regions(&map->view, changes->items[i].bounds, touched);
    for (uint32_t row = 0; row < DEPTH_REGIONS; row++)
        map->drawn[row] &= ~touched[row];
}

// Leaves in `kept` only what is still true of the planned maps.
static void forget_changes(sun_shadows *shadows, const drawable_scene *scene, const cascade *planned, uint32_t count,
                           bool real_time)
{
    scene_changes changes;
    changes.count = 0;
    bool known = shadows->revision == scene->revision || changes_since(scene->changes, shadows->revision, &changes);
    shadows->revision = scene->revision;
    for (uint32_t i = 0; i < CASCADE_LIMIT; i++) {
        kept_map *map = &shadows->kept[i];
        if (i < count && known && !shadows->coarse && same_view(&map->view, &planned[i].view))
            forget_regions(map, &changes, real_time);
        else
            *map = (kept_map){.view = i < count ? planned[i].view : (depth_view){.side = 0}};
    }
}

static void request_missing_regions(sun_shadows *shadows, frame_context *context, const cascade *planned,
                                    uint32_t count)
{
    depth_view views[CASCADE_LIMIT];
    kept_map *maps[CASCADE_LIMIT];
    uint32_t view_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        depth_view view = planned[i].view;
        uint32_t missing = 0;
        for (uint32_t row = 0; row < DEPTH_REGIONS; row++)
            missing |= ~(view.skipped[row] |= shadows->kept[i].drawn[row]);
        views[view_count] = view;
        maps[view_count] = &shadows->kept[i];
        view_count += missing != 0;
    }
    shadows->coarse = false;
    defer_depth_views(context, shadows->maps, views, view_count, &shadows->coarse);
    for (uint32_t i = 0; i < view_count; i++)
        for (uint32_t row = 0; row < DEPTH_REGIONS; row++)
            maps[i]->drawn[row] |= ~views[i].skipped[row];
}

static void describe_maps(sun_shadows *shadows, const cascade_request *request, const cascade *planned, uint32_t count)
{
    bool softens = request->spread > (request->real_time ? least_real_time_spread : 0);
    shadows->features = SHADOWS_CAST | (softens ? SHADOWS_SOFTEN : 0);
    shadows->values = (shadow_values){.forward = vec3_from(camera_get_axes(&request->camera).forward),
                                      .start = (float)planned->start,
                                      .cascade_count = count,
                                      .spread = (float)request->spread,
                                      .lod_error = planned->view.lod_error};
    for (uint32_t i = 0; i < count; i++) {
        shadows->values.cascades[i] = describe_cascade(&planned[i], dvec3_load(request->camera.eye));
        shadows->values.cascades[i].map = shadows->maps->address + planned[i].view.offset * sizeof(float);
    }
}

bool shadows_update(sun_shadows *shadows, frame_context *context, const drawable_scene *scene,
                    const myr_frame_desc *desc, const light_sources *sources, myr_error *error)
{
    const cascade_request request = {.camera = desc->camera,
                                     .width = desc->width,
                                     .height = desc->height,
                                     .real_time = desc->interactive || desc->temporal,
                                     .quality = desc->quality,
                                     .bounds = scene->bounds,
                                     .to_sun = dvec3_load(sources->sun.direction),
                                     .spread = tan(sources->sun_radius),
                                     .most = sources->has_sun ? sources->sun.cascades : 0,
                                     .shadow_distance = sources->sun.shadow_distance};
    cascade planned[CASCADE_LIMIT];
    uint32_t count = plan_cascades(&request, planned);
    if (count == 0) {
        shadows_free(shadows, context->device);
        return true;
    }
    // A moving camera soon needs every cascade.
    uint64_t size = (uint64_t)(request.real_time && count > 1 ? request.most : count) * planned->view.side *
                    planned->view.side * sizeof(float);
    if (shadows->maps && shadows->maps->size < size)
        shadows_free(shadows, context->device);
    if (!gpu_buffer_reserve(context->device, &shadows->maps, size, GPU_MEMORY_DEVICE, "shadow maps", error))
        return false;
    if (desc->cut) // what sways a little would stay as some earlier frame drew it
        shadows->revision = 0;
    forget_changes(shadows, scene, planned, count, request.real_time);
    describe_maps(shadows, &request, planned, count);
    request_missing_regions(shadows, context, planned, count);
    return true;
}

void shadows_free(sun_shadows *shadows, myr_device *device)
{
    gpu_buffer_destroy(device, shadows->maps);
    *shadows = (sun_shadows){0};
}
