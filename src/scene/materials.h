// Textures and changes to materials, as a scene keeps them and a renderer sees them.
#pragma once

#include "base/memory.h"

// Zero is none.
typedef struct scene_materials {
    uint64_t revision;
} scene_materials;

void scene_materials_free(scene_materials *materials);
