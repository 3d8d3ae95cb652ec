// Virtual geometry: from a scene and a camera to a visibility buffer.
//
// For each sample, call geometry_declare, run the graph and wait, then call geometry_review. After any failure the
// object can only be destroyed.
#pragma once

#include "geometry/camera.h"
#include "geometry/passes.h"
#include "geometry/store.h"
#include "myriad/render.h"

typedef struct geometry geometry;

geometry *geometry_create(myr_device *device, uint64_t page_budget, myr_error *error);
void geometry_destroy(geometry *stage);

// Records the upload of what changed in the scene, which must then stay as it is until the frame ends.
bool geometry_begin_frame(geometry *stage, const drawable_scene *scene, gpu_commands *commands, myr_error *error);
const scene_store *geometry_store(const geometry *stage);

// Pages that earlier tiles or frames needed may be evicted from here on.
void geometry_release_pages(geometry *stage);

// Records page uploads into `commands`, and adds the passes to `frame`.
bool geometry_declare(geometry *stage, const view_request *request, gpu_commands *commands, graph *frame,
                      geometry_targets *targets, myr_error *error);

typedef struct depth_target {
    depth_view view;
    gpu_buffer *maps;
} depth_target;

typedef struct depth_batch {
    const depth_target *views;
    uint32_t count;
    bool interactive;
    tile area; // of a lone view; empty for all of each
} depth_batch;

// The same for depth maps, of at most geometry_most_depth_views.
bool geometry_declare_depth(geometry *stage, const depth_batch *batch, gpu_commands *commands, graph *frame,
                            myr_error *error);
uint32_t geometry_most_depth_views(const geometry *stage);

typedef enum geometry_verdict {
    GEOMETRY_COMPLETE,
    GEOMETRY_REPEAT,    // a list has grown or pages have arrived: draw the sample again
    GEOMETRY_TOO_DENSE, // the tile needs more than the lists or the pool can hold; `error` says which
} geometry_verdict;

// Judges the sample that has just run, and serves its requests for pages. `commands` must be begun, and stays so.
bool geometry_review(geometry *stage, gpu_commands *commands, geometry_verdict *verdict, myr_error *error);

// Adds the counts of the sample that was last reviewed.
void geometry_add_stats(const geometry *stage, myr_frame_stats *stats);
uint32_t geometry_missing_pages(const geometry *stage);

// Lowers the most items that any list may hold, as a small device would.
void geometry_limit_lists(geometry *stage, uint32_t items);

// The bytes of the page pool after it next grows.
uint64_t geometry_pool_appetite(const geometry *stage);
