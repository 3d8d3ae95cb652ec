// A scene's lights on the GPU.
#pragma once

#include "light/ambient.h"
#include "light/lamps.h"
#include "light/layout.h"
#include "light/shadows.h"
#include "light/studio.h"

// Zero is ready for use. Its textures live in the geometry's table, so the two are dropped together.
typedef struct lighting {
    sun_shadows shadows;
    lamp_set lamps;
    ambient_light ambient;
    studio_state studio;
    light_sources sources; // for the frame in progress
    bool has_reflectance;
    uint32_t reflectance_image;
} lighting;

// Uploads what changed, and draws the shadow maps that the frame needs.
bool lighting_update(lighting *lights, frame_context *context, const drawable_scene *scene, const myr_frame_desc *desc,
                     const light_sources *sources, myr_error *error);
void lighting_free(lighting *lights, myr_device *device);

// Sets the screen's lights and lamp tiles. It follows the G-buffer.
bool declare_lights(lighting *lights, screen *on, myr_error *error);

// Gives a pass whose shader includes lights.glsl what that needs: uses 0, 1, 4 and 5, constants and textures.
graph_pass with_lights(const lighting *lights, const screen *on, graph_pass pass);
