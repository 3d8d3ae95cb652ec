// What Emscripten's C library declares but lacks.
#include <stdlib.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
void *reallocarray(void *items, size_t count, size_t item_size)
{
    size_t size;
    return __builtin_mul_overflow(count, item_size, &size) ? NULL : realloc(items, size);
}
