#include "pack/hull.h"

#include "base/boxes.h"
#include "base/jobs.h"
#include "pack/spatial.h"

enum { BIG_TRIANGLES = 2000000, MAX_COPIES = 4, BOX_SAMPLES = 4096 };
enum { MAX_HULL_MESHES = 1024, MAX_SIDE = 64, MIN_SIDE = 4, BLOCKS = 16 };

typedef struct column_grid {
    const mesh *source;
    const myr_transform *transform; // of one of its placements, if it has any
    float_box sampled;
    vec3 scale;
} column_grid;

typedef struct survey {
    column_grid *grids; // of each mesh
    box bounds;
    uint32_t side;
    float_box *columns; // of each block of each mesh's vertices
} survey;

bool is_big_model(const model *source)
{
    uint64_t distinct = 0, placed = 0;
    for (size_t m = 0; m < source->meshes.count; m++) {
        if (source->meshes.items[m].kind != MESH_TRIANGLES)
            return false;
        distinct += source->meshes.items[m].triangle_count;
    }
    for (size_t i = 0; i < source->placements.count; i++)
        placed += source->meshes.items[source->placements.items[i].mesh].triangle_count;
    return source->deformables.count == 0 && distinct >= BIG_TRIANGLES && placed <= MAX_COPIES * distinct;
}

float_box sample_box(const mesh *source)
{
    float_box found = EMPTY_FLOAT_BOX;
    size_t count = MIN(source->triangle_count, (uint32_t)BOX_SAMPLES);
    for (size_t i = 0; i < count; i++)
        found = float_box_include(found,
                                  source->positions[source->indices[3 * part_start(source->triangle_count, count, i)]]);
    return found;
}

// No triangle uses a vertex that is outside the model's bounds.
static bool is_stray(const column_grid *grid, const box *bounds, vec3 position)
{
    vec3 outside = vec3_max(vec3_sub(grid->sampled.min, position), vec3_sub(position, grid->sampled.max));
    if (MAX(outside.x, MAX(outside.y, outside.z)) <= 0 || !grid->transform)
        return false;
    dvec3 placed = transform_point(grid->transform, dvec3_add(grid->source->origin, dvec3_from(position)));
    dvec3 beyond = dvec3_max(dvec3_sub(bounds->min, placed), dvec3_sub(placed, bounds->max));
    return MAX(beyond.x, MAX(beyond.y, beyond.z)) > 1e-6 * box_diagonal(*bounds);
}

static bool measure_block(void *context, size_t index, uint32_t worker, myr_error *error)
{
    (void)worker, (void)error;
    const survey work = *(const survey *)context;
    const column_grid grid = work.grids[index / BLOCKS];
    size_t count = (size_t)work.side * work.side, block = index % BLOCKS;
    float_box *columns = work.columns + index * count;
    for (size_t i = 0; i < count; i++)
        columns[i] = EMPTY_FLOAT_BOX;
    size_t end = part_start(grid.source->vertex_count, BLOCKS, block + 1);
    for (size_t v = part_start(grid.source->vertex_count, BLOCKS, block); v < end; v++) {
        vec3 position = grid.source->positions[v];
        if (is_stray(&grid, &work.bounds, position))
            continue;
        float_box *column = columns + cell_along(position.x - grid.sampled.min.x, grid.scale.x, work.side) +
                            work.side * cell_along(position.z - grid.sampled.min.z, grid.scale.z, work.side);
        *column = float_box_include(*column, position);
    }
    return true;
}

static void place_grids(const model *source, const survey *work)
{
    float side = (float)work->side;
    for (size_t m = 0; m < source->meshes.count; m++) {
        float_box around = sample_box(&source->meshes.items[m]);
        vec3 size = vec3_sub(around.max, around.min);
        work->grids[m] = (column_grid){&source->meshes.items[m], NULL, around, {side / size.x, 0, side / size.z}};
    }
    for (size_t i = 0; i < source->placements.count; i++)
        work->grids[source->placements.items[i].mesh].transform = &source->placements.items[i].transform;
}

// With `keeps_places`, an empty column is stored as one of the mesh's corners.
static bool append_columns(const survey *work, size_t mesh_index, bool keeps_places, box_list *hull, myr_error *error)
{
    const mesh *source = work->grids[mesh_index].source;
    vec3 corner = source->positions[source->indices[0]];
    size_t count = (size_t)work->side * work->side;
    for (size_t i = 0; i < count; i++) {
        float_box column = EMPTY_FLOAT_BOX;
        for (size_t block = 0; block < BLOCKS; block++)
            column = float_box_union(column, work->columns[(mesh_index * BLOCKS + block) * count + i]);
        if (keeps_places && column.min.x > column.max.x)
            column = (float_box){corner, corner};
        if (column.min.x <= column.max.x && !ARRAY_PUSH(*hull, column, error))
            return false;
    }
    return true;
}

bool hull_measure(const model *source, box bounds, uint32_t threads, box_list *hull, myr_error *error)
{
    size_t meshes = source->meshes.count;
    if (meshes > MAX_HULL_MESHES)
        return true;
    survey work = {.bounds = bounds, .side = MAX((uint32_t)(MAX_SIDE / sqrt((double)meshes)), (uint32_t)MIN_SIDE)};
    bool done =
        ALLOCATE(work.grids, meshes, error) && ALLOCATE(work.columns, meshes * BLOCKS * work.side * work.side, error);
    if (done)
        place_grids(source, &work);
    done = done && parallel_for(threads, meshes * BLOCKS, measure_block, &work, error);
    for (size_t m = 0; done && m < meshes; m++)
        done = append_columns(&work, m, meshes > 1, hull, error);
    free(work.grids);
    free(work.columns);
    return done;
}
