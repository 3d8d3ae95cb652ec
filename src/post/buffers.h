// The buffers that the passes after lighting keep. Each is held only while a frame needs it.
#pragma once

#include "geometry/tiles.h"
#include "post/layout.h"

enum { HISTORY_PLANES = 4, HISTORY_BUFFERS = 2 * HISTORY_PLANES };

typedef enum post_buffer {
    POST_SUMS,
    POST_DETAIL_SUMS,
    POST_LIGHT,
    // A temporal frame writes the first four and reads the others, and then they change places.
    POST_DETAILS,
    POST_MEANS,
    POST_SLOPES,
    POST_TRACKS,
    POST_PAST_DETAILS,
    POST_PAST_MEANS,
    POST_PAST_SLOPES,
    POST_PAST_TRACKS,
    POST_SPARE,                                 // the same eight, for a sequence's spare history
    POST_LAYERS = POST_SPARE + HISTORY_BUFFERS, // and those up to LAYER_COUNT
    POST_REACHES = POST_LAYERS + LAYER_COUNT,
    POST_FOCUSED_DETAILS,
    POST_BLOOM,
    POST_LUT,
    POST_NOISE,
    POST_OVERLAY,
    POST_METER,
    POST_BUFFER_COUNT
} post_buffer;

// Zero is ready for use.
typedef struct post_buffers {
    gpu_buffer *held[POST_BUFFER_COUNT];
    graph_resource resources[POST_BUFFER_COUNT]; // in the graph that is being declared
} post_buffers;

// Makes the buffer at least `size` bytes, keeping its contents if it already is. 0 frees it.
bool post_hold(post_buffers *buffers, myr_device *device, post_buffer which, uint64_t size, myr_error *error);
void post_release(post_buffers *buffers, myr_device *device);

// Call once for each graph.
void post_import(post_buffers *buffers, graph *frame);

// 0 if the buffer is not held.
uint64_t post_address(const post_buffers *buffers, post_buffer which);

// A picture, and the buffers that a pass which reads it depends on.
typedef struct held_picture {
    whole_picture planes;
    graph_resource light, details;
} held_picture;

held_picture post_picture(const post_buffers *buffers, post_buffer details, const myr_frame_desc *desc);

#define POST_GROUPS(area)                                                                                              \
    .groups = {DIVIDE_UP((area).width, POST_GROUP_WIDTH), DIVIDE_UP((area).height, POST_GROUP_HEIGHT)}

static inline pixel_area area_of(tile area)
{
    return (pixel_area){area.left, area.top, area.width, area.height};
}

// Of pairs of words.
static inline uint64_t plane_bytes(plane items)
{
    return (uint64_t)items.width * items.height * sizeof(uvec2);
}

static inline plane plane_halved(plane shape, uint64_t address)
{
    return (plane){address, (shape.width + 1) / 2, (shape.height + 1) / 2};
}

// The level of a chain that is `steps` after this one.
static inline plane plane_level(plane level, uint32_t steps)
{
    for (uint32_t i = 0; i < steps; i++)
        level = plane_halved(level, level.address + plane_bytes(level));
    return level;
}

// With a level to spare, which lavapipe may read after a loop over the others.
static inline uint64_t chain_bytes(plane first, uint32_t levels)
{
    return plane_level(first, levels + 1).address - first.address;
}
