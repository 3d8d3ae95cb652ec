// The GPU memory that holds pages, and the page table that says where each one is.
#pragma once

#include "geometry/residency.h"
#include "gpu/gpu.h"
#include "scene/drawable.h"

// A buffer of slots, or of root pages.
typedef struct page_block {
    gpu_buffer *buffer;
    bool is_needed; // only while unused ones are sought
    struct page_block *next;
} page_block;

typedef struct page_location {
    page_block *block;
    uint64_t offset;
} page_location;

typedef struct pooled_model {
    shared_pack *held;
    uint32_t first_page;
    page_block *roots; // NULL until they are placed
} pooled_model;

// Zero, with the first two set, is empty.
typedef struct page_pool {
    myr_device *device;
    uint64_t budget, bytes;
    residency table;
    ARRAY(pooled_model) models; // by the scene's slots
    uint32_t root_pages, resident_pages;
    page_block *blocks;
    ARRAY(page_location) slots;
    ARRAY(uint64_t) addresses; // the page table
    ARRAY(bool) changed;       // whether the GPU's copy of each stretch of it is out of date
    gpu_buffer *page_table;
} page_pool;

void pool_free(page_pool *pool);

// Numbers the pages through the scene's present models. Those that stay keep their pages; the memory of those that
// went is freed. Every page that has a slot must have its address. After a failure the pool can only be freed.
bool pool_follow_models(page_pool *pool, const drawable_scene *scene, myr_error *error);

// Memory for root pages, for which all other pages give way if they must.
page_block *pool_add_roots(page_pool *pool, uint64_t size, myr_error *error);

// Adds slots until `needed` are free, as far as the budget allows.
bool pool_grow(page_pool *pool, size_t needed, myr_error *error);

// Its bytes after it next grows.
uint64_t pool_appetite(const page_pool *pool);

// 0 for a page that has gone.
void pool_set_address(page_pool *pool, uint32_t page, uint64_t address);
void pool_evict_everything(page_pool *pool);

// Records the upload of the addresses that changed.
void pool_write_page_table(page_pool *pool, gpu_commands *commands);
