// Emitters, as a scene keeps them and a renderer sees them.
#pragma once

#include "base/maths.h"
#include "base/memory.h"
#include "myriad/particles.h"

enum { BYTES_PER_PARTICLE = 32, PUFF_FRAMES_ACROSS = 4 };

// A triangle of an emitter's mesh, as the GPU reads it.
typedef struct emitting_triangle {
    vec3 corners[3];
    float share_so_far; // of the area, with its own
} emitting_triangle;

typedef struct fired_burst {
    int64_t step;
    uint32_t count;
} fired_burst;

typedef struct scene_emitter {
    myr_emitter handle;
    myr_emitter_desc desc; // its `life` is the copy below
    myr_life_rules *life;
    myr_texture texture; // the desc's, or that of its sprite
    double added_at;     // the scene's time
    dvec3 anchor;        // its first position, from which particles are measured
    ARRAY(emitting_triangle) triangles;
    box shape_bounds;
    ARRAY(fired_burst) fired; // in order of time
    uint32_t rewrites;        // of that list's past
} scene_emitter;

// Zero is none.
typedef struct scene_particles {
    ARRAY(scene_emitter) emitters; // parents come before their sub-emitters, and ids rise
    uint32_t last_id;
    myr_texture sprites[MYR_SPRITE_PUFF + 1]; // made when first used
} scene_particles;

void scene_particles_free(scene_particles *particles);

// NULL if there is none.
scene_emitter *find_emitter(const scene_particles *particles, myr_emitter handle);
const scene_emitter *root_emitter(const scene_particles *particles, const scene_emitter *emitter);

// A root's clock in steps, at the scene's time.
double emitter_steps(const scene_emitter *emitter, double seconds);

// Steps after a particle's birth in which it or a descendant may be alive. Infinite if one lives for ever.
double emitter_window(const scene_particles *particles, const scene_emitter *emitter);

// The slots that a sub-emitter has for each of its parent's.
double slots_per_parent(const scene_particles *particles, const scene_emitter *emitter);

// The slots that an emitter needs if nothing about it changes.
double emitter_slots(const scene_particles *particles, const scene_emitter *emitter);

// From the shape's coordinates, which its extent has already scaled, to the scene's axes.
myr_transform emitter_axes(const myr_emitter_desc *desc);

// Roughly where the particles will go, for framing.
box particle_bounds(const scene_particles *particles);

// Whether the numbers and lists make sense, whatever the scene.
bool check_emitter(const myr_emitter_desc *desc, myr_error *error);
bool check_particle_count(double count, myr_error *error);

// Fills the emitter's triangles and shape bounds from its model.
bool gather_emitting_triangles(const myr_scene *scene, scene_emitter *emitter, myr_error *error);

// Zero for a square, which needs none.
bool sprite_texture(myr_scene *scene, myr_sprite sprite, myr_texture *texture, myr_error *error);
