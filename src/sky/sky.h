// The sky, and the air between the eye and what it sees.
#pragma once

#include "light/lighting.h"
#include "sky/atmosphere.h"

// Zero is ready for use.
typedef struct sky_state {
    atmosphere tables;
    sky_pattern noise, weather;
    gpu_buffer *stored; // `values`
    // Of the frame in progress.
    cloud_picture last_clouds; // as the last frame would have drawn them exactly
    sky_values values;
    uint32_t features;
    uint32_t margin;                                      // pixels that it reaches
    graph_use uses[FOG_BINDING + 1 - SKY_VALUES_BINDING]; // of the sample in progress
} sky_state;

// Comes before the lights are updated, and puts its own sun and map in `sources` if the scene has a sky.
bool sky_update(sky_state *sky, frame_context *context, const drawable_scene *scene, const myr_frame_desc *desc,
                light_sources *sources, myr_error *error);

// The passes that sky.glsl reads the results of. It follows declare_lights.
bool declare_air(sky_state *sky, const lighting *lights, screen *on, myr_error *error);

// Gives a pass whose shader includes sky.glsl what that needs: uses from 12 on, and a constant.
graph_pass with_sky(const sky_state *sky, graph_pass pass);
void sky_free(sky_state *sky, myr_device *device);
