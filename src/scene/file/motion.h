// The keys of models and placements that say how they move and fade.
#pragma once

#include "myriad/animation.h"
#include "scene/file/fields.h"

// Of a model. The values live as long as the document.
typedef struct model_motion_entry {
    json_t *clip, *bake, *sway; // or NULL
    double fade_distance;
} model_motion_entry;

// Of instances. Each draws its own offset and speed from the ranges.
typedef struct placed_motion_entry {
    json_t *clip; // or NULL
    double time_offset[2], speed[2];
    double opacity;
} placed_motion_entry;

#define DEFAULT_PLACED_MOTION ((placed_motion_entry){.speed = {1, 1}, .opacity = 1})

// For the table of a struct that has a placed_motion_entry named `motion`.
#define PLACED_MOTION_FIELDS(type)                                                                                     \
    {"clip", offsetof(type, motion.clip), FIELD_JSON, .required = false},                                              \
        {"time_offset", offsetof(type, motion.time_offset), FIELD_SCALE, 2, .min = -1e9, .max = 1e9},                  \
        {"speed", offsetof(type, motion.speed), FIELD_SCALE, 2, .min = -1000, .max = 1000},                            \
        {"opacity", offsetof(type, motion.opacity), FIELD_NUMBERS, 1, .max = 1}

extern const object_kind sway_kind, bake_kind;

// A name or an index. NULL leaves the playback as it is.
bool read_clip_choice(const json_t *clip, myr_playback_desc *playback, myr_error *error);

bool check_model_motion(const model_motion_entry *entry, myr_error *error);

// Bakes it if the entry says so.
myr_model load_moving_model(myr_scene *scene, const char *path, const model_motion_entry *entry, myr_error *error);

// `usual_sway` is NULL, or what the model does if the entry does not say.
bool apply_model_motion(myr_scene *scene, myr_model handle, const model_motion_entry *entry,
                        const myr_sway_desc *usual_sway, myr_error *error);

// The state of `random` picks from the ranges.
bool apply_placed_motion(myr_scene *scene, myr_instance instance, const model_motion_entry *of_model,
                         const placed_motion_entry *entry, uint32_t random, myr_error *error);
