// Decodes all primitives in parallel, then joins those of each shape and kind into one mesh.
#include "import/gltf.h"

#include "base/jobs.h"
#include "import/parts.h"
#include "import/pieces.h"

// The primitives of one mesh of the model. The first runs are the triangles of each shape, even if it has none.
typedef struct primitive_run {
    uint32_t shape;
    size_t first, count;
} primitive_run;

typedef struct mesh_work {
    gltf *document;
    ARRAY(gltf_primitive) primitives;
    ARRAY(primitive_run) runs;
    mesh *parts;            // one per primitive
    vertex_motion *motions; // likewise
    uint32_t threads_per_job;
} mesh_work;

static bool list_primitive(mesh_work *work, gltf_primitive primitive, mesh_kind kind, myr_error *error)
{
    size_t mode = GLTF_TRIANGLES;
    if (!gltf_get_size(primitive.json, "mode", &mode, error) || !gltf_require(primitive.json, "attributes", error))
        return false;
    if (mode > GLTF_TRIANGLE_FAN)
        return MALFORMED(error, "mode %zu is unknown", mode);
    if (gltf_kind_of(mode) != kind)
        return true;
    if (kind != MESH_TRIANGLES && gltf_extension(primitive.json, "KHR_draco_mesh_compression"))
        return model_add_warning(work->document->result, error,
                                 "points and lines with Draco compression are not drawn");
    if (!dom_get(dom_get(primitive.json, "attributes"), "POSITION"))
        return model_add_warning(work->document->result, error, "primitives with no POSITION are not drawn");
    primitive.mode = (uint32_t)mode;
    return gltf_use_material(work->document, &primitive, error) && ARRAY_PUSH(work->primitives, primitive, error);
}

static bool list_run(mesh_work *work, uint32_t shape_index, mesh_kind kind, myr_error *error)
{
    const gltf_shape *shape = &work->document->shapes.items[shape_index];
    primitive_run run = {shape_index, work->primitives.count, 0};
    gltf_list list;
    if (!gltf_get_list(gltf_item(work->document->meshes, shape->mesh), "primitives", &list, error))
        return FAIL_IN(error, "meshes[%u]", shape->mesh);
    for (uint32_t i = 0; i < list.count; i++)
        if (!list_primitive(work, (gltf_primitive){.json = gltf_item(list, i), .shape = shape, .index = i}, kind,
                            error))
            return FAIL_IN(error, "meshes[%u].primitives[%u]", shape->mesh, i);
    run.count = work->primitives.count - run.first;
    return (kind != MESH_TRIANGLES && run.count == 0) || ARRAY_PUSH(work->runs, run, error);
}

static bool list_primitives(mesh_work *work, myr_error *error)
{
    uint32_t shape_count = (uint32_t)work->document->shapes.count;
    for (uint32_t i = 0; i < shape_count; i++)
        if (!list_run(work, i, MESH_TRIANGLES, error))
            return false;
    for (uint32_t i = 0; i < shape_count; i++)
        if (!list_run(work, i, MESH_POINTS, error) || !list_run(work, i, MESH_LINES, error))
            return false;
    return ALLOCATE(work->parts, work->primitives.count, error) &&
           ALLOCATE(work->motions, work->primitives.count, error);
}

static bool decode_primitive(void *context, size_t index, uint32_t worker, myr_error *error)
{
    const mesh_work *work = context;
    const gltf_primitive *primitive = &work->primitives.items[index];
    if (worker == 0)
        report_progress(&work->document->input->desc->observer, READING_TASK,
                        (double)index / (double)work->primitives.count);
    return gltf_decode_primitive(work->document, primitive, work->threads_per_job, &work->parts[index],
                                 &work->motions[index], error) ||
           FAIL_IN(error, "meshes[%u].primitives[%u]", primitive->shape->mesh, primitive->index);
}

static bool merge_run(void *context, size_t index, uint32_t worker, myr_error *error)
{
    (void)worker;
    const mesh_work *work = context;
    const primitive_run *run = &work->runs.items[index];
    uint32_t rows = 0;
    for (size_t i = run->first; i < run->first + run->count; rows += work->motions[i++].row_count)
        if (work->motions[i].row_count > 0 && !mesh_count_source_vertices(&work->parts[i], rows, error))
            return false;
    mesh *whole = &work->document->result->meshes.items[index];
    return mesh_merge(work->parts + run->first, run->count, work->threads_per_job, whole, error) ||
           FAIL_IN(error, "meshes[%u]", work->document->shapes.items[run->shape].mesh);
}

// The caller frees the tables of `whole`.
static bool join_motions(const vertex_motion *parts, size_t count, vertex_motion *whole, myr_error *error)
{
    size_t sets = parts->influence_sets, targets = parts->target_count, rows = 0;
    for (size_t i = 0; i < count; i++)
        rows += parts[i].row_count;
    *whole = (vertex_motion){
        .influence_sets = parts->influence_sets, .target_count = parts->target_count, .row_count = (uint32_t)rows};
    if (!ALLOCATE(whole->influences, sets * rows, error) || !ALLOCATE(whole->deltas, targets * rows, error))
        return false;
    for (size_t i = 0, row = 0; i < count; row += parts[i++].row_count) {
        size_t own = parts[i].row_count;
        if (own > 0)
            memcpy(whole->influences + sets * row, parts[i].influences, sets * own * sizeof *whole->influences);
        for (size_t t = 0; own > 0 && t < targets; t++)
            memcpy(whole->deltas + t * rows + row, parts[i].deltas + t * own, own * sizeof *whole->deltas);
    }
    return true;
}

static bool add_deformables(const mesh_work *work, myr_error *error)
{
    model *result = work->document->result;
    for (uint32_t m = 0; m < work->runs.count; m++) {
        const primitive_run *run = &work->runs.items[m];
        if (!result->meshes.items[m].source_vertices)
            continue;
        vertex_motion whole;
        bool added = join_motions(work->motions + run->first, run->count, &whole, error) &&
                     model_add_deformable(result, m, &whole, error);
        free(whole.influences);
        free(whole.deltas);
        if (!added)
            return FAIL_IN(error, "meshes[%u]", work->document->shapes.items[run->shape].mesh);
    }
    return true;
}

// Places each shape's points and lines wherever its triangles are.
static bool place_other_kinds(const mesh_work *work, myr_error *error)
{
    model *result = work->document->result;
    size_t shape_count = work->document->shapes.count, placed = result->placements.count, next_deformer = 0;
    uint32_t *first_runs;
    bool ok = ALLOCATE(first_runs, shape_count, error);
    for (size_t m = work->runs.count; ok && m-- > shape_count;)
        first_runs[work->runs.items[m].shape] = (uint32_t)m;
    for (size_t i = 0; ok && i < placed; i++) {
        placement copy = result->placements.items[i];
        bool bends = next_deformer < result->deformers.count && result->deformers.items[next_deformer].placement == i;
        deformer bending = bends ? result->deformers.items[next_deformer++] : (deformer){0};
        uint32_t shape = copy.mesh;
        for (copy.mesh = first_runs[shape];
             ok && copy.mesh > 0 && copy.mesh < work->runs.count && work->runs.items[copy.mesh].shape == shape;
             copy.mesh++) {
            bending.placement = (uint32_t)result->placements.count;
            ok = ARRAY_PUSH(result->placements, copy, error) &&
                 (!bends || ARRAY_PUSH(result->deformers, bending, error));
        }
    }
    free(first_runs);
    return ok;
}

static bool check_joints(const mesh_work *work, myr_error *error)
{
    const model *result = work->document->result;
    animation motion = model_animation(result);
    for (uint32_t i = 0; i < motion.deformer_count; i++) {
        uint32_t m = result->placements.items[motion.deformers[i].placement].mesh;
        const deformable_mesh *shape = find_deformable(&motion, m);
        if (shape && shape->joint_count > motion.deformers[i].joint_count)
            return MALFORMED(error, "meshes[%u]: joint %u is not among the skin's %u joints",
                             work->document->shapes.items[work->runs.items[m].shape].mesh, shape->joint_count - 1,
                             motion.deformers[i].joint_count);
    }
    return true;
}

// When there are fewer jobs than threads, each job gets several.
static bool run_jobs(mesh_work *work, size_t count, job_function *job, myr_error *error)
{
    uint32_t threads = thread_count(work->document->input->desc->threads);
    work->threads_per_job = (uint32_t)DIVIDE_UP(threads, MAX(count, 1));
    return parallel_for(threads, count, job, work, error);
}

static bool add_blank_meshes(model *result, size_t count, myr_error *error)
{
    if (!ALLOCATE(result->meshes.items, count, error))
        return false;
    result->meshes.count = result->meshes.capacity = count;
    return true;
}

bool gltf_build_meshes(gltf *document, myr_error *error)
{
    for (int step = 0; step <= SRGB_TABLE_STEPS; step++)
        document->srgb_table[step] = (uint8_t)lrintf(linear_to_srgb((float)step / SRGB_TABLE_STEPS) * 255);
    mesh_work work = {.document = document};
    bool built = list_primitives(&work, error) && run_jobs(&work, work.primitives.count, decode_primitive, error) &&
                 add_blank_meshes(document->result, work.runs.count, error) &&
                 run_jobs(&work, work.runs.count, merge_run, error) && add_deformables(&work, error) &&
                 place_other_kinds(&work, error) && check_joints(&work, error);
    for (size_t i = 0; work.motions && i < work.primitives.count; i++) {
        mesh_free(&work.parts[i]);
        free(work.motions[i].influences);
        free(work.motions[i].deltas);
    }
    free(work.parts);
    free(work.motions);
    free(work.primitives.items);
    free(work.runs.items);
    return built;
}
