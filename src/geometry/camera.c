#include "geometry/camera.h"

#include "base/boxes.h"

enum { SMALLEST_REGION_SIDE = 32, JITTER_PERIOD = 16 };

bool tile_split(tile *first, tile *second)
{
    *second = *first;
    if (MAX(first->width, first->height) <= SMALLEST_TILE_SIDE)
        return false;
    if (first->width >= first->height) {
        first->width /= 2;
        second->left += first->width;
        second->width -= first->width;
    } else {
        first->height /= 2;
        second->top += first->height;
        second->height -= first->height;
    }
    return true;
}

uint32_t depth_region_side(uint32_t map_side)
{
    uint32_t side = SMALLEST_REGION_SIDE;
    while (side * DEPTH_REGIONS < map_side)
        side *= 2;
    return side;
}

bool camera_check(const myr_camera *camera, myr_error *error)
{
    dvec3 direction = dvec3_sub(dvec3_load(camera->target), dvec3_load(camera->eye));
    if (!isfinite(dvec3_length(direction)) || !dvec3_is_finite(dvec3_load(camera->up)) ||
        !isfinite(camera->ortho_height) || !isfinite(camera->near))
        return FAIL(error, MYR_ERROR_ARGUMENT, "the camera has a value that is not finite");
    if (dvec3_length(direction) == 0)
        return FAIL(error, MYR_ERROR_ARGUMENT, "the camera's eye and target are the same point");
    if (camera->ortho_height <= 0 && !(camera->fov > 0 && camera->fov < 180))
        return FAIL(error, MYR_ERROR_ARGUMENT, "the camera's field of view is %g degrees; it must be between 0 and 180",
                    camera->fov);
    return true;
}

camera_axes camera_get_axes(const myr_camera *camera)
{
    dvec3 forward = dvec3_normalize(dvec3_sub(dvec3_load(camera->target), dvec3_load(camera->eye)));
    // Looking along `up`, the picture's top is where it would be had the camera tilted there from facing -Z.
    const dvec3 ups[] = {dvec3_normalize(dvec3_load(camera->up)), {0, 1, 0}, {0, 0, forward.y < 0 ? -1 : 1}};
    dvec3 right = {0};
    for (int i = 0; i < 3 && dvec3_length(right) < 1e-9; i++)
        right = dvec3_cross(forward, ups[i]);
    right = dvec3_normalize(right);
    return (camera_axes){right, dvec3_cross(right, forward), forward};
}

void camera_depth_range(const myr_camera *camera, box bounds, double *nearest, double *farthest)
{
    *nearest = *farthest = 1;
    if (box_is_empty(bounds))
        return;
    dvec3 forward = camera_get_axes(camera).forward;
    double middle = dvec3_dot(forward, dvec3_sub(box_center(bounds), dvec3_load(camera->eye)));
    double reach = dvec3_dot((dvec3){fabs(forward.x), fabs(forward.y), fabs(forward.z)}, box_size(bounds)) / 2;
    *nearest = middle - reach;
    *farthest = middle + reach;
}

// A scrambled Hammersley set, in subpixels from the pixel's corner. For four samples it is the rotated grid.
static uvec2 sample_point(uint32_t index, uint32_t count)
{
    uint32_t rows = 1, row = 0;
    for (uint32_t bit = 0; rows < count; bit++, rows *= 2)
        row = row << 1 | ((index >> bit ^ bit) & 1);
    return (uvec2){(2 * index + 1) * SUBPIXELS / (2 * count), (2 * row + 1) * SUBPIXELS / (2 * rows)};
}

// A lattice of 16 points, each in its own row and column, in an order that spreads any few in a row over the pixel.
static uvec2 jittered_point(uint32_t frame_number)
{
    uint32_t column = frame_number * 7 % JITTER_PERIOD, row = frame_number * 5 % JITTER_PERIOD;
    return (uvec2){(2 * column + 1) * SUBPIXELS / (2 * JITTER_PERIOD), (2 * row + 1) * SUBPIXELS / (2 * JITTER_PERIOD)};
}

static void set_lens(geometry_view *view, const view_request *request, box bounds)
{
    const myr_camera *camera = &request->camera;
    camera_axes axes = camera_get_axes(camera);
    double nearest, farthest;
    camera_depth_range(camera, bounds, &nearest, &farthest);
    // Coarse levels of detail may reach a little outside the bounds.
    farthest = MAX(farthest, 0) + (box_is_empty(bounds) ? 1 : box_diagonal(bounds) / 4) + 1e-20;
    double height = request->picture_height, focal_length, near;
    view->orthographic = camera->ortho_height > 0;
    if (view->orthographic) {
        focal_length = height / camera->ortho_height;
        near = MAX(MAX(camera->near, 0), nearest - (farthest - nearest));
        double range = MAX(farthest - near, farthest * 1e-6);
        view->now.rows[2] = scaled_row(axes.forward, -1 / range, 1 + near / range);
        view->now.rows[3] = (vec4){0, 0, 0, 1};
    } else {
        focal_length = height / 2 / tan(camera->fov * RADIANS_PER_DEGREE / 2);
        // Reversed floats lose nothing to a close near plane. Only the range of a depth key limits it.
        near = MAX(camera->near > 0 ? camera->near : nearest / 2, farthest * 2e-9);
        view->now.rows[2] = (vec4){0, 0, 0, (float)near};
        view->now.rows[3] = scaled_row(axes.forward, 1, 0);
    }
    view->now.rows[0] = scaled_row(axes.right, focal_length * SUBPIXELS, 0);
    view->now.rows[1] = scaled_row(axes.up, -focal_length * SUBPIXELS, 0);
    view->forward = vec3_from(axes.forward);
    view->right = vec3_from(axes.right);
    view->up = vec3_from(axes.up);
    view->near = (float)near;
    view->farthest_depth = view->orthographic ? 1.0F / 16 : (float)MIN(near / farthest, 0.5);
    view->focal_length = (float)focal_length;
    view->corner_cosine = (float)cos(atan(hypot(request->picture_width, height) / 2 / focal_length));
}

geometry_view camera_view(const view_request *request, dvec3 scene_origin, box scene_bounds)
{
    const tile *area = &request->area;
    float sample_footprint = fmaxf(1 / sqrtf((float)request->sample_count), 0.5F);
    geometry_view view = {.lod_error = request->lod_error * sample_footprint,
                          .sample_footprint = request->frame_number ? 0.5F : sample_footprint,
                          .picture_width = request->picture_width,
                          .picture_height = request->picture_height,
                          .width = area->width,
                          .height = area->height,
                          .left = area->left,
                          .top = area->top,
                          .sample_index = request->sample_index,
                          .sample_count = request->sample_count,
                          .frame_number = request->frame_number,
                          .thin_scale = fmaxf((float)MIN(request->picture_width, request->picture_height) / 1080, 1),
                          .lists_every_fragment = request->listing == LIST_ALL_FRAGMENTS,
                          .draws_back_faces = request->draws_back_faces};
    set_lens(&view, request, scene_bounds);

    dvec3 eye = dvec3_sub(dvec3_load(request->camera.eye), scene_origin);
    view.now.eye_high = vec3_from(eye);
    view.now.eye_low = vec3_from(dvec3_sub(eye, dvec3_from(view.now.eye_high)));
    // Tiles and samples differ only by whole subpixels, so they all see the same snapped triangles.
    uvec2 point = sample_point(request->sample_index, request->sample_count);
    if (request->frame_number && request->sample_count == 1)
        point = jittered_point(request->frame_number);
    view.jitter = (vec2){(float)point.x / SUBPIXELS - 0.5F, (float)point.y / SUBPIXELS - 0.5F};
    view.now.offset_x = (int32_t)(request->picture_width * SUBPIXELS / 2 - area->left * SUBPIXELS - point.x);
    view.now.offset_y = (int32_t)(request->picture_height * SUBPIXELS / 2 - area->top * SUBPIXELS - point.y);
    return view;
}

geometry_view camera_depth_view(const depth_view *source, tile area, dvec3 scene_origin)
{
    const view_request request = {.camera = source->camera,
                                  .picture_width = source->side,
                                  .picture_height = source->side,
                                  .area = area,
                                  .sample_count = 1,
                                  .lod_error = source->lod_error};
    geometry_view view = camera_view(&request, scene_origin, EMPTY_BOX);
    double near = source->camera.near, range = source->far - near;
    view.now.rows[2] = view.orthographic
                           ? scaled_row(camera_get_axes(&source->camera).forward, -1 / range, source->far / range)
                           : (vec4){0, 0, 0, (float)near};
    view.near = (float)near;
    view.farthest_depth = view.orthographic ? 0 : (float)(near / source->far);
    view.draws_back_faces = true;
    view.thin_scale = 1;
    view.speck_side = source->speck_side;
    view.exact_from = (float)source->exact_from;
    view.error_growth =
        source->lod_error > 0 ? (float)(source->error_growth * view.focal_length / source->lod_error) : 0;
    view.region_shift = (uint32_t)__builtin_ctz(depth_region_side(source->side));
    for (uint32_t row = 0; row < DEPTH_REGIONS; row++)
        view.regions[row] = ~source->skipped[row];
    return view;
}
