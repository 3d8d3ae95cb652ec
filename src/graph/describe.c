#include "graph/describe.h"

#include "base/shared.h"

static void note_use(const graph *frame, graph_use use, pass_note *note)
{
    const graph_entry *entry = &frame->entries.items[use.resource - 1];
    if (entry->size == 0)
        return;
    resource_note *noted = note->resources;
    while (noted < note->resources + note->resource_count && noted->resource != use.resource)
        noted++;
    if (noted == note->resources + note->resource_count) {
        *noted = (resource_note){use.resource, entry->name, entry->size, false, entry->imported != NULL, entry->block};
        note->resource_count++;
    }
    noted->written |= use.access == GRAPH_WRITE;
}

bool graph_describe_pass(const graph *frame, size_t index, pass_note *note)
{
    if (index >= frame->order.count)
        return false;
    const graph_step *step = graph_step_at(frame, index);
    *note = (pass_note){step->stage, step->pass.name, step->pass.kernel.shader ? step->pass.kernel.shader->name : NULL,
                        step->barrier_before};
    for (const graph_use *use = graph_uses(frame, step); use->resource; use++)
        note_use(frame, *use, note);
    return true;
}

void graph_transient_bytes(const graph *frame, uint64_t *held, uint64_t *declared)
{
    *held = *declared = 0;
    for (size_t i = 0; i < frame->blocks.count; i++)
        *held += frame->blocks.items[i].size;
    for (size_t i = 0; i < frame->entries.count; i++)
        *declared += frame->entries.items[i].block != NO_INDEX ? frame->entries.items[i].size : 0;
}
