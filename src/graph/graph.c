// Declaring and compiling a graph.
#include "graph/graph.h"

#include "base/shared.h"

#include <string.h>

// Up to these sizes, a transient is filled at the start of the frame, and takes more memory rather than cause a
// barrier.
enum { EARLY_BYTES = 256 << 10, CHEAP_BYTES = 16 << 20 };

void graph_reset(graph *frame)
{
    frame->steps.count = frame->uses.count = frame->order.count = frame->entries.count = frame->parameter_bytes.count =
        0;
    frame->stage = NULL;
    frame->failure.status = MYR_OK;
}

static graph_resource add_entry(graph *frame, graph_entry entry)
{
    return ARRAY_PUSH(frame->entries, entry, &frame->failure) ? (graph_resource)frame->entries.count : 0;
}

graph_resource graph_import(graph *frame, const char *name, gpu_buffer *buffer, uint64_t size)
{
    graph_resource original = 1;
    while (original <= frame->entries.count && frame->entries.items[original - 1].imported != buffer)
        original++;
    return add_entry(frame, (graph_entry){.name = name, .size = size, .imported = buffer, .original = original});
}

static uint64_t largest_size(graph *frame, const char *name, uint64_t size)
{
    for (size_t i = 0; i < frame->largest.count; i++)
        if (frame->largest.items[i].name == name)
            return frame->largest.items[i].size = MAX(frame->largest.items[i].size, size);
    return ARRAY_PUSH(frame->largest, ((graph_entry){name, size}), &frame->failure) ? size : 0;
}

graph_resource graph_buffer(graph *frame, const char *name, uint64_t size)
{
    if (frame->keeps_sizes)
        size = largest_size(frame, name, size);
    else
        frame->largest.count = 0;
    return add_entry(frame, (graph_entry){.name = name, .size = size});
}

void graph_add(graph *frame, const graph_pass *pass)
{
    myr_error *error = &frame->failure;
    size_t offset = frame->parameter_bytes.count, first_use = frame->uses.count;
    if (!ARRAY_RESERVE(frame->parameter_bytes, offset + pass->parameter_size + 1, error) ||
        !ARRAY_RESERVE(frame->uses, first_use + GPU_MAX_BINDINGS + 2, error) ||
        !ARRAY_RESERVE(frame->order, frame->steps.count + 1, error))
        return;
    for (int binding = 0; binding < GPU_MAX_BINDINGS; binding++)
        if (pass->uses[binding].resource)
            frame->uses.items[frame->uses.count++] = pass->uses[binding];
    if (pass->indirect)
        frame->uses.items[frame->uses.count++] = (graph_use)READS(pass->indirect);
    frame->uses.items[frame->uses.count++] = (graph_use){0};
    const graph_step step = {*pass, frame->stage ? frame->stage : "frame", offset, first_use};
    if (!ARRAY_PUSH(frame->steps, step, error) || !pass->parameter_size)
        return;
    memcpy(frame->parameter_bytes.items + offset, pass->parameters, pass->parameter_size);
    frame->parameter_bytes.count += pass->parameter_size;
}

static graph_entry *entry_of(const graph *frame, const graph_use *use)
{
    return &frame->entries.items[use->resource - 1];
}

static void find_live_steps(graph *frame)
{
    for (size_t i = 0; i < frame->entries.count; i++) {
        graph_entry *entry = &frame->entries.items[i];
        entry->needed = entry->imported != NULL;
        entry->last_step = SIZE_MAX;
        entry->access = (access_record){0};
        entry->block = NO_INDEX;
    }
    for (size_t index = frame->steps.count; index-- > 0;) {
        graph_step *step = &frame->steps.items[index];
        step->live = step->runs_first = false;
        for (const graph_use *use = graph_uses(frame, step); use->resource; use++)
            step->live |= use->access == GRAPH_WRITE && entry_of(frame, use)->needed;
        for (const graph_use *use = graph_uses(frame, step); use->resource; use++)
            entry_of(frame, use)->needed |= step->live;
    }
}

static void order_steps(graph *frame)
{
    frame->order.count = 0;
    for (uint32_t index = 0; index < frame->steps.count; index++) {
        graph_step *step = &frame->steps.items[index];
        bool from_host = step->pass.action == GRAPH_STORE || step->pass.action == GRAPH_CLEAR;
        if (!step->live)
            continue;
        for (const graph_use *use = graph_uses(frame, step); use->resource; use++) {
            graph_entry *entry = entry_of(frame, use);
            step->runs_first =
                from_host && !entry->imported && entry->size <= EARLY_BYTES && entry->last_step == SIZE_MAX;
            entry->last_step = 0;
        }
        if (step->runs_first)
            frame->order.items[frame->order.count++] = index;
    }
    for (uint32_t index = 0; index < frame->steps.count; index++)
        if (frame->steps.items[index].live && !frame->steps.items[index].runs_first)
            frame->order.items[frame->order.count++] = index;
    for (size_t place = 0; place < frame->order.count; place++)
        for (const graph_use *use = graph_uses(frame, graph_step_at(frame, place)); use->resource; use++)
            entry_of(frame, use)->last_step = place;
}

// The smallest free block that fits, else the largest free one, else the number of blocks. A small transient leaves
// alone the blocks that are far larger, and those that it could have only after a barrier.
static uint32_t choose_block(const graph *frame, uint64_t size, size_t place, uint32_t batch)
{
    uint32_t none = (uint32_t)frame->blocks.count, best = none;
    uint64_t best_size = 0;
    for (uint32_t i = 0; i < none; i++) {
        const graph_block *block = &frame->blocks.items[i];
        if (block->busy_until > place || block->size > 8 * size + EARLY_BYTES ||
            (size <= CHEAP_BYTES && block->access.batch == batch))
            continue;
        if (best == none ||
            (best_size < size ? block->size > best_size : block->size >= size && block->size < best_size)) {
            best = i;
            best_size = block->size;
        }
    }
    return best;
}

static bool assign_block(graph *frame, graph_entry *entry, size_t place, uint32_t batch, myr_error *error)
{
    entry->block = choose_block(frame, entry->size, place, batch);
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an array with capacity has items
    if (entry->block == frame->blocks.count && !ARRAY_PUSH(frame->blocks, (graph_block){0}, error))
        return false;
    graph_block *block = &frame->blocks.items[entry->block];
    if (entry->size >= block->size) {
        block->size = entry->size;
        block->name = entry->name;
    }
    block->busy_until = entry->last_step + 1;
    return true;
}

// NULL for a transient that has no memory yet.
static access_record *last_access(const graph *frame, const graph_use *use)
{
    const graph_entry *entry = entry_of(frame, use);
    if (entry->imported)
        return &frame->entries.items[entry->original - 1].access;
    return entry->block == NO_INDEX ? NULL : &frame->blocks.items[entry->block].access;
}

// Starts a new batch if the step conflicts with the present one.
static void place_barrier(const graph *frame, graph_step *step, uint32_t *batch)
{
    for (const graph_use *use = graph_uses(frame, step); use->resource; use++) {
        const access_record *earlier = last_access(frame, use);
        if (earlier && earlier->batch == *batch && ((earlier->kind | use->access) & GRAPH_WRITE)) {
            step->barrier_before = true;
            ++*batch;
        }
    }
}

static bool schedule_step(graph *frame, size_t place, uint32_t *batch, myr_error *error)
{
    graph_step *step = graph_step_at(frame, place);
    step->barrier_before = false;
    place_barrier(frame, step, batch);
    for (const graph_use *use = graph_uses(frame, step); use->resource; use++) {
        if (last_access(frame, use))
            continue;
        if (use->access == GRAPH_READ)
            return FAIL(error, MYR_ERROR_ARGUMENT, "the pass \"%s\" reads \"%s\", which nothing has written",
                        step->pass.name, entry_of(frame, use)->name);
        if (!assign_block(frame, entry_of(frame, use), place, *batch, error))
            return false;
    }
    place_barrier(frame, step, batch);
    for (const graph_use *use = graph_uses(frame, step); use->resource; use++) {
        access_record *record = last_access(frame, use);
        *record = (access_record){*batch, record->batch == *batch ? MAX(record->kind, use->access) : use->access};
    }
    return true;
}

bool graph_compile(graph *frame, myr_error *error)
{
    if (frame->failure.status != MYR_OK) {
        *error = frame->failure;
        return false;
    }
    find_live_steps(frame);
    order_steps(frame);
    // Sizes start afresh, so that the same declarations always give the same blocks.
    for (size_t i = 0; i < frame->blocks.count; i++)
        frame->blocks.items[i] = (graph_block){.buffer = frame->blocks.items[i].buffer};
    uint32_t batch = 1;
    for (size_t place = 0; place < frame->order.count; place++)
        if (!schedule_step(frame, place, &batch, error))
            return false;
    return true;
}
