// The state of `myriad view`, which its files share.
#pragma once

#include "chrome.h"
#include "effects.h"
#include "loader.h"
#include "pacing.h"
#include "surroundings.h"

enum { MOST_CLIPS = 256 }; // that the panel lists

#define LONE_MODEL ((myr_model){1})

typedef struct view_settings {
    window_settings window;
    picture_settings picture;
    effect_settings effects;
    scene_settings scene;
    camera_settings camera;
    device_settings device;
    bool plays, flies;
} view_settings;

typedef struct playback {
    bool plays;
    bool has_time; // until then, models keep their default pose
    bool follows_path;
    double seconds, speed;
    int32_t clip; // of a lone model
    char variant[64];
} playback;

// The camera's way to a new place.
typedef struct glide {
    myr_camera from, to;
    double share; // 1 when it has arrived
} glide;

typedef struct emitter_edits {
    uint32_t chosen; // in the panel
    bool is_edited[MYR_MAX_EMITTERS];
    bool owes_replay; // living particles were born before an edit
} emitter_edits;

typedef struct viewer {
    view_settings settings;
    window view;
    chrome frame;
    loader loading;
    char wanted[PATH_MAX];     // to open when the loader is free
    char wanted_map[PATH_MAX]; // to light the scene that is on its way

    loaded_scene open; // has a path, but no scene, if the first file failed
    myr_info info;
    myr_renderer *renderer;
    myr_frame_desc desc; // all but what pacing decides
    surroundings around;
    playback time;
    pacing pace;
    bool is_announced; // the first frame, which may take long to compile its shaders

    glide way;
    double fly_speed; // a factor
    bool is_frozen;
    myr_camera frozen_camera;

    int tab;
    emitter_edits emitters;
} viewer;

int view_command(int argc, char **argv);

// view_scene.c
void viewer_open(viewer *app, const char *path);
// Starts and finishes loading, and reloads a file that was saved.
void viewer_follow_files(viewer *app);
void viewer_close_scene(viewer *app);
void viewer_set_time(viewer *app, double seconds);
// Brings the particles in line with their edited emitters, as a saved view has them.
void viewer_replay_particles(viewer *app);
void viewer_screenshot(viewer *app);

// view_camera.c
bool viewer_has_path(const viewer *app);
// The one that the file and the options give, at the present time.
myr_camera viewer_home_camera(const viewer *app);
void viewer_glide_to(viewer *app, myr_camera camera);
// Ends a glide at once.
void viewer_arrive(viewer *app);
void viewer_steer(viewer *app);
// With no further input.
bool viewer_is_moving(const viewer *app);
void viewer_freeze(viewer *app, bool is_frozen);

// view_panels.c
void viewer_draw_panel(viewer *app);
void viewer_ask_for_file(viewer *app, bool saves);
bool viewer_times_passes(const viewer *app);

// view_effects.c
bool edit_effects(myr_frame_desc *desc, const myr_info *scene);
bool write_effects(const viewer *app, json_t *document, const char *path);

// view_particles.c
void edit_particles(viewer *app);
bool write_particles(const viewer *app, json_t *document);

// view_save.c. NULL picks a new name.
void viewer_save(viewer *app, const char *path);
