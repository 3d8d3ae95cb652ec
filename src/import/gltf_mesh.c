// Decodes all primitives in parallel, then joins those of each shape into one mesh.
#include "import/gltf.h"

#include "base/jobs.h"
#include "import/parts.h"
#include "import/pieces.h"

typedef struct mesh_work {
    gltf *document;
    ARRAY(gltf_primitive) primitives;
    mesh *parts;          // one per primitive
    size_t *shape_starts; // into the primitives, with one more for the end
    uint32_t threads_per_job;
} mesh_work;

static bool list_primitive(mesh_work *work, gltf_primitive primitive, myr_error *error)
{
    size_t mode = GLTF_TRIANGLES;
    if (!gltf_get_size(primitive.json, "mode", &mode, error) || !gltf_require(primitive.json, "attributes", error))
        return false;
    if (mode > GLTF_TRIANGLE_FAN)
        return MALFORMED(error, "mode %zu is unknown", mode);
    if (mode < GLTF_TRIANGLES)
        return model_add_warning(work->document->result, error, "points and lines are not drawn");
    if (!json_object_get(json_object_get(primitive.json, "attributes"), "POSITION"))
        return model_add_warning(work->document->result, error, "primitives with no POSITION are not drawn");
    primitive.mode = (uint32_t)mode;
    return gltf_use_material(work->document, &primitive, error) && ARRAY_PUSH(work->primitives, primitive, error);
}

static bool list_primitives(mesh_work *work, myr_error *error)
{
    const gltf *document = work->document;
    if (!ALLOCATE(work->shape_starts, document->shapes.count + 1, error))
        return false;
    for (size_t i = 0; i < document->shapes.count; i++) {
        const gltf_shape *shape = &document->shapes.items[i];
        gltf_list list;
        if (!gltf_get_list(gltf_item(document->meshes, shape->mesh), "primitives", &list, error))
            return FAIL_IN(error, "meshes[%u]", shape->mesh);
        for (uint32_t j = 0; j < list.count; j++)
            if (!list_primitive(work, (gltf_primitive){.json = gltf_item(list, j), .shape = shape, .index = j}, error))
                return FAIL_IN(error, "meshes[%u].primitives[%u]", shape->mesh, j);
        work->shape_starts[i + 1] = work->primitives.count;
    }
    return ALLOCATE(work->parts, work->primitives.count, error);
}

static bool decode_primitive(void *context, size_t index, uint32_t worker, myr_error *error)
{
    const mesh_work *work = context;
    const gltf_primitive *primitive = &work->primitives.items[index];
    if (worker == 0)
        report_progress(&work->document->input->desc->observer, READING_TASK,
                        (double)index / (double)work->primitives.count);
    return gltf_decode_primitive(work->document, primitive, work->threads_per_job, &work->parts[index], error) ||
           FAIL_IN(error, "meshes[%u].primitives[%u]", primitive->shape->mesh, primitive->index);
}

static bool merge_shape(void *context, size_t index, uint32_t worker, myr_error *error)
{
    (void)worker;
    const mesh_work *work = context;
    size_t start = work->shape_starts[index], count = work->shape_starts[index + 1] - start;
    mesh *whole = &work->document->result->meshes.items[index];
    return mesh_merge(work->parts + start, count, work->threads_per_job, whole, error) ||
           FAIL_IN(error, "meshes[%u]", work->document->shapes.items[index].mesh);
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
                 add_blank_meshes(document->result, document->shapes.count, error) &&
                 run_jobs(&work, document->shapes.count, merge_shape, error);
    for (size_t i = 0; work.parts && i < work.primitives.count; i++)
        mesh_free(&work.parts[i]);
    free(work.parts);
    free(work.primitives.items);
    free(work.shape_starts);
    return built;
}
