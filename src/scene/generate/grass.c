// A round patch of tufts, some of whose blades are stalks with flowers. It is laid out for a height of 1.
#include "scene/generate/builder.h"
#include "scene/generate/noise.h"

enum { SEGMENTS = 3, BLADES_PER_TUFT = 14, PETALS = 4 };

typedef struct blade {
    dvec3 root, lean; // `lean` is level, and of unit length
    double length, curl, half_width;
    dvec3 color;
} blade;

// Returns its tip.
static dvec3 add_blade(builder *work, const blade *leaf)
{
    dvec3 across = dvec3_cross(leaf->lean, UPWARD), point = leaf->root;
    for (int i = 0; i <= SEGMENTS; i++) {
        double along = (double)i / SEGMENTS, angle = leaf->curl * (0.2 + along * (0.5 + 0.9 * along));
        dvec3 normal = advance(dvec3_scale(leaf->lean, -cos(angle)), UPWARD, sin(angle) + 0.35);
        // Dark at the root, where little sky is seen, and dry at the tip.
        dvec3 color = multiply(leaf->color, mix((dvec3){0.35, 0.45, 0.4}, (dvec3){1.35, 1.2, 1.3}, along));
        double half_width = leaf->half_width * (1 - along * along * along);
        uint32_t left = add_vertex(work, advance(point, across, -half_width), normal, color);
        if (i == SEGMENTS) {
            add_triangle(work, left - 2, left - 1, left);
            break;
        }
        add_vertex(work, advance(point, across, half_width), normal, color);
        if (i > 0)
            add_quad(work, left - 2, left - 1, left + 1, left);
        point =
            advance(point, advance(dvec3_scale(UPWARD, cos(angle)), leaf->lean, sin(angle)), leaf->length / SEGMENTS);
    }
    return point;
}

static void add_flower(builder *work, blade stalk, dvec3 color, uint32_t *state)
{
    stalk.curl *= 0.3;
    stalk.half_width *= 0.45;
    stalk.length = random_between(state, 0.75, 1);
    dvec3 tip = add_blade(work, &stalk), facing = dvec3_normalize(advance(UPWARD, random_direction(state), 0.9));
    dvec3 u = dvec3_normalize(dvec3_cross(facing, random_direction(state))), v = dvec3_cross(facing, u);
    for (int i = 0; i < PETALS; i++) {
        dvec3 turn = heading(2 * M_PI * i / PETALS), half = advance(dvec3_scale(u, 0.018 * turn.x), v, 0.018 * turn.z);
        add_leaf(work, advance(tip, half, 0.8), half, advance(facing, half, -20), 1.2, color);
    }
}

bool assemble_grass(const recipe *plan, uint32_t threads, model *target, myr_error *error)
{
    (void)threads;
    builder work = {error};
    uint32_t state = random_stream(plan->seed, 0);
    dvec3 tuft = {0};
    double vigour = 1;
    for (uint32_t i = 0; !work.failed && work.indices.count / 3 < plan->triangles; i++) {
        if (i % BLADES_PER_TUFT == 0) {
            double reach = sqrt((double)work.indices.count / 3 / plan->triangles);
            tuft = dvec3_scale(heading(i * GOLDEN_ANGLE / BLADES_PER_TUFT), reach * plan->spread / 2);
            vigour = random_between(&state, 0.55, 1) * (1 - 0.3 * reach * reach);
        }
        blade leaf = {.lean = heading(random_between(&state, 0, 2 * M_PI))};
        leaf.root = advance(advance(tuft, UPWARD, -0.05), leaf.lean, random_between(&state, -0.05, 0.14));
        leaf.length = vigour * random_between(&state, 0.6, 1.15);
        leaf.curl = random_between(&state, 0.15, 1.3);
        leaf.half_width = random_between(&state, 0.007, 0.013);
        double dryness = pow(random_unit(&state), 3);
        leaf.color = multiply(dvec3_load(plan->color), mix((dvec3){0.8, 0.9, 0.8}, (dvec3){1.7, 1.3, 1.8}, dryness));
        if (random_unit(&state) < plan->flowers)
            add_flower(&work, leaf, dvec3_load(plan->accent), &state);
        else
            add_blade(&work, &leaf);
    }
    material surface = plain_material(0.8F, true);
    return add_part(target, &work, plan->size, "leaves", &surface);
}
