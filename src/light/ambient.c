#include "light/ambient.h"

#include "gpu/texture_levels.h"
#include "light/prefilter.h"

#include <meshoptimizer.h>

enum { ENVIRONMENT_DETAIL = 128, SKY_DETAIL = 64, SKY_SHARP_SIDE = 128 };

static const float largest_stored = 60000;

static void free_maps(ambient_light *ambient, myr_device *device)
{
    gpu_buffer_destroy(device, ambient->map);
    gpu_buffer_destroy(device, ambient->cells);
    ambient->map = ambient->cells = NULL;
}

void ambient_free(ambient_light *ambient, myr_device *device)
{
    free_maps(ambient, device);
    *ambient = (ambient_light){0};
}

bool upload_radiance(frame_context *context, const hdr_image *image, float range, bool mipmapped, uint32_t *index,
                     myr_error *error)
{
    size_t count = (size_t)image->width * image->height;
    uint16_t (*halves)[4];
    // Black levels spare the CPU driver from compiling the shaders that make mipmaps.
    if (!ALLOCATE(halves, mipmapped ? count : 2 * count, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        halves[i][0] = meshopt_quantizeHalf(image->pixels[i].x / range);
        halves[i][1] = meshopt_quantizeHalf(image->pixels[i].y / range);
        halves[i][2] = meshopt_quantizeHalf(image->pixels[i].z / range);
    }
    gpu_textures *textures = geometry_store(context->geometry)->textures;
    const gpu_image texture = {image->width, image->height, GPU_FORMAT_HALF, halves};
    bool uploaded = mipmapped ? gpu_textures_put(textures, context->commands, &texture, index, error)
                              : gpu_textures_reserve(textures, 1, index, error) &&
                                    gpu_textures_put_levels(textures, context->commands, &texture, *index, error);
    free(halves);
    return uploaded;
}

static bool upload_picture(ambient_light *ambient, frame_context *context, const hdr_image *map, myr_error *error)
{
    vec3 peak = {1e-20F, 0, 0};
    for (size_t i = 0; i < (size_t)map->width * map->height; i++)
        peak = vec3_max(peak, map->pixels[i]);
    ambient->picture_range = MAX(peak.x, MAX(peak.y, peak.z)) / largest_stored;
    if (!ambient->has_picture)
        ambient->values.picture = NO_INDEX;
    ambient->has_picture = true;
    return upload_radiance(context, map, ambient->picture_range, true, &ambient->values.picture, error);
}

static bool upload_environment(ambient_light *ambient, frame_context *context, const hdr_image *map, myr_error *error)
{
    light_cell *cells;
    if (!upload_picture(ambient, context, map, error) || !ALLOCATE(cells, LIGHT_CELLS, error))
        return false;
    bin_environment(map, cells);
    gpu_write(context->commands, ambient->cells, 0, cells, LIGHT_CELL_BYTES);
    free(cells);
    return true;
}

static bool filter_source(ambient_light *ambient, frame_context *context, const scene_lights *lights,
                          const light_sources *sources, myr_error *error)
{
    radiance_map *map = &ambient->values.distant;
    *map = sources->sky ? (radiance_map){0, SKY_DETAIL, SKY_SHARP_SIDE} : (radiance_map){0, ENVIRONMENT_DETAIL};
    uint64_t size = radiance_map_bytes(*map);
    if (!gpu_buffer_reserve(context->device, &ambient->map, size, GPU_MEMORY_DEVICE, "the environment", error) ||
        !gpu_buffer_reserve(context->device, &ambient->cells, LIGHT_CELL_BYTES, GPU_MEMORY_DEVICE, "the environment",
                            error) ||
        (!sources->sky && !upload_environment(ambient, context, &lights->environment, error)))
        return false;
    map->texels = ambient->map->address;
    graph *frame = &context->frame;
    frame->stage = "lighting";
    declare_prefilter(
        frame,
        (prefilter_job){sources->sky ? SOURCE_EQUIRECTANGULAR : SOURCE_CELLS,
                        {*map, sources->sky ? sources->sky->address : 0, sources->sky_width, sources->sky_height},
                        sources->sky_resource,
                        graph_import(frame, "cells of the environment", ambient->cells, LIGHT_CELL_BYTES),
                        graph_import(frame, "the blurred environment", ambient->map, size)});
    return true;
}

bool ambient_update(ambient_light *ambient, frame_context *context, const drawable_scene *scene,
                    const myr_frame_desc *desc, const light_sources *sources, myr_error *error)
{
    (void)desc;
    const scene_lights *lights = scene->lights;
    uint32_t source = sources->sky ? AMBIENT_SKY : lights->environment.pixels ? AMBIENT_ENVIRONMENT : 0;
    uint64_t revision = sources->sky ? sources->sky_revision : lights->environment_revision;
    if (source && (source != ambient->source || revision != ambient->revision) &&
        !filter_source(ambient, context, lights, sources, error))
        return false;
    if (!source)
        free_maps(ambient, context->device);
    ambient->features = ambient->source = source;
    ambient->revision = revision;
    ambient_values *values = &ambient->values;
    values->turn = turn_about_y(sources->sky ? 0 : lights->environment_rotation);
    values->intensity = sources->sky ? 1 : (float)lights->environment_intensity;
    values->picture_scale = values->intensity * ambient->picture_range;
    values->picture_rows = (float)lights->environment.height;
    return true;
}
