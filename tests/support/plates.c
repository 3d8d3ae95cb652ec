#include "support/plates.h"

#include "geometry/camera.h"
#include "support/glow.h"
#include "support/shapes.h"
#include "support/test.h"

plate_stage plates_open(myr_device *device, uint32_t width, uint32_t height)
{
    myr_error error;
    plate_stage plates = {stage_open(device, NULL, width, height, 0), device};
    material matt = default_material();
    matt.base_color = (vec4){1, 1, 1, 1};
    matt.metallic = matt.specular = 0;
    matt.flags |= MATERIAL_DOUBLE_SIDED;
    plates.square = stage_add_material(&plates.set, shape_square(), matt);
    plates.set.frame.show = "final";
    assert_ok(myr_scene_set_occlusion(plates.set.scene, NULL, &error));
    return plates;
}

void plates_close(plate_stage *plates)
{
    stage_close(&plates->set);
    free(plates->lamps.items);
}

myr_instance plates_add(plate_stage *plates, dvec3 center, double half_side)
{
    if (plates->plate_count >= MAX_PLATES)
        fail_test(__FILE__, __LINE__, "too many plates");
    plates->plates[plates->plate_count++] = (plate){center, half_side};
    return stage_place(&plates->set, plates->square, moved_and_scaled(center, half_side));
}

myr_lamp plates_add_lamp(plate_stage *plates, myr_lamp_desc lamp)
{
    myr_error error;
    myr_lamp added = myr_scene_add_lamp(plates->set.scene, &lamp, &error);
    assert_ok(added.id && ARRAY_PUSH(plates->lamps, lamp, &error));
    return added;
}

myr_lamp_desc point_lamp(dvec3 position, double intensity, double range)
{
    myr_lamp_desc lamp = myr_lamp_default_desc();
    dvec3_store(lamp.position, position);
    lamp.intensity = intensity;
    lamp.range = range;
    return lamp;
}

myr_lamp_desc spot_lamp(myr_lamp_desc lamp, dvec3 direction, double inner_angle, double outer_angle)
{
    lamp.type = MYR_LAMP_SPOT;
    dvec3_store(lamp.direction, direction);
    lamp.inner_angle = inner_angle;
    lamp.outer_angle = outer_angle;
    return lamp;
}

// In steps of `ray`, to the first plate when each is wider by `growth` for each step; infinite if there is none.
static double first_hit(const plate_stage *plates, dvec3 origin, dvec3 ray, double growth)
{
    double nearest = INFINITY;
    for (const plate *at = plates->plates; at < plates->plates + plates->plate_count; at++) {
        double steps = (at->center.z - origin.z) / ray.z;
        dvec3 apart = dvec3_sub(dvec3_add(origin, dvec3_scale(ray, steps)), at->center);
        if (steps > 0 && MAX(fabs(apart.x), fabs(apart.y)) < at->half_side + growth * steps)
            nearest = MIN(nearest, steps);
    }
    return nearest;
}

// Where a pixel's ray meets a plate. False if it meets none, or passes close to an edge.
static bool plates_seen_at(const plate_stage *plates, uint32_t pixel, dvec3 *point)
{
    const myr_frame_desc *frame = &plates->set.frame;
    const myr_camera *camera = &frame->camera;
    camera_axes axes = camera_get_axes(camera);
    bool parallel = camera->ortho_height > 0;
    double size = (parallel ? camera->ortho_height : 2 * tan(camera->fov * RADIANS_PER_DEGREE / 2)) / frame->height;
    uint32_t row = pixel / frame->width;
    dvec3 across = dvec3_add(dvec3_scale(axes.right, (pixel % frame->width + 0.5 - frame->width / 2.0) * size),
                             dvec3_scale(axes.up, (frame->height / 2.0 - row - 0.5) * size));
    dvec3 origin = dvec3_add(dvec3_load(camera->eye), dvec3_scale(across, parallel));
    dvec3 ray = dvec3_add(axes.forward, dvec3_scale(across, !parallel));
    double steps = first_hit(plates, origin, ray, 5e-4);
    *point = dvec3_add(origin, dvec3_scale(ray, steps));
    return isfinite(steps) && steps == first_hit(plates, origin, ray, -5e-4);
}

// By the formulas of KHR_lights_punctual, in the green channel. `facing` is the z of the surface's normal.
static double irradiance_from(const myr_lamp_desc *lamp, dvec3 point, double facing)
{
    dvec3 apart = dvec3_sub(point, dvec3_load(lamp->position));
    double squared = dvec3_dot(apart, apart);
    if (lamp->range > 0 && squared >= lamp->range * lamp->range)
        return 0;
    double distance = sqrt(squared), share = lamp->range > 0 ? 1 - pow(distance / lamp->range, 4) : 1;
    if (lamp->type == MYR_LAMP_SPOT) {
        double inner = cos(lamp->inner_angle * RADIANS_PER_DEGREE), outer = cos(lamp->outer_angle * RADIANS_PER_DEGREE);
        double cosine = dvec3_dot(apart, dvec3_normalize(dvec3_load(lamp->direction))) / distance;
        share *= pow(CLAMP((cosine - outer) / (inner - outer), 0, 1), 2);
    }
    return lamp->intensity * lamp->color[1] * share * MAX(-apart.z * facing / distance, 0) /
           MAX(squared, lamp->radius * lamp->radius);
}

// The least and the most.
static vec2 expected_radiance(const plate_stage *plates, dvec3 point, double penumbra)
{
    double facing = plates->set.frame.camera.eye[2] > point.z ? 1 : -1, least = 0, most = 0;
    for (const myr_lamp_desc *lamp = plates->lamps.items; lamp < plates->lamps.items + plates->lamps.count; lamp++) {
        double light = irradiance_from(lamp, point, facing);
        dvec3 origin = dvec3_load(lamp->position), ray = dvec3_sub(point, origin);
        double growth = penumbra * dvec3_dot(ray, ray) / fabs(ray.z);
        least += !lamp->shadows || first_hit(plates, origin, ray, growth) > 0.9999 ? light : 0;
        most += !lamp->shadows || first_hit(plates, origin, ray, -growth) > 0.9999 ? light : 0;
    }
    double scale = exp2(plates->set.frame.exposure) / M_PI;
    return (vec2){(float)(least * scale), (float)(most * scale)};
}

// The constant is one 8-bit step above black, which is what a lamp without a range may lose.
static bool is_within(float value, vec2 limits)
{
    return value >= limits.x * 0.99 - 4e-4 && value <= limits.y * 1.01 + 4e-4;
}

// Vertices snap to a grid, so what is drawn lies a little off, which shows at the sharp edge of a cone.
static vec2 expected_nearby(const plate_stage *plates, dvec3 point)
{
    vec2 limits = {INFINITY, 0};
    double step = plates->plates[0].half_side * 1e-4;
    for (int corner = 0; corner < 8; corner++) {
        dvec3 offset = {corner & 1 ? step : -step, corner & 2 ? step : -step, corner & 4 ? step : -step};
        vec2 there = expected_radiance(plates, dvec3_add(point, offset), 0);
        limits = (vec2){MIN(limits.x, there.x), MAX(limits.y, there.y)};
    }
    return limits;
}

size_t plates_check(plate_stage *plates, double penumbra)
{
    const myr_frame_desc *frame = &plates->set.frame;
    vec4 *drawn = glow_draw_linear(plates->device, &plates->set);
    size_t lit = 0;
    for (uint32_t pixel = 0; pixel < frame->width * frame->height; pixel++) {
        dvec3 point;
        if (!plates_seen_at(plates, pixel, &point))
            continue;
        vec2 expected = expected_radiance(plates, point, penumbra);
        // With shadows, a point that is moved off its plate would be shaded by it.
        if (!is_within(drawn[pixel].y, expected) &&
            (penumbra > 0 || !is_within(drawn[pixel].y, expected_nearby(plates, point))))
            fail_msg("pixel %u, %u is %g, not from %g to %g", pixel % frame->width, pixel / frame->width,
                     drawn[pixel].y, expected.x, expected.y);
        lit += drawn[pixel].y > 1e-3;
    }
    free(drawn);
    return lit;
}
