// The scene's emitters on the GPU.
#pragma once

#include "geometry/tiles.h"
#include "particles/layout.h"
#include "particles/schedule.h"

enum { PLACES, MOTIONS };

typedef struct running_emitter {
    uint32_t id;
    // These hold while a frame is drawn.
    const scene_emitter *source;
    struct running_emitter *root, *parent;

    gpu_buffer *slots[2];
    gpu_buffer *values, *triangles, *collision_maps;
    myr_life *life;
    uint32_t multiple; // its slots for each of its root's
    schedule plan;     // of a root
    uint32_t rewrites;
    dvec3 anchor, position; // the position is that of its last step
    dvec3 maps_center;
    double maps_reach;
    uint64_t maps_revision;
    myr_texture measured; // the texture whose size is known
    uvec2 texture_size;

    // Of the frame in progress.
    uint32_t features; // PARTICLES_ and SPRITES_
    bool uses_hardware;
    double lag;
    particle_pass pass; // its `work` has PARTICLES_STEP while its last step waits to run with the drawing
} running_emitter;

// Zero is ready for use.
typedef struct emitter_set {
    ARRAY(running_emitter) running; // as the scene's
    bool hides;                     // some sprites hide what is behind them
    bool has_unfinished_steps;      // until a sample with the particles has run
} emitter_set;

// What the emitters need to know of the frame's lights.
typedef struct particle_setting {
    bool has_air;
    uint32_t lamp_count;
} particle_setting;

// Brings the particles to the scene's time.
bool emitters_update(emitter_set *set, frame_context *context, const drawable_scene *scene, const myr_frame_desc *desc,
                     particle_setting setting, myr_error *error);
// The same for a frame that is not drawn.
bool emitters_step(emitter_set *set, frame_context *context, const drawable_scene *scene, const myr_frame_desc *desc,
                   myr_error *error);

// The seconds for which particles can show how the scene stood when they hit it. May be 0 or infinite.
double emitters_memory_of_scene(const drawable_scene *scene);

void emitters_free(emitter_set *set, myr_device *device);

// As myr_renderer_read_particles.
bool emitters_read(const emitter_set *set, frame_context *context, myr_emitter handle, myr_particle *particles,
                   uint64_t capacity, uint64_t *count, myr_error *error);

// values.c
uint32_t emitter_features(const emitter_set *set, const running_emitter *run, const drawable_scene *scene,
                          particle_setting setting);
// Records the upload of its values, and of the texture that it needs.
bool upload_emitter(running_emitter *run, frame_context *context, const drawable_scene *scene,
                    const myr_frame_desc *desc, particle_setting setting, myr_error *error);

// steps.c
bool advance_family(emitter_set *set, running_emitter *root, frame_context *context, const drawable_scene *scene,
                    myr_error *error);
// Its `pass`, with the kernel that does `work`. Uses that the work does without are stand-ins.
graph_pass emitter_pass(const running_emitter *run, frame_context *context, uint32_t work);

enum { EMITTER_BINDING = 2, SLOTS_BINDING = 11 };
