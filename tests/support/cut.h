// A plain CPU reading of a pack: its decoded clusters, the cut through them, and measures of that cut.
#pragma once

#include "pack/pack.h"

typedef struct decoded_pack {
    pack *source;
    uint32_t **pages;
} decoded_pack;

// Takes over the pack.
decoded_pack decode_pack(pack *source);
// Takes over the model, and builds its pack in memory.
decoded_pack decode_model(model source);
void decoded_pack_free(decoded_pack *decoded);

typedef struct cut_desc {
    uint32_t mesh;
    float error;          // in mesh units; with an eye, for each unit of distance from it
    const vec3 *eye;      // or NULL
    const bool *resident; // for each page, or NULL for all
} cut_desc;

typedef struct cut_corner {
    vec3 position, normal;
    vec2 uvs[UV_SET_COUNT];
    uint32_t color, source_vertex;
} cut_corner;

typedef struct cut_triangle {
    cut_corner corners[3];
    uint32_t material;
    float point_radius;
} cut_triangle;

// Release its items with free().
typedef ARRAY(cut_triangle) triangle_list;

const cluster *leaf_cluster(const decoded_pack *decoded, const hierarchy_node *leaf, uint32_t index);

// Walks the tree as the GPU does.
triangle_list select_cut(const decoded_pack *decoded, cut_desc desc);

triangle_list mesh_triangles(const mesh *source);

// Directed edges that no opposite edge cancels.
size_t count_open_edges(const triangle_list *triangles);

// The greatest distance to `to` from the corners, edges and insides of `from`, on a lattice of `steps` to an edge.
double farthest_distance(const triangle_list *from, const triangle_list *to, int steps);
