// A stable radix sort on the GPU, whose time does not depend on how the keys are spread.
#pragma once

#include "graph/graph.h"

// How many items there are: word `word` of `buffer`, which the GPU wrote, but at most `capacity`.
typedef struct gpu_count {
    graph_resource buffer;
    uint32_t word, capacity;
} gpu_count;

// Items are a key and a value of 32 bits each. Returns them in the order of the keys' low `bits`; `items` is used up.
graph_resource radix_sort(graph *frame, const char *name, graph_resource items, gpu_count count, uint32_t bits);
