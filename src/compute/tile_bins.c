#include "compute/tile_bins.h"

#include "compute/dispatch.h"
#include "compute/radix.h"
#include "compute/scan.h"
#include "compute/sort.h"
#include "shaders.h"

enum { STAGE_SPANS, STAGE_PAIRS, STAGE_PLACES };

tile_bins bin_into_tiles(graph *frame, const tile_binning *job)
{
    uint32_t tiles = job->columns * job->rows;
    bool is_ordered = job->keys != 0;
    const gpu_count items = {job->totals, TOTAL_ITEMS, job->item_capacity};
    graph_resource order = is_ordered ? radix_sort(frame, "sort by depth", job->keys, items, 32) : job->boxes;
    graph_resource offsets = graph_buffer(frame, "first pairs", scan_bytes(job->item_capacity));
    counting_sort sort =
        sort_begin(frame, job->pair_capacity, tiles, graph_buffer(frame, "tile starts", sort_starts_bytes(tiles)));
    graph_resource owners =
        graph_buffer(frame, "owners of pairs", is_ordered ? 0 : (uint64_t)job->pair_capacity * sizeof(uint32_t));
    graph_resource pairs = graph_buffer(frame, "pairs", (uint64_t)job->pair_capacity * sizeof(uvec2));
    const uint32_t parameters[] = {job->item_capacity, job->pair_capacity, job->columns};
    graph_pass pass = {"bin into tiles",
                       .uses = {SORT_COUNT_USES(sort), READS(job->totals), READS(job->boxes), READS(order),
                                WRITES(offsets), WRITES(owners), WRITES(pairs)},
                       PARAMETERS(parameters), .kernel = {&shader_tile_bins_comp, NULL, {STAGE_SPANS, is_ordered}},
                       GROUPS_FOR(job->item_capacity, GROUP_THREADS)};
    graph_add(frame, &pass);
    scan_exclusive(frame, offsets, job->item_capacity);

    memcpy(pass.groups, (graph_pass){GROUPS_FOR(job->pair_capacity, GROUP_THREADS)}.groups, sizeof pass.groups);
    pass.kernel.constants[0] = STAGE_PAIRS;
    graph_add(frame, &pass);
    sort_finish(frame, &sort, 0);
    if (is_ordered)
        return (tile_bins){sort.starts, radix_sort(frame, "sort by tile", pairs,
                                                   (gpu_count){job->totals, TOTAL_PAIRS, job->pair_capacity},
                                                   32 - (uint32_t)__builtin_clz(tiles))};
    pass.kernel.constants[0] = STAGE_PLACES;
    graph_add(frame, &pass);
    return (tile_bins){sort.starts, pairs};
}
