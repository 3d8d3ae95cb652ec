#include "render/settle.h"

#include "geometry/settled_layout.h"
#include "render/layout.h"
#include "shaders.h"

void settling_free(settling *state, myr_device *device)
{
    gpu_buffer_destroy(device, state->records);
    gpu_buffer_destroy(device, state->list);
    gpu_buffer_destroy(device, state->distances);
    *state = (settling){0};
}

// A GPU has the time to shade every sample, and whoever names a number of samples gets them all.
void settling_update(settling *state, myr_device *device, const myr_frame_desc *desc, view_request *request)
{
    state->is_on = gpu_get_traits(device)->is_cpu && desc->samples == 0 && request->sample_count == SETTLING_SAMPLES &&
                   find_view(desc->show) == SHOW_FINAL;
    if (state->is_on)
        request->margin++;
    else
        settling_free(state, device);
}

static void declare_step(const screen *on, const char *name, uint32_t step, graph_use radiance)
{
    const settled_pixels *settled = &on->settled;
    settle_parameters parameters = {settled->list_address};
    graph_access access = step == SETTLE_SPREAD ? GRAPH_READ : GRAPH_WRITE;
    on->frame->stage = "antialiasing";
    graph_add(on->frame, &(graph_pass){name,
                                       .uses = {SCREEN_USES(on),
                                                READS(on->geometry.visibility),
                                                {settled->records, access},
                                                {settled->list, access},
                                                radiance},
                                       PARAMETERS(parameters), .kernel = {&shader_settle_comp, NULL, {step}},
                                       SCREEN_GROUPS(on, 0)});
}

// 0 on failure.
static graph_resource hold(const screen *on, gpu_buffer **buffer, const char *name, uint64_t size, myr_error *error)
{
    if (!gpu_buffer_reserve(on->context->device, buffer, size, GPU_MEMORY_DEVICE, name, error))
        return 0;
    graph_resource held = graph_import(on->frame, name, *buffer, size);
    if (!held)
        *error = on->frame->failure;
    return held;
}

bool declare_unsettled_pixels(settling *state, screen *on, myr_error *error)
{
    if (!state->is_on)
        return true;
    settled_pixels *settled = &on->settled;
    uint64_t pixels = tile_pixels(on->request->area);
    if (!(on->distances = hold(on, &state->distances, "distances", pixels * sizeof(float), error)) ||
        !(settled->records = hold(on, &state->records, "settled pixels", pixels * sizeof(pixel_record), error)) ||
        !(settled->list = hold(on, &state->list, "unsettled pixels",
                               sizeof(unsettled_head) + pixels * sizeof(unsettled_pixel), error)))
        return false;
    settled->list_address = state->list->address;
    if (on->request->sample_index > 0)
        declare_step(on, "settle pixels", SETTLE_CHECK, (graph_use)READS(on->geometry.visibility));
    return true;
}

void declare_settled_light(screen *on)
{
    if (!on->settled.list)
        return;
    if (on->request->sample_index == 0) {
        const unsettled_head empty = {{UNSETTLED_GROUPS_ACROSS, 0, 1}};
        on->frame->stage = "antialiasing";
        graph_add(on->frame,
                  &(graph_pass){"settle pixels", GRAPH_STORE, {WRITES(on->settled.list)}, PARAMETERS(empty)});
        declare_step(on, "settle pixels", SETTLE_SURVEY, (graph_use)READS(on->radiance));
    }
    on->radiance = screen_buffer(on, "radiance", 0, sizeof(uvec2));
    declare_step(on, "spread settled light", SETTLE_SPREAD, (graph_use)WRITES(on->radiance));
}
