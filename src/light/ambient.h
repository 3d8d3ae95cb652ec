// Light from all around, on the GPU.
#pragma once

#include "geometry/tiles.h"
#include "light/ambient_layout.h"
#include "light/sources.h"

// Zero is ready for use. Its textures live in the geometry's table, so the two are dropped together.
typedef struct ambient_light {
    ambient_values values; // for the frame in progress
    uint32_t features;     // AMBIENT_ flags
    bool has_environment_images;
    uint64_t environment_revision;
    float environment_range; // what the maps were divided by, to fit half floats
} ambient_light;

bool ambient_update(ambient_light *ambient, frame_context *context, const drawable_scene *scene,
                    const myr_frame_desc *desc, const light_sources *sources, myr_error *error);
void ambient_free(ambient_light *ambient, myr_device *device);

// As gpu_textures_put, for half floats of the image divided by `range`.
bool upload_radiance(frame_context *context, const hdr_image *image, float range, uint32_t *index, myr_error *error);
