// The lamps that models bring, where their instances have them now.
#pragma once

#include "base/maths.h"
#include "base/memory.h"
#include "myriad/lamps.h"
#include "myriad/light.h"

typedef struct placed_lamp {
    myr_lamp_desc desc; // its direction has unit length
    bool is_directional;
    double clearance; // what lies this near is its own bulb, and casts no shadow
} placed_lamp;

// What a scene keeps for each model.
typedef struct lamp_fittings {
    bool shadows;
    float clearances[MYR_MAX_SHADOWED_MODEL_LAMPS]; // in the model's units
} lamp_fittings;

// Zero is none.
typedef struct model_lamps {
    ARRAY(placed_lamp) items; // only the first MYR_MAX_SHADOWED_MODEL_LAMPS may have `shadows`
    bool has_sun;
    myr_sun sun; // a directional lamp that is not among the items, as the scene has no other use for the cascades
    bool may_have_sun, are_stale;
    uint64_t revision; // 0 while there never were any
} model_lamps;

struct pack;
lamp_fittings find_lamp_fittings(const struct pack *source);

bool model_lamps_update(myr_scene *scene, myr_error *error);

// The lamp as its shadow maps see it.
static inline myr_lamp_desc shadow_source(const placed_lamp *placed)
{
    myr_lamp_desc desc = placed->desc;
    desc.radius = placed->clearance;
    return desc;
}
