// The folder of packs built from models. An entry is named after its model's path, and holds a stamp: the path, size
// and times of each file that went into it.
#pragma once

#include "pack/pack.h"

#define CACHE_LIMIT_BYTES ((uint64_t)16 << 30)

typedef ARRAY(uint8_t) cache_stamp;

// Creates the folder, and names the model's entry in it.
bool cache_entry_path(char entry[PATH_MAX], const char *model_path, const myr_load_desc *desc, myr_error *error);

// Notes the present state of a file, which need not exist.
bool cache_stamp_add(cache_stamp *stamp, const char *path, myr_error *error);

// NULL if the entry is missing, damaged or stale.
pack *cache_open(const char *entry, const char *model_path);

// The right to make an entry. Zero is none.
typedef struct cache_lock {
    bool is_held;
    int descriptor;
    char path[PATH_MAX];
} cache_lock;

// As cache_open, but if another process is making the entry, waits for that. If there is still none, it takes the lock
// where the folder allows one. Release that once the entry is made, or has failed to be.
pack *cache_open_or_lock(const char *entry, const char *model_path, const myr_observer *observer, cache_lock *lock);
void cache_unlock(cache_lock *lock);

// As cache_folder_trim, for packs. One that is open is locked.
void cache_trim(const char *entry, uint64_t limit);

// Whether a model was opened in this state before. If not, leaves its stamp at `entry` to tell the next time.
bool cache_was_seen(const char *entry, const cache_stamp *stamp);
