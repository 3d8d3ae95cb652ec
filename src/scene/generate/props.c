// A plane, and two things that move by vertex animation: a banner on its pole and a torch. They are laid out for a size
// of 1.
#include "import/frames.h"
#include "scene/generate/builder.h"
#include "scene/generate/noise.h"

enum { FRAMES = 48, TONGUES = 14, SPARKS = 14, BASKET_BARS = 10 };

#define WHITE ((dvec3){1, 1, 1})

bool assemble_plane(const recipe *plan, uint32_t threads, model *target, myr_error *error)
{
    (void)threads;
    builder work = {error};
    uint32_t side = (uint32_t)lround(sqrt(plan->triangles / 2.0));
    for (uint32_t row = 0; row <= side; row++) {
        for (uint32_t column = 0; column <= side; column++) {
            double u = (double)column / side, v = 1 - (double)row / side;
            add_vertex(&work, (dvec3){u - 0.5, 0, v - 0.5}, UPWARD, WHITE);
            add_uv(&work, u, v);
        }
    }
    add_sheet(&work, side + 1, side + 1);
    material surface = plain_material(0.8F, false);
    surface.flags |= MATERIAL_DOUBLE_SIDED;
    surface.base_color = (vec4){(float)plan->color[0], (float)plan->color[1], (float)plan->color[2], 1};
    return add_part(target, &work, plan->size, "plane", &surface);
}

// Builds the same vertices and triangles at every `moment` of its loop, from 0 to 1.
typedef void poser(builder *work, const recipe *plan, double moment);

// It must be the model's first part.
static bool add_moving_part(model *target, const recipe *plan, poser *pose, float seconds, const char *name,
                            const material *surface, myr_error *error)
{
    if (!check_animated_vertices(0.55 * FRAMES * plan->triangles, error)) // a large sheet has two to a vertex
        return false;
    builder work = {error};
    pose(&work, plan, 0);
    ARRAY(vec3) positions = {0};
    bool ok = add_part(target, &work, plan->size, name, surface);
    for (int frame = 0; ok && frame < FRAMES; frame++) {
        model posed = {0};
        pose(&work, plan, (double)frame / FRAMES);
        ok = add_built_mesh(&posed, &work, plan->size, 0) &&
             ARRAY_APPEND(positions, posed.meshes.items->positions, posed.meshes.items->vertex_count, error);
        model_free(&posed);
    }
    myr_vertex_animation_desc frames = {FRAMES, FRAMES / seconds, (const float *)positions.items};
    ok = ok && model_add_frames(target, 0, &frames, NULL, error);
    free(positions.items);
    return ok;
}

static double wave(double turns)
{
    return sin(2 * M_PI * turns);
}

#define CROSSBAR ((dvec3){0, 0.92, 0.014})
#define CLOTH_WIDTH 0.22

// Waves run down from the crossbar, and grow towards a forked, frayed hem.
static void pose_cloth(builder *work, const recipe *plan, double moment)
{
    uint32_t columns = (uint32_t)lround(sqrt(plan->triangles / 5.0)) + 1, rows = plan->triangles / 2 / (columns - 1);
    moment += 0.37 * (plan->seed % 100);
    for (uint32_t row = 0; row < rows; row++) {
        for (uint32_t column = 0; column < columns; column++) {
            double u = column / (columns - 1.0), fray = noise_2d(plan->seed, 17 * u, 0).y;
            double v = (1 - row / (rows - 1.0)) * (0.84 + 0.26 * fabs(u - 0.5) + 0.03 * fray);
            double billow = wave(1.3 * v + 0.45 * u - moment), ripple = wave(3.1 * v - 1.2 * u - 3 * moment);
            double folds = wave(2.6 * u + 0.5 * v + 0.15 * wave(moment + v));
            dvec3 point = {(u - 0.5) * CLOTH_WIDTH * (1 - 0.1 * v) + v * v * (0.07 + 0.03 * wave(0.8 * v - moment)),
                           -0.56 * v + 0.03 * u * v * v,
                           v * (0.065 + 0.028 * billow + 0.011 * v * ripple) + 0.009 * sqrt(v) * folds};
            add_vertex(work, dvec3_add(CROSSBAR, point), (dvec3){0, 0, 1}, WHITE);
            add_uv(work, u, v);
        }
    }
    add_sheet(work, columns, rows);
}

bool assemble_banner(const recipe *plan, uint32_t threads, model *target, myr_error *error)
{
    (void)threads;
    material cloth = plain_material(0.85F, true), wood = plain_material(0.7F, false);
    cloth.base_color = (vec4){(float)plan->color[0], (float)plan->color[1], (float)plan->color[2], 1};
    if (!add_moving_part(target, plan, pose_cloth, 3, "cloth", &cloth, error))
        return false;
    const tube_ring pole[] = {
        {{0, -0.05, 0}, 0.009}, {{0, 0.94, 0}, 0.006}, {{0, 0.95, 0}, 0.004}, {{0, 0.962, 0}, 0.011}, {UPWARD, 0.0005}};
    const tube_ring bar[] = {{advance(CROSSBAR, heading(0), -0.6 * CLOTH_WIDTH), 0.005},
                             {advance(CROSSBAR, heading(0), 0.6 * CLOTH_WIDTH), 0.005}};
    builder work = {error};
    add_tube(&work, pole, COUNT_OF(pole), 8, 0, (dvec3){0.06, 0.04, 0.025});
    add_tube(&work, bar, COUNT_OF(bar), 8, 0, (dvec3){0.06, 0.04, 0.025});
    return add_part(target, &work, plan->size, "pole", &wood);
}

#define HEARTH ((dvec3){0, 0.66, 0})

// A tongue is hottest at its root. Bulges and bends travel up it, while its height flickers.
static void add_tongue(builder *work, const recipe *plan, uint32_t index, uint32_t rows, double moment)
{
    enum { COLUMNS = 7 };
    uint32_t state = random_stream(plan->seed, index);
    double own = random_unit(&state), reach = sqrt((index + 0.3) / TONGUES);
    double height = (0.33 - 0.17 * reach) * (1 + 0.22 * wave(own + 2 * moment) + 0.14 * wave(3 * own + 5 * moment));
    dvec3 root = dvec3_scale(heading(index * GOLDEN_ANGLE), 0.07 * reach), red = dvec3_load(plan->accent);
    for (uint32_t row = 0; row < rows; row++) {
        double t = row / (rows - 1.0), phase = own + 1.3 * t - 4 * moment;
        dvec3 center = advance(HEARTH, root, 1 + t * (0.6 - 1.3 * t));
        center = dvec3_add(center, (dvec3){t * (0.04 * t + 0.016 * wave(phase)), t * height,
                                           t * 0.016 * wave(phase + 5 * own - moment)});
        double radius = 0.036 * sqrt(t + 0.1) * pow(1.002 - t, 1.3) * (1.5 + 0.4 * wave(1.7 * t + own - 5 * moment));
        double heat = smoothstep(0.95, 0, t) * (1.1 - 0.6 * reach);
        dvec3 color = dvec3_scale(mix(red, mix(red, (dvec3){1, 1, 0.3}, 0.35), heat * heat), 0.04 + 0.9 * heat * heat);
        for (uint32_t column = 0; column < COLUMNS; column++) {
            dvec3 outward = heading(-2 * M_PI * column / (COLUMNS - 1));
            add_vertex(work, advance(center, outward, radius), outward, color);
        }
    }
    add_sheet(work, COLUMNS, rows);
}

static void pose_flames(builder *work, const recipe *plan, double moment)
{
    for (uint32_t i = 0; i < TONGUES; i++)
        add_tongue(work, plan, i, MAX(plan->triangles / TONGUES / 16, 3U), moment);
    // A spark has no size when it starts again.
    for (uint32_t i = 0; i < SPARKS; i++) {
        uint32_t state = random_stream(plan->seed, TONGUES + i);
        double age = fmod(moment + (i + 0.5) / SPARKS, 1), size = 0.007 * MAX(wave(age / 2) - 0.14, 1e-3);
        dvec3 drift = advance((dvec3){0.16 * age, 0.6, 0}, random_direction(&state), 0.16);
        dvec3 center = advance(advance(HEARTH, UPWARD, 0.1), drift, age);
        add_leaf(work, advance(center, heading(9 * age + i), 0.02), dvec3_scale(UPWARD, size), heading(i), 2.5,
                 dvec3_load(plan->accent));
    }
}

bool assemble_torch(const recipe *plan, uint32_t threads, model *target, myr_error *error)
{
    (void)threads;
    material flame = plain_material(1, false), iron = plain_material(0.55F, false);
    flame.flags |= MATERIAL_UNLIT | MATERIAL_DOUBLE_SIDED;
    iron.flags |= MATERIAL_DOUBLE_SIDED;
    flame.base_color = (vec4){6, 6, 6, 1};
    if (!add_moving_part(target, plan, pose_flames, 1.6F, "flame", &flame, error))
        return false;
    static const double outline[][2] = {{-0.05, 0.09}, {0.01, 0.085}, {0.04, 0.03},  {0.1, 0.014},
                                        {0.3, 0.012},  {0.32, 0.024}, {0.34, 0.012}, {0.56, 0.012},
                                        {0.6, 0.025},  {0.63, 0.07},  {0.67, 0.095}};
    tube_ring rings[COUNT_OF(outline)];
    for (size_t i = 0; i < COUNT_OF(outline); i++)
        rings[i] = (tube_ring){{0, outline[i][0], 0}, outline[i][1]};
    builder work = {error};
    add_tube(&work, rings, COUNT_OF(rings), 12, 0.05, dvec3_load(plan->color));
    for (int bar = 0; bar < BASKET_BARS; bar++) {
        for (int i = 0; i < 5; i++) {
            dvec3 out = dvec3_scale(heading(2 * M_PI * bar / BASKET_BARS), 0.085 + 0.011 * i + 0.008 * wave(i / 4.0));
            rings[i] = (tube_ring){advance(out, UPWARD, 0.65 + 0.03 * i), i < 4 ? 0.006 : 0.001};
        }
        add_tube(&work, rings, 5, 4, 0, dvec3_load(plan->color));
    }
    return add_part(target, &work, plan->size, "iron", &iron);
}
