#include "light/cascades.h"

#include "base/boxes.h"

// A map is centred on one of this many steps across itself, and is two steps wider than what it must cover.
enum { STEPS_PER_MAP = 16 };

enum { SMALLEST_PICTURE = 1024, LARGEST_SIDE = 4096 };

// Texels by which a lookup or a coarse caster may stray, besides the penumbra.
enum { STRAY_TEXELS = 8 };

static const double smallest_range_ratio = 2, largest_range_ratio = 3.4;
static const double blended_share = 0.1; // of a slice
static const double wide_spread = 0.05;  // from which shadows are soft enough for maps of half the size
// In widths of what a map covers: the penumbra of any farther caster is cut short, as is any wider one.
static const double farthest_caster = 2, widest_penumbra = 0.15;
static const double lone_map_bonus = 1.6;
static const double everywhere = 1e30;

typedef struct sphere {
    dvec3 center;
    double radius;
} sphere;

static double aspect_of(const cascade_request *request)
{
    return (double)request->width / request->height;
}

// Half the picture's height at a distance.
static double half_height(const myr_camera *camera, double distance)
{
    return camera->ortho_height > 0 ? camera->ortho_height / 2 : tan(camera->fov * RADIANS_PER_DEGREE / 2) * distance;
}

// The smallest sphere around the view between two distances. Its size does not change as the camera turns.
static sphere slice_sphere(const cascade_request *request, double near, double far)
{
    const myr_camera *camera = &request->camera;
    double middle = (near + far) / 2, corner = half_height(camera, far) * hypot(1, aspect_of(request));
    if (camera->ortho_height <= 0)
        middle = MIN(middle * (1 + corner * corner / (far * far)), far);
    return (sphere){dvec3_add(dvec3_load(camera->eye), dvec3_scale(camera_get_axes(camera).forward, middle)),
                    hypot(corner, far - middle)};
}

// How far a box reaches from its centre along a direction.
static double box_reach(box bounds, dvec3 direction)
{
    return dvec3_dot((dvec3){fabs(direction.x), fabs(direction.y), fabs(direction.z)}, box_size(bounds)) / 2;
}

static double next_step(double length, double steps_per_doubling)
{
    return exp2(ceil(steps_per_doubling * log2(length)) / steps_per_doubling);
}

static camera_axes sun_axes(dvec3 to_sun)
{
    return camera_get_axes(&(myr_camera){.eye = {to_sun.x, to_sun.y, to_sun.z}, .up = {0, 1, 0}});
}

// The eye is in the middle of what is covered, where floats then are the most precise. Casters are mostly behind it.
static void aim_map(cascade *planned, const cascade_request *request, sphere covered)
{
    camera_axes axes = sun_axes(request->to_sun);
    const dvec3 directions[] = {axes.right, axes.up, axes.forward};
    double width = next_step(2 * covered.radius * STEPS_PER_MAP / (STEPS_PER_MAP - 2), 4), step = width / STEPS_PER_MAP;
    dvec3 eye = {0};
    for (int i = 0; i < 3; i++)
        eye = dvec3_add(eye, dvec3_scale(directions[i], round(dvec3_dot(covered.center, directions[i]) / step) * step));
    double middle = dvec3_dot(dvec3_sub(box_center(request->bounds), eye), axes.forward);
    planned->top = middle - box_reach(request->bounds, axes.forward);
    myr_camera *camera = &planned->view.camera;
    *camera = (myr_camera){.ortho_height = width, .near = -next_step(MAX(-planned->top, 0) * 1.25 + width, 1)};
    dvec3_store(camera->eye, eye);
    // A far target keeps the direction exact at survey coordinates.
    dvec3_store(camera->target, dvec3_add(eye, dvec3_scale(axes.forward, width + dvec3_length(eye))));
    dvec3_store(camera->up, axes.up);
}

static double penumbra_around(const cascade_request *request, double radius)
{
    return 2 * radius * MIN(request->spread * farthest_caster, widest_penumbra);
}

static void cover_scene(cascade *planned, const cascade_request *request)
{
    camera_axes axes = sun_axes(request->to_sun);
    box bounds = request->bounds;
    // A line that points at the sun has no width at all.
    double radius =
        MAX(MAX(box_reach(bounds, axes.right), box_reach(bounds, axes.up)), box_reach(bounds, axes.forward) / 64);
    aim_map(planned, request, (sphere){box_center(bounds), radius});
    planned->widest_penumbra = 2 * penumbra_around(request, radius);
    planned->view.far = -planned->view.camera.near;
}

static void cover_slice(cascade *planned, const cascade_request *request, sphere slice)
{
    planned->widest_penumbra = penumbra_around(request, slice.radius);
    slice.radius += planned->widest_penumbra;
    aim_map(planned, request, slice);
    planned->view.far = planned->view.camera.ortho_height / 2;
    // A caster's error hides in its penumbra, which widens all the way to the slice.
    planned->view.exact_from = -planned->view.far;
    planned->view.error_growth = request->spread / 2;
}

// Narrows the distances to those at which an orthographic view is within the bounds on every axis.
static void clip_to_bounds(const myr_camera *camera, double aspect, box bounds, double *near, double *far)
{
    camera_axes axes = camera_get_axes(camera);
    const dvec3 units[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (int i = 0; i < 3; i++) {
        double pace = dvec3_dot(axes.forward, units[i]);
        if (pace == 0)
            continue;
        double across = fabs(dvec3_dot(axes.right, units[i])) * aspect + fabs(dvec3_dot(axes.up, units[i]));
        double middle = (dvec3_dot(box_center(bounds), units[i]) - camera->eye[i]) / pace;
        double reach = (dvec3_dot(box_size(bounds), units[i]) + across * camera->ortho_height) / 2 / fabs(pace);
        *near = MAX(*near, middle - reach);
        *far = MIN(*far, middle + reach);
    }
}

// The distances between which the view may meet the scene. In perspective they do not change as the camera turns.
static void find_range(const cascade_request *request, double *near, double *far)
{
    const myr_camera *camera = &request->camera;
    // Coarse levels of detail, points and lines reach a little outside the bounds.
    box bounds = box_widen(request->bounds, box_diagonal(request->bounds) / 256);
    if (camera->ortho_height > 0) {
        camera_depth_range(camera, bounds, near, far);
        clip_to_bounds(camera, aspect_of(request), bounds, near, far);
        *near = MAX(*near, 0);
        return;
    }
    dvec3 before = dvec3_sub(bounds.min, dvec3_load(camera->eye)),
          after = dvec3_sub(dvec3_load(camera->eye), bounds.max);
    *near = dvec3_length(dvec3_max(dvec3_max(before, after), (dvec3){0})) /
            hypot(1, half_height(camera, 1) * hypot(1, aspect_of(request)));
    *far = dvec3_length(dvec3_min(before, after));
}

// Gives the distances of each slice, and returns how many there are. Slices grow as the view widens.
static uint32_t split_range(const cascade_request *request, double near, double far, cascade planned[CASCADE_LIMIT])
{
    double height = request->camera.ortho_height;
    double ratio = CLAMP(pow(far / near, 1.0 / request->most), smallest_range_ratio, largest_range_ratio);
    uint32_t count = 1;
    while (count < request->most && (height > 0 ? far - near > 2 * count * height * hypot(1, aspect_of(request))
                                                : far / pow(ratio, count) > near))
        count++;
    for (uint32_t i = 0; i < count; i++) {
        double start = i ? planned[i - 1].blend_from : near;
        double end = height > 0 ? near + (far - near) * (i + 1) / count : far / pow(ratio, count - 1 - i);
        planned[i] = (cascade){.start = start, .blend_from = end - (end - start) * blended_share, .end = end};
    }
    return count;
}

// A texel of a lone map is about as large as a pixel. Slices need more, as their near ends are magnified.
static uint32_t map_side(const cascade_request *request, uint32_t count)
{
    double side = next_step(MAX(MAX(request->width, request->height), SMALLEST_PICTURE), 1);
    side *= (count > 1 ? 2 : 1) * (request->spread < wide_spread ? 1 : 0.5);
    return (uint32_t)MIN(side, LARGEST_SIDE >> (request->real_time + (request->quality == MYR_QUALITY_LOW)));
}

static uint32_t bits_between(double first, double last)
{
    if (first >= DEPTH_REGIONS || last < 0)
        return 0;
    return ~0U << (uint32_t)fmax(first, 0) &
           ~0U >> (uint32_t)(DEPTH_REGIONS - 1 - floor(fmin(last, DEPTH_REGIONS - 1)));
}

// Marks the regions within `margin` texels of a frustum, whose corner i has a bit of i for each axis.
static void mark_regions(const depth_view *map, const dvec3 corners[8], double margin, uint32_t regions[DEPTH_REGIONS])
{
    camera_axes axes = camera_get_axes(&map->camera);
    double region = depth_region_side(map->side), scale = map->side / map->camera.ortho_height / region;
    double x[8], y[8], lefts[DEPTH_REGIONS], rights[DEPTH_REGIONS], last = ceil(map->side / region) - 1;
    margin /= region;
    for (int i = 0; i < 8; i++) {
        dvec3 offset = dvec3_sub(corners[i], dvec3_load(map->camera.eye));
        x[i] = map->side / region / 2 + dvec3_dot(offset, axes.right) * scale;
        y[i] = map->side / region / 2 - dvec3_dot(offset, axes.up) * scale;
    }
    for (uint32_t row = 0; row < DEPTH_REGIONS; row++)
        rights[row] = -(lefts[row] = INFINITY);
    // The outline is made of edges, so they give each row's span.
    for (int edge = 0; edge < 24; edge++) {
        int from = edge / 3, to = from ^ 1 << edge % 3;
        if (y[to] < y[from] || (y[to] == y[from] && to < from))
            continue;
        double first_row = CLAMP(floor(y[from] - margin), 0, DEPTH_REGIONS),
               pace = (x[to] - x[from]) / MAX(y[to] - y[from], 1e-9);
        for (int row = (int)first_row; row <= MIN(y[to] + margin, last); row++) {
            double enters = x[from] + MAX(row - margin - y[from], 0) * pace,
                   leaves = x[to] - MAX(y[to] - (row + 1 + margin), 0) * pace;
            lefts[row] = MIN(lefts[row], MIN(enters, leaves) - margin);
            rights[row] = MAX(rights[row], MAX(enters, leaves) + margin);
        }
    }
    for (uint32_t row = 0; row < DEPTH_REGIONS; row++)
        regions[row] |= bits_between(lefts[row], MIN(rights[row], last));
}

void mark_box_regions(const depth_view *map, box bounds, uint32_t regions[DEPTH_REGIONS])
{
    camera_axes axes = camera_get_axes(&map->camera);
    double region = depth_region_side(map->side), scale = map->side / map->camera.ortho_height;
    dvec3 offset = dvec3_sub(box_center(bounds), dvec3_load(map->camera.eye));
    double x = map->side / 2.0 + dvec3_dot(offset, axes.right) * scale,
           across = box_reach(bounds, axes.right) * scale + STRAY_TEXELS;
    double y = map->side / 2.0 - dvec3_dot(offset, axes.up) * scale,
           down = box_reach(bounds, axes.up) * scale + STRAY_TEXELS;
    uint32_t columns = bits_between((x - across) / region, (x + across) / region);
    for (uint32_t rows = bits_between((y - down) / region, (y + down) / region); rows; rows &= rows - 1)
        regions[__builtin_ctz(rows)] |= columns;
}

static void skip_unseen_regions(cascade *planned, const cascade_request *request)
{
    const myr_camera *camera = &request->camera;
    camera_axes axes = camera_get_axes(camera);
    dvec3 corners[8];
    for (int i = 0; i < 8; i++) {
        // A receiver steps off its surface by up to a few pixels.
        double distance = i & 4 ? planned->end : planned->start,
               pixel = 2 * half_height(camera, distance) / request->height;
        dvec3 across = dvec3_scale(axes.right, (i & 1 ? pixel : -pixel) * (request->width / 2.0 + 2));
        dvec3 up = dvec3_scale(axes.up, (i & 2 ? pixel : -pixel) * (request->height / 2.0 + 2));
        corners[i] =
            dvec3_add(dvec3_add(dvec3_load(camera->eye), dvec3_scale(axes.forward, distance)), dvec3_add(across, up));
    }
    uint32_t seen[DEPTH_REGIONS] = {0};
    mark_regions(&planned->view, corners,
                 planned->widest_penumbra * planned->view.side / planned->view.camera.ortho_height + STRAY_TEXELS,
                 seen);
    for (uint32_t row = 0; row < DEPTH_REGIONS; row++)
        planned->view.skipped[row] = ~seen[row];
}

// Returns how many slices are left once one of them holds the whole scene, and then sets `whole`.
static uint32_t aim_maps(const cascade_request *request, cascade *planned, uint32_t count, bool *whole)
{
    for (uint32_t i = 0; i < count; i++) {
        sphere slice = slice_sphere(request, planned[i].start, planned[i].end);
        // A model that is seen whole gets one map, even if its nearest slice could have a slightly finer one.
        *whole =
            slice.radius * (i == 0 && planned->start > 0 ? lone_map_bonus : 1) >= box_diagonal(request->bounds) / 2;
        if (*whole) {
            cover_scene(&planned[i], request);
            planned[i].blend_from = planned[count - 1].blend_from;
            planned[i].end = planned[count - 1].end;
            return i + 1;
        }
        cover_slice(&planned[i], request, slice);
    }
    return count;
}

uint32_t plan_cascades(const cascade_request *request, cascade planned[CASCADE_LIMIT])
{
    if (request->most == 0 || box_is_empty(request->bounds) || box_diagonal(request->bounds) == 0)
        return 0;
    double near, far;
    find_range(request, &near, &far);
    bool limited = request->shadow_distance > 0 && request->shadow_distance < far, whole = false;
    far = limited ? request->shadow_distance : far;
    if (far <= near)
        return 0;
    uint32_t count = aim_maps(request, planned, split_range(request, near, far, planned), &whole);
    uint32_t side = map_side(request, count);
    // A lone map of the whole scene serves every view, and a floor that lies outside the bounds.
    bool serves_all = whole && count == 1;
    if (serves_all)
        planned->start = -everywhere;
    if (serves_all && !limited)
        planned->end = everywhere;
    if (!limited)
        planned[count - 1].blend_from = planned[count - 1].end;
    for (uint32_t i = 0; i < count; i++) {
        planned[i].view.offset = (uint64_t)i * side * side;
        planned[i].view.side = side;
        planned[i].view.lod_error = (request->real_time     ? 3
                                     : side == LARGEST_SIDE ? 1.5F
                                                            : 1) *
                                    (request->quality == MYR_QUALITY_MEDIUM ? 1.5F : 1);
        if (!serves_all)
            skip_unseen_regions(&planned[i], request);
    }
    return count;
}

shadow_cascade describe_cascade(const cascade *planned, dvec3 eye)
{
    const depth_view *map = &planned->view;
    camera_axes axes = camera_get_axes(&map->camera);
    double scale = map->side / map->camera.ortho_height;
    const dvec3 rows[] = {dvec3_scale(axes.right, scale), dvec3_scale(axes.up, -scale),
                          dvec3_scale(axes.forward, -scale)};
    shadow_cascade described = {.side = map->side,
                                .depth_per_texel = (float)(1 / ((map->far - map->camera.near) * scale)),
                                .top = (float)((map->far - planned->top) * scale),
                                .widest_penumbra = (float)(planned->widest_penumbra * scale),
                                .blend_from = (float)planned->blend_from,
                                .end = (float)planned->end};
    for (int i = 0; i < 3; i++) {
        double constant = dvec3_dot(rows[i], dvec3_sub(eye, dvec3_load(map->camera.eye))) +
                          (i < 2 ? map->side / 2.0 : map->far * scale);
        described.rows[i] = (vec4){(float)rows[i].x, (float)rows[i].y, (float)rows[i].z, (float)constant};
    }
    return described;
}
