// Small meshes are built whole, a batch to a job. A large one has its chunks built as jobs, and what they leave is
// stitched and built on with a job to each group, first region by region and then as a whole. Jobs reach the writer in
// order, whichever finishes first.
#include "pack/build.h"

#include "base/jobs.h"
#include "pack/chunks.h"
#include "pack/stages.h"

#include <pthread.h>

enum {
    CHUNK_LEVELS = 3,        // more would leave too many of a chunk's triangles on its locked border
    REGION_LEVELS = 7,       // likewise
    THREAD_BYTES = 48 << 20, // twice what a chunk takes, which leaves the other half of the headroom to the rest
    MESH_OVERHEAD = 32,      // the cost of a mesh, in triangles
    FEW_CLUSTERS = 64,       // the last levels reach the writer together, so that they can share a page
    BATCH_COST = 16384,      // in triangles
    JOB_CHUNKS = 8,          // of a mesh that one job builds, which holds all its groups until the end
};

typedef struct job {
    uint32_t first_mesh, end_mesh; // of a batch
    group_list groups;             // numbered from 0
    cluster_list remaining;        // of a chunk
    double work;                   // its share of the progress, in triangles
    bool finished;
} job;

typedef struct builder {
    const model *source;
    const myr_observer *observer;
    uint32_t threads, region_limit;
    simplifier **simplifiers;
    pack_writer *writer;
    float shared_step;
    double work_done, work_total;
    ARRAY(job) jobs;
    size_t jobs_written;
    pthread_mutex_t lock;
    mesh_chunks chunks;   // of the large mesh under way
    uint32_t first_chunk; // of the region under way
    hierarchy stitched;
} builder;

static void add_progress(builder *work, double triangles)
{
    work->work_done += triangles;
    report_progress(work->observer, BUILDING_TASK, MIN(work->work_done / work->work_total, 0.999));
}

static void rebase_source(uint32_t *source, uint32_t base)
{
    *source += *source == NO_INDEX ? 0 : base;
}

static bool write_job(builder *work, job *done, myr_error *error)
{
    uint32_t base = writer_group_count(work->writer);
    for (size_t g = 0; g < done->groups.count; g++)
        for (uint32_t c = 0; c < done->groups.items[g].leaf.count; c++)
            rebase_source(&done->groups.items[g].sources[c], base);
    for (size_t c = 0; c < done->remaining.count; c++)
        rebase_source(&done->remaining.items[c]->source, base);
    if (!writer_add_groups(work->writer, &done->groups, error) ||
        !ARRAY_APPEND(work->stitched.clusters, done->remaining.items, done->remaining.count, error))
        return false;
    done->remaining.count = 0;
    group_list_free(&done->groups);
    add_progress(work, done->work);
    return true;
}

static bool finish_job(builder *work, job *done, myr_error *error)
{
    bool written = true;
    pthread_mutex_lock(&work->lock);
    done->finished = true;
    while (written && work->jobs_written < work->jobs.count && work->jobs.items[work->jobs_written].finished)
        written = write_job(work, &work->jobs.items[work->jobs_written++], error);
    if (!written)
        work->jobs_written = work->jobs.count;
    pthread_mutex_unlock(&work->lock);
    return written;
}

static bool run_jobs(builder *work, job_function *function, myr_error *error)
{
    work->jobs_written = 0;
    bool done = parallel_for(work->threads, work->jobs.count, function, work, error);
    for (size_t j = 0; j < work->jobs.count; j++) {
        group_list_free(&work->jobs.items[j].groups);
        cluster_list_free(&work->jobs.items[j].remaining);
    }
    work->jobs.count = 0;
    return done;
}

static bool choose_grid(const builder *work, uint32_t index, mesh_grid *grid, myr_error *error)
{
    return grid_choose(&work->source->meshes.items[index], work->source->placements.count == 1, work->shared_step, grid,
                       error) &&
           hints_create(work->source, index, &grid->hints, error);
}

// Leaves what remains of the chunk in the clusters of `levels`.
static bool build_first_levels(const mesh_chunks *chunks, uint32_t chunk, hierarchy *levels, myr_error *error)
{
    bool done = chunks_load(chunks, chunk, &levels->clusters, error);
    while (done && levels->clusters.count > 0 && levels->level < CHUNK_LEVELS)
        done = hierarchy_advance(levels, false, error);
    chunks_unpin(chunks, &levels->clusters);
    return done;
}

static bool build_chunks_in_turn(const mesh_chunks *chunks, hierarchy *levels, myr_error *error)
{
    hierarchy empty = *levels;
    bool done = true;
    for (uint32_t chunk = 0; done && chunk < chunks->count; chunk++) {
        hierarchy part = empty;
        done = build_first_levels(chunks, chunk, &part, error) &&
               ARRAY_APPEND(levels->clusters, part.clusters.items, part.clusters.count, error);
        part.clusters.count = done ? 0 : part.clusters.count;
        cluster_list_free(&part.clusters);
    }
    levels->level = CHUNK_LEVELS;
    return done;
}

static bool build_small_mesh(const builder *work, uint32_t index, group_list *groups, uint32_t worker, myr_error *error)
{
    mesh_grid grid = {0};
    mesh_chunks chunks = {0};
    hierarchy levels = {
        .mesh = index, .grid = &grid, .groups = groups, .threads = 1, .simplifiers = work->simplifiers + worker};
    bool done = choose_grid(work, index, &grid, error) &&
                chunks_divide(&chunks, &work->source->meshes.items[index], &grid, JOB_CHUNKS, 1, error) &&
                (chunks.count > 1 ? build_chunks_in_turn(&chunks, &levels, error)
                                  : chunks.count == 0 || chunks_load(&chunks, 0, &levels.clusters, error));
    while (done && levels.clusters.count > 0)
        done = hierarchy_advance(&levels, true, error);
    cluster_list_free(&levels.clusters);
    chunks_free(&chunks);
    free(grid.hints);
    return done;
}

static bool build_batch(void *context, size_t index, uint32_t worker, myr_error *error)
{
    builder *work = context;
    job *batch = &work->jobs.items[index];
    for (uint32_t m = batch->first_mesh; m < batch->end_mesh; m++)
        if (!build_small_mesh(work, m, &batch->groups, worker, error))
            return false;
    return finish_job(work, batch, error);
}

static bool build_chunk(void *context, size_t index, uint32_t worker, myr_error *error)
{
    builder *work = context;
    job *chunk = &work->jobs.items[index];
    hierarchy levels = {.mesh = work->stitched.mesh,
                        .grid = work->chunks.grid,
                        .groups = &chunk->groups,
                        .threads = 1,
                        .simplifiers = work->simplifiers + worker};
    bool done = build_first_levels(&work->chunks, work->first_chunk + (uint32_t)index, &levels, error);
    chunk->remaining = levels.clusters;
    return done && finish_job(work, chunk, error);
}

// Builds on the stitched clusters up to `end_level`, which for the whole mesh is MAX_LEVELS. `triangles` is the
// progress that all the levels from here to the root are worth.
static bool build_upper_levels(builder *work, uint32_t end_level, double triangles, myr_error *error)
{
    group_list groups = {0};
    hierarchy *levels = &work->stitched;
    levels->groups = &groups;
    bool done = true, whole = end_level == MAX_LEVELS;
    while (done && levels->clusters.count > 0 && levels->level < end_level) {
        levels->first_group = writer_group_count(work->writer);
        done = hierarchy_advance(levels, whole, error);
        if (done && (!whole || levels->clusters.count == 0 || levels->clusters.count > FEW_CLUSTERS)) {
            done = writer_add_groups(work->writer, &groups, error);
            group_list_free(&groups);
        }
        add_progress(work, triangles /= 2);
    }
    group_list_free(&groups);
    levels->groups = NULL;
    return done;
}

// Leaves what remains of the region's chunks in the stitched clusters.
static bool build_chunks(builder *work, myr_error *error)
{
    const mesh_chunks *chunks = &work->chunks;
    job chunk = {.work = (1 - ldexp(1, -CHUNK_LEVELS)) * mesh_item_count(chunks->source) / chunks->count};
    work->stitched.level = CHUNK_LEVELS;
    for (uint32_t i = 0; i < chunks->region_chunks; i++)
        if (!ARRAY_PUSH(work->jobs, chunk, error))
            return false;
    return run_jobs(work, build_chunk, error);
}

// Only one region's lower levels are ever in memory.
static bool build_regions(builder *work, myr_error *error)
{
    const mesh_chunks *chunks = &work->chunks;
    double triangles = (double)mesh_item_count(chunks->source) * chunks->region_chunks / chunks->count;
    cluster_list tops = {0}, *stitched = &work->stitched.clusters;
    bool done = true;
    for (; done && work->first_chunk < chunks->count; work->first_chunk += chunks->region_chunks) {
        done = build_chunks(work, error) &&
               build_upper_levels(work, REGION_LEVELS, ldexp(triangles, -CHUNK_LEVELS), error) &&
               ARRAY_APPEND(tops, stitched->items, stitched->count, error);
        stitched->count = done ? 0 : stitched->count;
    }
    cluster_list_free(stitched);
    *stitched = tops;
    work->stitched.level = REGION_LEVELS;
    for (size_t c = 0; c < tops.count; c++)
        for (uint32_t v = 0; v < CLUSTER_MAX_VERTICES; v++)
            tops.items[c]->flags[v] &= ~VERTEX_PINNED;
    return done;
}

static bool build_large_mesh(builder *work, uint32_t index, myr_error *error)
{
    const mesh *source = &work->source->meshes.items[index];
    mesh_grid grid = {0};
    work->first_chunk = 0;
    work->stitched =
        (hierarchy){.mesh = index, .grid = &grid, .threads = work->threads, .simplifiers = work->simplifiers};
    bool done = choose_grid(work, index, &grid, error) &&
                chunks_divide(&work->chunks, source, &grid, work->region_limit, work->threads, error) &&
                (work->chunks.count > work->chunks.region_chunks ? build_regions : build_chunks)(work, error);
    chunks_free(&work->chunks);
    done =
        done && build_upper_levels(work, MAX_LEVELS, ldexp(mesh_item_count(source), -(int)work->stitched.level), error);
    cluster_list_free(&work->stitched.clusters);
    work->stitched.grid = NULL;
    free(grid.hints);
    return done;
}

// A mesh of a few chunks cannot keep many threads busy, so in a model with enough else to do it is one job. The number
// of threads has no say, as it would change the bytes.
static bool is_large(const builder *work, const mesh *source)
{
    size_t items = mesh_item_count(source), chunks = DIVIDE_UP(items, CHUNK_TRIANGLES);
    return chunks > JOB_CHUNKS || (chunks > 1 && (double)(2 * chunks * items) > work->work_total);
}

static bool build_small_meshes(builder *work, myr_error *error)
{
    const mesh *meshes = work->source->meshes.items;
    for (uint32_t m = 0; m < work->source->meshes.count;) {
        job batch = {.first_mesh = m};
        for (; m < work->source->meshes.count && !is_large(work, &meshes[m]) && batch.work < BATCH_COST; m++)
            batch.work += mesh_item_count(&meshes[m]) + MESH_OVERHEAD;
        batch.end_mesh = m;
        if (batch.work == 0)
            m++;
        else if (!ARRAY_PUSH(work->jobs, batch, error))
            return false;
    }
    return run_jobs(work, build_batch, error);
}

bool pack_build_in_regions(const model *source, const myr_load_desc *desc, uint32_t region_limit, bytes stamp,
                           pack_sink *sink, myr_error *error)
{
    uint64_t affordable = MAX(spill_headroom(source->spill) / THREAD_BYTES, 2), wanted = thread_count(desc->threads);
    builder work = {.source = source,
                    .observer = &desc->observer,
                    .threads = (uint32_t)MIN(wanted, affordable),
                    .region_limit = region_limit,
                    .shared_step = grid_shared_step(source),
                    .lock = PTHREAD_MUTEX_INITIALIZER};
    for (size_t m = 0; m < source->meshes.count; m++)
        work.work_total += (double)mesh_item_count(&source->meshes.items[m]) + MESH_OVERHEAD;
    add_progress(&work, 0);
    bool done = ALLOCATE(work.simplifiers, work.threads, error) && (work.writer = writer_create(sink, error)) &&
                writer_add_images(work.writer, source, false, work.threads, error) && build_small_meshes(&work, error);
    for (uint32_t m = 0; done && m < source->meshes.count; m++)
        done = !is_large(&work, &source->meshes.items[m]) || build_large_mesh(&work, m, error);
    done = done && writer_finish(work.writer, source, work.threads, stamp, error);
    if (done)
        report_progress(work.observer, BUILDING_TASK, 1);
    for (uint32_t worker = 0; work.simplifiers && worker < work.threads; worker++)
        simplifier_destroy(work.simplifiers[worker]);
    free(work.simplifiers);
    free(work.jobs.items);
    writer_destroy(work.writer);
    return done;
}

bool pack_build(const model *source, const myr_load_desc *desc, bytes stamp, pack_sink *sink, myr_error *error)
{
    return pack_build_in_regions(source, desc, REGION_CHUNKS, stamp, sink, error);
}
