#include "geometry/page_pool.h"

enum { SLOTS_PER_BLOCK = 256, PAGES_PER_FLAG = 64 };

static page_block *add_block(page_pool *pool, uint64_t size, myr_error *error)
{
    page_block *block;
    if (!ALLOCATE(block, 1, error))
        return NULL;
    if (!(block->buffer = gpu_buffer_create(pool->device, size, GPU_MEMORY_DEVICE, "geometry", error))) {
        free(block);
        return NULL;
    }
    pool->bytes += block->buffer->size;
    block->next = pool->blocks;
    return pool->blocks = block;
}

static void sweep_blocks(page_pool *pool)
{
    for (page_block **link = &pool->blocks, *block; (block = *link);) {
        if (block->is_needed) {
            block->is_needed = false;
            link = &block->next;
            continue;
        }
        *link = block->next;
        pool->bytes -= block->buffer->size;
        gpu_buffer_destroy(pool->device, block->buffer);
        free(block);
    }
}

static void free_unused_blocks(page_pool *pool)
{
    for (size_t i = 0; i < pool->models.count; i++)
        if (pool->models.items[i].roots)
            pool->models.items[i].roots->is_needed = true;
    size_t kept = 0;
    for (size_t slot = 0; slot < pool->slots.count; slot++) {
        page_location place = pool->slots.items[slot];
        place.block->is_needed |= slot < pool->table.used_slots;
        if (place.block->is_needed)
            pool->slots.items[kept++] = place;
    }
    pool->slots.count = pool->table.slot_pages.count = kept;
    sweep_blocks(pool);
}

// All but the GPU's memory.
static void free_tables(page_pool *pool)
{
    for (size_t i = 0; i < pool->models.count; i++)
        shared_pack_release(pool->models.items[i].held);
    residency_free(&pool->table);
    free(pool->models.items);
    free(pool->slots.items);
    free(pool->addresses.items);
    free(pool->changed.items);
}

void pool_free(page_pool *pool)
{
    sweep_blocks(pool);
    gpu_buffer_destroy(pool->device, pool->page_table);
    free_tables(pool);
}

void pool_set_address(page_pool *pool, uint32_t page, uint64_t address)
{
    pool->resident_pages += address ? 1 : -1;
    pool->addresses.items[page] = address;
    pool->changed.items[page / PAGES_PER_FLAG] = true;
}

void pool_evict_everything(page_pool *pool)
{
    for (size_t slot = 0; slot < pool->table.used_slots; slot++)
        pool_set_address(pool, pool->table.slot_pages.items[slot], 0);
    residency_clear(&pool->table);
}

// Tables for the scene's models, with no page in memory and room for `slots`.
static bool make_tables(page_pool *pool, const drawable_scene *scene, size_t slots, myr_error *error)
{
    if (!ARRAY_RESERVE(pool->models, scene->model_count, error))
        return false;
    for (uint32_t i = 0; i < scene->model_count; i++) {
        pool->models.items[pool->models.count++] =
            (pooled_model){shared_pack_hold(scene->model_slots[i].shared), (uint32_t)pool->table.pages.count};
        pool->root_pages += scene->models[i]->root_page_count;
        if (!residency_add_model(&pool->table, scene->models[i], error))
            return false;
    }
    size_t pages = pool->table.pages.count, flags = DIVIDE_UP(pages, PAGES_PER_FLAG);
    if (!ALLOCATE(pool->addresses.items, pages, error) || !ALLOCATE(pool->changed.items, flags, error) ||
        !ARRAY_RESERVE(pool->slots, slots, error) || !residency_add_slots(&pool->table, slots, error))
        return false;
    pool->addresses.count = pages;
    pool->changed.count = flags;
    memset(pool->changed.items, true, flags);
    return true;
}

// Leaves the slots that it takes from `old` without a block.
static void carry_model(page_pool *pool, page_pool *old, size_t index, uint32_t page_count)
{
    const pooled_model *from = &old->models.items[index];
    pooled_model *to = &pool->models.items[index];
    to->roots = from->roots;
    for (uint32_t i = 0; i < page_count; i++) {
        const page_state *state = &old->table.pages.items[from->first_page + i];
        if (state->slot == NO_INDEX)
            continue;
        pool_set_address(pool, to->first_page + i, old->addresses.items[from->first_page + i]);
        if (state->slot == ROOT_SLOT)
            continue;
        residency_place(&pool->table, to->first_page + i, state->last_used);
        pool->slots.items[pool->slots.count++] = old->slots.items[state->slot];
        old->slots.items[state->slot].block = NULL;
    }
}

bool pool_follow_models(page_pool *pool, const drawable_scene *scene, myr_error *error)
{
    page_pool old = *pool;
    *pool = (page_pool){old.device,
                        old.budget,
                        old.bytes,
                        .table = {.orphans_allowed = old.table.orphans_allowed, .epoch = old.table.epoch},
                        .blocks = old.blocks,
                        .page_table = old.page_table};
    bool made = make_tables(pool, scene, old.slots.count, error);
    if (made) {
        for (size_t i = 0; i < old.models.count; i++)
            if (old.models.items[i].held == pool->models.items[i].held)
                carry_model(pool, &old, i, scene->models[i]->page_count);
        for (size_t slot = 0; slot < old.slots.count; slot++)
            if (old.slots.items[slot].block)
                pool->slots.items[pool->slots.count++] = old.slots.items[slot];
        free_unused_blocks(pool);
    }
    free_tables(&old);
    return made && gpu_buffer_reserve(pool->device, &pool->page_table, pool->addresses.count * sizeof(uint64_t),
                                      GPU_MEMORY_DEVICE, "the page table", error);
}

page_block *pool_add_roots(page_pool *pool, uint64_t size, myr_error *error)
{
    if (size > pool->budget - pool->bytes) {
        pool_evict_everything(pool);
        free_unused_blocks(pool);
    }
    if (size <= pool->budget - pool->bytes)
        return add_block(pool, size, error);
    error_set(error, MYR_ERROR_MEMORY, "the coarsest levels of the scene need %.1f MiB, but geometry may use %.1f",
              (double)(pool->bytes + size) / (1 << 20), (double)pool->budget / (1 << 20));
    return NULL;
}

static size_t slots_in_next_block(const page_pool *pool)
{
    size_t most = pool->addresses.count - pool->root_pages, useful = most - MIN(pool->slots.count, most);
    size_t affordable = (pool->budget - pool->bytes) / PAGE_BYTES;
    return MIN(MIN(useful, affordable), (size_t)SLOTS_PER_BLOCK);
}

uint64_t pool_appetite(const page_pool *pool)
{
    return pool->bytes + slots_in_next_block(pool) * PAGE_BYTES;
}

bool pool_grow(page_pool *pool, size_t needed, myr_error *error)
{
    for (size_t count; pool->slots.count - pool->table.used_slots < needed && (count = slots_in_next_block(pool));) {
        page_block *block = add_block(pool, count * PAGE_BYTES, error);
        if (!block || !ARRAY_RESERVE(pool->slots, pool->slots.count + count, error) ||
            !residency_add_slots(&pool->table, count, error))
            return false;
        for (size_t i = 0; i < count; i++)
            pool->slots.items[pool->slots.count++] = (page_location){block, i * PAGE_BYTES};
    }
    return true;
}

void pool_write_page_table(page_pool *pool, gpu_commands *commands)
{
    for (size_t flag = 0; flag < pool->changed.count; flag++) {
        size_t first = flag * PAGES_PER_FLAG;
        for (; flag < pool->changed.count && pool->changed.items[flag]; flag++)
            pool->changed.items[flag] = false;
        size_t end = MIN(flag * PAGES_PER_FLAG, pool->addresses.count);
        if (end > first)
            gpu_write(commands, pool->page_table, first * sizeof(uint64_t), pool->addresses.items + first,
                      (end - first) * sizeof(uint64_t));
    }
}
