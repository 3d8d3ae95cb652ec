// Running a compiled graph, and reading its timers.
#include "base/shared.h"
#include "graph/graph.h"

#include <string.h>

void graph_free(graph *frame, myr_device *device)
{
    for (size_t i = 0; i < frame->blocks.count; i++)
        gpu_buffer_destroy(device, frame->blocks.items[i].buffer);
    free(frame->steps.items);
    free(frame->uses.items);
    free(frame->order.items);
    free(frame->entries.items);
    free(frame->blocks.items);
    free(frame->largest.items);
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

static void record_step(const graph *frame, const graph_step *step, gpu_commands *commands)
{
    const graph_pass *pass = &step->pass;
    gpu_launch launch = {.kernel = pass->kernel,
                         .textures = pass->textures,
                         .parameters = frame->parameter_bytes.items + step->parameter_offset,
                         .parameter_size = pass->parameter_size,
                         .groups = {pass->groups[0], MAX(pass->groups[1], 1), MAX(pass->groups[2], 1)},
                         .indirect = buffer_of(frame, pass->indirect),
                         .indirect_offset = pass->indirect_offset,
                         .width = pass->width,
                         .height = pass->height,
                         .margin = pass->margin};
    for (int binding = 0; binding < GPU_MAX_BINDINGS; binding++)
        launch.bindings[binding] = buffer_of(frame, pass->uses[binding].resource);

    switch (pass->action) {
    case GRAPH_RUN:
        gpu_run(commands, &launch);
        break;
    case GRAPH_CLEAR:
        gpu_fill(commands, launch.bindings[0], 0, size_of(frame, pass->uses[0].resource), 0);
        break;
    case GRAPH_STORE:
        gpu_write(commands, launch.bindings[0], 0, launch.parameters, launch.parameter_size);
        break;
    case GRAPH_COPY:
        gpu_copy(commands, launch.bindings[0], 0, launch.bindings[1], 0,
                 MIN(size_of(frame, pass->uses[0].resource), size_of(frame, pass->uses[1].resource)));
        break;
    }
}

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

bool graph_execute(graph *frame, myr_device *device, gpu_commands *commands, bool time_passes, myr_error *error)
{
    if (!graph_compile(frame, error))
        return false;
    for (size_t i = 0; i < frame->blocks.count; i++) {
        graph_block *block = &frame->blocks.items[i];
        if (block->busy_until &&
            !gpu_buffer_reserve(device, &block->buffer, block->size, GPU_MEMORY_DEVICE, block->name, error))
            return false;
    }
    gpu_barrier(commands);
    const char *timed = NULL;
    uint32_t work = work_in_batch(frame, 0);
    for (size_t index = 0; index < frame->order.count; index++) {
        const graph_step *step = graph_step_at(frame, index);
        const char *name = time_passes ? step->pass.name : step->stage;
        if (step->barrier_before) {
            uint32_t work_before = work;
            work = work_in_batch(frame, index);
            gpu_barrier_between(commands, work_before, work);
        }
        // The passes that run first take less time than a timer each would.
        if (name != timed && !(timed && step->runs_first))
            gpu_mark(commands, step->stage, timed = name);
        record_step(frame, step, commands);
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
