// Blurring the light from all around for each roughness, by the split sum of Karis, "Real Shading in Unreal Engine 4",
// 2013. Environments, skies and reflection probes share it.
#pragma once

#include "graph/graph.h"
#include "image/hdr.h"
#include "light/prefilter_layout.h"

#define LIGHT_CELL_BYTES ((uint64_t)LIGHT_CELLS * sizeof(light_cell))

uint64_t radiance_map_bytes(radiance_map map);

// Sums an equirectangular map of any size into the finest of LIGHT_CELLS zeroed cells.
void bin_environment(const hdr_image *source, light_cell *cells);

typedef struct prefilter_job {
    uint32_t kind; // SOURCE_
    prefilter_parameters parameters;
    graph_resource source, cells, map; // the first is 0 if nothing in the graph writes it
} prefilter_job;

void declare_prefilter(graph *frame, prefilter_job job);
