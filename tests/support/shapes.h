// Finished meshes for tests. They have material 0 unless stated; release them with mesh_free or give them to a model.
#pragma once

#include "import/model.h"

// A closed unit sphere of 12 * segments^2 triangles, with bumps as high as `roughness`.
mesh shape_sphere(uint32_t segments, float roughness);

// A square over x and y from -1 to 1, facing +Z.
mesh shape_square(void);

// Noisy hills over x and z from -1 to 1, facing up, in 2 * segments^2 triangles with texture coordinates.
mesh shape_terrain(uint32_t segments, uint32_t seed);

// A closed sphere whose texture is in 6 * charts^2 separate pieces, which take `materials` materials in turn. `charts`
// divides `segments`.
mesh shape_seamed(uint32_t segments, uint32_t charts, uint32_t materials);

// A closed bumpy sphere in which each triangle has its own vertices and normal, as in an STL file.
mesh shape_faceted(uint32_t segments);

// Closed pebbles of 48 triangles, scattered from -1 to 1.
mesh shape_many_parts(uint32_t parts, uint32_t seed);

// Square leaves of side `size`, facing every way, scattered from -1 to 1.
mesh shape_foliage(uint32_t leaves, float size, uint32_t seed);

// Takes over the mesh and places it once, untransformed, adding the default materials that it needs.
void shape_add_to_model(model *target, mesh shape);
model shape_model(mesh shape);
