// "instances" and "grids".
#include "scene/file/scene_file.h"
#include "scene/generate/noise.h"

#include <string.h>

#define GRID(member) offsetof(grid_entry, member)

static const field instance_fields[] = {
    {"model", GRID(model_name), FIELD_TEXT, .required = true},
    {"position", GRID(position), FIELD_NUMBERS, 3, ANY_COORDINATE},
    {"on", GRID(terrain_name), .type = FIELD_TEXT},
    {"rotation", GRID(rotation), FIELD_NUMBERS, 3, ANY_COORDINATE},
    {"scale", GRID(scale), FIELD_SCALE, 3, ANY_COORDINATE},
    {"matrix", GRID(matrix), FIELD_NUMBERS, 12, ANY_COORDINATE},
    PLACED_MOTION_FIELDS(grid_entry),
    {0},
};

static const field grid_fields[] = {
    {"count", GRID(count), FIELD_INTEGERS, 3, 1, MYR_MAX_INSTANCES, .required = true},
    {"spacing", GRID(spacing), FIELD_SCALE, 3, ANY_COORDINATE, .required = true},
    {"seed", GRID(seed), FIELD_INTEGERS, 1, .max = UINT32_MAX},
    {0},
};

const object_kind instance_kind = {.own = instance_fields};
const object_kind grid_kind = {grid_fields, instance_fields};

static bool read_entry(scene_file *file, json_t *object, object_kind kind, grid_entry *grid, myr_error *error)
{
    *grid = (grid_entry){.scale = {1, 1, 1},
                         .matrix = {[0] = 1, [5] = 1, [10] = 1},
                         .count = {1, 1, 1},
                         .seed = (uint32_t)file->placed_count,
                         .motion = DEFAULT_PLACED_MOTION};
    return read_object(object, kind, grid, error) &&
           read_clip_choice(grid->motion.clip, &(myr_playback_desc){0}, error) &&
           find_model(file, grid->model_name, &grid->model_index, error) &&
           (!grid->terrain_name || find_terrain(file, grid->terrain_name, &grid->terrain_index, error)) &&
           count_placed(file, (double)grid->count[0] * grid->count[1] * grid->count[2], error);
}

bool read_instance(scene_file *file, json_t *object, myr_error *error)
{
    grid_entry grid;
    return read_entry(file, object, instance_kind, &grid, error) && ARRAY_PUSH(file->instances, grid, error);
}

bool read_grid(scene_file *file, json_t *object, myr_error *error)
{
    grid_entry grid;
    return read_entry(file, object, grid_kind, &grid, error) && ARRAY_PUSH(file->grids, grid, error);
}

// The matrix, then the scale, then turns about X, Y and Z. The position is left to the caller.
static myr_transform orient(const grid_entry *grid)
{
    myr_transform transform;
    memcpy(transform.rows, grid->matrix, sizeof transform.rows);
    myr_transform step = transform_compose((dvec3){0}, (double[4]){0, 0, 0, 1}, dvec3_load(grid->scale));
    transform = transform_multiply(&step, &transform);
    for (int axis = 0; axis < 3; axis++) {
        step =
            myr_transform_make((double[3]){0}, (double[3]){axis == 0, axis == 1, axis == 2}, grid->rotation[axis], 1);
        transform = transform_multiply(&step, &transform);
    }
    return transform;
}

bool place_grid(scene_file *file, const grid_entry *grid, myr_error *error)
{
    uint32_t total = grid->count[0] * grid->count[1] * grid->count[2];
    if (!scene_reserve_instances(file->scene, file->models.items[grid->model_index].first, total, error))
        return false;
    const myr_transform oriented = orient(grid);
    for (uint32_t i = 0; i < total; i++) {
        myr_transform transform = oriented;
        for (uint32_t axis = 0, rest = i; axis < 3; rest /= grid->count[axis++]) {
            double steps = rest % grid->count[axis] - (grid->count[axis] - 1) / 2.0;
            transform.rows[axis][3] += grid->position[axis] + steps * grid->spacing[axis];
        }
        if (grid->terrain_name)
            transform.rows[1][3] += terrain_height(&file->models.items[grid->terrain_index].plan, transform.rows[0][3],
                                                   transform.rows[2][3]);
        if (!place_model(file, grid->model_index, &transform, &grid->motion, random_stream(grid->seed, i), error))
            return false;
    }
    return true;
}
