#include "support/shape_files.h"

#include "support/test.h"

#include <stdio.h>

static void write_triangle(FILE *file, const char *name, const mesh *shape, const uint32_t *corners)
{
    if (path_has_extension(name, ".obj")) {
        fprintf(file, "f %u/1 %u/2 %u/1\n", corners[0] + 1, corners[1] + 1, corners[2] + 1);
    } else if (path_has_extension(name, ".ply")) {
        fputc(3, file);
        fwrite(corners, 4, 3, file);
    } else {
        const vec3 *at = shape->positions;
        fwrite((vec3[5]){{0}, at[corners[0]], at[corners[1]], at[corners[2]]}, 50, 1, file);
    }
}

const char *write_shape(const char *name, mesh shape)
{
    FILE *file = fopen(scratch_path(name), "we");
    assert_non_null(file);
    if (path_has_extension(name, ".obj")) {
        fputs("vt 0 0\nvt 1 1\n", file);
        for (const vec3 *at = shape.positions; at < shape.positions + shape.vertex_count; at++)
            fprintf(file, "v %.8g %.8g %.8g\n", at->x, at->y, at->z);
    } else if (path_has_extension(name, ".ply")) {
        fprintf(file,
                "ply\nformat binary_little_endian 1.0\nelement vertex %u\nproperty float x\nproperty float y\n"
                "property float z\nelement face %u\nproperty list uchar int vertex_indices\nend_header\n",
                shape.vertex_count, shape.triangle_count);
        fwrite(shape.positions, sizeof(vec3), shape.vertex_count, file);
    } else {
        fwrite((uint32_t[21]){[20] = shape.triangle_count}, 4, 21, file);
    }
    for (uint64_t t = 0; t < shape.triangle_count; t++)
        write_triangle(file, name, &shape, shape.indices + 3 * (t * 1000003 % shape.triangle_count));
    assert_int_equal(fclose(file), 0);
    mesh_free(&shape);
    return scratch_path(name);
}
