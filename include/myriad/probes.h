// Reflection probes and irradiance volumes: light that has bounced off the scene, or that the scene keeps out.
//
// A renderer bakes them before the first frame that needs them, and again when any is added, set or removed. Where
// they overlap the smaller wins, and outside them all the environment or the sky lights a surface.
#pragma once

#include "myriad/scene.h"

// Zero is null; the handle of one that was removed stays invalid.
typedef struct myr_probe {
    uint32_t id;
} myr_probe;

typedef struct myr_volume {
    uint32_t id;
} myr_volume;

enum { MYR_MAX_PROBES = 64, MYR_MAX_PROBE_RESOLUTION = 512, MYR_MAX_VOLUMES = 16 };

// Of one volume's grid: its nodes, those along one side, the rays of one, and the rays of all.
enum {
    MYR_MAX_VOLUME_NODES = 65536,
    MYR_MAX_VOLUME_SIDE = 256,
    MYR_MAX_NODE_RAYS = 4096,
    MYR_MAX_VOLUME_RAYS = 1 << 24
};

// What baked light follows. A still waits for it; interactive and temporal frames do a small share each.
typedef enum myr_bake_update {
    MYR_BAKE_AUTO,   // the lights, and in stills also instances and materials
    MYR_BAKE_ALWAYS, // all three, in every kind of frame
    MYR_BAKE_LIGHTS, // only the lights
    MYR_BAKE_MANUAL, // nothing until myr_scene_bake_again
} myr_bake_update;

// The place that a probe or a volume lights.
typedef struct myr_bake_region {
    double center[3];
    double size[3];  // of a box; all 0 is the box around the scene, whatever the centre and the rotation
    double rotation; // degrees about +Y, anticlockwise from above
    // How far beyond the region its light fades out. 0 is one spacing of a volume, or a tenth of a probe's least size.
    double blend;
    myr_bake_update update;
} myr_bake_region;

// What glossy surfaces in a region reflect: the view from one point, projected onto the region's walls.
typedef struct myr_probe_desc {
    myr_bake_region region;
    double radius;       // above 0, the region is this sphere about its centre
    double offset[3];    // of the point of view from the centre. It must be in the open
    uint32_t resolution; // pixels across each of six views, from 16; 0 is 256
    bool distant;        // no projection, for a region that has no walls
} myr_probe_desc;

// A probe in the middle of the scene's box, for all of it.
MYR_API myr_probe_desc myr_probe_default_desc(void);

MYR_API myr_probe myr_scene_add_probe(myr_scene *scene, const myr_probe_desc *desc, myr_error *error);
MYR_API bool myr_scene_set_probe(myr_scene *scene, myr_probe probe, const myr_probe_desc *desc, myr_error *error);
MYR_API bool myr_scene_remove_probe(myr_scene *scene, myr_probe probe, myr_error *error);

// Diffuse light in a box, on a grid. It also keeps the sky out of reflections where the scene hides it.
typedef struct myr_volume_desc {
    myr_bake_region region;
    double spacing; // between nodes; 0 makes about 4,000 of them
    uint32_t rays;  // from each node, from 64; 0 is 512, or as many as fit
} myr_volume_desc;

// A volume that covers the scene.
MYR_API myr_volume_desc myr_volume_default_desc(void);

MYR_API myr_volume myr_scene_add_volume(myr_scene *scene, const myr_volume_desc *desc, myr_error *error);
MYR_API bool myr_scene_set_volume(myr_scene *scene, myr_volume volume, const myr_volume_desc *desc, myr_error *error);
MYR_API bool myr_scene_remove_volume(myr_scene *scene, myr_volume volume, myr_error *error);

// Makes each renderer bake everything afresh before its next frame.
MYR_API void myr_scene_bake_again(myr_scene *scene);
