#include "light/lighting.h"

#include "geometry/depth_views.h"
#include "light/reflectance.h"

#include <assert.h>

static_assert(sizeof(shadow_values) % 8 == 0 && sizeof(lamp_values) % 8 == 0 && sizeof(ambient_values) % 8 == 0,
              "see frame_lights");

void lighting_free(lighting *lights, myr_device *device)
{
    shadows_free(&lights->shadows, device);
    lamps_free(&lights->lamps, device);
    ambient_free(&lights->ambient, device);
    studio_free(&lights->studio, device);
    *lights = (lighting){0};
}

static bool upload_reflectance(lighting *lights, frame_context *context, myr_error *error)
{
    hdr_image table;
    lights->has_reflectance = make_reflectance_table(&table, error) &&
                              upload_radiance(context, &table, 1, false, &lights->reflectance_image, error);
    free(table.pixels);
    return lights->has_reflectance;
}

bool lighting_update(lighting *lights, frame_context *context, const drawable_scene *scene, const myr_frame_desc *desc,
                     const light_sources *sources, myr_error *error)
{
    lights->sources = *sources;
    if (scene->model_lamps->has_sun)
        use_sun(&lights->sources, &scene->model_lamps->sun);
    sources = &lights->sources;
    bool updated = (lights->has_reflectance || upload_reflectance(lights, context, error)) &&
                   ambient_update(&lights->ambient, context, scene, desc, sources, error) &&
                   shadows_update(&lights->shadows, context, scene, desc, sources, error) &&
                   studio_update(&lights->studio, context, scene, desc, sources, error) &&
                   lamps_update(&lights->lamps, context, scene, desc, error) &&
                   draw_depth_views(context, NULL, NULL, 0, desc->interactive, &(bool){false}, error);
    context->waiting_count = 0; // of a failed frame
    return updated;
}

bool declare_lights(lighting *lights, screen *on, myr_error *error)
{
    const myr_sun *sun = &lights->sources.sun;
    const frame_lights values = {.shadows = lights->shadows.values,
                                 .lamps = lights->lamps.values,
                                 .ambient = lights->ambient.values,
                                 .backdrop = lights->studio.painted,
                                 .sun_direction = vec3_from(dvec3_load(sun->direction)),
                                 .sun_radius = (float)lights->sources.sun_radius,
                                 .sun_irradiance = vec3_from(dvec3_scale(dvec3_load(sun->color), sun->intensity)),
                                 .exposure = exp2f(on->desc->exposure),
                                 .reflectance_image = lights->reflectance_image};
    on->backdrop = values.backdrop;
    on->frame->stage = "lighting";
    on->lamp_tiles = on->lights = graph_buffer(on->frame, "lights", sizeof values);
    graph_add(on->frame, &(graph_pass){"lighting", GRAPH_STORE, {WRITES(on->lights)}, PARAMETERS(values)});
    return declare_lamp_tiles(&lights->lamps, on, error);
}

graph_pass with_lights(const lighting *lights, const screen *on, graph_pass pass)
{
    const graph_use first[] = {SCREEN_USES(on)};
    memcpy(pass.uses, first, sizeof first);
    pass.uses[LIGHTS_BINDING] = (graph_use)READS(on->lights);
    pass.uses[LAMP_TILES_BINDING] = (graph_use)READS(on->lamp_tiles);
    uint32_t *constants = pass.kernel.constants;
    constants[LIGHT_CONSTANT] = (lights->sources.has_sun ? LIGHT_SUN : 0) |
                                (lights->sources.is_studio ? LIGHT_STUDIO : 0) |
                                (lights->sources.sun_is_key ? LIGHT_SUN_IS_KEY : 0);
    constants[SHADOW_CONSTANT] = lights->shadows.features;
    constants[LAMP_CONSTANT] = lights->lamps.features;
    constants[AMBIENT_CONSTANT] = lights->ambient.features;
    pass.textures = geometry_store(on->context->geometry)->textures;
    return pass;
}
