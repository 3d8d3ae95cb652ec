#include "pack/grouping.h"

#include "base/jobs.h"
#include "pack/spatial.h"

#include <meshoptimizer.h>
#include <stdatomic.h>
#include <string.h>

#define SEVERAL_GROUPS (NO_INDEX - 1)

enum { MAX_LINKS = 128 }; // of clusters at one position
enum { TARGET_CLUSTERS = 16, PART_CLUSTERS = 1024, OWNER_BITS = 24, SEVERAL_PARTS = (1 << OWNER_BITS) - 1 };

// Each cluster as its centre and its shared positions, which is all that grouping needs to know.
typedef struct outlines {
    vec3 *positions;
    uint32_t *ids;    // equal for equal positions
    uint32_t *counts; // for each cluster
    size_t total;
} outlines;

static bool trace_outlines(const cluster_list *clusters, outlines *traced, myr_error *error)
{
    if (!ALLOCATE(traced->counts, clusters->count, error))
        return false;
    for (size_t c = 0; c < clusters->count; c++) {
        traced->counts[c] = 1;
        for (uint32_t v = 0; v < clusters->items[c]->vertex_count; v++)
            traced->counts[c] += clusters->items[c]->flags[v] & VERTEX_SHARED;
        traced->total += traced->counts[c];
    }
    if (!ALLOCATE(traced->positions, traced->total + 1, error) || !ALLOCATE(traced->ids, traced->total + 1, error))
        return false;
    vec3 *position = traced->positions;
    for (size_t c = 0; c < clusters->count; c++) {
        const build_cluster *member = clusters->items[c];
        *position++ = member->center;
        for (uint32_t v = 0; v < member->vertex_count; v++) {
            *position = member->vertices[v].position;
            position += member->flags[v] & VERTEX_SHARED;
        }
    }
    meshopt_generatePositionRemap(traced->ids, &traced->positions->x, traced->total, sizeof(vec3));
    return true;
}

// Partitioning takes cubic time in the clusters that meet at a point, such as a scanner's invalid samples at the
// origin. So past a limit, each use of a position counts as a position of its own.
static bool partition_outlines(const outlines *traced, size_t count, uint32_t *groups, uint32_t *group_count,
                               myr_error *error)
{
    uint32_t *links;
    if (!ALLOCATE(links, 2 * traced->total, error))
        return false;
    uint32_t *uses = links + traced->total;
    for (uint32_t i = 0; i < traced->total; i++)
        links[i] = uses[traced->ids[i]]++ < MAX_LINKS ? traced->ids[i] : i;
    // Groups exceed the target by at most a third.
    *group_count =
        (uint32_t)meshopt_partitionClusters(groups, links, traced->total, traced->counts, count, &traced->positions->x,
                                            traced->total, sizeof(vec3), TARGET_CLUSTERS);
    free(links);
    return true;
}

static bool lock_borders(const cluster_list *clusters, const outlines *traced, const uint32_t *groups, myr_error *error)
{
    uint32_t *owners;
    if (!ALLOCATE(owners, traced->total, error))
        return false;
    memset(owners, 0xff, traced->total * sizeof *owners);
    const uint32_t *id = traced->ids;
    for (size_t c = 0; c < clusters->count; id += traced->counts[c++])
        for (uint32_t i = 1; i < traced->counts[c]; i++)
            owners[id[i]] = (owners[id[i]] == NO_INDEX) | (owners[id[i]] == groups[c]) ? groups[c] : SEVERAL_GROUPS;
    id = traced->ids;
    for (size_t c = 0; c < clusters->count; c++) {
        build_cluster *member = clusters->items[c];
        id++;
        for (uint32_t v = 0; v < member->vertex_count; v++) {
            uint32_t shared = member->flags[v] & VERTEX_SHARED;
            member->flags[v] |= (uint8_t)((shared & (owners[*id] == SEVERAL_GROUPS)) * VERTEX_LOCKED);
            id += shared;
        }
    }
    free(owners);
    return true;
}

static bool sort_into_groups(cluster_list *clusters, const uint32_t *groups, uint32_t count, uint32_t *starts,
                             myr_error *error)
{
    sort_point *centers = NULL;
    uint32_t *cursors = NULL;
    build_cluster **sorted = NULL;
    bool done =
        ALLOCATE(centers, count, error) && ALLOCATE(cursors, count, error) && ALLOCATE(sorted, clusters->count, error);
    if (done) {
        for (size_t c = 0; c < clusters->count; c++) {
            centers[groups[c]] = (sort_point){.position = clusters->items[c]->center, .index = groups[c]};
            cursors[groups[c]]++;
        }
        divide_points(centers, count, count);
        starts[0] = 0;
        for (uint32_t g = 0; g < count; g++) {
            starts[g + 1] = starts[g] + cursors[centers[g].index];
            cursors[centers[g].index] = starts[g];
        }
        for (size_t c = 0; c < clusters->count; c++)
            sorted[cursors[groups[c]]++] = clusters->items[c];
        memcpy(clusters->items, sorted, clusters->count * sizeof *sorted);
    }
    free(centers);
    free(cursors);
    free(sorted);
    return done;
}

static bool group_part(cluster_list *clusters, uint32_t *starts, uint32_t *group_count, myr_error *error)
{
    // A group that would not simplify leaves its clusters with old locks.
    for (size_t c = 0; c < clusters->count; c++)
        for (uint32_t v = 0; v < CLUSTER_MAX_VERTICES; v++)
            clusters->items[c]->flags[v] &= ~VERTEX_LOCKED;
    if (clusters->count < GROUP_CLUSTERS) {
        *group_count = 1;
        starts[0] = 0;
        starts[1] = (uint32_t)clusters->count;
        return true;
    }
    outlines traced = {0};
    uint32_t *groups = NULL;
    bool done = trace_outlines(clusters, &traced, error) && ALLOCATE(groups, clusters->count, error) &&
                partition_outlines(&traced, clusters->count, groups, group_count, error) &&
                lock_borders(clusters, &traced, groups, error) &&
                sort_into_groups(clusters, groups, *group_count, starts, error);
    free(traced.positions);
    free(traced.ids);
    free(traced.counts);
    free(groups);
    return done;
}

// Many clusters are divided in space, and each part is grouped by a job of its own.
typedef struct list_part {
    cluster_list clusters; // a run of the whole list
    uint32_t *starts, group_count;
} list_part;

typedef struct division {
    ARRAY(list_part) parts;
    // For each shared position, the high bits of its hash over its part's number plus one. Positions with equal hashes
    // count as one, which at worst locks them.
    _Atomic uint64_t *owners;
    size_t table_size;
} division;

static bool cut_parts(division *work, build_cluster **clusters, sort_point *centers, size_t count, size_t percent,
                      myr_error *error)
{
    if (count <= PART_CLUSTERS)
        return ARRAY_PUSH(work->parts, ((list_part){.clusters = {clusters, count}}), error);
    size_t split = count * percent / 100;
    bisect_points(centers, count, split);
    return cut_parts(work, clusters, centers, split, percent, error) &&
           cut_parts(work, clusters + split, centers + split, count - split, percent, error);
}

static bool divide_clusters(division *work, cluster_list *clusters, uint32_t level, myr_error *error)
{
    // Cuts move from level to level, or what they lock would never be simplified.
    static const size_t percents[] = {50, 40, 57};
    sort_point *centers = NULL;
    build_cluster **unsorted = NULL;
    bool done = ALLOCATE(centers, clusters->count, error) && ALLOCATE(unsorted, clusters->count, error);
    for (uint32_t c = 0; done && c < clusters->count; c++) {
        unsorted[c] = clusters->items[c];
        centers[c] = (sort_point){.position = unsorted[c]->center, .index = c};
        work->table_size += unsorted[c]->vertex_count + 1;
    }
    done =
        done && cut_parts(work, clusters->items, centers, clusters->count, percents[level % COUNT_OF(percents)], error);
    for (size_t c = 0; done && c < clusters->count; c++)
        clusters->items[c] = unsorted[centers[c].index];
    free(centers);
    free((void *)unsorted);
    return done;
}

// Notes that a part uses the position, and tells whether another does, of those noted so far.
static bool claim_position(const division *work, vec3 position, size_t part_index)
{
    uint64_t hash = position_hash(position), claim = hash >> OWNER_BITS << OWNER_BITS | (part_index + 1);
    for (size_t slot = (hash >> 32) * work->table_size >> 32;; slot = slot + 1 < work->table_size ? slot + 1 : 0) {
        uint64_t held = atomic_load(&work->owners[slot]);
        if ((held == 0 && atomic_compare_exchange_strong(&work->owners[slot], &held, claim)) || held == claim)
            return false;
        if (held >> OWNER_BITS == hash >> OWNER_BITS) {
            atomic_store(&work->owners[slot], held | SEVERAL_PARTS);
            return true;
        }
    }
}

// Run twice for every part, this locks exactly the positions that parts share.
static bool lock_part(void *context, size_t index, uint32_t worker, myr_error *error)
{
    (void)worker, (void)error;
    const division *work = context;
    const cluster_list *clusters = &work->parts.items[index].clusters;
    for (size_t c = 0; c < clusters->count; c++) {
        build_cluster *member = clusters->items[c];
        for (uint32_t v = 0; v < member->vertex_count; v++)
            if (member->flags[v] & VERTEX_SHARED && claim_position(work, member->vertices[v].position, index))
                member->flags[v] |= VERTEX_LOCKED;
    }
    return true;
}

static bool group_and_lock_part(void *context, size_t index, uint32_t worker, myr_error *error)
{
    list_part *own = &((division *)context)->parts.items[index];
    return ALLOCATE(own->starts, own->clusters.count + 1, error) &&
           group_part(&own->clusters, own->starts, &own->group_count, error) &&
           lock_part(context, index, worker, error);
}

bool group_clusters(cluster_list *clusters, uint32_t level, uint32_t threads, uint32_t *starts, uint32_t *group_count,
                    myr_error *error)
{
    if (clusters->count <= PART_CLUSTERS)
        return group_part(clusters, starts, group_count, error);
    division work = {0};
    bool done = divide_clusters(&work, clusters, level, error) && ALLOCATE_BIG(work.owners, work.table_size, error) &&
                parallel_for(threads, work.parts.count, group_and_lock_part, &work, error) &&
                parallel_for(threads, work.parts.count, lock_part, &work, error);
    *group_count = starts[0] = 0;
    for (size_t p = 0; p < work.parts.count; p++) {
        const list_part *own = &work.parts.items[p];
        for (uint32_t g = 1; done && g <= own->group_count; g++)
            starts[++*group_count] = (uint32_t)(own->clusters.items - clusters->items) + own->starts[g];
        free(own->starts);
    }
    free(work.parts.items);
    free((void *)work.owners);
    return done;
}
