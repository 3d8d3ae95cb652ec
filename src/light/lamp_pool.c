#include "light/lamp_pool.h"

#include "base/maths.h"
#include "base/memory.h"

void lamp_pool_free(lamp_pool *pool, myr_device *device)
{
    gpu_buffer_destroy(device, pool->maps);
    free(pool->taken);
    *pool = (lamp_pool){0};
}

bool lamp_pool_renew(lamp_pool *pool, myr_device *device, uint64_t size, myr_error *error)
{
    lamp_pool_free(pool, device);
    for (pool->size = LAMP_POOL_UNIT; pool->size < MIN(size, LARGEST_LAMP_POOL);)
        pool->size *= 2;
    pool->maps = gpu_buffer_create(device, pool->size * sizeof(float), GPU_MEMORY_DEVICE, "lamps' shadow maps", error);
    return pool->maps && ALLOCATE(pool->taken, pool->size / LAMP_POOL_UNIT, error);
}

// A map starts at a multiple of its own size, so that small ones do not cut up the room for large ones.
bool lamp_pool_take(lamp_pool *pool, uint32_t side, uint32_t *offset)
{
    size_t length = side * side / LAMP_POOL_UNIT, units = pool->size / LAMP_POOL_UNIT;
    for (size_t start = 0; start < units; start += length) {
        const uint8_t *gap = memchr(pool->taken + start, 0, units - start);
        start = gap ? DIVIDE_UP((size_t)(gap - pool->taken), length) * length : units;
        if (start + length <= units && !memchr(pool->taken + start, 1, length)) {
            memset(pool->taken + start, 1, length);
            *offset = (uint32_t)start * LAMP_POOL_UNIT;
            return true;
        }
    }
    return false;
}

void lamp_pool_give_back(lamp_pool *pool, uint32_t side, uint32_t offset)
{
    memset(pool->taken + offset / LAMP_POOL_UNIT, 0, side * side / LAMP_POOL_UNIT);
}
