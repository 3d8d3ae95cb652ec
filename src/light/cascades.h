// Where the sun's shadow maps lie, and which parts of them matter. No GPU.
#pragma once

#include "geometry/camera.h"
#include "light/shadow_layout.h"
#include "myriad/render.h"

typedef struct cascade_request {
    myr_camera camera;
    uint32_t width, height; // of the picture
    bool real_time;         // a frame that has a budget, unlike a still
    myr_quality quality;
    box bounds; // of the scene
    dvec3 to_sun;
    double spread;          // the tangent of the sun's angular radius
    uint32_t most;          // cascades
    double shadow_distance; // 0 for no limit
} cascade_request;

typedef struct cascade {
    depth_view view;               // it skips the regions that the picture does not look up
    double start, blend_from, end; // distances along the camera's view
    double top;                    // the least distance along the map's view at which there is a caster
    double widest_penumbra;        // as a radius
} cascade;

// Gives the maps, nearest first and end to end in memory, and returns how many there are.
//
// Sizes come in steps and positions in multiples of many texels. So shadow edges do not crawl as the view moves, and
// most of the time a map's camera stays exactly as it was.
uint32_t plan_cascades(const cascade_request *request, cascade planned[CASCADE_LIMIT]);

// Its address is left to the caller.
shadow_cascade describe_cascade(const cascade *planned, dvec3 eye);

// Sets the bits of the map's regions in which something inside `bounds` could be drawn.
void mark_box_regions(const depth_view *map, box bounds, uint32_t regions[DEPTH_REGIONS]);
