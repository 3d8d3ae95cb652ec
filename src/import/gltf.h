// What the parts of the glTF reader share. They run in the order in which they are declared here.
#pragma once

#include "import/gltf_json.h"
#include "import/reader.h"

typedef struct gltf_buffer {
    bytes data;
    bytes mapping;    // if it is a file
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
    myr_transform placement;
    bool bends;
} skin_pose;

// A glTF mesh in one pose, which becomes one mesh of the model.
typedef struct gltf_shape {
    uint32_t mesh;
    const json_t *weights; // of the morph targets, or NULL
    const skin_pose *pose; // NULL unless a skin bends it
} gltf_shape;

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
    const json_t *json;
    const gltf_shape *shape;
    uint32_t index, mode, material;
    uint32_t uv_sets; // a bit for each that its materials use, in any variant
} gltf_primitive;

typedef struct gltf {
    const reader_input *input;
    model *result;
    json_t *root;
    gltf_list accessors, buffers, views, cameras, images, materials, meshes, nodes, samplers, scenes, skins, textures;
    gltf_list lights;
    gltf_buffer *buffer_data;
    gltf_view *view_data;
    skin_pose *poses;
    ARRAY(gltf_shape) shapes;
    uint32_t *image_map;   // into the model, filled as they come into use
    json_t *material_uses; // likewise
    uint8_t srgb_table[SRGB_TABLE_STEPS + 1];
} gltf;

// gltf_buffers.c

// `binary_chunk` is that of a GLB, or has no data.
bool gltf_load_buffers(gltf *document, bytes binary_chunk, myr_error *error);
void gltf_free_buffers(gltf *document);

// Gives the bytes of a data URI, or else a terminated path with its escapes undone. The caller frees `data`.
bool gltf_decode_uri(const json_t *uri, bool *is_path, uint8_t **data, size_t *size, myr_error *error);

// gltf_animation.c: adds clips, and tracks whose `node` is one of the file's.
bool gltf_read_animations(gltf *document, myr_error *error);

// gltf_scene.c: adds cameras, shapes, placements whose `mesh` is a shape, and moving nodes, which it points tracks at.
bool gltf_place_scene(gltf *document, myr_error *error);

// gltf_light.c: adds the node's light, if it has one.
bool gltf_place_light(gltf *document, const json_t *node, myr_transform world, attachment hold, myr_error *error);

// gltf_variants.c

bool gltf_prepare_materials(gltf *document, myr_error *error);

// Adds the materials of `primitive` to the model unless they are there, and sets its `material` and `uv_sets`.
bool gltf_use_material(gltf *document, gltf_primitive *primitive, myr_error *error);

// gltf_material.c
bool gltf_read_material(gltf *document, const json_t *json, material *surface, myr_error *error);

// gltf_texture.c: reads the texture at `key` in `owner`, if there is one.
bool gltf_read_slot(gltf *document, const json_t *owner, const char *key, texture_slot *slot, myr_error *error);

// gltf_mesh.c: turns the shapes into meshes.
bool gltf_build_meshes(gltf *document, myr_error *error);

// gltf_primitive.c

// Safe to call for several primitives at once.
bool gltf_decode_primitive(const gltf *document, const gltf_primitive *primitive, uint32_t threads, mesh *target,
                           myr_error *error);
