// Trees of separate leaves, standing on the origin. A tree is boughs, each a tapering stick with leaves about it; they
// are laid out for a height of 1.
#include "scene/generate/noise.h"
#include "scene/generate/shapes.h"

enum { MAX_BOUGHS = 160, STICK_SIDES = 5, STICK_VERTICES = 2 * STICK_SIDES };

typedef struct bough {
    dvec3 base, tip;
    double girth;  // the stick's radius at its base
    double spread; // how far its leaves reach from it
    double tint;   // from -1 to 1
} bough;

typedef struct leaf {
    dvec3 center, along; // `along` has unit length
    dvec3 lit_as;        // the direction of its normals: that of the crown, which shades softly
    double light;        // darker deep in the crown, where little sky is seen
} leaf;

typedef struct tree {
    const recipe *plan;
    mesh *target;
    bough boughs[MAX_BOUGHS]; // the trunk first, which has no leaves
    uint32_t bough_count, stick_count, leaf_count;
    double leaf_area, slenderness; // of all leaves together; length over width
    leaf (*grow_leaf)(const bough *branch, uint32_t *state);
} tree;

static void set_vertex(const tree *plant, uint32_t vertex, dvec3 point, dvec3 normal, uint32_t color)
{
    plant->target->positions[vertex] = vec3_from(dvec3_scale(point, plant->plan->size));
    plant->target->normals[vertex] = vec3_from(dvec3_normalize(normal));
    plant->target->colors[vertex] = color;
}

static void make_stick(const tree *plant, uint32_t index)
{
    const bough *branch = &plant->boughs[index];
    dvec3 axis = dvec3_normalize(dvec3_sub(branch->tip, branch->base));
    dvec3 u = dvec3_normalize(dvec3_cross(axis, (dvec3){0.6, -0.1, 0.8})), v = dvec3_cross(axis, u);
    uint32_t first = 4 * plant->leaf_count + index * STICK_VERTICES, bark = encode_color((dvec3){0.085, 0.06, 0.04});
    for (uint32_t i = 0; i < STICK_SIDES; i++) {
        double angle = 2 * M_PI * i / STICK_SIDES;
        dvec3 normal = advance(dvec3_scale(u, cos(angle)), v, sin(angle));
        uint32_t here = first + 2 * i, next = first + 2 * ((i + 1) % STICK_SIDES);
        set_vertex(plant, here, advance(branch->base, normal, branch->girth), normal, bark);
        set_vertex(plant, here + 1, advance(branch->tip, normal, branch->girth / 5), normal, bark);
        mesh_set_quad(plant->target, plant->leaf_count + index * STICK_SIDES + i, here, next, next + 1, here + 1);
    }
}

// A diamond, whose front is the side that it is lit from.
static void make_leaf(const tree *plant, uint32_t index, const bough *branch)
{
    uint32_t state = random_stream(plant->plan->seed, index + 1);
    leaf blade = plant->grow_leaf(branch, &state);
    dvec3 facing = advance(dvec3_normalize(blade.lit_as), random_direction(&state), 0.7);
    dvec3 across = dvec3_normalize(dvec3_cross(facing, blade.along));
    double half_length = sqrt(plant->leaf_area / plant->leaf_count * plant->slenderness / 2);
    double half_width = half_length / plant->slenderness;
    double tint = branch->tint + random_between(&state, -0.4, 0.4);
    const double *base = plant->plan->color;
    uint32_t color = encode_color(
        dvec3_scale((dvec3){base[0] * (1 + 0.22 * tint), base[1] * (1 + 0.16 * tint), base[2]}, blade.light));
    dvec3 normal = advance(facing, dvec3_normalize(blade.lit_as), 1);
    const dvec3 corners[4] = {
        advance(blade.center, blade.along, -half_length), advance(blade.center, across, -half_width),
        advance(blade.center, blade.along, half_length), advance(blade.center, across, half_width)};
    for (uint32_t i = 0; i < 4; i++)
        set_vertex(plant, 4 * index + i, corners[i], normal, color);
    mesh_set_quad(plant->target, index, 4 * index, 4 * index + 1, 4 * index + 2, 4 * index + 3);
}

static bool make_bough(void *context, size_t index, uint32_t worker, myr_error *error)
{
    (void)worker, (void)error;
    const tree *plant = context;
    if (index < plant->stick_count)
        make_stick(plant, (uint32_t)index);
    if (index == 0)
        return true;
    uint64_t leaves = plant->leaf_count, leafy = plant->bough_count - 1;
    for (uint64_t i = leaves * (index - 1) / leafy; i < leaves * index / leafy; i++)
        make_leaf(plant, (uint32_t)i, &plant->boughs[index]);
    return true;
}

static bool make_tree(tree *plant, uint32_t threads, myr_error *error)
{
    uint32_t quads = plant->plan->triangles / 2;
    plant->stick_count = CLAMP(quads / 16 / STICK_SIDES, 1U, plant->bough_count);
    plant->leaf_count = quads - plant->stick_count * STICK_SIDES;
    return mesh_allocate(plant->target, 4 * plant->leaf_count + plant->stick_count * STICK_VERTICES, 2 * quads,
                         error) &&
           parallel_for(threads, plant->bough_count, make_bough, plant, error);
}

#define CROWN_CENTER ((dvec3){0, 0.56, 0})

// Leaves form a shell around the bough's tip.
static leaf grow_broad_leaf(const bough *branch, uint32_t *state)
{
    dvec3 outward = random_direction(state);
    double depth = random_between(state, 0.55, 1.1);
    dvec3 offset = dvec3_scale(outward, branch->spread * depth);
    offset.y *= 0.7;
    leaf blade = {.center = dvec3_add(branch->tip, offset)};
    dvec3 in_crown = dvec3_sub(blade.center, CROWN_CENTER);
    blade.lit_as = advance(advance((dvec3){0, 0.3, 0}, outward, 0.7), in_crown, 2.5);
    blade.along = dvec3_normalize(dvec3_cross(blade.lit_as, random_direction(state)));
    blade.light =
        (0.3 + 0.7 * smoothstep(0.12, 0.4, dvec3_length(in_crown))) * (0.78 + 0.3 * outward.y) * (1 + 0.8 * in_crown.y);
    return blade;
}

bool generate_tree(const recipe *plan, uint32_t threads, mesh *target, myr_error *error)
{
    tree plant = {plan, target, .bough_count = 56, .leaf_area = 3.2, .slenderness = 1.6, .grow_leaf = grow_broad_leaf};
    uint32_t state = random_stream(plan->seed, 0);
    plant.boughs[0] = (bough){.base = {0, -0.05, 0}, .tip = {0, 0.8, 0}, .girth = 0.026};
    for (uint32_t i = 1; i < plant.bough_count; i++) {
        bough *branch = &plant.boughs[i];
        double rise = 1 - 1.75 * i / plant.bough_count, ring = sqrt(1 - rise * rise), angle = i * GOLDEN_ANGLE;
        dvec3 outward = {0.8 * ring * cos(angle), rise, 0.8 * ring * sin(angle)};
        outward = advance(outward, random_direction(&state), 0.15);
        branch->tip = advance(CROWN_CENTER, outward, random_between(&state, 0.24, 0.4));
        branch->base = (dvec3){0, 0.08 + 0.5 * branch->tip.y, 0};
        branch->girth = 0.007;
        branch->spread = random_between(&state, 0.075, 0.12);
        branch->tint = random_between(&state, -1, 1);
    }
    return make_tree(&plant, threads, error);
}

// Sprays of needles fan out from a bough that sags, then lifts at its tip.
static leaf grow_spray(const bough *branch, uint32_t *state)
{
    double t = sqrt(random_unit(state)), side = random_between(state, -1, 1), hang = random_unit(state);
    dvec3 outward = dvec3_normalize(dvec3_sub(branch->tip, branch->base));
    dvec3 across = dvec3_normalize((dvec3){outward.z, 0, -outward.x});
    leaf blade = {.center = advance(mix(branch->base, branch->tip, t), across, side * branch->spread * (1.1 - t))};
    blade.center.y -= branch->spread * (t * (1 - t) + (0.4 * side * side + 0.35 * hang) * (1.1 - t));
    blade.along = dvec3_normalize(advance(advance(outward, across, side), (dvec3){0, -1, 0}, hang));
    blade.lit_as = advance(advance((dvec3){0, 1, 0}, outward, 1), across, 0.4 * side);
    blade.light = (0.25 + 1.05 * t * t) * (1 - 0.3 * hang) * (0.7 + 0.5 * blade.center.y);
    return blade;
}

bool generate_conifer(const recipe *plan, uint32_t threads, mesh *target, myr_error *error)
{
    tree plant = {plan, target, .bough_count = MAX_BOUGHS, .leaf_area = 1.5, .slenderness = 3, .grow_leaf = grow_spray};
    uint32_t state = random_stream(plan->seed, 0);
    plant.boughs[0] = (bough){.base = {0, -0.05, 0}, .tip = {0, 0.97, 0}, .girth = 0.016};
    for (uint32_t i = 1; i < plant.bough_count; i++) {
        bough *branch = &plant.boughs[i];
        double down = pow((double)i / plant.bough_count, 0.75), angle = i * GOLDEN_ANGLE + random_unit(&state);
        double length = (0.008 + 0.21 * down) * random_between(&state, 0.75, 1.1);
        branch->base = (dvec3){0, 1 - 0.8 * down, 0};
        branch->tip = advance(branch->base, (dvec3){cos(angle), -0.1 - 0.35 * down, sin(angle)}, length);
        branch->girth = 0.002;
        branch->spread = 0.55 * length;
        branch->tint = random_between(&state, -1, 1);
    }
    return make_tree(&plant, threads, error);
}
