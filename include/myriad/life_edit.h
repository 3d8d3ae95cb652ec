// Changing the species of valid Particle Life rules, as an editor does.
#pragma once

#include "myriad/life.h"

// Whether they are the ones that the seed gives, and so whether a link describes them.
MYR_API bool myr_life_species_are_generated(const myr_life_rules *rules);

// After either of these, generated species are generated anew.

// Other species keep their colours and their forces on each other. `count` is clamped to its range.
MYR_API void myr_life_set_species_count(myr_life_rules *rules, uint32_t count);
// Turning it on gives each pair of other species the mean of their forces on each other.
MYR_API void myr_life_set_symmetry(myr_life_rules *rules, bool symmetric);
