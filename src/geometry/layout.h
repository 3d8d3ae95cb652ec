// What the geometry passes share with the host.
//
// Screen positions are in subpixels, with y down. Depth is reversed: 1 at the near plane, falling with distance.
#ifndef MYRIAD_GEOMETRY_LAYOUT_H
#define MYRIAD_GEOMETRY_LAYOUT_H

#include "compute/layout.h"
#include "import/material.h"
#include "pack/layout.h"
#include "scene/layout.h"

#define SUBPIXEL_BITS 8
#define SUBPIXELS 256
#define TILE_MAX_SIDE 4096u
// The hardware clips this many pixels outside a tile, so it never cuts an edge that the compute rasteriser also draws.
#define RASTER_MARGIN 128u
#define COMPUTE_MAX_SIDE 94u // pixels; see scan in raster.comp

// In compute, larger triangles are drawn in square blocks of pixels.
#define BLOCK_BITS 5
#define LARGE_TRIANGLES_PER_GROUP 16u

// In pixels, times a view's thin_scale.
#define PLAIN_POINT_RADIUS 1.5F // of points that have no size of their own
#define THIN_LIFT 4.0F          // points and lines come this much nearer, to win against a surface that they lie in

#define DEPTH_VIEWS_AT_ONCE 64u
#define DEPTH_REGIONS 32u // across a depth map, at most

// Level 0 of the depth pyramid has half the tile's resolution. It has only the levels that one workgroup can build.
#define PYRAMID_LEVELS 6u

#define CULL_GROUP_SIZE 256u
#define CELLS_PER_GROUP (CULL_GROUP_SIZE / CELL_INSTANCES)
#define DEPTH_BINS CULL_GROUP_SIZE
#define SORTED_CLUSTERS_PER_GROUP 2u // most turn out to be hidden, which takes less time than starting a workgroup

// A pixel of the visibility buffer is depth << 32 | visible cluster << TRIANGLE_BITS | triangle, or 0 for nothing.
#define TRIANGLE_BITS 7u

// A fragment that is shaded apart from the visibility buffer. Each pixel has a list of them in no fixed order, which
// may hold some that lie behind the pixel's final depth.
SHARED_STRUCT(listed_fragment) {
    uint32_t depth, triangle_id; // the two words of a pixel of the visibility buffer
    uint32_t next;               // like a pixel's head: an index + 1, or 0 for none
};

// What a run of the passes has to deal with, as a specialisation constant, so that a scene pays only for what it has.
#define FEATURES_CONSTANT 11
#define FEATURE_CPU 1u
#define FEATURE_DEPTH_ONLY 2u // many views, each with a map of depths
#define FEATURE_HARDWARE 4u   // large triangles go to the hardware rasteriser
#define FEATURE_ALPHA 8u
#define FEATURE_FRAGMENTS 16u
#define FEATURE_GLASS 32u    // in depth maps
#define FEATURE_THIN 64u     // points or lines
#define FEATURE_TIES 0x8000u // see wins_tie
// The rest concern only the rasterisers. scene/motion_layout.h has those of things that move.
#define CULLING_FEATURES (FEATURE_CPU | FEATURE_DEPTH_ONLY | FEATURES_THAT_BEND | FEATURE_FADING)

SHARED_STRUCT(projection) {
    // From a position relative to the eye to (x w, y w, depth w, w), with x and y from the centre of the picture.
    vec4 rows[4];
    vec3 eye_high;    // the eye, relative to the scene's origin, is eye_high + eye_low
    int32_t offset_x; // added to x and y, these put the tile's sample points at multiples of SUBPIXELS
    vec3 eye_low;
    int32_t offset_y;
};

// One mesh of the scene. Its model's indices start at the bases.
SHARED_STRUCT(scene_mesh) {
    vec3 center;
    uint32_t first_node;
    vec3 extent;
    uint32_t node_count;
    uint32_t node_base, material_base;
    uint32_t padding[2];
    // For each top node, the leaf that all its clusters were simplified from, or NO_INDEX.
    uint32_t top_sources[NODE_MAX_CHILDREN];
};

#define REPORT_NO_PAGES 0u
#define REPORT_MISSING_PAGES 1u
#define REPORT_ALL_PAGES 2u

SHARED_STRUCT(geometry_view) {
    projection now;
    projection before; // that of the depth pyramid which the frame starts with
    vec3 forward;
    float near;
    float focal_length; // pixels per unit, at distance 1 unless orthographic
    float lod_error;
    float corner_cosine; // of the angle between `forward` and a corner of the picture
    uint32_t orthographic;
    float farthest_depth; // of the scene; a depth map leaves out what is farther
    uint32_t draws_back_faces;
    uint32_t width, height; // of the tile
    uint32_t left, top;     // of the tile in the picture
    uint32_t sample_index, sample_count;
    uint32_t frame_number; // as in the request
    vec2 jitter;           // of the sample points from the pixels' centres, in pixels
    uint32_t cell_count;
    uint32_t report_pages, missing_pages_spoil_frame;
    uint32_t cell_capacity, node_capacity, cluster_capacity, visible_capacity;
    uint32_t triangle_capacity, block_capacity, fragment_capacity;
    uint32_t lists_every_fragment;
    float sample_footprint; // in pixels: several samples resolve finer detail than one, in geometry and textures
    uint32_t pyramid_offsets[PYRAMID_LEVELS];
    vec3 right, up; // the camera's
    uint32_t picture_width, picture_height;
    float thin_scale;  // points and lines are wider in large pictures
    float thin_margin; // thin_scale if the scene has any, else 0
    // Only for depth maps, as in depth_view.
    uint32_t view_shift, region_shift;
    uint32_t regions[DEPTH_REGIONS];
    float exact_from, error_growth;
    uint32_t speck_side, padding;
    uint64_t depth_map;
    // Scene data is reached by address, as it can outgrow a bound buffer.
    uint64_t instances, cells, meshes, nodes, materials;
    uint64_t page_table; // the address of each page, or 0 if it is not resident
    motion_view motion;
};

// The head of a list that one pass fills and another works through.
SHARED_STRUCT(work_queue) {
    uint32_t arguments[4]; // of the indirect dispatch or draw
    uint32_t count;        // of items offered; above the list's capacity, some were dropped
    uint32_t padding[27];  // to a cache line of its own, as atomics on one line wait for each other
};

// The early phase draws what last frame's depth does not hide. The late phase retests the rest against the result.
#define PHASE_EARLY 0u
#define PHASE_LATE 1u

#define QUEUE_CELLS 0u
#define QUEUE_CLUSTERS 1u
#define QUEUE_VISIBLE 2u
#define QUEUE_TRIANGLES 3u
#define QUEUE_SORTED 4u // has only arguments: its items are those of QUEUE_VISIBLE
#define QUEUE_BLOCKS 5u
#define QUEUE_NODES 6u // one for each depth of the hierarchy
#define QUEUES_PER_PHASE (QUEUE_NODES + HIERARCHY_MAX_DEPTH)
#define QUEUE(phase, kind) ((phase) * QUEUES_PER_PHASE + (kind))

SHARED_STRUCT(geometry_counters) {
    work_queue queues[2 * QUEUES_PER_PHASE];
    uint32_t depth_bins[2 * DEPTH_BINS]; // visible clusters in each, by phase
    uint64_t triangles;
    uint32_t instances;
    uint32_t reported_pages;
    uint32_t spoiled;     // a list overflowed or a page was missing, so the host will draw this sample again
    uint32_t fragments;   // offered to their list
    uint32_t lacks_pages; // which spoils it before anything is drawn
    uint32_t padding;
};

// What the host learns of a sample. The page reports follow it.
SHARED_STRUCT(geometry_summary) {
    uint64_t triangles;
    uint32_t instances, reported_pages, fragments, padding;
    uint32_t offered[2 * QUEUES_PER_PHASE]; // to each queue
};

SHARED_STRUCT(cull_parameters) {
    uint32_t phase;
    uint32_t depth; // of the nodes being tested
    uint32_t test_occlusion;
    uint32_t sorts; // whether the phase draws its clusters from near to far
};

SHARED_STRUCT(cluster_candidate) {
    uint64_t address;
    uint32_t instance_index;
    uint32_t mesh_index;
};

#define VISIBLE_CULL_CLOCKWISE 1u
#define VISIBLE_CULL_ANTICLOCKWISE 2u
#define VISIBLE_ALPHA_TESTED 4u
#define VISIBLE_LISTED 8u // its fragments go to the pixels' lists whatever their alpha
#define VISIBLE_POINTS 16u
#define VISIBLE_LINES 32u
#define VISIBLE_FADE_SHIFT 8u // a byte: the share of its samples that is left out
#define VISIBLE_VIEW_SHIFT 26u

SHARED_STRUCT(visible_cluster) {
    uint64_t data; // the address of its triangles
    uint32_t instance_index;
    uint32_t counts; // as in `cluster`
    uint32_t material_index;
    uint32_t flags;
    uint32_t identity;  // the same in every frame
    float point_radius; // in the scene's units
};

// Not negative at the pixels on the inner side of an edge.
SHARED_STRUCT(edge_function) {
    int64_t constant;
    int32_t per_x, per_y;
};

SHARED_STRUCT(triangle_setup) {
    edge_function edges[3];
    vec3 depth_plane; // depth as a function of (x, y, 1), in subpixels from the picture's centre
    uint32_t triangle_id;
    vec2 depth_range;
    uint32_t clockwise;
    uint32_t padding;
};

// Where a visible cluster may lie on the screen.
SHARED_STRUCT(cluster_footprint) {
    uint32_t first, last; // pixels, as y << 16 | x
    uint32_t nearest;     // depth key
    uint32_t link;        // before sorting, its place in its depth bin; after, its index in the visible list
};

SHARED_STRUCT(page_report) {
    uint32_t page;
    float urgency; // the error on screen, in pixels, of doing without it
};

#endif
