#include "light/ambient.h"

#include "light/prefilter.h"

#include <meshoptimizer.h>

static const float largest_stored = 60000;

void ambient_free(ambient_light *ambient, myr_device *device)
{
    (void)device;
    *ambient = (ambient_light){0};
}

bool upload_radiance(frame_context *context, const hdr_image *image, float range, uint32_t *index, myr_error *error)
{
    size_t count = (size_t)image->width * image->height;
    uint16_t (*halves)[4];
    if (!ALLOCATE(halves, count, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        halves[i][0] = meshopt_quantizeHalf(image->pixels[i].x / range);
        halves[i][1] = meshopt_quantizeHalf(image->pixels[i].y / range);
        halves[i][2] = meshopt_quantizeHalf(image->pixels[i].z / range);
    }
    bool uploaded = gpu_textures_put(geometry_store(context->geometry)->textures, context->commands,
                                     &(gpu_image){image->width, image->height, GPU_FORMAT_HALF, halves}, index, error);
    free(halves);
    return uploaded;
}

static bool upload_environment(ambient_light *ambient, frame_context *context, const hdr_image *map, myr_error *error)
{
    vec3 peak = {1e-20F, 0, 0};
    for (size_t i = 0; i < (size_t)map->width * map->height; i++)
        peak = vec3_max(peak, map->pixels[i]);
    ambient->environment_range = MAX(peak.x, MAX(peak.y, peak.z)) / largest_stored;
    uint32_t *images = ambient->values.environment_images;
    for (uint32_t level = 0; level < ENVIRONMENT_LEVELS && !ambient->has_environment_images; level++)
        images[level] = NO_INDEX;
    ambient->has_environment_images = true;
    bool uploaded = upload_radiance(context, map, ambient->environment_range, &images[0], error);
    for (uint32_t level = 1; level < ENVIRONMENT_LEVELS && uploaded; level++) {
        hdr_image blurred;
        uploaded = prefilter_environment(map, level, &blurred, error) &&
                   upload_radiance(context, &blurred, ambient->environment_range, &images[level], error);
        free(blurred.pixels);
    }
    return uploaded;
}

bool ambient_update(ambient_light *ambient, frame_context *context, const drawable_scene *scene,
                    const myr_frame_desc *desc, const light_sources *sources, myr_error *error)
{
    (void)desc, (void)sources;
    const scene_lights *source = scene->lights;
    ambient->features = source->environment.pixels ? AMBIENT_ENVIRONMENT : 0;
    if (source->environment.pixels && ambient->environment_revision != source->environment_revision &&
        !upload_environment(ambient, context, &source->environment, error))
        return false;
    ambient->environment_revision = source->environment_revision;
    ambient->values.environment_scale = (float)source->environment_intensity * ambient->environment_range;
    ambient->values.environment_turns = (float)remainder(source->environment_rotation / 360, 1);
    ambient->values.environment_rows = (float)source->environment.height;
    return true;
}
