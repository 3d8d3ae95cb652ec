// A scene's camera: along its path, or framing it.
#include "base/curves.h"
#include "scene/outline.h"

#define FILL 0.92 // of the picture's width or height, whichever the scene meets first

enum { RING_POINTS = 32 };

// The direction from the scene to the eye.
static dvec3 flattering_side(dvec3 size, bool has_sky)
{
    double azimuth = 30, elevation = has_sky ? 3 : 18; // a sky should be in the picture
    if (size.y < 0.2 * MIN(size.x, size.z)) {          // lies flat, like a terrain
        elevation = 35;
    } else if (size.x < 0.2 * MIN(size.y, size.z)) { // a plate that faces +X
        azimuth = 65;
    } else if (size.z < 0.2 * MIN(size.x, size.y)) { // a plate that faces +Z
        azimuth = 15;
        elevation = MIN(elevation, 10);
    }
    azimuth *= RADIANS_PER_DEGREE;
    elevation *= RADIANS_PER_DEGREE;
    return (dvec3){sin(azimuth) * cos(elevation), sin(elevation), cos(azimuth) * cos(elevation)};
}

// A view whose direction is settled. Its frustum's planes are slid up to the scene: right, left, top and bottom.
typedef struct framing {
    dvec3 back, across[2];
    double slopes[2];
    outline sides;
} framing;

static framing start_framing(const myr_scene *scene, box bounds, double aspect)
{
    framing view = {.back = flattering_side(box_size(bounds), scene->sky.has_sky), .sides.center = box_center(bounds)};
    view.across[0] = dvec3_normalize(dvec3_cross((dvec3){0, 1, 0}, view.back));
    view.across[1] = dvec3_cross(view.back, view.across[0]);
    view.slopes[1] = FILL * tan(MYR_DEFAULT_FOV * RADIANS_PER_DEGREE / 2);
    view.slopes[0] = view.slopes[1] * (aspect > 0 ? aspect : 1);
    for (int i = 0; i < OUTLINE_SIDES; i++)
        view.sides.directions[i] =
            dvec3_add(dvec3_scale(view.across[i / 2], i % 2 ? -1 : 1), dvec3_scale(view.back, view.slopes[i / 2]));
    outline_clear(&view.sides);
    return view;
}

// The eye goes where the farther pair of opposite planes meets.
static myr_camera finish_framing(const framing *view)
{
    dvec3 target = view->sides.center;
    double distance = 0;
    for (size_t pair = 0; pair < 2; pair++) {
        const double *reaches = &view->sides.reaches[2 * pair];
        target = dvec3_add(target, dvec3_scale(view->across[pair], (reaches[0] - reaches[1]) / 2));
        distance = fmax(distance, (reaches[0] + reaches[1]) / (2 * view->slopes[pair]));
    }
    myr_camera camera = {.up = {0, 1, 0}, .fov = MYR_DEFAULT_FOV};
    dvec3_store(camera.target, target);
    dvec3_store(camera.eye, dvec3_add(target, dvec3_scale(view->back, distance > 0 ? distance : 1)));
    return camera;
}

static box scene_bounds(const myr_scene *scene)
{
    myr_info info = myr_scene_info(scene);
    return info_bounds(&info);
}

static myr_camera frame_scene(const myr_scene *scene, double aspect)
{
    box bounds = scene_bounds(scene);
    framing view = start_framing(scene, bounds, aspect);
    outline_include_box(&view.sides, &IDENTITY_TRANSFORM, bounds);
    outline_tighten(&view.sides, scene);
    if (scene->particles.emitters.count > 0)
        outline_include_box(&view.sides, &IDENTITY_TRANSFORM, particle_bounds(&scene->particles));
    return finish_framing(&view);
}

// Frames the cylinder that the box sweeps about its upright axis, and aims at that axis.
static myr_camera frame_cylinder(const myr_scene *scene, double aspect)
{
    box bounds = scene_bounds(scene);
    framing view = start_framing(scene, bounds, aspect);
    dvec3 half = dvec3_scale(box_size(bounds), 0.5);
    for (int i = 0; i < 2 * RING_POINTS; i++) {
        double angle = 2 * M_PI * i / RING_POINTS, radius = hypot(half.x, half.z);
        dvec3 rim = {radius * cos(angle), i < RING_POINTS ? half.y : -half.y, radius * sin(angle)};
        outline_include(&view.sides, dvec3_add(view.sides.center, rim), 0);
    }
    myr_camera camera = finish_framing(&view);
    dvec3 eye = dvec3_load(camera.eye), sight = dvec3_sub(dvec3_load(camera.target), eye);
    dvec3 to_center = dvec3_sub(box_center(bounds), eye);
    double reach = hypot(to_center.x, to_center.z) / hypot(sight.x, sight.z);
    dvec3_store(camera.target, dvec3_add(eye, dvec3_scale(sight, reach)));
    return camera;
}

myr_camera aim_model_camera(const myr_scene *scene, myr_camera camera)
{
    dvec3 eye = dvec3_load(camera.eye), forward = dvec3_normalize(dvec3_sub(dvec3_load(camera.target), eye));
    // Where the line of sight passes the upright axis. Height counts a little, for a camera that looks down that axis.
    dvec3 flattened = {forward.x, forward.y / 16, forward.z};
    double reach =
        dvec3_dot(dvec3_sub(box_center(scene_bounds(scene)), eye), flattened) / dvec3_dot(forward, flattened);
    if (reach > box_diagonal(scene_bounds(scene)) / 1000)
        dvec3_store(camera.target, dvec3_add(eye, dvec3_scale(forward, reach)));
    bool is_level = camera.up[1] > 0.01 && fabs(dvec3_cross(forward, dvec3_load(camera.up)).y) < 1e-4 * camera.up[1];
    if (is_level)
        dvec3_store(camera.up, (dvec3){0, 1, 0});
    return camera;
}

static void add_scaled(myr_camera *sum, const myr_camera *camera, double weight)
{
    for (int axis = 0; axis < 3; axis++) {
        sum->eye[axis] += weight * camera->eye[axis];
        sum->target[axis] += weight * camera->target[axis];
        sum->up[axis] += weight * camera->up[axis];
    }
    sum->fov += weight * camera->fov;
}

// Adds the velocity at a key, times `weight`: the slope between its neighbours.
static void add_velocity(myr_camera *sum, const camera_key *keys, size_t count, size_t index, double weight)
{
    const camera_key *before = &keys[index > 0 ? index - 1 : 0], *after = &keys[MIN(index + 1, count - 1)];
    add_scaled(sum, &after->camera, weight / (after->seconds - before->seconds));
    add_scaled(sum, &before->camera, -weight / (after->seconds - before->seconds));
}

// A Catmull-Rom spline through unevenly timed keys, which holds still before the first and after the last.
static myr_camera follow_path(const camera_key *keys, size_t count, double seconds)
{
    if (!(seconds > keys[0].seconds))
        return keys[0].camera;
    if (seconds >= keys[count - 1].seconds)
        return keys[count - 1].camera;
    size_t from = 0;
    while (keys[from + 1].seconds <= seconds)
        from++;
    const myr_camera *start = &keys[from].camera, *end = &keys[from + 1].camera;
    double span = keys[from + 1].seconds - keys[from].seconds, t = (seconds - keys[from].seconds) / span;
    double blend = smoothstep(0, 1, t);
    myr_camera camera = {.ortho_height = start->ortho_height + blend * (end->ortho_height - start->ortho_height),
                         .near = MIN(start->near, end->near)};
    add_scaled(&camera, start, 1 - blend);
    add_scaled(&camera, end, blend);
    add_velocity(&camera, keys, count, from, span * t * (1 - t) * (1 - t));
    add_velocity(&camera, keys, count, from + 1, span * t * t * (t - 1));
    camera.fov = CLAMP(camera.fov, MIN(start->fov, end->fov), MAX(start->fov, end->fov));
    return camera;
}

myr_camera myr_scene_camera(const myr_scene *scene, double aspect, double seconds)
{
    if (scene->camera_keys.count > 0)
        return follow_path(scene->camera_keys.items, scene->camera_keys.count, seconds);
    return frame_scene(scene, aspect);
}

double myr_scene_duration(const myr_scene *scene)
{
    double seconds = scene->camera_keys.count > 1 ? scene->camera_keys.items[scene->camera_keys.count - 1].seconds : 0;
    return fmax(seconds, players_duration(scene));
}

myr_camera myr_scene_turntable_camera(const myr_scene *scene, double aspect)
{
    if (scene->camera_keys.count > 0)
        return scene->camera_keys.items[0].camera;
    return frame_cylinder(scene, aspect);
}

myr_camera myr_camera_orbit(myr_camera camera, double degrees)
{
    myr_transform turn = myr_transform_make(camera.target, camera.up, degrees, 1);
    dvec3_store(camera.eye, transform_point(&turn, dvec3_sub(dvec3_load(camera.eye), dvec3_load(camera.target))));
    return camera;
}
