#include "writers.h"

#include "stop.h"

#include <malloc.h>
#include <math.h>
#include <sched.h>

enum { VIDEO_WRITERS = 2, BYTES_PER_PIXEL = 16, MEMORY_BUDGET = 1 << 30, RECYCLED_BYTES = 32 << 20 };

void writers_open(writer_pool *pool, const uint32_t size[2], myr_pixel_format format, video_writer *video)
{
    cpu_set_t cores;
    // One more than the cores is being drawn into, and one waits for the disk.
    double useful = (sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1) + 2;
    double affordable = (double)MEMORY_BUDGET / BYTES_PER_PIXEL / size[0] / size[1];
    pool->count = video ? VIDEO_WRITERS : (uint32_t)fmax(fmin(fmin(useful, affordable), MAX_WRITERS), 1);
    pool->size[0] = size[0];
    pool->size[1] = size[1];
    pool->format = format;
    pool->video = video;
}

static bool write_file(writer *job)
{
    uint32_t threads = job != job->pool->writers; // a lone picture has the cores to itself
    stop_defer();
    bool written = job->image.pixels ? myr_image_write(&job->image, job->path, &job->error)
                                     : myr_readback_write(job->readback, job->path, threads, &job->error);
    stop_allow();
    return written;
}

static bool add_to_video(writer *job)
{
    const writer_pool *pool = job->pool;
    myr_image picture = job->image;
    if (!picture.pixels)
        picture = (myr_image){pool->size[0], pool->size[1], (uint8_t *)myr_readback_pixels(job->readback, &job->error)};
    return picture.pixels && video_add(pool->video, &picture, &job->error);
}

static void *run_writer(void *argument)
{
    writer *job = argument;
    job->failed = !(job->pool->video ? add_to_video(job) : write_file(job));
    myr_image_free(&job->image);
    return NULL;
}

static bool wait_for(writer *job)
{
    if (job->running)
        pthread_join(job->thread, NULL);
    job->running = false;
    return !job->failed;
}

static bool finish(writer *job, myr_error *error)
{
    if (!wait_for(job))
        *error = job->error;
    return !job->failed;
}

static writer *next_writer(writer_pool *pool)
{
    return &pool->writers[pool->started % pool->count];
}

bool writers_make_room(writer_pool *pool, myr_error *error)
{
    return finish(next_writer(pool), error);
}

myr_readback *writers_lend(writer_pool *pool, myr_device *device, myr_error *error)
{
    writer *job = next_writer(pool);
    if (!finish(job, error))
        return NULL;
    if (!job->readback)
        job->readback = myr_readback_create(device, pool->format, pool->size[0], pool->size[1], error);
    return job->readback;
}

void writers_start(writer_pool *pool, myr_image image, const char *path)
{
    // Handing the encoders' memory back after each picture would make all threads queue for the page tables.
    if (pool->started == 1) {
        mallopt(M_MMAP_THRESHOLD, RECYCLED_BYTES);
        mallopt(M_TRIM_THRESHOLD, 4 * RECYCLED_BYTES);
    }
    writer *job = next_writer(pool);
    pool->started++;
    // The failure of the frame before is reported at its writer's next turn.
    if (pool->video && !wait_for(next_writer(pool))) {
        myr_image_free(&image);
        return;
    }
    job->pool = pool;
    job->image = image;
    snprintf(job->path, sizeof job->path, "%s", path);
    job->running = pthread_create(&job->thread, NULL, run_writer, job) == 0;
    if (!job->running)
        run_writer(job);
}

bool writers_close(writer_pool *pool, myr_error *error)
{
    bool ok = true;
    for (writer *job = pool->writers; job < pool->writers + pool->count; job++) {
        ok = finish(job, error) && ok;
        myr_readback_destroy(job->readback);
    }
    return ok;
}
