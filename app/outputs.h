// The files that a command writes.
#pragma once

#include "myriad/core.h"

#include <limits.h>

// Case does not matter. `extension` includes its dot.
bool has_extension(const char *path, const char *extension);

// Finds before the long work what would stop `path` from being written after it, and refuses to replace `input`, which
// may be NULL.
bool check_output(const char *path, const char *input, myr_error *error);
