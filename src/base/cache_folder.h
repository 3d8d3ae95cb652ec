// Keeping a folder of cached files within a size. An entry's name is a key in hexadecimal, and then a suffix.
#pragma once

#include <stdint.h>

enum { CACHE_KEY_DIGITS = 16 };

void cache_mark_used(const char *entry);

// Removes the least recently used entries beside `entry` until they all fit in `limit` bytes. That one stays, and so do
// those on which a reader holds a lock, which another host of a network file system would lose.
void cache_folder_trim(const char *entry, const char *suffix, uint64_t limit);
