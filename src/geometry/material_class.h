// Kinds of material, each of which needs all the code of those before it.
#ifndef MYRIAD_GEOMETRY_MATERIAL_CLASS_H
#define MYRIAD_GEOMETRY_MATERIAL_CLASS_H

#define CLASS_PLAIN 0u
#define CLASS_TEXTURED 1u
#define CLASS_EXTENDED 2u // anything beyond metal-roughness
#define CLASS_COUNT 3u

// On the GPU, a material's flags end with its class.
#define CLASS_SHIFT 30u

#endif
