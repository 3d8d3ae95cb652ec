// What the passes that bake share with the host. Positions are relative to the target: a volume's centre, or a probe's
// point of view.
#ifndef MYRIAD_RENDER_BAKE_LAYOUT_H
#define MYRIAD_RENDER_BAKE_LAYOUT_H

#include "light/layout.h"

#define BAKE_GROUP_SIZE 64u
#define GATHERED_NODES 8u // in one workgroup
#define SCOUT_RAYS 24u
#define BAKE_SUN_MAPS 3u
#define BAKE_SUN_SIDE 1024u
#define LAMP_MAP_BORDER 6u // texels around a face's 90 degrees

// The back of a double-sided surface has both.
#define SURFEL_SHOWN 0x40000000u
#define SURFEL_BACK 0x80000000u
#define FED_BY_SKY NO_INDEX
#define FEEDER_VOLUME_SHIFT 16u

// What one ray met. A volume has one for each ray and node, by ray; a probe for each pixel of its faces.
SHARED_STRUCT(surfel) {
    vec3 position;   // for a probe's pixel that met nothing, its direction
    uint32_t normal; // and SURFEL_ flags; 0 for nothing
    uint32_t albedo; // the top byte is the share of the sun's irradiance that it gets
    uint32_t emission, lamp_light;
    uint32_t feeder; // the volume and the node whose light it gets
};

#define NODE_DEAD 0x80000000u
#define OPEN_WAYS_SHIFT 16u

SHARED_STRUCT(bake_node) {
    vec3 shift; // from its place in the grid
    // NODE_DEAD, or how many nodes in a row it sees: two bits for each way along each axis, and from
    // OPEN_WAYS_SHIFT a bit for each way in which its own rays meet nothing.
    uint32_t reach;
};

SHARED_STRUCT(bake_ray) {
    vec3 direction;
    vec3 sky; // the mean distant light around it
};

SHARED_STRUCT(bake_lamp) {
    vec3 position, direction, intensity;
    float inverse_range; // 0 for none
    float cone_scale, cone_offset;
    float near;
};

// What a volume keeps for baking.
SHARED_STRUCT(volume_arrays) {
    uint64_t node_list;
    uint64_t solved; // records with the newest light and no planes
    uint64_t eased;  // the terms that are shown, as vec4
};

// Orthographic depth maps along one direction, each wider than the last, centred on the target.
SHARED_STRUCT(bake_maps) {
    vec3 right, down, forward;
    float depth_range;
    float widths[BAKE_SUN_MAPS];
    uint32_t count;
};

#define MOVE_NODES 0u
#define FIT_PLANES 1u
#define FIND_OPEN_WAYS 2u
#define LINK_NODES 3u

#define BAKE_FINDS_SUN 1u
#define BAKE_HAS_LAMPS 2u
#define BAKE_BOUNCES 4u
#define BAKE_GUESSES 8u
#define BAKE_ADDS 16u

SHARED_STRUCT(bake_values) {
    ambient_values ambient;
    volume_arrays arrays[VOLUME_LIMIT];
    uint64_t surfels, rays, depths;
    uint64_t glows, next_glows; // a uvec2 for each surfel
    bake_maps maps;
    vec3 sun_irradiance;
    uint32_t volume; // the target's index, or NO_INDEX for a probe
    uint32_t node_count, ray_count, resolution;
    // A surfel may lie this far from the source surface: so much, and so much more for each unit of its ray's length.
    float uncertainty, uncertainty_growth;
    // Of one pass.
    uint32_t first, end; // of its items
    uint32_t flags;      // BAKE_
    uint32_t turn;       // its view, face or axis
    vec3 eye;
    uint32_t first_lamp, end_lamp, lamp_map_side;
    float pace; // how far what is shown moves towards what is solved
};

#endif
