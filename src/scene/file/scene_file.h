// The scene file, as docs/scene-file.md describes it. It is read and checked whole before any model is loaded.
#pragma once

#include "scene/file/motion.h"
#include "scene/generate/generate.h"
#include "scene/state.h"

enum { SCENE_FILE_VERSION = 1, MAX_TILES_PER_SIDE = 128 };

#define BACKSLASH_HINT "in a path, write / or \\\\ for each \\"

typedef struct model_entry {
    const char *name;
    const char *path; // NULL if it is generated
    recipe plan;
    uint32_t tiles[2];
    json_t *sites, *profile; // these three are read on into the plan
    bool battlements;
    model_motion_entry motion;
    bool lamp_shadows;
    myr_model first; // once loaded; the other tiles have the next ids
} model_entry;

static inline uint32_t tile_count(const model_entry *entry)
{
    return entry->tiles[0] * entry->tiles[1];
}

// An instance is a grid of one.
typedef struct grid_entry {
    const char *model_name;
    size_t model_index;
    const char *terrain_name; // NULL unless heights are above its ground
    size_t terrain_index;
    double position[3], rotation[3], scale[3], matrix[12];
    uint32_t count[3];
    double spacing[3];
    uint32_t seed;
    placed_motion_entry motion;
} grid_entry;

typedef enum turn_mode { TURN_UPRIGHT, TURN_ANY, TURN_NONE } turn_mode;

enum { MAX_LISTED_MODELS = 64 };

typedef struct model_list {
    size_t indices[MAX_LISTED_MODELS], count;
} model_list;

typedef struct scatter_entry {
    json_t *model_names;
    model_list models;
    const char *terrain_name; // NULL scatters through the box
    size_t terrain_index;
    uint32_t count, seed, turn;
    double min[3], max[3];
    double scale[2], slope[2];
    double patch_size, lift;
    json_t *avoid;
    site avoided[MAX_SITES];
    placed_motion_entry motion;
} scatter_entry;

typedef struct scene_file {
    const char *path;
    myr_scene *scene;
    json_t *document;
    json_t *model_indices;          // by name
    json_t *textures, *texture_ids; // by name: the recipes, and the ids of those made or read; 0 if left out
    myr_texture blank_mask;
    ARRAY(model_entry) models;
    ARRAY(grid_entry) instances, grids;
    ARRAY(scatter_entry) scatters;
    uint64_t placed_count, attached_lamp_count, emitter_count; // asked for so far
    bool is_checked;                                           // until then, no texture is read or made
} scene_file;

// The file, laid over those that it extends. The caller releases it.
json_t *read_document(const char *path, myr_error *error);

// Fills an empty scene.
bool scene_file_load(myr_scene *scene, const char *path, myr_error *error);

// Its steps: checking everything, then loading and placing the models. Close the file after a failure too.
bool scene_file_read(scene_file *file, myr_scene *scene, const char *path, myr_error *error);
bool scene_file_fill(scene_file *file, myr_error *error);
void scene_file_close(scene_file *file);

// The objects that a file holds, under their names in docs/scene.schema.json.
extern const object_kind root_kind, model_file_kind, shape_kind, terrain_kind, instance_kind, grid_kind, scatter_kind,
    camera_kind, camera_key_kind, environment_kind, sun_kind;

extern const object_kind lamp_kind, occlusion_kind, material_kind, decal_kind, probe_kind, volume_kind, sky_kind,
    fog_kind, wind_kind, effects_kind;

extern const object_kind mountain_kind, grass_kind, ruin_kind, site_kind, area_kind, generated_texture_kind;
extern const field shape_fields[];

const object_kind *kind_of_shape(shape made);

// Each of these reads one object into `file`.
typedef bool entry_reader(scene_file *file, json_t *object, myr_error *error);
entry_reader read_instance, read_grid, read_scatter, read_camera, read_camera_key, read_environment, read_sun;
entry_reader read_textures;
entry_reader read_lamp, read_occlusion, read_material, read_decal, read_probe, read_volume, read_sky, read_fog,
    read_wind, read_effects;
// Follows read_material, once the models are loaded.
entry_reader apply_material;
// Follows read_lamp, once the models are loaded and before they are placed.
entry_reader attach_lamp;
// Follows read_decal.
entry_reader place_decal;
bool read_model(scene_file *file, const char *name, json_t *value, myr_error *error);
bool read_generated(json_t *object, model_entry *entry, myr_error *error);

// `list` may be NULL. Errors name `key`.
bool read_sites(const char *key, const json_t *list, object_kind kind, site sites[MAX_SITES], myr_error *error);

// The path of a file that the scene file names. Whether it exists is left to its reader.
bool find_named_file(const scene_file *file, const char *name, char path[PATH_MAX], myr_error *error);
// The same, with warnings going to `observer`, which may be NULL.
bool find_named_file_telling(const myr_observer *observer, const scene_file *file, const char *name,
                             char path[PATH_MAX], myr_error *error);

bool find_model(const scene_file *file, const char *name, size_t *index, myr_error *error);
// A name, or a list of them.
bool find_models(const scene_file *file, const json_t *names, model_list *found, myr_error *error);
// As find_model, for the value of "on".
bool find_terrain(const scene_file *file, const char *name, size_t *index, myr_error *error);

// Adds to `placed_count`, within the limit.
bool count_placed(scene_file *file, double count, myr_error *error);

bool check_entry_counts(const json_t *document, myr_error *error);
bool check_model_totals(const scene_file *file, myr_error *error);
// It knows more once the models are loaded.
bool check_placed_meshes(const scene_file *file, myr_error *error);

bool load_model_entry(scene_file *file, model_entry *entry, myr_error *error);

// Adds an instance of each of the model's tiles. The state of `random` picks its playback.
bool place_model(scene_file *file, size_t model_index, const myr_transform *transform,
                 const placed_motion_entry *motion, uint32_t random, myr_error *error);
bool place_grid(scene_file *file, const grid_entry *grid, myr_error *error);
bool place_scatter(scene_file *file, const scatter_entry *scatter, myr_error *error);
