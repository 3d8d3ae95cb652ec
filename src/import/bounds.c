#include "import/bounds.h"

#include "base/jobs.h"
#include "import/deformable.h"

#include <float.h>
#include <stdatomic.h>

enum { BLOCK_CORNERS = 1 << 20, MAX_BLOCKS = 64 };

// Corners to transform before boxes are used instead: a second or two.
#define TURNED_CORNER_BUDGET 5e8

typedef struct box_search {
    const mesh *source;
    const myr_transform *transform; // NULL for none
    atomic_bool *used;              // for each vertex; NULL for points, which all are
    size_t block_count;
    box blocks[MAX_BLOCKS];
} box_search;

static bool mark_used(void *context, size_t block, uint32_t worker, myr_error *error)
{
    (void)worker, (void)error;
    const box_search *search = context;
    const uint32_t *indices = search->source->indices;
    atomic_bool *used = search->used;
    size_t corners = mesh_corner_count(search->source), end = corners * (block + 1) / search->block_count;
    for (size_t i = corners * block / search->block_count; i < end; i++)
        atomic_store_explicit(&used[indices[i]], true, memory_order_relaxed);
    return true;
}

static bool search_block(void *context, size_t block, uint32_t worker, myr_error *error)
{
    (void)worker, (void)error;
    box_search *search = context;
    const mesh *source = search->source;
    size_t count = source->vertex_count, end = count * (block + 1) / search->block_count;
    box found = EMPTY_BOX;
    for (size_t i = count * block / search->block_count; i < end; i++) {
        if (search->used && !atomic_load_explicit(&search->used[i], memory_order_relaxed))
            continue;
        dvec3 point = dvec3_add(source->origin, dvec3_from(source->positions[i]));
        found = box_include(found, search->transform ? transform_point(search->transform, point) : point);
    }
    search->blocks[block] = found;
    return true;
}

// Marking the vertices first is quicker than fetching one for each corner.
static bool used_box(const mesh *source, const myr_transform *transform, uint32_t threads, box *found, myr_error *error)
{
    box_search search = {.source = source,
                         .transform = transform,
                         .block_count = MIN(mesh_corner_count(source) / BLOCK_CORNERS + 1, MAX_BLOCKS)};
    bool ok = (source->kind == MESH_POINTS ||
               (SPILL_ALLOCATE(source->spill, search.used, source->vertex_count, ANY_ORDER, error) &&
                parallel_for(threads, search.block_count, mark_used, &search, error))) &&
              parallel_for(threads, search.block_count, search_block, &search, error);
    spill_free(source->spill, (void *)search.used);
    *found = EMPTY_BOX;
    for (size_t block = 0; block < search.block_count; block++)
        *found = box_union(*found, search.blocks[block]);
    return ok;
}

static bool keeps_axes(const myr_transform *transform)
{
    for (int row = 0; row < 3; row++)
        if ((transform->rows[row][0] != 0) + (transform->rows[row][1] != 0) + (transform->rows[row][2] != 0) > 1)
            return false;
    return true;
}

static bool box_holds(box outer, box inner)
{
    return outer.min.x <= inner.min.x && outer.min.y <= inner.min.y && outer.min.z <= inner.min.z &&
           outer.max.x >= inner.max.x && outer.max.y >= inner.max.y && outer.max.z >= inner.max.z;
}

// Grows `bounds` by the placements that have deformers.
static bool add_posed_boxes(const model *source, uint32_t threads, box *bounds, myr_error *error)
{
    animation resting = model_animation(source);
    resting.track_count = 0;
    node_pose *nodes;
    float *weights = NULL;
    bool ok = ALLOCATE(nodes, resting.node_count, error) && ALLOCATE(weights, resting.weight_count, error);
    if (ok && resting.deformer_count > 0)
        animation_pose(&resting, 0, 0, nodes, weights);
    for (uint32_t i = 0; ok && i < resting.deformer_count; i++) {
        const placement *placed = &source->placements.items[resting.deformers[i].placement];
        mesh posed = source->meshes.items[placed->mesh];
        posed.origin = transform_point(&placed->transform, (dvec3){0});
        if (!(ok = ALLOCATE(posed.positions, posed.vertex_count, error)))
            break;
        box around;
        pose_vertices(source, &resting.deformers[i], nodes, posed.positions);
        ok = used_box(&posed, NULL, threads, &around, error);
        *bounds = box_union(*bounds, around);
        free(posed.positions);
    }
    free(nodes);
    free(weights);
    return ok;
}

typedef struct mesh_search {
    const model *source;
    box *boxes;
} mesh_search;

static bool is_one_block(const mesh *source)
{
    return mesh_corner_count(source) < BLOCK_CORNERS;
}

static bool box_small_mesh(void *context, size_t index, uint32_t worker, myr_error *error)
{
    (void)worker;
    const mesh_search *search = context;
    const mesh *shape = &search->source->meshes.items[index];
    return !is_one_block(shape) || used_box(shape, NULL, 1, &search->boxes[index], error);
}

bool model_bounds(const model *source, uint32_t threads, box *bounds, myr_error *error)
{
    box *mesh_boxes;
    if (!ALLOCATE(mesh_boxes, source->meshes.count, error))
        return false;
    bool ok = parallel_for(threads, source->meshes.count, box_small_mesh, &(mesh_search){source, mesh_boxes}, error);
    for (size_t m = 0; ok && m < source->meshes.count; m++)
        ok = is_one_block(&source->meshes.items[m]) ||
             used_box(&source->meshes.items[m], NULL, threads, &mesh_boxes[m], error);
    *bounds = EMPTY_BOX;
    double budget = TURNED_CORNER_BUDGET;
    for (size_t i = 0, next_deformer = 0; ok && i < source->placements.count; i++) {
        const placement *placed = &source->placements.items[i];
        const mesh *shape = &source->meshes.items[placed->mesh];
        bool bends = next_deformer < source->deformers.count && source->deformers.items[next_deformer].placement == i;
        next_deformer += bends;
        if (bends || mesh_item_count(shape) == 0)
            continue;
        box around = transform_box(&placed->transform, mesh_boxes[placed->mesh]);
        if (!keeps_axes(&placed->transform) && !box_holds(*bounds, around) && budget > 0) {
            ok = used_box(shape, &placed->transform, threads, &around, error);
            budget -= (double)mesh_corner_count(shape);
        }
        *bounds = box_union(*bounds, around);
    }
    free(mesh_boxes);
    return ok && add_posed_boxes(source, threads, bounds, error) &&
           (box_is_empty(*bounds) || dvec3_is_finite(box_size(*bounds)) ||
            FAIL(error, MYR_ERROR_FORMAT, "a vertex is placed at a point that is not finite"));
}

void box_to_floats(box bounds, vec3 *center, vec3 *extent)
{
    *center = vec3_from(box_center(bounds));
    dvec3 middle = dvec3_from(*center);
    dvec3 reach = dvec3_max(dvec3_sub(bounds.max, middle), dvec3_sub(middle, bounds.min));
    *extent = vec3_from(dvec3_scale(reach, 1 + FLT_EPSILON));
}
