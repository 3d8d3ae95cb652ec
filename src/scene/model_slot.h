// A model's place in its scene. A removed model leaves its slot, and its runs of the scene's tables, to later ones.
#pragma once

#include "pack/pack.h"

// A pack that stays open while anyone holds it, since a renderer may be decoding its pages when the model is removed.
typedef struct shared_pack shared_pack;

// Has one holder. Takes over `opened`, also on failure.
shared_pack *shared_pack_create(pack *opened, myr_error *error);
// These two take NULL.
shared_pack *shared_pack_hold(shared_pack *shared);
void shared_pack_release(shared_pack *shared);

// Stands in for the pack of a slot that has none, so that loops over the models need no test.
extern const pack empty_pack;

typedef struct model_slot {
    shared_pack *shared; // NULL while it is free, or if the model was only counted
    uint64_t revision;   // the scene's asset revision when it was last filled or freed
    uint32_t first_mesh, first_influence, first_delta;
} model_slot;
