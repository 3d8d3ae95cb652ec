#include "navigation.h"

#include <math.h>

#define ORBIT_DEGREES 200.0 // for a drag of the picture's height
#define LEAST_TILT 0.01     // degrees from a pole
#define FOCUS_APPROACH 0.7
// Within what a scene file takes.
#define LEAST_DISTANCE 1e-9
#define MOST_DISTANCE 1e11

typedef struct axes {
    double right[3], up[3], forward[3];
} axes;

static double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void add_scaled(double sum[3], const double vector[3], double factor)
{
    for (int i = 0; i < 3; i++)
        sum[i] += vector[i] * factor;
}

// False if the two are parallel.
static bool unit_cross(double result[3], const double a[3], const double b[3])
{
    double cross[3] = {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
    double length = sqrt(dot(cross, cross));
    for (int i = 0; i < 3; i++)
        result[i] = cross[i] / length;
    return length > 1e-9 * sqrt(dot(b, b));
}

double camera_distance(const myr_camera *camera)
{
    const double *eye = camera->eye, *target = camera->target;
    return hypot(hypot(eye[0] - target[0], eye[1] - target[1]), eye[2] - target[2]);
}

static axes axes_of(const myr_camera *camera)
{
    axes of;
    for (int i = 0; i < 3; i++)
        of.forward[i] = (camera->target[i] - camera->eye[i]) / camera_distance(camera);
    if (!unit_cross(of.right, of.forward, camera->up) && !unit_cross(of.right, of.forward, (double[]){0, 1, 0}))
        unit_cross(of.right, of.forward, (double[]){0, 0, of.forward[1] < 0 ? -1 : 1});
    unit_cross(of.up, of.right, of.forward);
    return of;
}

double camera_span(const myr_camera *camera)
{
    return camera->ortho_height > 0 ? camera->ortho_height
                                    : 2 * camera_distance(camera) * tan(camera->fov / 2 / DEGREES);
}

// Anticlockwise about the axis through `pivot`.
static void turn(double point[3], const double pivot[3], const double axis[3], double degrees)
{
    myr_transform turning = myr_transform_make(pivot, axis, degrees, 1);
    double offset[3] = {point[0] - pivot[0], point[1] - pivot[1], point[2] - pivot[2]};
    for (int i = 0; i < 3; i++)
        point[i] = dot(turning.rows[i], offset) + turning.rows[i][3];
}

// The view direction turns to the right and downwards, by moving `point` about `pivot`.
static void swing(const myr_camera *camera, double point[3], const double pivot[3], double right, double down)
{
    axes of = axes_of(camera);
    double from_zenith = atan2(dot(of.up, camera->up), dot(of.forward, camera->up)) * DEGREES;
    turn(point, pivot, of.right, from_zenith - fmin(fmax(from_zenith + down, LEAST_TILT), 180 - LEAST_TILT));
    turn(point, pivot, camera->up, -right);
}

void navigate_orbit(myr_camera *camera, double across, double down)
{
    swing(camera, camera->eye, camera->target, across * ORBIT_DEGREES, down * ORBIT_DEGREES);
}

void navigate_look(myr_camera *camera, double across, double down)
{
    double degrees = 2 * (camera->fov > 0 ? camera->fov : MYR_DEFAULT_FOV);
    swing(camera, camera->target, camera->eye, across * degrees, down * degrees);
}

void navigate_roll(myr_camera *camera, double across)
{
    turn(camera->up, (double[3]){0}, axes_of(camera).forward, -across * ORBIT_DEGREES);
}

static void shift(myr_camera *camera, const double direction[3], double length)
{
    add_scaled(camera->eye, direction, length);
    add_scaled(camera->target, direction, length);
}

void navigate_pan(myr_camera *camera, double across, double down)
{
    axes of = axes_of(camera);
    double span = camera_span(camera);
    shift(camera, of.right, -across * span);
    shift(camera, of.up, down * span);
}

static void stand_back(myr_camera *camera, const double forward[3], double distance)
{
    for (int i = 0; i < 3; i++)
        camera->eye[i] = camera->target[i] - forward[i] * distance;
}

void navigate_zoom(myr_camera *camera, double factor)
{
    // Nearer than this, the eye would round to the target.
    double least = fmax(LEAST_DISTANCE, 1e-11 * sqrt(dot(camera->target, camera->target)));
    if (camera->ortho_height > 0) {
        camera->ortho_height = fmin(fmax(camera->ortho_height / factor, least), MOST_DISTANCE);
        return;
    }
    double distance = fmin(fmax(camera_distance(camera) / factor, least), MOST_DISTANCE);
    stand_back(camera, axes_of(camera).forward, distance);
    camera->near = camera->near < distance / 10 ? camera->near : 0;
}

void navigate_zoom_at(myr_camera *camera, double factor, double across, double down)
{
    navigate_pan(camera, -across, -down);
    navigate_zoom(camera, factor);
    navigate_pan(camera, across, down);
}

void navigate_fly(myr_camera *camera, const double move[3])
{
    axes of = axes_of(camera);
    shift(camera, of.right, move[0]);
    shift(camera, camera->up, move[1] / sqrt(dot(camera->up, camera->up)));
    shift(camera, of.forward, move[2]);
}

void navigate_face(myr_camera *camera, const double from[3])
{
    stand_back(camera, from, -camera_distance(camera));
    camera->up[0] = camera->up[2] = 0;
    camera->up[1] = 1;
}

void navigate_focus(myr_camera *camera, const double point[3])
{
    axes of = axes_of(camera);
    double distance =
        camera->ortho_height > 0 ? camera_distance(camera) : dot(point, of.forward) - dot(camera->eye, of.forward);
    if (!(distance > 0))
        return;
    for (int i = 0; i < 3; i++)
        camera->target[i] = point[i];
    stand_back(camera, of.forward, distance);
    navigate_zoom(camera, 1 / FOCUS_APPROACH);
}

void navigate_toggle_orthographic(myr_camera *camera)
{
    double span = camera_span(camera);
    camera->ortho_height = camera->ortho_height > 0 ? 0 : span;
    camera->fov = camera->fov > 0 ? camera->fov : MYR_DEFAULT_FOV;
    navigate_zoom(camera, camera_span(camera) / span);
}

void camera_point_at(const myr_camera *camera, double across, double down, double point[3])
{
    myr_camera moved = *camera;
    navigate_pan(&moved, -across, -down);
    for (int i = 0; i < 3; i++)
        point[i] = moved.target[i];
}

myr_camera camera_between(const myr_camera *from, const myr_camera *to, double share)
{
    myr_camera camera = *to;
    for (int i = 0; i < 3; i++) {
        camera.eye[i] += (from->eye[i] - to->eye[i]) * (1 - share);
        camera.target[i] += (from->target[i] - to->target[i]) * (1 - share);
    }
    camera.ortho_height += (from->ortho_height - to->ortho_height) * (1 - share);
    return camera;
}
