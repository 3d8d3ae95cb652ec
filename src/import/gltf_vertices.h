// The vertices of a primitive: where their attributes are, and their values once morphed and skinned.
#pragma once

#include "import/draco.h"
#include "import/gltf_accessor.h"

typedef struct morph_target {
    float weight;
    accessor positions, normals;
} morph_target;

typedef struct vertex_source {
    const gltf *document;
    const gltf_primitive *primitive;
    const dom_value *draco_json;
    draco_mesh *draco;
    accessor positions, normals, colors, uvs[UV_SET_COUNT], joints[MAX_INFLUENCE_SETS], weights[MAX_INFLUENCE_SETS];
    ARRAY(morph_target) targets; // those to bake, or those to keep
    vertex_motion *motion;
} vertex_source;

// Close `source` whether or not it opens.
bool vertex_source_open(vertex_source *source, const gltf *document, const gltf_primitive *primitive, myr_error *error);
void vertex_source_close(vertex_source *source);

// Fills the vertex arrays of `target` with its vertex_count vertices: those in `selection`, or if that is NULL, those
// from `first` on. Fills `motion` likewise.
bool vertex_source_read(const vertex_source *source, const uint32_t *selection, uint32_t first, mesh *target,
                        uint32_t threads, myr_error *error);

// gltf_motion.c: the part of that which fills `motion`.
bool vertex_source_read_motion(const vertex_source *source, const uint32_t *selection, uint32_t first,
                               uint32_t vertex_count, myr_error *error);
