// What a driver has compiled, kept in the user's cache folder. A cache that cannot be read or written costs only time,
// so its errors go unreported.
#pragma once

#include "gpu/backend.h"

// The folder stays near this size, by losing the entries that were least recently used.
enum { CODE_CACHE_LIMIT_BYTES = 256 << 20 };

// Each driver has keys of its own. Returns the code, which lies in `file`, or nothing. Unmap `file` in either case.
bytes code_cache_read(const myr_device *device, uint64_t key, bytes *file);
bool code_cache_write(const myr_device *device, uint64_t key, bytes code);
