#include "base/memory.h"

#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20 };

static void report_exhausted(size_t count, size_t item_size, myr_error *error)
{
    error_set(error, MYR_ERROR_MEMORY, "out of memory: could not allocate %.1f MiB",
              (double)count * (double)item_size / (1 << 20));
}

void *allocate(size_t count, size_t item_size, myr_error *error)
{
    void *items = calloc(count ? count : 1, item_size);
    if (!items)
        report_exhausted(count, item_size, error);
    return items;
}

// Faulting in small pages costs more than filling them. Advice on only a part of the block's mapping would split it,
// and realloc would then have to copy.
static void *prefer_huge_pages(void *items, size_t size)
{
    if (items && size >= 4 * HUGE_PAGE) {
        size_t lead = (uintptr_t)items % (uintptr_t)getpagesize();
        madvise((char *)items - lead, lead + size, MADV_HUGEPAGE);
    }
    return items;
}

void *allocate_big(size_t count, size_t item_size, myr_error *error)
{
    return prefer_huge_pages(allocate(count, item_size, error), count * item_size);
}

void *array_grow(void *items, size_t *capacity, size_t needed, size_t item_size, myr_error *error)
{
    size_t roomy = *capacity + *capacity / 2 + 8;
    size_t grown_capacity = needed > roomy ? needed : roomy;
    void *grown = reallocarray(items, grown_capacity, item_size);
    if (!grown) {
        report_exhausted(grown_capacity, item_size, error);
        return items;
    }
    *capacity = grown_capacity;
    return prefer_huge_pages(grown, grown_capacity * item_size);
}
