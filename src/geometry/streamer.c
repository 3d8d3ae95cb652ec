#include "geometry/streamer.h"

#include "base/jobs.h"
#include "geometry/page_pool.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum {
    BATCH_PAGES = 128,
    // Their upload shares a frame with drawing, and takes about a third of a millisecond.
    BACKGROUND_BATCH_PAGES = 48,
    // A scene this small loads whole in less time than it takes to find out which pages a frame needs.
    PRELOAD_PAGES = 64,
};

typedef struct page_load {
    uint32_t page;
    const pack *source;
    uint32_t index;
    page_location target;
} page_load;

// Pages that are decoded together and become visible together.
typedef struct batch {
    page_load loads[BATCH_PAGES];
    uint32_t count, threads;
    gpu_buffer *staging;
    bool in_background, decoded;
    atomic_bool finished;
    pthread_t thread;
    myr_error error;
} batch;

struct streamer {
    page_pool pool;
    uint64_t asset_revision;
    batch work;
};

streamer *streamer_create(myr_device *device, uint64_t budget, myr_error *error)
{
    streamer *stream;
    if (ALLOCATE(stream, 1, error))
        stream->pool = (page_pool){device, budget};
    return stream;
}

void streamer_destroy(streamer *stream)
{
    if (!stream)
        return;
    if (stream->work.in_background)
        pthread_join(stream->work.thread, NULL);
    gpu_buffer_destroy(stream->pool.device, stream->work.staging);
    pool_free(&stream->pool);
    free(stream);
}

streamer_state streamer_get_state(const streamer *stream)
{
    const page_pool *pool = &stream->pool;
    return (streamer_state){pool->page_table ? pool->page_table->address : 0,
                            (uint32_t)pool->addresses.count,
                            pool->resident_pages,
                            pool->bytes,
                            pool->budget,
                            pool_appetite(pool)};
}

static void add_to_batch(streamer *stream, uint32_t page, page_location target)
{
    const page_state *state = &stream->pool.table.pages.items[page];
    stream->work.loads[stream->work.count++] = (page_load){page, state->source, state->index, target};
}

static bool plan_batch(streamer *stream, uint32_t limit, myr_error *error)
{
    if (!pool_grow(&stream->pool, MIN(residency_shortfall(&stream->pool.table), limit), error))
        return false;
    uint32_t page, evicted;
    while (stream->work.count < limit && (page = residency_admit(&stream->pool.table, &evicted)) != NO_INDEX) {
        if (evicted != NO_INDEX)
            pool_set_address(&stream->pool, evicted, 0);
        add_to_batch(stream, page, stream->pool.slots.items[stream->pool.table.pages.items[page].slot]);
    }
    return true;
}

static bool decode_page(void *context, size_t index, uint32_t worker, myr_error *error)
{
    (void)worker;
    const batch *work = context;
    return pack_read_page(work->loads[index].source, work->loads[index].index,
                          (uint8_t *)work->staging->mapped + index * PAGE_BYTES, error);
}

static void *decode_batch(void *argument)
{
    batch *work = argument;
    work->decoded = parallel_for(work->threads, work->count, decode_page, work, &work->error);
    atomic_store(&work->finished, true);
    return NULL;
}

static bool upload_batch(streamer *stream, gpu_commands *commands, myr_error *error)
{
    batch *work = &stream->work;
    if (!work->decoded) {
        *error = work->error;
        return false;
    }
    for (uint32_t i = 0; i < work->count; i++) {
        const page_load *load = &work->loads[i];
        gpu_copy(commands, load->target.block->buffer, load->target.offset, work->staging, (uint64_t)i * PAGE_BYTES,
                 load->source->pages[load->index].size);
        pool_set_address(&stream->pool, load->page, load->target.block->buffer->address + load->target.offset);
    }
    work->count = 0;
    return true;
}

// Runs the list, which may hold copies from the staging buffer, and begins it again.
static bool free_staging(gpu_commands *commands, myr_error *error)
{
    if (!gpu_submit(commands, error) || !gpu_wait(commands, error))
        return false;
    gpu_begin(commands);
    return true;
}

static bool load_batch_now(streamer *stream, gpu_commands *commands, myr_error *error)
{
    stream->work.threads = 0;
    decode_batch(&stream->work);
    return upload_batch(stream, commands, error) && free_staging(commands, error);
}

bool streamer_load_missing(streamer *stream, gpu_commands *commands, bool *fitted, myr_error *error)
{
    do {
        if (!plan_batch(stream, BATCH_PAGES, error))
            return false;
        *fitted = stream->work.count > 0 || residency_shortfall(&stream->pool.table) == 0;
        if (stream->work.count && !load_batch_now(stream, commands, error))
            return false;
    } while (*fitted && residency_shortfall(&stream->pool.table));
    return true;
}

bool streamer_request(streamer *stream, myr_error *error)
{
    batch *work = &stream->work;
    if (work->in_background)
        return true;
    if (!plan_batch(stream, BACKGROUND_BATCH_PAGES, error))
        return false;
    if (work->count == 0)
        return true;
    // Half of the cores stay free for the program that is drawing.
    work->threads = MAX(thread_count(0) / 2, 1);
    atomic_store(&work->finished, false);
    int failure = pthread_create(&work->thread, NULL, decode_batch, work);
    work->in_background = failure == 0;
    return failure == 0 || FAIL(error, MYR_ERROR_MEMORY, "cannot start a thread: %s", strerror(failure));
}

static uint64_t root_page_bytes(const pack *source)
{
    uint64_t total = 0;
    for (uint32_t index = 0; index < source->root_page_count; index++)
        total += source->pages[index].size;
    return total;
}

// Root pages are packed tightly, as a scene may have thousands of small models.
static bool load_roots(streamer *stream, const drawable_scene *scene, gpu_commands *commands, myr_error *error)
{
    pooled_model *models = stream->pool.models.items;
    uint64_t total = 0;
    for (uint32_t i = 0; i < scene->model_count; i++)
        total += models[i].roots ? 0 : root_page_bytes(scene->models[i]);
    if (total == 0)
        return true;
    page_location target = {pool_add_roots(&stream->pool, total, error), 0};
    for (uint32_t i = 0; target.block && i < scene->model_count; i++) {
        const pack *source = scene->models[i];
        if (models[i].roots || !models[i].held)
            continue;
        models[i].roots = target.block;
        for (uint32_t index = 0; index < source->root_page_count; index++) {
            if (stream->work.count == BATCH_PAGES && !load_batch_now(stream, commands, error))
                return false;
            add_to_batch(stream, models[i].first_page + index, target);
            target.offset += source->pages[index].size;
        }
    }
    return target.block && load_batch_now(stream, commands, error);
}

static bool follow_models(streamer *stream, const drawable_scene *scene, gpu_commands *commands, myr_error *error)
{
    if (!free_staging(commands, error) || !pool_follow_models(&stream->pool, scene, error))
        return false;
    size_t pages = stream->pool.addresses.count;
    if (!gpu_buffer_reserve(stream->pool.device, &stream->work.staging, MIN(pages, (size_t)BATCH_PAGES) * PAGE_BYTES,
                            GPU_MEMORY_HOST, "decoding pages", error) ||
        !load_roots(stream, scene, commands, error))
        return false;

    bool fitted;
    residency_new_epoch(&stream->pool.table);
    for (uint32_t page = 0; page < pages && pages <= PRELOAD_PAGES; page++)
        residency_use(&stream->pool.table, page);
    bool loaded = streamer_load_missing(stream, commands, &fitted, error);
    residency_new_epoch(&stream->pool.table);
    return loaded;
}

bool streamer_update(streamer *stream, const drawable_scene *scene, bool for_still, gpu_commands *commands,
                     myr_error *error)
{
    batch *work = &stream->work;
    bool models_changed =
        !stream->pool.page_table || first_changed_model(scene, stream->asset_revision) < scene->model_count;
    stream->asset_revision = scene->asset_revision;
    if (work->in_background && (for_still || models_changed || atomic_load(&work->finished))) {
        pthread_join(work->thread, NULL);
        work->in_background = false;
        if (!upload_batch(stream, commands, error))
            return false;
    }
    if (!for_still && stream->pool.table.orphans_allowed)
        pool_evict_everything(&stream->pool);
    if (models_changed && !follow_models(stream, scene, commands, error))
        return false;
    pool_write_page_table(&stream->pool, commands);
    return true;
}

void streamer_new_epoch(streamer *stream)
{
    residency_new_epoch(&stream->pool.table);
}

void streamer_economize(streamer *stream)
{
    stream->pool.table.orphans_allowed = true;
}

static int most_urgent_first(const void *left, const void *right)
{
    const page_report *a = left, *b = right;
    return (a->urgency < b->urgency) - (a->urgency > b->urgency);
}

uint32_t streamer_note(streamer *stream, page_report *reports, uint32_t count)
{
    uint32_t missing = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (stream->pool.addresses.items[reports[i].page])
            residency_use(&stream->pool.table, reports[i].page);
        else
            reports[missing++] = reports[i];
    }
    qsort(reports, missing, sizeof *reports, most_urgent_first);
    for (uint32_t i = 0; i < missing; i++)
        residency_use(&stream->pool.table, reports[i].page);
    return missing;
}
