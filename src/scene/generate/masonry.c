#include "scene/generate/masonry.h"

#include "scene/generate/builder.h"
#include "scene/generate/noise.h"

// Until the ruin is finished, a placement's mesh is a slot: a kind of stone and its variant, or the ivy.
enum { VARIANTS = 8, IVY_SLOT = STONE_KIND_COUNT * VARIANTS, IVY_LEAVES = 150 };
enum { STONE_MATERIAL, IVY_MATERIAL };

static const struct {
    uint32_t variants, detail; // the second is its share of the triangles
} kinds[STONE_KIND_COUNT] = {[STONE_BLOCK] = {VARIANTS, 1}, [STONE_SLAB] = {VARIANTS, 1}, [STONE_WEDGE] = {4, 1},
                             [STONE_DRUM] = {3, 4},         [STONE_STUMP] = {1, 4},       [STONE_BASE] = {1, 2},
                             [STONE_CAPITAL] = {1, 4}};

masonry start_masonry(const recipe *plan, model *target, myr_error *error)
{
    const ruin_recipe *ruin = &plan->ruin;
    masonry work = {plan, ruin, target, error, .random = random_stream(plan->seed, 0)};
    if (MAX(plan->size, MAX(ruin->length, ruin->width)) > MAX_COURSES * ruin->course)
        work.failed = !FAIL(error, MYR_ERROR_LIMIT, "no side may be over %d times the \"course\"", MAX_COURSES);
    return work;
}

static void place_slot(masonry *work, uint32_t slot, stone_pose pose, dvec3 scale, double pitch)
{
    myr_transform transform = transform_compose((dvec3){0}, (double[4]){sin(pitch / 2), 0, 0, cos(pitch / 2)}, scale);
    myr_transform roll =
        transform_compose((dvec3){0}, (double[4]){0, 0, sin(pose.roll / 2), cos(pose.roll / 2)}, (dvec3){1, 1, 1});
    myr_transform yaw =
        transform_compose(pose.center, (double[4]){0, sin(pose.yaw / 2), 0, cos(pose.yaw / 2)}, (dvec3){1, 1, 1});
    transform = transform_multiply(&roll, &transform);
    placement added = {transform_multiply(&yaw, &transform), slot};
    if (!work->failed && work->target->placements.count == MAX_STONES)
        work->failed = !FAIL(work->error, MYR_ERROR_LIMIT, "it has over %d stones: raise its \"course\"", MAX_STONES);
    work->failed = work->failed || !ARRAY_PUSH(work->target->placements, added, work->error);
}

void lay_stone(masonry *work, stone_kind kind, stone_pose pose)
{
    dvec3 own = stone_size(kind), scale = {pose.size.x / own.x, pose.size.y / own.y, pose.size.z / own.z};
    // Half turns make more variants.
    uint32_t choice = random_next(&work->random);
    if (choice & 1)
        scale = multiply(scale, (dvec3){-1, 1, -1});
    if (choice & 2 && kind != STONE_WEDGE && kind <= STONE_DRUM)
        scale = multiply(scale, (dvec3){1, -1, -1});
    double looseness = work->ruin->decay * work->ruin->course;
    dvec3 askew = dvec3_scale(random_direction(&work->random), 0.07 * looseness / MAX(pose.size.x, pose.size.z));
    dvec3 shift = multiply(random_direction(&work->random), (dvec3){0.1, kind == STONE_SLAB ? 0.07 : 0.01, 0.1});
    pose.center = advance(pose.center, shift, looseness);
    pose.roll += askew.z;
    pose.yaw += askew.y;
    place_slot(work, kind * VARIANTS + (choice >> 2) % kinds[kind].variants, pose, scale, askew.x);
}

// It climbs from the ground in tall patches.
void grow_ivy(masonry *work, stone_pose pose)
{
    double course = work->ruin->course, scale = 1 / (2 * course + 0.1 * work->plan->size);
    uint32_t state = random_stream(work->random, 1); // so that ivy moves no stone
    for (int face = 0; face < 2 && work->ruin->ivy > 0; face++) {
        stone_pose clump = {.yaw = pose.yaw + face * M_PI, .roll = random_between(&state, -0.7, 0.7)};
        clump.center = advance(pose.center, heading(M_PI / 2 - clump.yaw), pose.size.z / 2);
        double patch =
            fractal_noise(work->plan->seed, multiply(clump.center, (dvec3){scale, 0.35 * scale, scale}), 2, 0.5);
        double vigour = patch - 0.6 * clump.center.y / work->plan->size + 2.4 * work->ruin->ivy - 0.9;
        double size = course * (0.9 + MIN(2 * vigour, 0.6));
        if (vigour > 0)
            place_slot(work, IVY_SLOT, clump, (dvec3){size, size, size}, 0);
    }
}

double standing_height(const masonry *work, double along)
{
    const ruin_recipe *ruin = work->ruin;
    along = CLAMP(along, 0.0, 1.0);
    dvec3 place = {along * ruin->length / work->plan->size, 0.5, 0.5};
    if (ruin->profile_count == 0)
        return work->plan->size *
               (1 - ruin->decay * smoothstep(-0.5, 1, fractal_noise(work->plan->seed, dvec3_scale(place, 2), 3, 0.5)));
    double at = along * (ruin->profile_count - 1);
    uint32_t before = (uint32_t)at, after = MIN(before + 1, ruin->profile_count - 1);
    return work->plan->size * (ruin->profile[before] + (ruin->profile[after] - ruin->profile[before]) * (at - before));
}

double next_joint(masonry *work, double from, double to, double length)
{
    double joint = from + length * random_between(&work->random, 0.65, 1.35);
    return to - joint < 0.45 * length ? to : joint;
}

static bool add_ivy_mesh(masonry *work)
{
    builder leaves = {work->error};
    for (int i = 0; i < IVY_LEAVES; i++) {
        dvec3 offset = dvec3_scale(random_direction(&work->random), sqrt(random_unit(&work->random)));
        dvec3 normal = advance((dvec3){0.5 * offset.x, 0.5, 1}, random_direction(&work->random), 0.75);
        dvec3 half = dvec3_scale(advance((dvec3){0, -1, 0}, random_direction(&work->random), 0.6), 0.11);
        double tint = random_between(&work->random, -1, 1);
        dvec3 color = multiply(dvec3_load(work->plan->accent), (dvec3){1 + 0.4 * tint, 1 + 0.5 * tint, 1});
        add_leaf(&leaves, (dvec3){offset.x, 1.2 * offset.y, 0.05 + 0.3 * fabs(offset.z)}, half, normal, 1.15, color);
    }
    return add_built_mesh(work->target, &leaves, 1, IVY_MATERIAL);
}

typedef struct quarry {
    const masonry *work;
    uint32_t slots[IVY_SLOT], count; // of each mesh
    uint32_t detail;                 // of them all
} quarry;

static bool cut_stone(void *context, size_t index, uint32_t worker, myr_error *error)
{
    (void)worker;
    const quarry *order = context;
    const recipe *plan = order->work->plan;
    uint32_t slot = order->slots[index], state = random_stream(plan->seed, slot + 1);
    stone_kind kind = slot / VARIANTS;
    double contrast = kind < STONE_DRUM ? 1 : 0.3, warmth = contrast * random_between(&state, -0.05, 0.05);
    double shade = 1 + contrast * (0.18 - 0.4 * (slot % VARIANTS) / kinds[kind].variants);
    stone_recipe piece = {kind,
                          random_next(&state),
                          plan->triangles / order->detail * kinds[kind].detail,
                          0.3 + 0.7 * plan->ruin.decay,
                          order->work->taper,
                          multiply(dvec3_load(plan->color), dvec3_scale((dvec3){1 + warmth, 1, 1 - warmth}, shade))};
    return generate_stone(&piece, &order->work->target->meshes.items[index], error);
}

bool finish_masonry(masonry *work, uint32_t threads)
{
    model *target = work->target;
    if (work->failed)
        return false;
    if (target->placements.count == 0)
        return FAIL(work->error, MYR_ERROR_FORMAT, "no stone of it is left standing");
    uint32_t meshes[IVY_SLOT + 1] = {0}; // first the uses of each slot
    for (size_t i = 0; i < target->placements.count; i++)
        meshes[target->placements.items[i].mesh]++;
    quarry order = {work};
    for (uint32_t slot = 0; slot < IVY_SLOT; slot++) {
        if (meshes[slot] == 0)
            continue;
        if (!ARRAY_PUSH(target->meshes, (mesh){.material = STONE_MATERIAL}, work->error))
            return false;
        meshes[slot] = order.count;
        order.slots[order.count++] = slot;
        order.detail += kinds[slot / VARIANTS].detail;
    }
    bool has_ivy = meshes[IVY_SLOT] > 0;
    meshes[IVY_SLOT] = order.count;
    for (size_t i = 0; i < target->placements.count; i++)
        target->placements.items[i].mesh = meshes[target->placements.items[i].mesh];
    material stone = plain_material(0.9F, false), leaves = plain_material(0.55F, true);
    return model_add_material(target, &stone, "stone", work->error) &&
           model_add_material(target, &leaves, "leaves", work->error) &&
           parallel_for(threads, order.count, cut_stone, &order, work->error) && (!has_ivy || add_ivy_mesh(work));
}
