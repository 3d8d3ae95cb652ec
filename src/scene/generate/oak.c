// A spreading tree whose crooked limbs fork into twigs, with leaves about those. It is laid out for a height of 1.
#include "scene/generate/builder.h"
#include "scene/generate/noise.h"

enum { LEVELS = 5, RINGS = 9, FORKS = 4, TWIGS = 6 * FORKS * FORKS * FORKS };

#define LEAF_AREA 1.7 // of all leaves together
#define CROWN_CENTER ((dvec3){0, 0.5, 0})

typedef struct limb {
    dvec3 base, direction;
    double length, radius;
    uint32_t level;
} limb;

typedef struct oak {
    const recipe *plan;
    builder wood, leaves;
    uint32_t random;
    uint32_t wooden_levels;    // finer limbs are left out
    limb limbs[TWIGS * 3 / 2]; // in the order in which they grow; the twigs come last
    uint32_t limb_count;
} oak;

static void trace_limb(oak *tree, const limb *branch, tube_ring rings[RINGS])
{
    dvec3 point = branch->base, direction = branch->direction;
    for (int i = 0; i < RINGS; i++) {
        double along = i / (RINGS - 1.0), roots = branch->level == 0 ? 0.9 * exp(-6 * along) : 0;
        rings[i] = (tube_ring){point, branch->radius * (1 + roots - (branch->level ? 0.55 : 0.25) * along)};
        direction = advance(direction, random_direction(&tree->random), branch->level ? 0.3 : 0.12);
        direction.y += 0.3 * smoothstep(0.4, 0.15, point.y) - 0.5 * smoothstep(0.75, 1, point.y);
        direction = dvec3_normalize(direction);
        point = advance(point, direction, branch->length / (RINGS - 1));
    }
}

static void add_wood(oak *tree, const limb *branch, const tube_ring rings[RINGS])
{
    static const uint32_t sides[LEVELS] = {20, 10, 6, 4, 3}, strides[LEVELS] = {1, 1, 1, 2, 4};
    uint32_t fineness = MIN(branch->level + LEVELS - tree->wooden_levels, LEVELS - 1U), count = 0;
    tube_ring kept[RINGS];
    for (uint32_t i = 0; i < RINGS; i += strides[fineness])
        kept[count++] = rings[i];
    add_tube(&tree->wood, kept, count, sides[fineness], 0.2, dvec3_load(tree->plan->accent));
}

// The first fork carries on from the tip, and the others leave from the side.
static void grow_limb(oak *tree, limb branch)
{
    tube_ring rings[RINGS];
    trace_limb(tree, &branch, rings);
    if (branch.level < tree->wooden_levels)
        add_wood(tree, &branch, rings);
    double turn = random_between(&tree->random, 0, 2 * M_PI);
    uint32_t forks = branch.level == LEVELS - 1 ? 0 : branch.level == 0 ? 6 : FORKS;
    for (uint32_t i = 0; i < forks; i++) {
        const tube_ring *at = &rings[RINGS - 1 - (branch.level ? 3 * i / 2 + (i > 0) : i / 2)];
        dvec3 onward = dvec3_normalize(dvec3_sub(at->center, at[-1].center));
        dvec3 aside = branch.level ? dvec3_normalize(dvec3_cross(onward, random_direction(&tree->random)))
                                   : heading(turn + i * GOLDEN_ANGLE);
        aside.y *= 0.6;
        double splay = i == 0 ? 0.2 : branch.level ? 1.1 : 0.35 + 0.3 * i;
        double length = branch.level ? 0.62 * branch.length : 0.33;
        tree->limbs[tree->limb_count++] = (limb){at->center, dvec3_normalize(advance(onward, aside, splay)),
                                                 length * random_between(&tree->random, 0.75, 1.2),
                                                 at->radius * (i == 0 ? 1 : 0.66), branch.level + 1};
    }
}

static void add_foliage(oak *tree, uint32_t count)
{
    const double slenderness = 1.7, half_length = sqrt(LEAF_AREA / count * slenderness / 2);
    for (uint32_t i = 0; i < count; i++) {
        const limb *twig = &tree->limbs[tree->limb_count - TWIGS + (uint64_t)i * TWIGS / count];
        dvec3 outward = random_direction(&tree->random);
        dvec3 center = advance(twig->base, twig->direction, twig->length * random_between(&tree->random, 0.1, 1.1));
        center = advance(center, multiply(outward, (dvec3){1, 0.55, 1}), 0.055 * sqrt(random_unit(&tree->random)));
        dvec3 in_crown = dvec3_sub(center, CROWN_CENTER);
        dvec3 normal =
            advance(advance(advance(outward, UPWARD, 0.5), in_crown, 2), random_direction(&tree->random), 0.6);
        double tint = noise_3d(tree->plan->seed, dvec3_scale(center, 6)) + random_between(&tree->random, -0.5, 0.5);
        dvec3 color = multiply(dvec3_load(tree->plan->color), (dvec3){1 + 0.12 * tint, 1 + 0.3 * tint, 1});
        add_leaf(&tree->leaves, center, dvec3_scale(random_direction(&tree->random), half_length), normal, slenderness,
                 dvec3_scale(color, 0.55 + 0.45 * smoothstep(0.1, 0.4, dvec3_length(in_crown))));
    }
}

bool assemble_oak(const recipe *plan, uint32_t threads, model *target, myr_error *error)
{
    (void)threads;
    static const uint32_t affords_level[LEVELS] = {0, 0, 3000, 12000, 50000};
    oak tree = {plan, {error}, {error}, random_stream(plan->seed, 0), .limb_count = 1};
    while (tree.wooden_levels < LEVELS && plan->triangles >= affords_level[tree.wooden_levels])
        tree.wooden_levels++;
    tree.limbs[0] = (limb){{0, -0.03, 0}, UPWARD, 0.33, 0.036};
    for (uint32_t i = 0; i < tree.limb_count; i++)
        grow_limb(&tree, tree.limbs[i]);
    add_foliage(&tree, (plan->triangles - MIN((uint32_t)tree.wood.indices.count / 3, plan->triangles / 2)) / 2);
    material bark = plain_material(0.9F, false), leaves = plain_material(0.65F, true);
    bool has_wood = add_part(target, &tree.wood, plan->size, "bark", &bark);
    return add_part(target, &tree.leaves, plan->size, "leaves", &leaves) && has_wood;
}
