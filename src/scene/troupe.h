// The actors and poses of a scene (see motion_layout.h), with what a renderer needs to tell how they changed.
#pragma once

#include "base/boxes.h"
#include "base/runs.h"
#include "scene/layout.h"

enum { ACTORS_PER_BLOCK = 64 };

typedef struct actor_state {
    dvec3 position; // in the world. This and the rows are zero in a shared actor
    vec3 rows[3];
    actor role;
} actor_state;

typedef struct actor_record {
    actor_state first, now; // `first` is how its instance was last drawn before it got this actor
    uint64_t since;         // the revision at which it did
    uint32_t next_free;
    bool is_shared;
} actor_record;

// Zero is empty. Once there is any actor, actor 0 and pose 0 exist.
typedef struct troupe {
    ARRAY(actor_record) actors;
    ARRAY(uint64_t) block_revisions; // when one of its actors last changed
    uint32_t free_actor;
    ARRAY(mesh_pose) poses;
    ARRAY(vec4) rows;
    run_pool actor_runs, pose_runs, row_runs; // as long as those arrays
    uint64_t pose_revision;                   // when a pose or row last changed
    uint32_t features;                        // all that it ever had
} troupe;

void troupe_free(troupe *cast);

// Adds consecutive actors that do nothing, and returns the first. 0 on failure.
uint32_t troupe_add_actors(troupe *cast, size_t count, bool is_shared, uint64_t revision, myr_error *error);

// An actor for one instance alone. 0 on failure.
uint32_t troupe_hire(troupe *cast, const actor_state *state, uint64_t revision, myr_error *error);
void troupe_dismiss(troupe *cast, uint32_t index);

// The actor's present state, for the caller to change.
actor_state *troupe_direct(troupe *cast, uint32_t index, uint64_t revision);

// In 2^-RATE_BITS laps a second.
int32_t lap_rate(double laps_per_second);
