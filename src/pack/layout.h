// The cluster hierarchy and its decoded pages, as the builder makes them and shaders read them.
//
// Clusters are simplified in groups. A cluster belongs to one group, and was made by simplifying another, its source
// (source clusters have none). It is in the cut when its own group's error is too large on screen and its source's is
// not. Errors and spheres only grow towards the roots, so each cluster decides alone and the cut has no cracks.
#ifndef MYRIAD_PACK_LAYOUT_H
#define MYRIAD_PACK_LAYOUT_H

#include "base/shared.h"

#define CLUSTER_MAX_TRIANGLES 128u
#define CLUSTER_MAX_VERTICES 128u
#define GROUP_MAX_CLUSTERS 32u
#define NODE_MAX_CHILDREN 8u
#define HIERARCHY_MAX_DEPTH 12u
#define PAGE_BYTES 131072u // a decoded page is at most this large, and holds whole groups
#define ROOT_ERROR 1e30F   // the error of a group that was not simplified further

// A node of a mesh's tree. Each leaf is a group; leaves of all levels of detail hang in the one tree.
SHARED_STRUCT(hierarchy_node) {
    // The error, in mesh units, of what the group was simplified to, and a sphere (centre, radius) in which it may
    // lie. An inner node's error and sphere cover its children's.
    vec4 lod_sphere;
    vec3 center; // of the box around every triangle below
    float lod_error;
    vec3 extent;   // half of the box's size
    uint32_t page; // a leaf's page, or NO_INDEX for an inner node
    // Inner node: the index of its first child in the pack; children are consecutive and come after their parent.
    // Leaf: the index of its first cluster in the page.
    uint32_t first;
    uint32_t count;
    uint32_t padding[2];
};

// Vertex arrays that a cluster has besides positions and normals.
#define CLUSTER_HAS_UV0 1u
#define CLUSTER_HAS_UV1 2u
#define CLUSTER_HAS_COLOR 4u
#define CLUSTER_HAS_SOURCE 8u // in every cluster of a deformable mesh, and no other

// A decoded page is an array of these, followed by their data. A cluster's data is, in 32-bit words:
//   triangle_count words     three vertex numbers in the low three bytes
//   3 * vertex_count floats  positions; a vertex that clusters share has the same bits in each
//   vertex_count words       normals: octahedral with +Z at the centre, two signed normalised 16-bit numbers
//   2 * vertex_count floats  for each set of texture coordinates that it has
//   vertex_count words       colours, if it has them: sRGB red, green, blue, then alpha
//   vertex_count words       source vertices, if it has them: rows in the tables of import/deformation.h
//
// With MATERIAL_POINTS, triangle i is (i, i, i). With MATERIAL_LINES, triangles are (a, b, b). Where such a mesh has no
// normals its material is unlit, and they are +Z.
SHARED_STRUCT(cluster) {
    vec3 center;
    uint32_t source_node; // the leaf that it was simplified from, as an index in the pack, or NO_INDEX
    vec3 extent;
    uint32_t data_offset; // in words, from the start of this struct
    uint32_t counts;      // from the low byte: triangles, vertices, CLUSTER_HAS_ flags, level of detail (0 is source)
    uint32_t material_index;
    // Of its points' discs, in mesh units; the boxes include it. 0 for triangles, lines and points too few to have a
    // spacing, which are drawn a few pixels wide.
    float point_radius;
    uint32_t padding;
};

#define CLUSTER_BYTES 48u // of the struct, since GLSL has no sizeof

#define CLUSTER_TRIANGLES(counts) ((counts) & 0xffu)
#define CLUSTER_VERTICES(counts) ((counts) >> 8 & 0xffu)
#define CLUSTER_ATTRIBUTES(counts) ((counts) >> 16 & 0xffu)
#define CLUSTER_LEVEL(counts) ((counts) >> 24)

#endif
