// Building a model's meshes a vertex at a time. A failure is remembered, and reported when the mesh is added.
#pragma once

#include "scene/generate/shapes.h"

typedef struct builder {
    myr_error *error;
    bool failed;
    ARRAY(vec3) positions, normals;
    ARRAY(vec2) uvs; // for every vertex, or for none
    ARRAY(uint32_t) colors, indices;
} builder;

// `normal` may have any length but zero.
uint32_t add_vertex(builder *work, dvec3 point, dvec3 normal, dvec3 color);
// Of the latest vertex.
void add_uv(builder *work, double u, double v);

// Corners go anticlockwise.
void add_triangle(builder *work, uint32_t a, uint32_t b, uint32_t c);
void add_quad(builder *work, uint32_t a, uint32_t b, uint32_t c, uint32_t d);

// Joins the latest `columns` * `rows` vertices. From the front, they run to the right and then upwards.
void add_sheet(builder *work, uint32_t columns, uint32_t rows);

// A diamond of two triangles, whose front faces `normal`. `half` leads from its middle towards its tip.
void add_leaf(builder *work, dvec3 center, dvec3 half, dvec3 normal, double slenderness, dvec3 color);

typedef struct tube_ring {
    dvec3 center;
    double radius;
} tube_ring;

// Open at both ends. `gnarl` is the share by which its radius strays.
void add_tube(builder *work, const tube_ring *rings, uint32_t count, uint32_t sides, double gnarl, dvec3 color);

// Scales what was built, and moves it to a new mesh of the model. Leaves the builder empty, also on failure.
bool add_built_mesh(model *target, builder *work, double scale, uint32_t material_index);

// The same, and places it once, with a new material.
bool add_part(model *target, builder *work, double scale, const char *name, const material *surface);

// White, for vertices to colour. A thin one has two sides, and lets light through.
material plain_material(float roughness, bool thin);
