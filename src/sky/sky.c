#include "sky/sky.h"

#include "shaders.h"
#include "sky/clouds.h"
#include "sky/daylight.h"
#include "sky/fog.h"

void sky_free(sky_state *sky, myr_device *device)
{
    atmosphere_free(&sky->tables, device);
    gpu_buffer_destroy(device, sky->stored);
    *sky = (sky_state){0};
}

static uint32_t features_of(const scene_sky *source)
{
    return (source->has_sky ? SKY_ATMOSPHERE : 0) | (source->sky.cloud_coverage > 0 ? SKY_CUMULUS : 0) |
           (source->sky.cirrus_coverage > 0 ? SKY_CIRRUS : 0) | (source->has_fog ? SKY_FOG : 0);
}

static void set_key_light(const daylight *light, light_sources *sources)
{
    if (!sources->has_sun)
        sources->sun = myr_sun_default_desc();
    sources->has_sun = true;
    dvec3_store(sources->sun.direction, dvec3_normalize(dvec3_from(light->key.direction)));
    dvec3_store(sources->sun.color, light->key_irradiance);
    sources->sun.intensity = 1;
    sources->sun_radius = sources->sun.angular_diameter / 2 * RADIANS_PER_DEGREE;
}

// Returns the clouds as the middle of the scene sees them, so that its light does not change as the camera moves.
static cloud_values describe_sky(sky_state *sky, const drawable_scene *scene, const myr_frame_desc *desc,
                                 uint32_t samples, light_sources *sources)
{
    const myr_sky_desc *source = &scene->sky->sky;
    dvec3 eye = dvec3_load(desc->camera.eye), middle = box_is_empty(scene->bounds) ? eye : box_center(scene->bounds);
    daylight light = find_daylight(source, scene->seconds, eye.y, middle.y);
    set_key_light(&light, sources);
    sky_values *values = &sky->values;
    values->air = light.air;
    values->heavens = light.heavens;
    values->fog.ambient_light /= 1 + 0.55F * light.air.fill; // or it would glow against the sky
    values->kilometers_per_unit = (float)(source->meters_per_unit / 1000);
    values->aerial_perspective = (float)source->aerial_perspective;
    if (!(sky->features & SKY_CLOUDS))
        return values->clouds;
    const cloud_picture now = {describe_cloud_map(source, desc, samples, scene->bounds),
                               describe_clouds(source, scene->seconds, eye, light.key)};
    const atmosphere *tables = &sky->tables;
    bool follows = desc->temporal && !desc->cut,
         is_lit_alike = atmosphere_is_lit_alike(tables, &light.air, sky->features);
    values->clouds = now.clouds;
    values->cloud_map = follows ? choose_cloud_map(&now, &sky->last_clouds, is_lit_alike ? &tables->picture : NULL,
                                                   sky->features & SKY_CUMULUS)
                                : now.view;
    sky->last_clouds = now;
    cloud_values ambient = describe_clouds(source, scene->seconds, middle, light.key);
    return follows && is_lit_alike && ambient_map_will_do(&tables->ambient_clouds, &ambient) ? tables->ambient_clouds
                                                                                             : ambient;
}

bool sky_update(sky_state *sky, frame_context *context, const drawable_scene *scene, const myr_frame_desc *desc,
                light_sources *sources, myr_error *error)
{
    sky->features = features_of(scene->sky);
    sky->margin = 0;
    if (!keep_pattern(&sky->noise, PATTERN_VOLUME, sky->features != 0, context, error) ||
        !keep_pattern(&sky->weather, PATTERN_WEATHER, (sky->features & SKY_CLOUDS) != 0, context, error))
        return false;
    if (!scene->sky->has_sky)
        atmosphere_free(&sky->tables, context->device);
    if (!sky->features) {
        gpu_buffer_destroy(context->device, sky->stored);
        sky->stored = NULL;
        return true;
    }
    if (!gpu_buffer_reserve(context->device, &sky->stored, sizeof sky->values, GPU_MEMORY_DEVICE, "the sky", error))
        return false;
    sky->values = (sky_values){.noise_image = sky->noise.image, .weather_image = sky->weather.image};
    if (scene->sky->has_fog) {
        sky->values.fog = describe_fog(scene, desc);
        sky->margin = 2 * sky->values.fog.cell; // its columns look up the lamps of the pixels that they pass through
    }
    cloud_values ambient_clouds =
        scene->sky->has_sky ? describe_sky(sky, scene, desc, context->stats.samples, sources) : (cloud_values){0};
    context->frame.stage = "sky";
    graph_resource stored = import_whole(&context->frame, "sky values", sky->stored);
    graph_add(&context->frame, &(graph_pass){"sky values", GRAPH_STORE, {WRITES(stored)}, PARAMETERS(sky->values)});
    return !scene->sky->has_sky || atmosphere_update(&sky->tables, context, &sky->values, stored, &ambient_clouds,
                                                     sky->features, sources, error);
}

graph_pass with_sky(const sky_state *sky, graph_pass pass)
{
    memcpy(pass.uses + SKY_VALUES_BINDING, sky->uses, sizeof sky->uses);
    pass.kernel.constants[SKY_CONSTANT] = sky->features;
    return pass;
}

bool declare_air(sky_state *sky, const lighting *lights, screen *on, myr_error *error)
{
    (void)error;
    // A binding that the frame does without is never read, but must have some buffer.
    gpu_buffer *const buffers[COUNT_OF(sky->uses)] = {sky->stored, sky->tables.air_table, sky->tables.cloud_map};
    static const char *const names[COUNT_OF(sky->uses)] = {"sky values", "air table", "clouds"};
    for (size_t i = 0; i < COUNT_OF(sky->uses); i++)
        sky->uses[i] = (graph_use)READS(buffers[i] ? import_whole(on->frame, names[i], buffers[i]) : on->lights);
    if (sky->features & SKY_CLOUDS && sky->values.cloud_map.kind != CLOUD_MAP_KEPT)
        declare_cloud_map(&sky->tables, sky->uses[0].resource, on);
    if (sky->features & SKY_FOG)
        sky->uses[FOG_BINDING - SKY_VALUES_BINDING].resource =
            declare_fog(&sky->values.fog, with_sky(sky, (graph_pass){0}), lights, on);
    if (on->show < SHOW_SKY || on->show > SHOW_FOG)
        return true;
    on->shown = screen_buffer(on, "the view", 0, sizeof(uvec2));
    graph_pass pass = with_lights(
        lights, on,
        with_sky(sky, (graph_pass){"show", .uses = {[2] = READS(on->distances), WRITES(on->shown)},
                                   .kernel = {&shader_show_air_comp, NULL, {on->show}}, SCREEN_GROUPS(on, 0)}));
    graph_add(on->frame, &pass);
    return true;
}
