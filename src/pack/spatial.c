#include "pack/spatial.h"

#include <float.h>
#include <meshoptimizer.h>
#include <stddef.h>

enum { AXIS_SAMPLES = 64 };

// The principal axis of a sample, by power iteration on its covariance.
static vec3 widest_direction(const sort_point *points, size_t count)
{
    size_t stride = count / AXIS_SAMPLES + 1;
    dvec3 origin = dvec3_from(points[0].position);
    dvec3 sum = {0}, rows[3] = {0};
    double samples = 0;
    for (size_t i = 0; i < count; i += stride, samples++) {
        dvec3 p = dvec3_sub(dvec3_from(points[i].position), origin);
        sum = dvec3_add(sum, p);
        rows[0] = dvec3_add(rows[0], dvec3_scale(p, p.x));
        rows[1] = dvec3_add(rows[1], dvec3_scale(p, p.y));
        rows[2] = dvec3_add(rows[2], dvec3_scale(p, p.z));
    }
    rows[0] = dvec3_sub(rows[0], dvec3_scale(sum, sum.x / samples));
    rows[1] = dvec3_sub(rows[1], dvec3_scale(sum, sum.y / samples));
    rows[2] = dvec3_sub(rows[2], dvec3_scale(sum, sum.z / samples));
    dvec3 axis = rows[rows[0].x >= MAX(rows[1].y, rows[2].z) ? 0 : rows[1].y >= rows[2].z ? 1 : 2];
    for (int i = 0; i < 3; i++)
        axis = (dvec3){dvec3_dot(rows[0], axis), dvec3_dot(rows[1], axis), dvec3_dot(rows[2], axis)};
    return vec3_from(dvec3_normalize(axis));
}

_Static_assert(offsetof(sort_point, key) == 16, "a point is moved as 16 bytes and its key");

// Moves keys below `limit` to the front, without a branch that depends on them, and counts them.
static size_t partition_below(sort_point *points, size_t count, float limit)
{
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        // A point that was stored field by field would stall the wide load that soon reads it again.
        uint32_t __attribute__((vector_size(16))) ahead, behind;
        float key = points[i].key;
        memcpy(&ahead, &points[i], sizeof ahead);
        memcpy(&behind, &points[below], sizeof behind);
        memcpy(&points[i], &behind, sizeof behind);
        memcpy(&points[below], &ahead, sizeof ahead);
        points[i].key = points[below].key;
        points[below].key = key;
        below += key < limit;
    }
    return below;
}

// The key of a few samples whose rank among them is that wanted among all, or a little nearer the middle, so that the
// wanted point is likely to be on the smaller side.
static float choose_pivot(const sort_point *points, size_t count, size_t rank, uint32_t *seed)
{
    float keys[15];
    size_t samples = count > 200 ? 15 : count > 40 ? 7 : 1;
    for (size_t i = 0; i < samples; i++) {
        float key = points[(uint64_t)random_next(seed) * count >> 32].key;
        size_t at = i;
        for (; at > 0 && keys[at - 1] > key; at--)
            keys[at] = keys[at - 1];
        keys[at] = key;
    }
    size_t own = rank * samples / count;
    return keys[own + (own < samples / 3) - (samples - 1 - own < samples / 3)];
}

// Quickselect.
void select_rank(sort_point *points, size_t count, size_t rank)
{
    uint32_t seed = 0;
    while (count > 1) {
        float pivot = choose_pivot(points, count, rank, &seed);
        size_t below = partition_below(points, count, pivot);
        if (below == 0) {
            below = partition_below(points, count, nextafterf(pivot, INFINITY));
            if (rank < below || below == 0) // nothing is below the limit if the keys are infinite
                return;
        }
        if (rank < below) {
            count = below;
        } else {
            points += below;
            count -= below;
            rank -= below;
        }
    }
}

split_plane bisect_points(sort_point *points, size_t count, size_t split)
{
    vec3 axis = widest_direction(points, count);
    for (size_t i = 0; i < count; i++)
        points[i].key = vec3_dot(axis, points[i].position);
    select_rank(points, count, split);
    return (split_plane){axis, points[split].key};
}

static void divide_range(sort_point *points, size_t count, size_t parts, size_t first_part, size_t end_part)
{
    if (end_part - first_part < 2)
        return;
    size_t middle = (first_part + end_part) / 2;
    size_t start = part_start(count, parts, first_part);
    bisect_points(points + start, part_start(count, parts, end_part) - start, part_start(count, parts, middle) - start);
    divide_range(points, count, parts, first_part, middle);
    divide_range(points, count, parts, middle, end_part);
}

void divide_points(sort_point *points, size_t count, size_t parts)
{
    divide_range(points, count, parts, 0, parts);
}

static int compare_keys(const void *left, const void *right)
{
    const sort_point *a = left, *b = right;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : (a->index > b->index) - (a->index < b->index);
}

void sort_points_by_key(sort_point *points, size_t count)
{
    qsort(points, count, sizeof *points, compare_keys);
}

vec4 enclose_spheres(const vec4 *spheres, size_t count)
{
    struct meshopt_Bounds fit =
        meshopt_computeSphereBounds(&spheres->x, count, sizeof *spheres, &spheres->w, sizeof *spheres);
    vec3 center = {fit.center[0], fit.center[1], fit.center[2]};
    double radius = FLT_MIN;
    for (size_t i = 0; i < count; i++) {
        double distance = dvec3_length(dvec3_sub(dvec3_from(sphere_center(spheres[i])), dvec3_from(center)));
        radius = MAX(radius, distance + spheres[i].w);
    }
    return (vec4){center.x, center.y, center.z, (float)(radius * (1 + 1e-4) + 4 * FLT_EPSILON * vec3_length(center))};
}
