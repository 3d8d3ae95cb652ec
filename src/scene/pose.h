// Working out the pose of one placed mesh, with bounds that are sure to hold it.
#pragma once

#include "myriad/animation.h"
#include "pack/pack.h"
#include "scene/troupe.h"

#define MAX_TRANSFORM_VALUE 1e15 // shaders square these in single precision

// NULL passes.
bool check_transform(const myr_transform *transform, myr_error *error);

// A placement of a model, at a moment of its animation.
typedef struct posed_placement {
    // To the model. A skin is carried by its largest joint, which leaves its vertices little way to go on their own.
    myr_transform transform;
    const deformer *bent; // or NULL
    bool moves;
} posed_placement;

typedef struct pose_inputs {
    const pack *source;
    const node_pose *nodes;
    const float *weights;
    uint32_t first_influence, first_delta; // of the model, in the scene
    const myr_sway_desc *sway;
    double fade_distance;
} pose_inputs;

// How many rows its pose needs.
size_t pose_row_count(const pack *source, const deformer *bent);

// Sets the transform of a placement that moves, and widens `bounds`, in the model, to hold it.
bool pose_placement(const pose_inputs *in, uint32_t index, posed_placement *placed, box *bounds, myr_error *error);

// Follows pose_placement. Keeps the pose's first_row and birth.
void pose_describe(const pose_inputs *in, uint32_t index, const posed_placement *placed, mesh_pose *pose, vec4 *rows);
