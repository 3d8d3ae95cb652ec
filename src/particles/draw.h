// Particles in the frame. Small additive sprites are summed as the particles are stepped. The rest are binned into
// tiles, in order of depth if any of them hides what is behind it.
#pragma once

#include "particles/emitters.h"
#include "sky/sky.h"

// Zero is ready for use.
typedef struct particle_state {
    emitter_set emitters;
    gpu_buffer *sprites, *report;
    gpu_buffer *fine_plane, *carry_plane, *kept_layer, *last_light;
    bool planes_are_empty; // they are emptied as they are read, which a spoiled sample does not do
    gpu_canvas *canvas;
    uint32_t spare_sprites, pair_capacity; // room in the lists, besides the sorted emitters' own
    // How many more samples run those passes, even if they do not need to.
    uint32_t samples_with_tiles, samples_with_bins;
    // Of the sample in progress.
    uint32_t sorted_count;
    layer_parameters limits;
    bool is_drawn, has_planes; // it is drawn if its view has radiance
} particle_state;

// Follows the update of the lights and the sky.
bool particles_update(particle_state *state, const lighting *lights, const sky_state *sky, frame_context *context,
                      const drawable_scene *scene, const myr_frame_desc *desc, myr_error *error);

// Lays the sprites over the screen's radiance, and sets its `unrest`.
bool declare_particles(particle_state *state, const lighting *lights, const sky_state *sky, screen *on,
                       myr_error *error);

// Judges a sample that has run, as geometry_review does.
geometry_verdict particles_review(particle_state *state, const myr_device *device, myr_error *error);
void particles_free(particle_state *state, myr_device *device);
