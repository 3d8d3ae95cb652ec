#include "pack/hull.h"

#include "base/boxes.h"
#include "base/jobs.h"
#include "pack/spatial.h"

enum { BIG_TRIANGLES = 2000000, BOX_SAMPLES = 4096, SIDE = 64, COLUMNS = SIDE * SIDE, BLOCKS = 16 };

typedef struct survey {
    const mesh *source;
    const myr_transform *transform;
    box bounds;
    float_box sampled;
    vec3 scale;
    float_box (*columns)[COLUMNS]; // of each block of vertices
} survey;

bool is_big_single_mesh(const model *source)
{
    return source->meshes.count == 1 && source->placements.count == 1 && source->deformables.count == 0 &&
           source->meshes.items->triangle_count >= BIG_TRIANGLES;
}

float_box sample_box(const mesh *source)
{
    float_box found = EMPTY_FLOAT_BOX;
    for (size_t i = 0; i < BOX_SAMPLES; i++)
        found = float_box_include(
            found, source->positions[source->indices[3 * part_start(source->triangle_count, BOX_SAMPLES, i)]]);
    return found;
}

// No triangle uses a vertex that is outside the model's bounds.
static bool is_stray(const survey *work, vec3 position)
{
    vec3 outside = vec3_max(vec3_sub(work->sampled.min, position), vec3_sub(position, work->sampled.max));
    if (MAX(outside.x, MAX(outside.y, outside.z)) <= 0)
        return false;
    dvec3 placed = transform_point(work->transform, dvec3_add(work->source->origin, dvec3_from(position)));
    dvec3 beyond = dvec3_max(dvec3_sub(work->bounds.min, placed), dvec3_sub(placed, work->bounds.max));
    return MAX(beyond.x, MAX(beyond.y, beyond.z)) > 1e-6 * box_diagonal(work->bounds);
}

static bool measure_block(void *context, size_t block, uint32_t worker, myr_error *error)
{
    (void)worker, (void)error;
    const survey work = *(const survey *)context;
    float_box *columns = work.columns[block];
    for (size_t i = 0; i < COLUMNS; i++)
        columns[i] = EMPTY_FLOAT_BOX;
    size_t end = part_start(work.source->vertex_count, BLOCKS, block + 1);
    for (size_t v = part_start(work.source->vertex_count, BLOCKS, block); v < end; v++) {
        vec3 position = work.source->positions[v];
        if (is_stray(&work, position))
            continue;
        float_box *column = columns + cell_along(position.x - work.sampled.min.x, work.scale.x, SIDE) +
                            SIDE * cell_along(position.z - work.sampled.min.z, work.scale.z, SIDE);
        *column = float_box_include(*column, position);
    }
    return true;
}

bool hull_measure(const model *source, box bounds, uint32_t threads, box_list *hull, myr_error *error)
{
    float_box around = sample_box(source->meshes.items);
    vec3 size = vec3_sub(around.max, around.min);
    survey work = {
        source->meshes.items, &source->placements.items->transform, bounds, around, {SIDE / size.x, 0, SIDE / size.z}};
    bool done = ALLOCATE(work.columns, BLOCKS, error) && parallel_for(threads, BLOCKS, measure_block, &work, error);
    for (size_t i = 0; done && i < COLUMNS; i++) {
        float_box column = EMPTY_FLOAT_BOX;
        for (size_t block = 0; block < BLOCKS; block++)
            column = float_box_union(column, work.columns[block][i]);
        done = column.min.x > column.max.x || ARRAY_PUSH(*hull, column, error);
    }
    free(work.columns);
    return done;
}
