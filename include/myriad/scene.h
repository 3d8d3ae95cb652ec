// Models, their instances and cameras. Nothing here needs a GPU. +Y is up, and units are the files' own.
#pragma once

#include "myriad/core.h"

typedef struct myr_scene myr_scene;

// Handles into one scene. Zero is null; the handle of a removed model or instance stays invalid.
typedef struct myr_model {
    uint32_t id, generation;
} myr_model;

typedef struct myr_instance {
    uint32_t id, generation;
} myr_instance;

// The upper three rows of a 4x4 matrix that acts on column vectors: rows[i][3] is the translation.
typedef struct myr_transform {
    double rows[3][4];
} myr_transform;

// Scales, turns by `degrees` about `axis`, then moves.
MYR_API myr_transform myr_transform_make(const double position[3], const double axis[3], double degrees, double scale);

typedef struct myr_camera {
    double eye[3], target[3], up[3];
    double fov;          // vertical field of view in degrees
    double ortho_height; // above 0, the view is orthographic and this tall
    double near;         // distance to the near plane; 0 picks one to suit the scene
} myr_camera;

enum { MYR_DEFAULT_FOV = 30 };

// When to build levels of detail for a model of 2 million distinct triangles or more that is not in the cache. Without
// them it opens several times sooner, but every frame draws all of its triangles. It gets them in any case if it bends,
// has points or lines, or places its triangles more than four times on average.
typedef enum myr_hierarchy {
    MYR_HIERARCHY_ALWAYS = 0,
    MYR_HIERARCHY_AUTO = 1, // for one picture: not until the file is opened a second time, or by a scene file
    MYR_HIERARCHY_NEVER = 2,
} myr_hierarchy;

// How models are read and built. Zero is the default for every field.
typedef struct myr_load_desc {
    uint32_t threads;      // 0 uses every core
    const char *cache_dir; // where built packs are kept; NULL is myriad/ in the user's cache folder
    bool no_cache;         // build in memory and keep nothing
    myr_observer observer;
    myr_hierarchy hierarchy;
    // A cap on the resident memory for reading and building a model; the rest goes to temporary files. 0 is 4 GiB, or
    // more if the vertices alone need it, but never more than half of the machine's or container's memory. It is that
    // half unless `hierarchy` is MYR_HIERARCHY_ALWAYS.
    uint32_t build_memory_mib;
} myr_load_desc;

// A mesh in the caller's memory, copied by the call that takes it.
typedef struct myr_mesh_desc {
    uint32_t vertex_count, triangle_count;
    const float *positions;  // x, y, z per vertex
    const float *normals;    // x, y, z per vertex; NULL makes them, keeping hard edges
    const uint8_t *colors;   // sRGB red, green, blue and alpha per vertex, or NULL
    const uint32_t *indices; // three per triangle, anticlockwise; NULL takes the vertices in threes
    float color[3];          // linear base colour
    float metallic, roughness;
    bool double_sided;
    const float *uvs[2]; // two sets of texture coordinates, each u and v per vertex, or NULL
} myr_mesh_desc;

// No geometry, and a light grey, double-sided, satin surface.
MYR_API myr_mesh_desc myr_mesh_default_desc(void);

// An empty scene. `desc` may be NULL; it is copied, and governs every model added later.
MYR_API myr_scene *myr_scene_create(const myr_load_desc *desc, myr_error *error);

// A scene from a scene file (.json), or with one instance of a model or pack (.myr).
MYR_API myr_scene *myr_scene_open(const char *path, const myr_load_desc *desc, myr_error *error);

// Destroy the scene's renderers first.
MYR_API void myr_scene_destroy(myr_scene *scene);

// A model is drawn once for each of its instances, and starts with none.
MYR_API myr_model myr_scene_load_model(myr_scene *scene, const char *path, myr_error *error);
MYR_API myr_model myr_scene_add_mesh(myr_scene *scene, const myr_mesh_desc *mesh, myr_error *error);

// Its instances, textures and attached lamps go with it; an emitter that took its shape keeps that. Fails, and changes
// nothing, while one of its textures is used by a decal, an emitter or another model. Each renderer frees the model's
// memory in its next frame.
MYR_API bool myr_scene_remove_model(myr_scene *scene, myr_model model, myr_error *error);

enum { MYR_MAX_INSTANCES = 1 << 26 }; // placed meshes in one scene

// A NULL transform is the identity. One that scales to zero draws nothing.
MYR_API myr_instance myr_scene_add_instance(myr_scene *scene, myr_model model, const myr_transform *transform,
                                            myr_error *error);
MYR_API bool myr_scene_move_instance(myr_scene *scene, myr_instance instance, const myr_transform *transform,
                                     myr_error *error);
MYR_API bool myr_scene_remove_instance(myr_scene *scene, myr_instance instance, myr_error *error);

typedef struct myr_info {
    uint64_t triangles;           // source triangles of distinct meshes
    uint64_t instanced_triangles; // the same, counted once per instance
    uint64_t instances;           // placed meshes
    uint32_t meshes, materials, textures, cameras;
    double bounds_min[3], bounds_max[3];
    uint64_t points, lines;   // of distinct meshes
    uint32_t clips, variants; // of animation, and of materials
    uint32_t emitters;
    uint64_t particles; // that they keep room for
} myr_info;

MYR_API myr_info myr_scene_info(const myr_scene *scene);
MYR_API myr_info myr_model_info(const myr_scene *scene, myr_model model);

// The contents of a model, pack or scene file, without building anything.
MYR_API bool myr_file_info(const char *path, const myr_load_desc *desc, myr_info *info, myr_error *error);

// Copies up to `capacity` names of a model's or pack's material variants, cut short to fit, and counts them all. A
// scene file has none of its own.
MYR_API bool myr_file_variants(const char *path, const myr_load_desc *desc, char (*names)[64], uint32_t capacity,
                               uint32_t *count, myr_error *error);

// The file's camera at `seconds` along its path, else one that frames the scene in a picture of width / height
// `aspect`.
MYR_API myr_camera myr_scene_camera(const myr_scene *scene, double aspect, double seconds);

// Poses the models' animations, which loop, and sets the clock of the wind. Models whose playback was not set keep
// their default pose until the first call, which also makes the scene's bounds hold their whole motion.
MYR_API bool myr_scene_set_time(myr_scene *scene, double seconds, myr_error *error);

// Seconds until the camera path and the longest animation end; 0 with neither.
MYR_API double myr_scene_duration(const myr_scene *scene);

// The file's camera at the start, else one that keeps the whole scene in view while it orbits.
MYR_API myr_camera myr_scene_turntable_camera(const myr_scene *scene, double aspect);

// Swings the eye about the line through the target along `up`, anticlockwise from above.
MYR_API myr_camera myr_camera_orbit(myr_camera camera, double degrees);

// Builds the pack of a model ahead of time. The file appears whole or not at all.
MYR_API bool myr_build_pack(const char *model_path, const char *pack_path, const myr_load_desc *desc, myr_error *error);
