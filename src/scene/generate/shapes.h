// What the generators share.
#pragma once

#include "base/curves.h"
#include "base/jobs.h"
#include "scene/generate/generate.h"

typedef bool generator(const recipe *plan, uint32_t threads, mesh *target, myr_error *error);

generator generate_rock, generate_terrain, generate_knot, generate_tree, generate_conifer;

// Fills an empty model, which the caller frees on failure.
typedef bool assembler(const recipe *plan, uint32_t threads, model *target, myr_error *error);

assembler assemble_plane, assemble_oak, assemble_grass, assemble_banner, assemble_torch;
assembler assemble_wall, assemble_colonnade, assemble_steps, assemble_paving, assemble_rubble;

// A massif that falls to nothing at the edges of its square, before erosion.
double mountain_height(const recipe *plan, double x, double z);

// What running water adds to the height of ground that rises by `slope` along x and z. Each of the `octaves`, of which
// the last may be a fraction, has gullies half as far apart as the one before.
double gully_height(uint32_t seed, dvec3 point, dvec3 slope, double spacing, double octaves);

// Sets the position of a vertex that lies at `on_cube`, whose coordinates are from -1 to 1.
typedef void cube_shaper(const void *context, mesh *target, uint32_t vertex, dvec3 on_cube);

// A closed mesh of about this many triangles, with smooth normals: the surface of a cubic lattice, reshaped.
bool mesh_from_cube(mesh *target, uint32_t triangles, cube_shaper *shaper, const void *context, uint32_t threads,
                    myr_error *error);

// Positions, normals, colours and indices.
bool mesh_allocate(mesh *target, uint32_t vertex_count, uint32_t triangle_count, myr_error *error);

// Sets triangles 2 * quad and 2 * quad + 1. The corners go anticlockwise.
static inline void mesh_set_quad(mesh *target, size_t quad, uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    const uint32_t corners[6] = {a, b, c, a, c, d};
    for (int i = 0; i < 6; i++)
        target->indices[quad * 6 + i] = corners[i];
}

// Fills the normals, which must be zero, from the triangles around each vertex.
void mesh_smooth_normals(mesh *target);

// From linear colour to a vertex's.
uint32_t encode_color(dvec3 color);

static inline dvec3 mix(dvec3 from, dvec3 to, double share)
{
    return dvec3_add(from, dvec3_scale(dvec3_sub(to, from), share));
}

static inline dvec3 multiply(dvec3 a, dvec3 b)
{
    return (dvec3){a.x * b.x, a.y * b.y, a.z * b.z};
}

#define UPWARD ((dvec3){0, 1, 0})
#define GOLDEN_ANGLE 2.399963

// The level unit vector at this angle from +X towards +Z.
static inline dvec3 heading(double angle)
{
    return (dvec3){cos(angle), 0, sin(angle)};
}

// a + b * factor
static inline dvec3 advance(dvec3 a, dvec3 b, double factor)
{
    return dvec3_add(a, dvec3_scale(b, factor));
}
