// Geometry while it is being built: patches of welded triangles, and the clusters that they are cut into.
#pragma once

#include "pack/hints.h"
#include "pack/layout.h"

// One more than fit in a page with every vertex array. The code of cluster borders depends on it.
enum { GROUP_CLUSTERS = 24, GROUP_TRIANGLES = GROUP_CLUSTERS * CLUSTER_MAX_TRIANGLES };
enum { GROUP_VERTICES = GROUP_CLUSTERS * CLUSTER_MAX_VERTICES };

// Attributes that the mesh lacks are zero.
typedef struct build_vertex {
    vec3 position; // on the mesh's grid
    vec3 normal;
    vec2 uvs[UV_SET_COUNT];
    uint32_t color, material, source_vertex;
} build_vertex;

// Facts about a position.
enum {
    VERTEX_SHARED = 1, // another cluster may use it
    VERTEX_LOCKED = 2, // another group uses it
    VERTEX_PINNED = 4, // another chunk may use it
};

enum { WITNESS_POINTS = 4 };

// What is known of the distance between a triangle and the source.
typedef struct witness {
    vec3 points[WITNESS_POINTS]; // of the source: the farthest of those that the triangle stands for
    uint32_t count;
    float overhang; // how far the triangle may reach beyond the source
} witness;

typedef struct build_cluster {
    vec4 lod_sphere; // of its source group; for source triangles, around them
    float lod_error;
    uint32_t source; // the number of that group, or NO_INDEX
    uint32_t level, triangle_count, vertex_count;
    vec3 center; // of its own triangles
    float point_radius;
    uint8_t corners[3 * CLUSTER_MAX_TRIANGLES];
    uint8_t flags[CLUSTER_MAX_VERTICES];
    uint8_t first_wedges[CLUSTER_MAX_VERTICES]; // the first vertex at the same position
    witness *witnesses;                         // they follow the vertices; NULL for source triangles
    build_vertex vertices[];
} build_cluster;

typedef ARRAY(build_cluster *) cluster_list;

void cluster_list_free(cluster_list *clusters);

// Vertices at one position are its wedges. The first of them stands for the position, and holds its flags.
typedef struct patch {
    build_vertex *vertices;
    uint32_t *first_wedge, *next_wedge;
    uint8_t *flags;
    uint32_t *indices;
    witness *witnesses; // NULL for a chunk of source triangles
    uint32_t vertex_count, triangle_count;
    uint32_t *table, table_size; // positions, by hash
    const motion_hint *hints;    // of a deformable mesh, whose vertices share a position only if they move alike
} patch;

bool patch_create(patch *created, size_t max_vertices, size_t max_triangles, myr_error *error);
void patch_destroy(patch *target);

// Empties the patch. Only `max_vertices` may then be looked up: a search of a full table would never end.
void patch_reset(patch *target, size_t max_vertices);

// Returns the number of the vertex, which is an earlier one if they are equal.
uint32_t patch_add_vertex(patch *target, const build_vertex *vertex, uint8_t flags);
// The same without looking for its position, whose first wedge the caller keeps in `first`: NO_INDEX until it has one.
uint32_t patch_add_wedge(patch *target, uint32_t *first, const build_vertex *vertex, uint8_t flags);
void patch_add_cluster(patch *target, const build_cluster *added);

// Appends clusters that hold the patch's triangles. They are marked as source triangles.
bool patch_split(const patch *source, cluster_list *clusters, myr_error *error);

// In square grid steps.
float patch_triangle_area(const patch *source, uint32_t triangle, float grid_step);
vec3 patch_triangle_center(const patch *source, uint32_t triangle);
dvec3 patch_triangle_normal(const patch *source, uint32_t triangle); // twice as long as its area

uint64_t position_hash(vec3 position);

static inline vec3 patch_corner(const patch *source, size_t corner)
{
    return source->vertices[source->indices[corner]].position;
}

static inline double twice_uv_area(vec2 a, vec2 b, vec2 c)
{
    return fabs((double)(b.x - a.x) * (c.y - a.y) - (double)(b.y - a.y) * (c.x - a.x));
}
