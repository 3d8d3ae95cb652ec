#include "render/anatomy.h"

#include "base/shared.h"
#include "graph/describe.h"

void anatomy_clear(myr_frame_anatomy *anatomy)
{
    anatomy->pass_count = anatomy->target_count = 0;
    anatomy->transient_bytes = anatomy->unshared_bytes = 0;
}

// These add what they do not find, and give NULL only when the list is full.

// Graphs differ in their passes, so each is put after the one that ran before it in its own graph. `next` is that
// place, or NO_INDEX at the start of a graph. Stores run early, and say nothing about a pass's place.
static myr_frame_pass *find_pass(myr_frame_anatomy *anatomy, const pass_note *note, uint32_t *next)
{
    myr_frame_pass *passes = anatomy->passes;
    uint32_t index = 0;
    while (index < anatomy->pass_count && strcmp(passes[index].name, note->name) != 0)
        index++;
    if (index == MYR_MAX_PASSES)
        return NULL;
    bool is_new = index == anatomy->pass_count;
    if (!is_new && !note->shader)
        return &passes[index];
    myr_frame_pass pass = is_new ? (myr_frame_pass){note->name, note->stage} : passes[index];
    anatomy->pass_count += is_new;
    uint32_t place = *next == NO_INDEX ? index : is_new ? *next : MAX(index + 1, *next) - 1;
    if (place < index)
        memmove(passes + place + 1, passes + place, (index - place) * sizeof pass);
    else
        memmove(passes + index, passes + index + 1, (place - index) * sizeof pass);
    passes[place] = pass;
    *next = place + 1;
    return &passes[place];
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

static void add_pass(myr_frame_anatomy *anatomy, const pass_note *note, uint32_t *next)
{
    myr_frame_pass *pass = find_pass(anatomy, note, next);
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
    uint32_t next = NO_INDEX;
    for (size_t index = 0; graph_describe_pass(frame, index, &note); index++)
        add_pass(anatomy, &note, &next);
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
