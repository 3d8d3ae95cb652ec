#include "render/frame.h"

#include "render/layout.h"
#include "render/shade.h"
#include "render/surfaces.h"

void deferred_free(deferred_frame *state, myr_device *device)
{
    lighting_free(&state->lights, device);
    baker_destroy(state->baked, device);
    sky_free(&state->sky, device);
    decals_free(&state->decals, device);
    occlusion_free(&state->occlusion, device);
    particles_free(&state->particles, device);
    settling_free(&state->settled, device);
    *state = (deferred_frame){0};
}

static bool update_lights(deferred_frame *state, frame_context *context, const drawable_scene *scene,
                          const myr_frame_desc *desc, myr_error *error)
{
    light_sources sources = {0};
    if (scene->lights->has_sun)
        use_sun(&sources, &scene->lights->sun);
    if (!sky_update(&state->sky, context, scene, desc, &sources, error))
        return false;
    if (!sources.has_sun && !sources.sky && !scene->lights->environment.pixels && !lamps_replace_studio(scene->lamps) &&
        !bake_replaces_studio(scene))
        sources = studio_sources(&desc->camera);
    return lighting_update(&state->lights, context, scene, desc, &sources, error) &&
           bake_update(&state->baked, &state->lights, context, scene, desc, error);
}

bool deferred_prepare(deferred_frame *state, frame_context *context, const drawable_scene *scene,
                      const myr_frame_desc *desc, view_request *request, myr_error *error)
{
    uint32_t show = find_view(desc->show);
    state->previous_camera = state->has_camera ? state->camera : desc->camera;
    state->camera = desc->camera;
    state->has_camera = true;
    if (!decals_update(&state->decals, context, scene, desc, error) ||
        (view_needs_lights(show) && !update_lights(state, context, scene, desc, error)) ||
        (view_needs_radiance(show) &&
         !particles_update(&state->particles, &state->lights, &state->sky, context, scene, desc, error)))
        return false;
    bool is_lit_from_around = state->lights.sources.is_studio || state->lights.ambient.features;
    occlusion_update(&state->occlusion, context, scene, desc,
                     show == SHOW_OCCLUSION || (view_needs_radiance(show) && is_lit_from_around));
    const scene_store *store = geometry_store(context->geometry);
    // Glass looks at pixels that themselves look at others.
    request->margin = MAX(state->occlusion.margin, state->sky.margin) + refraction_margin(store, desc->height) +
                      (store->has_thin ? CLOUD_NORMAL_REACH : 0);
    settling_update(&state->settled, context->device, desc, request);
    request->listing = view_needs_radiance(show) || show == SHOW_LAYERS ? LIST_BLENDED_FRAGMENTS : LIST_NO_FRAGMENTS;
    return true;
}

// Passes that the view does not depend on are dropped by the graph.
bool deferred_declare(deferred_frame *state, screen *on, myr_error *error)
{
    on->wants_motion |= on->show == SHOW_MOTION || state->occlusion.wants_motion;
    if (!declare_unsettled_pixels(&state->settled, on, error))
        return false;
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
        on->shown = declare_opaque_shading(&state->lights, &state->sky, on, on->show);
    if (view_needs_radiance(on->show))
        on->radiance = declare_opaque_shading(&state->lights, &state->sky, on, SHOW_FINAL);
    declare_settled_light(on);
    declare_layers(&state->lights, &state->sky, on);
    if (!declare_particles(&state->particles, &state->lights, &state->sky, on, error))
        return false;
    on->settled.is_all_light = on->settled.list && !on->geometry.fragments && !state->particles.is_drawn;
    if (!on->shown && !on->radiance) // the view of something that the frame does without
        show_buffer(on, on->distances, (shown_buffer){ITEM_FLOAT, .stride = 1});
    return true;
}
