// The mesh that the builder's benchmarks use: a closed, lumpy ring with fine noise, like a scan.
#pragma once

#include "myriad/myriad.h"

typedef struct ring {
    uint32_t around, across; // vertices
} ring;

// Has at least this many triangles.
ring ring_of(uint32_t triangles);

static inline uint32_t ring_vertex_count(ring shape)
{
    return shape.around * shape.across;
}

void ring_position(ring shape, uint32_t vertex, float position[3]);
void ring_triangle(ring shape, uint32_t triangle, uint32_t corners[3]);

// A binary PLY file with no normals. If `shuffled`, neighbours in the file are far apart in space.
bool ring_write(ring shape, bool shuffled, const char *path, myr_error *error);

// The same file with no faces, which is a point cloud.
bool ring_write_points(ring shape, const char *path, myr_error *error);
