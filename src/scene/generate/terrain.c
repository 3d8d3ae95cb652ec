// Mountains as a height field. Everything is a function of a vertex's place on one endless grid, so tiles meet exactly.
#include "scene/generate/noise.h"
#include "scene/generate/shapes.h"

enum { MAX_OCTAVES = 14, MARGIN = 4 }; // the margin of heights around a tile serves its normals and hollows

static uint32_t quads_per_side(const recipe *plan)
{
    return (uint32_t)lround(sqrt(plan->triangles / 2.0));
}

// With a focus, the grid's lines are evenly spaced in this measure.
static double focus_measure(const recipe *plan, size_t axis, double share_of_side)
{
    return asinh(((plan->tile[axis] + share_of_side - 0.5) * plan->size - plan->focus[axis]) / plan->focus[2]);
}

static double cell_size(const recipe *plan, double x, double z)
{
    double span = plan->size;
    if (plan->focus[2] > 0) {
        dvec3 offset = {x - plan->focus[0], plan->focus[2], z - plan->focus[1]};
        span = 2 * asinh(plan->size / 2 / plan->focus[2]) * dvec3_length(offset);
    }
    return span / quads_per_side(plan);
}

// Ridged noise in which steep ground gathers less detail, which looks like erosion.
static double ridge_height(const recipe *plan, double octaves, double x, double z)
{
    uint32_t seed = random_stream(plan->seed, 0);
    x = x / plan->wavelength + 0.37;
    z = z / plan->wavelength + 0.61;
    double massif = smoothstep(-1, 0.6, noise_2d(seed - 1, 0.55 * x, 0.55 * z).y);
    double sum = 0, crags = 0, strength = 0.5, slope_x = 0, slope_z = 0;
    for (int octave = 0; octave < octaves; octave++) {
        dvec3 noise = noise_2d(seed + octave, x, z);
        strength *= MIN(octaves - octave, 1.0);
        slope_x += 0.45 * noise.x;
        slope_z += 0.45 * noise.z;
        double crest = 1 - sqrt(noise.y * noise.y + 0.002);
        sum += strength * (octave == 0 ? crest * crest : crest / (1 + slope_x * slope_x + slope_z * slope_z));
        if (octave >= 4) // crags, which grow with the mountain
            crags += strength * (crest - 0.6);
        strength *= octave < 3 ? 0.52 : 0.57;
        double turned = 1.6 * x - 1.2 * z;
        z = 1.2 * x + 1.6 * z;
        x = turned;
    }
    return plan->height * (sum * (0.05 + sum * massif) + 0.5 * crags * sum * sum * massif);
}

double site_distance(const site *place, double x, double z, double *height)
{
    dvec3 run = {place->to[0] - place->from[0], 0, place->to[2] - place->from[2]};
    dvec3 offset = {x - place->from[0], 0, z - place->from[2]};
    double along = dvec3_dot(offset, run) / MAX(dvec3_dot(run, run), 1e-30);
    along = CLAMP(along, 0.0, 1.0);
    *height = place->from[1] + along * (place->to[1] - place->from[1]);
    return dvec3_length(advance(offset, run, -along));
}

static double uneroded_height(const recipe *plan, double octaves, double x, double z)
{
    if (plan->shape == SHAPE_MOUNTAIN)
        return mountain_height(plan, x, z);
    double natural = ridge_height(plan, octaves, x, z), height = natural;
    for (const site *place = plan->sites; place < plan->sites + plan->site_count; place++) {
        double level, beyond = site_distance(place, x, z, &level) - place->radius;
        height += (level + place->relief * natural - height) * smoothstep(MAX(place->blend, 1e-9), 0, beyond);
    }
    return height;
}

double terrain_height(const recipe *plan, double x, double z)
{
    // Detail finer than the grid would only make scattered things float.
    double cell = cell_size(plan, x, z), fitting = log2(plan->wavelength / cell);
    double octaves = plan->focus[2] > 0 ? fitting : floor(fitting + 1e-12) + 1;
    double height = uneroded_height(plan, CLAMP(octaves, 1.0, (double)MAX_OCTAVES), x, z);
    if (plan->erosion == 0)
        return height;
    double step = plan->wavelength / 64, spacing = plan->wavelength / 3, coarse = uneroded_height(plan, 3, x, z);
    dvec3 slope = {(uneroded_height(plan, 3, x + step, z) - coarse) / step, 0,
                   (uneroded_height(plan, 3, x, z + step) - coarse) / step};
    octaves = MIN(log2(spacing / cell) - 0.5, (double)MAX_OCTAVES);
    return height + plan->erosion * gully_height(plan->seed, (dvec3){x, 0, z}, slope, spacing, octaves);
}

dvec3 terrain_normal(const recipe *plan, double x, double z)
{
    double step = cell_size(plan, x, z);
    return dvec3_normalize((dvec3){terrain_height(plan, x - step, z) - terrain_height(plan, x + step, z), 2 * step,
                                   terrain_height(plan, x, z - step) - terrain_height(plan, x, z + step)});
}

typedef struct terrain {
    const recipe *plan;
    mesh *target;
    uint32_t side, stride;
    double *lines[2]; // the x of each column and the z of each row, with the margin
    float *heights;   // `stride` a row, with the margin
} terrain;

static double grid_coordinate(const recipe *plan, size_t axis, double index)
{
    uint32_t side = quads_per_side(plan);
    if (plan->focus[2] == 0)
        return (plan->tile[axis] * side + index - side / 2.0) * (plan->size / side);
    double first = focus_measure(plan, axis, 0), last = focus_measure(plan, axis, 1);
    return plan->focus[axis] + plan->focus[2] * sinh(first + (last - first) * index / side);
}

static bool lay_grid(terrain *land, myr_error *error)
{
    for (size_t axis = 0; axis < 2; axis++) {
        if (!ALLOCATE(land->lines[axis], land->stride, error))
            return false;
        for (uint32_t i = 0; i < land->stride; i++)
            land->lines[axis][i] = grid_coordinate(land->plan, axis, (double)i - MARGIN);
    }
    return true;
}

static bool measure_row(void *context, size_t row, uint32_t worker, myr_error *error)
{
    (void)worker, (void)error;
    const terrain *land = context;
    for (uint32_t i = 0; i < land->stride; i++)
        land->heights[row * land->stride + i] =
            (float)terrain_height(land->plan, land->lines[0][i], land->lines[1][row]);
    return true;
}

// `hollow` is positive in gullies and negative on crests.
static dvec3 ground_color(const recipe *plan, dvec3 point, dvec3 normal, double hollow)
{
    double level = point.y / plan->height, shore = level - plan->water;
    if (shore < 0)
        return mix((dvec3){0.07, 0.19, 0.16}, (dvec3){0.014, 0.06, 0.085}, smoothstep(0.004, -0.009, shore));
    dvec3 place = dvec3_scale(point, 14 / plan->wavelength);
    double patches = fractal_noise(plan->seed, place, 6, 0.8);
    double strata = fractal_noise(plan->seed + 8, (dvec3){place.x, 5 * place.y + 2 * place.x, place.z}, 3, 0.8);
    dvec3 grass = dvec3_load(plan->color);
    dvec3 dry = {grass.x * 1.9, grass.y * 1.15, grass.z * 1.2};
    dvec3 color = mix(grass, dry, smoothstep(-0.6, 1.6, patches + 2 * level / plan->snow - 0.5));
    dvec3 stone = mix((dvec3){0.085, 0.088, 0.1}, (dvec3){0.21, 0.19, 0.17}, smoothstep(-1.2, 1.2, strata));
    double bare = 1 - normal.y + 0.3 * level / plan->snow + 0.05 * patches - 0.3 * hollow;
    color = mix(color, stone, smoothstep(0.46, 0.52, bare));
    color = mix(color, (dvec3){0.2, 0.18, 0.13}, smoothstep(0.0015, 0.0005, shore));
    color = dvec3_scale(color, 1 - 1.3 * CLAMP(hollow, -0.3, 0.5));
    double cold = level / plan->snow + 0.06 * patches + 0.4 * hollow + 1.3 * (normal.y - 0.6);
    return mix(color, (dvec3){0.74, 0.78, 0.84}, smoothstep(0.97, 1.03, cold));
}

static bool make_row(void *context, size_t row, uint32_t worker, myr_error *error)
{
    (void)worker, (void)error;
    const terrain *land = context;
    const recipe *plan = land->plan;
    const ptrdiff_t down = land->stride;
    uint32_t side = land->side, vertex = (uint32_t)row * (side + 1);
    for (uint32_t column = 0; column <= side; column++, vertex++) {
        const float *height = &land->heights[(row + MARGIN) * down + column + MARGIN];
        const double *x = &land->lines[0][column + MARGIN], *z = &land->lines[1][row + MARGIN];
        double step_x = (x[1] - x[-1]) / 2, step_z = (z[1] - z[-1]) / 2;
        dvec3 point = {*x, *height, *z};
        dvec3 normal =
            dvec3_normalize((dvec3){(height[-1] - height[1]) / step_x, 2, (height[-down] - height[down]) / step_z});
        double around = (height[-MARGIN] + height[MARGIN] + height[-MARGIN * down] + height[MARGIN * down]) / 4;
        double hollow = (around - *height) / (MARGIN * MAX(step_x, step_z)), water = plan->water * plan->height;
        dvec3 in_tile = plan->focus[2] > 0 ? dvec3_sub(point, land->target->origin)
                                           : (dvec3){((double)column / side - 0.5) * plan->size, 0,
                                                     ((double)row / side - 0.5) * plan->size};
        land->target->positions[vertex] = vec3_from((dvec3){in_tile.x, MAX(point.y, water), in_tile.z});
        land->target->normals[vertex] = point.y < water ? (vec3){0, 1, 0} : vec3_from(normal);
        land->target->colors[vertex] = encode_color(ground_color(plan, point, normal, hollow));
        if (column < side && row < side)
            mesh_set_quad(land->target, row * side + column, vertex, vertex + side + 1, vertex + side + 2, vertex + 1);
    }
    return true;
}

// The vertex at `index` steps around the edge.
static uint32_t edge_vertex(uint32_t side, uint32_t index)
{
    uint32_t along = index % side;
    const uint32_t columns[4] = {along, side, side - along, 0}, rows[4] = {0, along, side, side - along};
    return rows[index / side % 4] * (side + 1) + columns[index / side % 4];
}

static void hang_skirt(const terrain *land)
{
    mesh *target = land->target;
    uint32_t side = land->side, first = (side + 1) * (side + 1);
    for (uint32_t i = 0; i < 4 * side; i++) {
        uint32_t top = edge_vertex(side, i);
        target->positions[first + i] = vec3_sub(target->positions[top], (vec3){0, (float)land->plan->size / 32, 0});
        target->normals[first + i] = target->normals[top];
        target->colors[first + i] = target->colors[top];
        mesh_set_quad(target, (size_t)side * side + i, top, edge_vertex(side, i + 1), first + (i + 1) % (4 * side),
                      first + i);
    }
}

bool generate_terrain(const recipe *plan, uint32_t threads, mesh *target, myr_error *error)
{
    uint32_t side = quads_per_side(plan), skirt = plan->skirt ? 4 * side : 0;
    terrain land = {plan, target, side, .stride = side + 1 + 2 * MARGIN};
    target->origin = (dvec3){plan->tile[0] * plan->size, 0, plan->tile[1] * plan->size};
    bool ok = mesh_allocate(target, (side + 1) * (side + 1) + skirt, 2 * (side * side + skirt), error) &&
              ALLOCATE(land.heights, (size_t)land.stride * land.stride, error) && lay_grid(&land, error) &&
              parallel_for(threads, land.stride, measure_row, &land, error) &&
              parallel_for(threads, side + 1, make_row, &land, error);
    if (ok && skirt)
        hang_skirt(&land);
    free(land.heights);
    free(land.lines[0]);
    free(land.lines[1]);
    return ok;
}
