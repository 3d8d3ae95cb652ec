// Placed meshes and the cells that group them, as the scene keeps them and shaders read them. Positions are relative
// to the scene's origin.
#ifndef MYRIAD_SCENE_LAYOUT_H
#define MYRIAD_SCENE_LAYOUT_H

#include "scene/motion_layout.h"

#define MAX_TRANSPARENCY 127u
#define MAX_ACTORS 0x1000000u

// The parts of mesh_instance.traits.
#define INSTANCE_MIRRORED(bits) ((bits) & 1u) // whether the transform turns triangles inside out
#define INSTANCE_TRANSPARENCY(bits) ((bits) >> 1 & MAX_TRANSPARENCY)
#define INSTANCE_ACTOR(bits) ((bits) >> 8)
#define INSTANCE_BITS(mirrored, transparency, actor) ((mirrored) | (transparency) << 1 | (actor) << 8)

#define CELL_INSTANCES 64u
#define FINE_STEP (1.0F / 16777216 / 511)

SHARED_STRUCT(mesh_instance) {
    vec4 rows[3];        // from cluster positions to the scene
    uint32_t mesh_index; // counted through the scene's models in order; NO_INDEX marks an empty slot
    float max_scale;     // no length grows by more
    uint32_t traits;     // see INSTANCE_BITS
    // What rounding took from the translation: three signed numbers of 10 bits, each in FINE_STEP times its size. They
    // keep a survey point to a fraction of a millimetre when the scene's origin is a continent away.
    uint32_t fine_translation;
};

// Cell i holds the slots from i * CELL_INSTANCES, which lie near each other.
SHARED_STRUCT(instance_cell) {
    vec3 center;
    uint32_t slot_count; // slots from this one on are empty
    vec3 extent;
    float fade_distance; // from which all its instances have faded out; 0 if some never do
};

#endif
