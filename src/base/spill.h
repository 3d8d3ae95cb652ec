// Big arrays under a cap on resident memory. Those that do not fit are mapped from nameless files, and a thread hands
// their pages back to the system whenever the process nears the cap. Their contents never depend on the cap.
//
// Any thread may call these. A NULL spill has no cap.
#pragma once

#include "base/file.h"

typedef struct spill spill;

// `requested_mib` in bytes, or for 0 what suits this machine.
uint64_t memory_cap(uint32_t requested_mib);

// The most that a default cap may be: half of the machine's or container's memory.
uint32_t memory_ceiling_mib(void);

// The cap is on top of what the process holds now. The default one rises as far as the ceiling to keep
// ANY_ORDER arrays off the disk. Files go in `folder`, or with NULL in the user's cache folder; it is created when
// first needed.
spill *spill_create(uint32_t cap_mib, const char *folder, myr_error *error);

// Free its arrays first.
void spill_destroy(spill *pool);

// Arrays that are worked through in order lose little on disk, so they leave the memory to the others.
typedef enum access_order { ANY_ORDER, IN_ORDER } access_order;

// Zeroed memory. Its disk space is reserved at once, so a full disk is an error here and never a fault later.
void *spill_allocate(spill *pool, size_t count, size_t item_size, access_order order, myr_error *error);
#define SPILL_ALLOCATE(pool, pointer, count, order, error)                                                             \
    (((pointer) = spill_allocate(pool, count, sizeof *(pointer), order, error)) != NULL)

// These two also take memory from malloc. Growing returns NULL on failure, and leaves `items` as it was.
void *spill_grow(spill *pool, void *items, size_t count, size_t item_size, myr_error *error);
void spill_free(spill *pool, void *items);

// Keeps a file from file_map_open under the cap too, until the next call, which drops what is left of it.
void spill_watch(spill *pool, bytes file, int descriptor);

// The part of the cap that arrays have not taken, in bytes.
uint64_t spill_headroom(spill *pool);

// Whether any array has gone to disk.
bool spill_has_overflowed(spill *pool);
