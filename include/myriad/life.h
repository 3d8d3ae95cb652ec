// Particle Life: species of particles that attract and repel each other, simulated and drawn on the GPU.
#pragma once

#include "myriad/render.h"

enum { MYR_LIFE_MAX_SPECIES = 64, MYR_LIFE_MAX_PARTICLES = 1 << 26, MYR_LIFE_MAX_LINK = 512 };

// How a force varies with distance. Both repel linearly inside the collision radius, and end at the radius.
typedef enum myr_life_law {
    MYR_LIFE_LAW_LINEAR, // falls from `strength` at distance 0
    MYR_LIFE_LAW_TENT,   // rises from the collision radius to `strength` midway to the radius, then falls
} myr_life_law;

typedef struct myr_life_force {
    double strength; // positive attracts
    double radius;
    double collision_strength; // repels, whatever its sign
    double collision_radius;
} myr_life_force;

typedef struct myr_life_species {
    double color[4]; // linear; alpha is kept but not used
    double spawn_weight;
    myr_life_force forces[MYR_LIFE_MAX_SPECIES]; // on this species, from each one
} myr_life_species;

// About 130 KiB.
typedef struct myr_life_rules {
    uint32_t particle_count, species_count;
    double size[3];  // of the world, which is centred on the origin; a depth of 0 makes it flat
    double friction; // per second
    // Above 0 seconds, friction moves linearly to `final_friction` in that time, and stays there.
    double anneal_seconds, final_friction;
    double central_force;
    double dt; // seconds per step
    myr_life_law law;
    bool looping;
    bool symmetric; // only myr_life_generate_species acts on it
    uint32_t seed;  // of the generated species, and of where the particles start
    myr_life_species species[MYR_LIFE_MAX_SPECIES];
} myr_life_rules;

// 65,536 particles of 8 species in a walled world of 1024x576.
MYR_API void myr_life_default_rules(myr_life_rules *rules);

// Fills `species` from the seed, the species count and the symmetry, as the original simulator does.
MYR_API void myr_life_generate_species(myr_life_rules *rules);

// Sizes the world so that the particles have the default density: 16:9 if `dimensions` is 2, a cube if it is 3.
MYR_API void myr_life_fit_world(myr_life_rules *rules, uint32_t dimensions);

// The error names the field as the rules file spells it.
MYR_API bool myr_life_check_rules(const myr_life_rules *rules, myr_error *error);

// The names of the laws, by myr_life_law, as files and links spell them; NULL past the last.
MYR_API const char *myr_life_law_name(uint32_t law);

// The names of the presets, from index 0; NULL past the last.
MYR_API const char *myr_life_preset_name(uint32_t index);
MYR_API bool myr_life_preset(const char *name, myr_life_rules *rules, myr_error *error);

// Takes a share link or only its query. Nothing is fetched.
MYR_API bool myr_life_parse_link(const char *link, myr_life_rules *rules, myr_error *error);
// A link holds the seed, not the species, so it describes only rules whose species were generated.
MYR_API bool myr_life_format_link(const myr_life_rules *rules, char link[MYR_LIFE_MAX_LINK], myr_error *error);

// The JSON rules file, which the original simulator also reads and writes.
MYR_API bool myr_life_read_rules(const char *path, myr_life_rules *rules, myr_error *error);
MYR_API bool myr_life_write_rules(const myr_life_rules *rules, const char *path, myr_error *error);

typedef struct myr_life_particle {
    float position[3], velocity[3]; // z is 0 in a flat world
    uint32_t species;
} myr_life_particle;

typedef struct myr_life_state {
    myr_life_particle *particles; // a simulation keeps their order
    uint32_t count;
    uint64_t step;         // how many have been run; the clock of annealing
    myr_life_rules *rules; // those it ran under; NULL if unknown
} myr_life_state;

// A path that ends in .csv holds the particles alone; any other holds the whole state in binary. Writing needs `rules`.
MYR_API bool myr_life_read_state(const char *path, myr_life_state *state, myr_error *error);
MYR_API bool myr_life_write_state(const myr_life_state *state, const char *path, myr_error *error);
// Whether the particles are finite, inside the world of `rules` and of its species.
MYR_API bool myr_life_check_state(const myr_life_state *state, const myr_life_rules *rules, myr_error *error);
// For a state that the library filled.
MYR_API void myr_life_free_state(myr_life_state *state);

typedef struct myr_life myr_life;

// Starts from the particles and step of `state`, whose count replaces that of the rules, or for NULL from the seed.
// `device` must outlive the simulation.
MYR_API myr_life *myr_life_create(myr_device *device, const myr_life_rules *rules, const myr_life_state *state,
                                  myr_error *error);
MYR_API void myr_life_destroy(myr_life *life);

// Valid until the rules change.
MYR_API const myr_life_rules *myr_life_get_rules(const myr_life *life);
// Keeps the particles that exist: the last are dropped or new ones added, positions scale with the world, and those of
// a species that is gone get another. After a failure, the simulation is as it was.
MYR_API bool myr_life_set_rules(myr_life *life, const myr_life_rules *rules, myr_error *error);
MYR_API bool myr_life_get_state(myr_life *life, myr_life_state *state, myr_error *error);

// How neighbours are found. The choice is for measurements.
typedef enum myr_life_method {
    MYR_LIFE_METHOD_AUTO,
    // The original's: 32-unit bins, and a thread per particle that reads nine of them. It needs a flat world of at
    // least 96 units, the linear law and radii up to 32. Its results vary in their last bits from run to run.
    MYR_LIFE_METHOD_NINE_BINS,
} myr_life_method;

// Adds 20 * drag * exp(-(distance / radius)^2) to velocities in each step. It reaches through the world's depth.
typedef struct myr_life_stir {
    double position[2];
    double drag[2]; // the pointer's move, in world units
    double radius;  // 0 is no stirring; the original uses a 16th of the view's half-width
} myr_life_stir;

typedef struct myr_life_step_desc {
    uint64_t steps;
    myr_life_stir stir;
    myr_life_method method;
    bool time_passes; // fill myr_life_stats.passes, which slows a step slightly
    myr_observer observer;
} myr_life_step_desc;

// Runs the steps and waits. On one device, the result depends only on the rules, the state and the stirring.
MYR_API bool myr_life_step(myr_life *life, const myr_life_step_desc *desc, myr_error *error);

typedef struct myr_life_view {
    uint32_t width, height;
    myr_camera camera;
    myr_tonemap tonemap;
    float exposure; // in stops
    bool time_passes;
} myr_life_view;

// The whole world under the ACES curve: a flat one from straight ahead, a deep one in perspective.
MYR_API myr_life_view myr_life_default_view(const myr_life_rules *rules, uint32_t width, uint32_t height);

// Draws and waits. Release `image` with myr_image_free; NULL draws without reading the picture back.
MYR_API bool myr_life_draw(myr_life *life, const myr_life_view *view, myr_image *image, myr_error *error);

typedef struct myr_life_stats {
    double gpu_milliseconds;
    uint64_t gpu_memory; // bytes, all that the device holds
    uint32_t pass_count;
    myr_pass_time passes[MYR_MAX_PASSES];
} myr_life_stats;

// Totals over the last call that stepped or drew, valid until the next.
MYR_API const myr_life_stats *myr_life_get_stats(const myr_life *life);

// Each is from 0 to 1.
typedef struct myr_life_measure {
    double structure; // 0 for an even gas
    double motion;    // 0 for a pattern that stands still
    double score;     // their product
} myr_life_measure;

// Compares two states of one system, a short time apart. `before` must have its rules.
MYR_API bool myr_life_measure_states(const myr_life_state *before, const myr_life_state *after,
                                     myr_life_measure *measure, myr_error *error);
