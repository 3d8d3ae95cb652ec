// What a compiled graph does, for showing to people.
#pragma once

#include "graph/graph.h"

typedef struct resource_note {
    graph_resource resource;
    const char *name;
    uint64_t size;
    bool written, imported;
    uint32_t block; // transients with the same number take turns in the same memory
} resource_note;

typedef struct pass_note {
    const char *stage, *name;
    const char *shader; // its file's name, or NULL for a clear, a store or a copy
    bool barrier_before;
    uint32_t resource_count;
    resource_note resources[GPU_MAX_BINDINGS + 1]; // each once, and none that is empty
} pass_note;

// The passes that run, in their order. False past the last.
bool graph_describe_pass(const graph *frame, size_t index, pass_note *note);

// Bytes that the transients hold, and that they would if none shared memory.
void graph_transient_bytes(const graph *frame, uint64_t *held, uint64_t *declared);
