// The sun's shadow maps, drawn through the geometry passes. Each region is kept while nothing in it changes.
#pragma once

#include "geometry/tiles.h"
#include "light/cascades.h"
#include "light/sources.h"

typedef struct kept_map {
    depth_view view;
    uint32_t drawn[DEPTH_REGIONS]; // the regions that are up to date
} kept_map;

// Zero is ready for use.
typedef struct sun_shadows {
    shadow_values values; // for the frame in progress
    uint32_t features;    // the specialisation constant of shadow.glsl
    gpu_buffer *maps;
    kept_map kept[CASCADE_LIMIT];
    uint64_t revision; // of the scene that they show
    bool coarse;       // the maps lacked some detail when they were last drawn
} sun_shadows;

// Defers the depth views that bring the maps up to date for the frame.
bool shadows_update(sun_shadows *shadows, frame_context *context, const drawable_scene *scene,
                    const myr_frame_desc *desc, const light_sources *sources, myr_error *error);
void shadows_free(sun_shadows *shadows, myr_device *device);
