#include "light/occlusion.h"

#include "geometry/settled_layout.h"
#include "shaders.h"

// A tile's margin must stay well under its side, which bounds the reach in very large pictures.
enum { MOST_PIXELS = 320, FILTER_PIXELS = 8 };

// The CPU driver searches once for so many samples of a still, and only upsamples for the rest. A sample that shades
// only unsettled pixels could not search.
enum { CPU_SAMPLES_PER_SEARCH = SETTLING_SAMPLES };

void occlusion_free(occlusion_state *occlusion, myr_device *device)
{
    gpu_buffer_destroy(device, occlusion->texels);
    gpu_buffer_destroy(device, occlusion->earlier_texels);
    *occlusion = (occlusion_state){0};
}

// Slices, and steps to each side. History or a slow device makes do with fewer.
static uvec2 search_effort(const myr_device *device, const myr_frame_desc *desc)
{
    if (desc->quality != MYR_QUALITY_HIGH)
        return (uvec2){desc->quality == MYR_QUALITY_LOW ? 1 : 2, 3};
    bool is_slow = gpu_get_traits(device)->is_cpu && desc->samples <= CPU_SAMPLES_PER_SEARCH;
    return desc->temporal || desc->interactive || is_slow ? (uvec2){2, 4} : (uvec2){3, 6};
}

void occlusion_update(occlusion_state *occlusion, const frame_context *context, const drawable_scene *scene,
                      const myr_frame_desc *desc, bool is_needed)
{
    myr_occlusion_desc wanted = scene->lamps->occlusion_is_set ? scene->lamps->occlusion : myr_occlusion_default_desc();
    if (wanted.strength == 0 || !is_needed) {
        occlusion_free(occlusion, context->device);
        return;
    }
    float side = (float)MIN(desc->width, desc->height), pixels = MIN(side / (wanted.radius > 0 ? 2 : 6), MOST_PIXELS);
    uvec2 effort = search_effort(context->device, desc);
    // A repeatable frame leaves all averaging to the antialiasing, whose history does not depend on the tiles.
    bool follows = desc->temporal && !desc->cut && !context->is_repeatable;
    *occlusion = (occlusion_state){.margin = (uint32_t)pixels + FILTER_PIXELS,
                                   .wants_motion = desc->temporal,
                                   .parameters = {.slices = effort.x,
                                                  .steps = effort.y,
                                                  .radius = (float)wanted.radius,
                                                  .radius_pixels = wanted.radius > 0 ? 0 : side * 0.4F,
                                                  .search_pixels = pixels,
                                                  .strength = (float)wanted.strength},
                                   .texels = desc->temporal ? occlusion->earlier_texels : occlusion->texels,
                                   .earlier_texels = desc->temporal ? occlusion->texels : occlusion->earlier_texels,
                                   .earlier_size = follows ? occlusion->size : (uvec2){0}};
}

static uint32_t samples_per_search(const screen *on)
{
    return gpu_get_traits(on->context->device)->is_cpu ? CPU_SAMPLES_PER_SEARCH : 1;
}

// `history` may be 0.
static void declare_filter(const screen *on, occlusion_parameters parameters, graph_resource source,
                           graph_resource history, graph_resource target)
{
    parameters.has_history = history != 0;
    graph_add(on->frame, &(graph_pass){"filter occlusion",
                                       .uses = {SCREEN_USES(on), READS(source), READS(history ? history : source),
                                                READS(history ? on->motion : source), WRITES(target)},
                                       PARAMETERS(parameters), .kernel.shader = &shader_occlusion_filter_comp,
                                       SCREEN_GROUPS(on, 1)});
}

// Also notes whether this sample will leave history for the next frame.
static graph_resource import_history(occlusion_state *occlusion, const screen *on)
{
    tile area = on->request->area;
    bool keeps =
        on->desc->temporal && area.width == on->request->picture_width && area.height == on->request->picture_height;
    occlusion->size = keeps ? (uvec2){area.width, area.height} : (uvec2){0};
    if (!keeps || occlusion->earlier_size.x != area.width || occlusion->earlier_size.y != area.height)
        return 0;
    return graph_import(on->frame, "earlier occlusion", occlusion->earlier_texels, occlusion->earlier_texels->size);
}

static void declare_search(occlusion_state *occlusion, const screen *on, graph_resource texels)
{
    occlusion_parameters parameters = occlusion->parameters;
    graph_resource found = screen_buffer(on, "unfiltered occlusion", 1, sizeof(uvec2));
    graph_add(on->frame,
              &(graph_pass){"occlusion",
                            .uses = {SCREEN_USES(on), READS(on->distances), READS(on->surfaces), WRITES(found)},
                            PARAMETERS(parameters), .kernel.shader = &shader_occlusion_comp, SCREEN_GROUPS(on, 1)});
    // With few searches to average, one round of the filter leaves its square to be seen.
    if (!on->desc->temporal && on->request->sample_count <= 2 * samples_per_search(on)) {
        graph_resource smoother = screen_buffer(on, "half-filtered occlusion", 1, sizeof(uvec2));
        parameters.strength = 1;
        declare_filter(on, parameters, found, 0, smoother);
        found = smoother;
    }
    declare_filter(on, occlusion->parameters, found, import_history(occlusion, on), texels);
}

bool declare_occlusion(occlusion_state *occlusion, screen *on, myr_error *error)
{
    if (!occlusion->margin)
        return true;
    const view_request *request = on->request;
    myr_device *device = on->context->device;
    uvec2 size = {DIVIDE_UP(request->area.width, 2), DIVIDE_UP(request->area.height, 2)};
    uint64_t byte_count = sizeof(uvec2) * size.x * size.y;
    if (!gpu_buffer_reserve(device, &occlusion->texels, byte_count, GPU_MEMORY_DEVICE, "ambient occlusion", error) ||
        (on->desc->temporal && !occlusion->earlier_size.x &&
         !gpu_buffer_reserve(device, &occlusion->earlier_texels, byte_count, GPU_MEMORY_DEVICE, "ambient occlusion",
                             error)))
        return false;
    on->frame->stage = "occlusion";
    graph_resource texels = graph_import(on->frame, "half-size occlusion", occlusion->texels, byte_count);
    // The samples of a still take turns at a texel's pixels, so that together they have the full resolution.
    uint32_t search = request->sample_index / samples_per_search(on);
    occlusion->parameters.corner = (uvec2){search & 1, (search ^ search >> 1) & 1};
    occlusion->parameters.turn = search + request->frame_number;
    occlusion->parameters.unsettled = unsettled_address(on);
    if (request->sample_index % samples_per_search(on) == 0)
        declare_search(occlusion, on, texels);

    on->occlusion = screen_buffer(on, "occlusion", 0, sizeof(float));
    graph_add(on->frame,
              &(graph_pass){"upsample occlusion",
                            .uses = {SCREEN_USES(on), READS(on->distances), READS(texels), WRITES(on->occlusion)},
                            PARAMETERS(occlusion->parameters),
                            .kernel = {&shader_occlusion_upsample_comp, NULL, {unsettled_address(on) != 0}},
                            .indirect = unsettled_address(on) ? on->settled.list : 0,
                            .groups = {size.x / SCREEN_GROUP_SIDE + 1, size.y / SCREEN_GROUP_SIDE + 1}});
    if (on->show == SHOW_OCCLUSION)
        show_buffer(on, on->occlusion, (shown_buffer){ITEM_FLOAT, .stride = 1, .scale = 1});
    return true;
}
