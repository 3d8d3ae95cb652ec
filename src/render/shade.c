#include "render/shade.h"

#include "geometry/materials.h"
#include "render/layout.h"
#include "shaders.h"

static void add_shading_pass(const lighting *lights, const sky_state *sky, const screen *on, graph_pass pass)
{
    const view_request *request = on->request;
    shade_parameters parameters = {unsettled_address(on), !on->desc->transparent, on->desc->tonemap,
                                   request->sample_index + request->frame_number};
    pass.parameters = &parameters;
    pass.parameter_size = sizeof parameters;
    pass = with_lights(lights, on, with_sky(sky, pass));
    graph_add(on->frame, &pass);
}

graph_resource declare_opaque_shading(const lighting *lights, const sky_state *sky, const screen *on, uint32_t show)
{
    graph_resource radiance =
        unsettled_address(on) ? on->settled.list : screen_buffer(on, "radiance", 0, sizeof(uvec2));
    on->frame->stage = "lighting";
    add_shading_pass(lights, sky, on,
                     (graph_pass){"lighting",
                                  .uses = {[2] = READS(on->distances),
                                           READS(on->surfaces),
                                           [6] = READS(on->coatings ? on->coatings : on->surfaces),
                                           READS(on->occlusion ? on->occlusion : on->distances),
                                           WRITES(radiance)},
                                  .kernel = {&shader_shade_comp, NULL, {show, on->coatings != 0, on->occlusion != 0}},
                                  SHADED_GROUPS(on)});
    return radiance;
}

uint32_t refraction_margin(const scene_store *store, uint32_t picture_height)
{
    return materials_transmit(store) ? (uint32_t)(REFRACTION_REACH * (float)picture_height) : 0;
}

static graph_resource declare_blur(const screen *on)
{
    tile area = on->request->area;
    // Each level may overhang the tile by a texel at either end.
    uint64_t texels = tile_pixels(area) / 3 + 4ULL * (area.width + area.height + BLUR_LEVELS);
    graph_resource blurred = graph_buffer(on->frame, "the picture behind glass", texels * sizeof(uvec2));
    for (uint32_t level = 1; level <= BLUR_LEVELS; level++)
        graph_add(on->frame,
                  &(graph_pass){"blur behind glass", .uses = {SCREEN_USES(on), READS(on->radiance), WRITES(blurred)},
                                PARAMETERS(level), .kernel.shader = &shader_blur_level_comp,
                                .groups = {DIVIDE_UP((area.width >> level) + 2, SCREEN_GROUP_SIDE),
                                           DIVIDE_UP((area.height >> level) + 2, SCREEN_GROUP_SIDE)}});
    return blurred;
}

void declare_layers(const lighting *lights, const sky_state *sky, screen *on)
{
    const geometry_targets *from = &on->geometry;
    const scene_store *store = geometry_store(on->context->geometry);
    bool counts = on->show == SHOW_LAYERS;
    if (!from->fragments)
        return;
    on->frame->stage = "transparency";
    graph_resource opaque = counts ? from->visibility : on->radiance;
    graph_resource blurred = materials_transmit(store) && !counts ? declare_blur(on) : opaque;
    graph_resource result = screen_buffer(on, "radiance with layers", 0, sizeof(uvec2));
    uint32_t highest_class = 31 - (uint32_t)__builtin_clz(material_classes(store));
    add_shading_pass(lights, sky, on,
                     (graph_pass){"layers",
                                  .uses = {[2] = READS(from->visible_clusters),
                                           READS(from->visibility),
                                           [6] = READS(from->fragment_heads),
                                           WRITES(from->fragments),
                                           READS(opaque),
                                           READS(blurred),
                                           WRITES(result)},
                                  .kernel = {&shader_layers_comp,
                                             NULL,
                                             {highest_class, counts,
                                              [FEATURES_CONSTANT] = from->features | material_features(store)}},
                                  SCREEN_GROUPS(on, 0)});
    *(counts ? &on->shown : &on->radiance) = result;
}
