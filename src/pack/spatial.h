// Dividing points in space, and bounding spheres.
#pragma once

#include "import/bounds.h"
#include "pack/pack.h"

typedef struct sort_point {
    vec3 position;
    uint32_t index;
    float key; // scratch
} sort_point;

// Points below the plane have dot(normal, point) < offset.
typedef struct split_plane {
    vec3 normal;
    float offset;
} split_plane;

// Moves to the front the `split` points that are lowest along the direction of greatest spread. 0 < split < count.
split_plane bisect_points(sort_point *points, size_t count, size_t split);

// Orders the points so that each of `parts` even runs is compact.
void divide_points(sort_point *points, size_t count, size_t parts);

// Leaves at `rank` the point that sorting by key would, with none greater before it and none less after.
void select_rank(sort_point *points, size_t count, size_t rank);

// In rising order, and those with equal keys by index.
void sort_points_by_key(sort_point *points, size_t count);

// Where run `part` of `parts` even runs starts.
static inline size_t part_start(size_t count, size_t parts, size_t part)
{
    return count * part / parts;
}

// Which of `cells` holds an offset. Those outside go to the nearest.
static inline uint32_t cell_along(float offset, float scale, uint32_t cells)
{
    float cell = offset * scale;
    return (uint32_t)(cell > 0 ? MIN(cell, (float)(cells - 1)) : 0);
}

#define EMPTY_FLOAT_BOX ((float_box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline float_box float_box_union(float_box a, float_box b)
{
    return (float_box){vec3_min(a.min, b.min), vec3_max(a.max, b.max)};
}

static inline float_box float_box_include(float_box a, vec3 point)
{
    return float_box_union(a, (float_box){point, point});
}

static inline box grown_box(float_box a, double margin)
{
    dvec3 step = {margin, margin, margin};
    return (box){dvec3_sub(dvec3_from(a.min), step), dvec3_add(dvec3_from(a.max), step)};
}

// A sphere (centre, radius) around spheres, with enough margin that rounding cannot put them outside.
vec4 enclose_spheres(const vec4 *spheres, size_t count);

static inline vec3 sphere_center(vec4 sphere)
{
    return (vec3){sphere.x, sphere.y, sphere.z};
}
