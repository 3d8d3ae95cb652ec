#include "base/spill.h"

#include "base/maths.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#define MIB ((uint64_t)1 << 20)
#define USUAL_CAP (4096 * MIB)
#define WORKING_BYTES (384 * MIB) // kept for what does not come from here

enum { SMALL_BYTES = 1 << 16, POLL_MICROSECONDS = 250 };

typedef struct block {
    void *items;
    size_t size;
    int descriptor; // -1 in memory
    int protection;
    access_order order;
} block;

typedef struct residence {
    uint64_t total, of_files; // in bytes; some systems give 0 for the second
} residence;

struct spill {
    uint64_t cap, ceiling, in_memory;
    residence at_start;
    char folder[PATH_MAX];
    ARRAY(block) blocks;
    block watched;
    pthread_mutex_t lock;
    pthread_t trimmer;
    bool trimming, stopping, overflowed;
};

static void read_line(const char *path, char *line, int size)
{
    FILE *file = fopen(path, "re");
    if (!file || !fgets(line, size, file))
        line[0] = '\0';
    if (file)
        fclose(file);
}

static residence measure_residence(void)
{
    char line[128], *at;
    read_line("/proc/self/statm", line, sizeof line);
    uint64_t page = (uint64_t)getpagesize();
    strtoull(line, &at, 10);
    uint64_t total = strtoull(at, &at, 10) * page;
    return (residence){total, strtoull(at, NULL, 10) * page};
}

static uint64_t lower_limit(uint64_t limit, const char *path)
{
    char line[32];
    read_line(path, line, sizeof line);
    uint64_t found = strtoull(line, NULL, 10);
    return found > 0 ? MIN(found, limit) : limit;
}

// The machine's, or the least that this process's control group or one above it allows.
static uint64_t usable_memory(void)
{
    uint64_t limit = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize();
    char group[1024], path[PATH_MAX];
    read_line("/proc/self/cgroup", group, sizeof group);
    for (char *end = strchr(group, '\n'); end && strncmp(group, "0::", 3) == 0; end = strrchr(group, '/')) {
        *end = '\0';
        snprintf(path, sizeof path, "/sys/fs/cgroup%s/memory.max", group + 3);
        limit = lower_limit(limit, path);
    }
    return lower_limit(limit, "/sys/fs/cgroup/memory/memory.limit_in_bytes");
}

uint32_t memory_ceiling_mib(void)
{
    return (uint32_t)(usable_memory() / 2 / MIB);
}

uint64_t memory_cap(uint32_t requested_mib)
{
    if (requested_mib)
        return requested_mib * MIB;
    uint64_t ceiling = memory_ceiling_mib() * MIB;
    return MIN(USUAL_CAP, ceiling);
}

spill *spill_create(uint32_t cap_mib, const char *folder, myr_error *error)
{
    spill *pool;
    if (!ALLOCATE(pool, 1, error))
        return NULL;
    *pool = (spill){.cap = memory_cap(cap_mib),
                    .ceiling = (cap_mib ? cap_mib : memory_ceiling_mib()) * MIB,
                    .at_start = measure_residence(),
                    .lock = PTHREAD_MUTEX_INITIALIZER};
    snprintf(pool->folder, sizeof pool->folder, "%s", folder ? folder : "");
    return pool;
}

void spill_destroy(spill *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_mutex_unlock(&pool->lock);
    if (pool->trimming)
        pthread_join(pool->trimmer, NULL);
    free(pool->blocks.items);
    free(pool);
}

static void *map_block(const block *target, int placement)
{
    void *items = mmap(target->items, target->size, target->protection, MAP_SHARED | placement, target->descriptor, 0);
    // Otherwise one touch can bring in megabytes.
    if (items != MAP_FAILED) {
        madvise(items, target->size, MADV_NOHUGEPAGE);
        madvise(items, target->size, target->order == ANY_ORDER ? MADV_RANDOM : MADV_NORMAL);
    }
    return items;
}

static bool needs_trimming(const spill *pool, residence now)
{
    bool has_file_pages = now.of_files == 0 || now.of_files > pool->at_start.of_files + pool->cap / 32;
    // Threads touch more pages before the next look, so this starts well below the cap.
    return has_file_pages && now.total > pool->at_start.total + pool->cap / 4 * 3;
}

// Mapping a file over itself drops its pages and keeps its contents. Unlike MADV_DONTNEED, it makes the threads that
// use them wait, so they cannot outrun it.
static void *trim_until_stopped(void *argument)
{
    spill *pool = argument;
    for (bool stopping = false; !stopping; usleep(POLL_MICROSECONDS)) {
        residence now = measure_residence();
        pthread_mutex_lock(&pool->lock);
        bool over = needs_trimming(pool, now);
        for (size_t i = 0; over && i < pool->blocks.count; i++)
            if (pool->blocks.items[i].descriptor >= 0)
                map_block(&pool->blocks.items[i], MAP_FIXED);
        if (over && pool->watched.size)
            map_block(&pool->watched, MAP_FIXED);
        stopping = pool->stopping;
        pthread_mutex_unlock(&pool->lock);
    }
    return NULL;
}

static void start_trimming(spill *pool)
{
    pool->trimming = pool->trimming || pthread_create(&pool->trimmer, NULL, trim_until_stopped, pool) == 0;
}

void spill_watch(spill *pool, bytes file, int descriptor)
{
    pthread_mutex_lock(&pool->lock);
    if (pool->trimming && pool->watched.size)
        map_block(&pool->watched, MAP_FIXED);
    pool->watched = (block){(void *)file.data, file.size, descriptor, PROT_READ, IN_ORDER};
    if (file.size > pool->cap / 8)
        start_trimming(pool);
    pthread_mutex_unlock(&pool->lock);
}

static int open_nameless(const char *folder)
{
    int descriptor = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    char path[PATH_MAX + 16];
    snprintf(path, sizeof path, "%s/.spill-XXXXXX", folder);
    // Network file systems have no nameless files.
    if (descriptor < 0 && (descriptor = mkostemp(path, O_CLOEXEC)) >= 0)
        unlink(path);
    // Copying on write would need more than the space that is reserved.
    if (descriptor >= 0)
        ioctl(descriptor, FS_IOC_SETFLAGS, &(long){FS_NOCOW_FL});
    return descriptor;
}

static bool reserve_disk(const spill *pool, int descriptor, size_t size, myr_error *error)
{
    int cause = descriptor < 0 ? errno : posix_fallocate(descriptor, 0, (off_t)size);
    return cause == 0 || FAIL(error, MYR_ERROR_IO, "%.600s: cannot write %.0f MiB of temporary data: %s", pool->folder,
                              ceil((double)size / MIB), strerror(cause));
}

static bool check_mapping(const void *items, size_t size, myr_error *error)
{
    return items != MAP_FAILED ||
           FAIL(error, MYR_ERROR_MEMORY, "out of memory: could not map %.1f MiB", (double)size / MIB);
}

static bool map_from_disk(spill *pool, block *made, myr_error *error)
{
    if (!(pool->folder[0] ? make_directories(pool->folder, error) : user_cache_directory(pool->folder, error)))
        return false;
    made->descriptor = open_nameless(pool->folder);
    if (reserve_disk(pool, made->descriptor, made->size, error)) {
        made->items = map_block(made, 0);
        if (check_mapping(made->items, made->size, error)) {
            pool->overflowed = true;
            start_trimming(pool);
            return true;
        }
    }
    if (made->descriptor >= 0)
        close(made->descriptor);
    return false;
}

// The part of a cap that arrays may take.
static uint64_t budget_of(uint64_t cap)
{
    uint64_t reserved = MAX(cap / 4, cap / 8 + WORKING_BYTES);
    return cap > reserved ? cap - reserved : 0;
}

// May raise the cap towards its ceiling.
static bool make_room(spill *pool, const block *wanted)
{
    uint64_t needed = pool->in_memory + wanted->size;
    if (wanted->order == IN_ORDER)
        return needed <= budget_of(pool->cap) && wanted->size <= budget_of(pool->cap) / 3;
    if (needed > budget_of(pool->ceiling))
        return false;
    pool->cap = CLAMP(needed / 3 * 4, pool->cap, pool->ceiling);
    return true;
}

static bool add_block(spill *pool, block *made, myr_error *error)
{
    if (!ARRAY_RESERVE(pool->blocks, pool->blocks.count + 1, error))
        return false;
    bool fits = make_room(pool, made);
    if (fits ? !(made->items = allocate_big(made->size, 1, error)) : !map_from_disk(pool, made, error))
        return false;
    pool->in_memory += fits ? made->size : 0;
    pool->blocks.items[pool->blocks.count++] = *made;
    return true;
}

void *spill_allocate(spill *pool, size_t count, size_t item_size, access_order order, myr_error *error)
{
    block made = {.size = count * item_size, .descriptor = -1, .protection = PROT_READ | PROT_WRITE, .order = order};
    if (!pool || made.size < SMALL_BYTES)
        return allocate_big(count, item_size, error);
    pthread_mutex_lock(&pool->lock);
    bool added = add_block(pool, &made, error);
    pthread_mutex_unlock(&pool->lock);
    return added ? made.items : NULL;
}

// Takes the block out of the pool's care. Memory that was never in it has no size.
static block remove_block(spill *pool, void *items)
{
    block found = {items, 0, -1};
    if (!pool)
        return found;
    pthread_mutex_lock(&pool->lock);
    for (size_t i = 0; found.size == 0 && i < pool->blocks.count; i++) {
        if (pool->blocks.items[i].items == items) {
            found = pool->blocks.items[i];
            pool->blocks.items[i] = pool->blocks.items[--pool->blocks.count];
            pool->in_memory -= found.descriptor < 0 ? found.size : 0;
        }
    }
    pthread_mutex_unlock(&pool->lock);
    return found;
}

void spill_free(spill *pool, void *items)
{
    block removed = remove_block(pool, items);
    if (removed.descriptor < 0) {
        free(items);
        return;
    }
    munmap(items, removed.size);
    close(removed.descriptor);
}

static void *grow_memory(void *items, size_t size, myr_error *error)
{
    size_t capacity = 0;
    items = array_grow(items, &capacity, size, 1, error);
    return capacity >= size ? items : NULL;
}

static bool grow_block(spill *pool, block *grown, size_t size, myr_error *error)
{
    void *items;
    if (grown->descriptor < 0) {
        if (!(items = grow_memory(grown->items, size, error)))
            return false;
        pool->in_memory += size - grown->size;
    } else if (!reserve_disk(pool, grown->descriptor, size, error) ||
               !check_mapping(items = mremap(grown->items, grown->size, size, MREMAP_MAYMOVE), size, error)) {
        return false;
    }
    grown->items = items;
    grown->size = size;
    return true;
}

void *spill_grow(spill *pool, void *items, size_t count, size_t item_size, myr_error *error)
{
    size_t size = count * item_size, i = 0;
    if (!pool)
        return grow_memory(items, size, error);
    pthread_mutex_lock(&pool->lock);
    while (i < pool->blocks.count && pool->blocks.items[i].items != items)
        i++;
    if (i == pool->blocks.count)
        items = grow_memory(items, size, error);
    else
        items = grow_block(pool, &pool->blocks.items[i], size, error) ? pool->blocks.items[i].items : NULL;
    pthread_mutex_unlock(&pool->lock);
    return items;
}

uint64_t spill_headroom(spill *pool)
{
    if (!pool)
        return UINT64_MAX;
    pthread_mutex_lock(&pool->lock);
    uint64_t headroom = pool->cap - MIN(pool->in_memory, pool->cap);
    pthread_mutex_unlock(&pool->lock);
    return headroom;
}

bool spill_has_overflowed(spill *pool)
{
    if (!pool)
        return false;
    pthread_mutex_lock(&pool->lock);
    bool overflowed = pool->overflowed;
    pthread_mutex_unlock(&pool->lock);
    return overflowed;
}
