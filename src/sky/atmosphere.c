#include "sky/atmosphere.h"

#include "light/layout.h"
#include "shaders.h"

// What the passes of one update share.
typedef struct sky_passes {
    frame_context *context;
    graph_resource optics, air_table;
    uint32_t features;
} sky_passes;

void atmosphere_free(atmosphere *tables, myr_device *device)
{
    gpu_buffer_destroy(device, tables->optics);
    gpu_buffer_destroy(device, tables->air_table);
    gpu_buffer_destroy(device, tables->ambient_map);
    gpu_buffer_destroy(device, tables->cloud_map);
    *tables = (atmosphere){.revision = tables->revision};
}

static graph_resource store_sky_values(graph *frame, const sky_values *values)
{
    graph_resource stored = graph_buffer(frame, "sky values", sizeof *values);
    graph_add(frame, &(graph_pass){"sky values", GRAPH_STORE, {WRITES(stored)}, PARAMETERS(*values)});
    return stored;
}

// Takes over the new value. The structs have no padding.
static bool has_changed(void *kept, const void *value, size_t size)
{
    bool changed = memcmp(kept, value, size) != 0;
    memcpy(kept, value, size);
    return changed;
}

static bool reserve_tables(atmosphere *tables, myr_device *device, myr_error *error)
{
    return gpu_buffer_reserve(device, &tables->optics,
                              (SCATTERING_START + SCATTERING_WIDTH * SCATTERING_HEIGHT) * sizeof(vec3),
                              GPU_MEMORY_DEVICE, "the sky", error) &&
           gpu_buffer_reserve(device, &tables->air_table, AIR_TABLE_TEXELS * sizeof(uvec2), GPU_MEMORY_DEVICE,
                              "the sky", error) &&
           gpu_buffer_reserve(device, &tables->ambient_map, sizeof(vec4) * AMBIENT_MAP_WIDTH * AMBIENT_MAP_HEIGHT,
                              GPU_MEMORY_DEVICE, "the sky", error);
}

static void declare_optics(const sky_passes *passes, graph_resource values)
{
    graph_pass pass = {"air optics", .uses = {[1] = WRITES(passes->optics), [SKY_VALUES_BINDING] = READS(values)},
                       .kernel.shader = &shader_air_transmittance_comp,
                       .groups = {TRANSMITTANCE_WIDTH / SKY_GROUP_SIDE, TRANSMITTANCE_HEIGHT / SKY_GROUP_SIDE}};
    graph_add(&passes->context->frame, &pass);
    pass.kernel.shader = &shader_air_scattering_comp;
    pass.groups[0] = SCATTERING_WIDTH;
    pass.groups[1] = SCATTERING_HEIGHT;
    graph_add(&passes->context->frame, &pass);
}

static void declare_air_table(const sky_passes *passes, graph_resource values)
{
    graph_add(&passes->context->frame,
              &(graph_pass){"air table",
                            .uses = {[1] = READS(passes->optics),
                                     [SKY_VALUES_BINDING] = READS(values),
                                     [AIR_TABLE_BINDING] = WRITES(passes->air_table)},
                            .kernel.shader = &shader_air_table_comp,
                            .groups = {AIR_TABLE_TEXELS / (SKY_GROUP_SIDE * SKY_GROUP_SIDE), 1}});
}

// `view` is NULL for the ambient map.
static void declare_clouds(const sky_passes *passes, graph_resource values, graph_resource target,
                           const cloud_view *view)
{
    cloud_parameters parameters = {.for_ambient_map = !view};
    graph_add(&passes->context->frame,
              &(graph_pass){"clouds",
                            .uses = {[1] = READS(passes->optics),
                                     WRITES(target),
                                     [SKY_VALUES_BINDING] = READS(values),
                                     [AIR_TABLE_BINDING] = READS(passes->air_table)},
                            PARAMETERS(parameters),
                            .kernel = {&shader_clouds_comp, .constants[SKY_CONSTANT] = passes->features},
                            .textures = geometry_store(passes->context->geometry)->textures,
                            .groups = {DIVIDE_UP(view ? view->width : AMBIENT_MAP_WIDTH, SKY_GROUP_SIDE),
                                       DIVIDE_UP(view ? view->height : AMBIENT_MAP_HEIGHT, SKY_GROUP_SIDE)}});
}

static bool update_cloud_map(atmosphere *tables, const sky_passes *passes, const sky_values *values,
                             graph_resource stored, bool air_changed, myr_error *error)
{
    myr_device *device = passes->context->device;
    if (!passes->features) {
        gpu_buffer_destroy(device, tables->cloud_map);
        tables->cloud_map = NULL;
        return true;
    }
    const cloud_view *view = &values->cloud_map;
    if (!gpu_buffer_reserve(device, &tables->cloud_map, sizeof(uvec2) * view->width * view->height, GPU_MEMORY_DEVICE,
                            "the clouds", error))
        return false;
    bool clouds_changed = has_changed(&tables->clouds, &values->clouds, sizeof tables->clouds);
    if (has_changed(&tables->cloud_view, view, sizeof *view) || clouds_changed || air_changed)
        declare_clouds(passes, stored, import_whole(&passes->context->frame, "clouds", tables->cloud_map), view);
    return true;
}

bool atmosphere_update(atmosphere *tables, frame_context *context, const sky_values *values, graph_resource stored,
                       const cloud_values *ambient_clouds, uint32_t features, light_sources *sources, myr_error *error)
{
    if (!reserve_tables(tables, context->device, error))
        return false;
    graph *frame = &context->frame;
    const sky_passes passes = {context, import_whole(frame, "air optics", tables->optics),
                               import_whole(frame, "air table", tables->air_table), features & SKY_CLOUDS};
    bool optics_changed = has_changed(&tables->air.optics, &values->air.optics, sizeof(air_optics));
    bool air_changed = has_changed(&tables->air, &values->air, sizeof tables->air) || optics_changed;
    air_changed |= has_changed(&tables->features, &passes.features, sizeof tables->features);
    sky_values for_ambient = *values;
    for_ambient.clouds = *ambient_clouds;
    bool ambient_changed = has_changed(&tables->ambient_clouds, ambient_clouds, sizeof *ambient_clouds) || air_changed;
    graph_resource stored_for_ambient = ambient_changed ? store_sky_values(frame, &for_ambient) : 0;

    if (optics_changed)
        declare_optics(&passes, stored);
    if (air_changed)
        declare_air_table(&passes, stored);
    if (ambient_changed) {
        sources->sky_resource = import_whole(frame, "sky map", tables->ambient_map);
        declare_clouds(&passes, stored_for_ambient, sources->sky_resource, NULL);
        tables->revision++;
    }
    sources->sky = tables->ambient_map;
    sources->sky_width = AMBIENT_MAP_WIDTH;
    sources->sky_height = AMBIENT_MAP_HEIGHT;
    sources->sky_revision = tables->revision;
    return update_cloud_map(tables, &passes, values, stored, air_changed, error);
}
