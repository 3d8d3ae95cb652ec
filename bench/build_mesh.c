#include "build_mesh.h"

#include "command.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define TURN 6.2831853F
#define SHUFFLING_PRIME 2654435761U

enum { BATCH = 4096, FACE_BYTES = 13 };

ring ring_of(uint32_t triangles)
{
    uint32_t across = (uint32_t)ceil(sqrt(triangles / 5.0));
    return (ring){(triangles / 2 + across - 1) / across, across};
}

void ring_position(ring shape, uint32_t vertex, float position[3])
{
    uint32_t row = vertex / shape.across, hash = vertex * SHUFFLING_PRIME;
    float u = TURN * (float)row / (float)shape.around, v = TURN * (float)(vertex % shape.across) / (float)shape.across;
    hash = (hash ^ hash >> 15) * 0x85ebca6bU;
    float noise = (float)(hash >> 16) / 65536 * 0.25F / (float)shape.across;
    float lumps = sinf(7 * u + 2 * sinf(3 * v)), ripples = sinf(90 * u + 9 * lumps) * sinf(41 * v + 5 * lumps);
    float radius = 0.4F + 0.05F * lumps + 0.004F * ripples + noise, reach = 1 + radius * cosf(v);
    memcpy(position, (float[3]){reach * cosf(u), reach * sinf(u), radius * sinf(v)}, sizeof(float[3]));
}

void ring_triangle(ring shape, uint32_t triangle, uint32_t corners[3])
{
    uint32_t vertex = triangle / 2, row = vertex / shape.across, column = vertex % shape.across;
    uint32_t next_row = (row + 1) % shape.around * shape.across, next_column = (column + 1) % shape.across;
    corners[0] = vertex;
    corners[1] = next_row + (triangle % 2 ? next_column : column);
    corners[2] = (triangle % 2 ? row * shape.across : next_row) + next_column;
}

static void write_body(ring shape, uint32_t triangles, bool shuffled, FILE *file)
{
    uint32_t vertices = ring_vertex_count(shape);
    for (uint32_t vertex = 0; vertex < vertices && !ferror(file);) {
        float positions[BATCH][3];
        size_t count = 0;
        while (count < BATCH && vertex < vertices)
            ring_position(shape, vertex++, positions[count++]);
        fwrite(positions, sizeof *positions, count, file);
    }
    for (uint64_t triangle = 0; triangle < triangles && !ferror(file);) {
        uint8_t faces[BATCH][FACE_BYTES];
        size_t count = 0;
        for (; count < BATCH && triangle < triangles; count++, triangle++) {
            uint32_t corners[3];
            ring_triangle(shape, (uint32_t)(shuffled ? triangle * SHUFFLING_PRIME % triangles : triangle), corners);
            faces[count][0] = 3;
            memcpy(faces[count] + 1, corners, sizeof corners);
        }
        fwrite(faces, sizeof *faces, count, file);
    }
}

static bool write_file(ring shape, uint32_t triangles, bool shuffled, const char *path, myr_error *error)
{
    FILE *file = fopen(path, "we");
    if (file) {
        fprintf(file,
                "ply\nformat binary_little_endian 1.0\nelement vertex %u\nproperty float x\nproperty float y\n"
                "property float z\nelement face %u\nproperty list uchar int vertex_indices\nend_header\n",
                ring_vertex_count(shape), triangles);
        write_body(shape, triangles, shuffled, file);
    }
    return scratch_close(file, path, error);
}

bool ring_write(ring shape, bool shuffled, const char *path, myr_error *error)
{
    return write_file(shape, 2 * ring_vertex_count(shape), shuffled, path, error);
}

bool ring_write_points(ring shape, const char *path, myr_error *error)
{
    return write_file(shape, 0, false, path, error);
}
