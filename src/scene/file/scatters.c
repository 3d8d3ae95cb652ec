// "scatters": seeded random placement. Each instance has its own random stream, so threads do not change the result.
#include "base/jobs.h"
#include "scene/file/scene_file.h"
#include "scene/generate/noise.h"

enum { MAX_ATTEMPTS = 5000, SPOTS_PER_JOB = 512, JOBS_PER_BATCH = 256 };

#define SCATTER(member) offsetof(scatter_entry, member)

static const char *const turn_names[] = {[TURN_UPRIGHT] = "upright", [TURN_ANY] = "any", [TURN_NONE] = "none", NULL};

static const field scatter_fields[] = {
    {"model", SCATTER(model_names), FIELD_JSON, .required = true},
    {"count", SCATTER(count), FIELD_INTEGERS, 1, 1, MYR_MAX_INSTANCES, .required = true},
    {"seed", SCATTER(seed), FIELD_INTEGERS, 1, .max = UINT32_MAX},
    {"min", SCATTER(min), FIELD_NUMBERS, 3, ANY_COORDINATE},
    {"max", SCATTER(max), FIELD_NUMBERS, 3, ANY_COORDINATE},
    {"on", SCATTER(terrain_name), .type = FIELD_TEXT},
    {"slope", SCATTER(slope), FIELD_NUMBERS, 2, .max = 90},
    {"lift", SCATTER(lift), FIELD_NUMBERS, 1, ANY_COORDINATE},
    {"patch_size", SCATTER(patch_size), FIELD_NUMBERS, 1, .min = 1e-3, .max = MAX_COORDINATE},
    {"avoid", SCATTER(avoid), .type = FIELD_JSON},
    {"scale", SCATTER(scale), FIELD_SCALE, 2, .min = 1e-9, .max = 1e9},
    {"turn", SCATTER(turn), FIELD_CHOICE, .choices = turn_names},
    PLACED_MOTION_FIELDS(scatter_entry),
    {0},
};

const object_kind scatter_kind = {.own = scatter_fields};

// Narrows the box to the terrain's dry land.
static bool fit_terrain(const scene_file *file, scatter_entry *scatter, myr_error *error)
{
    if (!find_terrain(file, scatter->terrain_name, &scatter->terrain_index, error))
        return false;
    const model_entry *terrain = &file->models.items[scatter->terrain_index];
    const recipe *plan = &terrain->plan;
    for (size_t i = 0; i < 2; i++) {
        scatter->min[2 * i] = MAX(scatter->min[2 * i], (plan->tile[i] - 0.5) * plan->size);
        scatter->max[2 * i] = MIN(scatter->max[2 * i], (plan->tile[i] + terrain->tiles[i] - 0.5) * plan->size);
    }
    scatter->min[1] = MAX(scatter->min[1], plan->water * plan->height);
    return true;
}

bool read_scatter(scene_file *file, json_t *object, myr_error *error)
{
    scatter_entry scatter = {.seed = (uint32_t)file->scatters.count,
                             .min = {-INFINITY, -INFINITY, -INFINITY},
                             .max = {INFINITY, INFINITY, INFINITY},
                             .scale = {1, 1},
                             .slope = {0, 90},
                             .motion = DEFAULT_PLACED_MOTION};
    if (!read_object(object, scatter_kind, &scatter, error) ||
        !find_models(file, scatter.model_names, &scatter.models, error) ||
        !read_clip_choice(scatter.motion.clip, &(myr_playback_desc){0}, error) ||
        !read_sites("avoid", scatter.avoid, area_kind, scatter.avoided, error) ||
        (scatter.terrain_name && !fit_terrain(file, &scatter, error)))
        return false;
    if (!isfinite(scatter.min[0]) || !isfinite(scatter.max[0]))
        return FAIL(error, MYR_ERROR_FORMAT, "give a box as \"min\" and \"max\", or a terrain as \"on\"");
    if (scatter.min[0] > scatter.max[0] || scatter.min[1] > scatter.max[1] || scatter.min[2] > scatter.max[2])
        return FAIL(error, MYR_ERROR_FORMAT, "the box from \"min\" to \"max\" %s",
                    scatter.terrain_name ? "holds none of the terrain's dry land" : "is empty");
    return count_placed(file, scatter.count, error) && ARRAY_PUSH(file->scatters, scatter, error);
}

typedef struct spot {
    myr_transform transform;
    size_t model_index;
    uint32_t random; // what is left of its stream
} spot;

typedef struct batch {
    const scatter_entry *scatter;
    const recipe *terrain; // or NULL
    uint32_t first, count;
    spot *spots;
} batch;

static bool try_position(const batch *work, uint32_t *state, dvec3 *position)
{
    const scatter_entry *scatter = work->scatter;
    position->x = random_between(state, scatter->min[0], scatter->max[0]);
    position->y = work->terrain ? 0 : random_between(state, scatter->min[1], scatter->max[1]);
    position->z = random_between(state, scatter->min[2], scatter->max[2]);
    for (size_t i = 0; i < json_array_size(scatter->avoid); i++) {
        const site *area = &scatter->avoided[i];
        double level;
        if (site_distance(area, position->x, position->z, &level) < area->radius + area->blend * random_unit(state))
            return false;
    }
    if (scatter->patch_size > 0 && fractal_noise(scatter->seed, dvec3_scale(*position, 1 / scatter->patch_size), 2,
                                                 0.5) < random_between(state, -0.2, 0.3))
        return false;
    if (!work->terrain)
        return true;
    position->y = terrain_height(work->terrain, position->x, position->z);
    if (position->y < scatter->min[1] || position->y > scatter->max[1])
        return false;
    if (scatter->slope[0] == 0 && scatter->slope[1] == 90)
        return true;
    double slope = acos(terrain_normal(work->terrain, position->x, position->z).y) / RADIANS_PER_DEGREE;
    return slope >= scatter->slope[0] && slope <= scatter->slope[1];
}

// Shoemake's uniform rotation; with no tilt, it turns about Y alone.
static void random_turn(uint32_t *state, turn_mode mode, double quaternion[4])
{
    double tilt = mode == TURN_ANY ? random_unit(state) : 0;
    double lean = mode == TURN_ANY ? random_between(state, 0, 2 * M_PI) : 0;
    double spin = mode == TURN_NONE ? 0 : random_between(state, 0, 2 * M_PI);
    quaternion[0] = sqrt(tilt) * sin(lean);
    quaternion[1] = sqrt(1 - tilt) * sin(spin);
    quaternion[2] = sqrt(tilt) * cos(lean);
    quaternion[3] = sqrt(1 - tilt) * cos(spin);
}

static bool choose_spots(void *context, size_t job, uint32_t worker, myr_error *error)
{
    (void)worker;
    const batch *work = context;
    const scatter_entry *scatter = work->scatter;
    for (uint32_t i = (uint32_t)job * SPOTS_PER_JOB; i < MIN((job + 1) * SPOTS_PER_JOB, (size_t)work->count); i++) {
        uint32_t state = random_stream(scatter->seed, work->first + i);
        dvec3 position;
        for (int attempt = 1; !try_position(work, &state, &position); attempt++) {
            if (attempt == MAX_ATTEMPTS)
                return FAIL(error, MYR_ERROR_FORMAT,
                            "almost no place meets \"min\", \"max\", \"slope\", \"avoid\" and \"patch_size\"");
            state = random_stream(state, work->first + i); // or streams that meet would pick the same spot
        }
        double quaternion[4],
            scale = scatter->scale[0] * pow(scatter->scale[1] / scatter->scale[0], random_unit(&state));
        random_turn(&state, scatter->turn, quaternion);
        position.y += scatter->lift * scale;
        work->spots[i].transform = transform_compose(position, quaternion, (dvec3){scale, scale, scale});
        work->spots[i].model_index = scatter->models.indices[random_next(&state) % scatter->models.count];
        work->spots[i].random = state;
    }
    return true;
}

bool place_scatter(scene_file *file, const scatter_entry *scatter, myr_error *error)
{
    const uint32_t batch_size = MIN(scatter->count, (uint32_t)SPOTS_PER_JOB * JOBS_PER_BATCH);
    batch work = {scatter, .terrain = scatter->terrain_name ? &file->models.items[scatter->terrain_index].plan : NULL};
    bool ok = ALLOCATE(work.spots, batch_size, error);
    for (; ok && work.first < scatter->count; work.first += batch_size) {
        work.count = MIN(batch_size, scatter->count - work.first);
        ok = parallel_for(file->scene->desc.threads, DIVIDE_UP(work.count, SPOTS_PER_JOB), choose_spots, &work, error);
        for (uint32_t i = 0; ok && i < work.count; i++)
            ok = place_model(file, work.spots[i].model_index, &work.spots[i].transform, &scatter->motion,
                             work.spots[i].random, error);
    }
    free(work.spots);
    return ok;
}
