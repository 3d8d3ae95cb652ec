// Colonnades, steps, paving and rubble. Each is centred on the Y axis, with its length along X.
#include "scene/generate/masonry.h"
#include "scene/generate/noise.h"

// Lays a stone on top of `foot`, and raises that.
static void stack(masonry *work, stone_kind kind, dvec3 *foot, double width, double height)
{
    stone_pose pose = {advance(*foot, UPWARD, height / 2), {width, 1.02 * height, width}};
    lay_stone(work, kind, pose);
    pose.yaw = random_between(&work->random, 0, M_PI);
    if (kind == STONE_DRUM)
        grow_ivy(work, pose);
    foot->y += height;
}

// Returns whether it stands to its full height.
static bool raise_column(masonry *work, double x, double standing)
{
    double width = work->ruin->width, height = work->plan->size, shaft = MAX(height - 1.65 * width, 0.1 * height);
    uint32_t drums = (uint32_t)CLAMP(round(shaft / width), 1.0, (double)MAX_COURSES);
    dvec3 foot = {x, 0, 0};
    stack(work, STONE_BLOCK, &foot, 1.5 * width, 0.4 * width);
    stack(work, STONE_BASE, &foot, 1.38 * width, 0.4 * width);
    for (uint32_t i = 0; i < drums; i++) {
        bool is_last = standing < 0.95 * height && (foot.y + 1.5 * shaft / drums > standing || i + 1 == drums);
        stack(work, is_last ? STONE_STUMP : STONE_DRUM, &foot, width * (1 - 0.14 * i / drums), shaft / drums);
        if (is_last)
            return false;
    }
    stack(work, STONE_CAPITAL, &foot, 1.3 * width, 0.6 * width);
    stack(work, STONE_SLAB, &foot, 1.4 * width, 0.25 * width);
    return true;
}

// A beam, a frieze and a cornice, each shorter than the last where the next span has fallen.
static void lay_entablature(masonry *work, double from, double end)
{
    static const double heights[] = {0.7, 0.55, 0.3}, depths[] = {1, 0.9, 1.55};
    double width = work->ruin->width, y = work->plan->size;
    for (size_t layer = 0; layer < COUNT_OF(heights); layer++) {
        double span = work->ruin->length / work->ruin->bays, height = heights[layer] * width;
        for (double x = from; end - x > 0.01 * width && !work->failed;) {
            double to = layer ? next_joint(work, x, end, 1.2 * width) : end - x < 1.5 * span ? end : x + span;
            stone_pose pose = {{(x + to) / 2, y + height / 2, 0},
                               {1.01 * (to - x), 1.03 * height, depths[layer] * width}};
            lay_stone(work, STONE_BLOCK, pose);
            grow_ivy(work, pose);
            x = to;
        }
        y += height;
        from += span * work->ruin->decay * random_between(&work->random, 0, 0.5);
        end -= span * work->ruin->decay * random_between(&work->random, 0, 0.5);
    }
}

bool assemble_colonnade(const recipe *plan, uint32_t threads, model *target, myr_error *error)
{
    masonry work = start_masonry(plan, target, error);
    uint32_t bays = plan->ruin.bays, whole = 0; // columns in a row so far
    double span = bays ? plan->ruin.length / bays : 0, margin = 0.2 * plan->ruin.width;
    for (uint32_t i = 0; i <= bays + 1 && !work.failed; i++) {
        double x = (i - bays / 2.0) * span;
        if (i <= bays && raise_column(&work, x, standing_height(&work, (double)i / MAX(bays, 1U)))) {
            whole++;
            continue;
        }
        if (whole > 1)
            lay_entablature(&work, x - whole * span - margin, x - span + margin);
        whole = 0;
    }
    return finish_masonry(&work, threads);
}

// A row of slabs across Z, whose tops are at `pose.center`. Those near its ends go missing first.
static void lay_row(masonry *work, stone_pose pose, double slab_length, double losses)
{
    double half = work->ruin->width / 2;
    pose.center.y -= pose.size.y / 2;
    for (double from = -half; from < half && !work->failed;) {
        double to = next_joint(work, from, half, slab_length);
        pose.center.z = (from + to) / 2;
        pose.size.z = to - from;
        if (random_unit(&work->random) >= losses * (0.15 + pow(fabs(pose.center.z) / half, 3)))
            lay_stone(work, STONE_SLAB, pose);
        from = to;
    }
}

bool assemble_steps(const recipe *plan, uint32_t threads, model *target, myr_error *error)
{
    masonry work = start_masonry(plan, target, error);
    double count = MAX(round(plan->size / plan->ruin.course), 1.0);
    double rise = plan->size / count, tread = plan->ruin.length / count;
    for (uint32_t i = 0; i < count && !work.failed; i++) {
        stone_pose pose = {{(i + 0.65) * tread - plan->ruin.length / 2, (i + 1) * rise, 0},
                           {1.3 * tread, 1.5 * rise, 0}};
        lay_row(&work, pose, 8 * plan->ruin.course, 0);
    }
    return finish_masonry(&work, threads);
}

bool assemble_paving(const recipe *plan, uint32_t threads, model *target, myr_error *error)
{
    masonry work = start_masonry(plan, target, error);
    double course = plan->ruin.course, half = plan->ruin.length / 2;
    for (double from = -half; from < half && !work.failed;) {
        double to = next_joint(&work, from, half, 1.4 * course);
        stone_pose pose = {{(from + to) / 2, plan->size, 0}, {to - from - 0.04 * course, 0.6 * course, 0}};
        lay_row(&work, pose, 1.7 * course, plan->ruin.decay);
        from = to;
    }
    return finish_masonry(&work, threads);
}

// From the top of the heap outwards, ever farther apart.
bool assemble_rubble(const recipe *plan, uint32_t threads, model *target, myr_error *error)
{
    masonry work = start_masonry(plan, target, error);
    const ruin_recipe *ruin = &plan->ruin;
    double count = ceil(0.4 * ruin->length * ruin->width / (ruin->course * ruin->course));
    for (uint32_t i = 0; i < count && !work.failed; i++) {
        double reach = pow(i / count, 0.8), size = ruin->course * random_between(&work.random, 0.45, 1.1);
        stone_kind kind = random_next(&work.random) % 12 ? STONE_BLOCK : STONE_STUMP;
        stone_pose pose = {
            multiply(heading(i * GOLDEN_ANGLE), (dvec3){reach * ruin->length / 2, 0, reach * ruin->width / 2}),
            dvec3_scale(stone_size(kind), size)};
        pose.center.y =
            0.2 * size + MAX(plan->size - ruin->course, 0.0) * smoothstep(0.6, 0, reach) * random_unit(&work.random);
        pose.roll = random_between(&work.random, -0.6, 0.6) + (kind == STONE_STUMP ? M_PI / 2 : 0);
        pose.yaw = random_between(&work.random, 0, 2 * M_PI);
        lay_stone(&work, kind, pose);
    }
    return finish_masonry(&work, threads);
}
