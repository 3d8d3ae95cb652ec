// What bends a mesh, as packs store it and shaders read it. A cluster's vertex finds its rows in these tables by the
// number of the source vertex that it came from.
#ifndef MYRIAD_IMPORT_DEFORMATION_H
#define MYRIAD_IMPORT_DEFORMATION_H

#include "base/shared.h"

#define MAX_INFLUENCE_SETS 4u
#define MAX_MORPH_TARGETS 65535u // of one mesh
#define DELTA_NORMAL_STEP (2.0F / 511)

// Its clusters hold the bind pose with every morph weight at zero, and its origin is zero.
SHARED_STRUCT(deformable_mesh) {
    uint32_t mesh_index; // rises from one to the next
    uint32_t vertex_count;
    uint32_t influence_sets;  // for each vertex; 0 without a skin
    uint32_t first_influence; // + vertex * influence_sets + set
    uint32_t joint_count;     // the highest joint that a vertex names, plus one
    uint32_t target_count;
    uint32_t first_delta; // + target * vertex_count + vertex
    // A box for each joint around the vertices that it has weight on, then one for each target around its deltas.
    uint32_t first_box;
    // Above 0, the targets are the frames of a looping vertex animation, and the mesh needs no deformer.
    float frames_per_second;
    uint32_t reserved;
};

// Four joints of a skin, two to a word from the low half, with their weights likewise. A vertex's weights add up to
// about 65535 over all its sets; one whose weights are all 0 follows its first joint.
SHARED_STRUCT(vertex_influences) {
    uint32_t joints[2], weights[2];
};

SHARED_STRUCT(vertex_delta) {
    vec3 position;
    uint32_t normal; // three signed numbers of 10 bits, in DELTA_NORMAL_STEP
};

SHARED_STRUCT(deformation_box) {
    vec3 center, extent; // a negative extent marks an empty box
};

#endif
