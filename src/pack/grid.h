// How finely a mesh's numbers are stored. Steps are powers of two, so a number on the grid is exact as a float.
#pragma once

#include "pack/patch.h"

enum { MIN_GRID_EXPONENT = -120, MAX_GRID_EXPONENT = 90 };

typedef struct mesh_grid {
    uint32_t attributes; // CLUSTER_HAS_ flags
    float position_step, uv_steps[UV_SET_COUNT];
    uint32_t normal_bits; // for each octahedral coordinate
    bool is_scan;
    // A scan whose atlas has so many seams that its triangles take nearly twice the bytes. It leaves out the level with
    // half of them, which would be a quarter of its pack.
    bool is_fragmented;
    mesh_kind kind;
    bool has_discs;     // of points: they are enough to have a spacing
    motion_hint *hints; // of a deformable mesh; the builder's to set and free
} mesh_grid;

// If the model is one scan divided into several meshes, the position step on which they all meet. Otherwise 0.
float grid_shared_step(const model *source);

// Its CLUSTER_HAS_ flags.
uint32_t mesh_attributes(const mesh *source);

// Refuses what grid_choose would.
bool grid_check_limits(const mesh *source, myr_error *error);

// `alone` says that no other mesh has to meet this one.
bool grid_choose(const mesh *source, bool alone, float shared_step, mesh_grid *grid, myr_error *error);

uint32_t grid_normal_bits(const mesh_grid *grid, uint32_t level);

// Coarser than the mesh's in a scan's simplified clusters.
float grid_uv_step(const mesh_grid *grid, const build_cluster *source, int set);

static inline int32_t grid_index(float value, float step)
{
    return (int32_t)lrintf(value / step);
}

static inline vec3 grid_snap(vec3 position, float step)
{
    return (vec3){(float)grid_index(position.x, step) * step, (float)grid_index(position.y, step) * step,
                  (float)grid_index(position.z, step) * step};
}

// For positions that the builder makes up, which may lie outside the mesh.
static inline vec3 grid_snap_within_range(vec3 position, float step)
{
    float limit = 0x1p30F * step;
    return grid_snap(vec3_max(vec3_min(position, (vec3){limit, limit, limit}), (vec3){-limit, -limit, -limit}), step);
}
