// Light from all around, on the GPU.
#pragma once

#include "geometry/tiles.h"
#include "light/ambient_layout.h"
#include "light/sources.h"

// Zero is ready for use. Its textures live in the geometry's table, so the two are dropped together.
typedef struct ambient_light {
    ambient_values values; // for the frame in progress
    uint32_t features;     // AMBIENT_ flags
    gpu_buffer *map, *cells;
    uint32_t source;   // the flag of what they were made from, or 0
    uint64_t revision; // of that
    bool has_picture;
    float picture_range; // what the picture was divided by, to fit half floats
} ambient_light;

bool ambient_update(ambient_light *ambient, frame_context *context, const drawable_scene *scene,
                    const myr_frame_desc *desc, const light_sources *sources, myr_error *error);
void ambient_free(ambient_light *ambient, myr_device *device);

// As gpu_textures_put, for half floats of the image divided by `range`. One that is not mipmapped always takes a new
// index.
bool upload_radiance(frame_context *context, const hdr_image *image, float range, bool mipmapped, uint32_t *index,
                     myr_error *error);

// As turn_back in environment.glsl takes it.
static inline vec2 turn_about_y(double degrees)
{
    return (vec2){(float)cos(degrees * RADIANS_PER_DEGREE), (float)sin(degrees * RADIANS_PER_DEGREE)};
}
