#include "geometry/residency.h"

bool residency_add_model(residency *table, const pack *source, myr_error *error)
{
    size_t total = table->pages.count + source->page_count;
    if (!ARRAY_RESERVE(table->pages, total, error) || !ARRAY_RESERVE(table->wanted, total, error) ||
        !ARRAY_RESERVE(table->pending_parents, total, error))
        return false;
    for (uint32_t index = 0; index < source->page_count; index++)
        table->pages.items[table->pages.count++] =
            (page_state){source, index, index < source->root_page_count ? ROOT_SLOT : NO_INDEX, 0};
    return true;
}

bool residency_add_slots(residency *table, size_t count, myr_error *error)
{
    size_t total = table->slot_pages.count + count;
    if (!ARRAY_RESERVE(table->slot_pages, total, error) || !ARRAY_RESERVE(table->candidates, total, error))
        return false;
    table->slot_pages.count = total;
    return true;
}

void residency_free(residency *table)
{
    free(table->pages.items);
    free(table->slot_pages.items);
    free(table->wanted.items);
    free(table->pending_parents.items);
    free(table->candidates.items);
}

void residency_new_epoch(residency *table)
{
    table->epoch++;
    table->wanted.count = table->next_wanted = 0;
}

static int ascending(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static void mark(residency *table, uint32_t page)
{
    page_state *state = &table->pages.items[page];
    if (state->last_used == table->epoch)
        return;
    state->last_used = table->epoch;
    table->pending_parents.items[table->pending_parents.count++] = page;
    if (state->slot == NO_INDEX)
        table->wanted.items[table->wanted.count++] = page;
}

void residency_use(residency *table, uint32_t page)
{
    size_t first_new = table->wanted.count;
    mark(table, page);
    while (table->pending_parents.count) {
        uint32_t child = table->pending_parents.items[--table->pending_parents.count];
        const page_state *state = &table->pages.items[child];
        const pack_page *links = &state->source->pages[state->index];
        for (uint32_t i = 0; i < links->parent_count && !table->orphans_allowed; i++)
            mark(table, child - state->index + state->source->page_parents[links->first_parent + i]);
    }
    // Parents have lower numbers than their children.
    if (table->wanted.count > first_new + 1)
        qsort(table->wanted.items + first_new, table->wanted.count - first_new, sizeof(uint32_t), ascending);
}

size_t residency_shortfall(const residency *table)
{
    return table->wanted.count - table->next_wanted;
}

// A parent was used no earlier than its children and has a lower number, so it goes after all of them.
static int later_to_evict_first(const void *left, const void *right)
{
    const eviction_candidate *a = left, *b = right;
    return a->last_used != b->last_used ? (a->last_used < b->last_used ? 1 : -1) : ascending(&a->page, &b->page);
}

static void list_candidates(residency *table)
{
    for (size_t slot = 0; slot < table->used_slots; slot++) {
        uint32_t page = table->slot_pages.items[slot];
        uint64_t last_used = table->pages.items[page].last_used;
        if (last_used < table->epoch)
            table->candidates.items[table->candidates.count++] = (eviction_candidate){last_used, page};
    }
    if (table->candidates.count)
        qsort(table->candidates.items, table->candidates.count, sizeof(eviction_candidate), later_to_evict_first);
}

// The sorted list serves many frames. A page that was used since it was listed is passed over.
static uint32_t next_candidate(residency *table)
{
    while (table->candidates.count) {
        eviction_candidate candidate = table->candidates.items[--table->candidates.count];
        if (table->pages.items[candidate.page].last_used == candidate.last_used)
            return candidate.page;
    }
    return NO_INDEX;
}

uint32_t residency_admit(residency *table, uint32_t *evicted)
{
    *evicted = NO_INDEX;
    if (residency_shortfall(table) == 0)
        return NO_INDEX;
    uint32_t slot = (uint32_t)table->used_slots;
    if (table->used_slots < table->slot_pages.count) {
        table->used_slots++;
    } else {
        if ((*evicted = next_candidate(table)) == NO_INDEX) {
            list_candidates(table);
            if ((*evicted = next_candidate(table)) == NO_INDEX)
                return NO_INDEX;
        }
        slot = table->pages.items[*evicted].slot;
        table->pages.items[*evicted].slot = NO_INDEX;
    }
    uint32_t page = table->wanted.items[table->next_wanted++];
    table->pages.items[page].slot = slot;
    table->slot_pages.items[slot] = page;
    return page;
}

void residency_place(residency *table, uint32_t page, uint64_t last_used)
{
    table->pages.items[page].slot = (uint32_t)table->used_slots;
    table->pages.items[page].last_used = last_used;
    table->slot_pages.items[table->used_slots++] = page;
}

void residency_clear(residency *table)
{
    while (table->used_slots > 0)
        table->pages.items[table->slot_pages.items[--table->used_slots]].slot = NO_INDEX;
    table->candidates.count = 0;
    table->orphans_allowed = false;
    residency_new_epoch(table);
}
