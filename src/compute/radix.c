#include "compute/radix.h"

#include "compute/dispatch.h"
#include "compute/scan.h"
#include "shaders.h"

graph_resource radix_sort(graph *frame, const char *name, graph_resource items, gpu_count count, uint32_t bits)
{
    uint32_t blocks = DIVIDE_UP(count.capacity, RADIX_BLOCK);
    graph_resource spare = graph_buffer(frame, "sorted items", (uint64_t)count.capacity * sizeof(uvec2));
    graph_resource places = graph_buffer(frame, "digit counts", scan_bytes(blocks << RADIX_BITS));
    for (uint32_t shift = 0; shift < bits; shift += RADIX_BITS) {
        const uint32_t parameters[] = {count.word, count.capacity, blocks, shift};
        graph_pass pass = {name, .uses = {[1] = READS(count.buffer), READS(items), WRITES(places), WRITES(spare)},
                           PARAMETERS(parameters), .kernel.shader = &shader_radix_comp,
                           GROUPS_FOR(count.capacity, RADIX_BLOCK)};
        graph_add(frame, &pass);
        scan_exclusive(frame, places, blocks << RADIX_BITS);
        pass.kernel.constants[0] = true;
        graph_add(frame, &pass);
        spare = items;
        items = pass.uses[4].resource;
    }
    return items;
}
