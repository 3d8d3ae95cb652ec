// From a camera and a tile of the picture to the view that shaders read.
#pragma once

#include "base/error.h"
#include "geometry/layout.h"

typedef struct tile {
    uint32_t left, top, width, height;
} tile;

static inline uint64_t tile_pixels(tile area)
{
    return (uint64_t)area.width * area.height;
}

enum { GEOMETRY_HISTORIES = 6 };

// Which fragments go to the pixels' lists instead of the visibility buffer.
typedef enum fragment_listing {
    LIST_NO_FRAGMENTS,      // a blended surface covers a share of the samples, and glass is opaque
    LIST_BLENDED_FRAGMENTS, // those that are partly transparent or transmit light
    LIST_ALL_FRAGMENTS,     // which leaves the visibility buffer empty
} fragment_listing;

// One sample of one tile.
typedef struct view_request {
    myr_camera camera;
    uint32_t picture_width, picture_height;
    tile area;       // what is drawn: `kept` and a margin around it
    tile kept;       // the tile's own share of the picture
    uint32_t margin; // pixels that passes on the screen reach beyond the one that they work on
    uint32_t sample_index, sample_count;
    float lod_error;
    fragment_listing listing;
    uint32_t history; // which depth pyramid it starts from and leaves behind
    bool interactive, occlusion_culling, hardware_only;
    bool for_shadows; // back faces are drawn too
} view_request;

typedef struct camera_axes {
    dvec3 right, up, forward;
} camera_axes;

bool camera_check(const myr_camera *camera, myr_error *error);
camera_axes camera_get_axes(const myr_camera *camera);

// The least and greatest distance of the box along the view direction.
void camera_depth_range(const myr_camera *camera, box bounds, double *nearest, double *farthest);

// Fills the fields of the view that describe the camera, the tile and the sample.
geometry_view camera_view(const view_request *request, dvec3 scene_origin, box scene_bounds);
