// The frame graph. Passes declare what they read and write; which of them run, the barriers between them and the
// memory that they share follow from that.
//
// Declare with graph_import, graph_buffer and graph_add, in an order in which the passes could run, then call
// graph_execute. A failure while declaring is kept and reported by graph_compile. Only graph_execute needs a GPU.
#pragma once

#include "base/memory.h"
#include "gpu/gpu.h"

// Zero is none.
typedef uint32_t graph_resource;

typedef enum graph_access { GRAPH_READ = 1, GRAPH_WRITE = 2 } graph_access;

typedef struct graph_use {
    graph_resource resource;
    graph_access access;
} graph_use;

// A write may also read, and may leave part of the buffer as it was.
#define READS(resource) {(resource), GRAPH_READ}
#define WRITES(resource) {(resource), GRAPH_WRITE}

typedef enum graph_action {
    GRAPH_RUN,   // `kernel`, with uses[i] at binding i
    GRAPH_CLEAR, // zeroes uses[0]
    GRAPH_STORE, // writes `parameters` to the start of uses[0]
    GRAPH_COPY,  // to uses[0], as much of uses[1] as it holds
} graph_action;

typedef struct graph_pass {
    const char *name; // static; passes with one name share a timer
    graph_action action;
    graph_use uses[GPU_MAX_BINDINGS];
    const void *parameters; // copied when the pass is added
    uint32_t parameter_size;
    // As in gpu_launch.
    gpu_kernel kernel;
    const gpu_textures *textures;
    uint32_t groups[3];
    graph_resource indirect;
    uint64_t indirect_offset;
    uint32_t width, height, margin;
    const gpu_canvas *canvas;
} graph_pass;

#define PARAMETERS(value) .parameters = &(value), .parameter_size = sizeof(value)

typedef struct graph_step {
    graph_pass pass;
    const char *stage;
    size_t parameter_offset;
    size_t first_use;                      // in the graph's list
    bool live, runs_first, barrier_before; // set by graph_compile
} graph_step;

// What was last done to some memory, and between which two barriers.
typedef struct access_record {
    uint32_t batch;
    graph_access kind;
} access_record;

typedef struct graph_entry {
    const char *name;
    uint64_t size;
    gpu_buffer *imported;
    graph_resource original; // the first import of the same buffer, whose `access` counts for all of them
    size_t last_step;        // of the live steps that use it, as a place in the order
    access_record access;
    bool needed;
    uint32_t block; // which block holds a transient; NO_INDEX if it is imported or unused
} graph_entry;

// Memory that transients take turns in. It is kept from one frame to the next.
typedef struct graph_block {
    uint64_t size;
    size_t busy_until; // the step after its current tenant's last
    access_record access;
    const char *name;
    gpu_buffer *buffer;
} graph_block;

// Zero is the empty graph.
typedef struct graph {
    ARRAY(graph_step) steps;
    ARRAY(graph_use) uses;
    ARRAY(uint32_t) order; // of the live steps, set by graph_compile
    ARRAY(graph_entry) entries;
    ARRAY(graph_block) blocks;
    ARRAY(uint8_t) parameter_bytes;
    const char *stage; // of the passes added from now on; static. A stage always has a timer
    // While this is set, a transient is as large as any of its name has been. Frames that shrink then keep their plan,
    // where a new one might need a block to grow.
    bool keeps_sizes;
    ARRAY(graph_entry) largest;
    ARRAY(uint8_t) description; // of the run of steps that is being recorded
    myr_error failure;
} graph;

// Forgets the declarations and keeps the memory.
void graph_reset(graph *frame);
// `device` may be NULL if the graph was never executed.
void graph_free(graph *frame, myr_device *device);

// The first `size` bytes of a buffer that outlives the frame. Passes that write one are the frame's results.
graph_resource graph_import(graph *frame, const char *name, gpu_buffer *buffer, uint64_t size);
// A transient, whose contents start undefined.
graph_resource graph_buffer(graph *frame, const char *name, uint64_t size);
void graph_add(graph *frame, const graph_pass *pass);

// Drops the passes that no result depends on, assigns memory and places barriers. Passes keep their order, except that
// those which fill a small transient from the host all run first, where they need no barriers of their own.
bool graph_compile(graph *frame, myr_error *error);

// Its bindings and its indirect arguments, up to one with no resource.
static inline const graph_use *graph_uses(const graph *frame, const graph_step *step)
{
    return frame->uses.items + step->first_use;
}

static inline graph_step *graph_step_at(const graph *frame, size_t place_in_order)
{
    return &frame->steps.items[frame->order.items[place_in_order]];
}

// Compiles the graph and records it after what `commands` holds. No earlier execution may still be running if a
// transient has grown.
bool graph_execute(graph *frame, myr_device *device, gpu_commands *commands, bool time_passes, myr_error *error);

// Milliseconds that finished work spent in `stage`, or in all stages for NULL.
double graph_stage_time(const gpu_commands *commands, const char *stage);
// Adds the time of each pass of finished work to the entry with its name.
void graph_add_pass_times(const gpu_commands *commands, myr_pass_time passes[MYR_MAX_PASSES], uint32_t *pass_count);
