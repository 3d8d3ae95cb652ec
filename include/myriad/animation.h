// What moves: clips, vertex animation, wind and fading. myr_scene_set_time drives them all.
#pragma once

#include "myriad/scene.h"

typedef struct myr_clip_info {
    char name[64];
    double seconds;
    bool plays_by_default; // false if it drives what an earlier clip that plays does, as a walk does a run
} myr_clip_info;

// Copies up to `capacity` of the model's clips, and returns how many it has.
MYR_API uint32_t myr_model_clips(const myr_scene *scene, myr_model model, myr_clip_info *clips, uint32_t capacity);

// The same for a model or pack, without building anything. A scene file has none of its own.
MYR_API bool myr_file_clips(const char *path, const myr_load_desc *desc, myr_clip_info *clips, uint32_t capacity,
                            uint32_t *count, myr_error *error);

enum { MYR_DEFAULT_CLIPS = -1 };

// At the scene's time t, an instance shows the moment t * speed + time_offset of its clip, which loops.
typedef struct myr_playback_desc {
    const char *clip_name; // NULL goes by `clip`
    int32_t clip;          // an index, or MYR_DEFAULT_CLIPS for all that play by default
    double time_offset;    // seconds
    double speed;          // from -1000 to 1000; 0 holds a pose
} myr_playback_desc;

// The default clips, with no offset, at speed 1.
MYR_API myr_playback_desc myr_playback_default_desc(void);

// For all the model's instances, present and future. A vertex animation has no clips to choose from.
MYR_API bool myr_scene_set_model_playback(myr_scene *scene, myr_model model, const myr_playback_desc *playback,
                                          myr_error *error);

// The host poses a skeleton once a frame for each distinct playback. Vertex animation costs it nothing.
MYR_API bool myr_scene_set_instance_playback(myr_scene *scene, myr_instance instance, const myr_playback_desc *playback,
                                             myr_error *error);

enum { MYR_MAX_ANIMATED_VERTICES = 1 << 26 }; // vertices times frames, in one model

// Frames of a mesh's vertices in the caller's memory. They are interpolated, and the last leads back to the first.
typedef struct myr_vertex_animation_desc {
    uint32_t frame_count;
    float frames_per_second;
    const float *positions; // x, y, z for each vertex of the first frame, then of the next
    const float *normals;   // likewise; NULL makes smooth ones
} myr_vertex_animation_desc;

// No frames, at 30 a second.
MYR_API myr_vertex_animation_desc myr_vertex_animation_default_desc(void);

// The frames take the place of the mesh's own positions and normals, which may be NULL.
MYR_API myr_model myr_scene_add_animated_mesh(myr_scene *scene, const myr_mesh_desc *mesh,
                                              const myr_vertex_animation_desc *frames, myr_error *error);

typedef struct myr_animation_bake_desc {
    const char *clip_name; // as in myr_playback_desc
    int32_t clip;
    double frames_per_second; // from 0.01 to 1000; adjusted so that whole frames fill the clip
} myr_animation_bake_desc;

// The default clips, at 30 frames a second.
MYR_API myr_animation_bake_desc myr_animation_bake_default_desc(void);

// Loads a glTF model with its moving nodes, skins and morph targets baked into vertex animation, for crowds.
MYR_API myr_model myr_scene_load_baked_model(myr_scene *scene, const char *path, const myr_animation_bake_desc *bake,
                                             myr_error *error);

typedef struct myr_wind_desc {
    double direction[3]; // where it blows to; y is ignored
    double strength;     // from 0 for calm to 1 for a gale
    double gusts;        // from 0 to 1: the share of its strength that it loses between gusts
    double gust_spacing; // from one gust to the next, in the scene's units
    double gust_seconds; // between gusts at one place
} myr_wind_desc;

// A gusty breeze along +X, for a scene in metres.
MYR_API myr_wind_desc myr_wind_default_desc(void);

// NULL is calm, as a scene is at first.
MYR_API bool myr_scene_set_wind(myr_scene *scene, const myr_wind_desc *wind, myr_error *error);

// How a model that stands along +Y yields to the wind. Lengths are shares of its height.
typedef struct myr_sway_desc {
    double bend;      // from 0 to 1: how far a gale moves its top
    double frequency; // from 0 to 20 swings a second
    double flutter;   // from 0 to 0.2: how far a gale shakes its leaves
} myr_sway_desc;

// That of a tree.
MYR_API myr_sway_desc myr_sway_default_desc(void);

// NULL is rigid, as a model is at first.
MYR_API bool myr_scene_set_model_sway(myr_scene *scene, myr_model model, const myr_sway_desc *sway, myr_error *error);

// From 0 to 1: the share of its samples that the instance covers. At 0 it costs nothing to draw.
MYR_API bool myr_scene_set_instance_opacity(myr_scene *scene, myr_instance instance, double opacity, myr_error *error);

// The model's meshes fade out over the last quarter of this distance from the camera, and are not drawn beyond it.
// 0 never fades.
MYR_API bool myr_scene_set_model_fade_distance(myr_scene *scene, myr_model model, double distance, myr_error *error);
