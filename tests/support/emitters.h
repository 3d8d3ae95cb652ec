// Emitters on a stage, and the particles that they have.
#pragma once

#include "myriad/particles.h"
#include "support/glow.h"

typedef struct census {
    myr_particle *particles; // release with free()
    uint64_t count;
} census;

myr_emitter stage_emit(stage *set, const myr_emitter_desc *desc);
void stage_draw_at(stage *set, double seconds);

// Of the last frame.
census take_census(stage *set, myr_emitter emitter);
uint64_t count_alive(stage *set, myr_emitter emitter);

// NULL if there is none.
const myr_particle *particle_with_id(census all, uint32_t id);

static inline dvec3 velocity_of(const myr_particle *it)
{
    return (dvec3){it->velocity[0], it->velocity[1], it->velocity[2]};
}

#define SET(array, ...) memcpy(array, (double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}))
