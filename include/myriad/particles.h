// Particles: emitters of camera-facing sprites, simulated and drawn on the GPU. myr_scene_set_time drives them.
#pragma once

#include "myriad/life.h"
#include "myriad/material.h"

// Zero is null; the handle of a removed emitter stays invalid.
typedef struct myr_emitter {
    uint32_t id;
} myr_emitter;

enum { MYR_MAX_EMITTERS = 1024, MYR_MAX_PARTICLES = 250000000 }; // in a scene, and in an emitter at one time
enum { MYR_MAX_EMITTER_ITEMS = 8 };                              // in each of an emitter's lists

// Where particles are born, and which way they set off.
typedef enum myr_emitter_shape {
    MYR_EMIT_POINT,  // along the axis
    MYR_EMIT_SPHERE, // outwards
    MYR_EMIT_BOX,    // along the axis
    MYR_EMIT_CONE,   // from a disc across the axis, leaning out by `spread` at its rim
    MYR_EMIT_MESH,   // evenly over the surface of `model`, along its normals
} myr_emitter_shape;

// When a particle of a sub-emitter's parent gives birth.
typedef enum myr_trigger {
    MYR_ON_DEATH,     // to `count`
    MYR_ON_COLLISION, // to `count`, at its first
    MYR_ON_LIFE,      // to `rate` a second, as a trail
} myr_trigger;

typedef enum myr_blend {
    MYR_BLEND_ADDITIVE,      // adds colour times alpha
    MYR_BLEND_ALPHA,         // also hides what is behind, by alpha
    MYR_BLEND_PREMULTIPLIED, // adds colour as it is and hides by alpha, so one sprite can go from flame to smoke
} myr_blend;

// The picture of an emitter that has no texture.
typedef enum myr_sprite { MYR_SPRITE_GLOW, MYR_SPRITE_SQUARE, MYR_SPRITE_DISC, MYR_SPRITE_PUFF } myr_sprite;

typedef struct myr_burst {
    double time;     // it fires with the first step that ends then or later
    double interval; // above 0, it repeats
    uint32_t count;
} myr_burst;

// Accelerates towards itself by max(least, strength / (distance^2 + softening^2)). A negative strength repels.
typedef struct myr_attractor {
    double position[3];
    double strength, least, softening;
} myr_attractor;

// Accelerates anticlockwise about a line, and towards it. Both peak at `radius` from the line.
typedef struct myr_vortex {
    double position[3], axis[3];
    double strength, pull, radius;
} myr_vortex;

// Keeps particles out of a ball, or for a radius of 0 out of the space behind a plane.
typedef struct myr_collider {
    double position[3], normal[3];
    double radius;
} myr_collider;

// Lengths are the scene's, and times are seconds. A pair is a range from which each particle draws its own value.
// A curve is a list of keys whose first number rises; it is linear between them and level beyond.
typedef struct myr_emitter_desc { // NOLINT(clang-analyzer-optin.performance.Padding): grouped by meaning
    // The emitter's clock reads `prewarm` at the scene's time when it was added.
    double prewarm, steps_per_second;
    uint32_t seed;

    uint64_t count;           // born at 0 on that clock
    double rate, start, stop; // births a second, between these times; a `stop` of 0 is never
    uint32_t burst_count;
    myr_burst bursts[MYR_MAX_EMITTER_ITEMS];
    double lifetime[2]; // 0 is for ever

    myr_emitter_shape shape;
    myr_model model;
    double position[3];
    double direction[3], turn; // the shape's +Y goes to this axis, after turning about it by so many degrees
    double extent[3];          // half the shape's sides; for a mesh, factors on its coordinates
    double hollow;             // the share of a sphere's or cone's radius that is empty
    double concentration;      // above 0, births crowd towards the middle of a sphere or cone
    double twist;              // degrees about the axis each time that the distance from it doubles
    uint32_t path_count;
    double path[MYR_MAX_EMITTER_ITEMS][4]; // a curve of the time and an offset from `position`
    double speed[2], spread;               // and the degrees by which directions stray, up to 180
    double inherit;                        // the share that particles get of the emitter's or parent's velocity
    double orbit;                          // the share that they get of the velocity of a circle about the axis

    double gravity[3];
    double drag, wind[3];                  // velocities near the wind's at this rate a second
    double noise, noise_size, noise_speed; // curl noise: its acceleration, the size of its eddies, and changes a second
    uint32_t attractor_count, vortex_count, collider_count;
    myr_attractor attractors[MYR_MAX_EMITTER_ITEMS];
    myr_vortex vortices[MYR_MAX_EMITTER_ITEMS];
    myr_collider colliders[MYR_MAX_EMITTER_ITEMS];
    double scene_collision;  // particles collide with the scene's depth within this distance of `position`
    double bounce, friction; // the share of its speed into a surface that a particle keeps, and Coulomb's coefficient
    bool dies_on_collision;

    myr_blend blend;
    myr_sprite sprite;
    myr_texture texture;
    uint32_t flipbook[2]; // columns and rows of frames in the texture, up to 64 each
    double frame_rate;    // frames a second, looping; 0 plays them once in a lifetime
    bool random_frame;    // each particle starts at its own
    double size[2];       // half a sprite's height
    bool size_in_pixels;
    double aspect;               // width over height
    double rotation[2], spin[2]; // degrees anticlockwise, and degrees a second
    double stretch;              // a sprite trails along its motion of so many seconds, and does not rotate
    double color[3], alpha;      // radiance, or if `lit` reflectance
    double tint[3];              // each particle has its own share of this factor
    // Factors, over the share of its lifetime that a particle has lived.
    uint32_t size_key_count, color_key_count;
    double size_curve[MYR_MAX_EMITTER_ITEMS][2], color_curve[MYR_MAX_EMITTER_ITEMS][5];
    double softness; // sprites fade out over this distance before a surface
    bool lit, shadowed, fogged;
    // Additive sprites take their place in depth among those that hide, if the scene has any. Otherwise they lie on
    // top, which is several times faster.
    bool sorted;

    // A sub-emitter has the clock of its parent, and the places of its particles in place of a position.
    myr_emitter parent;
    myr_trigger trigger;

    // If set, the particles are those of this world, which is copied. Its longest side spans twice `extent`, it takes
    // one step for each of the emitter's, and its species' colours multiply `color`. Births and forces do not apply.
    const myr_life_rules *life;
} myr_emitter_desc;

// No births yet; a point at the origin that aims up, at 60 steps a second; white, additive glows of size 0.1 that live
// for ever.
MYR_API myr_emitter_desc myr_emitter_default_desc(void);

MYR_API myr_emitter myr_scene_add_emitter(myr_scene *scene, const myr_emitter_desc *desc, myr_error *error);
// Acts from the next step that a renderer takes, and keeps the living particles. The emitter sweeps to a new position.
// These cannot change: the clock, `count`, the model, the parent, the trigger, the world of Particle Life, and a
// sub-emitter's rate and lifetime.
MYR_API bool myr_scene_set_emitter(myr_scene *scene, myr_emitter emitter, const myr_emitter_desc *desc,
                                   myr_error *error);
MYR_API bool myr_scene_get_emitter(const myr_scene *scene, myr_emitter emitter, myr_emitter_desc *desc,
                                   myr_error *error);
// Its particles and sub-emitters go with it.
MYR_API bool myr_scene_remove_emitter(myr_scene *scene, myr_emitter emitter, myr_error *error);
// In the order in which they were added, from index 0; zero past the last.
MYR_API myr_emitter myr_scene_emitter_at(const myr_scene *scene, uint32_t index);

// They are born with the first step after the scene's time.
MYR_API bool myr_scene_fire_burst(myr_scene *scene, myr_emitter emitter, uint32_t count, myr_error *error);

typedef struct myr_particle {
    double position[3];
    float velocity[3];
    float age;
    uint32_t id; // stays with it
} myr_particle;

// Counts the particles that were alive in the renderer's last lit frame, and copies up to `capacity` of them, oldest
// slots first.
MYR_API bool myr_renderer_read_particles(myr_renderer *renderer, myr_emitter emitter, myr_particle *particles,
                                         uint64_t capacity, uint64_t *count, myr_error *error);
