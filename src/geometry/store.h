// The scene on the GPU, except for its pages: hierarchies, materials, textures and instances.
#pragma once

#include "geometry/layout.h"
#include "geometry/store_motion.h"

// Zero, with `device` set, is the empty store.
typedef struct scene_store {
    myr_device *device;
    gpu_buffer *instances, *cells, *meshes, *nodes, *materials;
    gpu_textures *textures;
    motion_store motion;
    struct material_store *material_state;
    uint64_t revision, asset_revision;
    uint32_t depth; // of the deepest hierarchy
    bool has_alpha, has_blending;
    bool has_thin; // points or lines
} scene_store;

// Records the upload of whatever changed since the last call.
bool store_update(scene_store *store, const drawable_scene *scene, gpu_commands *commands, myr_error *error);
void store_free(scene_store *store);
