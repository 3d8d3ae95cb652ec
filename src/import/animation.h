// Animation of nodes, skins and morph targets, as importers fill it, packs store it and scenes play it. The model is
// glTF's.
#pragma once

#include "base/error.h"
#include "import/deformation.h"

typedef enum node_property { NODE_TRANSLATION, NODE_ROTATION, NODE_SCALE, NODE_PROPERTY_COUNT } node_property;
enum { TRACK_WEIGHTS = NODE_PROPERTY_COUNT }; // the property of a track that drives morph weights
typedef enum interpolation {
    INTERPOLATE_LINEAR,
    INTERPOLATE_STEP,
    INTERPOLATE_CUBIC,
    INTERPOLATION_COUNT
} interpolation;

// A node that some track drives. The fixed nodes between it and its parent are folded into `before`.
typedef struct moving_node {
    myr_transform before;
    double rest[NODE_PROPERTY_COUNT][4];
    uint32_t parent; // an earlier moving node, or NO_INDEX
    uint32_t reserved;
} moving_node;

// Where a placement that moves is, as seen from its node.
typedef struct attachment {
    myr_transform transform;
    uint32_t node, reserved;
} attachment;

// A placement of a deformable mesh. With joints, they alone place it, and its own transform is only its first joint's
// in the default pose. Without, it is placed like any other.
typedef struct deformer {
    uint32_t placement;                // rises from one deformer to the next
    uint32_t first_joint, joint_count; // in `joints`: none, or at least the mesh's joint_count
    uint32_t first_weight;             // in `weights`: one for each of the mesh's targets
} deformer;

typedef struct animation_clip {
    char name[64];
    float seconds;
    uint32_t plays; // 0 if it drives what an earlier clip that plays does, as a walk does a run
} animation_clip;

// Its numbers are the keys' times, then their values: for a cubic track, a tangent before and after each value.
typedef struct animation_track {
    uint32_t clip, node, property, interpolation;
    uint32_t key_count, first_number;
    uint32_t weight_count; // for TRACK_WEIGHTS, whose `node` is the first of the weights that it drives
} animation_track;

// Points at tables that others own.
typedef struct animation {
    const moving_node *nodes;
    const attachment *attachments;
    const animation_clip *clips;
    const animation_track *tracks;
    const float *numbers;
    uint32_t node_count, attachment_count, clip_count, track_count, number_count;

    const deformer *deformers;
    // From a mesh's bind pose, with the inverse bind matrix folded in. `node` is NO_INDEX if nothing moves the joint.
    const attachment *joints;
    const float *weights; // of morph targets, in the default pose
    const deformable_mesh *deformables;
    const vertex_influences *influences;
    const vertex_delta *deltas;
    const deformation_box *boxes;
    uint32_t deformer_count, joint_count, weight_count, deformable_count, influence_count, delta_count, box_count;
} animation;

static inline uint32_t property_size(uint32_t property)
{
    return property == NODE_ROTATION ? 4 : 3;
}

static inline uint32_t track_size(const animation_track *track)
{
    return track->property == TRACK_WEIGHTS ? track->weight_count : property_size(track->property);
}

static inline uint32_t values_per_key(const animation_track *track)
{
    return track->interpolation == INTERPOLATE_CUBIC ? 3 : 1;
}

// The rotation need not have unit length: stored and blended ones seldom do.
myr_transform compose_node(double parts[NODE_PROPERTY_COUNT][4]);

// Whether every index into these tables is in range, and every number that the host reads is finite. Shaders clamp the
// joints and vertex numbers that they read.
bool animation_is_sound(const animation *source);

// NULL if the mesh is rigid.
const deformable_mesh *find_deformable(const animation *source, uint32_t mesh_index);

// Whether the deformer has the joints and weights that the mesh needs. The tables must be sound.
bool deformer_fits(const animation *source, const deformer *placed, const deformable_mesh *shape);

// Stores a normal's change to within 0.002.
vertex_delta make_vertex_delta(vec3 position, vec3 normal);
vec3 delta_normal(vertex_delta delta);

// These two stand in for the index of a clip.
#define CLIPS_THAT_PLAY NO_INDEX
#define NO_CLIP (NO_INDEX - 1) // the default pose

// Of the clip, or the longest of those that play.
double animation_seconds(const animation *source, uint32_t clip);

typedef struct node_pose {
    double values[NODE_PROPERTY_COUNT][4];
    myr_transform transform; // to the model
} node_pose;

// Poses each node, and sets each morph weight. Every clip loops.
void animation_pose(const animation *source, uint32_t clip, double seconds, node_pose *poses, float *weights);

// To the model, from a joint's bind pose or an attached mesh.
myr_transform attachment_pose(const attachment *hold, const node_pose *poses);
