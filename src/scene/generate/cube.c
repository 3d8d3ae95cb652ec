// Closed meshes whose vertices are the surface of a cubic lattice.
#include "scene/generate/shapes.h"

typedef struct lattice {
    mesh *target;
    uint32_t side; // in quads
    cube_shaper *shaper;
    const void *context;
} lattice;

// The bottom and the top of the cube come first, then the rings between them.
static uint32_t vertex_at(uint32_t side, uint32_t x, uint32_t y, uint32_t z)
{
    uint32_t face = (side + 1) * (side + 1);
    if (y == 0 || y == side)
        return (y == side) * face + x * (side + 1) + z;
    uint32_t around = z == 0 ? x : x == side ? side + z : z == side ? 3 * side - x : 4 * side - z;
    return 2 * face + (y - 1) * 4 * side + around;
}

static bool shape_layer(void *context, size_t layer, uint32_t worker, myr_error *error)
{
    (void)worker, (void)error;
    const lattice *cube = context;
    uint32_t side = cube->side, y = (uint32_t)layer;
    for (uint32_t x = 0; x <= side; x++) {
        for (uint32_t z = 0; z <= side; z += y % side == 0 || x % side == 0 ? 1 : side) {
            dvec3 from_middle = {x - side / 2.0, y - side / 2.0, z - side / 2.0};
            cube->shaper(cube->context, cube->target, vertex_at(side, x, y, z), dvec3_scale(from_middle, 2.0 / side));
        }
    }
    return true;
}

static bool connect_face(void *context, size_t face, uint32_t worker, myr_error *error)
{
    (void)worker, (void)error;
    const lattice *cube = context;
    uint32_t side = cube->side, axis = (uint32_t)face / 2, far = face % 2;
    for (uint32_t quad = 0; quad < side * side; quad++) {
        uint32_t corners[4], at[3];
        for (uint32_t i = 0; i < 4; i++) {
            at[axis] = far * side;
            at[(axis + 2 - far) % 3] = quad % side + (i == 1 || i == 2);
            at[(axis + 1 + far) % 3] = quad / side + i / 2;
            corners[i] = vertex_at(side, at[0], at[1], at[2]);
        }
        mesh_set_quad(cube->target, face * side * side + quad, corners[0], corners[1], corners[2], corners[3]);
    }
    return true;
}

bool mesh_from_cube(mesh *target, uint32_t triangles, cube_shaper *shaper, const void *context, uint32_t threads,
                    myr_error *error)
{
    lattice cube = {target, MAX((uint32_t)lround(sqrt(triangles / 12.0)), 1U), shaper, context};
    uint32_t quads = 6 * cube.side * cube.side;
    if (!mesh_allocate(target, quads + 2, 2 * quads, error) ||
        !parallel_for(threads, cube.side + 1, shape_layer, &cube, error) ||
        !parallel_for(threads, 6, connect_face, &cube, error))
        return false;
    mesh_smooth_normals(target);
    return true;
}
