// Bringing a model's materials and their textures into the store.
#pragma once

#include "geometry/material_class.h"
#include "geometry/store.h"

// Appends to store->host_materials, and records the upload of the images that they use.
bool materials_add(scene_store *store, const pack *source, gpu_commands *commands, myr_error *error);

// A bit for each class that some material has.
uint32_t material_classes(const scene_store *store);
