// The memory of volumes and probes, and what shaders are told of them.
#include "light/prefilter.h"
#include "render/bake_job.h"

#include <assert.h>

static_assert(VOLUME_LIMIT == MYR_MAX_VOLUMES && PROBE_LIMIT == MYR_MAX_PROBES &&
                  MYR_MAX_VOLUME_NODES <= 1 << FEEDER_VOLUME_SHIFT && SCOUT_RAYS <= LEAST_NODE_RAYS,
              "shaders have room for what a scene may hold");

enum { DEFAULT_RAYS = 512, DEFAULT_RESOLUTION = 256 };

// The CPU driver may read a little past the end of an array.
enum { SPARE_BYTES = 256 };

void free_targets(baker *state, myr_device *device)
{
    for (size_t i = 0; i < state->targets.count; i++) {
        gpu_buffer_destroy(device, state->targets.items[i].surfels);
        gpu_buffer_destroy(device, state->targets.items[i].results);
    }
    state->targets.count = state->volume_count = state->next_target = state->easing_frames = 0;
    state->job = (bake_job){0};
}

static double content(const bake_target *target)
{
    const double *size = target->layout.region.size;
    return size[0] * size[1] * size[2] * (target->source.probe.radius > 0 ? M_PI / 6 : 1);
}

static int compare_targets(const void *left, const void *right)
{
    const bake_target *a = left, *b = right;
    if (a->source.is_volume != b->source.is_volume)
        return a->source.is_volume ? -1 : 1;
    if (content(a) != content(b))
        return content(a) > content(b) ? -1 : 1;
    return a->source.id < b->source.id ? -1 : 1;
}

static bool allocate_volume(bake_target *target, frame_context *context, myr_error *error)
{
    uint64_t nodes = target->layout.nodes, record_bytes = nodes * NODE_RECORD_ROWS * sizeof(vec4);
    uint64_t eased_bytes = nodes * HARMONIC_TERMS * sizeof(vec4), node_bytes = nodes * sizeof(bake_node);
    uint64_t size = 2 * record_bytes + eased_bytes + node_bytes + target->layout.rays * sizeof(bake_ray) + SPARE_BYTES;
    if (!(target->results = gpu_buffer_create(context->device, size, GPU_MEMORY_DEVICE, "an irradiance volume", error)))
        return false;
    target->surfel_count = target->layout.nodes * target->layout.rays;
    target->records = target->results->address;
    target->arrays.solved = target->records + record_bytes;
    target->arrays.eased = target->arrays.solved + record_bytes;
    target->arrays.node_list = target->arrays.eased + eased_bytes;
    target->rays = target->arrays.node_list + node_bytes;
    return true;
}

static bool allocate_probe(bake_target *target, frame_context *context, myr_error *error)
{
    const myr_probe_desc *desc = &target->source.probe;
    target->origin = dvec3_add(target->origin, dvec3_load(desc->offset));
    target->resolution = desc->resolution ? desc->resolution : DEFAULT_RESOLUTION;
    target->surfel_count = 6 * target->resolution * target->resolution;
    target->map = (radiance_map){0, target->resolution > DEFAULT_RESOLUTION ? 128 : 64, target->resolution * 5 / 4 * 2};
    target->results = gpu_buffer_create(context->device, radiance_map_bytes(target->map), GPU_MEMORY_DEVICE,
                                        "a reflection probe", error);
    target->map.texels = target->results ? target->results->address : 0;
    return target->results;
}

static bool allocate_target(baker *state, bake_target *target, myr_error *error)
{
    myr_device *device = state->context->device;
    bool is_volume = target->source.is_volume;
    if (!(is_volume ? allocate_volume : allocate_probe)(target, state->context, error))
        return false;
    uint64_t count = target->surfel_count, glow_bytes = count * sizeof(uvec2) + SPARE_BYTES;
    const char *purpose = "baking light";
    return gpu_buffer_reserve(device, &target->surfels, count * sizeof(surfel) + SPARE_BYTES, GPU_MEMORY_DEVICE,
                              purpose, error) &&
           gpu_buffer_reserve(device, &state->glows[0], glow_bytes, GPU_MEMORY_DEVICE, purpose, error) &&
           gpu_buffer_reserve(device, &state->glows[1], is_volume ? glow_bytes : 0, GPU_MEMORY_DEVICE, purpose,
                              error) &&
           gpu_buffer_reserve(device, &state->cells, is_volume ? 0 : LIGHT_CELL_BYTES, GPU_MEMORY_DEVICE, purpose,
                              error);
}

bool make_targets(baker *state, myr_error *error)
{
    const scene_probes *probes = state->scene->probes;
    myr_device *device = state->context->device;
    free_targets(state, device);
    state->revision = 0; // so that a failure leaves no half-made targets in use
    for (size_t i = 0; i < probes->regions.count; i++) {
        bake_target made = {probes->regions.items[i], .resolution = 1};
        if (!lay_out_region(&made.source, state->scene->bounds, DEFAULT_RAYS, &made.layout, error))
            return false;
        made.origin = dvec3_load(made.layout.region.center);
        if (!ARRAY_PUSH(state->targets, made, error))
            return false;
        state->volume_count += made.source.is_volume;
    }
    qsort(state->targets.items, state->targets.count, sizeof(bake_target), compare_targets);
    for (uint32_t i = 0; i < state->targets.count; i++) {
        bake_target *target = &state->targets.items[i];
        target->index = (target->source.is_volume ? state->volume_count : (uint32_t)state->targets.count) - 1 - i;
        if (!allocate_target(state, target, error))
            return false;
    }
    state->revision = probes->revision;
    state->bounds = state->scene->bounds;
    return true;
}

void describe_targets(const baker *state, dvec3 eye, ambient_values *values)
{
    values->volume_count = state->volume_count;
    values->probe_count = (uint32_t)state->targets.count - state->volume_count;
    for (size_t i = 0; i < state->targets.count; i++) {
        const bake_target *target = &state->targets.items[i];
        const region_layout *layout = &target->layout;
        const myr_probe_desc *probe = &target->source.probe;
        const baked_box bounds = {vec3_from(dvec3_sub(dvec3_load(layout->region.center), eye)),
                                  vec3_from(dvec3_scale(dvec3_load(layout->region.size), 0.5)),
                                  turn_about_y(layout->region.rotation), (float)layout->region.blend};
        if (target->source.is_volume)
            values->volumes[target->index] = (baked_volume){target->records,
                                                            bounds,
                                                            vec3_from(layout->cell),
                                                            (float)layout->spacing,
                                                            {layout->counts[0], layout->counts[1], layout->counts[2]}};
        else
            values->probes[target->index] =
                (baked_probe){target->map, bounds, vec3_from(dvec3_load(probe->offset)),
                              (probe->radius > 0 ? PROBE_SPHERE : 0) | (probe->distant ? PROBE_DISTANT : 0)};
    }
}
