// One sample of one tile, as the passes that work on its pixels see it. Each stage fills in its own targets.
//
// A target has an item for each pixel of `request->area`, row by row. Those that the frame does without are 0.
#pragma once

#include "geometry/screen_layout.h"
#include "geometry/tiles.h"

// See settled_layout.h. Zero in a frame whose samples shade every pixel.
typedef struct settled_pixels {
    graph_resource records, list;
    uint64_t list_address;
    bool is_all_light; // nothing has been laid over the radiance that they hold
} settled_pixels;

typedef struct screen {
    frame_context *context;
    graph *frame;
    const view_request *request;
    const myr_frame_desc *desc;
    const drawable_scene *scene;
    uint32_t show;     // SHOW_
    bool wants_motion; // set before the G-buffer is declared
    geometry_targets geometry;
    settled_pixels settled;
    // The G-buffer, which gbuffer.glsl packs.
    graph_resource distances; // a float along the view direction, or NO_SURFACE
    graph_resource surfaces;  // a uvec4, undefined where there is no surface
    graph_resource coatings;  // a uvec4, defined where the surface says so
    graph_resource motion;    // a uvec2
    graph_resource occlusion; // a float: the share of light from all around that arrives
    graph_resource lights;    // one frame_lights
    graph_resource lamp_tiles;
    uint64_t backdrop; // see studio_backdrop
    // Light times the exposure, and coverage, by which the light is already multiplied. See pack_radiance.
    graph_resource radiance;
    graph_resource unrest; // a float from 0 to 1: how far sprites have changed the pixel since the last frame
    // For a view other than the final one: like `radiance`, but from 0 to 1 and with no tone curve to come.
    graph_resource shown;
} screen;

// The first two of a pass's uses, which screen.glsl binds.
#define SCREEN_USES(on) READS((on)->geometry.view), READS((on)->geometry.counters)

// An invocation for each block of 2^shift pixels a side.
#define SCREEN_GROUPS(on, shift)                                                                                       \
    .groups = {DIVIDE_UP((on)->request->area.width, SCREEN_GROUP_SIDE << (shift)),                                     \
               DIVIDE_UP((on)->request->area.height, SCREEN_GROUP_SIDE << (shift))}

// The address of the list of the only pixels that this sample shades, or 0 if it shades them all. It then leaves the
// others' distances as they were, and their surfaces and occlusion undefined.
static inline uint64_t unsettled_address(const screen *on)
{
    return on->request->sample_index > 0 ? on->settled.list_address : 0;
}

// An invocation for each of those pixels.
#define SHADED_GROUPS(on) SCREEN_GROUPS(on, 0), .indirect = unsettled_address(on) ? (on)->settled.list : 0

// A transient with an item for each block of 2^shift pixels a side.
graph_resource screen_buffer(const screen *on, const char *name, uint32_t shift, size_t item_bytes);

// Makes a buffer of that shape the shown one.
void show_buffer(screen *on, graph_resource source, shown_buffer format);

// The SHOW_ value of a view's name, or NO_INDEX. NULL is the final picture.
uint32_t find_view(const char *name);

static inline bool view_needs_lights(uint32_t show)
{
    return show == SHOW_FINAL || show >= SHOW_LAMPS;
}

static inline bool view_needs_radiance(uint32_t show)
{
    return show == SHOW_FINAL || show >= SHOW_RADIANCE;
}
