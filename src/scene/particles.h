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
    dvec3 mesh_origin;        // of the triangles, in the model: its middle, if it is too far out for floats
    ARRAY(fired_burst) fired; // in order of time
    uint32_t rewrites;        // of that list's past

    // These follow from the descriptions of its whole family.
    double window;           // steps after a birth in which the particle or a descendant may be alive; can be infinite
    double slots_per_parent; // 1 for a root
    double slots;            // that it needs if nothing changes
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

// A root's clock in steps, at the scene's time.
double emitter_steps(const scene_emitter *emitter, double seconds);

// The slots of all emitters.
double particle_slots(const scene_particles *particles);

// Where the origin of its shape, or of its triangles, lies in the scene.
dvec3 emitter_position(const scene_emitter *emitter);

// From the shape's coordinates, which its extent has already scaled, to the scene's axes.
myr_transform emitter_axes(const myr_emitter_desc *desc);

// Roughly where the particles will go, for framing.
box particle_bounds(const scene_particles *particles);

// Whether the numbers and lists make sense, whatever the scene.
bool check_emitter(const myr_emitter_desc *desc, myr_error *error);
bool check_particle_count(double count, myr_error *error);

// Adds an emitter with no texture or triangles. This checks every limit, and needs no model.
myr_emitter list_emitter(scene_particles *particles, const myr_emitter_desc *desc, myr_error *error);

// Fills the emitter's triangles and shape bounds from its model.
bool gather_emitting_triangles(const myr_scene *scene, scene_emitter *emitter, myr_error *error);

// Zero for a square, which needs none.
bool sprite_texture(myr_scene *scene, myr_sprite sprite, myr_texture *texture, myr_error *error);
