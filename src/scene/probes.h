// Reflection probes and irradiance volumes, as a scene keeps them and a renderer sees them.
#pragma once

#include "base/maths.h"
#include "base/memory.h"
#include "myriad/probes.h"

enum { LEAST_PROBE_RESOLUTION = 16, LEAST_NODE_RAYS = 64 };

#define MAX_REGION_LENGTH 1e12

typedef struct light_region {
    uint32_t id;
    bool is_volume;
    myr_probe_desc probe;
    myr_volume_desc volume;
} light_region;

// Zero is none.
typedef struct scene_probes {
    ARRAY(light_region) regions;
    uint32_t last_id;
    uint64_t revision; // rises whenever all must be baked afresh
} scene_probes;

void scene_probes_free(scene_probes *probes);

// Whether it takes the box around the scene for its own.
bool covers_scene(const light_region *source);

// A region with every default worked out.
typedef struct region_layout {
    myr_bake_region region;
    // Only for a volume. Its outermost nodes lie outside its box.
    double spacing; // no cell is narrower
    dvec3 cell;
    uint32_t counts[3], nodes, rays;
} region_layout;

// `bounds` are the scene's. Fails if a volume's grid is past the limits.
bool lay_out_region(const light_region *source, box bounds, uint32_t default_rays, region_layout *layout,
                    myr_error *error);
