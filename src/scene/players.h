// Which player each instance follows, and placing its parts accordingly. Instances are named by their first parts.
#pragma once

#include "scene/player.h"

// An instance that the host must be able to place again: its model is animated, or has lamps.
typedef struct performer {
    myr_transform transform;
    player *follows;
    uint32_t first_part;
} performer;

// Zero is empty.
typedef struct scene_players {
    ARRAY(player *) all;
    ARRAY(performer) performers;
    ARRAY(uint32_t) performer_indices; // by first part
} scene_players;

void players_free(myr_scene *scene);

// The model must have no instances left.
void players_remove_model(myr_scene *scene, uint32_t model_id);

// Makes room, so that players_add_instance cannot fail for `count` instances of the model.
bool players_reserve(myr_scene *scene, uint32_t model_id, uint64_t count, myr_error *error);
void players_add_instance(myr_scene *scene, uint32_t first_part, const myr_transform *transform);
bool players_move_instance(myr_scene *scene, uint32_t first_part, const myr_transform *transform, myr_error *error);
void players_remove_instance(myr_scene *scene, uint32_t first_part);

bool players_set_instance_playback(myr_scene *scene, uint32_t first_part, const playback_timing *timing,
                                   myr_error *error);

// Follows a change to the model's sway or fade distance. `timing` is NULL, or the playback for all its instances.
bool players_refresh_model(myr_scene *scene, uint32_t model_id, const playback_timing *timing, myr_error *error);

// Seconds until the longest animation has played once.
double players_duration(const myr_scene *scene);
