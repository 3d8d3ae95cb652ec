// Which pages have a slot in the pool, which are wanted, and which to evict. No GPU and no threads.
//
// A page has a slot only while its parents do, so the resident clusters always hold a whole cut.
#pragma once

#include "pack/pack.h"

#define ROOT_SLOT (NO_INDEX - 1) // root pages live outside the pool, and stay

typedef struct page_state {
    const pack *source;
    uint32_t index; // in its pack
    uint32_t slot;  // NO_INDEX while it has none
    uint64_t last_used;
} page_state;

typedef struct eviction_candidate {
    uint64_t last_used;
    uint32_t page;
} eviction_candidate;

// Zero is empty. Pages are numbered through the models in order.
typedef struct residency {
    ARRAY(page_state) pages;
    ARRAY(uint32_t) slot_pages; // of the first `used_slots`; the rest are free
    size_t used_slots;
    // Lets a page have a slot without its parents. The resident clusters may then have holes, but far fewer pages are
    // needed for a sample that is drawn again until none is missing.
    bool orphans_allowed;
    uint64_t epoch; // pages used in the current one are never evicted
    // Used in this epoch but without a slot, in the order to load them: each after its parents.
    ARRAY(uint32_t) wanted;
    size_t next_wanted;
    ARRAY(uint32_t) pending_parents;
    ARRAY(eviction_candidate) candidates; // the next to go is last
} residency;

bool residency_add_model(residency *table, const pack *source, myr_error *error);
bool residency_add_slots(residency *table, size_t count, myr_error *error);
void residency_free(residency *table);

// Forgets what is wanted, and lets everything used so far be evicted.
void residency_new_epoch(residency *table);

// Marks a page and its ancestors as used.
void residency_use(residency *table, uint32_t page);

// How many wanted pages are still without a slot.
size_t residency_shortfall(const residency *table);

// Gives a slot to the next wanted page, and returns that page. `evicted` is the page that had the slot, or NO_INDEX.
// Returns NO_INDEX if nothing is wanted or every slot is in use.
uint32_t residency_admit(residency *table, uint32_t *evicted);

// Gives the next free slot to a page that had one in an earlier table.
void residency_place(residency *table, uint32_t page, uint64_t last_used);

// Takes every slot back, and forbids orphans.
void residency_clear(residency *table);
