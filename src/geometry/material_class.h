// Materials as shaders read them.
#ifndef MYRIAD_GEOMETRY_MATERIAL_CLASS_H
#define MYRIAD_GEOMETRY_MATERIAL_CLASS_H

#include "import/material.h"

// Kinds of material, each of which needs all the code of those before it.
#define CLASS_PLAIN 0u
#define CLASS_TEXTURED 1u
#define CLASS_EXTENDED 2u // anything beyond metal-roughness
#define CLASS_COUNT 3u

// On the GPU, a material's flags end with its class.
#define CLASS_SHIFT 30u

SHARED_STRUCT(stored_material) {
    material surface; // its images are indices in the texture table
};

#endif
