// Keeping the store's materials and their textures in step with the scene's.
#pragma once

#include "geometry/material_class.h"
#include "geometry/store.h"
#include "geometry/texture_cache.h"

// Records the upload of what changed, and sets the store's `materials` and its flags.
bool materials_update(scene_store *store, const drawable_scene *scene, gpu_commands *commands, myr_error *error);
void materials_free(scene_store *store);

// A bit for each class that some material has.
uint32_t material_classes(const scene_store *store);

// What a pass that evaluates surfaces adds to the geometry's features.
uint32_t material_features(const scene_store *store);

// Whether some material has transmission.
bool materials_transmit(const scene_store *store);

texture_cache *material_textures(const scene_store *store);
