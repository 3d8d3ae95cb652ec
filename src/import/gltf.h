// What the parts of the glTF reader share. They run in the order in which they are declared here.
#pragma once

#include "import/deformable.h"
#include "import/gltf_json.h"
#include "import/reader.h"

typedef struct gltf_buffer {
    bytes data;
    uint8_t *decoded; // if it is a data URI
} gltf_buffer;

typedef struct gltf_view {
    bytes data;
    size_t stride;    // 0 for tightly packed
    uint8_t *decoded; // if it is compressed
} gltf_view;

// Worked out on first use, since many nodes may share a skin.
typedef struct skin_pose {
    myr_transform *joints; // from the bind pose to the default pose
    uint32_t joint_count;
    myr_transform placement; // that `joints` lead to
    myr_transform first_joint;
    bool bends, moves;
    attachment *holds;   // the joints, as the model keeps them
    uint32_t first_hold; // in the model, plus one; 0 until a deformer needs them
} skin_pose;

// A glTF mesh with what no track can change baked in. It becomes a mesh of the model for each kind of its primitives.
typedef struct gltf_shape {
    uint32_t mesh;
    const dom_value *weights;              // of the morph targets to bake, or NULL
    const skin_pose *pose;                 // NULL unless a skin is baked
    uint32_t influence_sets, target_count; // that are kept
} gltf_shape;

// What the nodes that use a mesh have found out about it. Each is its value plus one, or 0 until then.
typedef struct mesh_notes {
    uint32_t shared_shapes[4]; // by whether it keeps a skin and targets
    uint32_t influence_sets;
} mesh_notes;

// A node of the file, once its ancestors are taken into account.
typedef struct scene_node {
    myr_transform world;
    uint32_t parent;
    attachment hold;       // to the nearest moving node, which may be itself; its `node` is NO_INDEX if there is none
    uint32_t first_weight; // in the model, plus one; 0 unless a track drives its morph weights
    bool in_scene, hidden, driven;
} scene_node;

enum { SRGB_TABLE_STEPS = 8192 };

// Differs from NO_INDEX, which is what an image that was tried and left out maps to.
#define NOT_LOADED (NO_INDEX - 1)

enum {
    GLTF_POINTS,
    GLTF_LINES,
    GLTF_LINE_LOOP,
    GLTF_LINE_STRIP,
    GLTF_TRIANGLES,
    GLTF_TRIANGLE_STRIP,
    GLTF_TRIANGLE_FAN
};

static inline mesh_kind gltf_kind_of(size_t mode)
{
    return mode == GLTF_POINTS ? MESH_POINTS : mode < GLTF_TRIANGLES ? MESH_LINES : MESH_TRIANGLES;
}

typedef struct gltf_primitive {
    const dom_value *json;
    const gltf_shape *shape;
    uint32_t index, mode, material;
    uint32_t uv_sets; // a bit for each that its materials use, in any variant
} gltf_primitive;

typedef struct gltf {
    const reader_input *input;
    model *result;
    dom_document *parsed;
    const dom_value *root;
    gltf_list accessors, buffers, views, cameras, images, materials, meshes, nodes, samplers, scenes, skins, textures;
    gltf_list lights;
    gltf_buffer *buffer_data;
    gltf_view *view_data;
    scene_node *scene_nodes;
    skin_pose *poses;
    mesh_notes *mesh_notes;
    ARRAY(gltf_shape) shapes;
    uint32_t *image_map;          // into the model, filled as they come into use
    struct json_t *material_uses; // likewise
    uint8_t srgb_table[SRGB_TABLE_STEPS + 1];
} gltf;

// gltf_buffers.c

// `binary_chunk` is that of a GLB, or has no data.
bool gltf_load_buffers(gltf *document, bytes binary_chunk, myr_error *error);
bool gltf_load_views(gltf *document, myr_error *error);
void gltf_free_buffers(gltf *document);

const dom_value *gltf_meshopt_extension(const dom_value *object);

// Gives the bytes of a data URI, or else a terminated path with its escapes undone. The caller frees `data`.
bool gltf_decode_uri(const dom_value *uri, bool *is_path, uint8_t **data, size_t *size, myr_error *error);

// gltf_allowance.c: these refuse a document that would unpack to too much. The first is for views, animations and
// instances, and runs before the views are loaded. The second runs before the meshes are built.
bool gltf_allow_tables(const gltf *document, myr_error *error);
bool gltf_allow_shapes(const gltf *document, myr_error *error);

// gltf_animation.c: adds clips, and tracks whose `node` is one of the file's.
bool gltf_read_animations(gltf *document, myr_error *error);

// gltf_scene.c: adds cameras, shapes, placements whose `mesh` is a shape, and moving nodes, which it points tracks at.
bool gltf_place_scene(gltf *document, myr_error *error);

// gltf_shapes.c

extern const double gltf_identity_parts[NODE_PROPERTY_COUNT][4];

myr_transform gltf_matrix(const double columns[16]);

// Of the mesh's first primitive, which the others must match.
uint32_t gltf_target_count(const dom_value *mesh_json);

// Places the mesh of a node, whose `json` may be NULL.
bool gltf_place_mesh(gltf *document, const dom_value *json, const scene_node *node, uint32_t mesh_index,
                     myr_error *error);

// gltf_light.c: adds the node's light, if it has one.
bool gltf_place_light(gltf *document, const dom_value *node, myr_transform world, attachment hold, myr_error *error);

// gltf_variants.c

bool gltf_prepare_materials(gltf *document, myr_error *error);

// Adds the materials of `primitive` to the model unless they are there, and sets its `material` and `uv_sets`.
bool gltf_use_material(gltf *document, gltf_primitive *primitive, myr_error *error);

// gltf_material.c
bool gltf_read_material(gltf *document, const dom_value *json, material *surface, myr_error *error);

// gltf_texture.c: reads the texture at `key` in `owner`, if there is one.
bool gltf_read_slot(gltf *document, const dom_value *owner, const char *key, texture_slot *slot, myr_error *error);

// gltf_mesh.c: turns the shapes into meshes.
bool gltf_build_meshes(gltf *document, myr_error *error);

// gltf_primitive.c

// Safe to call for several primitives at once. `motion` gets a row for each vertex, and the caller frees its tables.
bool gltf_decode_primitive(const gltf *document, const gltf_primitive *primitive, uint32_t threads, mesh *target,
                           vertex_motion *motion, myr_error *error);
