#include "light/studio.h"

#include "base/boxes.h"
#include "geometry/depth_views.h"
#include "geometry/screen_layout.h"
#include "scene/outline.h"
#include "shaders.h"

enum { GPU_FLOOR_SIDE = 384, CPU_FLOOR_SIDE = 160, LEAST_FLOOR_SIDE = 48, KEY_CASCADES = 3 };

// The floor's shadow is far softer than this, and a mesh with no levels of detail has little but specks.
enum { HEIGHT_SPECK_SIDE = 3 };

static dvec3 to_key(camera_axes axes)
{
    const dvec3 key = dvec3_normalize((dvec3){KEY_DIRECTION});
    return dvec3_add(dvec3_add(dvec3_scale(axes.right, key.x), dvec3_scale(axes.up, key.y)),
                     dvec3_scale(axes.forward, -key.z));
}

light_sources studio_sources(const myr_camera *camera)
{
    light_sources sources = {.has_sun = true,
                             .sun.cascades = KEY_CASCADES,
                             .sun_radius = KEY_RADIUS / 2,
                             .is_studio = true,
                             .sun_is_key = true};
    dvec3_store(sources.sun.direction, to_key(camera_get_axes(camera)));
    return sources;
}

void studio_free(studio_state *studio, myr_device *device)
{
    gpu_buffer_destroy(device, studio->heights);
    gpu_buffer_destroy(device, studio->map);
    gpu_buffer_destroy(device, studio->backdrop);
    *studio = (studio_state){0};
}

// The scene from below and from above, with +X to the right in both. Their depths span three times its height.
static bool draw_heights(studio_state *studio, frame_context *context, const drawable_scene *scene, studio_floor ground,
                         bool interactive, myr_error *error)
{
    dvec3 center = box_center(scene->bounds);
    depth_view views[2];
    for (uint32_t i = 0; i < 2; i++) {
        double upwards = i == 0 ? 1 : -1, height = ground.height;
        double start = studio->lowest + height / 2 - upwards * 1.5 * height;
        views[i] = (depth_view){.camera = {.eye = {center.x, start, center.z},
                                           .target = {center.x, start + upwards * height, center.z},
                                           .up = {0, 0, upwards},
                                           .ortho_height = 2 * MAX(ground.half_size.x, ground.half_size.y)},
                                .far = 3 * height,
                                .offset = (uint64_t)i * HEIGHT_MAP_SIDE * HEIGHT_MAP_SIDE,
                                .side = HEIGHT_MAP_SIDE,
                                .lod_error = 1,
                                .speck_side = HEIGHT_SPECK_SIDE};
    }
    bool coarse;
    if (!gpu_buffer_reserve(context->device, &studio->heights, 2 * views[1].offset * sizeof(float), GPU_MEMORY_DEVICE,
                            "the floor", error) ||
        !draw_depth_views(context, studio->heights, views, 2, interactive, &coarse, error))
        return false;
    studio->revision = coarse ? 0 : scene->revision;
    return true;
}

static void declare_floor(const studio_state *studio, graph *frame, floor_parameters parameters, bool relights)
{
    uint32_t groups = parameters.floor.side / SCREEN_GROUP_SIDE;
    graph_resource map = graph_import(frame, "the floor", studio->map, studio->map->size);
    graph_resource backdrop = graph_import(frame, "the backdrop", studio->backdrop, studio->backdrop->size);
    frame->stage = "lighting";
    if (relights) {
        graph_resource heights = graph_import(frame, "heights over the floor", studio->heights, studio->heights->size);
        graph_resource noisy = graph_buffer(frame, "the floor's light", studio->map->size);
        graph_add(frame, &(graph_pass){"floor", .uses = {[1] = READS(heights), WRITES(noisy)}, PARAMETERS(parameters),
                                       .kernel.shader = &shader_floor_light_comp, .groups = {groups, groups}});
        graph_add(frame, &(graph_pass){"floor", .uses = {[1] = READS(noisy), WRITES(map)}, PARAMETERS(parameters),
                                       .kernel.shader = &shader_floor_blur_comp, .groups = {groups, groups}});
    }
    graph_add(frame,
              &(graph_pass){"floor", .uses = {[1] = READS(map), WRITES(backdrop)}, PARAMETERS(parameters),
                            .kernel.shader = &shader_floor_paint_comp,
                            .groups = {BACKDROP_WIDTH / SCREEN_GROUP_SIDE, BACKDROP_HEIGHT / SCREEN_GROUP_SIDE}});
}

static studio_floor floor_under(box bounds, const myr_camera *camera, uint32_t side)
{
    dvec3 size = box_size(bounds), center = box_center(bounds);
    double diagonal = dvec3_length(size), least = diagonal / 64;
    center.y = bounds.min.y;
    return (studio_floor){.center = vec3_from(dvec3_sub(center, dvec3_load(camera->eye))),
                          .side = side,
                          .half_size = {(float)((size.x + least) / 2), (float)((size.z + least) / 2)},
                          .height = (float)MAX(size.y, least),
                          .reach = (float)(2 * size.y + diagonal / 2)};
}

static floor_parameters describe_floor(studio_floor ground, const myr_frame_desc *desc)
{
    const myr_camera *camera = &desc->camera;
    camera_axes axes = camera_get_axes(camera);
    bool orthographic = camera->ortho_height > 0;
    double half_height = orthographic ? camera->ortho_height / 2 : tan(camera->fov * RADIANS_PER_DEGREE / 2);
    return (floor_parameters){ground,
                              vec3_from(to_key(axes)),
                              vec3_from(axes.forward),
                              {vec3_from(dvec3_scale(axes.right, half_height * desc->width / desc->height)),
                               vec3_from(dvec3_scale(axes.up, -half_height))},
                              orthographic};
}

static box standing_bounds(studio_state *studio, const drawable_scene *scene)
{
    if (studio->cell_revision != scene->cell_revision)
        studio->lowest = outline_lowest(scene->source, scene->bounds);
    studio->cell_revision = scene->cell_revision;
    box bounds = scene->bounds;
    bounds.min.y = studio->lowest;
    return bounds;
}

bool studio_update(studio_state *studio, frame_context *context, const drawable_scene *scene,
                   const myr_frame_desc *desc, const light_sources *sources, myr_error *error)
{
    myr_device *device = context->device;
    studio->painted = 0;
    if (!sources->is_studio || desc->transparent || box_is_empty(scene->bounds) || box_diagonal(scene->bounds) == 0)
        return true;
    box bounds = standing_bounds(studio, scene);
    if (desc->camera.eye[1] <= bounds.min.y)
        return true;
    uint32_t side = gpu_get_traits(device)->is_cpu ? CPU_FLOOR_SIDE : GPU_FLOOR_SIDE;
    // An orbit relights the floor in every frame, which would take most of a small one's time.
    if (desc->interactive && side == CPU_FLOOR_SIDE)
        side = CLAMP(desc->height / 2 / SCREEN_GROUP_SIDE * SCREEN_GROUP_SIDE, (uint32_t)LEAST_FLOOR_SIDE, side);
    floor_parameters parameters = describe_floor(floor_under(bounds, &desc->camera, side), desc);
    bool moved = studio->revision != scene->revision;
    if (!gpu_buffer_reserve(device, &studio->map, sizeof(uint32_t) * side * side, GPU_MEMORY_DEVICE, "the floor",
                            error) ||
        !gpu_buffer_reserve(device, &studio->backdrop, sizeof(uint32_t) * BACKDROP_WIDTH * BACKDROP_HEIGHT,
                            GPU_MEMORY_DEVICE, "the backdrop", error) ||
        (moved && !draw_heights(studio, context, scene, parameters.floor, desc->interactive, error)))
        return false;
    declare_floor(studio, &context->frame, parameters,
                  moved || side != studio->side || vec3_length(vec3_sub(parameters.to_key, studio->to_key)) > 0);
    studio->to_key = parameters.to_key;
    studio->side = side;
    studio->painted = studio->backdrop->address;
    return true;
}
