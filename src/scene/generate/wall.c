// A wall along X with storeys of arches. A tower is such a wall, rolled up about Y.
#include "scene/generate/masonry.h"
#include "scene/generate/noise.h"

#define RING_COURSES 1.5 // the depth of an arch's ring of wedges

typedef struct wall {
    masonry work;
    bool is_round;
    double length, bay;
    double course; // so that whole courses fill a storey
    uint32_t storey_courses;
    double half_span, radius; // of an arch, each side of which is an arc
    double sill, spring;      // above its storey's floor: where the opening starts, and where its arcs do
} wall;

// From the wall's own coordinates, in which x runs from 0 to its length.
static stone_pose in_model(const wall *built, stone_pose pose)
{
    if (!built->is_round) {
        pose.center.x -= built->length / 2;
        return pose;
    }
    double radius = built->length / (2 * M_PI), middle = radius - built->work.ruin->width / 2 + pose.center.z;
    pose.yaw = pose.center.x / radius;
    pose.size.x *= (middle + pose.size.z / 2) / radius;
    pose.center = advance(dvec3_scale(UPWARD, pose.center.y), heading(M_PI / 2 - pose.yaw), middle);
    return pose;
}

// Ragged by a course or two wherever it is broken.
static double top_at(const wall *built, double x)
{
    const masonry *work = &built->work;
    double standing = standing_height(work, x / built->length);
    double ragged = 2.5 * work->ruin->decay * built->course * noise_2d(work->plan->seed, x / (3 * built->course), 0).y;
    return standing + ragged * smoothstep(0, built->course, work->plan->size - standing);
}

// As many stones deep as its thickness needs. They overlap a little, so that no joint lets light through.
static void lay_through(wall *built, stone_kind kind, stone_pose pose)
{
    double back = pose.center.z - pose.size.z / 2, front = back + pose.size.z;
    for (double from = back; from < front && !built->work.failed;) {
        double to = next_joint(&built->work, from, front, 2 * built->course);
        stone_pose part = pose;
        part.center.z = (from + to) / 2;
        part.size.z = to - from;
        part.size = advance(part.size, (dvec3){1, 1, 0.5}, 0.035 * built->course);
        lay_stone(&built->work, kind, in_model(built, part));
        from = to;
    }
    grow_ivy(&built->work, in_model(built, pose));
}

// Half of what an arch takes out of a course, up to the middle of its ring.
static double half_gap(const wall *built, double above_floor)
{
    if (built->work.ruin->bays == 0 || above_floor < built->sill)
        return 0;
    if (above_floor < built->spring)
        return built->half_span;
    double reach = built->radius + RING_COURSES * built->course / 2, rise = above_floor - built->spring;
    return MAX(sqrt(MAX(reach * reach - rise * rise, 0.0)) - (built->radius - built->half_span), 0.0);
}

// A cornice ends each storey, and battlements stand out on corbels.
static double overhang(const wall *built, uint32_t course)
{
    const ruin_recipe *ruin = built->work.ruin;
    uint32_t from_top = ruin->storeys * built->storey_courses - 1 - course;
    if (ruin->battlements && from_top < 7)
        return 0.3 * built->course * MIN(7 - from_top, 3U);
    return ruin->bays > 0 && (course == 0 || (course + 1) % built->storey_courses == 0) ? 0.25 * built->course : 0;
}

static void lay_run(wall *built, uint32_t course, double from, double end)
{
    const ruin_recipe *ruin = built->work.ruin;
    double y = (course + 0.5) * built->course, out = overhang(built, course);
    bool has_gaps = ruin->battlements && course + 2 >= ruin->storeys * built->storey_courses;
    for (uint32_t i = 0; end - from > 0.01 * built->course && !built->work.failed; i++) {
        double to =
            has_gaps ? MIN(from + 2.2 * built->course, end) : next_joint(&built->work, from, end, 2 * built->course);
        dvec3 center = {(from + to) / 2, y, 0}, size = {to - from, built->course, ruin->width + 2 * out};
        if (y < top_at(built, center.x) && !(has_gaps && i % 2))
            lay_through(built, STONE_BLOCK, (stone_pose){center, size});
        from = to;
    }
}

// Buttresses step back as they rise.
static void lay_buttresses(wall *built, uint32_t course)
{
    const ruin_recipe *ruin = built->work.ruin;
    double y = (course + 0.5) * built->course, out = ruin->buttress * (1 - floor(4.4 * y / built->work.plan->size) / 4);
    for (uint32_t pier = 0; out > 0 && pier < MAX(ruin->bays, 1U) + !built->is_round; pier++) {
        dvec3 center = {pier * built->bay, y, built->is_round ? out / 2 : 0};
        dvec3 size = {2.2 * built->course, built->course, ruin->width + (built->is_round ? 1 : 2) * out};
        if (y + built->course < top_at(built, center.x))
            lay_through(built, STONE_BLOCK, (stone_pose){center, size});
    }
}

static void lay_course(wall *built, uint32_t course)
{
    double gap = half_gap(built, (course % built->storey_courses + 0.5) * built->course), from = 0;
    for (uint32_t bay = 0; gap > 0 && bay < built->work.ruin->bays; bay++) {
        lay_run(built, course, from, (bay + 0.5) * built->bay - gap);
        from = (bay + 0.5) * built->bay + gap;
    }
    lay_run(built, course, from, built->length);
    lay_buttresses(built, course);
}

// An arch stands whole while both its piers do, even when the wall above it has gone.
static void lay_arch(wall *built, double middle, double spring)
{
    double depth = RING_COURSES * built->course, reach = built->radius + depth / 2;
    double inset = built->radius - built->half_span, sweep = acos(inset / reach);
    uint32_t count = (uint32_t)ceil(sweep * reach / built->course);
    bool is_whole = MIN(top_at(built, middle - built->half_span - depth),
                        top_at(built, middle + built->half_span + depth)) > spring + 0.4 * built->half_span;
    for (int side = -1; side <= 1; side += 2) {
        for (uint32_t i = 0; i < count; i++) {
            double angle = sweep * (i + 0.5) / count;
            stone_pose pose = {{middle + side * (reach * cos(angle) - inset), spring + reach * sin(angle), 0},
                               {sweep * reach / count, depth, built->work.ruin->width + 0.3 * built->course},
                               side * (angle - M_PI / 2)};
            if (!is_whole && pose.center.y > top_at(built, pose.center.x) + built->course)
                break;
            lay_through(built, STONE_WEDGE, pose);
        }
    }
}

static void plan_arches(wall *built)
{
    const ruin_recipe *ruin = built->work.ruin;
    built->half_span = ruin->opening[0] * built->bay / 2;
    built->radius = built->half_span * (1 + ruin->pointed);
    double rise = built->half_span * sqrt(1 + 2 * ruin->pointed);
    built->sill = round(ruin->opening[1] * built->storey_courses) * built->course;
    built->spring = floor(ruin->opening[2] * built->storey_courses - rise / built->course) * built->course;
    built->work.taper = RING_COURSES * built->course / (2 * built->radius + RING_COURSES * built->course);
    if (ruin->bays > 0 && !built->work.failed && (built->spring < built->sill || built->bay < built->course))
        built->work.failed = !FAIL(built->work.error, MYR_ERROR_FORMAT,
                                   "arches %.3g wide and %.3g high do not fit: change \"bays\" or \"opening\"",
                                   2 * built->half_span, rise);
}

bool assemble_wall(const recipe *plan, uint32_t threads, model *target, myr_error *error)
{
    const ruin_recipe *ruin = &plan->ruin;
    wall built = {start_masonry(plan, target, error), plan->shape == SHAPE_TOWER};
    double storey = plan->size / ruin->storeys;
    built.length = ruin->length * (built.is_round ? M_PI : 1);
    built.bay = built.length / MAX(ruin->bays, 1U);
    built.storey_courses = (uint32_t)CLAMP(round(storey / ruin->course), 1.0, (double)MAX_COURSES);
    built.course = storey / built.storey_courses;
    if (!built.work.failed && storey < ruin->course / 2)
        return FAIL(error, MYR_ERROR_FORMAT, "a storey %.3g high is lower than its \"course\"", storey);
    if (built.is_round && 2 * ruin->width >= ruin->length)
        return FAIL(error, MYR_ERROR_FORMAT, "a tower's \"width\" must be under half its \"length\"");
    plan_arches(&built);
    for (uint32_t course = 0; course < ruin->storeys * built.storey_courses && !built.work.failed; course++)
        lay_course(&built, course);
    for (uint32_t level = 0; level < ruin->storeys && !built.work.failed; level++)
        for (uint32_t bay = 0; bay < ruin->bays; bay++)
            lay_arch(&built, (bay + 0.5) * built.bay, level * storey + built.spring);
    return finish_masonry(&built.work, threads);
}
