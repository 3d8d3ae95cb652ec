// The default light: a studio that moves with the camera, and a floor that catches the scene's shadow.
#pragma once

#include "geometry/tiles.h"
#include "light/sources.h"
#include "light/studio_layout.h"

// Zero is ready for use.
typedef struct studio_state {
    uint64_t painted; // the address of `backdrop`, or 0 if the frame in progress has no floor
    gpu_buffer *heights, *map, *backdrop;
    uint64_t revision;      // of the scene in `heights`; 0 if they must be drawn again
    double lowest;          // the floor's height
    uint64_t cell_revision; // of the scene, when that was found
    vec3 to_key;            // in `map`
    uint32_t side;          // of `map`
} studio_state;

// The key light casts its shadows as a sun does.
light_sources studio_sources(const myr_camera *camera);

bool studio_update(studio_state *studio, frame_context *context, const drawable_scene *scene,
                   const myr_frame_desc *desc, const light_sources *sources, myr_error *error);
void studio_free(studio_state *studio, myr_device *device);
