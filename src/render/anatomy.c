#include "render/anatomy.h"

#include "base/maths.h"
#include "graph/describe.h"

void anatomy_clear(myr_frame_anatomy *anatomy)
{
    anatomy->pass_count = anatomy->target_count = 0;
    anatomy->transient_bytes = anatomy->unshared_bytes = 0;
}

// These add what they do not find, and give NULL only when the list is full.

static myr_frame_pass *find_pass(myr_frame_anatomy *anatomy, const pass_note *note)
{
    uint32_t index = 0;
    while (index < anatomy->pass_count && strcmp(anatomy->passes[index].name, note->name) != 0)
        index++;
    if (index == anatomy->pass_count && index < MYR_MAX_PASSES)
        anatomy->passes[anatomy->pass_count++] = (myr_frame_pass){note->name, note->stage};
    return index < MYR_MAX_PASSES ? &anatomy->passes[index] : NULL;
}

static myr_frame_target *find_target(myr_frame_anatomy *anatomy, const resource_note *note)
{
    uint32_t index = 0;
    while (index < anatomy->target_count && strcmp(anatomy->targets[index].name, note->name) != 0)
        index++;
    if (index == anatomy->target_count && index < MYR_MAX_TARGETS)
        anatomy->targets[anatomy->target_count++] = (myr_frame_target){note->name, .is_transient = !note->imported};
    return index < MYR_MAX_TARGETS ? &anatomy->targets[index] : NULL;
}

static void add_pass(myr_frame_anatomy *anatomy, const pass_note *note)
{
    myr_frame_pass *pass = find_pass(anatomy, note);
    if (!pass)
        return;
    pass->runs++;
    for (const resource_note *used = note->resources; used < note->resources + note->resource_count; used++) {
        myr_frame_target *target = find_target(anatomy, used);
        if (!target)
            continue;
        target->bytes = MAX(target->bytes, used->size);
        uint8_t *use = &pass->uses[target - anatomy->targets];
        *use = used->written || *use == MYR_USE_WRITE ? MYR_USE_WRITE : MYR_USE_READ;
    }
}

void anatomy_add(myr_frame_anatomy *anatomy, const graph *frame)
{
    pass_note note;
    for (size_t index = 0; graph_describe_pass(frame, index, &note); index++)
        add_pass(anatomy, &note);
    uint64_t held, declared;
    graph_transient_bytes(frame, &held, &declared);
    anatomy->transient_bytes = MAX(anatomy->transient_bytes, held);
    anatomy->unshared_bytes = MAX(anatomy->unshared_bytes, declared);
}

void anatomy_finish(myr_frame_anatomy *anatomy, const myr_frame_stats *stats)
{
    for (myr_frame_pass *pass = anatomy->passes; pass < anatomy->passes + anatomy->pass_count; pass++) {
        for (uint32_t i = 0; i < stats->pass_count; i++)
            if (strcmp(stats->passes[i].name, pass->name) == 0)
                pass->milliseconds = stats->passes[i].milliseconds;
        for (uint32_t i = 0; i < anatomy->target_count; i++)
            pass->bytes += pass->uses[i] ? anatomy->targets[i].bytes : 0;
    }
}
