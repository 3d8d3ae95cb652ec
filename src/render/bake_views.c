// The views of the scene that baking draws.
//
// Every node of a volume has rays in the same directions. So one orthographic view that lists all its fragments traces
// two opposite rays for each (Hachisuka, "High-Quality Global Illumination Rendering Using Rasterization", 2005).
#include "base/distance.h"
#include "geometry/depth_views.h"
#include "geometry/materials.h"
#include "render/bake_job.h"
#include "shaders.h"

enum { PIXELS_PER_SPACING = 6, SCOUT_VIEWS = SCOUT_RAYS / 2, SCOUT_ROUNDS = 2 };

static const float trace_error = 0.5F; // pixels

double scene_reach(const baker *state)
{
    box bounds = state->scene->bounds;
    const bake_target *target = state->job.target;
    return MAX(box_is_empty(bounds) ? 0 : distance_across_box(target->origin, bounds) * 1.05,
               dvec3_length(dvec3_load(target->layout.region.size)) / 2);
}

// A far target keeps the direction exact at survey coordinates.
static myr_camera camera_along(dvec3 eye, dvec3 forward, double reach)
{
    myr_camera camera = {.up = {0, 1, 0}};
    dvec3_store(camera.eye, eye);
    dvec3_store(camera.target, dvec3_add(eye, dvec3_scale(forward, reach + dvec3_length(eye))));
    return camera;
}

myr_camera cube_camera(dvec3 eye, uint32_t face)
{
    double forward[3] = {0};
    forward[face / 2] = face % 2 ? -1 : 1;
    myr_camera camera = camera_along(eye, dvec3_load(forward), 1);
    for (uint32_t axis = 0; axis < 3; axis++)
        camera.up[axis] = axis == (face / 2 + 1) % 3;
    camera.fov = 90;
    return camera;
}

static bool declare_surfels(void *user, const view_request *request, const geometry_targets *from, myr_error *error)
{
    (void)request, (void)error;
    baker *state = user;
    const bake_target *target = state->job.target;
    bool listed = from->fragments != 0;
    const scene_store *store = geometry_store(state->context->geometry);
    uint32_t highest_class = 31 - __builtin_clz(material_classes(store) | 1);
    uint32_t features = (from->features & ~FEATURE_FRAGMENTS) | material_features(store);
    add_bake_pass(
        state,
        (graph_pass){"trace surfels",
                     .uses = {READS(from->view), READS(from->counters), READS(from->visible_clusters),
                              READS(from->visibility), [5] = READS(listed ? from->fragment_heads : from->visibility),
                              READS(listed ? from->fragments : from->visibility)},
                     .kernel = {&shader_bake_trace_comp, NULL, {highest_class, [FEATURES_CONSTANT] = features}}},
        0, target->source.is_volume ? 2 * target->layout.nodes : target->surfel_count / 6);
    return true;
}

static bool draw_surfels(baker *state, view_request request, uint32_t turn, myr_error *error)
{
    request.sample_count = 1;
    request.lod_error = trace_error;
    request.interactive = state->interactive && state->job.gradual;
    state->values.turn = turn;
    state->values.eye = vec3_from(dvec3_sub(dvec3_load(request.camera.eye), state->job.target->origin));
    return draw_view(state->context, request, &(view_consumer){declare_surfels, NULL, state}, error);
}

// A Fibonacci lattice on the upper hemisphere.
static dvec3 view_direction(uint32_t index, uint32_t count)
{
    double height = (index + 0.5) / count, ring = sqrt(1 - height * height), angle = 0.3 + index * M_PI * (3 - sqrt(5));
    return (dvec3){ring * cos(angle), height, ring * sin(angle)};
}

static uint32_t pixels_along(const region_layout *layout, dvec3 axis)
{
    vec2 turn = turn_about_y(layout->region.rotation);
    double width = fabs(turn.x * axis.x - turn.y * axis.z) * layout->cell.x * (layout->counts[0] - 1) +
                   fabs(axis.y) * layout->cell.y * (layout->counts[1] - 1) +
                   fabs(turn.y * axis.x + turn.x * axis.z) * layout->cell.z * (layout->counts[2] - 1);
    return (uint32_t)((width / layout->spacing + 2) * PIXELS_PER_SPACING) + 1;
}

static bool trace_direction(baker *state, uint32_t index, uint32_t count, myr_error *error)
{
    const bake_target *target = state->job.target;
    const region_layout *layout = &target->layout;
    dvec3 forward = view_direction(index, count);
    double reach = scene_reach(state);
    view_request request = {camera_along(dvec3_sub(target->origin, dvec3_scale(forward, reach)), forward, reach),
                            .listing = LIST_ALL_FRAGMENTS, .draws_back_faces = true};
    camera_axes axes = camera_get_axes(&request.camera);
    request.picture_width = pixels_along(layout, axes.right);
    request.picture_height = pixels_along(layout, axes.up);
    request.camera.ortho_height = request.picture_height * layout->spacing / PIXELS_PER_SPACING;
    const bake_ray pair[] = {{vec3_from(forward)}, {vec3_scale(vec3_from(forward), -1)}};
    gpu_write(state->context->commands, target->results, target->rays - target->results->address + index * sizeof pair,
              pair, sizeof pair);
    return draw_surfels(state, request, index, error);
}

static void add_node_pass(baker *state, uint32_t task)
{
    add_bake_pass(state, (graph_pass){"settle nodes", .kernel = {&shader_bake_nodes_comp, NULL, {task}}}, 0,
                  state->job.target->layout.nodes);
}

uint32_t count_scout_steps(const baker *state)
{
    return state->job.traces && state->job.target->source.is_volume ? SCOUT_ROUNDS * (SCOUT_VIEWS + 1) : 0;
}

// A few rays show which nodes must move, before the rest are traced from where they end up.
bool take_scout_step(baker *state, uint32_t step, myr_error *error)
{
    const bake_target *target = state->job.target;
    if (step == 0)
        gpu_fill(state->context->commands, target->results, target->arrays.node_list - target->results->address,
                 target->layout.nodes * sizeof(bake_node), 0);
    if (step % (SCOUT_VIEWS + 1) < SCOUT_VIEWS)
        return trace_direction(state, step % (SCOUT_VIEWS + 1), SCOUT_VIEWS, error);
    add_node_pass(state, MOVE_NODES);
    return true;
}

uint32_t count_trace_steps(const baker *state)
{
    const bake_target *target = state->job.target;
    return !state->job.traces ? 0 : target->source.is_volume ? target->layout.rays / 2 + 1 : 6;
}

bool take_trace_step(baker *state, uint32_t step, myr_error *error)
{
    const bake_target *target = state->job.target;
    // Glass goes to the lists, which a probe does not read.
    if (!target->source.is_volume)
        return draw_surfels(state,
                            (view_request){cube_camera(target->origin, step), target->resolution, target->resolution,
                                           .listing = LIST_BLENDED_FRAGMENTS, .occlusion_culling = true},
                            step, error);
    if (step < target->layout.rays / 2)
        return trace_direction(state, step, target->layout.rays / 2, error);
    for (uint32_t task = FIT_PLANES; task <= LINK_NODES; task++)
        add_node_pass(state, task);
    return true;
}

bool draw_bake_maps(baker *state, dvec3 forward, myr_error *error)
{
    const bake_target *target = state->job.target;
    double reach = scene_reach(state), widest = 2.1 * reach;
    double narrowest = 1.5 * dvec3_length(dvec3_load(target->layout.region.size));
    uint32_t count = widest < 1.5 * narrowest ? 1 : widest < 6 * narrowest ? 2 : BAKE_SUN_MAPS;
    myr_camera camera = camera_along(target->origin, forward, reach);
    camera_axes axes = camera_get_axes(&camera);
    bake_maps *maps = &state->values.maps;
    *maps = (bake_maps){vec3_from(axes.right), vec3_scale(vec3_from(axes.up), -1), vec3_from(forward),
                        (float)(2 * reach), .count = count};
    depth_view views[BAKE_SUN_MAPS];
    const uint64_t texels = (uint64_t)BAKE_SUN_SIDE * BAKE_SUN_SIDE;
    for (uint32_t i = 0; i < count; i++) {
        camera.near = -reach;
        camera.ortho_height = count == 1 ? widest : narrowest * pow(widest / narrowest, i / (count - 1.0));
        maps->widths[i] = (float)camera.ortho_height;
        // A caster need be no finer than the surfels that it shades.
        double error_texels = MAX(state->values.uncertainty * BAKE_SUN_SIDE / camera.ortho_height, 1);
        views[i] = (depth_view){camera, reach, i * texels, BAKE_SUN_SIDE, (float)MIN(error_texels, 2)};
    }
    return draw_bake_depths(state, views, count, error);
}

bool draw_bake_depths(baker *state, const depth_view *views, uint32_t count, myr_error *error)
{
    bool coarse;
    uint64_t size = (uint64_t)count * views->side * views->side * sizeof(float);
    if (!gpu_buffer_reserve(state->context->device, &state->depths, size, GPU_MEMORY_DEVICE, "shadows for baking",
                            error))
        return false;
    state->values.depths = state->depths->address;
    return draw_depth_views(state->context, state->depths, views, count, state->interactive && state->job.gradual,
                            &coarse, error);
}
