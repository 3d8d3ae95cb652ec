// The inside of a scene, for the files that fill one.
#pragma once

#include "pack/pack.h"
#include "scene/decals.h"
#include "scene/effects.h"
#include "scene/instances.h"
#include "scene/lamps.h"
#include "scene/lights.h"
#include "scene/materials.h"
#include "scene/model_lamps.h"
#include "scene/model_slot.h"
#include "scene/particles.h"
#include "scene/players.h"
#include "scene/probes.h"
#include "scene/sky.h"

typedef struct scene_model {
    myr_info info;
    model_motion motion;
    lamp_fittings fittings;
    uint32_t generation;
    uint32_t next_free; // an id, or 0
    bool is_free;
} scene_model;

typedef struct camera_key {
    double seconds;
    myr_camera camera;
} camera_key;

struct myr_scene {
    myr_load_desc desc; // its cache_dir points at the copy below
    char cache_dir[PATH_MAX];
    bool count_only; // for myr_file_info: nothing is built, and instances are tallied but not kept
    // These three are by a model's id - 1.
    ARRAY(scene_model) models;
    ARRAY(const pack *) packs;
    ARRAY(model_slot) slots;
    uint32_t free_model;
    run_pool mesh_runs, influence_runs, delta_runs;
    uint64_t asset_revision; // rises when a model is added or removed, or a texture removed
    instance_set instances;
    ARRAY(camera_key) camera_keys; // in order of time; one key is a still camera
    double seconds;
    bool has_time;
    bool is_posed; // an animated model has left its default pose, and `bounds` holds its whole motion
    myr_wind_desc wind;
    dvec3 viewer;
    scene_players players;
    scene_lights lights;
    scene_lamps lamps;
    model_lamps model_lamps;
    scene_materials materials;
    scene_decals decals;
    scene_particles particles;
    scene_probes probes;
    scene_sky sky;
    scene_effects effects;
    myr_info totals; // without the bounds
    box bounds;
    bool bounds_are_stale; // an instance has moved or gone
};

// As import_model with the scene's settings, and reports the warnings.
bool scene_import_model(const myr_scene *scene, const char *path, model *result, myr_error *error);

// Adds a model made in memory, whose meshes are finished. Frees `source`, also on failure.
myr_model scene_add_model(myr_scene *scene, model *source, const char *name, myr_error *error);

// Takes over `opened`, also on failure. NULL passes on the error of the call that returned it.
myr_model scene_add_pack(myr_scene *scene, pack *opened, myr_error *error);

// Checks that `count` more instances of the model are within the limit, and makes room for them.
bool scene_reserve_instances(myr_scene *scene, myr_model handle, uint64_t count, myr_error *error);

// The last step of removing a model.
void scene_free_model_slot(myr_scene *scene, myr_model handle);

// NULL if the scene has no such model.
const pack *scene_pack_of(const myr_scene *scene, myr_model handle);

bool scene_check_model(const myr_scene *scene, myr_model handle, myr_error *error);
bool scene_check_instance(const myr_scene *scene, myr_instance instance, myr_error *error);

static inline box info_bounds(const myr_info *info)
{
    return (box){dvec3_load(info->bounds_min), dvec3_load(info->bounds_max)};
}

static inline void info_set_bounds(myr_info *info, box bounds)
{
    dvec3_store(info->bounds_min, bounds.min);
    dvec3_store(info->bounds_max, bounds.max);
}

// A model's camera has only a direction. This gives it, with the same view, a target and an axis that suit an orbit.
myr_camera aim_model_camera(const myr_scene *scene, myr_camera camera);
