// Decals, as a scene keeps them and a renderer sees them.
#pragma once

#include "base/maths.h"
#include "base/memory.h"
#include "myriad/material.h"

typedef struct scene_decal {
    dvec3 center;
    double radius; // of a ball around its prism
    myr_decal_desc desc;
    uint64_t serial;   // rises from one decal to the next; 0 in a free slot
    uint64_t revision; // of its last change
    uint32_t generation;
    uint32_t next_free; // a slot + 1, or 0
} scene_decal;

// Zero is none.
typedef struct scene_decals {
    ARRAY(scene_decal) slots;
    ARRAY(uint32_t) order; // the slots in use, from the bottom up
    uint32_t first_free;
    uint64_t revision;
} scene_decals;

void scene_decals_free(scene_decals *decals);
