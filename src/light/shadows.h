// The sun's shadow maps, drawn through the geometry passes and kept while nothing that they show has changed.
#pragma once

#include "geometry/tiles.h"
#include "light/cascades.h"
#include "light/sources.h"

// Zero is ready for use.
typedef struct sun_shadows {
    shadow_values values; // for the frame in progress
    uint32_t features;    // the specialisation constant of shadow.glsl
    gpu_buffer *maps;     // SHADOW_SIDE squared depths for each cascade
    myr_camera cameras[CASCADE_LIMIT];
    uint64_t revisions[CASCADE_LIMIT]; // of the scene when each was drawn; 0 if it must be drawn again
} sun_shadows;

// Brings the maps up to date for the frame.
bool shadows_update(sun_shadows *shadows, frame_context *context, const drawable_scene *scene,
                    const myr_frame_desc *desc, const light_sources *sources, myr_error *error);
void shadows_free(sun_shadows *shadows, myr_device *device);
