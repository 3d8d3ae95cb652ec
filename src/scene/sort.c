// Groups slots into cells: first by size, so that a mountain does not bloat a cell of pebbles, and by whether they
// fade with distance, so that whole cells do; then by median splits, which unlike a space-filling curve never jump and
// do not mind outliers.
#include "base/jobs.h"
#include "import/pieces.h"
#include "scene/instances.h"

#include <string.h>

enum {
    SIZE_CLASSES = 6,
    CLASSES = 2 * SIZE_CLASSES,
    OCTAVES_PER_CLASS = 3,
    SLOTS_PER_JOB = 1 << 15,
    MAX_SHARED_LEVELS = 8, // below these levels of splits, a job finishes its range alone
    LANE_BYTES = 16,
};

typedef struct item {
    float center[3];
    uint32_t slot;
} item;

_Static_assert(sizeof(item) == LANE_BYTES && sizeof(slot_extra) == LANE_BYTES, "items double as scratch for lanes");

typedef struct range {
    item *items;
    size_t count;
} range;

typedef struct sorter {
    instance_set *set;
    uint32_t threads;
    uint32_t *order; // for each new slot, the old one or NO_INDEX; scratch while the items are listed
    item *items;     // by new slot
    size_t slot_count;
    range classes[CLASSES];
    double typical_octave;
    dvec3 shift; // of the origin
    // The step in progress.
    range splitting;
    uint32_t level, last_level;
    uint8_t *lane;
    size_t lane_stride;
} sorter;

// Means over the slots that draw something.
typedef struct census {
    dvec3 center;
    double size, octave;
} census;

static int octave_of(double size)
{
    return size > 0 ? ilogb(size) : -128;
}

// A seeded sample is enough to place the origin and to tell what size is typical.
static census take_census(const instance_set *set)
{
    enum { SAMPLES = 1024 };
    box samples[SAMPLES];
    uint32_t seed = 1, count = 0;
    for (size_t i = 0; i < MIN(set->used_slots, (size_t)SAMPLES); i++) {
        samples[count] = slot_bounds(set, set->used_slots <= SAMPLES ? i : random_next(&seed) % set->used_slots);
        count += !box_is_empty(samples[count]);
    }
    census mean = {0};
    for (uint32_t i = 0; i < count; i++)
        mean.center = dvec3_add(mean.center, dvec3_scale(box_center(samples[i]), 1.0 / count));
    for (uint32_t i = 0; i < count; i++) {
        mean.size += box_diagonal(box_include(samples[i], mean.center)) / count;
        mean.octave += (double)octave_of(box_diagonal(samples[i])) / count;
    }
    return mean;
}

static int size_class(box bounds, double typical_octave)
{
    if (box_is_empty(bounds))
        return 0;
    int steps = (int)((octave_of(box_diagonal(bounds)) - typical_octave) / OCTAVES_PER_CLASS);
    return CLAMP(steps, 0, SIZE_CLASSES - 1);
}

static int slot_class(const instance_set *set, size_t slot, box bounds, double typical_octave)
{
    const mesh_pose *pose = slot_pose(set, slot);
    return size_class(bounds, typical_octave) + (pose && pose->fade_distance > 0 ? SIZE_CLASSES : 0);
}

static bool classify_slots(void *context, size_t begin, size_t end, myr_error *error)
{
    (void)error;
    const sorter *sort = context;
    const instance_set *set = sort->set;
    for (size_t slot = begin; slot < end; slot++)
        sort->order[slot] = set->extras.items[slot].part == NO_INDEX
                                ? NO_INDEX
                                : (uint32_t)slot_class(set, slot, slot_bounds(set, slot), sort->typical_octave);
    return true;
}

static bool describe_items(void *context, size_t begin, size_t end, myr_error *error)
{
    (void)error;
    const sorter *sort = context;
    for (size_t slot = begin; slot < end; slot++) {
        if (sort->order[slot] == NO_INDEX)
            continue;
        box bounds = slot_bounds(sort->set, slot);
        vec3 center = box_is_empty(bounds) ? (vec3){0} : vec3_from(dvec3_sub(box_center(bounds), sort->shift));
        sort->items[sort->order[slot]] = (item){{center.x, center.y, center.z}, (uint32_t)slot};
    }
    return true;
}

// Turns each old slot's class into the place of its item. Each class starts a new cell.
static void allot_items(sorter *sort)
{
    size_t counts[CLASSES] = {0};
    for (size_t slot = 0; slot < sort->set->used_slots; slot++)
        if (sort->order[slot] != NO_INDEX)
            counts[sort->order[slot]]++;
    for (int i = 0; i < CLASSES; i++) {
        size_t room = DIVIDE_UP(counts[i], CELL_INSTANCES) * CELL_INSTANCES;
        sort->classes[i].items = sort->items + sort->slot_count;
        for (size_t spare = counts[i]; spare < room; spare++)
            sort->classes[i].items[spare].slot = NO_INDEX;
        sort->slot_count += room;
    }
    for (size_t slot = 0; slot < sort->set->used_slots; slot++) {
        if (sort->order[slot] == NO_INDEX)
            continue;
        range *members = &sort->classes[sort->order[slot]];
        sort->order[slot] = (uint32_t)(members->items - sort->items + members->count++);
    }
}

static bool list_items(sorter *sort, myr_error *error)
{
    size_t used = sort->set->used_slots, spare = (size_t)CLASSES * CELL_INSTANCES;
    if (!ALLOCATE_BIG(sort->items, used + spare, error) || !ALLOCATE_BIG(sort->order, used + spare, error) ||
        !instances_reserve(sort->set, spare, error) ||
        !parallel_ranges(sort->threads, used, classify_slots, sort, error))
        return false;
    allot_items(sort);
    return parallel_ranges(sort->threads, used, describe_items, sort, error);
}

static int longest_axis(range span)
{
    vec3 low = {INFINITY, INFINITY, INFINITY}, high = vec3_scale(low, -1);
    for (size_t i = 0; i < span.count; i++) {
        const float *center = span.items[i].center;
        low = vec3_min(low, (vec3){center[0], center[1], center[2]});
        high = vec3_max(high, (vec3){center[0], center[1], center[2]});
    }
    vec3 size = vec3_sub(high, low);
    return size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
}

// Lomuto's partition without branches. Returns how many items are below `pivot`.
static size_t partition(range span, int axis, float pivot)
{
    size_t below = 0;
    for (size_t i = 0; i < span.count; i++) {
        item moved = span.items[i];
        bool is_below = span.items[i].center[axis] < pivot;
        span.items[i] = span.items[below];
        span.items[below] = moved;
        below += is_below;
    }
    return below;
}

// Quickselect: moves the `rank` items that are lowest along the axis to the front.
static void select_lowest(range span, int axis, size_t rank)
{
    uint32_t seed = 1;
    while (rank > 0 && rank < span.count) {
        float a = span.items[random_next(&seed) % span.count].center[axis];
        float b = span.items[random_next(&seed) % span.count].center[axis];
        float c = span.items[random_next(&seed) % span.count].center[axis];
        float pivot = CLAMP(c, MIN(a, b), MAX(a, b));
        size_t below = partition(span, axis, pivot);
        if (rank <= below) {
            span.count = below;
            continue;
        }
        if (below == 0) // the pivot is the lowest value: set all its copies aside
            below = partition(span, axis, nextafterf(pivot, INFINITY));
        if (below == 0) // all have overflowed, and any order will do
            return;
        span = (range){span.items + below, span.count - below};
        rank -= MIN(rank, below);
    }
}

static range half_of(range span, bool upper)
{
    size_t middle = DIVIDE_UP(span.count, CELL_INSTANCES) / 2 * CELL_INSTANCES;
    return upper ? (range){span.items + middle, span.count - middle} : (range){span.items, middle};
}

static void split(range span, bool recurse)
{
    if (span.count <= CELL_INSTANCES)
        return;
    select_lowest(span, longest_axis(span), half_of(span, false).count);
    if (recurse) {
        split(half_of(span, false), true);
        split(half_of(span, true), true);
    }
}

// The bits of `index` are the way down to one range of the current level.
static bool split_job(void *context, size_t index, uint32_t worker, myr_error *error)
{
    (void)worker, (void)error;
    const sorter *sort = context;
    range span = sort->splitting;
    for (uint32_t level = 0; level < sort->level; level++)
        span = half_of(span, index >> level & 1);
    split(span, sort->level == sort->last_level);
    return true;
}

static bool split_class(sorter *sort, range members, myr_error *error)
{
    sort->splitting = members;
    sort->last_level = 0;
    while (sort->last_level < MAX_SHARED_LEVELS && members.count >> sort->last_level > SLOTS_PER_JOB)
        sort->last_level++;
    for (sort->level = 0; sort->level <= sort->last_level; sort->level++)
        if (!parallel_for(sort->threads, (size_t)1 << sort->level, split_job, sort, error))
            return false;
    return true;
}

static bool for_all_slots(sorter *sort, range_function *job, myr_error *error)
{
    return parallel_ranges(sort->threads, sort->slot_count, job, sort, error);
}

static bool gather_lane(void *context, size_t begin, size_t end, myr_error *error)
{
    (void)error;
    const sorter *sort = context;
    for (size_t slot = begin; slot < end; slot++)
        if (sort->order[slot] != NO_INDEX)
            memcpy(&sort->items[slot], sort->lane + sort->order[slot] * sort->lane_stride, LANE_BYTES);
    return true;
}

static bool store_lane(void *context, size_t begin, size_t end, myr_error *error)
{
    (void)error;
    const sorter *sort = context;
    for (size_t slot = begin; slot < end; slot++)
        memcpy(sort->lane + slot * sort->lane_stride, &sort->items[slot], LANE_BYTES);
    return true;
}

// Moves 16 bytes of every element at a time, which needs a quarter of the memory of a second array of slots.
static bool reorder(sorter *sort, void *array, size_t stride, myr_error *error)
{
    sort->lane_stride = stride;
    for (sort->lane = array; sort->lane < (uint8_t *)array + stride; sort->lane += LANE_BYTES)
        if (!for_all_slots(sort, gather_lane, error) || !for_all_slots(sort, store_lane, error))
            return false;
    return true;
}

static bool settle_slots(void *context, size_t begin, size_t end, myr_error *error)
{
    (void)error;
    const sorter *sort = context;
    instance_set *set = sort->set;
    for (size_t slot = begin; slot < end; slot++) {
        if (sort->order[slot] == NO_INDEX) {
            set->slots.items[slot] = FREE_SLOT;
            set->extras.items[slot].part = NO_INDEX;
        } else {
            set->parts.items[set->extras.items[slot].part].slot = (uint32_t)slot;
            slot_set_translation(set, slot, dvec3_sub(slot_translation(set, slot), sort->shift));
        }
    }
    return true;
}

static bool move_slots(sorter *sort, myr_error *error)
{
    instance_set *set = sort->set;
    set->used_slots = 0;
    for (size_t slot = 0; slot < sort->slot_count; slot++)
        if ((sort->order[slot] = sort->items[slot].slot) != NO_INDEX)
            set->used_slots = slot + 1;
    // Shrinking leaves the old slots readable.
    instances_resize(set, sort->slot_count / CELL_INSTANCES);
    set->origin = dvec3_add(set->origin, sort->shift);
    return reorder(sort, set->slots.items, sizeof(mesh_instance), error) &&
           reorder(sort, set->extras.items, sizeof(slot_extra), error) && for_all_slots(sort, settle_slots, error);
}

bool instances_sort(instance_set *set, uint32_t threads, myr_error *error)
{
    census mean = take_census(set);
    sorter sort = {.set = set, .threads = set->used_slots > SLOTS_PER_JOB ? threads : 1, .typical_octave = mean.octave};
    if (dvec3_length(mean.center) > 4 * mean.size)
        sort.shift = mean.center;
    bool ok = list_items(&sort, error);
    for (int i = 0; ok && i < CLASSES; i++)
        ok = split_class(&sort, sort.classes[i], error);
    ok = ok && move_slots(&sort, error);
    free(sort.items);
    free(sort.order);
    return ok;
}
