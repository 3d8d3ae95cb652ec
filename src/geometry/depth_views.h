// Depth maps for shadows: many views in one run of the geometry passes, drawn straight into their maps.
#pragma once

#include "geometry/tiles.h"

// Brings the views' regions of `maps` up to date, and waits for it. There may be any number of views;
// DEPTH_VIEWS_AT_ONCE share a submission. Nothing is left out, but an interactive frame draws the detail that is in
// memory: `coarse` then says that some was missing, and the maps, even outside the regions, should be drawn again by a
// later frame.
bool draw_depth_views(frame_context *context, gpu_buffer *maps, const depth_view *views, uint32_t count,
                      bool interactive, bool *coarse, myr_error *error);

// Leaves up to DEPTH_VIEWS_AT_ONCE views to the next draw_depth_views, which saves a run of the passes. One must
// follow, if only with no views of its own, before any other call of this.
void defer_depth_views(frame_context *context, gpu_buffer *maps, const depth_view *views, uint32_t count, bool *coarse);
