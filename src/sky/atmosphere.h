// The tables and maps of a sky. Each is drawn again only when what it depends on changes.
#pragma once

#include "geometry/screen.h"
#include "light/sources.h"
#include "sky/cloud_reuse.h"
#include "sky/patterns.h"
#include "sky/sky_layout.h"

// Zero is ready for use.
typedef struct atmosphere {
    gpu_buffer *optics, *air_table, *ambient_values, *ambient_map, *cloud_map, *finished_blocks;
    // What they were drawn from.
    air_values air;
    cloud_values ambient_clouds;
    cloud_picture picture;
    uint32_t features;
    uint64_t revision;
} atmosphere;

// Whether the tables were drawn with this air and these layers of cloud.
bool atmosphere_is_lit_alike(const atmosphere *tables, const air_values *air, uint32_t features);

// `stored` holds `values`. The ambient map sees `ambient_clouds` instead of theirs, and is put in `sources`.
bool atmosphere_update(atmosphere *tables, frame_context *context, const sky_values *values, graph_resource stored,
                       const cloud_values *ambient_clouds, uint32_t features, light_sources *sources, myr_error *error);

// Draws the parts of the cloud map that the sample sees, unless an earlier one did. It follows the G-buffer.
void declare_cloud_map(const atmosphere *tables, graph_resource stored, const screen *on);

// Keeps the revision.
void atmosphere_free(atmosphere *tables, myr_device *device);

static inline graph_resource import_whole(graph *frame, const char *name, gpu_buffer *buffer)
{
    return graph_import(frame, name, buffer, buffer->size);
}
