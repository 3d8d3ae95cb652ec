// Point and spot lamps and the settings of ambient occlusion, as a scene keeps them and a renderer sees them.
#pragma once

#include "base/maths.h"
#include "base/runs.h"
#include "myriad/lamps.h"

enum { LAMPS_PER_BLOCK = 16, CARRIER_BUCKETS = 4096 };

#define MAX_LAMP_LENGTH 1e12

typedef struct scene_lamp {
    myr_lamp_desc desc; // its direction has unit length
    uint32_t id;        // of its handle
    uint32_t caster;    // its place in `caster_ids`, or NO_INDEX
} scene_lamp;

typedef struct lamp_slot {
    uint32_t index; // in `items`, or NO_INDEX while it is free
    uint32_t generation;
    uint32_t next_id;             // among the free slots, or in its bucket of carried lamps
    uint32_t carrier, attachment; // the id of an instance, or 0
} lamp_slot;

typedef struct lamp_attachment {
    uint32_t model_id; // 0 once the model is gone
    myr_lamp_desc desc;
} lamp_attachment;

// Zero is no lamps, and the default occlusion.
typedef struct scene_lamps {
    ARRAY(scene_lamp) items;
    // A copy made at revision r needs only the blocks of `items` whose revision is above r.
    uint64_t revision, block_revisions[MYR_MAX_LAMPS / LAMPS_PER_BLOCK];
    ARRAY(lamp_slot) slots; // by id - 1
    uint32_t free_id;
    uint32_t caster_ids[MYR_MAX_SHADOWED_LAMPS]; // of the lamps that cast shadows, or 0
    uint32_t caster_count;
    ARRAY(lamp_attachment) attachments;
    run_pool attachment_runs;
    uint32_t carried_ids[CARRIER_BUCKETS]; // the heads of lists, by the carrier's id
    bool occlusion_is_set;
    myr_occlusion_desc occlusion;
} scene_lamps;

void scene_lamps_free(scene_lamps *lamps);

// Lamps that models bring along add to the studio. Others take its place.
bool lamps_replace_studio(const scene_lamps *lamps);

static inline const scene_lamp *lamp_with_id(const scene_lamps *lamps, uint32_t id)
{
    return &lamps->items.items[lamps->slots.items[id - 1].index];
}

// The intensity of its brightest channel.
double lamp_peak(const myr_lamp_desc *desc);

// Its own range, or else where its light stops showing at an exposure of so many stops.
double lamp_range(const myr_lamp_desc *desc, double exposure);

bool check_lamp(const myr_lamp_desc *desc, myr_error *error);

// Checks that so many more lamps are within the limits, and makes room for them.
bool lamps_reserve(scene_lamps *lamps, uint64_t count, uint64_t shadowed, myr_error *error);

// The lamps that are attached to a model follow its instances through these. A NULL transform is the identity.
bool lamps_reserve_carriers(scene_lamps *lamps, myr_model carrier, uint64_t count, myr_error *error);
void lamps_add_carrier(scene_lamps *lamps, myr_model carrier, myr_instance instance, const myr_transform *transform);
void lamps_move_carrier(scene_lamps *lamps, myr_instance instance, const myr_transform *transform);
void lamps_remove_carrier(scene_lamps *lamps, myr_instance instance);
// The model must have no instances left.
void lamps_detach(scene_lamps *lamps, myr_model carrier);
