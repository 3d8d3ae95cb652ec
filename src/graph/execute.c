// Running a compiled graph, and reading its timers.
#include "base/shared.h"
#include "graph/graph.h"

#include <string.h>

enum { SHORTEST_KEPT_RUN = 4 };

static void free_block_buffers(graph *frame, myr_device *device)
{
    for (size_t i = 0; i < frame->blocks.count; i++) {
        gpu_buffer_destroy(device, frame->blocks.items[i].buffer);
        frame->blocks.items[i].buffer = NULL;
    }
}

void graph_free(graph *frame, myr_device *device)
{
    free_block_buffers(frame, device);
    free(frame->steps.items);
    free(frame->uses.items);
    free(frame->order.items);
    free(frame->entries.items);
    free(frame->blocks.items);
    free(frame->largest.items);
    free(frame->description.items);
    free(frame->parameter_bytes.items);
    *frame = (graph){0};
}

static gpu_buffer *buffer_of(const graph *frame, graph_resource resource)
{
    if (!resource)
        return NULL;
    const graph_entry *entry = &frame->entries.items[resource - 1];
    return entry->imported ? entry->imported : frame->blocks.items[entry->block].buffer;
}

static uint64_t size_of(const graph *frame, graph_resource resource)
{
    return frame->entries.items[resource - 1].size;
}

// All that recording a step depends on, but for its parameters.
typedef struct settled_step {
    gpu_launch launch;
    graph_action action;
    uint32_t work_before, work_after; // of the barrier before it, or 0
    uint32_t padding;
    uint64_t size; // to clear or copy
} settled_step;

// The kinds of work from a step up to the next barrier.
static uint32_t work_in_batch(const graph *frame, size_t first)
{
    uint32_t work = 0;
    for (size_t index = first; index < frame->order.count; index++) {
        const graph_step *step = graph_step_at(frame, index);
        if (step->barrier_before && index > first)
            break;
        work |= step->pass.action != GRAPH_RUN      ? GPU_WORK_TRANSFER
                : step->pass.kernel.fragment_shader ? GPU_WORK_DRAW
                                                    : GPU_WORK_COMPUTE;
        work |= step->pass.indirect ? GPU_WORK_INDIRECT : 0;
    }
    return work;
}

// `work` is that of the batch in progress.
static void settle_step(const graph *frame, size_t index, uint32_t *work, settled_step *settled)
{
    const graph_step *step = graph_step_at(frame, index);
    const graph_pass *pass = &step->pass;
    // Padding is compared too.
    memset(settled, 0, sizeof *settled);
    gpu_launch *launch = &settled->launch;
    launch->kernel = pass->kernel;
    launch->textures = pass->textures;
    launch->parameter_size = pass->parameter_size;
    for (int axis = 0; axis < 3; axis++)
        launch->groups[axis] = MAX(pass->groups[axis], axis > 0);
    launch->indirect = buffer_of(frame, pass->indirect);
    launch->indirect_offset = pass->indirect_offset;
    launch->width = pass->width;
    launch->height = pass->height;
    launch->margin = pass->margin;
    launch->canvas = pass->canvas;
    for (int binding = 0; binding < GPU_MAX_BINDINGS; binding++)
        launch->bindings[binding] = buffer_of(frame, pass->uses[binding].resource);
    settled->action = pass->action;
    if (pass->action == GRAPH_CLEAR || pass->action == GRAPH_COPY)
        settled->size = MIN(size_of(frame, pass->uses[0].resource),
                            size_of(frame, pass->uses[pass->action == GRAPH_COPY].resource));
    if (step->barrier_before) {
        settled->work_before = *work;
        settled->work_after = *work = work_in_batch(frame, index);
    }
}

static void record_step(settled_step *step, const void *parameters, gpu_commands *commands)
{
    gpu_launch *launch = &step->launch;
    launch->parameters = parameters;
    if (step->work_after)
        gpu_barrier_between(commands, step->work_before, step->work_after);
    switch (step->action) {
    case GRAPH_RUN:
        gpu_run(commands, launch);
        break;
    case GRAPH_CLEAR:
        gpu_fill(commands, launch->bindings[0], 0, step->size, 0);
        break;
    case GRAPH_STORE:
        gpu_write(commands, launch->bindings[0], 0, parameters, launch->parameter_size);
        break;
    case GRAPH_COPY:
        gpu_copy(commands, launch->bindings[0], 0, launch->bindings[1], 0, step->size);
        break;
    }
}

// Steps that can be replayed together: those of one stage, up to one that brings data from the host.
static size_t run_end(const graph *frame, size_t first)
{
    size_t end = first;
    while (end < frame->order.count && graph_step_at(frame, end)->pass.action != GRAPH_STORE &&
           graph_step_at(frame, end)->stage == graph_step_at(frame, first)->stage)
        end++;
    return MAX(end, first + 1);
}

// The description is each settled step, and then its parameters. Timed passes come one to a run.
static bool record_run(graph *frame, size_t first, size_t end, uint32_t *work, const char *timer,
                       gpu_commands *commands, myr_error *error)
{
    settled_step step;
    frame->description.count = 0;
    for (size_t index = first; index < end; index++) {
        settle_step(frame, index, work, &step);
        // A timer starts once the work before it has finished.
        if (index == first && step.work_after) {
            gpu_barrier_between(commands, step.work_before, step.work_after);
            step.work_before = step.work_after = 0;
        }
        const uint8_t *parameters = frame->parameter_bytes.items + graph_step_at(frame, index)->parameter_offset;
        const size_t step_bytes = sizeof step;
        if (!ARRAY_APPEND(frame->description, (const uint8_t *)&step, step_bytes, error) ||
            !ARRAY_APPEND(frame->description, parameters, step.launch.parameter_size, error))
            return false;
    }
    if (timer)
        gpu_mark(commands, graph_step_at(frame, first)->stage, timer);
    bool is_kept = end - first >= SHORTEST_KEPT_RUN;
    if (is_kept && !gpu_begin_run(commands, frame->description.items, frame->description.count))
        return true;
    for (size_t at = 0; at < frame->description.count; at += sizeof step + step.launch.parameter_size) {
        memcpy(&step, frame->description.items + at, sizeof step);
        record_step(&step, frame->description.items + at + sizeof step, commands);
    }
    if (is_kept)
        gpu_end_run(commands);
    return true;
}

static bool reserve_blocks(graph *frame, myr_device *device, myr_error *error)
{
    for (size_t i = 0; i < frame->blocks.count; i++) {
        graph_block *block = &frame->blocks.items[i];
        if (block->busy_until &&
            !gpu_buffer_reserve(device, &block->buffer, block->size, GPU_MEMORY_DEVICE, block->name, error))
            return false;
    }
    return true;
}

bool graph_execute(graph *frame, myr_device *device, gpu_commands *commands, bool time_passes, myr_error *error)
{
    if (!graph_compile(frame, error))
        return false;
    // Blocks keep the largest size that any graph gave them, which may be what leaves no room for this one.
    if (!reserve_blocks(frame, device, error)) {
        free_block_buffers(frame, device);
        if (!reserve_blocks(frame, device, error))
            return false;
    }
    gpu_barrier(commands);
    const char *timed = NULL;
    uint32_t work = work_in_batch(frame, 0);
    for (size_t index = 0, end; index < frame->order.count; index = end) {
        const graph_step *step = graph_step_at(frame, index);
        const char *name = time_passes ? step->pass.name : step->stage;
        // The passes that run first take less time than a timer each would.
        bool starts_timer = name != timed && !(timed && step->runs_first);
        timed = starts_timer ? name : timed;
        end = time_passes || step->runs_first ? index + 1 : run_end(frame, index);
        if (!record_run(frame, index, end, &work, starts_timer ? name : NULL, commands, error))
            return false;
    }
    return true;
}

double graph_stage_time(const gpu_commands *commands, const char *stage)
{
    uint32_t count;
    const gpu_span *spans = gpu_spans(commands, &count);
    double total = 0;
    for (uint32_t i = 0; i < count; i++)
        if (!stage || strcmp(spans[i].stage, stage) == 0)
            total += spans[i].milliseconds;
    return total;
}

void graph_add_pass_times(const gpu_commands *commands, myr_pass_time passes[MYR_MAX_PASSES], uint32_t *pass_count)
{
    uint32_t count;
    const gpu_span *spans = gpu_spans(commands, &count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t entry = 0;
        while (entry < *pass_count && strcmp(passes[entry].name, spans[i].pass) != 0)
            entry++;
        if (entry == MYR_MAX_PASSES)
            continue;
        if (entry == *pass_count)
            passes[(*pass_count)++] = (myr_pass_time){spans[i].pass, 0};
        passes[entry].milliseconds += spans[i].milliseconds;
    }
}
