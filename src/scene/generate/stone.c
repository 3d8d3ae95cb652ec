#include "scene/generate/stone.h"

#include "scene/generate/noise.h"

enum { CHIPS = 18, FLUTES = 16 };

// A shallow scoop out of an edge.
typedef struct chip {
    dvec3 center, outward;
    double depth, reach;
} chip;

typedef struct stone {
    const stone_recipe *plan;
    dvec3 half;
    chip chips[CHIPS];
} stone;

typedef struct surface_point {
    dvec3 position, outward;
    double from_edge;
} surface_point;

dvec3 stone_size(stone_kind kind)
{
    static const dvec3 sizes[STONE_KIND_COUNT] = {[STONE_BLOCK] = {1.8, 1, 1.3},    [STONE_SLAB] = {2, 0.7, 1.7},
                                                  [STONE_WEDGE] = {0.9, 1.4, 1.4},  [STONE_DRUM] = {2, 1.8, 2},
                                                  [STONE_STUMP] = {2, 1.8, 2},      [STONE_BASE] = {2.6, 0.9, 2.6},
                                                  [STONE_CAPITAL] = {2.8, 1.4, 2.8}};
    return sizes[kind];
}

// Of a round stone, as a share of its widest, at a height from -1 to 1.
static double outline(stone_kind kind, double height, double angle)
{
    if (kind == STONE_BASE)
        return 0.8 - 0.07 * height + 0.15 * sqrt(fabs(sin(M_PI * height))) * (height < 0 ? 1.1 : 0.7);
    if (kind == STONE_CAPITAL)
        return 0.64 + 0.36 * smoothstep(-0.4, 0.9, height) + 0.06 * smoothstep(0.2, 0, fabs(height + 0.65)) -
               0.05 * fabs(sin(FLUTES / 2.0 * angle)) * smoothstep(0.7, 0.2, fabs(height - 0.3));
    return 1 - 0.075 * fabs(sin(FLUTES / 2.0 * angle));
}

static surface_point on_box(dvec3 point, dvec3 half, double rounding)
{
    dvec3 core = dvec3_sub(half, (dvec3){rounding, rounding, rounding});
    dvec3 inner = dvec3_min(dvec3_max(point, dvec3_scale(core, -1)), core);
    dvec3 outward = dvec3_normalize(dvec3_sub(point, inner));
    dvec3 gaps = {half.x - fabs(point.x), half.y - fabs(point.y), half.z - fabs(point.z)};
    return (surface_point){advance(inner, outward, rounding), outward,
                           gaps.x + gaps.y + gaps.z - MAX(gaps.x, MAX(gaps.y, gaps.z))};
}

// Rounds the rectangle that is its section, and turns that about Y.
static surface_point on_round(const stone *piece, dvec3 on_cube, double rounding)
{
    double ring = MAX(fabs(on_cube.x), fabs(on_cube.z)), scale = M_PI / 4 / MAX(ring, 1e-9);
    dvec3 radial = dvec3_normalize((dvec3){tan(on_cube.x * scale), 0, tan(on_cube.z * scale)});
    dvec3 half = {piece->half.x * outline(piece->plan->kind, on_cube.y, atan2(radial.z, radial.x)), piece->half.y, 9};
    surface_point flat = on_box((dvec3){ring * half.x, on_cube.y * half.y, 0}, half, rounding);
    flat.position = advance(dvec3_scale(radial, flat.position.x), UPWARD, flat.position.y);
    flat.outward = advance(dvec3_scale(radial, flat.outward.x), UPWARD, flat.outward.y);
    return flat;
}

// Returns how deep the chips cut there.
static double cut_chips(const stone *piece, dvec3 *point, double roughness)
{
    double total = 0;
    for (const chip *cut = piece->chips; cut < piece->chips + CHIPS; cut++) {
        dvec3 offset = dvec3_sub(*point, cut->center);
        double excess = dvec3_dot(offset, cut->outward) +
                        cut->depth * (1 + 0.4 * roughness - dvec3_dot(offset, offset) / (cut->reach * cut->reach));
        *point = advance(*point, cut->outward, -MAX(excess, 0.0));
        total += MAX(excess, 0.0);
    }
    return total;
}

// Crowds the lattice towards the edges, where the shape is.
static double crowd(double coordinate)
{
    return coordinate * (1.35 - 0.35 * coordinate * coordinate);
}

static void shape_vertex(const void *context, mesh *target, uint32_t vertex, dvec3 on_cube)
{
    const stone *piece = context;
    const stone_recipe *plan = piece->plan;
    uint32_t seed = plan->seed * 64;
    dvec3 place = multiply((dvec3){crowd(on_cube.x), crowd(on_cube.y), crowd(on_cube.z)}, piece->half);
    double rounding =
        0.018 + 0.075 * plan->wear * smoothstep(-0.3, 1.2, fractal_noise(seed, dvec3_scale(place, 2), 3, 0.7));
    on_cube.y = crowd(on_cube.y);
    surface_point at =
        plan->kind >= STONE_DRUM ? on_round(piece, on_cube, rounding) : on_box(place, piece->half, rounding);
    double bumps = fractal_noise(seed + 8, dvec3_scale(at.position, 2.2), 4, 0.6);
    double stain = fractal_noise(seed + 16, dvec3_scale(at.position, 1.2), 4, 0.65);
    double flaked = smoothstep(0.55, 0.7, stain), chipped = cut_chips(piece, &at.position, bumps);
    dvec3 point = advance(at.position, at.outward, plan->wear * (0.016 * bumps - 0.035 * flaked));
    if (plan->kind == STONE_WEDGE)
        point.x *= 1 + plan->taper * point.y / piece->half.y;
    if (plan->kind == STONE_STUMP)
        point.y +=
            (point.y + piece->half.y) *
            (0.3 * point.x - 0.25 + 0.16 * fractal_noise(seed, (dvec3){1.7 * point.x, 0, 1.7 * point.z}, 4, 0.5));
    target->positions[vertex] = vec3_from(point);
    double grime = 1 - 0.18 * smoothstep(0.14, 0, at.from_edge) - 0.15 * flaked;
    target->colors[vertex] =
        encode_color(dvec3_scale(plan->color, (1 - 0.14 * stain) * grime * (1 + 0.2 * smoothstep(0, 0.03, chipped))));
}

static chip random_chip(const stone *piece, uint32_t *state)
{
    double signs[3], along[3];
    for (int axis = 0; axis < 3; axis++)
        along[axis] = signs[axis] = random_next(state) % 2 ? 1 : -1;
    uint32_t edge = random_next(state) % 4; // or a corner
    if (edge < 3) {
        along[edge] = random_between(state, -1, 1);
        signs[edge] = 0;
    }
    dvec3 center = dvec3_load(along), outward = dvec3_load(signs);
    if (piece->plan->kind >= STONE_DRUM) {
        dvec3 radial = heading(random_between(state, 0, 2 * M_PI));
        center = outward = advance(radial, UPWARD, center.y < 0 ? -1 : 1);
    }
    double size = pow(random_unit(state), 2);
    return (chip){multiply(center, piece->half), dvec3_normalize(advance(outward, random_direction(state), 0.5)),
                  piece->plan->wear * (0.05 + (edge < 3 ? 0.13 : 0.26) * size), 0.2 + 0.5 * size};
}

bool generate_stone(const stone_recipe *plan, mesh *target, myr_error *error)
{
    stone piece = {plan, dvec3_scale(stone_size(plan->kind), 0.5)};
    uint32_t state = random_stream(plan->seed, 0);
    for (int i = 0; i < CHIPS; i++)
        piece.chips[i] = random_chip(&piece, &state);
    return mesh_from_cube(target, plan->triangles, shape_vertex, &piece, 1, error);
}
