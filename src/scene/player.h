// A model playing a clip on one clock. All its instances that keep that time share the poses.
#pragma once

#include "scene/pose.h"

typedef struct playback_timing {
    uint32_t clip;
    double time_offset, speed;
    bool is_chosen; // else the model keeps its default pose until the scene has a time
} playback_timing;

typedef struct player {
    uint32_t model_id;
    uint32_t users; // instances; its model counts as one if this is the model's own
    playback_timing timing;
    uint32_t shown_clip;
    double shown_seconds;
    bool is_due;        // it is being posed anew
    bool has_new_poses; // that are not yet published
    uint32_t new_kinds; // of those
    // These are NULL for a model that the host does not animate.
    node_pose *nodes;
    float *weights;
    posed_placement *placements;
    uint32_t first_actor, first_pose; // one of each for each placement; 0 while the model needs none
    struct player *next_idle;
} player;

// What a scene keeps for each model. Zero is a rigid model that has not been placed.
typedef struct model_motion {
    player *own, *newest, *idle; // for its instances by default; the last one made; a chain of unused ones
    myr_sway_desc sway;
    double fade_distance;
    box *sweeps; // around the whole motion of each clip, then of those that play; empty until needed
} model_motion;

// Whether the host has to pose it when the time changes.
bool is_animated(const pack *source);

// The caller frees it. It needs player_equip, then player_pose.
player *player_create(const pack *source, uint32_t model_id, myr_error *error);
void player_free(player *performing);

// Gives it actors and poses if the model needs them, and sets the actors' clocks from its timing.
bool player_equip(myr_scene *scene, player *performing, myr_error *error);
// Leaves those to other players.
void player_unequip(myr_scene *scene, const player *performing);

// Whether the scene's time calls for another pose than the one it shows.
bool player_is_behind(const myr_scene *scene, const player *performing);

// Poses all its placements for the scene's time. After a failure they are sound but out of date.
bool player_pose(myr_scene *scene, player *performing, myr_error *error);

// The three steps of that. The second may run for several players at once.
bool player_sweep_clip(myr_scene *scene, player *performing, myr_error *error);
bool player_work_out_poses(const myr_scene *scene, player *performing, bool only_moving, myr_error *error);
void player_publish_poses(myr_scene *scene, player *performing);

// Around the whole motion of the clip that it shows, in the model; empty in the default pose.
box player_sweep(const myr_scene *scene, const player *performing);

// Sets the clock of a placement's vertex animation, if it has one.
actor timed_role(const pack *source, uint32_t placement_index, actor role, const playback_timing *timing);
