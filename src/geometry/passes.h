// The passes from the scene to a finished visibility buffer.
#pragma once

#include "geometry/layout.h"
#include "graph/graph.h"

#define GEOMETRY_STAGE "geometry"
#define SHADOW_STAGE "shadows"

// What later passes need to find the surface at a pixel. They bind the first four first, in this order.
typedef struct geometry_targets {
    graph_resource view, counters, visible_clusters, visibility;
    // A word for each pixel, and the listed_fragment items that they lead to. Both are 0 if nothing could be listed.
    graph_resource fragment_heads, fragments;
    uint32_t features; // for shaders that read the geometry
} geometry_targets;

typedef struct pass_inputs {
    const geometry_view *view; // the first of them
    uint32_t view_count;
    const geometry_view *culling_view; // NULL culls with `view`
    const gpu_textures *textures;
    gpu_buffer *pyramid, *depth_maps; // a camera has the one, and depth views the other
    gpu_buffer *summary;              // host memory for a geometry_summary and a report of every page
    uint32_t page_count, hierarchy_depth, features;
    bool occlusion_culling, has_history, hardware_only;
} pass_inputs;

geometry_targets declare_geometry_passes(graph *frame, const pass_inputs *inputs);
