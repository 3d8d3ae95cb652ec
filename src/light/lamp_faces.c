#include "light/lamp_faces.h"

#include "base/distance.h"
#include "light/lamp_pool.h"
#include "scene/lamps.h"

#define WIDEST_LONE_FACE (60 * RADIANS_PER_DEGREE)
#define NARROWEST_FACE (0.1 * RADIANS_PER_DEGREE)
#define FACE_CORNER_ANGLE (55 * RADIANS_PER_DEGREE) // from the axis of a cube's face

lamp_lens lamp_lens_of(const myr_lamp_desc *desc)
{
    // A power of two, so that a lamp can be dimmed without its maps being drawn again.
    double least_near = exp2(floor(log2(MAX(lamp_range(desc, 0), 1e-12))) - 16);
    return (lamp_lens){dvec3_load(desc->position), dvec3_load(desc->direction),
                       desc->type == MYR_LAMP_SPOT ? MAX(desc->outer_angle * RADIANS_PER_DEGREE, NARROWEST_FACE) : M_PI,
                       MAX(desc->radius, least_near)};
}

bool same_lamp_lens(const lamp_lens *a, const lamp_lens *b)
{
    return dvec3_length(dvec3_sub(a->position, b->position)) == 0 &&
           dvec3_length(dvec3_sub(a->direction, b->direction)) == 0 && a->outer_angle == b->outer_angle &&
           a->near == b->near;
}

bool lens_is_cube(const lamp_lens *lens)
{
    return lens->outer_angle > WIDEST_LONE_FACE;
}

static double face_tangent(const lamp_lens *lens)
{
    return lens_is_cube(lens) ? 1 : tan(lens->outer_angle);
}

// A cube's faces look along +X, -X, +Y and so on, with the next axis up, as lamps.glsl expects.
static camera_axes face_axes(const lamp_lens *lens, uint32_t face)
{
    if (!lens_is_cube(lens))
        return camera_get_axes(&(myr_camera){.target = {lens->direction.x, lens->direction.y, lens->direction.z}});
    dvec3 along = {face / 2 == 0, face / 2 == 1, face / 2 == 2}, up = {along.z, along.x, along.y};
    dvec3 forward = dvec3_scale(along, face % 2 ? -1 : 1);
    return (camera_axes){dvec3_cross(forward, up), up, forward};
}

lamp_shadow describe_lamp_shadow(const lamp_lens *lens)
{
    return (lamp_shadow){.near = (float)lens->near,
                         .tangent = (float)face_tangent(lens),
                         .right = lens_is_cube(lens) ? (vec3){0} : vec3_from(face_axes(lens, 0).right)};
}

// The tangent of the angle to the edge of a map, with its margin.
static double map_tangent(const lamp_lens *lens, uint32_t side)
{
    return face_tangent(lens) * side / (side - 2.0 * LAMP_MAP_MARGIN);
}

depth_view lamp_face_view(const lamp_lens *lens, uint32_t face, uint32_t side, double far)
{
    camera_axes axes = face_axes(lens, face);
    depth_view view = {.camera = {.fov = 2 * atan(map_tangent(lens, side)) / RADIANS_PER_DEGREE, .near = lens->near},
                       .far = MAX(far, 2 * lens->near),
                       .side = side,
                       .lod_error = LAMP_MAP_ERROR};
    // The target is far enough for rounding not to turn the view, wherever the lamp is.
    dvec3_store(view.camera.eye, lens->position);
    dvec3_store(view.camera.target,
                dvec3_add(lens->position, dvec3_scale(axes.forward, 1 + dvec3_length(lens->position))));
    dvec3_store(view.camera.up, axes.up);
    return view;
}

// Right, left, up and down.
static dvec3 sideways(camera_axes axes, int side)
{
    return dvec3_scale(side < 2 ? axes.right : axes.up, side % 2 ? -1 : 1);
}

picture_volume picture_volume_of(const myr_frame_desc *desc)
{
    const myr_camera *camera = &desc->camera;
    camera_axes axes = camera_get_axes(camera);
    picture_volume volume = {dvec3_load(camera->eye), .normals[4] = dvec3_scale(axes.forward, -1),
                             .orthographic = camera->ortho_height > 0};
    volume.focal_length =
        desc->height / (volume.orthographic ? camera->ortho_height : 2 * tan(camera->fov * RADIANS_PER_DEGREE / 2));
    for (int side = 0; side < 4; side++) {
        // Fog looks a little beyond the picture.
        double half = (side < 2 ? desc->width : desc->height) * 0.52 / volume.focal_length;
        volume.offsets[side] = volume.orthographic ? half : 0;
        volume.normals[side] =
            dvec3_normalize(dvec3_sub(sideways(axes, side), dvec3_scale(axes.forward, volume.orthographic ? 0 : half)));
    }
    return volume;
}

// A bit for each face that the lamp shines through.
static uint32_t faces_in_use(const lamp_lens *lens)
{
    uint32_t faces = !lens_is_cube(lens);
    double least_cosine = cos(MIN(lens->outer_angle + FACE_CORNER_ANGLE, M_PI));
    for (uint32_t face = 0; lens_is_cube(lens) && face < LAMP_FACES; face++)
        faces |= (uint32_t)(dvec3_dot(face_axes(lens, face).forward, lens->direction) >= least_cosine - 1e-9) << face;
    return faces;
}

uint32_t faces_lighting(const lamp_lens *lens, double range, const picture_volume *volume)
{
    double outside[5], tangent = face_tangent(lens);
    for (int plane = 0; plane < 5; plane++) {
        outside[plane] =
            dvec3_dot(volume->normals[plane], dvec3_sub(lens->position, volume->eye)) - volume->offsets[plane];
        if (outside[plane] >= range)
            return 0;
    }
    uint32_t faces = faces_in_use(lens);
    for (uint32_t face = 0; face < LAMP_FACES && faces >> face; face++) {
        camera_axes axes = face_axes(lens, face);
        for (int plane = 0; plane < 5; plane++) {
            dvec3 normal = volume->normals[plane];
            double inwards = tangent * (fabs(dvec3_dot(normal, axes.right)) + fabs(dvec3_dot(normal, axes.up))) -
                             dvec3_dot(normal, axes.forward);
            if (outside[plane] > range * MAX(inwards, 0))
                faces &= ~(1U << face);
        }
    }
    return faces;
}

uint32_t faces_seeing(const lamp_lens *lens, double range, box bounds)
{
    if (distance_to_box(lens->position, bounds) > range)
        return 0;
    dvec3 center = dvec3_sub(box_center(bounds), lens->position), half = dvec3_scale(box_size(bounds), 0.5);
    double tangent = map_tangent(lens, SMALLEST_LAMP_MAP);
    uint32_t faces = lens_is_cube(lens) ? (1U << LAMP_FACES) - 1 : 1;
    for (uint32_t face = 0; face < LAMP_FACES && faces >> face; face++) {
        camera_axes axes = face_axes(lens, face);
        for (int side = 0; side < 4; side++) {
            dvec3 normal = dvec3_sub(sideways(axes, side), dvec3_scale(axes.forward, tangent));
            if (dvec3_dot(normal, center) > dvec3_dot((dvec3){fabs(normal.x), fabs(normal.y), fabs(normal.z)}, half))
                faces &= ~(1U << face);
        }
    }
    return faces;
}

double ideal_map_side(const lamp_lens *lens, double reach, const picture_volume *volume)
{
    double distance = MAX(dvec3_length(dvec3_sub(lens->position, volume->eye)), reach / 2);
    return reach * face_tangent(lens) * volume->focal_length / (volume->orthographic ? 1 : distance);
}
