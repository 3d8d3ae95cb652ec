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

enum { SMALLEST_TILE_SIDE = 8 };

// Cuts `first` in two across its longer side. False if it is too small to be worth it.
bool tile_split(tile *first, tile *second);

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
    // Above 0, a lone sample moves about its pixel from frame to frame, and dithered coverage changes too.
    uint32_t frame_number;
    float lod_error;
    fragment_listing listing;
    bool interactive, occlusion_culling, hardware_only;
    bool draws_back_faces;
    bool settles_ties;                // even the rarest, between surfaces of one depth, come out the same in every run
    const myr_camera *culling_camera; // NULL is `camera`; another rules out occlusion culling
} view_request;

// A view that draws only depth, of both faces of every surface, into a square map of floats.
//
// A point at (x, y, z) along the camera's right, up and forward axes falls at side / 2 + (x, -y) * side / ortho_height,
// or in perspective at side / 2 + (x, -y) / z * side / 2 / tan(fov / 2). Texels have their centres at halves. A texel
// holds 0 for nothing, or the nearest surface's (far - z) / (far - near), or in perspective its near / z.
typedef struct depth_view {
    myr_camera camera; // its `near` is taken as it is, and may be negative if it is orthographic
    double far;        // what lies beyond may be left out
    uint64_t offset;   // of the map in its buffer, in texels
    uint32_t side;     // up to TILE_MAX_SIDE
    float lod_error;   // in texels
    // A cluster whose box spans at most this many texels a side may be drawn as the near side of that box. Only for
    // maps that skip no region.
    uint32_t speck_side;
    // Orthographic only: what lies before the distance `exact_from` may be off by `error_growth` for each unit of
    // length.
    double exact_from, error_growth;
    // Bit x of word y leaves that region of depth_region_side() texels as it is. It must then either hold this very
    // view of the scene already, or never be read.
    uint32_t skipped[DEPTH_REGIONS];
} depth_view;

uint32_t depth_region_side(uint32_t map_side);

typedef struct camera_axes {
    dvec3 right, up, forward;
} camera_axes;

// A row of a projection.
static inline vec4 scaled_row(dvec3 axis, double scale, double constant)
{
    vec3 scaled = vec3_from(dvec3_scale(axis, scale));
    return (vec4){scaled.x, scaled.y, scaled.z, (float)constant};
}

bool camera_check(const myr_camera *camera, myr_error *error);
camera_axes camera_get_axes(const myr_camera *camera);

// The least and greatest distance of the box along the view direction.
void camera_depth_range(const myr_camera *camera, box bounds, double *nearest, double *farthest);

// Fills the fields of the view that describe the camera, the tile and the sample.
geometry_view camera_view(const view_request *request, dvec3 scene_origin, box scene_bounds);
geometry_view camera_depth_view(const depth_view *source, tile area, dvec3 scene_origin);
