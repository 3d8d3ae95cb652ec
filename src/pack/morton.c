// Triangles are dealt into buckets by the high bits of their keys, and each bucket is then sorted in the cache.
#include "pack/morton.h"

#include "base/jobs.h"
#include "pack/hull.h"
#include "pack/spatial.h"

enum { AXIS_CELLS = 1024, DIGIT_BITS = 9, DIGITS = 1 << DIGIT_BITS, BLOCKS = 32, MATERIAL_RUN = 2048 };

typedef struct sorter {
    const mesh *source;
    morton_order *order;
    vec3 corner;
    float scale;
    uint32_t *vertex_keys;
    uint32_t (*cursors)[MORTON_BUCKETS]; // of each block of triangles
} sorter;

static bool key_vertices(void *context, size_t block, uint32_t worker, myr_error *error)
{
    (void)worker, (void)error;
    const sorter work = *(const sorter *)context;
    uint32_t spread[AXIS_CELLS] = {0}; // with two zeros after each bit
    for (uint32_t cell = 1; cell < AXIS_CELLS; cell++)
        spread[cell] = spread[cell / 2] << 3 | cell % 2;
    size_t end = part_start(work.source->vertex_count, BLOCKS, block + 1);
    for (size_t v = part_start(work.source->vertex_count, BLOCKS, block); v < end; v++) {
        vec3 offset = vec3_sub(work.source->positions[v], work.corner);
        work.vertex_keys[v] = spread[cell_along(offset.x, work.scale, AXIS_CELLS)] |
                              spread[cell_along(offset.y, work.scale, AXIS_CELLS)] << 1 |
                              spread[cell_along(offset.z, work.scale, AXIS_CELLS)] << 2;
    }
    return true;
}

// Only counts, until there are entries to fill.
static bool deal_block(void *context, size_t block, uint32_t worker, myr_error *error)
{
    (void)worker, (void)error;
    const sorter *work = context;
    const uint32_t *keys = work->vertex_keys, *indices = work->source->indices;
    uint32_t *cursors = work->cursors[block];
    morton_entry *entries = work->order->entries;
    size_t end = part_start(work->source->triangle_count, BLOCKS, block + 1);
    for (size_t t = part_start(work->source->triangle_count, BLOCKS, block); t < end; t++) {
        uint32_t a = keys[indices[3 * t]], b = keys[indices[3 * t + 1]], c = keys[indices[3 * t + 2]];
        uint32_t key = MIN(MIN(a, b), c), place = cursors[key >> 2 * DIGIT_BITS]++;
        if (entries)
            entries[place] = (morton_entry){key, (uint32_t)t};
    }
    return true;
}

static void sort_by_digit(const morton_entry *from, morton_entry *to, size_t count, int shift)
{
    uint32_t places[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        places[(from[i].key >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        places[digit] += places[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[places[(from[i].key >> shift) % DIGITS]++] = from[i];
}

static void sort_by_low_digits(morton_entry *entries, morton_entry *scratch, size_t count)
{
    sort_by_digit(entries, scratch, count, 0);
    sort_by_digit(scratch, entries, count, DIGIT_BITS);
}

static bool sort_bucket(void *context, size_t bucket, uint32_t worker, myr_error *error)
{
    (void)worker;
    const sorter *work = context;
    morton_entry *entries = work->order->entries + work->order->starts[bucket], *scratch;
    size_t count = work->order->starts[bucket + 1] - work->order->starts[bucket];
    if (count == 0)
        return true;
    if (!SPILL_ALLOCATE(work->source->spill, scratch, count, IN_ORDER, error))
        return false;
    sort_by_low_digits(entries, scratch, count);
    for (size_t first = 0; work->source->vertex_materials && first < count; first += MATERIAL_RUN) {
        size_t length = MIN(count - first, (size_t)MATERIAL_RUN);
        for (size_t i = first; i < first + length; i++)
            entries[i].key = triangle_material(work->source, entries[i].triangle);
        sort_by_low_digits(entries + first, scratch, length);
    }
    spill_free(work->source->spill, scratch);
    return true;
}

// Turns each block's counts into the places where its triangles go.
static void place_blocks(const sorter *work)
{
    uint32_t total = 0;
    for (size_t bucket = 0; bucket < MORTON_BUCKETS; bucket++) {
        for (size_t block = 0; block < BLOCKS; block++) {
            uint32_t *cursor = &work->cursors[block][bucket];
            total += *cursor;
            *cursor = total - *cursor;
        }
        work->order->starts[bucket + 1] = total;
    }
}

static bool deal_triangles(sorter *work, uint32_t threads, myr_error *error)
{
    morton_order *order = work->order;
    if (!parallel_for(threads, BLOCKS, key_vertices, work, error) ||
        !parallel_for(threads, BLOCKS, deal_block, work, error))
        return false;
    place_blocks(work);
    return SPILL_ALLOCATE(work->source->spill, order->entries, work->source->triangle_count, IN_ORDER, error) &&
           parallel_for(threads, BLOCKS, deal_block, work, error);
}

bool morton_sort(const mesh *source, uint32_t threads, morton_order *order, myr_error *error)
{
    *order = (morton_order){0};
    float_box around = sample_box(source);
    vec3 size = vec3_sub(around.max, around.min);
    sorter work = {source, order, around.min, AXIS_CELLS / MAX(size.x, MAX(size.y, size.z))};
    bool done = SPILL_ALLOCATE(source->spill, work.vertex_keys, source->vertex_count, ANY_ORDER, error) &&
                ALLOCATE(work.cursors, BLOCKS, error) && deal_triangles(&work, threads, error);
    spill_free(source->spill, work.vertex_keys);
    free(work.cursors);
    return done && parallel_for(threads, MORTON_BUCKETS, sort_bucket, &work, error);
}
