// The memory that lamps' shadow maps share. Their sides are powers of two.
#pragma once

#include "gpu/gpu.h"

enum { SMALLEST_LAMP_MAP = 32, LAMP_POOL_UNIT = SMALLEST_LAMP_MAP * SMALLEST_LAMP_MAP, LARGEST_LAMP_POOL = 64 << 20 };

// Zero is empty. Sizes and offsets are in texels.
typedef struct lamp_pool {
    gpu_buffer *maps;
    uint8_t *taken; // for each unit
    uint32_t size;
} lamp_pool;

// Replaces it with an unused one of at least that size, up to the largest.
bool lamp_pool_renew(lamp_pool *pool, myr_device *device, uint64_t size, myr_error *error);
void lamp_pool_free(lamp_pool *pool, myr_device *device);

// False if there is no room. Taken largest first, maps leave no gaps in an unused pool.
bool lamp_pool_take(lamp_pool *pool, uint32_t side, uint32_t *offset);
void lamp_pool_give_back(lamp_pool *pool, uint32_t side, uint32_t offset);
