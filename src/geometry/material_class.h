// Materials as shaders read them.
#ifndef MYRIAD_GEOMETRY_MATERIAL_CLASS_H
#define MYRIAD_GEOMETRY_MATERIAL_CLASS_H

#include "import/material.h"

// Kinds of material, each of which needs all the code of those before it.
#define CLASS_PLAIN 0u
#define CLASS_TEXTURED 1u
#define CLASS_LAYERED 2u
#define CLASS_EXTENDED 3u // anything beyond metal-roughness
#define CLASS_COUNT 4u

// Among the geometry's features, for the passes that evaluate surfaces: some material has layers.
#define FEATURE_LAYERED 0x40000000u

// On the GPU, a material's flags go on with these, and end with its class.
#define MATERIAL_COLORS_ARE_MASKS 0x10000u // those of its vertices
#define MATERIAL_FILTERED_MASK 0x20000u    // the levels of its colour texture keep the coverage of its alpha test
#define CLASS_SHIFT 30u

SHARED_STRUCT(stored_material) {
    material surface; // its images are indices in the texture table; a normal map's spread has the next index
    uint32_t slots;   // a bit for each texture that it has
    uint32_t layers;  // the bytes from the first material to its layer_stack, or 0
};

#endif
