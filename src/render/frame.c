#include "render/frame.h"

#include "render/layout.h"
#include "render/surfaces.h"
#include "shaders.h"

static const double real_sun_radius = 0.267 * RADIANS_PER_DEGREE;

void deferred_free(deferred_frame *state, myr_device *device)
{
    lighting_free(&state->lights, device);
    sky_free(&state->sky, device);
    decals_free(&state->decals, device);
    occlusion_free(&state->occlusion, device);
    *state = (deferred_frame){0};
}

static bool update_lights(deferred_frame *state, frame_context *context, const drawable_scene *scene,
                          const myr_frame_desc *desc, myr_error *error)
{
    light_sources sources = {scene->lights->has_sun, scene->lights->sun, real_sun_radius};
    if (!sky_update(&state->sky, context, scene, desc, &sources, error))
        return false;
    sources.is_studio =
        !sources.has_sun && !sources.sky && !scene->lights->environment.pixels && !lamps_replace_studio(scene->lamps);
    return lighting_update(&state->lights, context, scene, desc, &sources, error);
}

bool deferred_prepare(deferred_frame *state, frame_context *context, const drawable_scene *scene,
                      const myr_frame_desc *desc, view_request *request, myr_error *error)
{
    state->previous_camera = state->number++ ? state->camera : desc->camera;
    state->camera = desc->camera;
    if (!decals_update(&state->decals, context, scene, desc, error) ||
        !occlusion_update(&state->occlusion, context, scene, desc, error) ||
        (view_needs_lights(find_view(desc->show)) && !update_lights(state, context, scene, desc, error)))
        return false;
    request->margin = MAX(state->occlusion.margin, state->sky.margin);
    return true;
}

// `show` is the final picture, or one of the terms that make it up.
static graph_resource declare_shading(const deferred_frame *state, const screen *on, uint32_t show)
{
    const view_request *request = on->request;
    shade_parameters parameters = {!on->desc->transparent,
                                   request->sample_index + (request->interactive ? state->number : 0)};
    graph_resource radiance = screen_buffer(on, "radiance", 0, sizeof(uvec2));
    on->frame->stage = "lighting";
    graph_pass pass = with_lights(
        &state->lights, on,
        with_sky(&state->sky,
                 (graph_pass){"lighting",
                              .uses = {[2] = READS(on->distances),
                                       READS(on->surfaces),
                                       [6] = READS(on->coatings ? on->coatings : on->surfaces),
                                       READS(on->occlusion ? on->occlusion : on->distances),
                                       WRITES(radiance)},
                              PARAMETERS(parameters),
                              .kernel = {&shader_shade_comp, NULL, {show, on->coatings != 0, on->occlusion != 0}},
                              SCREEN_GROUPS(on, 0)}));
    graph_add(on->frame, &pass);
    return radiance;
}

// Passes that the view does not depend on are dropped by the graph.
bool deferred_declare(deferred_frame *state, screen *on, myr_error *error)
{
    on->wants_motion |= on->show == SHOW_MOTION || state->occlusion.wants_motion;
    declare_surfaces(on, &state->previous_camera);
    if (!declare_decals(&state->decals, on, error))
        return false;
    declare_surface_view(on);
    if (!on->shown && !declare_occlusion(&state->occlusion, on, error))
        return false;
    if (view_needs_lights(on->show) &&
        (!declare_lights(&state->lights, on, error) || !declare_air(&state->sky, &state->lights, on, error)))
        return false;
    if (on->show >= SHOW_SHADOW && on->show <= SHOW_REFLECTIONS)
        on->shown = declare_shading(state, on, on->show);
    if (view_needs_radiance(on->show))
        on->radiance = declare_shading(state, on, SHOW_FINAL);
    else if (!on->shown) // the view of something that the frame does without
        show_buffer(on, on->distances, (shown_buffer){ITEM_COUNT, .stride = 1});
    return true;
}
