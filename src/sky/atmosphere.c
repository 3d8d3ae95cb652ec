#include "sky/atmosphere.h"

#include "light/layout.h"
#include "shaders.h"

// What the passes of one update share.
typedef struct sky_passes {
    frame_context *context;
    graph_resource optics, air_table;
    uint32_t features;
} sky_passes;

static void free_cloud_map(atmosphere *tables, myr_device *device)
{
    gpu_buffer_destroy(device, tables->cloud_map);
    gpu_buffer_destroy(device, tables->finished_blocks);
    tables->cloud_map = tables->finished_blocks = NULL;
    tables->picture = (cloud_picture){0};
}

void atmosphere_free(atmosphere *tables, myr_device *device)
{
    gpu_buffer_destroy(device, tables->optics);
    gpu_buffer_destroy(device, tables->air_table);
    gpu_buffer_destroy(device, tables->ambient_values);
    gpu_buffer_destroy(device, tables->ambient_map);
    free_cloud_map(tables, device);
    *tables = (atmosphere){.revision = tables->revision};
}

// Not a transient, which would change how the others share memory in the few frames that draw the ambient map.
static graph_resource store_ambient_values(const atmosphere *tables, graph *frame, const sky_values *values)
{
    graph_resource stored = import_whole(frame, "sky values", tables->ambient_values);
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
           gpu_buffer_reserve(device, &tables->ambient_values, sizeof(sky_values), GPU_MEMORY_DEVICE, "the sky",
                              error) &&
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

static graph_pass cloud_pass(const sky_passes *passes, graph_resource values, uint32_t width, uint32_t height)
{
    return (graph_pass){.uses = {[1] = READS(passes->optics),
                                 [SKY_VALUES_BINDING] = READS(values),
                                 [AIR_TABLE_BINDING] = READS(passes->air_table)},
                        .kernel = {&shader_clouds_comp, .constants[SKY_CONSTANT] = passes->features},
                        .textures = geometry_store(passes->context->geometry)->textures,
                        .groups = {DIVIDE_UP(width, SKY_GROUP_SIDE), DIVIDE_UP(height, SKY_GROUP_SIDE)}};
}

static void declare_ambient_map(const sky_passes *passes, graph_resource values, graph_resource map)
{
    const cloud_parameters parameters = {.for_ambient_map = true};
    graph_pass pass = cloud_pass(passes, values, AMBIENT_MAP_WIDTH, AMBIENT_MAP_HEIGHT);
    pass.name = "sky map";
    pass.uses[2] = pass.uses[4] = (graph_use)WRITES(map);
    pass.uses[3] = (graph_use)READS(values);
    pass.parameters = &parameters;
    pass.parameter_size = sizeof parameters;
    graph_add(&passes->context->frame, &pass);
}

static sky_passes import_tables(const atmosphere *tables, frame_context *context)
{
    return (sky_passes){context, import_whole(&context->frame, "air optics", tables->optics),
                        import_whole(&context->frame, "air table", tables->air_table), tables->features};
}

void declare_cloud_map(const atmosphere *tables, graph_resource stored, const screen *on)
{
    tile area = on->request->area;
    const cloud_parameters parameters = {
        false, {on->desc->width, on->desc->height}, {area.left, area.top}, {area.width, area.height}};
    const sky_passes passes = import_tables(tables, on->context);
    graph_pass pass = cloud_pass(&passes, stored, tables->picture.view.width, tables->picture.view.height);
    pass.name = on->frame->stage = "clouds";
    pass.uses[2] = (graph_use)WRITES(import_whole(on->frame, "clouds", tables->cloud_map));
    pass.uses[3] = (graph_use)READS(on->distances);
    pass.uses[4] = (graph_use)WRITES(import_whole(on->frame, "finished clouds", tables->finished_blocks));
    pass.parameters = &parameters;
    pass.parameter_size = sizeof parameters;
    graph_add(on->frame, &pass);
}

static bool prepare_cloud_map(atmosphere *tables, frame_context *context, const sky_values *values, bool air_changed,
                              myr_error *error)
{
    if (!tables->features) {
        free_cloud_map(tables, context->device);
        return true;
    }
    if (values->cloud_map.kind == CLOUD_MAP_KEPT)
        return true;
    cloud_view widest = widest_cloud_map(values->cloud_map);
    uint64_t blocks = (uint64_t)DIVIDE_UP(widest.width, SKY_GROUP_SIDE) * DIVIDE_UP(widest.height, SKY_GROUP_SIDE);
    if (!gpu_buffer_reserve(context->device, &tables->cloud_map, sizeof(uvec2) * widest.width * widest.height,
                            GPU_MEMORY_DEVICE, "the clouds", error) ||
        !gpu_buffer_reserve(context->device, &tables->finished_blocks, blocks * sizeof(uint32_t), GPU_MEMORY_DEVICE,
                            "the clouds", error))
        return false;
    const cloud_picture picture = {values->cloud_map, values->clouds};
    if (has_changed(&tables->picture, &picture, sizeof picture) || air_changed) {
        graph_resource finished = import_whole(&context->frame, "finished clouds", tables->finished_blocks);
        graph_add(&context->frame, &(graph_pass){"sky values", GRAPH_CLEAR, {WRITES(finished)}});
    }
    return true;
}

bool atmosphere_is_lit_alike(const atmosphere *tables, const air_values *air, uint32_t features)
{
    air_values kept = tables->air;
    return !has_changed(&kept, air, sizeof kept) && tables->features == (features & SKY_CLOUDS);
}

bool atmosphere_update(atmosphere *tables, frame_context *context, const sky_values *values, graph_resource stored,
                       const cloud_values *ambient_clouds, uint32_t features, light_sources *sources, myr_error *error)
{
    if (!reserve_tables(tables, context->device, error))
        return false;
    graph *frame = &context->frame;
    features &= SKY_CLOUDS;
    bool optics_changed = has_changed(&tables->air.optics, &values->air.optics, sizeof(air_optics));
    bool air_changed = has_changed(&tables->air, &values->air, sizeof tables->air) || optics_changed;
    air_changed |= has_changed(&tables->features, &features, sizeof tables->features);
    sky_values for_ambient = *values;
    for_ambient.clouds = *ambient_clouds;
    bool ambient_changed = has_changed(&tables->ambient_clouds, ambient_clouds, sizeof *ambient_clouds) || air_changed;
    graph_resource stored_for_ambient = ambient_changed ? store_ambient_values(tables, frame, &for_ambient) : 0;

    if (!prepare_cloud_map(tables, context, values, air_changed, error))
        return false;

    const sky_passes passes = import_tables(tables, context);
    if (optics_changed)
        declare_optics(&passes, stored);
    if (air_changed)
        declare_air_table(&passes, stored);
    if (ambient_changed) {
        sources->sky_resource = import_whole(frame, "sky map", tables->ambient_map);
        declare_ambient_map(&passes, stored_for_ambient, sources->sky_resource);
        tables->revision++;
    }
    sources->sky = tables->ambient_map;
    sources->sky_width = AMBIENT_MAP_WIDTH;
    sources->sky_height = AMBIENT_MAP_HEIGHT;
    sources->sky_revision = tables->revision;
    return true;
}
